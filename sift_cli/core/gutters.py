"""The line numbers that `cat -n`, `grep -n` and agents' read tools put before a file's lines."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_GUTTER = lazy(r" *(\d{1,8})(?:([→\t:|-])|$)|([^\s:]{1,300}?)([:-])(\d{1,8})\4")
_PADDED = lazy(r" +\d{1,8}[→\t]")


class Numbered:
    """Lines, parted from their numbers. Only a line whose neighbour counts on from it has a number.

    `joined[i]` says that line i follows line i - 1 of the same file. grep marks its `hits` with `:`.
    """

    def __init__(self, lines: list[str]) -> None:
        found = [_gutter(line) for line in lines]
        count = len(lines)
        counts_on = [
            bool(this and last and this[0] == last[0] + 1 and this[1] == last[1])
            for last, this in zip([None, *found], [*found, None], strict=True)
        ]
        gutters = [found[at] if counts_on[at] or counts_on[at + 1] else None for at in range(count)]
        self.numbers = [gutter[0] if gutter else None for gutter in gutters]
        self.bodies = [
            line[gutter[3] :] if gutter else line for line, gutter in zip(lines, gutters, strict=True)
        ]
        self.joined = [counts_on[at] or not (gutters[at] or gutters[at - 1]) for at in range(count)]
        self.hits = {at for at, gutter in enumerate(gutters) if gutter and gutter[2] == ":"}


def _gutter(line: str) -> tuple[int, str, str, int] | None:
    """The number, the path before it, the sign after it, and where the text starts."""
    match = _GUTTER.match(line)
    if not match:
        return None
    if match[1]:
        return int(match[1]), "", match[2], match.end()
    return int(match[5]), match[3], match[4], match.end()


def without_number(line: str) -> tuple[int | None, str]:
    gutter = _gutter(line)
    return (gutter[0], line[gutter[3] :]) if gutter else (None, line)


def unpadded(lines: list[str]) -> list[str]:
    """Without the spaces that right-align line numbers. The same list if there are none."""
    if not any(map(_PADDED.match, lines[:12] + lines[len(lines) // 2 :][:1])):
        return lines
    numbers = Numbered(lines).numbers
    return [
        line.lstrip(" ") if number is not None and _PADDED.match(line) else line
        for line, number in zip(lines, numbers, strict=True)
    ]
