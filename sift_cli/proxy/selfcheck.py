"""For `sift doctor`: a short conversation goes through the proxy to a mock on loopback."""

import http.client
import json
import os
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import urlsplit

from sift_cli.core import footer
from sift_cli.install.doctor import LAST_LINE, SAMPLE
from sift_cli.proxy.config import Config
from sift_cli.proxy.launch import direct_to_loopback
from sift_cli.proxy.server import running

_REPLY = b'event: ping\ndata: {"type": "ping"}\n\nevent: message_stop\ndata: {"type": "message_stop"}\n\n'
_SHELL = {"name": "bash", "input_schema": {"type": "object", "properties": {"command": {"type": "string"}}}}


def report() -> str:
    results: list[str] = []

    class Provider(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            results.append(body["messages"][-1]["content"][0]["content"])
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(_REPLY)

        def log_message(self, format: str, *args: object) -> None:
            pass

    os.environ.update(direct_to_loopback())
    try:
        with HTTPServer(("127.0.0.1", 0), Provider) as provider, tempfile.TemporaryDirectory() as stash:
            threading.Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
            try:
                with running(Config(f"http://127.0.0.1:{provider.server_port}", stash_dir=stash)) as url:
                    problem = _problem(url, results)
            finally:
                provider.shutdown()
    except Exception as error:
        problem = f"it failed ({error}); install sift's package again"
    return f"problem: {problem}" if problem else "ok, a sample was shortened and retrieved through a mock"


def _problem(url: str, results: list[str]) -> str | None:
    messages = [{"role": "user", "content": "Build it."}, *_exchange("1", "make", SAMPLE)]
    if _post(url, messages) != _REPLY:
        return "the mock's reply didn't arrive as it was sent; report this"
    key = footer.last_key(results[-1])
    if not key or LAST_LINE not in results[-1]:
        return "the sample wasn't shortened; check `exclude` in ~/.sift/config.toml"
    _post(url, messages + _exchange("2", f"sift retrieve {key} --lines 300", "bash: sift: command not found"))
    return None if SAMPLE.splitlines()[299] in results[-1] else "a retrieval wasn't answered; report this"


def _exchange(name: str, command: str, result: str) -> list[dict[str, Any]]:
    call = {"type": "tool_use", "id": name, "name": "bash", "input": {"command": command}}
    return [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": name, "content": result}]},
    ]


def _post(url: str, messages: list[dict[str, Any]]) -> bytes:
    body = {"model": "mock", "max_tokens": 1, "stream": True, "tools": [_SHELL], "messages": messages}
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.request("POST", "/v1/messages", json.dumps(body), {"Content-Type": "application/json"})
        return connection.getresponse().read()
    finally:
        connection.close()
