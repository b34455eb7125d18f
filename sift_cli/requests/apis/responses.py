"""OpenAI's Responses API. Its list holds items: a message, a call, a result or reasoning each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sift_cli.conversation.history import History, Message, Place, Role
from sift_cli.requests.apis import blocks, openai_shared
from sift_cli.requests.apis.base import Api, Json, as_text, field, items, role_of, string

_RESULTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_FROM_MODEL = ("reasoning", "program", "mcp_approval_request")
_FROM_CLIENT = ("mcp_approval_response", "current_time_reminder")


class Responses(Api):
    name = "responses"
    key = "input"

    def recognises(self, body: Json) -> bool:
        if isinstance(body.get("messages"), (list, tuple)):
            return False
        if isinstance(body.get("input"), str) or body.get("input") == [] or body.get("previous_response_id"):
            return True
        return any(field(item, "role") or field(item, "type") for item in items(body, "input"))

    def read_settings(self, body: Json, history: History) -> None:
        history.stateful = bool(body.get("previous_response_id") or body.get("conversation"))
        history.may_forget = body.get("truncation") == "auto" or bool(body.get("context_management"))
        openai_shared.read_settings(body, history)

    def read_message(self, entry: Any, place: Place, history: History) -> None:
        kind = string(entry, "type") or ("message" if field(entry, "role") else "item_reference")
        message = history.add_message(_role(entry, kind), entry)
        if kind == "message":
            blocks.read_content(entry, history)
        elif kind == "reasoning":
            parts = [*items(entry, "summary"), *items(entry, "content")]
            message.thoughts += [text for part in parts if (text := string(part, "text"))]
            if field(entry, "encrypted_content"):
                history.add_signature()
        elif kind.endswith("_call"):
            _read_call(entry, kind, history)
        elif kind.endswith("_call_output"):
            _read_output(entry, kind, place, history)
        else:
            _read_directive(entry, kind, history)
        blocks.read_mark(entry, history)

    def user_message(self, parts: Sequence[Any], breakpoint: Any) -> Json:
        return {"type": "message"} | blocks.user_message(parts, breakpoint, "input_text")

    def tool_definition(self, name: str, description: str, schema: Json) -> Json:
        # Strict mode would make every argument required.
        tool = {"type": "function", "name": name, "description": description}
        return tool | {"parameters": schema, "strict": False}

    def kept_in_force(self, message: Message) -> Json | None:
        """The tools that a search loaded stay on offer when the search itself is gone."""
        tools = items(message.entry, "tools") if field(message.entry, "type") == "tool_search_output" else ()
        return {"type": "additional_tools", "role": "developer", "tools": list(tools)} if tools else None


def _role(item: object, kind: str) -> Role:
    """An item of an unknown kind may be a setting, so it stays in force."""
    if kind == "message":
        return role_of(item)
    if kind.endswith(("_call", "_call_input")) or kind in _FROM_MODEL:
        return "assistant"
    return "user" if kind.endswith(("_output", "_output_input")) or kind in _FROM_CLIENT else "system"


def _read_directive(item: object, kind: str, history: History) -> None:
    if kind in ("additional_tools", "tool_search_output"):
        openai_shared.read_tools(items(item, "tools"), history)
    elif kind == "configuration_update":
        update = field(item, "tools")
        openai_shared.read_tools([*items(update, "add"), *items(update, "replace")], history)
    elif kind == "item_reference":
        history.stateful = True
    elif kind == "compaction":
        history.may_forget = history.may_forget or bool(history.results)
    elif kind == "compaction_trigger":
        history.asks_for_compaction = True


def _call_id(item: object) -> str:
    return string(item, "call_id") or string(item, "id")


def _read_call(item: object, kind: str, history: History) -> None:
    tool, arguments = string(item, "name") or kind.removesuffix("_call"), openai_shared.arguments(item)
    if kind in ("shell_call", "local_shell_call"):
        action = field(item, "action")
        tool, arguments = "shell", {name: field(action, name) for name in ("command", "commands")}
    elif arguments is None:
        arguments = field(item, "operation") or field(item, "action")
    for_program = blocks.has_program_caller(item)
    history.add_call(_call_id(item), tool, arguments, for_program, alias=string(item, "id"))
    if not field(item, "call_id"):  # the provider ran it, and the item holds what came of that
        outcome = field(item, "output") or field(item, "outputs") or field(item, "results")
        history.add_result(_call_id(item), as_text(outcome or field(item, "error") or ""))


def _read_output(item: object, kind: str, place: Place, history: History) -> None:
    if kind in _RESULTS:
        blocks.read_result(item, place, "output", _call_id(item), history)
    elif kind == "shell_call_output" and isinstance(item, dict):
        for index, part in enumerate(items(item, "output")):
            failed = field(field(part, "outcome"), "exit_code") != 0
            for stream in ("stdout", "stderr"):
                blocks.read_result(part, (*place, "output", index), stream, _call_id(item), history, failed)
    else:
        history.add_result(_call_id(item), string(item, "output"), field(item, "status") == "failed")
