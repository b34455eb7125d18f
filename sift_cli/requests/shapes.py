"""The three request formats: how to tell them apart, and where their calls and results are."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

from sift_cli.core.errors import SiftError
from sift_cli.engine import retrieve_tool

RequestFormat = Literal["anthropic", "chat_completions", "responses"]
Path = tuple[str | int, ...]

_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document")
_RESPONSES_RESULTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_BREAKPOINTS = ("cache_control", "prompt_cache_breakpoint")


@dataclass(slots=True)
class Call:
    """`arguments` are as the body has them: an object, JSON text or free text."""

    name: str
    arguments: Any
    question: Any  # the content of the user's message before the call
    for_program: bool = False  # code reads the result, not the model


@dataclass(slots=True)
class Result:
    """One text in a tool result. `path` leads to it from the body."""

    path: Path
    text: str
    call_id: str
    call: Call
    failed: bool
    turn: int
    call_on_server: bool


def field(node: object, name: str) -> Any:
    """Callers put an SDK's reply objects into their history, next to plain dicts."""
    return node.get(name) if isinstance(node, dict) else getattr(node, name, None)


def items(node: object, name: str) -> list[Any]:
    value = field(node, name)
    return list(value) if isinstance(value, list | tuple) else []


def detect(body: object) -> RequestFormat | None:
    if not isinstance(body, dict):
        return None
    if isinstance(body.get("messages"), list | tuple):
        return _messages_format(body)
    entries = items(body, "input")
    if isinstance(body.get("input"), str) or body.get("input") == [] or body.get("previous_response_id"):
        return "responses"
    return "responses" if any(field(item, "role") or field(item, "type") for item in entries) else None


def _messages_format(body: dict[str, Any]) -> RequestFormat | None:
    messages, tools = body["messages"], items(body, "tools")
    roles = [field(message, "role") for message in messages]
    blocks = [field(block, "type") for message in messages for block in items(message, "content")]
    if (roles and not any(roles)) or (blocks and not any(blocks)):
        return None
    if "tool" in roles or "function" in roles or any(field(message, "tool_calls") for message in messages):
        return "chat_completions"
    if any(kind in _ANTHROPIC_BLOCKS for kind in blocks) or any(
        field(tool, "input_schema") for tool in tools
    ):
        return "anthropic"
    # With no tool results the two can be identical, and nothing depends on the choice.
    if "system" in body or "anthropic_version" in body:
        return "anthropic"
    if "system" in roles or "developer" in roles or any(field(tool, "function") for tool in tools):
        return "chat_completions"
    model = str(body.get("model"))
    is_claude = "claude" in model or ("max_tokens" in body and not model.startswith("gpt"))
    return "anthropic" if is_claude else "chat_completions"


