"""The files of a coverage table that matter: those with least, or all that fall short of a threshold."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY
from sift_cli.formats.log.picker import Picker

_TOO_LOW = lazy(
    r"Coverage failure|FAIL Required test coverage|coverage threshold for |does not meet \w* ?threshold"
)
_HEADER = " Stmts "  # in coverage.py's table and in Istanbul's
_ROW = lazy(r"\s*\S+\.\w+ [ \d]+ (\d+(?:\.\d+)?)%| \s*\S+ +\|(?: *100 \|){0,3} *(\d+(?:\.\d+)?) \|")
_LEAST_COVERED = 3


def pick_coverage(picker: Picker, failed: bool) -> None:
    bodies = picker.log.bodies
    headers = [row for row, body in enumerate(bodies) if _HEADER in body]
    rows = range(headers[0] if headers else len(bodies), len(bodies))
    shares = {row: float(match[1] or match[2]) for row in rows if (match := _ROW.match(bodies[row][:300]))}
    short = sorted([row for row in shares if shares[row] < 100], key=shares.__getitem__)
    picker.settled.update(shares.keys() - short)
    picker.noise.update(shares.keys() - short)
    if not _TOO_LOW.search(picker.log.text):
        short = [] if failed else short[:_LEAST_COVERED]
    for row in headers + short if short else ():
        picker.add((row,), BODY, "short of full coverage", 0, 240)
