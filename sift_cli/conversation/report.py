"""`sift compact report`: what was compacted, or would have been, and the estimated saving."""

from __future__ import annotations

from sift_cli.conversation.cost import REREAD_TOKENS, Bill, Comparison
from sift_cli.conversation.prices import Prices, prices_for
from sift_cli.conversation.rule import Lines, lines_for
from sift_cli.conversation.work import SUMMARY_TOKENS, Work
from sift_cli.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.conversation.work import Entry

_MOST_MILESTONES = 20
_HOST_SHARE = 0.9  # of the window, where a host doesn't say when it compacts


def describe_lines(lines: Lines) -> str:
    return (
        f"Allow line    {lines.allow:,} tokens\n"
        f"Grace line    {lines.grace:,} tokens\n"
        f"Minimum       {lines.minimum:,} tokens freed"
    )


def conversation_report(work: Work, journal: list[Entry], settings: Settings) -> str:
    prices = prices_for(work.model, settings)
    largest = max((entry[1] for entry in journal if entry[0] == "request"), default=0)
    host_line = max(largest, work.host_line or (work.window or 0) * _HOST_SHARE)
    comparison = Comparison(prices, work.expected_size(lines_for(work.window, settings)), host_line)
    compactions, size = [], 0
    for kind, *values in journal:
        if kind == "request":
            size = values[0]
            comparison.request(size)
        elif kind == "compaction":
            turn, reason = values[:2]
            comparison.compact_recorded("sift" if reason else "host")
            compactions.append(
                compaction_row(turn, size, f"by sift: {reason}" if reason else "by the host or the user")
            )
    comparison.close()
    return "\n".join(
        [
            f"Conversation  {work.session}",
            *milestone_rows(journal),
            f"Compactions: {len(compactions)}",
            *compactions,
            *saving_rows(comparison.other, comparison.recorded, prices),
        ]
    )


def compaction_row(turn: int, size: int, why: str) -> str:
    return f"  turn {turn}, at {size:,} tokens, {why}"


def milestone_rows(journal: list[Entry]) -> list[str]:
    rows = [f"  turn {entry[1]}, {entry[2]}" for entry in journal if entry[0] == "milestone"]
    shown = f" (the last {_MOST_MILESTONES} shown)" if len(rows) > _MOST_MILESTONES else ""
    return [f"Milestones: {len(rows)}{shown}", *rows[-_MOST_MILESTONES:]]


def saving_rows(without: Bill, early: Bill, prices: Prices) -> list[str]:
    parts = {
        "smaller requests": without.context - early.context,
        "summaries": without.summaries - early.summaries,
        "cache rewrites": without.rewrites - early.rewrites,
        "re-reading afterwards": without.rereading - early.rereading,
    }
    ratios = "/".join(f"{ratio:g}" for ratio in prices)
    return [
        f"Estimated saving: {round(without.total - early.total):,} cached-token equivalents",
        *(f"  {round(amount):>+14,}  {name}" for name, amount in parts.items()),
        f"This is an estimate. It assumes a warm cache, summaries of {SUMMARY_TOKENS:,} tokens, "
        f"and {REREAD_TOKENS:,} read again after each.",
        f"Price ratios for cached, uncached, cache write and output: {ratios}.",
    ]
