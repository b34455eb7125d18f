"""The sum of what providers reported through the proxy."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field

# What came before a miss in the provider's cache.
PAUSE, CHANGE, COMPACTION, OTHER = CAUSES = "pause", "host_change", "compaction", "other"


@dataclass
class Missed:
    requests: int = 0
    tokens: int = 0


@dataclass
class Reported:
    """The first three counts of tokens add up to the input. A missed token is also uncached or written."""

    requests: int = 0
    tokens_uncached: int = 0
    tokens_cache_read: int = 0
    tokens_cache_written: int = 0
    tokens_output: int = 0
    tokens_saved_estimate: int = 0  # a view counts in every request that holds it
    misses: dict[str, Missed] = field(default_factory=lambda: {cause: Missed() for cause in CAUSES})

    @property
    def tokens_input(self) -> int:
        return self.tokens_uncached + self.tokens_cache_read + self.tokens_cache_written

    def add(self, fields: list[str]) -> None:
        """One line of the record, after its model."""
        *counts, cause = fields
        uncached, read, written, output, saved, missed = map(int, counts)
        self.requests += 1
        self.tokens_uncached += uncached
        self.tokens_cache_read += read
        self.tokens_cache_written += written
        self.tokens_output += output
        self.tokens_saved_estimate += saved
        if missed:
            tally = self.misses.setdefault(cause, Missed())
            tally.requests += 1
            tally.tokens += missed

    def as_dict(self) -> dict[str, object]:
        return asdict(self) | {"tokens_cache_missed": sum([each.tokens for each in self.misses.values()])}
