"""OpenAI's Chat Completions API, which many other providers and gateways serve too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sift_cli.conversation.history import History, Place
from sift_cli.requests.apis import blocks, openai_shared
from sift_cli.requests.apis.base import Api, Json, field, items, role_of, string


class ChatCompletions(Api):
    name = "chat_completions"

    def recognises(self, body: Json) -> bool:
        return blocks.has_typed_messages(body)

    def read_settings(self, body: Json, history: History) -> None:
        openai_shared.read_settings(body, history)

    def read_message(self, entry: Any, place: Place, history: History) -> None:
        message = history.add_message(role_of(entry), entry)
        if field(entry, "role") in ("tool", "function"):
            call_id = string(entry, "tool_call_id") or string(entry, "name")
            blocks.read_result(entry, place, "content", call_id, history)
        else:
            blocks.read_content(entry, history)
        if message.role == "assistant":
            _read_calls(entry, history)
            if thought := string(entry, "reasoning_content") or string(entry, "reasoning"):
                message.thoughts.append(thought)
            if _is_signed(entry):
                history.add_signature()
        blocks.read_mark(entry, history)

    def user_message(self, parts: Sequence[Any], breakpoint: Any) -> Json:
        return blocks.user_message(parts, breakpoint, "text")

    def tool_definition(self, name: str, description: str, schema: Json) -> Json:
        function = {"name": name, "description": description, "parameters": schema}
        return {"type": "function", "function": function}


def _read_calls(entry: object, history: History) -> None:
    for call in items(entry, "tool_calls"):
        tool = field(call, "function") or field(call, "custom")
        arguments, for_program = openai_shared.arguments(tool), blocks.has_program_caller(call)
        history.add_call(string(call, "id"), string(tool, "name"), arguments, for_program)
        blocks.read_mark(call, history)
    if tool := field(entry, "function_call"):  # the older form, paired by name
        history.add_call(string(tool, "name"), string(tool, "name"), openai_shared.arguments(tool))


def _is_signed(entry: object) -> bool:
    """OpenAI sends no reasoning here, but gateways pass on that of other providers."""
    details = [*items(entry, "reasoning_details"), *items(entry, "thinking_blocks")]
    if any(field(detail, "signature") or field(detail, "data") for detail in details):
        return True
    extras = [field(node, "extra_content") for node in (entry, *items(entry, "tool_calls"))]
    return any(extra and field(field(extra, "google"), "thought_signature") for extra in extras)
