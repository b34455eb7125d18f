"""Codex's hooks."""

from __future__ import annotations

import json
import os
import sys

from sift_cli.calls.call import ToolCall
from sift_cli.hosts.results import text_of, view_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sift_cli.hosts.host import Event, Json

_CAP = 9000
_HOST_KEEPS = 40_000
# Codex keeps no copy of what it cuts, so the model must still see where that happened.
_CUTS = r"^Warning: truncated output|…\d+ tokens truncated…"
_TRANSCRIPT_TAIL = 1 << 24
_INSTRUCTION = (
    "Run builds, tests, linters and other commands with long output as `{sift} run -- COMMAND ARGS`, above "
    "all inside scripts. It keeps the exit status, prints a short view and saves the whole output; get "
    "omitted lines with the sift_retrieve tool or `{sift} retrieve KEY --lines A:B`. Don't use it for output "
    "that a script parses, or for a command that needs approval."
)


def reply(event: Event) -> Json | None:
    if event.name == "SessionStart":
        return event.answer(additionalContext=_instruction())
    if event.name == "PreToolUse":
        from sift_cli.hosts.codex.rules import objection_to_line

        reason = objection_to_line(event.data["tool_input"]["command"], event.cwd)
        return event.answer(permissionDecision="deny", permissionDecisionReason=reason) if reason else None
    # In code mode a script reads the result, and Codex ignores a replacement.
    if event.name != "PostToolUse" or event.call_id.startswith("exec-"):
        return None
    view = _view(event)
    return {"continue": False, "stopReason": view} if view else None


def _instruction() -> str:
    from shlex import quote

    # Codex runs commands in a login shell, which may set another PATH.
    return _INSTRUCTION.format(sift=quote(sys.argv[0]) if os.path.basename(sys.argv[0]) == "sift" else "sift")


def _view(event: Event) -> str | None:
    call, response = event.call, event.data["tool_response"]
    if call.foreign and (text := text_of(response.get("content"))) is not None:
        if response.get("structuredContent"):  # the model gets this instead
            text = json.dumps(response["structuredContent"], ensure_ascii=False)
        return view_of(call, text, cap=_CAP, host_keeps=_HOST_KEEPS)
    # The reply replaces the line with the exit status, so without the status there is no reply.
    if call.tool != "Bash" or (status := _read_transcript(event)) is None:
        return None
    keep = _CUTS if response.startswith("Warning: truncated output") else None
    ending = f"Process exited with code {status}"
    return view_of(call, response, cap=_CAP, host_keeps=_HOST_KEEPS, status=status, ending=ending, keep=keep)


def _read_transcript(event: Event) -> int | None:
    """The exit status, which only the transcript has. It also tells whether the call `continues` itself.

    A command that outlives its first wait comes to the hook at its end, with only the last of its output.
    """
    status, process = None, None
    for record in _records(event.transcript, event.call_id):
        item = record.get("item")
        if isinstance(item, dict) and item.get("id") == event.call_id:
            status, process = item.get("exit_code"), item.get("process_id")
        elif record.get("type") == "function_call_output" and process:  # before its end
            event.call.continues = _polls(event.transcript, process)
        elif record.get("type") == "function_call":
            break
    return status if isinstance(status, int) else None


def _polls(path: str, process: str) -> list[ToolCall]:
    calls = [ToolCall("write_stdin", record.get("arguments")) for record in _records(path, "write_stdin")]
    return [
        call
        for call in calls
        if isinstance(call.arguments, dict) and str(call.arguments.get("session_id")) == process
    ]


def _records(path: str, string: str) -> Iterator[Json]:
    """Those near the transcript's end that hold this string, the newest first."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return
    import mmap

    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as transcript:
        start = len(transcript)
        floor = max(0, start - _TRANSCRIPT_TAIL)
        while (found := transcript.rfind(json.dumps(string).encode(), floor, start)) >= 0:
            start = transcript.rfind(b"\n", 0, found) + 1
            transcript.seek(start)
            try:
                yield dict(json.loads(transcript.readline())["payload"])
            except (ValueError, LookupError, TypeError):
                continue  # another kind of line, or a half-written one
