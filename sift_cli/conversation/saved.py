"""A conversation as a host saved it, in no host's own terms. Each host's `messages` module fills one."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple


class Call(NamedTuple):
    id: str
    tool: str
    arguments: object


@dataclass(slots=True)
class Item:
    """A reset empties the context. A reply that is `carried` over one was not asked for again."""

    kind: Literal["prompt", "reply", "result", "reset"]
    line: int  # in the transcript
    text: str = ""
    call_id: str = ""
    failed: bool = False
    thought: str = ""
    calls: list[Call] = field(default_factory=list)
    time: float | None = None
    model: str = ""
    input_tokens: int = 0  # as the provider counted the request
    carried: bool = False


@dataclass(slots=True)
class Saved:
    items: list[Item] = field(default_factory=list)
    cache_seconds: int | None = None  # if the host asked for a lifetime
    line: int = 0  # the one being read

    def prompt(self, text: str) -> None:
        if text:
            self.items.append(Item("prompt", self.line, text))

    def result(self, call_id: object, text: str, failed: object = False) -> None:
        self.items.append(Item("result", self.line, text, str(call_id), bool(failed)))

    def reply(self, model: object, stamp: object) -> Item:
        self.items.append(Item("reply", self.line, model=str(model or ""), time=_seconds(stamp)))
        return self.items[-1]

    def reset(self) -> None:
        self.items.append(Item("reset", self.line))


def joined(before: str, more: object) -> str:
    return "\n".join([text for text in (before, more) if text and isinstance(text, str)])


def _seconds(stamp: object) -> float | None:
    try:
        moment = datetime.fromisoformat(str(stamp))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
