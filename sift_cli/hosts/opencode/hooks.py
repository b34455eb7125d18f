"""OpenCode's `tool.execute.after` event."""

from __future__ import annotations

from sift_cli.hosts.results import Saved, saved_whole, text_of, view_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Event, Json

_CAP = 50_000


def reply(event: Event) -> Json | None:
    call, output = event.call, event.data["output"]
    call.foreign = from_server = "output" not in output
    text = text_of(output.get("content")) if from_server else output["output"]
    if text is None or output.get("attachments"):
        return None
    metadata = {} if from_server else output.get("metadata") or {}
    status, ending = metadata.get("exit"), ""
    if call.command is not None and text.endswith("</shell_metadata>"):  # why it was stopped
        text, opening, reason = text.rpartition("\n\n<shell_metadata>")
        ending = (opening + reason).lstrip()
    elif call.command is not None and status:
        ending = f"Exit code {status}"
    whole = _saved(text, metadata["outputPath"]) if metadata.get("outputPath") else None
    view = view_of(
        call, whole or text, cap=_CAP, host_keeps=min(len(text), _CAP), status=status, ending=ending
    )
    return {"text": view} if view else None


def _saved(text: str, path: str) -> Saved | None:
    """A command's tail follows the notice of the cut. Other tools show their head before it."""
    before, notice, tail = text.partition(f"Full output saved to: {path}\n")
    if not notice:
        return None
    if before == "...output truncated...\n\n":
        return saved_whole(path, tail=tail)
    return saved_whole(path, head=before.rpartition("\n\n...")[0])
