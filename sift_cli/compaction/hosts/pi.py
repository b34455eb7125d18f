"""Pi. The extension passes its events on; the transcript adds sizes and refused calls."""

from __future__ import annotations

from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.transcript import count, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.conversation.work import Json


def on_event(recorder: Recorder, event: Json) -> bool:
    """Record the extension's event. Returns whether its reply can carry the notes."""
    name = event["hook_event_name"]
    if name == "input":
        recorder.prompt("" if event.get("source") == "extension" else event["text"])
    elif name == "session_compact":
        recorder.compacted()
    elif name == "tool_result":
        failed = bool(event.get("isError"))
        recorder.call_ended(event.get("toolCallId", ""), failed)
        if event["toolName"] == "bash":
            status = (event.get("structuredContent") or {}).get("exit_code", None if failed else 0)
            recorder.ran(event["input"]["command"], status, text_of(event["content"]), event["cwd"])
        elif event["toolName"] in ("edit", "write") and not failed:
            recorder.edited([event["input"]["path"]])
    return bool(name == "notes")


def read(recorder: Recorder, entry: Json) -> None:
    if entry["type"] == "compaction":
        recorder.size_reset()
    elif (message := entry["message"])["role"] == "toolResult":
        recorder.call_ended(message["toolCallId"], bool(message.get("isError")))
    elif size := count(message["usage"], "input", "output", "cacheRead", "cacheWrite"):
        recorder.request(entry["id"], size)
