"""A mock of the providers on loopback, and the real `sift proxy` in front of it."""

import gzip
import hashlib
import http.client
import json
import os
import queue
import re
import select
import subprocess
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import zstandard

INPUT, READ, WRITTEN, OUTPUT = 9000, 6000, 2000, 50
PATHS = {
    "anthropic": "/v1/messages",
    "chat_completions": "/v1/chat/completions",
    "responses": "/v1/responses",
    "gemini": "/v1beta/models/some-model:generateContent",
}


class Received(NamedTuple):
    method: str
    path: str
    headers: dict
    data: bytes

    @property
    def body(self):
        decode = {"gzip": gzip.decompress, "zstd": zstandard.decompress}
        return json.loads(decode.get(self.headers.get("content-encoding"), bytes)(self.data))


def signature_of(entries):
    """Of all that stands before some reasoning. Moving a cache mark is no change."""
    text = re.sub(r'"cache_control": \{[^}]*\}, ', "", json.dumps(entries, sort_keys=True))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def changed_prefix(entries):
    """Whether any signature was given for another prefix than it now has."""
    pattern = r'"(?:signature|encrypted_content|thoughtSignature)": "(\w+)"'
    return any(
        signature != signature_of(entries[:at])
        for at, entry in enumerate(entries)
        for signature in re.findall(pattern, json.dumps(entry))
    )


def anthropic_reply(signature, call_id, command):
    call = {"type": "tool_use", "id": call_id, "name": "bash", "input": {"command": command}}
    content = [{"type": "thinking", "thinking": "", "signature": signature}, call]
    usage = {"input_tokens": INPUT - READ - WRITTEN, "output_tokens": OUTPUT}
    usage |= {"cache_read_input_tokens": READ, "cache_creation_input_tokens": WRITTEN}
    reply = {"id": "msg", "type": "message", "role": "assistant", "content": content, "usage": usage}
    events = [
        {"type": "message_start", "message": reply | {"content": [], "usage": usage | {"output_tokens": 1}}}
    ]
    for index, block in enumerate(content):
        events += [{"type": "content_block_start", "index": index, "content_block": block}, {"type": "ping"}]
        events += [{"type": "content_block_stop", "index": index}]
    end = {"delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": OUTPUT, "input_tokens": None}}
    return reply, [*events, {"type": "message_delta", **end}, {"type": "message_stop"}]


def chat_reply(signature, call_id, command):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    message = {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}
    message["reasoning_details"] = [{"signature": signature}]
    details = {"cached_tokens": READ, "cache_write_tokens": WRITTEN}
    usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "prompt_tokens_details": details}
    events = [{"choices": [{"index": 0, "delta": message}], "usage": None}, {"choices": [], "usage": usage}]
    return {"choices": [{"index": 0, "message": message}], "usage": usage}, events


def responses_reply(signature, call_id, command):
    arguments = json.dumps({"command": command})
    output = [
        {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": signature},
        {"type": "function_call", "call_id": call_id, "name": "bash", "arguments": arguments},
    ]
    details = {"cached_tokens": READ, "cache_write_tokens": WRITTEN}
    usage = {"input_tokens": INPUT, "output_tokens": OUTPUT, "input_tokens_details": details}
    reply = {"output": output, "usage": usage}
    created = {"type": "response.created", "response": {"output": [], "usage": None}}
    return reply, [created, {"type": "response.completed", "response": reply}]


def gemini_reply(signature, call_id, command):
    call = {"functionCall": {"name": "bash", "args": {"command": command}}, "thoughtSignature": signature}
    usage = {"promptTokenCount": INPUT, "cachedContentTokenCount": READ, "candidatesTokenCount": OUTPUT}
    reply = {"candidates": [{"content": {"role": "model", "parts": [call]}}], "usageMetadata": usage}
    return reply, [reply]


REPLIES = {
    "/messages": anthropic_reply,
    "/completions": chat_reply,
    "/responses": responses_reply,
    "enerateContent": gemini_reply,
}


class Handler(BaseHTTPRequestHandler):
    """A model that calls the shell every time. A test may queue other ways to answer in `script`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_any(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = Received(self.command, self.path, headers, self.read_body())
        self.server.received.append(received)
        path = self.path.partition("?")[0]
        if not self.server.script.empty():
            self.server.script.get()(self)
        elif replier := next((each for end, each in REPLIES.items() if path.endswith(end)), None):
            self.converse(received.body, replier)
        else:
            self.answer(200, b"{}")

    do_GET = do_POST = do_PUT = do_HEAD = do_DELETE = handle_any  # noqa: N815

    def read_body(self):
        if "chunked" not in self.headers.get("transfer-encoding", ""):
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        data = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            data += chunk
        return data

    def converse(self, body, replier):
        body = body.get("request", body)
        entries = body.get("messages") or body.get("input") or body.get("contents") or []
        if changed_prefix(entries):
            return self.answer(400, b'{"error": {"message": "the prefix of a thinking block has changed"}}')
        reply, events = replier(signature_of(entries), f"call_{len(self.server.received)}", "pytest -v")
        if not body.get("stream") and "alt=sse" not in self.path:
            return self.answer(200, json.dumps(reply).encode())
        self.start_stream()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.chunk(f"{name}data: {json.dumps(event)}\n\n".encode())
        return self.chunk(b"")

    def answer(self, status, data, *headers):
        self.send_response_only(status)
        for name, value in [("Content-Type", "application/json"), ("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    def start_stream(self):
        self.send_response_only(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def sees_hang_up(self):
        return bool(select.select([self.connection], [], [], 60)[0]) and not self.connection.recv(1)

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass  # tests hang up on purpose


@contextmanager
def provider(tls=None):
    with Provider(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.received, server.script = [], queue.SimpleQueue()
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def proxy(upstream, home, *args, port=0, **variables):
    """The process, with its `url` and `port`. It inherits no setting and no credential."""
    command = ["sift", "proxy", "--upstream", upstream, "--port", str(port), *map(str, args)]
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), "SIFT_DEBUG": "1", **variables}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as process:
        try:
            listening = re.search(r"http://\S+:(\d+)", process.stdout.readline().decode())
            assert listening, process.stderr.read().decode()
            process.url, process.port = listening[0], int(listening[1])
            yield process
        finally:
            process.terminate()


def request(process, path, body=None, headers=None, method=None):
    """The connection on which a request went to the proxy. A dict is sent as JSON."""
    connection = http.client.HTTPConnection("127.0.0.1", process.port, timeout=60)
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    connection.request(method or ("GET" if body is None else "POST"), path, data, headers or {})
    return connection


def call(*args, **options):
    """The whole reply, with its body as `data`."""
    with closing(request(*args, **options)) as connection:
        reply = connection.getresponse()
        reply.data = reply.read()
    return reply
