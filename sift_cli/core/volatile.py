"""What differs between two runs although nothing has changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from sift_cli.core.patterns import lazy

_DURATION = r"(?:\d+m ?)?\d+(?:[.,]\d+)? ?(?:[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?)\b"
_NUMBERED_WORKERS = ("goroutine", "Thread", "thread", "Worker", "worker", "pid", "PID", "node:")
_MADE_UP = r"[\w.-]*[\dA-Z][\w.-]*"  # a name with a random part
# `re` passes quickly over text only where each alternative starts with a literal, or a look ahead says so.
# Addresses, temporary names and ports, and how far the run has come.
_ANYWHERE = lazy(
    r"0x(?:c0|7f|5[5-9a-f]|6[0-5])[0-9a-fA-F]{7,}|0x(?<= at 0x)[0-9a-fA-F]+|\+0x[0-9a-f]+"
    r"|@(?<=\w@)[0-9a-f]{6,8}\b|-(?<=pytest-)\d+|m=\+[\d.]+|\[ *\d+%\]$"
    rf"|/\.?tmp[._-]?\w{{6,}}|/(?:(?<=/tmp/)|(?<=/T/)){_MADE_UP}|\\(?<=\\Temp\\){_MADE_UP}"
    r"|:(?:(?<=127\.0\.0\.1:)|(?<=localhost:)|(?<=::1\]:)|(?<=::1:))[3-6]\d{4}\b"
    r"|,(?<=127\.0\.0\.1',) [3-6]\d{4}\b|\((?<=' \()\d+\)(?= panicked)"
)
# Where something happened: in a file, in a thread or in the run.
_PLACE = lazy(
    r"\.(?!(?:com|net|org|io|dev|local|test|svc):)[A-Za-z]\w{0,5}"
    r"(?::\[?\d+(?:[:,]\d+)?|\(\d+(?:,\d+)?\)|(?:\",|:)? line \d+)"
    r"|:(?<=\]:)\d+:\d+|on(?<!\won) line \d+|\(line \d+|defined line \d+|\[gw\d+\]|\[ *\d+(?:%|/\d+)\]"
    + "".join([rf"|{name}[ =:#-]?\d+" for name in _NUMBERED_WORKERS])
)
# A line that compares has a place only at its start or as a frame. Elsewhere `db.local:5432` is a value.
_HOLDS_PLACE = lazy(r"[\sE§]*(?:(?:at|File|❯|›|-->|from) .*|(?:\[\w+\] +)?[^\s'\"]*)")
_LEADING_NUMBER = lazy(
    r"==\d+==|[ >❯]*\d+ *[|│]|\W*\d+:\d+ | *(?:\d+\)|(?:not )?ok \d+|\d+/\d+(?= Test)|\d+ +(?=[-+~](?: |$)))"
)
# In a line that compares values, a time, a long number or a space is one of them.
_COMPARES = lazy(  # in lower case
    "|".join([rf"{word}(?<!\w{word})" for word in ("assert", "expect", "receiv", "actual")])
    + "".join([rf"|{word}(?<!\w{word})\b" for word in ("got", "want", "left", "right")])
    + r"|== [^=]+$|!= [^=]+$"
)
_DIFFERS = lazy(r"(?:E  )? *[+-](?![+-])")
_RAISED = lazy(r"[Ee]  ")
_WAITED = lazy(rf"(?:after|took) {_DURATION}")
_LEADING_TIME = lazy(r"(?! *[+-](?![+-]))\W{0,4}(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?")
_TIMES = lazy(
    r"(?=[\dADEFJMNOSTWadeit(\[\t])(?:"
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?|\b(?:\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b(?=,? +(?:\d|[A-Z][a-z]{2} ))|\d\d/[A-Z][a-z]{2}/\d{4}"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d\d?\b)"
    rf"|(?:\b(?:in|took|after|[Tt]ime|[Dd]uration|[Ee]lapsed)[:=]? *|[(\[\t] *){_DURATION}"
    r"|duration_ms:? [\d.]+)"
)
_TEST_TIME = lazy(rf"(?:\({_DURATION}\)|\[{_DURATION}\]) *$")
_LOG_ONLY = lazy(
    rf"0x[0-9a-fA-F]{{9,}}| {_DURATION} *$|\t\(cached\)"
    r"|(?:id|Id|ID|container|request|trace)[=: \"]+(?=[a-f]*\d)[0-9a-f]{12,}\b"
    rf"|\b[0-9a-f]{{8}}-[0-9a-f]{{4}}-4[0-9a-f]{{3}}-[0-9a-f-]{{17}}\b"
)
_AGO = lazy(r"\b(?:\d+[a-z0-9]{0,6}|About an?)(?: [a-z]+)? ago\b|\bUp (?:\d+|About an?) [a-z]+")
_LAST_AGE = lazy(r"(?<!\S)(?:\d+[ydhms]){1,2}(?!\S)(?!.*(?<!\S)(?:\d+[ydhms]){1,2}(?!\S))")
_FIXED_PART = lazy(r"[0-9a-z]{2,}")
_RULE = lazy(r"([-=_⎯─~^])\1+")
_MOVES_WITH_NUMBERS = "|│=-_⎯─~^:."  # how rules start, and the lines in a gutter
_LONGEST = 2000  # characters of a line that are looked at
_SIEVINGS, _WORTH_SIEVING = 100, 4  # times for one outline, and rows that have it
_VOLATILE_BYTES = b"0123456789abcdef .,:=_-hms()[]"


def steady(line: str) -> str:
    """A log's line without what is volatile in it, and without the spacing that moves with that."""
    start = _unstamped(line[:_LONGEST])
    if _DIFFERS.match(start):
        return _ANYWHERE.sub("§", start).strip() + line[_LONGEST:]
    number = _LEADING_NUMBER.match(start)
    start = _ANYWHERE.sub("§", "§" + start[number.end() :] if number else start)
    if _COMPARES.search(start.lower()):
        start = _HOLDS_PLACE.sub(lambda found: _PLACE.sub("§", found[0]), start, count=1).strip()
    elif _RAISED.match(start):
        start = _WAITED.sub("§", _PLACE.sub("§", start)).strip()
    else:
        start = _LOG_ONLY.sub("§", timeless(_PLACE.sub("§", start))).rstrip()
        if "§" in start or start.lstrip()[:1] in _MOVES_WITH_NUMBERS:
            start = " ".join(_RULE.sub(r"\1", start).split())
    return start + line[_LONGEST:]


