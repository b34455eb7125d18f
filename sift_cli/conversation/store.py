"""Each conversation's folder in `~/.sift/compact`: a state, rewritten whole, and a journal, appended to."""

from __future__ import annotations

import json
import os
import time

import xxhash

from sift_cli.conversation import repo
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.work import Work
from sift_cli.core.errors import SiftError
from sift_cli.core.intake import write_all
from sift_cli.stash import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.conversation.work import Entry

VERSION = 1  # of both files
_STATE, _JOURNAL = "state.json", "journal.jsonl"


def _folder(session: str) -> str:
    plain = session.isascii() and session.replace("-", "").replace("_", "").isalnum() and len(session) < 100
    return files.home("compact", session if plain else xxhash.xxh3_128_hexdigest(ascii(session).encode()))


def _read(folder: str) -> Work | None:
    path = os.path.join(folder, _STATE)
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
        if stored["version"] > VERSION:
            raise SiftError(f"{path} was written by a later sift; upgrade this one")
        work = Work(stored["work"]["session"], stored["work"]["folder"])
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None  # a damaged state starts again; the journal still has the user's words
    vars(work).update(stored["work"])
    return work


def load(session: str) -> Work | None:
    return _read(_folder(session))


def _conversations() -> list[str]:
    parent = files.home("compact")
    return [entry.path for entry in os.scandir(parent)] if os.path.isdir(parent) else []


def newest_in(folder: str) -> Work | None:
    """The last conversation held in this folder, or else above it in the same repository."""
    found: list[Work] = []
    for path in _conversations():
        try:
            found += filter(None, [_read(path)])
        except SiftError:
            continue
    folder = os.path.realpath(folder)
    top = repo.root_of(folder) or folder
    while True:
        here = [work for work in found if folder in map(os.path.realpath, (work.folder, work.cwd))]
        if here or folder == top:
            return max(here, key=lambda work: work.active, default=None)
        folder = os.path.dirname(folder)


def journal(session: str) -> list[Entry]:
    from sift_cli.conversation.transcript import values

    path = os.path.join(_folder(session), _JOURNAL)
    if not os.path.exists(path):
        return []
    with open(path, "rb") as file:
        return [entry for entry in values(file) if isinstance(entry, list) and entry]


class Updating:
    """A recorder for one conversation, which other processes wait for. It is saved unless it raises."""

    def __init__(self, session: str, folder: str) -> None:
        self._session, self._cwd = session, folder
        self._folder = _folder(session)

    def __enter__(self) -> Recorder:
        import fcntl

        if not os.path.isdir(self._folder):
            prune()
            files.make_private(self._folder)
        self._journal = os.open(
            os.path.join(self._folder, _JOURNAL), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600
        )
        try:
            # The system releases it when a holder is killed.
            fcntl.flock(self._journal, fcntl.LOCK_EX)
            work = _read(self._folder)
        except BaseException:
            os.close(self._journal)
            raise
        if work is None:
            work = Work(self._session, self._cwd)
            work.active = work.turn_started = time.time()
        self._recorder = Recorder(work, live=True)
        return self._recorder

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                self._recorder.close()
                # Each entry starts its own line, so that one cut short by a kill spoils no other.
                write_all(
                    self._journal, "".join("\n" + json.dumps(e) for e in self._recorder.entries).encode()
                )
                state = json.dumps({"version": VERSION, "work": vars(self._recorder.work)})
                files.write_atomically(os.path.join(self._folder, _STATE), [state.encode()])
        finally:
            os.close(self._journal)


def prune() -> None:
    """Remove conversations as the stash does its entries: 30 days after their last use."""
    from sift_cli.stash.prune import MAX_AGE

    for folder in _conversations():
        try:
            if (
                not os.path.islink(folder)
                and time.time() - os.stat(os.path.join(folder, _STATE)).st_mtime > MAX_AGE
            ):
                for name in os.listdir(folder):
                    if name in (_STATE, _JOURNAL) or name.startswith(files.TEMP_PREFIX):
                        files.remove(os.path.join(folder, name))
                os.rmdir(folder)
        except OSError:
            continue  # not sift's, or pruned by another process
