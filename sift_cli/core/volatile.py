"""What differs between two runs although nothing has changed."""

from __future__ import annotations

from collections.abc import Callable

from sift_cli.core.patterns import lazy

_DURATION = r"(?:\d+m ?)?\d+(?:[.,]\d+)? ?(?:[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?)\b"
# Addresses, temporary names, the numbers of threads, and a line's place in a file or in the run.
_ANYWHERE = lazy(
    r"0x(?:c0|7f|5[5-9a-f]|6[0-5]|00)[0-9a-fA-F]{7,}|(?<= at )0x[0-9a-fA-F]+|\+0x[0-9a-f]+"
    r"|(?<=\w)@[0-9a-f]{6,8}\b"
    r"|(?<=pytest-)\d+|(?<=/)\.?tmp[._-]?\w{6,}|(?:(?<=/tmp/)|(?<=/T/)|(?<=\\Temp\\))[\w.-]*\d[\w.-]*"
    r"|(?:goroutine|[Tt]hread|pid|PID|node:)[ =:#-]?\d+|(?<=' )\(\d+\)(?= panicked)|^==\d+==|\[gw\d+\]"
    r"|\.[A-Za-z]\w{0,5}(?::\[?\d+(?:[:,]\d+)?|\(\d+(?:,\d+)?\)|(?:\",|:)? line \d+)"
    r"|(?<=\]):\d+:\d+|\bon line \d+"
    r"|^[ >❯]*\d+ *[|│]|^\W*\d+:\d+ |^ *(?:\d+\)|(?:not )?ok \d+|\d+/\d+(?= Test))|\[ *\d+(?:%|/\d+)\]"
)
# In a line that compares values, a time, a long number or a space is one of them.
_COMPARES = lazy(
    r"(?i)\b(?:assert|expect|receiv|actual|(?:got|want|left|right)\b)|[=!]= [^=]+$|^E  |^ *[+-] "
)
_LEADING_TIME = lazy(r"^\W{0,4}(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?")
_TIMES = lazy(
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b(?=,? +(?:\d|[A-Z][a-z]{2} ))|\b\d\d/[A-Z][a-z]{2}/\d{4}"
    r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d\d?\b"
    rf"|(?:\b(?:in|took|[Tt]ime|[Dd]uration|[Ee]lapsed)[:=]? *|[(\[\t] *){_DURATION}|duration_ms:? [\d.]+"
)
_TEST_TIME = lazy(rf"(?:\({_DURATION}\)|\[{_DURATION}\]) *$")
_LOG_ONLY = lazy(rf"0x[0-9a-fA-F]{{9,}}| {_DURATION} *$")
_AGO = lazy(r"\b(?:\d+[a-z0-9]{0,6}|About an?)(?: [a-z]+)? ago\b|\bUp (?:\d+|About an?) [a-z]+")
_LAST_AGE = lazy(r"(?<!\S)(?:\d+[ydhms]){1,2}(?!\S)(?!.*(?<!\S)(?:\d+[ydhms]){1,2}(?!\S))")
_RULE = lazy(r"([-=_⎯─~^])\1+")
_LONGEST = 2000  # characters of a line that are looked at
_VOLATILE_BYTES = b"0123456789abcdef .,:=_-ms"


def steady(line: str) -> str:
    """A log's line without what is volatile in it, and without the spacing that moves with that."""
    start = _ANYWHERE.sub("§", _LEADING_TIME.sub("§", _TEST_TIME.sub("", line[:_LONGEST])))
    if _COMPARES.search(start):
        return start.strip() + line[_LONGEST:]
    return " ".join(_RULE.sub(r"\1", _LOG_ONLY.sub("§", timeless(start))).split()) + line[_LONGEST:]


def has_own_time(line: str) -> bool:
    return bool(_LEADING_TIME.match(line))


def timeless(line: str) -> str:
    """A line of any output without its clock times and durations."""
    start = line[:_LONGEST]
    return _TIMES.sub("§", _AGO.sub("§", start) if " ago" in start else start) + line[_LONGEST:]


def ageless(row: str, has_ages: bool) -> str:
    """A table's row without the times that count up by themselves. `has_ages`: they have a column."""
    start = _AGO.sub("§", row[:_LONGEST])
    return " ".join((_LAST_AGE.sub("§", start) if has_ages else start).split()) + row[_LONGEST:]


class Printed:
    """The lines of an earlier run. Only those that could match are made steady, which is slow."""

    def __init__(self, rows: list[str], steady: Callable[[str], str]) -> None:
        self._exact = {row for row in rows if "\n" not in row}
        self._steady = steady
        self._by_outline: dict[bytes, list[str]] | None = None
        self._steadied: dict[bytes, set[str]] = {}

    def __contains__(self, row: str) -> bool:
        if row in self._exact or not row.strip():
            return True
        outline = _outline(row)
        if outline not in self._steadied:
            self._steadied[outline] = set(map(self._steady, self._alike(outline)))
        return bool(self._steadied[outline]) and self._steady(row) in self._steadied[outline]

    def has_the_like_of(self, row: str) -> bool:
        return bool(self._alike(_outline(row)))

    def _alike(self, outline: bytes) -> list[str]:
        if self._by_outline is None:
            self._by_outline = {}
            rows = list(self._exact)
            for row, each in zip(rows, _outlines("\n".join(rows)).split(b"\n"), strict=False):
                self._by_outline.setdefault(_outline(row) if _has_volatile_words(row) else each, []).append(
                    row
                )
        return self._by_outline.get(outline, [])


def _outline(row: str) -> bytes:
    """Cheap, and equal for nearly all rows that are equal once steady."""
    return _outlines(steady(row) if _has_volatile_words(row) else row)


def _outlines(text: str) -> bytes:
    return text.encode("ascii", "ignore").translate(None, _VOLATILE_BYTES)


def _has_volatile_words(row: str) -> bool:
    return "tmp" in row or "/T/" in row or "\\Temp\\" in row
