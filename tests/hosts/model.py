"""A scripted model on loopback. It speaks Anthropic's, Google's and both of OpenAI's formats."""

import itertools
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import zstandard

_numbers = itertools.count()


@dataclass
class ToolCall:
    """`arguments` is a string for a free-form tool, such as the `exec` of Codex's code mode."""

    name: str
    arguments: dict | str
    namespace: str | None = None
    id: str = field(default_factory=lambda: f"call_{next(_numbers)}")


@dataclass
class Request:
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def offers_tools(self):
        return bool(self.body.get("tools")) or '"additional_tools"' in self.text

    @property
    def results(self):
        """The text of each tool result, by its call's id."""
        found = {}
        for item in self.body.get("messages") or self.body.get("input") or []:
            if item.get("role") == "tool":
                found[item["tool_call_id"]] = _text(item["content"])
            elif item.get("type", "").endswith("_call_output"):
                found[item["call_id"]] = _text(item["output"])
            elif isinstance(item.get("content"), list):
                blocks = [block for block in item["content"] if block["type"] == "tool_result"]
                found |= {block["tool_use_id"]: _text(block["content"]) for block in blocks}
        for part in [part for content in self.body.get("contents", []) for part in content["parts"]]:
            if result := part.get("functionResponse"):
                found[result["id"]] = result["response"].get("output") or result["response"]["error"]
        return found


def _text(content):
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class Model:
    """Each request that offers tools gets the next of `steps`.

    A step is a ToolCall, a text, or a function from the request to either. `intercept` may answer first.
    """

    def __init__(self):
        self.steps = []
        self.requests = []
        self.input_tokens = 100
        self.intercept = lambda request: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, request):
        self.requests.append(request)
        if (answer := self.intercept(request)) is not None:
            return answer
        step = self.steps.pop(0) if request.offers_tools and self.steps else "done"
        return step(request) if callable(step) else step

    def result(self, call):
        """What the model was told about a call."""
        return next(request.results[call.id] for request in self.requests if call.id in request.results)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "zstd":
            body = zstandard.ZstdDecompressor().decompressobj().decompress(body)
        stream = _STREAMS.get(self.path.partition("?")[0].replace(":", "/").rpartition("/")[2])
        if not stream:
            return self.send_error(404)
        model = self.server.model
        step = model.reply(Request({k.lower(): v for k, v in self.headers.items()}, json.loads(body)))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(step, model.input_tokens):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if stream is _chat:
            self.wfile.write(b"data: [DONE]\n\n")
        return None

    def log_message(self, *_):
        pass


def _anthropic(step, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": "mock"}
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": step.id, "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _chat(step, tokens):
    chunk = {"id": f"chat_{next(_numbers)}", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    if isinstance(step, str):
        delta, reason = {"content": step}, "stop"
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": step.id, "type": "function", "function": function}]}
        reason = "tool_calls"
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}


def _responses(step, tokens):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": step.id, "name": step.name, "input": step.arguments}
    else:
        item = {"type": "function_call", "call_id": step.id, "name": step.name}
        item |= {"arguments": json.dumps(step.arguments), "namespace": step.namespace}
    response = {"id": f"resp_{next(_numbers)}"}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item | {"id": f"item_{next(_numbers)}"}}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _gemini(step, tokens):
    if isinstance(step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"id": step.id, "name": step.name, "args": step.arguments}}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


_STREAMS = {
    "streamGenerateContent": _gemini,
    "messages": _anthropic,
    "completions": _chat,
    "responses": _responses,
}
