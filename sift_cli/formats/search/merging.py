"""A line that a file has several times is said once, after all its numbers."""

from __future__ import annotations

from sift_cli.formats.search.parse import HIT, File, Results

_LONGEST = 600  # characters of a row; a longer one might be clipped


def merged_rows(results: Results, file: File) -> list[tuple[int, str, int]]:
    """Each row's first line, its text, and how many lines lie before the next row's. None if none merge."""
    lines = range(file.end - file.hits, file.end)
    if not results.numbered or results.kinds[lines.start : lines.stop] != HIT * len(lines):
        return []
    same: dict[str, list[int]] = {}
    for at in lines:
        same.setdefault(results.text(file, at), []).append(at)
    if len(same) == len(lines):
        return []
    ends = [group[0] for group in same.values()][1:] + [file.end]
    rows = []
    for (text, group), end in zip(same.items(), ends, strict=True):
        numbers = ", ".join([results.tail(file, at).partition(":")[0] for at in group])
        rows.append((group[0], f"{numbers}:{text}", end - group[0]))
    return rows if all(len(text) <= _LONGEST for _, text, _ in rows) else []
