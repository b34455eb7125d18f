"""Claude Code's PostToolUse hook. Commands come here only when the shell prefix isn't in effect."""

from __future__ import annotations

import os
import re

from sift_cli.hosts.claude_code.shell import bash_cap
from sift_cli.hosts.results import Saved, text_of, view_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift_cli.calls.call import ToolCall
    from sift_cli.hosts.host import Event, Json

_CAP = 25_000


def reply(event: Event) -> Json | None:
    updated = _replacement(event, event.data["tool_response"]) if event.name == "PostToolUse" else None
    return event.answer(updatedToolOutput=updated) if updated else None


def _replacement(event: Event, response: Any) -> object:
    call = event.call
    if call.tool == "Bash":
        return _command(call, response)
    if call.tool == "Grep":
        view = view_of(call, response.get("content", ""), cap=19_000, host_keeps=20_000)
        return view and response | {"content": view}
    if call.foreign and (text := response if isinstance(response, str) else text_of(response)):
        view = view_of(call, _diverted(text, event) or text, cap=_CAP, host_keeps=50_000)
        return view and (view if isinstance(response, str) else [{"type": "text", "text": view}])
    return None


def _command(call: ToolCall, response: Json) -> Json | None:
    if response.get("isImage") or response.get("backgroundTaskId"):
        return None
    path = response.get("persistedOutputPath")
    if path and not os.path.isfile(path):
        return None
    cap = min(_CAP, bash_cap(failed=False))
    view = view_of(
        call, Saved(path) if path else response["stdout"], cap=cap, host_keeps=2000 if path else 30_000
    )
    # With these keys, the host would show only the start of the view.
    kept = {key: value for key, value in response.items() if not key.startswith("persistedOutput")}
    return kept | {"stdout": view} if view else None


def _diverted(text: str, event: Event) -> Saved | None:
    """A large result is replaced by a notice that names a file. A server could forge one for any file."""
    notice = re.match(r"Error: result \(.*?\) exceeds maximum .*? saved to (.*?\.(?:txt|json))\.?\n", text)
    folder = os.path.join(event.transcript.removesuffix(".jsonl"), "tool-results")
    return Saved(notice[1]) if notice and os.path.dirname(notice[1]) == folder else None
