"""The files of a coverage table that matter: those with least, or all that fall short of a threshold."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.picker import Picker

_TOO_LOW = lazy(
    r"Coverage failure|FAIL Required test coverage|coverage threshold for |does not meet \w* ?threshold"
)
_HEADERS, _GO_TOTAL = (" Stmts ", "| line % |"), "total:\t"  # Go's table has no header
_ROW = lazy(
    r"(?:\S+\.go:\d+:\t+\S+\t+|\s*\S+\.\w+ [ \d]+ )(\d+(?:\.\d+)?)%"
    r"|[#ℹ]? \s*\S+ +\|(?: *100(?:\.00)? \|){0,3} *(\d+(?:\.\d+)?) \|"
)
_OF_A_PACKAGE, _FEW_PACKAGES = "\tcoverage: ", 20
_LEAST_COVERED, _MOST_UNTESTED = 3, 10


def pick_coverage(picker: Picker, failed: bool) -> None:
    bodies = picker.log.rows  # Go's tabs make a row look prefixed
    headers = [row for row, body in enumerate(bodies) if has_any(body, _HEADERS)]
    is_go = any(body.startswith(_GO_TOTAL) for body in bodies)
    rows = range(headers[0] if headers else 0 if is_go else len(bodies), len(bodies))
    shares = {row: float(match[1] or match[2]) for row in rows if (match := _ROW.match(bodies[row][:300]))}
    short = sorted([row for row in shares if shares[row] < 100], key=shares.__getitem__)
    picker.settled.update(shares.keys() - short)
    picker.noise.update(shares.keys() - short)
    if not _TOO_LOW.search(picker.log.text):
        untested = min(_MOST_UNTESTED, [*shares.values()].count(0))
        del short[0 if failed else max(_LEAST_COVERED, untested) :]
    packages = [row for row, body in enumerate(bodies) if _OF_A_PACKAGE in body]
    picker.add(packages if len(packages) <= _FEW_PACKAGES and not failed else (), BODY, "a measurement", -4)
    for row in headers + short if short else ():
        picker.add((row,), BODY, "short of full coverage", 0, 240)
