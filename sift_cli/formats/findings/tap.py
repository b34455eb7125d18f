"""A failed test in TAP: `not ok 7 - name`, with comments or a YAML block."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.findings.finding import ERROR, Finding

_FAILED = lazy(r"( *)not ok (\d+)(.*)")
LIBRARY_FRAME = lazy(r".*\bnode:[\w/]+:\d|\s*at .*/node_modules/")
_NOISE = lazy(r"---$|\.\.\.$|duration_ms:")
_OTHER = ("# Subtest", "# Looks like", "# tests ", "ok ", "not ok ", "1..", "Bail out")


def failure_at(rows: list[str], row: int, count: int) -> Finding | None:
    """`rows` go on with empty ones after the log's `count`."""
    match = _FAILED.match(rows[row])
    if not match or "# TODO" in match[3].upper():
        return None
    finding = Finding("", f"not ok {match[2]}", "", row)
    finding.title, finding.level, finding.has_excerpt = match[3], ERROR, True
    name = match[3].strip(" -")
    if row and rows[row - 1].strip() == f"# Subtest: {name}":
        finding.start -= 1
    is_yaml = rows[row + 1].strip() == "---"
    while finding.end < count:
        line = rows[finding.end]
        text = line.strip()
        is_inside = line.startswith(match[1] + " ") or (not text if is_yaml else text[:1] == "#")
        if not is_inside or text.startswith(_OTHER):
            break
        finding.end += 1
        if text == "...":
            break
        if not (_NOISE.match(text) or LIBRARY_FRAME.match(text) or text.endswith(f"Failed test '{name}'")):
            finding.message.append(text)
    return finding
