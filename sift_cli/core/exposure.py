"""A view must not be why a reader meets a credential, an instruction tag or a control sequence."""

from __future__ import annotations

from collections import Counter

from sift_cli.core import pins
from sift_cli.core.patterns import Needles, ascii_lower, lazy
from sift_cli.core.plan import BODY, PIN, Job, Plan
from sift_cli.core.render import Piece, clip_marker
from sift_cli.core.source import Source

_EDGE_CHARS = 2048  # what any host shows of the start and the end of output that it cuts
_ANCHOR_CHARS = 60
_TAG = lazy(rf"(?i)<(?:/?(?:{pins.TAG_NAMES})(?: [^<>\n]{{0,200}})?|\|[a-z_]{{3,30}}\|)>")
_TAG_NEEDLES = Needles([*pins.TAG_STARTS, *(f"</{start[1:]}" for start in pins.TAG_STARTS), "<|"])
_WORDS_AFTER = lazy(r"[\w ]{0,24}")
_CONTROL = lazy(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CONTROL_BYTES = bytes([*range(9), *range(11, 32), 0x7F, 0xC2])


def defused(text: str) -> str:
    """Text that sift quotes in its own voice, with no live tag or control character."""
    return _CONTROL.sub(lambda match: _spelled(match[0]), _TAG.sub(lambda match: _escaped(match[0]), text))


def _escaped(tag: str) -> str:
    return f"&lt;{tag[1:-1]}&gt;"


def _spelled(control: str) -> str:
    return f"\\u{ord(control):04x}"


def without_new_markup(shown: str, original: str) -> str:
    """Escape whatever is live in `shown` but wasn't in the original."""
    return _replaced(shown, _new_markup(shown, original))


def defuse(pieces: list[Piece], source: Source) -> bool:
    """The same for a view's pieces. Returns whether there was anything to escape."""
    changes = _new_markup("\n".join([line for piece in pieces for line in piece.lines]), source.text)
    for piece in pieces if changes else ():
        piece.lines = [_replaced(line, changes) for line in piece.lines]
    return bool(changes)


def _replaced(text: str, changes: dict[str, str]) -> str:
    for old in sorted(changes, key=lambda old: (-len(old), old)):
        text = text.replace(old, changes[old])
    return text


def _new_markup(shown: str, text: str) -> dict[str, str]:
    changes = _new_tags(shown, text) | _new_controls(shown, text)
    if spans := pins.control_lines(shown):
        new = {shown[start:end].strip() for start, end in spans}
        new -= {text[start:end].strip() for start, end in pins.control_lines(text)}
        changes |= {line: f"{line[0]}\\{line[1:]}" for line in new}
    return changes


def _new_tags(shown: str, text: str) -> dict[str, str]:
    """A tag is known by the words after it, since the input may hold a live one too."""
    if "<" not in shown or not _TAG_NEEDLES.find(ascii_lower(shown)):
        return {}
    found = Counter(
        (tag[0], words[0].rstrip() if (words := _WORDS_AFTER.match(shown, tag.end())) else "")
        for tag in _TAG.finditer(shown)
    )
    return {
        tag + words: _escaped(tag) + words
        for (tag, words), count in found.items()
        if text.count(tag + words) < count
    }


def _new_controls(shown: str, text: str) -> dict[str, str]:
    data = shown.encode("utf-8", "replace")
    if len(data.translate(None, _CONTROL_BYTES)) == len(data):
        return {}
    found = Counter(_CONTROL.findall(shown))
    return {sign: _spelled(sign) for sign, count in found.items() if text.count(sign) < count}


class Unseen:
    """The credentials and tags in the middle of an input that its reader would not have got whole."""

    def __init__(self, source: Source, job: Job) -> None:
        self._source = source
        self._job = job
        self._head, self._tail = _edges(source)

    def unpin(self, plan: Plan) -> None:
        """A layout may have no other unit for a record that it pinned, so its units only lose their rank."""
        for unit in plan.units:
            if unit.tier == PIN and unit.why in pins.EXPOSING:
                unit.tier = BODY

    def is_at_an_edge(self, pinned: str) -> bool:
        return pinned[:_ANCHOR_CHARS] in self._head or pinned[-_ANCHOR_CHARS:] in self._tail

    def clip(self, pieces: list[Piece]) -> bool:
        """Returns whether there was anything to clip."""
        hidden = self._hidden()
        needles, clipped = Needles(hidden), False
        for piece in pieces if hidden else ():
            for index, line in enumerate(piece.lines):
                found = needles.find(ascii_lower(line))
                if found and not self._is_asked_for(line):
                    for at, value in reversed(found):
                        line = line[:at] + clip_marker(len(value)) + line[at + len(value) :]
                    piece.lines[index] = line
                    piece.lossy = clipped = True
        return clipped

    def _hidden(self) -> list[str]:
        """Longest first. Of a tag around many lines, only the line that opens it."""
        text, values = self._source.text, set[str]()
        for start, end, why in pins.of(self._source):
            if why in pins.EXPOSING and not self.is_at_an_edge(text[start:end]):
                lines = text[start:end].replace("\\n", "\n").split("\n")
                values.update(map(str.strip, lines if why == pins.CREDENTIAL else lines[:1]))
        values = {value for value in values if len(value) >= 8 and not value.startswith("-----")}
        return sorted((ascii_lower(value).decode() for value in values), key=lambda text: (-len(text), text))

    def _is_asked_for(self, line: str) -> bool:
        job = self._job
        if pins.control_lines(line) or any(pattern.search(line) for pattern in job.keep):
            return True
        if job.guessed or not job.query:
            return False
        return bool(job.query.exact_matches(line)) or job.query.coverage(line) >= 0.5


def _edges(source: Source) -> tuple[str, str]:
    """A skim has brought lines from the middle next to the ends."""
    if not source.holes:
        return source.text[:_EDGE_CHARS], source.text[-_EDGE_CHARS:]
    head, tail = source.lines[: min(source.holes)], source.lines[max(source.holes) + 1 :]
    return "\n".join(head)[:_EDGE_CHARS], "\n".join(tail)[-_EDGE_CHARS:]
