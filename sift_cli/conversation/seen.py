"""The text that a request has shown the model so far, which a new result may point at."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import xxhash

from sift_cli.calls import effects
from sift_cli.calls.call import ToolCall, values_in
from sift_cli.conversation.history import Result
from sift_cli.core import envelope
from sift_cli.core.earlier import Earlier
from sift_cli.core.exposure import defused

SHORT_CHARS = 800  # a result of fewer stays whole
_LEAST_HELD_CHARS = 200
_LABEL_CHARS = 70
_PATH_PARTS = 2
_RECENT_RESULTS = 12  # among which a failed edit still counts
_FAILURE_SIGNS = (
    "error:",
    "error>",
    "fail",
    "not found",
    "could not",
    "no match",
    "no replacement",
    "not unique",
)


class Seen:
    """Results as they were sent, and the long arguments of their calls, in order."""

    def __init__(self) -> None:
        self._sent: list[tuple[Result, str, bool]] = []
        self._indexed = 0
        self._held: dict[Earlier, str] = {}  # with their marks
        self._marks: set[str] = set()
        self._calls: dict[int, ToolCall] = {}  # by identity: some APIs give a call no id
        self._labels: dict[int, str] = {}
        self._current: ToolCall | None = None

    def add(self, result: Result, text: str, points: bool) -> None:
        """`points` says that the text points at earlier text itself."""
        self._sent.append((result, text, points))

    def texts_for(self, result: Result) -> list[Earlier]:
        """What this result may point at: nothing if it is short, or if the agent wants to look."""
        if len(result.text) < SHORT_CHARS or self._wants_to_look(result):
            return []
        self._index(result.call)
        return list(self._held)

    def marks(self, texts: Iterable[Earlier]) -> list[str]:
        """What a view that points at these is remembered with."""
        return sorted({self._held[earlier] for earlier in texts})

    def holds(self, marks: Iterable[str], result: Result) -> bool:
        self._index(result.call)
        return self._marks.issuperset(marks)

    def _index(self, current: ToolCall) -> None:
        for result, text, _ in self._sent[self._indexed :]:
            self._add_arguments(result.call)
            self._hold(
                result.call,
                "result",
                text,
                result.text if result.call.command or result.call.script else None,
            )
        self._indexed = len(self._sent)
        self._add_arguments(current)
        self._current = current

    def _add_arguments(self, call: ToolCall) -> None:
        if id(call) not in self._calls:
            self._calls[id(call)] = call
            texts = [text for text in values_in(call.arguments) if "\n" in text]
            self._hold(call, "call", "\n\0\n".join(texts), None)

    def _hold(self, call: ToolCall, part: str, text: str, original: str | None) -> None:
        if len(text) >= _LEAST_HELD_CHARS:
            mark = xxhash.xxh3_64_hexdigest(f"{call.id}\n{text}".encode("utf-8", "surrogatepass"))
            self._held[Earlier(partial(self._name, call, part), text, original)] = mark
            self._marks.add(mark)

    def _name(self, call: ToolCall, part: str) -> str:
        """`part` is "result", or the "call" itself. Calls that read alike are told apart by their order."""
        label = self._label(call)
        if call is self._current:
            return f"this {label} {part}"
        earlier = [
            each for each in self._calls.values() if each.tool == call.tool and each is not self._current
        ]
        namesakes = [each for each in earlier if self._label(each) == label]
        which = "previous" if namesakes[-1] is call else _ordinal(namesakes.index(call) + 1)
        return f"the {which} {label} {part}"

    def _label(self, call: ToolCall) -> str:
        if id(call) not in self._labels:
            self._labels[id(call)] = _label(call)
        return self._labels[id(call)]

    def _wants_to_look(self, result: Result) -> bool:
        """After a failed edit of a file, or when it asks twice in a row, a pointer would not help it."""
        if effects.is_edit(result.call):
            return _failed(result)  # it quotes text that may not be in the file
        files = effects.files_read(result.call)
        for before, _, points in reversed(self._sent[-_RECENT_RESULTS:]) if files else ():
            in_a_row = before.turn == result.turn - 1 and _share(files, effects.files_read(before.call))
            if in_a_row and (
                _request(before.call) == _request(result.call) or (points and _overlap(result, before))
            ):
                return True
            if _share(files, effects.files_edited(before.call)):
                return _failed(before)
        return False


def _failed(result: Result) -> bool:
    """Not every API flags a failure."""
    first_line = envelope.inside(result.text)[:300].partition("\n")[0].lower()
    said = any(map(first_line.__contains__, _FAILURE_SIGNS))
    return result.failed or said or bool(envelope.status_in(envelope.head_of(result.text)))


def _overlap(result: Result, before: Result) -> bool:
    """Whether it asks mostly for lines that it has just asked for, rather than for the next page."""
    lines = set(result.text.split("\n"))
    return 2 * len(lines.intersection(before.text.split("\n"))) > len(lines)


def _share(files: list[str], others: list[str]) -> bool:
    """One call may give a path from the root, and another from the working folder."""
    return any(f"/{a}".endswith(f"/{b}") or f"/{b}".endswith(f"/{a}") for a in files for b in others)


def _request(call: ToolCall) -> object:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    return call.commands or {name: value for name, value in arguments.items() if name != "description"}


def _label(call: ToolCall) -> str:
    """The call in a few words: its command, or its tool and what that was given."""
    if effects.is_edit(call):
        words = " ".join([call.tool, *map(_short, effects.files_edited(call))])
    elif call.commands:
        words = call.commands[0]
        if words.startswith("cd ") and " && " in words:
            words = words.partition(" && ")[2]
        if len(words) > _LABEL_CHARS and (read := effects.files_read(call)):
            names = dict.fromkeys(path.rpartition("/")[2] for path in read)
            words = f"{words.partition(' ')[0]} … {' … '.join(names)}"
    else:
        files = list(map(_short, effects.named_files(call)))
        arguments = call.arguments if isinstance(call.arguments, dict) else {}
        given = (
            [str(arguments["pattern"])] if "pattern" in arguments else files or values_in(call.arguments)[:1]
        )
        offset = [f"from {arguments['offset']}"] if arguments.get("offset") else []
        words = " ".join([call.tool, *given, *offset])
    words = " ".join(words[: 4 * _LABEL_CHARS].split())
    return f"`{defused(words if len(words) <= _LABEL_CHARS else words[:_LABEL_CHARS] + '…')}`"


def _short(path: str) -> str:
    return "/".join(path.split("/")[-_PATH_PARTS:])


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
