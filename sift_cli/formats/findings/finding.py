"""One finding, and the signs in a message that a compiler or linter wrote it."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

ERROR, UNRATED, WARNING, REMARK = range(4)

CODE = r"[A-Z]{1,6}\d{2,5}"
_RULERS = ("-" * 10, "=" * 10, "─" * 10)
_QUOTES = frozenset("'\"`‘")
_LEVELS = {
    **dict.fromkeys("error fatal severe e f x × ✖ ✘".split(), ERROR),
    **dict.fromkeys("warning warn w ! ⚠ ▲".split(), WARNING),
    **dict.fromkeys("note info information hint style convention refactor suggestion c r i".split(), REMARK),
}
_LEVEL = rf"(?i:{'|'.join([word for word in _LEVELS if len(word) > 1])})"
# How a message starts that is no line of source, as `grep -n` would print after the same place.
_RATED = lazy(
    rf"(?:{CODE} \(?|\w+ (?=\w+:))?[\[%]?(?P<word>{_LEVEL})(?:[:\[\])-]|\(\w| +[\w'\"`<\[]|$)"
    rf"|\[?(?P<letter>[CRWEFIew](?=: |\d{{4}}[:\]])|[×✖✘⚠▲](?= )|[x!i](?= [A-Z]| [\w-]+\([\w/-]+\):))"
    rf"|\[?{CODE}\b|>> Issue: "
)


class Finding:
    """`message` is all that it says: a headline, and then its notes. `line` is the headline with its place.

    It owns the rows from `start` up to `end`. Those before `shown_from` only name its file or function.
    """

    def __init__(self, path: str, position: str, headline: str, head: int, line: str = "") -> None:
        self.path = path
        self.position = position
        self.message = [headline]
        self.line = line or f"{path}{position}: {headline}"
        self.start = self.shown_from = self.head = head
        self.end = head + 1
        self.is_under_a_file = False  # so that its rows don't have its path
        self.has_excerpt = False
        self.is_sure = True  # it has a level, a rule or a column
        self.is_wanted = False  # by a pin or the query, and so never shortened
        self.title: str | None = None  # of a test
        self.level = level_of(headline)

    def gist(self) -> list[str]:
        """An error that names nothing, like "mismatched types", says what is wrong in its first note."""
        is_vague = self.level == ERROR and self.title is None and _QUOTES.isdisjoint(self.message[0])
        return self.message[: 1 + is_vague]

    def go_on(self, text: str) -> None:
        """Add a row to the message's last line."""
        last = self.message[-1].rstrip()
        if len(self.message) == 1:
            self.line = f"{self.line.rstrip()} {text}"
            self.level = level_of(text) if self.level == UNRATED else self.level
        is_scope = last.startswith("in ") and last.endswith(":")  # the function around the place
        self.message[-1] = text if is_scope else f"{last} {text}".lstrip()


def is_empty(line: str) -> bool:
    """But for a ruler."""
    return not (line.strip("-=─ ") if line.startswith(_RULERS) else line.strip())


def is_rated(message: str) -> bool:
    return bool(_RATED.match(message))


def level_of(message: str) -> int:
    rated = _RATED.match(message)
    return _LEVELS.get((rated["word"] or rated["letter"] or "").lower(), UNRATED) if rated else UNRATED