def _unstamped(line: str) -> str:
    """The first and quickest step of `steady`, which is all that most rows need."""
    if line.rstrip(" ")[-1:] in ")]":
        line = _TEST_TIME.sub("", line)
    time = _LEADING_TIME.match(line)
    return "§" + line[time.end() :] if time else line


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
        self._exact = set(rows)
        self._steady = steady
        self._alike: dict[bytes, _Alike] = {}

    def __contains__(self, row: str) -> bool:
        if not row.strip() or (row in self._exact and "\n" not in row):
            return True
        own = outline(row)
        if own not in self._alike:
            if own not in self._by_outline:
                return False
            self._alike[own] = _Alike(self._by_outline[own], self._steady)
        return row in self._alike[own]

    def has_the_like_of(self, row: str) -> bool:
        return outline(row) in self._by_outline

    @cached_property
    def _by_outline(self) -> dict[bytes, list[str]]:
        rows = [row for row in self._exact if "\n" not in row]
        text = "\n".join(rows)
        outlines = map(outline, rows) if _has_volatile_words(text) else _outlines(text).split(b"\n")
        found = defaultdict(list)
        for row, each in zip(rows, outlines, strict=False):
            found[each].append(row)
        return found


class _Alike:
    """Rows with one outline, of which a server's log has thousands."""

    def __init__(self, rows: list[str], steady: Callable[[str], str]) -> None:
        self._rows = rows
        self._steady = steady
        self._unstamped = set(map(_unstamped, rows))
        self._steadied: set[str] = set()
        self._sievings = _SIEVINGS if len(rows) >= _WORTH_SIEVING else 0

    def __contains__(self, row: str) -> bool:
        if _unstamped(row) in self._unstamped:
            return True
        steadied = self._steady(row)
        if self._sievings:
            self._sievings -= 1
            return steadied in map(self._steady, self._with_parts_of(steadied))
        self._steadied = self._steadied or set(map(self._steady, self._rows))
        return steadied in self._steadied

    def _with_parts_of(self, steadied: str) -> list[str]:
        rows = self._rows
        for part in sorted(_FIXED_PART.findall(steadied), key=str.isalpha):
            if len(rows) > 1:
                rows = [row for row in rows if part in row]
        return rows


def outline(row: str) -> bytes:
    """Cheap, and equal for nearly all rows that are equal once steady."""
    return _outlines(steady(row) if _has_volatile_words(row) else row)


def _outlines(text: str) -> bytes:
    return text.encode("ascii", "ignore").translate(None, _VOLATILE_BYTES)


def _has_volatile_words(row: str) -> bool:
    return "tmp" in row or "/T/" in row or "\\Temp\\" in row
