"""Retrieval within a budget: a view of some lines of an original, or of its matches, by its own numbers."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from sift_cli.core import tokens
from sift_cli.core.detect import SAMPLE
from sift_cli.core.intake import Intake
from sift_cli.core.options import NOISE, NOTHING, Options
from sift_cli.core.origin import PRODUCT, Step
from sift_cli.core.pipeline import Pipeline
from sift_cli.core.ranking import Query
from sift_cli.core.render import clipped
from sift_cli.core.source import decode, decoded, encode
from sift_cli.core.storage import Stash
from sift_cli.formats import FORMATS
from sift_cli.stash import reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.stash.grep import Grep, Row

    # A match's place among the matches, and its row with those of its context.
    Hit = tuple[int, list[Row]]

# The views of other types need a header, or count records from the start, and a part has neither.
_READABLE_IN_PART = ("code", "config", "text")
_GAP_TOKENS = 16
_LINE_CHARS, _CHARS_BEFORE_MATCH = 400, 120


def of_lines(stash: Stash, key: str, wanted: reading.LineRange | None, options: Options) -> Iterator[bytes]:
    original = reading.LineCounter(reading.as_utf8(reading.original(stash, key)))
    head = next(original, b"")
    chunks = chain([head], original)
    with Intake(spooler=stash.spool) as part:
        for chunk in reading.line_range(chunks, wanted) if wanted else chunks:
            part.add(chunk)
        before, total = wanted[0] - 1 if wanted else 0, original.total()
        if wanted and (before or (wanted[1] or total) < total):
            type = FORMATS.detect(next(decoded([head[: 4 * SAMPLE]]), ""))
            options = options.replace(type=type if type in _READABLE_IN_PART else FORMATS.default)
        yield from _view(part, options.replace(part_of=(key, before, total)), stash)


def of_value(stash: Stash, value: bytes, options: Options) -> Iterator[bytes]:
    """A value has lines and pointers of its own, so its view gets a key of its own."""
    return _view(Intake(value), options, stash)


def _view(part: Intake, options: Options, stash: Stash) -> Iterator[bytes]:
    """Without a query, all of it was asked for."""
    options = options.replace(may_go=NOISE if options.query else NOTHING, steps=[Step(["sift"], PRODUCT)])
    outcome = Pipeline(part, options, FORMATS, stash).run()
    if outcome.view is None:
        return part.chunks()
    spare = options.ceiling - outcome.tokens_out
    if outcome.type == FORMATS.default and not options.query and spare > options.ceiling / 2:
        # The view of a gap would be that gap again, so its first lines fill the budget.
        start = _first_lines(part, spare - _GAP_TOKENS)
        left = options.ceiling - tokens.estimate(decode(start))
        rest = options.replace(budget=int(left), type=outcome.type, may_go=NOISE)
        if view := Pipeline(part, rest, FORMATS, stash, len(start)).run().view:
            return iter([start + encode(view.text)])
    return iter([encode(outcome.view.text)])


def _first_lines(part: Intake, room: float) -> bytes:
    lines = []
    for line in next(part.chunks()).split(b"\n")[:-1]:
        if (room := room - tokens.estimate(decode(line)) - 1) < 0:
            break
        lines.append(line + b"\n")
    return b"".join(lines)


def of_matches(grep: Grep, blocks: Iterable[list[Row]], options: Options) -> bytes:
    """Those that suit the query come first, and then the first and the last."""
    room = options.ceiling - _GAP_TOKENS
    candidates, count = _candidates(
        _hits(blocks, grep.context), Query(options.query or ""), int(room) // 2 + 1
    )
    if not count:
        raise grep.no_match()
    whole = grep.written([row for _, rows in sorted(candidates.items()) for row in rows])
    if len(candidates) == count and tokens.estimate(whole) <= options.ceiling:
        return encode(whole)
    chosen: dict[int, list[Row]] = {}
    for place, rows in candidates.items():
        rows = [(number, _clipped(grep, text), matches) for number, text, matches in rows]
        alone = chosen and place - 1 not in chosen and place + 1 not in chosen
        room -= tokens.estimate(grep.written(rows)) + (_GAP_TOKENS if alone else 0)
        if room < 0:
            break
        chosen[place] = rows
    first, last = candidates[0][0][0], candidates[count - 1][-1][0]
    return encode(_with_gaps(grep, chosen, count, first, last))


def _hits(blocks: Iterable[list[Row]], context: int) -> Iterator[Hit]:
    place, matched = 0, None
    rows: list[Row] = []
    for row in chain.from_iterable(blocks):
        if matched is not None and (row[2] or row[0] > matched + context):
            yield place, rows
            place, rows, matched = place + 1, [], None
        rows.append(row)
        matched = row[0] if row[2] else matched
    if rows:
        yield place, rows


def _candidates(hits: Iterable[Hit], query: Query, most: int) -> tuple[dict[int, list[Row]], int]:
    """The few hits that might be shown, best first, and the count of all. Memory holds no others."""
    first: list[Hit] = []
    last: deque[Hit] = deque(maxlen=max(1, most))
    best: list[tuple[float, int, list[Row]]] = []
    lowest = float("inf")  # what every hit scores says nothing for any of them
    for place, rows in hits:
        (first if place < most or not place else last).append((place, rows))
        if query:
            text = "\n".join([text for _, text, _ in rows])
            score = len(query.exact_matches(text)) + (query.coverage(text) if query.terms else 0)
            lowest = min(lowest, score)
            (heapq.heappush if len(best) < most else heapq.heappushpop)(best, (score, -place, rows))
    ends = [*first, *last]
    by_turns = chain.from_iterable(zip(ends, reversed(ends), strict=True))
    ranked = [(-place, rows) for score, place, rows in sorted(best, reverse=True) if score > lowest]
    return dict(chain(ranked, by_turns)), ends[-1][0] + 1 if ends else 0


def _clipped(grep: Grep, text: str) -> str:
    if len(text) <= _LINE_CHARS:
        return text
    start = max(0, grep.start_in(text) - _CHARS_BEFORE_MATCH)
    return clipped(text, [(start, min(len(text), start + _LINE_CHARS))])


def _with_gaps(grep: Grep, chosen: dict[int, list[Row]], count: int, first: int, last: int) -> str:
    texts, shown, number = [], -1, first - 1  # the place and the line that were shown last
    for place, rows in [*sorted(chosen.items()), (count, [])]:
        if hidden := place - shown - 1:
            end = rows[0][0] - 1 if rows else last
            texts.append(
                f"[... {number + 1}:{end} omitted: {hidden} {'match' if hidden == 1 else 'matches'}]\n"
            )
        texts.append(grep.written(rows, 0 if hidden or not place else number))
        shown, number = place, rows[-1][0] if rows else last
    return "".join(texts)
