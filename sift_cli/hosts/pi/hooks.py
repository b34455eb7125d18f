"""Pi's `tool_result` event."""

from __future__ import annotations

from sift_cli.hosts.results import Saved, saved_whole, text_of, view_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Event, Json

_CAP = 50_000


def reply(event: Event) -> Json | None:
    call, result = event.call, event.data
    text = text_of(result["content"])
    if text is None or result.get("parentToolCallId"):  # a script reads the results of its own calls
        return None
    failed, ending = bool(result.get("isError")), ""
    if call.command is not None and failed:
        text, ending = _split_last(text, "Command ")
    details = result.get("details")
    whole = _saved(text, details.get("fullOutputPath") if isinstance(details, dict) else None)
    view = view_of(call, whole or text, cap=_CAP, host_keeps=len(text), status=int(failed), ending=ending)
    return {"text": view} if view else None


def _split_last(text: str, start: str) -> tuple[str, str]:
    """The text and the last line that Pi added to it, if that starts so."""
    rest, _, last = text.rpartition("\n\n")
    return (rest, last) if last.startswith(start) and "\n" not in last else (text, "")


def _saved(text: str, path: str | None) -> Saved | None:
    """A command's output is cut to its tail, and an MCP result in the middle, under a heading."""
    tail, notice = _split_last(text, "[Showing ")
    if notice:  # after a timeout, only the notice names the file
        return saved_whole(path or notice.partition("Full output: ")[2][:-1], tail=tail, from_text=not path)
    head, cut, tail = _split_last(text, "[Full output: ")[0].partition("\n\n")[2].partition(" truncated…")
    return saved_whole(path, head.rpartition("…")[0], tail) if cut else None
