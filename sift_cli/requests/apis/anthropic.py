"""Anthropic's Messages API."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sift_cli.conversation.history import History, Message, Place, Result, Tool
from sift_cli.requests.apis import blocks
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

_OWN_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document")


class Anthropic(Api):
    name = "anthropic"
    system_follows_user = True

    def recognises(self, body: Json) -> bool:
        """Chat Completions has the same outline, and gets the bodies that this leaves."""
        if not blocks.has_typed_messages(body):
            return False
        messages, tools = body["messages"], items(body, "tools")
        roles = {string(message, "role") for message in messages}
        if roles & {"tool", "function"} or any(field(message, "tool_calls") for message in messages):
            return False
        kinds = (field(block, "type") for message in messages for block in items(message, "content"))
        if any(kind in _OWN_BLOCKS for kind in kinds) or any(field(tool, "input_schema") for tool in tools):
            return True
        # With no tool results the two can be identical, and nothing depends on the choice.
        if body.keys() & {"system", "anthropic_version", "thread"}:
            return True
        if roles & {"system", "developer"} or any(field(tool, "function") for tool in tools):
            return False
        model = string(body, "model")
        return "claude" in model or ("max_tokens" in body and not model.startswith("gpt"))

    def read_settings(self, body: Json, history: History) -> None:
        history.model = string(body, "model")
        history.stateful = bool(body.get("thread"))
        history.cache_seconds = lifetime(field(body.get("cache_control"), "ttl"))
        edits = [string(edit, "type") for edit in items(body.get("context_management"), "edits")]
        history.may_forget = not all(edit.startswith("clear_thinking") for edit in edits)
        history.asks_for_compaction = bool(body.get("compaction"))
        for tool in items(body, "tools"):
            history.add_tool(_tool(tool))

    def read_message(self, entry: Any, place: Place, history: History) -> None:
        message = history.add_message(role_of(entry), entry)
        message.lapses = field(entry, "clear_at") == "next_user_message"
        if text := string(entry, "content"):
            message.texts.append(text)
        for index, block in enumerate(items(entry, "content")):
            _read_block(block, (*place, "content", index), history)
            blocks.read_mark(block, history)
        blocks.read_mark(entry, history)

    def user_message(self, parts: Sequence[Any], breakpoint: Any) -> Json:
        return blocks.user_message(parts, breakpoint, "text")

    def tool_definition(self, name: str, description: str, schema: Json) -> Json:
        return {"name": name, "description": description, "input_schema": schema}

    def kept_in_force(self, message: Message) -> Json | None:
        """The provider's own compaction block carries the tool changes of what it replaced."""
        content = items(message.entry, "content")
        changes = [change for block in content for change in items(block, "tool_changes")]
        return {"role": "system", "content": changes} if changes else None

    def failure_flag(self, result: Result, history: History) -> Place | None:
        if not result.place:
            return None
        block = history.messages[result.message].entry["content"][result.place[3]]
        return (*result.place[:4], "is_error") if block.get("is_error") else None


def _tool(tool: object) -> Tool:
    # The built-in shell has no schema in the body.
    is_shell = string(tool, "type").startswith("bash_")
    parameters = ("command",) if is_shell else parameter_names(field(tool, "input_schema"))
    return Tool(string(tool, "name"), parameters, typed=bool(field(tool, "output_schema")))


def _read_block(block: object, place: Place, history: History) -> None:
    kind = string(block, "type")
    if kind == "tool_use":
        for_program = blocks.has_program_caller(block)
        history.add_call(string(block, "id"), string(block, "name"), field(block, "input"), for_program)
    elif kind == "tool_result":
        failed = bool(field(block, "is_error")) or field(block, "status") == "failed"
        blocks.read_result(block, place, "content", string(block, "tool_use_id"), history, failed)
    elif kind in ("thinking", "redacted_thinking"):
        if thought := string(block, "thinking"):
            history.messages[-1].thoughts.append(thought)
        if field(block, "signature") or field(block, "data"):
            history.add_signature()
    elif kind == "compaction":
        history.may_forget = history.may_forget or bool(history.results)
        history.messages[-1].texts.append(string(block, "content"))
    elif kind == "tool_addition":
        if definition := field(field(block, "tool"), "definition"):
            history.add_tool(_tool(definition))
    elif kind.endswith("_tool_use"):  # the provider ran it
        history.add_call(string(block, "id"), string(block, "name"), field(block, "input"), for_program=True)
    elif kind.endswith("_tool_result"):
        history.add_result(string(block, "tool_use_id"), as_text(field(block, "content")))
    else:
        blocks.read_block(block, history)
