"""Shortened bodies and the example loops, through the official SDKs to a mock model on loopback."""

import json
import os
import runpy
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from bodies import TYPED_FORMATS, Talk, history, log, outputs
from provider import provider as mock_provider
from support import ROOT, key_of

from sift_cli import retrieve_tool_definition, sift_request


class Model(BaseHTTPRequestHandler):
    """Calls the shell, then retrieves a line that the view left out, then answers."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.received.append(body)
        seen, call = outputs(body), None
        if not seen:
            call = "shell", {"command": "sh tests.sh"}
        elif len(seen) == 1:
            call = "sift_retrieve", {"key": key_of(seen[0]), "lines": "2:200"}
        data = json.dumps(self.reply(f"call_{len(seen)}", call)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def reply(self, call_id, call):
        if self.path.endswith("/messages"):
            block = call and {"type": "tool_use", "id": call_id, "name": call[0], "input": call[1]}
            return {
                "type": "message",
                "role": "assistant",
                "content": [block or {"type": "text", "text": "Done."}],
            }
        if call:
            item = {
                "type": "function_call",
                "call_id": call_id,
                "name": call[0],
                "arguments": json.dumps(call[1]),
            }
        else:
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": "Done."}],
            }
        return {"output": [item], "choices": []}

    def log_message(self, *_):
        pass


@pytest.fixture
def received(monkeypatch):
    """The bodies that reach the mock, at which both SDKs are pointed."""
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.received = []
        for name in list(os.environ):
            if name.startswith(
                ("ANTHROPIC_", "OPENAI_", "GOOGLE_", "GEMINI_", "AWS_")
            ) or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        for provider in ("ANTHROPIC", "OPENAI"):
            monkeypatch.setenv(f"{provider}_BASE_URL", f"http://127.0.0.1:{server.server_port}")
            monkeypatch.setenv(f"{provider}_API_KEY", "dummy")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.received
        server.shutdown()


def sdk(format):
    """The SDK's method for a format, and its types for a history item and a tool."""
    if format == "anthropic":
        import anthropic

        return anthropic.Anthropic().messages.create, anthropic.types.MessageParam, anthropic.types.ToolParam
    import openai
    from openai.types import chat, responses

    if format == "responses":
        return openai.OpenAI().responses.create, responses.ResponseInputItemParam, responses.FunctionToolParam
    return (
        openai.OpenAI().chat.completions.create,
        chat.ChatCompletionMessageParam,
        chat.ChatCompletionToolParam,
    )


def validated(value):
    """pydantic checks an iterable field only as it is read."""
    if isinstance(value, dict):
        return {key: validated(inner) for key, inner in value.items()}
    return [validated(inner) for inner in value] if isinstance(value, list | Iterator) else value


@pytest.mark.parametrize("format", TYPED_FORMATS)
def test_the_sdk_takes_a_shortened_body(format, received):
    from pydantic import TypeAdapter

    tool = retrieve_tool_definition(format)
    result = sift_request(Talk(format).turn(log()).turn(log(1), blocks=True).body | {"tools": [tool]})
    create, item_type, tool_type = sdk(format)
    create(**result.body)
    assert result.blocks_compressed == 2 and received == [result.body]
    items, tools = TypeAdapter(list[item_type]), TypeAdapter(tool_type)
    assert validated(items.validate_python(history(result.body))) == history(result.body)
    assert validated(tools.validate_python(tool)) == tool


def test_googles_sdk_takes_a_shortened_body_of_its_own_objects(received):
    from google import genai
    from google.genai import types

    call = types.Part(
        function_call={"name": "bash", "args": {"command": "pytest"}}, thought_signature=b"signed"
    )
    result = types.Part.from_function_response(name="bash", response={"output": log()})
    contents = ["Why?", types.ModelContent(call), types.UserContent(result)]
    config = {"tools": [retrieve_tool_definition("gemini")]}
    body = sift_request({"model": "some-model", "contents": contents, "config": config}).body
    with mock_provider() as mock:
        mock.script.put(lambda reply: reply.answer(200, b"{}"))
        with genai.Client(api_key="dummy", vertexai=False, http_options={"base_url": mock.url}) as client:
            client.models.generate_content(**body)
    sent = mock.received[0].body
    assert "«stash:" in outputs(sent)[0] and result.function_response.response == {"output": log()}
    assert sent["contents"][1]["parts"][0]["thoughtSignature"] == "c2lnbmVk"
    assert sent["tools"][0]["functionDeclarations"][0]["name"] == "sift_retrieve"


def test_boto3_takes_a_shortened_body_and_a_digest(received):
    """It checks every parameter against the service's model before it sends."""
    import boto3

    talk = Talk("converse").turn(log(), signature="signed")
    talk.body["toolConfig"] = {"tools": [retrieve_tool_definition("converse")]}
    history(talk.body)[0]["content"].append({"image": {"format": "png", "source": {"bytes": b"ABC"}}})
    history(talk.body)[2]["content"].append({"cachePoint": {"type": "default"}})
    shortened = sift_request(talk.body).body
    for number in range(40):
        talk.turn(
            f"part {number}\n" + log(number, 200), "read_file", signature="signed", path=f"{number}.log"
        )
    compacted = sift_request(talk.body, compact=True)
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy", "region_name": "us-east-1"}
    with mock_provider() as mock:
        client = boto3.Session(**keys).client("bedrock-runtime", endpoint_url=mock.url)
        client.converse(**shortened)
        client.converse(**compacted.body)
    first, second = (each.body["messages"] for each in mock.received)
    assert "«stash:" in outputs({"messages": first})[0] and first[1] == history(talk.body)[1]
    assert compacted.compacted and [message["role"] for message in second] == ["user"]
    assert first[0]["content"][1] in second[0]["content"] and "cachePoint" in second[0]["content"][-1]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_the_example_loop(provider, received, tmp_path, monkeypatch, capsys):
    (tmp_path / "tests.sh").write_text(f"cat <<'END'\n{log()}END\nexit 1\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["agent", "some-model", "Why do the tests fail?"])
    runpy.run_path(str(ROOT / "examples" / f"{provider}_agent.py"), run_name="__main__")
    view, retrieved = outputs(received[-1])
    assert "test_total_0 FAILED" in view and view.endswith("[exit status 1]") and len(view) < 1000
    assert retrieved.splitlines() == log().splitlines()[1:200]
    assert capsys.readouterr().out == "Done.\n"
