"""The earlier output that `--since` names, and the record of each command's last run in a folder."""

from __future__ import annotations

import os

import xxhash

from sift_cli.core.earlier import Earlier
from sift_cli.core.errors import NotFoundError, SiftError, StashError
from sift_cli.core.intake import Intake
from sift_cli.core.options import Options
from sift_cli.core.source import in_utf8
from sift_cli.core.storage import Stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LAST = "last"
LIMIT = 256 << 20


class Since:
    """A key or a file is read at once, so that a mistake shows before any command runs.

    Only sift's `own_process` may browse the stash by the start of a key, or fork.
    """

    def __init__(self, since: str | os.PathLike[str], stash: Stash, own_process: bool = False) -> None:
        self._stash = stash
        self._own_process = own_process
        self._named = None if since == LAST else _named(os.fspath(since), stash, own_process)
        self._last: dict[bytes, Earlier | None] = {}  # by its record; a large input asks twice

    def applied(self, options: Options) -> Options:
        if earlier := self._named or self._last_run(options):
            earlier.may_fork = self._own_process
        return options.replace(since=earlier)

    def _last_run(self, options: Options) -> Earlier | None:
        try:
            record = self._stash.recall(_record_name(options)) or b""
            if record not in self._last:
                self._last = {record: _recorded(record, self._stash)}
        except (SiftError, OSError):
            return None  # nobody chose this run, so the ordinary view is no surprise
        return self._last[record]


def _named(since: str, stash: Stash, browse: bool) -> Earlier:
    from sift_cli.stash import reading
    from sift_cli.stash.local import file_chunks

    try:
        if os.path.exists(since):
            name = os.path.basename(since) if os.path.isfile(since) else "the earlier output"
            return Earlier(name, _read(file_chunks(since), since))
        key = reading.complete_key(stash, since) if browse else reading.bare_key(since)
        return Earlier(key, _read(reading.original(stash, key), since))
    except NotFoundError:
        raise SiftError(f"--since {since!r} is no file, no key in the stash, and not `last`") from None
    except OSError as error:
        raise SiftError(f"--since {since}: {error.strerror}") from None


def _recorded(record: bytes, stash: Stash) -> Earlier | None:
    key, _, status = record.decode(errors="replace").partition(" ")
    chunks = _read(stash.read(key) or iter(()), key) if key.isalnum() else []
    # A pipe such as `pytest | tail` hides a failure, so only the text can tell that a run was green.
    return Earlier("the last run", chunks, failed=status == "failed") if chunks else None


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


def _read(chunks: Iterator[bytes], name: str) -> list[bytes]:
    held, size = [], 0
    try:
        for chunk in filter(None, in_utf8(chunks)):
            if (size := size + len(chunk)) > LIMIT:
                raise SiftError(f"--since {name}: it is over the limit of {LIMIT >> 20} MiB")
            held.append(chunk)
    except UnicodeDecodeError:
        raise SiftError(f"--since {name}: it is not text") from None
    return held
