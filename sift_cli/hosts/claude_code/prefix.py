"""Claude Code's shell prefix: run a Bash call's script as the host would, and shorten what it prints.

A hook can't do this, since the host cuts a failing command's output first and then ignores a replacement.
"""

from __future__ import annotations

import os
import signal
import time

from sift_cli.calls.call import ToolCall
from sift_cli.core.errors import SiftError
from sift_cli.core.intake import MIN_BYTES
from sift_cli.core.source import encode
from sift_cli.hosts.claude_code.shell import bash_cap
from sift_cli.hosts.results import holds_view, options_of
from sift_cli.process import child
from sift_cli.process.output import VIEW_QUIET, Output, emit, warn
from sift_cli.stash import files, open_stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift_cli.core.options import Options
    from sift_cli.core.pipeline import Outcome

_INTERIM_CAP = 4000
_MARKER_BYTES = 150
_DEFAULT_TIMEOUT_MS = 120_000
_PATIENCE = 30
_SLOWEST_BYTES_PER_SECOND = 10 << 20


def run(argv: list[str]) -> int:
    """The script is the last argument. The command runs exactly once, whatever goes wrong."""
    try:
        output = _Views(_Request(argv[-1]))
        untouched = output.request.in_background()
    except Exception as error:
        _record(error)
        untouched = True
    try:
        if untouched:
            child.replace_process(argv)
        with output:
            status = child.run(argv, output)
            output.finish(status)
    except child.CannotRunError as error:
        warn(str(error))
        return error.status
    return status


def _record(error: Exception) -> None:
    """Not even SIFT_DEBUG may cost a command its run. `sift doctor` finds a SiftError's cause by itself."""
    try:
        from sift_cli.core.faults import tolerate

        if not isinstance(error, SiftError | BrokenPipeError):
            tolerate(error)
    except Exception:
        pass


class _Request:
    """The Bash call behind a script. Its hook's note is parsed only when needed, for speed."""

    def __init__(self, script: str) -> None:
        self._script = script
        self._notes = _session_notes()
        self._event: dict[str, Any] | None = None

    def in_background(self) -> bool:
        """Then the model reads the output as it grows, so none of it may be held back."""
        if not any(b'"run_in_background"' in note or b'"Monitor"' in note for _, note in self._notes):
            return False
        return self.event().get("tool_name") == "Monitor" or bool(self.arguments().get("run_in_background"))

    def arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = self.event()["tool_input"]
        return arguments

    def event(self) -> dict[str, Any]:
        """Without a note, it has only the command."""
        if self._event is None:
            from sift_cli.commandline.line import parse

            evaluated = parse(self._script.partition(" && eval ")[2])
            command = " ".join(evaluated[0].words) if evaluated else ""
            self._event = self._take_note(command) or {"tool_input": {"command": command}}
        return self._event

    def _take_note(self, command: str) -> dict[str, Any] | None:
        import json

        for path, note in self._notes:
            try:
                event: dict[str, Any] = json.loads(note)
                if event["tool_input"]["command"] != command:
                    continue
            except (ValueError, LookupError, TypeError):
                continue
            try:
                os.unlink(path)
            except OSError:
                pass  # a sandbox; the hook reuses the few names anyway
            return event
        return None


