"""What is known of each row's place in a log. `scores` says what that is worth."""

from __future__ import annotations

from collections.abc import Container, Iterable
from functools import cached_property

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.log.vocabulary import DEBUG_LEVELS

_REACH, _HALF_LIFE = 8, 3  # of an error's pull, in rows
_ALWAYS_COMMON, _ONE_IN = 100, 100


class Features:
    """`steps` are the failed steps of a CI log, whose other steps are set-up; None for any other log.

    `lines` counts those that a skim left out too.
    """

    def __init__(self, log: Reading, steps: list[range] | None, red: Container[int], lines: int) -> None:
        self._log = log
        self.crowd = log.crowd
        self.red = red  # rows that the tool printed in red
        self.in_ci = steps is not None
        count = len(log.rows)
        # In a long log, an event has to recur more often to be common.
        self.common = CROWD if self.in_ci else max(CROWD, min(_ALWAYS_COMMON, lines // _ONE_IN))
        self.regions = steps or [range(count)]
        self.in_focus = [False] * count
        for region in self.regions:
            self.in_focus[region.start : region.stop] = [True] * len(region)
        self.pull = [0.0] * count  # nearness to an error or an ending, around 0 to 1

    @cached_property
    def background(self) -> list[bool]:
        pairs = zip(self._log.kinds, self._log.crowd, strict=True)
        return [size >= CROWD or kind in k.ROUTINE or kind == k.BLANK for kind, size in pairs]

    def is_alone(self, row: int) -> bool:
        background = self.background
        return (not row or background[row - 1]) and all(
            background[max(0, row - 3) : row] + background[row + 1 : row + 4]
        )

    def is_for_debugging(self, row: int) -> bool:
        return not DEBUG_LEVELS.isdisjoint(self._log.words_of(row)[:4])

    def share_of_new_words(self, row: int) -> float:
        """In a long log, many lines are rare only in how they combine its usual words."""
        words = self._log.words_of(row) if self.common > CROWD else []
        return 1 - sum(map(self._log.frequent.__contains__, words)) / len(words) if words else 0

    def attract(self, rows: Iterable[int], strength: float, half_life: float) -> None:
        """Make rows likelier to be shown, less so with each one."""
        pull, fading = self.pull, 0.5 ** (1 / half_life)
        for row in rows:
            if pull[row] < strength:
                pull[row] = strength
            strength *= fading

    def attract_around(self, start: int, end: int) -> None:
        self.attract(range(start - 1, max(-1, start - 1 - _REACH), -1), 1, _HALF_LIFE)
        self.attract(range(end, min(len(self.pull), end + _REACH)), 1, _HALF_LIFE)
