"""Which of a run's failures an earlier run reported too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, starmap

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Failure

# A failure's name and rows.
Report = tuple[str, list[str]]
# How many lines of its file lie between a finding and the ones before and after it, where there are such.
_Spacing = tuple[int | None, int | None]

_LINE = lazy(r"(?m)(?:\.\w{1,6}[:(]|^\W*(?=\d+:\d))(\d{1,9})")


def unchanged_among(
    new: dict[Failure, Report], old: list[Report], steady: Callable[[str], str]
) -> list[Failure]:
    names = {steady(name) for name, _ in old} & {steady(failure.name) for failure in new}

    def steadied(name: str, rows: list[str]) -> tuple[str, ...]:
        return (steady(name), *filter(None, map(steady, rows))) if steady(name) in names else ()

    now, before = list(starmap(steadied, new.values())), list(starmap(steadied, old))
    counts, old_counts = Counter(now), Counter(before)
    same = [bool(report) and report in old_counts for report in now]
    if any(counts[report] > 1 or old_counts[report] > 1 for report in counts if report):
        # Only their places tell a linter's like findings apart. Lines shift, but neighbours shift together.
        places = list(zip(now, _spacings(list(new.values())), strict=True))
        old_places = list(zip(before, _spacings(old), strict=True))
        exact, old_exact = Counter(places), Counter(old_places)
        sides, old_sides = (Counter(chain(*starmap(_sides, each))) for each in (places, old_places))
        unmoved = {tuple(rows) for _, rows in old}
        for at, ((report, spacing), (_, rows)) in enumerate(zip(places, new.values(), strict=True)):
            if counts[report] > old_counts[report]:
                same[at] &= exact[report, spacing] <= old_exact[report, spacing]
            elif old_counts[report] > 1 and spacing != (None, None) and tuple(rows) not in unmoved:
                same[at] &= any(sides[side] <= old_sides[side] for side in _sides(report, spacing))
    return [failure for failure, is_same in zip(new, same, strict=True) if is_same]


def _sides(report: object, spacing: _Spacing) -> list[tuple[object, int, int]]:
    return [(report, side, gap) for side, gap in enumerate(spacing) if gap is not None]


def _spacings(reports: Sequence[Report]) -> list[_Spacing]:
    files = [name.partition(": ")[0] for name, _ in reports]
    lines = [int(found[1]) if (found := _LINE.search("\n".join(rows[:3]))) else None for _, rows in reports]
    gaps = [
        line - last if file == last_file and line is not None and last is not None else None
        for file, line, last_file, last in zip(files[1:], lines[1:], files, lines, strict=False)
    ]
    return list(zip([None, *gaps], [*gaps, None], strict=True))
