"""Amazon Bedrock's Converse API. A block is an object with one key, which names its kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sift_cli.conversation.history import History, Place, Tool
from sift_cli.requests.apis.base import (
    Api,
    Json,
    as_text,
    field,
    items,
    lifetime,
    parameter_names,
    role_of,
    string,
)

_ATTACHMENTS = frozenset({"image", "document", "video", "audio", "searchResult", "guardContent"})
_BLOCKS = _ATTACHMENTS | {"text", "toolUse", "toolResult"}


class Converse(Api):
    name = "converse"
    system_follows_user = True

    def recognises(self, body: Json) -> bool:
        content = (block for message in items(body, "messages") for block in items(message, "content"))
        first = next(content, None)
        return isinstance(first, dict) and "type" not in first and not _BLOCKS.isdisjoint(first)

    def read_settings(self, body: Json, history: History) -> None:
        history.model = string(body, "modelId")
        for tool in items(body.get("toolConfig"), "tools"):
            if spec := field(tool, "toolSpec"):
                schema = field(field(spec, "inputSchema"), "json")
                history.add_tool(Tool(string(spec, "name"), parameter_names(schema)))

    def read_message(self, entry: Any, place: Place, history: History) -> None:
        history.add_message(role_of(entry), entry)
        for index, block in enumerate(items(entry, "content")):
            if isinstance(block, dict):
                _read_block(block, (*place, "content", index), history)

    def user_message(self, parts: Sequence[Any], breakpoint: Any) -> Json:
        blocks = [{"text": part} if isinstance(part, str) else part for part in parts]
        return {"role": "user", "content": [*blocks, breakpoint] if breakpoint else blocks}

    def tool_definition(self, name: str, description: str, schema: Json) -> Json:
        return {"toolSpec": {"name": name, "description": description, "inputSchema": {"json": schema}}}


def _read_block(block: Json, place: Place, history: History) -> None:
    message = history.messages[-1]
    if call := block.get("toolUse"):
        # A type marks a tool that the provider runs.
        by_provider = bool(field(call, "type"))
        history.add_call(string(call, "toolUseId"), string(call, "name"), field(call, "input"), by_provider)
    elif result := block.get("toolResult"):
        _read_result(result, (*place, "toolResult"), history)
    elif reasoning := block.get("reasoningContent"):
        if thought := string(field(reasoning, "reasoningText"), "text"):
            message.thoughts.append(thought)
        if field(field(reasoning, "reasoningText"), "signature") or field(reasoning, "redactedContent"):
            history.add_signature()
    elif mark := block.get("cachePoint"):
        history.add_breakpoint(block)
        history.cache_seconds = lifetime(field(mark, "ttl")) or history.cache_seconds
    elif text := string(block, "text"):
        message.texts.append(text)
    elif cited := block.get("citationsContent"):
        message.texts += [string(part, "text") for part in items(cited, "content")]
    elif message.role == "user" and not _ATTACHMENTS.isdisjoint(block):
        message.attachments.append(block)


def _read_result(result: object, place: Place, history: History) -> None:
    texts: list[tuple[str, Place | None]] = []
    for index, block in enumerate(items(result, "content")):
        if isinstance(text := field(block, "text"), str):
            texts.append((text, (*place, "content", index, "text")))
        elif (value := field(block, "json")) is not None:
            texts.append((as_text(value), None))
        elif isinstance(block, dict):
            history.messages[-1].result_attachments.append(block)
    for text, where in texts or [("", None)]:
        history.add_result(string(result, "toolUseId"), text, field(result, "status") == "error", where)
