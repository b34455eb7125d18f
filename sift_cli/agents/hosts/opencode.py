"""OpenCode's `tool.execute.after` event."""

from __future__ import annotations

from sift_cli.agents.call import Call, Saved, saved_whole, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CAP = 50_000


def reply(event: dict[str, Any]) -> dict[str, Any] | None:
    tool, output = event["input"]["tool"], event["output"]
    foreign = "output" not in output
    text = text_of(output.get("content")) if foreign else output["output"]
    if text is None or output.get("attachments"):
        return None
    call = Call(tool, event["input"].get("args"), shell=tool == "bash", foreign=foreign)
    metadata = {} if foreign else output.get("metadata") or {}
    status, ending = metadata.get("exit"), ""
    if call.command is not None and text.endswith("</shell_metadata>"):  # why it was stopped
        text, opening, reason = text.rpartition("\n\n<shell_metadata>")
        ending = (opening + reason).lstrip()
    elif call.command is not None and status:
        ending = f"Exit code {status}"
    whole = _saved(text, metadata["outputPath"]) if metadata.get("outputPath") else None
    view = call.view(whole or text, cap=_CAP, host_keeps=min(len(text), _CAP), status=status, ending=ending)
    return {"text": view} if view else None


def _saved(text: str, path: str) -> Saved | None:
    """A command's tail follows the notice of the cut. Other tools show their head before it."""
    before, notice, tail = text.partition(f"Full output saved to: {path}\n")
    if not notice:
        return None
    if before == "...output truncated...\n\n":
        return saved_whole(path, tail=tail)
    return saved_whole(path, head=before.rpartition("\n\n...")[0])
