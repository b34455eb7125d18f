"""A request's history as one list of texts, in the order in which a reader would want them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from sift_cli.calls import effects, policy
from sift_cli.calls.call import ToolCall
from sift_cli.conversation.arguments import spelled_out
from sift_cli.conversation.history import Message, Result
from sift_cli.conversation.tracking import output_of
from sift_cli.settings import Settings

PROMPT = "prompt"
# The assistant's words: its reasoning, what it said beside a call, and what it said with none.
THOUGHT, REMARK, ANSWER = "thought", "remark", "answer"
# A call's arguments.
CALL, EDIT = "call", "edit"
# Results: a file, an agent's report or instructions, and all others.
READ, REPORT, OUTPUT = "read", "report", "output"

WORDS, CALLS, RESULTS = (THOUGHT, REMARK, ANSWER), (CALL, EDIT), (READ, REPORT, OUTPUT)


@dataclass(slots=True, eq=False)
class Passage:
    kind: str
    text: str
    message: int  # its index in the history
    age: int  # how many replies came after it
    call: ToolCall | None = None
    result: Result | None = None
    files: list[str] = field(default_factory=list)  # that it shows, or changes
    attachments: list[Any] = field(default_factory=list)
    results: list[Passage] = field(default_factory=list)  # of a call

    @property
    def failed(self) -> bool:
        if self.result:
            return self.result.failed or bool(output_of(self.result).status)
        return any(each.failed for each in self.results)


def reply_starts(messages: Sequence[Message]) -> list[int]:
    """Some APIs give each part of a reply an entry of its own."""
    roles = ["user", *(message.role for message in messages)]
    return [at for at, (before, role) in enumerate(pairwise(roles)) if role == "assistant" != before]


def passages_of(messages: Sequence[Message], settings: Settings) -> list[Passage]:
    """Each call is followed by its results."""
    starts = set(reply_starts(messages))
    age = len(starts)
    found: list[Passage] = []
    calls: dict[int, Passage] = {}
    reminders: set[str] = set()
    files_by_text: dict[str, list[str]] = {}
    for at, message in enumerate(messages):
        if at in starts:
            age -= 1
        if message.role == "assistant":
            found += _words(messages, at, age)
        for call in [*message.calls, *(result.call for result in message.results)]:
            if id(call) not in calls:
                calls[id(call)] = _call(call, at, age)
                found.append(calls[id(call)])
        for result in message.results:
            calls[id(result.call)].results.append(_result(result, at, age, settings, files_by_text))
        if message.results:
            calls[id(message.results[-1].call)].results[-1].attachments = message.result_attachments
        if message.role == "user":
            found += _prompt(message, at, age, reminders)
    return [each for passage in found for each in (passage, *passage.results)]


def _prompt(message: Message, at: int, age: int, reminders: set[str]) -> Iterator[Passage]:
    """A host repeats its reminders, and once is enough."""
    texts = [text for text in message.texts if text and (text not in reminders or not age)]
    own = message.prompt()
    reminders.update(text for text in texts if text not in own)
    if texts or message.attachments:
        yield Passage(PROMPT, "\n\n".join(texts), at, age, attachments=message.attachments)


def _words(messages: Sequence[Message], at: int, age: int) -> Iterator[Passage]:
    message, end = messages[at], at
    while end + 1 < len(messages) and messages[end + 1].role == "assistant" and not messages[end].calls:
        end += 1
    yield from (Passage(THOUGHT, text, at, age) for text in message.thoughts if text.strip())
    text = "\n\n".join(message.texts)
    if text.strip() or message.attachments:
        yield Passage(
            REMARK if messages[end].calls else ANSWER, text, at, age, attachments=message.attachments
        )


def _call(call: ToolCall, at: int, age: int) -> Passage:
    files = effects.files_edited(call)
    return Passage(EDIT if files else CALL, spelled_out(call), at, age, call, files=files)


def _result(
    result: Result, at: int, age: int, settings: Settings, files_by_text: dict[str, list[str]]
) -> Passage:
    files = [] if result.failed else effects.files_read(result.call)
    kind = policy.kind_of(result.call, settings)
    if files:
        files_by_text[result.text] = files
    elif kind == policy.RETRIEVAL:
        files = files_by_text.get(result.text, [])
    role = READ if files or kind == policy.RETRIEVAL else REPORT if kind == policy.MESSAGE else OUTPUT
    return Passage(role, result.text, at, age, result.call, result, files)
