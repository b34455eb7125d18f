"""What differs between two runs although nothing has changed."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_DURATION = r"(?:\d+m ?)?\d+(?:[.,]\d+)? ?(?:[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?)\b"
# Addresses, temporary names, the numbers of threads, and a line's place in a file or in the run.
_ANYWHERE = lazy(
    r"0x[0-9a-fA-F]{9,}|(?<= at )0x[0-9a-fA-F]+|\+0x[0-9a-f]+|(?<=\w)@[0-9a-f]{6,8}\b"
    r"|(?<=pytest-)\d+|\btmp[._-]?\w{6,}|(?:(?<=/tmp/)|(?<=/T/)|(?<=\\Temp\\))[\w.-]*\d[\w.-]*"
    r"|(?:goroutine|[Tt]hread|pid|PID|node:)[ =:#-]?\d+|(?<=' )\(\d+\)(?= panicked)|^==\d+==|\[gw\d+\]"
    r"|\.[A-Za-z]\w{0,5}(?::\[?\d+(?:[:,]\d+)?|\(\d+(?:,\d+)?\))|\bline \d+|(?<=\]):\d+:\d+"
    r"|^[ >❯]*\d+ *[|│]|^ *\d+:\d+ |^ *(?:\d+\)|(?:not )?ok \d+|\d+/\d+ )|\[ *\d+(?:%|/\d+)\]"
)
# In a line that compares values, a time is one of them.
_COMPARES = lazy(r"(?i)assert|expect|receiv|actual|\b(?:got|want|left|right)\b|[=!]= |^E  |^ *[+-] ")
_LEADING_TIME = lazy(r"^\W{0,4}(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?")
_TIMES = lazy(
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b(?=,? +(?:\d|[A-Z][a-z]{2} ))|\b\d\d/[A-Z][a-z]{2}/\d{4}"
    r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d\d?\b"
    rf"|(?:\b(?:in|took|[Tt]ime|[Dd]uration|[Ee]lapsed|Up)[:=]? *|[(\[\t] *){_DURATION}| {_DURATION}(?= *$)"
    r"|duration_ms:? [\d.]+"
)
_AGO = lazy(r"\b(?:\d+[a-z0-9]{0,6}|About an?)(?: [a-z]+)? ago\b|\bUp (?:\d+|About an?) [a-z]+")
_AGE = lazy(r"(?<!\S)(?:\d+[ydhms]){1,2}(\s|$)(?!.*(?<!\S)(?:\d+[ydhms]){1,2}(?!\S))")
_RULE = lazy(r"([-=_⎯─~^])\1+")


def steady(line: str) -> str:
    """A log's line without what is volatile in it, and without the spacing that moves with that."""
    line = _ANYWHERE.sub("§", _LEADING_TIME.sub("§", line[:2000])) + line[2000:]
    if not _COMPARES.search(line):
        line = _TIMES.sub("§", _AGO.sub("§", line) if " ago" in line else line)
    return " ".join(_RULE.sub(r"\1", line).split())


def ageless(row: str, has_ages: bool) -> str:
    """A table's row without the times that count up by themselves. `has_ages`: they have a column."""
    row = _AGO.sub("§", row)
    return " ".join((_AGE.sub(r"§\1", row, 1) if has_ages else row).split())
