"""The earlier output that `--since` names, and the record of each command's last run in a folder."""

from __future__ import annotations

import os

import xxhash

from sift_cli.core.earlier import Earlier
from sift_cli.core.errors import NotFoundError, SiftError, StashError
from sift_cli.core.intake import Intake
from sift_cli.core.options import Options
from sift_cli.core.source import decoded
from sift_cli.core.storage import Stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LAST = "last"
LIMIT = 256 << 20


class Since:
    """A key or a file is read at once, so that a mistake shows before any command runs.

    Only the command line may `browse` the stash by the start of a key.
    """

    def __init__(self, since: str | os.PathLike[str], stash: Stash, browse: bool = False) -> None:
        self._stash = stash
        self._named = None if since == LAST else _named(os.fspath(since), stash, browse)

    def applied(self, options: Options) -> Options:
        return options.replace(since=self._named or _last_run(options, self._stash))


def _named(since: str, stash: Stash, browse: bool) -> Earlier:
    from sift_cli.stash import reading
    from sift_cli.stash.local import file_chunks

    try:
        if os.path.exists(since):
            name = os.path.basename(since) if os.path.isfile(since) else "the earlier output"
            return Earlier(name, _text(file_chunks(since), since))
        key = reading.complete_key(stash, since) if browse else reading.bare_key(since)
        return Earlier(key, _text(reading.original(stash, key), since))
    except NotFoundError:
        raise SiftError(f"--since {since!r} is no file, no key in the stash, and not `last`") from None
    except OSError as error:
        raise SiftError(f"--since {since}: {error.strerror}") from None


def _last_run(options: Options, stash: Stash) -> Earlier | None:
    try:
        key, _, status = (stash.recall(_record_name(options)) or b"").decode(errors="replace").partition(" ")
        text = _text(stash.read(key) or (), key) if key.isalnum() else ""
    except (SiftError, OSError):
        return None  # nobody chose this run, so the ordinary view is no surprise
    # A pipe such as `pytest | tail` hides a failure, so only the text can tell that a run was green.
    return Earlier("the last run", text, failed=status == "failed") if text else None


def remember_run(options: Options, stash: Stash, output: Intake | str) -> None:
    """`output` may be given by its key. A run that can't be remembered only costs the next its comparison."""
    try:
        key = output if isinstance(output, str) else stash.put(output)
        stash.remember(
            _record_name(options), (f"{key} failed" if options.status else key).encode(), replace=True
        )
    except (StashError, OSError):
        pass


def _record_name(options: Options) -> str:
    """A command is known by its parts that print, so an edit before a test run makes no other command."""
    command = [list(step.argv) for step in options.steps] or options.path
    return xxhash.xxh3_128_hexdigest(ascii(["last run", os.path.realpath("."), command]).encode())


def _text(chunks: Iterable[bytes], name: str) -> str:
    texts, size = [], 0
    try:
        for text in decoded(chunks):
            if (size := size + len(text)) > LIMIT:
                raise SiftError(f"--since {name}: it is over the limit of {LIMIT >> 20} MiB")
            texts.append(text)
    except UnicodeDecodeError:
        raise SiftError(f"--since {name}: it is not text") from None
    return "".join(texts)
