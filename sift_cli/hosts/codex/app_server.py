"""Ask Codex's app server to compact. A hook can't wait for that, so it runs as a process of its own."""

from __future__ import annotations

import os
import sys
import time

from sift_cli.hosts.codex.rules import user_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sift_cli.conversation.work import Json

_PATIENCE = 30


def start(session: str, turn: int, idle: float) -> str:
    """Returns what stands in the way, if anything does."""
    import subprocess

    if not os.path.exists(_socket_path()):
        return "Codex has no app server running, as under `codex exec`"
    # -P: a `sift_cli` folder in the working directory must not be imported.
    command = [sys.executable, "-P", "-m", __name__, session, str(turn), str(idle)]
    null = subprocess.DEVNULL
    subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
    return ""


def _socket_path() -> str:
    # The link's own path may be too long for a socket address.
    return os.path.realpath(os.path.join(user_folder(), "app-server-control", "app-server-control.sock"))


def _compact(session: str, still_wanted: Callable[[], bool]) -> None:
    import itertools
    import json

    from websockets.sync.client import unix_connect

    with unix_connect(_socket_path(), compression=None, max_size=None) as socket:
        numbers = itertools.count()

        def call(method: str, **params: object) -> Json:
            number = next(numbers)
            socket.send(json.dumps({"id": number, "method": method, "params": params}))
            while (reply := json.loads(socket.recv(_PATIENCE))).get("id") != number or "method" in reply:
                pass
            if "error" in reply:
                raise ValueError(reply["error"].get("message"))
            return dict(reply["result"])

        def status() -> str:
            return str(call("thread/read", threadId=session)["thread"]["status"]["type"])

        call("initialize", clientInfo={"name": "sift", "version": "1"})
        socket.send(json.dumps({"method": "initialized"}))
        deadline = time.monotonic() + _PATIENCE
        while (state := status()) == "active" and time.monotonic() < deadline:
            time.sleep(0.2)  # other Stop hooks are still running
        if state not in ("idle", "active"):
            raise ValueError(f"this conversation is {state} there")
        # Sent in the middle of a turn, the request would interrupt it, so the status is checked last.
        if state == "idle" and still_wanted() and status() == "idle":
            call("thread/compact/start", threadId=session)


def _main(session: str, turn: int, idle: float) -> None:
    from websockets.exceptions import WebSocketException

    from sift_cli.core.faults import tolerate
    from sift_cli.hosts import host_named
    from sift_cli.hosts.compact_events import handle
    from sift_cli.hosts.host import Event

    def tell(name: str, **details: object) -> bool:
        return bool(
            handle(host_named("codex"), Event({"hook_event_name": name, "session_id": session, **details}))
        )

    time.sleep(idle)
    try:
        _compact(session, lambda: tell("idle", turn=turn))
    except (OSError, ValueError, LookupError, WebSocketException) as error:
        tell("refused", reason=f"Codex's app server: {error}")
    except Exception as error:
        tolerate(error)


if __name__ == "__main__":
    _main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))
