"""What a request holds, whatever its API. A reader builds it message by message, with the `add_` methods."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sift_cli.calls.call import ToolCall
from sift_cli.calls.processes import Processes

Place = tuple[str | int, ...]  # the keys and indexes that lead from a body to one of its strings
Role = Literal["system", "user", "assistant"]


class Tool(NamedTuple):
    """A tool on offer."""

    name: str
    parameters: tuple[str, ...] = ()
    free_text: bool = False  # it takes a script, not named arguments
    typed: bool = False  # its result has a schema, so code reads it


@dataclass(slots=True)
class Result:
    """One text in a tool's result. Every result has at least one, which may be empty."""

    text: str
    call: ToolCall
    failed: bool
    message: int  # its index in `History.messages`
    turn: int  # counted from 1. A turn is one reply that calls tools, with the results that answer it
    place: Place | None  # None if the body holds it as no string that can be replaced
    call_on_server: bool = False  # only the call's id is known
    # Some hosts later cut an old result to its start. This names it before and after, and is "" for others.
    outline: str = ""
    collapsed: bool = False  # the body holds only that start
    restored: bool = False  # `text` is the whole again


@dataclass(slots=True)
class Message:
    """One entry of a body's list. Tool results have the role `user`.

    `system` is whatever stays in force after a digest: instructions, tool declarations and settings.
    Attachments are images, documents and the like, in the API's own form and without cache marks.
    """

    role: Role
    entry: Any = None  # as the body has it
    texts: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)  # reasoning that can be read
    attachments: list[Any] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    result_attachments: list[Any] = field(default_factory=list)
    lapses: bool = False  # an instruction that holds only until the next message of the user's role
    signed: bool = False  # it holds reasoning that only the provider can check
    breakpoint: Any = None  # its first cache mark

    def prompt(self) -> str:
        """What the user wrote. Hosts add reminders of their own to a user's message."""
        return "\n".join([text for text in self.texts if text and not _is_reminder(text)])


@dataclass(slots=True)
class History:
    format: str = ""
    model: str = ""
    stateful: bool = False  # the provider holds the earlier messages
    may_forget: bool = False  # the provider may drop messages that the body holds
    asks_for_compaction: bool = False  # of the provider
    cache_seconds: int | None = None  # the cache's lifetime, if the request asks for one
    tools: list[Tool] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    turns: int = 0
    # Each counts the messages up to and including the last one of its kind.
    answered_messages: int = 0
    signed_messages: int = 0
    cached_messages: int = 0
    _calls: dict[str, ToolCall] = field(default_factory=dict)
    _processes: Processes = field(default_factory=Processes)
    _typed_tools: set[str] = field(default_factory=set)
    _question: str = ""
    _last_turn_at: int = 0

    def is_new(self, result: Result) -> bool:
        """Whether the model has yet to see it. A cache breakpoint says nothing of that."""
        return result.message >= self.answered_messages

    def add_tool(self, tool: Tool) -> None:
        self.tools.append(tool)
        if tool.typed:
            self._typed_tools.add(tool.name)

    def add_message(self, role: Role, entry: Any = None) -> Message:
        """The methods below add to this message."""
        if self.messages and self.messages[-1].texts and self.messages[-1].role == "user":
            self._question = self.messages[-1].prompt() or self._question
        self.messages.append(Message(role, entry))
        if role == "assistant":
            self.answered_messages = len(self.messages)
        return self.messages[-1]

    def add_signature(self) -> None:
        self.messages[-1].signed = True
        self.signed_messages = len(self.messages)

    def add_breakpoint(self, mark: Any) -> None:
        if self.messages[-1].breakpoint is None:
            self.messages[-1].breakpoint = mark
        self.cached_messages = len(self.messages)

    def add_call(
        self, call_id: str, tool: str, arguments: object, for_program: bool = False, alias: str = ""
    ) -> ToolCall:
        """Its result may name it by `alias` instead."""
        call = self._calls[call_id] = self._new_call(call_id, tool, arguments, for_program)
        if alias:
            self._calls[alias] = call
        self._processes.add_call(call)
        self.messages[-1].calls.append(call)
        return call

    def add_result(
        self,
        call_id: str,
        text: str,
        failed: bool = False,
        place: Place | None = None,
        *,
        tool: str = "",
        for_program: bool = False,
    ) -> Result:
        """`tool` and `for_program` are what the result itself tells of a call that isn't in the request."""
        if self._last_turn_at < self.answered_messages < len(self.messages) or not self.turns:
            self.turns, self._last_turn_at = self.turns + 1, self.answered_messages
        known = self._calls.get(call_id)
        call = known or self._new_call(call_id, tool, None, for_program)
        on_server = self.stateful and known is None
        result = Result(text, call, failed, len(self.messages) - 1, self.turns, place, on_server)
        self._processes.add_result(call, text)
        self.results.append(result)
        self.messages[-1].results.append(result)
        return result

    def _new_call(self, call_id: str, tool: str, arguments: object, for_program: bool) -> ToolCall:
        for_program = for_program or tool in self._typed_tools
        return ToolCall(tool, arguments, id=call_id, question=self._question, for_program=for_program)


def _is_reminder(text: str) -> bool:
    return text.lstrip().startswith("<system-reminder>") and text.rstrip().endswith("</system-reminder>")
