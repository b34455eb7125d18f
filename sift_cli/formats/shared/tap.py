"""Which test a failed assertion in TAP belongs to."""

from __future__ import annotations

from sift_cli.core.source import indent

NOT_OK = "not ok "
_COMMENT, _NO_NAMES = "# ", ("# Subtest: ", "#  ")
_REACH = 200  # rows


def naming_comment(lines: list[str], row: int) -> list[int]:
    """Where TAP numbers assertions, the last comment names their test. Its row, if there is one."""
    line = lines[row]
    above = range(row - 1, max(-1, row - _REACH), -1) if line.lstrip().startswith(NOT_OK) else ()
    start = line[: indent(line)] + _COMMENT
    comments = [at for at in above if lines[at].startswith(start)][:1]
    return [at for at in comments if not lines[at].lstrip().startswith(_NO_NAMES)]