def _session_notes() -> list[tuple[str, bytes]]:
    """The path and text of this conversation's notes, newest first."""
    session = encode(os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
    notes = []
    try:
        for entry in os.scandir(files.home("calls")):
            with open(entry, "rb", buffering=0) as file:
                notes.append((os.fstat(file.fileno()).st_mtime_ns, entry.path, file.read()))
    except OSError:
        pass  # there are none, or another call has just taken one
    return [(path, note) for _, path, note in sorted(notes, reverse=True) if session in note]


class _Views(Output):
    """Output whose views together fit the host's cap, and which passes through if sift fails."""

    def __init__(self, request: _Request) -> None:
        stash = open_stash()
        super().__init__(self._options, stash, self._count)
        self.request = request
        self.stash = stash
        self._started = time.monotonic()
        self._status: int | None = None
        self._saved = 0  # bytes that views have left out so far
        self._before = 0  # where the view in the making starts

    @property
    def _shown(self) -> int:
        return self.printed - self._saved

    def view_due(self, first_unprinted: float, last_read: float) -> float:
        """A foreground call is read once, at its end, unless its timeout moves it to the background."""
        overdue = first_unprinted + VIEW_QUIET
        try:
            timeout = self.request.arguments().get("timeout") or os.environ.get("BASH_DEFAULT_TIMEOUT_MS")
        except ImportError:  # sift was removed while the command ran
            return overdue
        milliseconds = float(str(timeout)) if str(timeout).isdecimal() else _DEFAULT_TIMEOUT_MS
        moved = self._started + min(milliseconds, 600_000) / 1000 - 0.5
        if "tool_name" not in self.request.event() or first_unprinted > moved:
            return overdue
        # The user can send it to the background too, so a silence shows something while there is room.
        return min(moved, last_read + VIEW_QUIET) if self._saved == 0 else moved

    def finish(self, status: int) -> None:
        """The last view is made in another process, so that not even a crash or a hang loses the output."""
        try:
            if self.pending < MIN_BYTES or not self._viewed_apart(status):
                self.print_as_is()
        except OSError:
            pass  # the command's status counts even if nobody reads

    def _viewed_apart(self, status: int) -> bool:
        try:
            worker = os.fork()
        except OSError:
            return False
        if worker:
            try:
                if os.waitpid(worker, 0)[1]:
                    raise ChildProcessError  # it crashed or hung
            except ChildProcessError as error:
                _record(error)
                return False
            return True
        try:
            signal.alarm(_PATIENCE + self.intake.size // _SLOWEST_BYTES_PER_SECOND)
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            self.flush(status, final=True)
            os._exit(0)
        finally:
            os._exit(1)

    def flush(self, status: int | None = None, final: bool = False) -> None:
        self._status, self._before = status, self.printed
        try:
            if final and self.pending > self._room() and holds_view(self.intake):
                return self._print_ends()
            super().flush(status, final)
        except Exception as error:
            _record(error)
            self.print_as_is()
        return None

    def _room(self) -> int:
        cap = bash_cap(failed=self._status != 0)
        return min(_INTERIM_CAP, cap // 2) if self._status is None else max(cap - self._shown, cap // 2)

    def _print_ends(self) -> None:
        """For views whose sift didn't know the cap. The host would cut off their ending, with its key."""
        from sift_cli.hosts import stashes

        key = self.stash.put(self.intake)
        stashes.remember(self.stash, key)
        text, half = b"".join(self.intake.chunks()), (self._room() - _MARKER_BYTES) // 2
        start = max(self.printed, text.rfind(b"\n", 0, self.printed + half) + 1)
        end = text.find(b"\n", len(text) - half) + 1 or len(text)
        first, last = text.count(b"\n", 0, start) + 1, text.count(b"\n", 0, end - 1) + 1
        marker = (
            f"[... this view is too long to show; its middle: sift retrieve {key} --lines {first}:{last}]\n"
        )
        emit(text[self.printed : start] + marker.encode() + text[end:])

    def _options(self) -> Options | None:
        options = options_of(ToolCall("Bash", self.request.arguments(), shell=True), self.intake)
        cap = bash_cap(bool(self._status))
        # Past its cap, the host shows a preview of a successful command's output.
        keeps = 2000 if self._status == 0 and self.intake.size > cap else cap
        return options and options.replace(max_bytes=self._room(), host_keeps=keeps)

    def _count(self, outcome: Outcome) -> None:
        if outcome.view:
            from sift_cli.hosts import stashes

            self._saved += self.printed - self._before - len(encode(outcome.view.text))
            stashes.remember(self.stash, outcome.stash_key)
