"""What a digest may quote of each passage, and what it keeps whole: an edit must quote its file exactly."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice

from sift_cli.calls import effects
from sift_cli.calls.call import ToolCall
from sift_cli.calls.tools import tool_words
from sift_cli.conversation import arguments, remarks
from sift_cli.conversation.passages import (
    ANSWER,
    CALL,
    EDIT,
    OUTPUT,
    PROMPT,
    READ,
    REMARK,
    REPORT,
    THOUGHT,
    WORDS,
    Passage,
)
from sift_cli.conversation.tracking import is_retrieval, output_of
from sift_cli.core import pins
from sift_cli.core.patterns import lazy
from sift_cli.formats.shared.error_words import DECLARED_ERROR

# The most characters with which a passage of the last reply stays whole. They shrink with its age.
WHOLE = {EDIT: 50000, READ: 12000, REPORT: 12000, OUTPUT: 1500, CALL: 600}
WHOLE |= {ANSWER: 5000, REMARK: 1500, THOUGHT: 1000}
WHOLE_DECAY = 1.4
_FAILURE = 4
_FAILURE_AGE, _FAILURE_LINES, _LONGEST_ERROR = 6, 5, 300  # one that is not whole keeps its first errors
_SHELL_EDIT = 0.1  # an agent that edits by shell lines doesn't quote them later
_BEFORE_A_PROMPT = 0.4
_EDITED_SINCE = 0.5
# Results that say what the user wants, and so don't age: an approved plan, an answer, a skill, a refusal.
_INSTRUCTING_TOOLS = frozenset("plan question ask skill".split())
_INSTRUCTION_CHARS = range(80, 12000)
_LONGEST_REFUSAL = 1500

RECENT = 2  # replies
_LEAST_WORDS = {ANSWER: 400, REMARK: 140, THOUGHT: 0}  # characters kept, however old
# Of the assistant's words in all, newest first: after so many characters only decisions stay, then nothing.
_PLAIN_WORDS, _MOST_WORDS = 6400, 16000
_MOST_WHOLE = 40000

LONGEST_PASSAGE = 200_000
_LOOK_BACK = 2_000_000
_LISTED_COMMAND, _LISTED_ARGUMENTS = 100, 300  # a call's own line shows enough of these
_TELLING_LINE = 16
_MOST_SECRETS = 100
_SURELY_SEEN = 16_000  # a longer result may have been cut before its reader got it

_NUMBERED = lazy(r"\s*(\d{1,9})(?:\t|→|[:|] ?)")
_NUMBERS = lazy(r"\bnl |\bcat -n|\b(?:grep|rg) -n")
_LEAD = lazy(r"^(?:\s*\d+(?:\t|→|[:|] ?)|\+)")


@dataclass(slots=True, eq=False)
class Quote:
    """What may be quoted of a passage, and the numbers of the lines that are."""

    passage: Passage
    lines: list[str]
    barred: set[int] = field(
        default_factory=set
    )  # replaced by a later edit, a credential, or code among words
    chosen: set[int] = field(default_factory=set)

    @property
    def source(self) -> object:
        """Quotes of one source share a heading. The assistant's words have none."""
        passage = self.passage
        return (passage.kind, *passage.files) if passage.files else None if passage.kind in WORDS else passage

    @property
    def size(self) -> int:
        return sum([len(self.lines[at]) for at in self.chosen])

    def numbers(self) -> dict[int, int]:
        """Those that a tool put before the chosen lines. The first column of a table is none."""
        commands = self.passage.call.commands if self.passage.call else []
        listing = any(map(_NUMBERS.search, commands)) if commands else _NUMBERED.match(self.lines[0])
        if self.passage.kind != READ or not listing:
            return {}
        return {at: int(match[1]) for at in self.chosen if (match := _NUMBERED.match(self.lines[at]))}


def code_of(line: str) -> str:
    """Without its number, or a patch's plus."""
    return _LEAD.sub("", line, 1)


def bare(line: str) -> str:
    return code_of(line).strip()


def file_names(passage: Passage) -> list[str]:
    """One call gives a whole path and the next a relative one, so files go by their last part."""
    return [os.path.basename(path) for path in passage.files]


def quotes_of(passages: list[Passage]) -> list[Quote]:
    """Newest first, with the lines chosen that stay whatever names they hold."""
    found, words, read = [], 0, 0
    texts = _ToolTexts()
    for passage in reversed(passages):
        if passage.kind == PROMPT:
            texts.before_a_prompt = True
        elif passage.kind in WORDS and words < _MOST_WORDS:
            lines = remarks.sentences(passage.text)
            room = max(_room(passage), _LEAST_WORDS[passage.kind])
            chosen = remarks.chosen(lines, room, passage.age <= RECENT, only_decisions=words > _PLAIN_WORDS)
            found.append(Quote(passage, lines, remarks.code_in(lines), chosen))
            words += found[-1].size
        elif passage.call and len(passage.text) <= min(_LOOK_BACK - read, LONGEST_PASSAGE):
            read += len(passage.text)
            if lines := _quotable(passage, passage.call):
                found.append(texts.quote(passage, passage.call, lines))
    return found


