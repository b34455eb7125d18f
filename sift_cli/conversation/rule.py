"""The rule: whether to compact now. A host asks it when a turn has ended, and a request before it is sent."""

from __future__ import annotations

from collections import namedtuple

from sift_cli.conversation.prices import Prices
from sift_cli.settings import Settings

NOTHING, WAIT, COMPACT = "nothing", "wait", "compact"

ALLOW = 200_000
WINDOW_SHARE = 0.6
MINIMUM = 60_000
GRACE_FACTOR = 1.3
FAILURES_IN_A_ROW = 3
_LARGEST_FACTOR = 10

# For a digest: within how many requests it must pay at a good moment, and at any.
PAYS_WITHIN, PAYS_SOON = 50, 16
LEAST_FREED = 10_000

Lines = namedtuple("Lines", "allow minimum grace")
Decision = namedtuple("Decision", "action reason")
# `size` is None when unknown, and `kept` is the size expected after compacting. `red`, `running` and
# `finished` name a failing check, a background task and a milestone, or are empty.
# Only a request knows the last three: whether it is too soon after a compaction, its cache has expired,
# or it brings a new prompt.
Facts = namedtuple(
    "Facts",
    "size kept paused red failures running finished too_soon expired prompted",
    defaults=(0, False, "", 0, "", "", False, False, False),
)


def lines_for(window: int | None, settings: Settings) -> Lines:
    allow = settings.number("compact.allow")
    # One config serves every model, and a line outside this one's window would never be reached.
    if allow is None or (window and allow >= window):
        allow = min(allow or ALLOW, window * WINDOW_SHARE) if window else ALLOW
    minimum = settings.number("compact.minimum")
    if minimum is None:
        minimum = MINIMUM * min(1, allow / ALLOW)
    return _with_grace(allow, minimum, settings.number("compact.grace") or GRACE_FACTOR)


def lines_by_price(
    prices: Prices, rewritten: int, unchanged: int, fetched: float, settings: Settings
) -> Lines:
    """Where a digest pays, unless the user has drawn the lines.

    It and what is `fetched` again are written to the cache once, and every later request reads less.
    What stays `unchanged` costs the same either way: the newest results, and a digest that is extended.
    """
    if settings.number("compact.allow") is not None:
        return lines_for(None, settings)
    after, cost = rewritten + unchanged + fetched, (rewritten + fetched) * prices.write
    allow, grace = (after + cost / requests for requests in (PAYS_WITHIN, PAYS_SOON))
    minimum = settings.number("compact.minimum")
    return _with_grace(
        allow, LEAST_FREED if minimum is None else minimum, settings.number("compact.grace") or grace
    )


def _with_grace(allow: float, minimum: float, grace: float) -> Lines:
    if grace <= _LARGEST_FACTOR:
        grace *= allow
    return Lines(round(allow), round(minimum), round(max(grace, allow)))


def decide(facts: Facts, lines: Lines) -> Decision:
    if facts.paused:
        return Decision(NOTHING, "paused")
    if facts.size is None:
        return Decision(NOTHING, "the size is unknown")
    if facts.size < lines.allow and not facts.expired:
        return Decision(NOTHING, "below the allow line")
    if (freed := facts.size - facts.kept) < lines.minimum:
        return Decision(WAIT, f"compacting would free about {max(0, freed):,} tokens, under the minimum")
    if facts.too_soon:
        return Decision(WAIT, "the last compaction was only just made")
    if facts.size > lines.grace:
        return Decision(COMPACT, "past the grace line")
    if facts.expired:
        return Decision(COMPACT, "the cache has expired")
    if facts.prompted:
        return Decision(COMPACT, "a new prompt")
    if facts.red:
        return Decision(WAIT, f"a test or build is red: {facts.red}")
    if facts.failures >= FAILURES_IN_A_ROW:
        return Decision(WAIT, f"the last {facts.failures} tool calls failed")
    if facts.running:
        return Decision(WAIT, f"a background task is still running: {facts.running}")
    if facts.finished:
        return Decision(COMPACT, facts.finished)
    return Decision(WAIT, "nothing was finished since the last edit or compaction")
