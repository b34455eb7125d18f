"""DeepSeek Harness's `tools/post-execute` event."""

from __future__ import annotations

from sift_cli.calls.call import ToolCall
from sift_cli.hosts.results import Saved, saved_whole, text_of, view_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Event, Json

_CAP = 49_000
_DROPPED = "\n[some output was dropped from memory; full output: "


def reply(event: Event) -> Json | None:
    call, result, decision = event.call, event.data["result"], event.data["decision"]
    if decision.get("kind") != "accept" or "value" in decision or "content" in decision:
        return None  # another plugin has ruled on the result
    if (text := text_of(result["content"])) is None or event.data["exec"].get("parent"):  # a script reads it
        return None
    value = result["value"] if isinstance(result.get("value"), dict) else {}
    parts: list[str | Saved] = [text]
    ending = ""
    if call.command is not None and "stdout" in value:
        parts, ending = _streams(text, value["stdout"], value["stderr"])
    elif "job" in value and "text" in value:
        if value["job"].get("kind") == "bash":
            call.continues = [ToolCall.of_command(value["job"].get("label") or "")]
        parts, ending = _job(text)
    keeps = min(len(text), _CAP)
    view = view_of(call, *parts, cap=_CAP, host_keeps=keeps, status=value.get("exitCode"), ending=ending)
    return {"text": view} if view else None


def _streams(text: str, stdout: Json, stderr: Json) -> tuple[list[str | Saved], str]:
    """Both streams in full, laid out as dsh does, and the lines after them that give the status."""
    parts: list[str | Saved] = []
    for heading, stream in (("", stdout), ("[stderr]\n", stderr)):
        tail, path = stream["text"], stream.get("spillPath")
        notice = (
            f"\n[output truncated; full output: {path or '(unavailable)'}]" if stream["truncated"] else ""
        )
        before, shown, text = text.partition(heading + tail + notice) if tail else ("", "", text)
        if before.strip():
            return [], ""  # not the layout that we know
        if shown:
            new_line = "\n" if parts and not stdout["text"].endswith("\n") else ""
            parts += [new_line + heading, saved_whole(path, tail=tail) or tail + notice]
    return parts, text.lstrip("\n")


def _job(text: str) -> tuple[list[str | Saved], str]:
    text, _, status = text.rpartition("\n")
    tail, _, path = text.rpartition(_DROPPED)
    return [saved_whole(path[:-1], tail=tail, from_text=True) or text], status
