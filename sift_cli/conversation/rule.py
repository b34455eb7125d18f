"""The rule: whether to compact, now that a turn has ended."""

from __future__ import annotations

from collections import namedtuple

from sift_cli.settings import Settings

NOTHING, WAIT, COMPACT = "nothing", "wait", "compact"

ALLOW = 200_000
WINDOW_SHARE = 0.6
MINIMUM = 60_000
GRACE_FACTOR = 1.3
FAILURES_IN_A_ROW = 3
_LARGEST_FACTOR = 10

Lines = namedtuple("Lines", "allow minimum grace")
Decision = namedtuple("Decision", "action reason")
# `size` is None when unknown, and `kept` is the size expected after compacting. `red`, `running` and
# `finished` name a failing check, a background task and a milestone, or are empty.
Facts = namedtuple(
    "Facts", "size kept paused red failures running finished", defaults=(0, False, "", 0, "", "")
)


def lines_for(window: int | None, settings: Settings) -> Lines:
    allow = settings.number("compact.allow")
    # One config serves every model, and a line outside this one's window would never be reached.
    if allow is None or (window and allow >= window):
        allow = min(allow or ALLOW, window * WINDOW_SHARE) if window else ALLOW
    minimum = settings.number("compact.minimum")
    if minimum is None:
        minimum = MINIMUM * min(1, allow / ALLOW)
    grace = settings.number("compact.grace") or GRACE_FACTOR
    if grace <= _LARGEST_FACTOR:
        grace *= allow
    return Lines(round(allow), round(minimum), round(max(grace, allow)))


def decide(facts: Facts, lines: Lines) -> Decision:
    if facts.paused:
        return Decision(NOTHING, "paused")
    if facts.size is None:
        return Decision(NOTHING, "the size is unknown")
    if facts.size < lines.allow:
        return Decision(NOTHING, "below the allow line")
    if (freed := facts.size - facts.kept) < lines.minimum:
        return Decision(WAIT, f"compacting would free about {max(0, freed):,} tokens, under the minimum")
    if facts.size > lines.grace:
        return Decision(COMPACT, "past the grace line")
    if facts.red:
        return Decision(WAIT, f"a test or build is red: {facts.red}")
    if facts.failures >= FAILURES_IN_A_ROW:
        return Decision(WAIT, f"the last {facts.failures} tool calls failed")
    if facts.running:
        return Decision(WAIT, f"a background task is still running: {facts.running}")
    if facts.finished:
        return Decision(COMPACT, facts.finished)
    return Decision(WAIT, "nothing was finished since the last edit or compaction")