def _room(passage: Passage) -> float:
    return float(WHOLE[passage.kind] / (1 + passage.age) ** WHOLE_DECAY)


def _quotable(passage: Passage, call: ToolCall) -> list[str]:
    """Not what the call's own line says: a short command, or that an edit was made."""
    text = passage.text
    if passage.kind == EDIT:
        text = "" if passage.failed and arguments.has_anchors(call) else arguments.written(call)
    elif passage.kind == CALL:
        text = "\n".join(call.commands) or text
        text = text if len(text) > (_LISTED_COMMAND if call.commands else _LISTED_ARGUMENTS) else ""
    elif (effects.is_edit(call) and not passage.failed) or (is_retrieval(call) and passage.failed):
        text = ""
    elif passage.result:
        text = output_of(passage.result).text
    return text.strip("\n").replace("\r\n", "\n").split("\n") if text.strip() else []


def _instructs(passage: Passage, call: ToolCall) -> bool:
    if passage.result and passage.failed:
        return len(passage.text) < _LONGEST_REFUSAL and "the user " in passage.text[:200].lower()
    instructing = passage.kind == REPORT and not _INSTRUCTING_TOOLS.isdisjoint(tool_words(call.tool))
    return instructing and len(passage.text) in _INSTRUCTION_CHARS


class _ToolTexts:
    """Takes calls and results newest first, so it knows what later ones have changed or show again."""

    def __init__(self) -> None:
        self.before_a_prompt = False
        self._replaced: dict[str, set[str]] = defaultdict(set)  # by file
        self._quoted: set[str] = set()
        self._left = _MOST_WHOLE

    def quote(self, passage: Passage, call: ToolCall, lines: list[str]) -> Quote:
        quote = Quote(passage, lines, barred=self._stale(passage, lines) | _exposing(passage, lines))
        if sum(map(len, lines)) <= min(self._room(passage, call), self._left):
            telling = {line for line in map(bare, lines) if len(line) >= _TELLING_LINE}
            if 3 * len(telling - self._quoted) >= len(telling):  # or newer quotes show most of it
                quote.chosen = set(range(len(lines))) - quote.barred
                self._quoted |= telling
                self._left -= quote.size
        elif passage.kind == OUTPUT and passage.failed and passage.age <= _FAILURE_AGE:
            quote.chosen = _errors(lines) - quote.barred
        if passage.kind == EDIT:
            lost = set(map(str.strip, arguments.quoted(call))) - set(map(bare, lines))
            for name in file_names(passage):
                self._replaced[name] |= {line for line in lost if len(line) >= _TELLING_LINE}
        return quote

    def _room(self, passage: Passage, call: ToolCall) -> float:
        if _instructs(passage, call):
            return len(passage.text)
        room = _room(passage) * (_BEFORE_A_PROMPT if self.before_a_prompt else 1)
        if passage.kind == CALL and "\n" not in "".join(call.commands):
            return 0
        if passage.kind == EDIT and not arguments.has_anchors(call):
            return room * _SHELL_EDIT
        if passage.kind == READ and any(name in self._replaced for name in file_names(passage)):
            return room * _EDITED_SINCE
        return room * _FAILURE if passage.kind == OUTPUT and passage.failed else room

    def _stale(self, passage: Passage, lines: list[str]) -> set[int]:
        gone = [self._replaced[name] for name in file_names(passage) if self._replaced.get(name)]
        return {at for each in gone for at, line in enumerate(lines) if bare(line) in each}


def _errors(lines: list[str]) -> set[int]:
    found = (
        at for at, line in enumerate(lines) if len(line) <= _LONGEST_ERROR and DECLARED_ERROR.search(line)
    )
    return set(islice(found, _FAILURE_LINES))


def _exposing(passage: Passage, lines: list[str]) -> set[int]:
    """A digest must not be why its reader meets a credential."""
    if not passage.result or len(passage.text) <= _SURELY_SEEN:
        return set()
    text = "\n".join(lines)
    secrets = {text[start:end] for start, end, why in pins.find(text) if why in pins.EXPOSING}
    parts = {part.strip() for secret in secrets for part in secret.split("\n") if part.strip()}
    if len(parts) > _MOST_SECRETS:
        return set(range(len(lines)))
    return {at for at, line in enumerate(lines) if any(part in line for part in parts)} if parts else set()
