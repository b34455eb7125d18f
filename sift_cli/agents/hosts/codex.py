"""Codex's hooks."""

from __future__ import annotations

import json
import os
import sys

from sift_cli.agents.call import Call, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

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


def reply(event: dict[str, Any]) -> dict[str, Any] | None:
    name = event.get("hook_event_name")
    if name == "SessionStart":
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": _instruction()}}
    if name == "PreToolUse":
        from sift_cli.agents.hosts.codex_rules import objection

        reason = objection(event["tool_input"]["command"], event["cwd"])
        denial = {"hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": denial} if reason else None
    # In code mode a script reads the result, and Codex ignores a replacement.
    if name != "PostToolUse" or str(event.get("tool_use_id")).startswith("exec-"):
        return None
    view = _view(event)
    return {"continue": False, "stopReason": view} if view else None


def _instruction() -> str:
    from shlex import quote

    # Codex runs commands in a login shell, which may set another PATH.
    return _INSTRUCTION.format(sift=quote(sys.argv[0]) if os.path.basename(sys.argv[0]) == "sift" else "sift")


def _view(event: dict[str, Any]) -> str | None:
    tool, response = event["tool_name"], event["tool_response"]
    call = Call(tool, event.get("tool_input"), shell=tool == "Bash")
    if call.foreign and (text := text_of(response.get("content"))) is not None:
        if response.get("structuredContent"):  # the model gets this instead
            text = json.dumps(response["structuredContent"], ensure_ascii=False)
        return call.view(text, cap=_CAP, host_keeps=_HOST_KEEPS)
    # The reply replaces the line with the exit status, so without the status there is no reply.
    if tool != "Bash" or (status := _exit_status(event)) is None:
        return None
    keep = _CUTS if response.startswith("Warning: truncated output") else None
    ending = f"Process exited with code {status}"
    return call.view(response, cap=_CAP, host_keeps=_HOST_KEEPS, status=status, ending=ending, keep=keep)


def _exit_status(event: dict[str, Any]) -> int | None:
    """It is only in the transcript, near the end."""
    path, call_id = event.get("transcript_path"), event["tool_use_id"]
    if not path or not os.path.isfile(path) or not os.path.getsize(path):
        return None
    import mmap

    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as transcript:
        start = len(transcript)
        floor = max(0, start - _TRANSCRIPT_TAIL)
        while (found := transcript.rfind(json.dumps(call_id).encode(), floor, start)) >= 0:
            start = transcript.rfind(b"\n", 0, found) + 1
            transcript.seek(start)
            try:
                item = json.loads(transcript.readline())["payload"]["item"]
                if item["id"] == call_id:
                    return int(item["exit_code"])
            except (ValueError, LookupError, TypeError):
                continue  # another kind of line, or a half-written one
    return None
