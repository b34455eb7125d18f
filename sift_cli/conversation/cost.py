"""Estimate what compacting saves, in cached-token equivalents: the price of rereading one cached token.

The conversation as it was recorded is priced beside another that grows by the same amounts but is
compacted at other moments. New tokens cost the same in both, so they are left out.
"""

from __future__ import annotations

from sift_cli.conversation.prices import Prices
from sift_cli.conversation.work import NOTES_TOKENS, SUMMARY_TOKENS

# Files and output that the model fetches again after a compaction.
REREAD_TOKENS = 10_000


class Bill:
    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self.context = self.summaries = self.rewrites = self.rereading = 0.0

    def compact(self, before: int, after: int) -> None:
        prices = self._prices
        self.summaries += before + SUMMARY_TOKENS * prices.output + NOTES_TOKENS * prices.uncached
        self.rewrites += after * max(0, prices.write - 1)
        self.rereading += REREAD_TOKENS * prices.write

    @property
    def total(self) -> float:
        return self.context + self.summaries + self.rewrites + self.rereading


class Comparison:
    """`kept` is the size after a compaction, and `host_line` where the host would make one by itself."""

    def __init__(self, prices: Prices, kept: int, host_line: float) -> None:
        self.recorded, self.other = Bill(prices), Bill(prices)
        self.kept = kept
        self._host_line = host_line
        self._size = 0  # of the recorded conversation
        self._extra = 0  # how much larger the other one is
        self._compacted: str | None = None

    @property
    def other_size(self) -> int:
        return max(self._size + self._extra, min(self._size, self.kept))

    @property
    def differs(self) -> bool:
        return self._extra != 0

    def request(self, size: int) -> None:
        if self._compacted is not None:
            self._settle(size)
        self._size = size
        if self.differs and self.other_size > self._host_line:
            self.compact_other()
        self.recorded.context += size
        self.other.context += self.other_size

    def compact_recorded(self, by: str) -> None:
        """The next request shows what was kept."""
        self._compacted = by

    def compact_other(self) -> None:
        self.other.compact(self.other_size, self.kept)
        self._extra = self.kept + REREAD_TOKENS - self._size

    def close(self) -> None:
        """A compaction that no request followed has cost its summary, and saved nothing."""
        if self._compacted is not None:
            self._settle(0)

    def _settle(self, after: int) -> None:
        self.recorded.compact(self._size, after)
        if self._compacted == "host" and self._extra >= 0:
            self.other.compact(self.other_size, after)
            self._extra = 0
        else:
            # The recorded sizes will include the rereading, which the other conversation is spared.
            self._extra = self.other_size - after - REREAD_TOKENS
        self._compacted, self.kept = None, after or self.kept
