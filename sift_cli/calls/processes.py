"""Tie a call that polls a running process, or types into it, to the calls that came before it."""

from __future__ import annotations

from collections import defaultdict

from sift_cli.calls.call import ToolCall
from sift_cli.core.patterns import lazy

# Each such tool, and its argument that names the process.
_POLLS = {"write_stdin": "session_id", "wait": "cell_id", "job_output": "job_id", "BashOutput": "bash_id"}
# How a result tells that name. Scripts print it as they like.
_TOLD = lazy(
    r"(?i)(?:session(?:[ _]?id)?\W{1,4}(?=\d)|running with cell ID |background (?:job|with ID:) )([\w-]+)"
)
_IN_SCRIPT = lazy(r"\bsession_id\W{1,4}(\d+)")
_HEAD_CHARS = 300


class Processes:
    """Those of one conversation. A name that is used twice stands for both, which errs toward keeping."""

    def __init__(self) -> None:
        self._calls: defaultdict[str, list[ToolCall]] = defaultdict(list)
        self._unread: list[tuple[ToolCall, str]] = []  # most conversations never poll

    def add_result(self, call: ToolCall, text: str) -> None:
        self._unread.append((call, text))

    def add_call(self, call: ToolCall) -> None:
        """Set its `continues`, if it is a poll."""
        if (names := _names(call)) is None:
            return
        self._read_results()
        known = [self._calls[name] for name in names]
        call.continues = [each for calls in known for each in calls] if all(known) else []
        for calls in filter(None, known) if call.typed else ():
            calls.append(call)

    def _read_results(self) -> None:
        for call, text in self._unread:
            # After a command's head comes its output, which may say anything.
            told = _TOLD.findall(text if call.script or call.tool == "wait" else text[:_HEAD_CHARS])
            for name in set(told).difference(_names(call) or ()):
                self._calls[name] += [*(call.continues or ()), call]
        self._unread.clear()


def _names(call: ToolCall) -> list[str] | None:
    """The processes that it polls, as far as it names them. None if it polls none, or only its own."""
    if not call.script:
        name = call.arguments.get(_POLLS.get(call.tool)) if isinstance(call.arguments, dict) else None
        return None if name is None else [str(name)]
    if "write_stdin" not in call.code:
        return None
    return _IN_SCRIPT.findall(call.code) or (None if call.script.shells else [])
