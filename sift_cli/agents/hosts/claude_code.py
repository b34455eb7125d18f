"""Claude Code's PostToolUse hook. Commands come here only when the shell prefix isn't in effect."""

from __future__ import annotations

import os
import re

from sift_cli.agents.call import Call, Saved, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CAP = 25_000


def reply(event: dict[str, Any]) -> dict[str, Any] | None:
    if event.get("hook_event_name") != "PostToolUse":
        return None
    tool, response = event["tool_name"], event["tool_response"]
    call = Call(tool, event.get("tool_input"), shell=tool == "Bash")
    updated: object = None
    if tool == "Bash":
        updated = _command(call, response)
    elif tool == "Grep" and (view := call.view(response.get("content", ""), cap=19_000, host_keeps=20_000)):
        updated = response | {"content": view}
    elif call.foreign and (text := response if isinstance(response, str) else text_of(response)):
        view = call.view(_diverted(text, event) or text, cap=_CAP, host_keeps=50_000)
        updated = view and (view if isinstance(response, str) else [{"type": "text", "text": view}])
    if not updated:
        return None
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": updated}}


def _command(call: Call, response: dict[str, Any]) -> dict[str, Any] | None:
    if response.get("isImage") or response.get("backgroundTaskId"):
        return None
    path = response.get("persistedOutputPath")
    if path and not os.path.isfile(path):
        return None
    view = call.view(
        Saved(path) if path else response["stdout"], cap=_CAP, host_keeps=2000 if path else 30_000
    )
    # With these keys, the host would show only the start of the view.
    kept = {key: value for key, value in response.items() if not key.startswith("persistedOutput")}
    return kept | {"stdout": view} if view else None


def _diverted(text: str, event: dict[str, Any]) -> Saved | None:
    """A large result is replaced by a notice that names a file. A server could forge one for any file."""
    notice = re.match(r"Error: result \(.*?\) exceeds maximum .*? saved to (.*?\.(?:txt|json))\.?\n", text)
    folder = os.path.join(str(event.get("transcript_path")).removesuffix(".jsonl"), "tool-results")
    return Saved(notice[1]) if notice and os.path.dirname(notice[1]) == folder else None
