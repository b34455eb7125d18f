"""Gemini's generateContent. It takes each name in camelCase or snake_case, and its SDKs differ."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import xxhash

from sift_cli.conversation.history import History, Place, Result, Tool
from sift_cli.core.intake import MIN_BYTES
from sift_cli.requests.apis.base import Api, Json, as_text, field, items, parameter_names, role_of, string

_ATTACHMENTS = ("inlineData", "inline_data", "fileData", "file_data")
# How Google's own agent cuts old results to save its memory.
_KEPT_BYTES = 2048
_COLLAPSED = re.compile(rb"\n\.\.\. \[Tool output collapsed from previous turn: (\d{1,12}) bytes omitted")


class Gemini(Api):
    name = "gemini"
    key = "contents"

    def recognises(self, body: Json) -> bool:
        contents = body.get("contents")
        return isinstance(contents, str) or any(
            isinstance(entry, str) or items(entry, "parts") for entry in items(body, "contents")
        )

    def read_settings(self, body: Json, history: History) -> None:
        history.model = string(body, "model").removeprefix("models/")
        settings = body.get("config") or body  # the SDKs' arguments have a `config`
        history.stateful = bool(_either(settings, "cachedContent", "cached_content"))
        for tool in items(settings, "tools"):
            for function in (*items(tool, "functionDeclarations"), *items(tool, "function_declarations")):
                schema = _either(function, "parameters", "parametersJsonSchema", "parameters_json_schema")
                typed = _either(function, "response", "responseJsonSchema", "response_json_schema")
                history.add_tool(Tool(string(function, "name"), parameter_names(schema), typed=bool(typed)))

    def read_message(self, entry: Any, place: Place, history: History) -> None:
        message = history.add_message(role_of(entry), entry)
        if isinstance(entry, str):
            message.texts.append(entry)
        answered: list[str] = []
        for index, part in enumerate(items(entry, "parts")):
            key = "functionResponse" if field(part, "functionResponse") else "function_response"
            if response := field(part, key):
                call_id = string(response, "id") or _by_order(response, answered)
                answered.append(string(response, "name"))
                _read_response(response, (*place, "parts", index, key, "response"), call_id, history)
            else:
                _read_part(part, history)

    def user_message(self, parts: Sequence[Any], breakpoint: Any) -> Json:
        return {
            "role": "user",
            "parts": [{"text": part} if isinstance(part, str) else part for part in parts],
        }

    def tool_definition(self, name: str, description: str, schema: Json) -> Json:
        function = {"name": name, "description": description, "parametersJsonSchema": schema}
        return {"functionDeclarations": [function]}


def _either(node: object, *names: str) -> Any:
    for name in names:
        if value := field(node, name):
            return value
    return None


def _by_order(node: object, earlier: list[str]) -> str:
    """Without ids, the calls of one tool are answered in their order."""
    name = string(node, "name")
    return f"{name}#{earlier.count(name)}"


def _read_part(part: object, history: History) -> None:
    message = history.messages[-1]
    if call := _either(part, "functionCall", "function_call"):
        by_order = _by_order(call, [each.tool for each in message.calls])
        call_id = string(call, "id") or by_order
        history.add_call(call_id, string(call, "name"), field(call, "args"), alias=by_order)
    elif text := string(part, "text"):
        (message.thoughts if field(part, "thought") else message.texts).append(text)
    elif message.role == "user" and _either(part, *_ATTACHMENTS):
        message.attachments.append(part)
    if _either(part, "thoughtSignature", "thought_signature"):
        history.add_signature()


def _read_response(node: object, place: Place, call_id: str, history: History) -> None:
    """A response is any object. Its long texts can be replaced, and the rest of it is given as JSON."""
    response, tool = field(node, "response"), string(node, "name")
    texts: list[tuple[str, Place | None]] = []
    lone = next(iter(response.items())) if isinstance(response, dict) and len(response) == 1 else None
    if lone and isinstance(lone[1], str):
        texts.append((lone[1], (*place, lone[0])))
    else:
        rest = _without_long_texts(response, place, texts)
        texts.append((as_text(rest), None))
    for text, where in texts:
        result = history.add_result(call_id, text, bool(field(response, "error")), where, tool=tool)
        if where and field(node, "id"):
            _outline(result)
    history.messages[-1].result_attachments += items(node, "parts")


def _outline(result: Result) -> None:
    data = result.text.encode("utf-8", "replace")
    if len(data) > _KEPT_BYTES:
        cut = _COLLAPSED.search(data, _KEPT_BYTES - 4, _KEPT_BYTES + 200)
        result.collapsed = bool(cut)
        size = _KEPT_BYTES + int(cut[1]) if cut else len(data)
        result.outline = f"{size} {xxhash.xxh3_128_hexdigest(data[: _KEPT_BYTES - 4])}"


def _without_long_texts(value: object, place: Place, texts: list[tuple[str, Place | None]]) -> object:
    if isinstance(value, str) and len(value) >= MIN_BYTES:
        texts.append((value, place))
        return "…"
    if isinstance(value, dict):
        return {key: _without_long_texts(inner, (*place, key), texts) for key, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_without_long_texts(inner, (*place, index), texts) for index, inner in enumerate(value)]
    return value
