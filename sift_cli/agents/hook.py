"""`sift hook HOST`: one event in, and a reply out if there is something to change."""

from __future__ import annotations

import os
import select
import sys
import time

from sift_cli.settings import switched_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATIENCE = 2.0


def serve(host: str, events: bool = False) -> int:
    """With `events`, the event is for compaction. Whatever fails, the host keeps its own result."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy then loads sooner
    try:
        event = _read_event()
        reply = _reply(host, event, events) if isinstance(event, dict) else None
        if reply is not None:
            import json

            print(json.dumps(reply))
    except Exception:
        if os.environ.get("SIFT_DEBUG") == "1":
            raise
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


def _reply(host: str, event: dict[str, Any], events: bool) -> dict[str, Any] | None:
    if "retrieve" in event:
        from sift_cli.engine.retrieve_tool import answer
        from sift_cli.stash import open_stash

        return {"text": answer(open_stash(), event["retrieve"])}
    name = "sift_cli.compaction.hooks" if events else f"sift_cli.agents.hosts.{host.replace('-', '_')}"
    # Turning sift off must not turn off the check that keeps a denied command denied.
    if switched_off() and (events or event.get("hook_event_name") != "PreToolUse"):
        return None
    __import__(name)
    module = sys.modules[name]
    reply: dict[str, Any] | None = module.handle(host, event) if events else module.reply(event)
    return reply
