"""A failed test in TAP: `not ok 7 - name`, with comments or a YAML block."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.findings.finding import ERROR, Finding
from sift_cli.formats.shared.tap import naming_comment

_FAILED = lazy(r"( *)not ok (\d+)(.*)")
_LIBRARY_FRAME = lazy(r".*\bnode:[\w/]+:\d|\s*at .*/node_modules/")
_NOISE = lazy(r"---$|\.\.\.$|duration_ms:")
_OTHER = ("# Subtest", "# Looks like", "# tests ", "ok ", "not ok ", "1..", "Bail out")
_PLACE = lazy(r"[^\s(]{1,300}:\d+:\d+(?=\)?$)")
_STACK = "stack: |"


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
        if not (_NOISE.match(text) or _LIBRARY_FRAME.match(text) or text.endswith(f"Failed test '{name}'")):
            finding.message.append(text)
    return finding


def example(rows: list[str], finding: Finding) -> tuple[list[str], bool]:
    """A failure's rows, each said once, and whether frames were left out."""
    own = [row for row in rows[finding.shown_from : finding.end] if row.strip()]
    said = {f"Error: {(finding.title or '').strip(' -')}"}
    kept = []
    for row in own:
        place = row.lstrip().startswith(("at ", "at: ")) and _PLACE.search(row)
        key = place[0] if place else row.strip()
        if key not in said and not _LIBRARY_FRAME.match(row):
            kept.append(row)
        if place:
            said.add(key)
    if len(kept) > 1 and kept[-2].lstrip().startswith(_STACK):
        del kept[-2]
    return [rows[row] for row in naming_comment(rows, finding.head)] + kept, len(kept) < len(own)
