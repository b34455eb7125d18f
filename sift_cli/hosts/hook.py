"""`sift hook HOST`: one event in, and a reply out if there is something to change."""

from __future__ import annotations

import os
import select
import time

from sift_cli.core.errors import SiftError
from sift_cli.settings import switched_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Host, Json

_PATIENCE = 2.0


def serve(host: Host, events: bool = False) -> int:
    """With `events`, the event is for compaction. Whatever fails, the host keeps its own result."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy then loads sooner
    try:
        event = _read_event()
        reply = _reply(host, event, events) if isinstance(event, dict) else None
        if reply is not None:
            import json

            print(json.dumps(reply))
    except SiftError:
        if os.environ.get("SIFT_DEBUG") == "1":  # no bug: a setting or a stash, which the doctor checks
            raise
    except Exception as error:
        from sift_cli.core.faults import tolerate

        tolerate(error)
    return 0


def _read_event() -> object:
    import json

    chunks = []
    deadline = time.monotonic() + _PATIENCE
    while (left := deadline - time.monotonic()) > 0 and select.select([0], [], [], left)[0]:
        chunks.append(os.read(0, 1 << 20))
        if not chunks[-1]:
            break
    try:
        return json.loads(b"".join(chunks))
    except (ValueError, RecursionError):
        return None


def _reply(host: Host, data: Json, events: bool) -> Json | None:
    if "retrieve" in data:
        from sift_cli.engine.retrieve_tool import answer
        from sift_cli.stash import open_stash

        return {"text": answer(open_stash(), data["retrieve"])}
    event = host.parse(data)
    # Turning sift off must not turn off the check that keeps a denied command denied.
    if switched_off() and (events or event.name != "PreToolUse"):
        return None
    if not events:
        return host.reply(event)
    from sift_cli.hosts.compact_events import handle

    return handle(host, event)
