"""The entry point: the forms without options skip typer, and every error becomes a status here."""

from __future__ import annotations

import gc
import os
import sys

from sift_cli.cli import COMMANDS
from sift_cli.core.errors import SiftError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Start-up makes many objects and no garbage, and a large input makes millions that have no cycles.
_OBJECTS_BEFORE_COLLECTING = 100_000


def main() -> None:
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    try:
        _fill_closed_descriptors()
        status = _dispatch(sys.argv[1:])
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        status = 0
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        status = _report(error)
    # Tearing the interpreter down would add a tenth to a short run.
    os._exit(status)


def shell_prefix(host: str) -> Callable[[list[str]], int]:
    """Installed scripts import this, so its name and place must stay. If it raises, they do without sift."""
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    try:
        from sift_cli.hosts import host_named

        return host_named(host).shell_prefix()
    except Exception as error:
        from sift_cli.core.faults import tolerate

        tolerate(error)
        raise


def _fill_closed_descriptors() -> None:
    """After `>&-`, the next file that is opened would become stdout, and get the view written into it."""
    if None in (sys.stdin, sys.stdout, sys.stderr):
        while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
            os.set_inheritable(descriptor, True)


def _dispatch(args: list[str]) -> int:
    plain = not any(arg.startswith("-") for arg in args)
    if args[:2] == ["run", "--"] and args[2:]:
        from sift_cli.cli.filtering import Filter

        return Filter().run(args[2:])
    if args[:1] == ["hook"] and args[1:] and args[2:] in ([], ["--events"]):
        from sift_cli.hosts import HOSTS, hook, host_named

        if args[1] in HOSTS:
            return hook.serve(host_named(args[1]), events=bool(args[2:]))
    if plain and len(args) == 2 and args[0] == "retrieve":
        from sift_cli.cli.retrieving import print_original

        return print_original(args[1])
    if (
        plain
        and COMMANDS.isdisjoint(args[:1])
        and (args or not os.isatty(0))
        and all(map(os.path.exists, args))
    ):
        from sift_cli.cli.filtering import Filter

        return Filter().files(args)
    from sift_cli.cli.app import invoke

    return invoke(args)


def _report(error: Exception) -> int:
    from sift_cli.process.output import warn

    if isinstance(error, SiftError):
        warn(str(error))
        return error.status
    if isinstance(error, OSError):
        warn(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    elif isinstance(error, MemoryError):
        warn("out of memory")
    elif os.environ.get("SIFT_DEBUG") == "1":
        raise error
    else:
        warn(f"internal error: {error!r}; SIFT_DEBUG=1 shows where, and SIFT_OFF=1 turns sift off")
    return 2
