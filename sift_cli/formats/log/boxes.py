"""Traces and reports as they would read without the frame that was drawn around them, row for row."""

from __future__ import annotations

from itertools import pairwise

from sift_cli.core.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Match

_GROUP = lazy(r"(?m)^ *\+ Exception Group Traceback .*(?:\n *[|+].*)*")
_GROUP_GUTTER = lazy(r"(?m)^ *(?:[|+] Exception Group (?=Traceback )|\| ?|\+[-+]* (?:\d+|\.+) -+$|\+-+$)")
# Rich's, which Typer shows by default.
_BOX = lazy(r"(?m)^╭─+ Traceback \(most recent call last\) .*(?:\n│.*)*(?:\n╰.*)?")
_PLACE = lazy(r"│ ([^\s│❱]\S*):(\d+)(?: in(?: \S+)?)? +│$")
_WRAPPED = lazy(r"│ (/[^\s:]+) │$")  # a path that goes on in the next row
_POINTED_AT = lazy(r"│ ❱ +\d+ [│ ]*(.*)│$")
_AROUND_SOURCE = "    |"
# Node's runner quotes what a test file prints, which may be TAP of its own, in comments.
_QUOTED_TAP = lazy(r"(?m)^# TAP version \d+(?:\n#(?! Subtest).*)*")
_QUOTING = lazy(r"(?m)^# ?|\\(?=#)")


def unboxed(text: str) -> str:
    text = _QUOTED_TAP.sub(lambda quoted: _QUOTING.sub("", quoted[0]), text)
    return _BOX.sub(_as_trace, _GROUP.sub(lambda group: _GROUP_GUTTER.sub("", group[0]), text))


def _as_trace(box: Match[str]) -> str:
    rows = [_as_row(above, line) for above, line in pairwise(box[0].split("\n"))]
    return "\n".join(["Traceback (most recent call last):", *rows])


def _as_row(above: str, line: str) -> str:
    if place := _PLACE.match(line):
        return (
            f"    {place[1]} {place[2]}" if _WRAPPED.match(above) else f'  File "{place[1]}", line {place[2]}'
        )
    if start := _WRAPPED.match(line):
        return f'  File "{start[1]}", line 0'
    source = _POINTED_AT.match(line)
    return f"    {source[1].rstrip()}" if source else _AROUND_SOURCE
