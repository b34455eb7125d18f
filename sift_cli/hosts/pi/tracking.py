"""Pi. The extension passes its events on; the transcript adds sizes and refused calls."""

from __future__ import annotations

from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.transcript import count, text_of
from sift_cli.hosts.host import Event, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Json


def record(recorder: Recorder, event: Event) -> bool:
    call, data = event.call, event.data
    if event.name == "input":
        recorder.prompt("" if data.get("source") == "extension" else data["text"])
    elif event.name == "session_compact":
        recorder.compacted()
    elif event.name == "tool_result":
        failed = bool(data.get("isError"))
        recorder.call_ended(event.call_id, failed)
        if call.command is not None:
            status = (data.get("structuredContent") or {}).get("exit_code", None if failed else 0)
            recorder.ran(call.command, status, text_of(data["content"]), event.cwd)
        elif call.tool in ("edit", "write") and not failed:
            recorder.edited([data["input"]["path"]])
    return event.name == "notes"


def read(recorder: Recorder, entry: Json) -> None:
    if entry["type"] == "compaction":
        recorder.size_reset()
    elif (message := entry["message"])["role"] == "toolResult":
        recorder.call_ended(message["toolCallId"], bool(message.get("isError")))
    elif size := count(message["usage"], "input", "output", "cacheRead", "cacheWrite"):
        recorder.work.model = recorder.work.model or message.get("model", "")
        recorder.request(entry["id"], size)


TRACKER = Tracker(record, read)