class Conversation:
    """A body's tool results. A turn is one reply that calls tools, with the results that answer it."""

    def __init__(self, body: Any) -> None:
        format = detect(body)
        if format is None:
            raise SiftError(
                "the body is in no known request format: "
                "sift reads Anthropic Messages, and OpenAI Chat Completions and Responses"
            )
        self.results: list[Result] = []
        self.turns = 0
        self.cached_messages = 0  # up to and including the last cache breakpoint
        self._calls: dict[str, Call] = {}
        self._question: Any = None
        self._new_turn = True
        self._stateful = bool(body.get("previous_response_id") or body.get("conversation"))
        self._typed_tools = [
            field(tool, "name") for tool in items(body, "tools") if field(tool, "output_schema")
        ]
        readers: dict[str, Callable[[Path, Any], None]] = {
            "anthropic": self._read_anthropic,
            "chat_completions": self._read_chat,
            "responses": self._read_responses,
        }
        key = "input" if format == "responses" else "messages"
        for index, message in enumerate(items(body, key)):
            role = field(message, "role")
            self._new_turn |= role == "assistant" or str(field(message, "type")).endswith("_call")
            readers[format]((key, index), message)
            if role == "user" and user_texts(content := field(message, "content")):
                self._question = content
            if _has_breakpoint(message):
                self.cached_messages = index + 1

    def _read_anthropic(self, path: Path, message: Any) -> None:
        for index, block in enumerate(items(message, "content")):
            if field(block, "type") == "tool_use":
                self._add_call(block, field(block, "id"), field(block, "name"), field(block, "input"))
            elif field(block, "type") == "tool_result":
                failed = bool(field(block, "is_error")) or field(block, "status") == "failed"
                self._add_result(
                    (*path, "content", index), block, "content", field(block, "tool_use_id"), failed
                )

    def _read_chat(self, path: Path, message: Any) -> None:
        for call in items(message, "tool_calls"):
            tool = field(call, "function") or field(call, "custom")
            self._add_call(call, field(call, "id"), field(tool, "name"), _arguments(tool))
        if tool := field(message, "function_call"):  # the older form, paired by name
            self._add_call(tool, field(tool, "name"), field(tool, "name"), _arguments(tool))
        if field(message, "role") in ("tool", "function"):
            self._add_result(
                path, message, "content", field(message, "tool_call_id") or field(message, "name")
            )

    def _read_responses(self, path: Path, item: Any) -> None:
        kind, call_id = field(item, "type"), field(item, "call_id") or field(item, "id")
        if kind in ("function_call", "custom_tool_call"):
            self._add_call(item, call_id, field(item, "name"), _arguments(item))
        elif kind in ("shell_call", "local_shell_call"):
            action = field(item, "action")
            arguments = {name: field(action, name) for name in ("command", "commands")}
            for name in (call_id, field(item, "id") or call_id):
                self._add_call(item, name, "shell", arguments)
        elif kind in _RESPONSES_RESULTS:
            self._add_result(path, item, "output", call_id)
        elif kind == "shell_call_output":
            for index, part in enumerate(items(item, "output")):
                failed = field(field(part, "outcome"), "exit_code") != 0
                for stream in ("stdout", "stderr"):
                    self._add_result((*path, "output", index), part, stream, call_id, failed)

    def _add_call(self, node: Any, call_id: object, name: object, arguments: object) -> None:
        for_program = _has_program_caller(node) or name in self._typed_tools
        self._calls[str(call_id)] = Call(str(name or ""), arguments, self._question, for_program)

    def _add_result(self, path: Path, node: Any, key: str, call_id: object, failed: bool = False) -> None:
        if not isinstance(node, dict):
            return  # an SDK's object: the provider ran this tool, and wrote the result itself
        self.turns += self._new_turn
        self._new_turn = False
        known = self._calls.get(str(call_id))
        name = node.get("name")
        for_program = _has_program_caller(node) or name in self._typed_tools
        call = known or Call(str(name or ""), None, self._question, for_program)
        texts: list[tuple[Path, object]] = [((*path, key), node.get(key))]
        for index, block in enumerate(items(node, key)):
            if isinstance(block, dict) and _is_text(block):
                texts.append(((*path, key, index, "text"), block.get("text")))
        on_server = self._stateful and known is None
        for place, text in texts:
            if isinstance(text, str):
                self.results.append(Result(place, text, str(call_id), call, failed, self.turns, on_server))


def _arguments(tool: object) -> Any:
    return field(tool, "arguments") or field(tool, "input")


def _has_program_caller(node: object) -> bool:
    return field(field(node, "caller"), "type") not in (None, "direct")


def _is_text(block: object) -> bool:
    return field(block, "type") in ("text", "input_text", "output_text")


def user_texts(content: object) -> list[str]:
    """What the user wrote. Hosts add reminders of their own to a user's message."""
    blocks = content if isinstance(content, list | tuple) else []
    texts = [content, *(field(block, "text") for block in blocks if _is_text(block))]
    return [text for text in texts if isinstance(text, str) and text and not _is_reminder(text)]


def _is_reminder(text: str) -> bool:
    return text.lstrip().startswith("<system-reminder>") and text.rstrip().endswith("</system-reminder>")


def _has_breakpoint(node: object) -> bool:
    """Only messages and their blocks count: a call's arguments may use the same words."""
    if not isinstance(node, dict):
        return False
    if any(node.get(name) is not None for name in _BREAKPOINTS):
        return True
    return any(
        _has_breakpoint(part) for key in ("content", "output", "tool_calls") for part in items(node, key)
    )


def tool_definition(format: RequestFormat) -> dict[str, Any]:
    tool: dict[str, Any] = {"name": retrieve_tool.NAME, "description": retrieve_tool.DESCRIPTION}
    schema = deepcopy(retrieve_tool.PARAMETERS)
    if format == "anthropic":
        return tool | {"input_schema": schema}
    if format == "chat_completions":
        return {"type": "function", "function": tool | {"parameters": schema}}
    if format == "responses":
        # Strict mode would make every argument required.
        return {"type": "function", **tool, "parameters": schema, "strict": False}
    raise SiftError(f"unknown request format {format!r}; choose anthropic, chat_completions or responses")
