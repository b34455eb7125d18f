"""`--explain`: the whole input, with what the view keeps, what it drops, and why."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, zip_longest

from sift_cli.cli.screen import BOLD, CYAN, DIM, GREEN, Screen, printable
from sift_cli.core.fit import View
from sift_cli.core.pipeline import Outcome
from sift_cli.core.render import GAP, KEEP, REWRITE, Piece
from sift_cli.core.source import decoded

_REASON_WIDTH = 26
_KEPT, _DROPPED, _REPLACED, _SHOWN = "+", "-", "~", ">"
_LEGEND = f"{_KEPT} kept   {_DROPPED} dropped   {_SHOWN} sift's layout of the lines marked {_REPLACED}"
_STYLES = {_KEPT: BOLD, _DROPPED: DIM, _REPLACED: DIM, _SHOWN: BOLD}

Row = tuple[str, int | str, str]  # a sign, a line number and the text


class Explanation(Screen):
    """Every input of one command, in one pager."""

    def head(self, text: str) -> None:
        self.write(printable(text))

    def show(self, outcome: Outcome, original: Iterator[bytes]) -> None:
        _explain(self, outcome, original)


def _explain(screen: Screen, outcome: Outcome, original: Iterator[bytes]) -> None:
    screen.write(screen.styled(printable(_headline(outcome)), BOLD) + "\n")
    if outcome.type == "binary" or not outcome.tokens_in:
        return
    lines = _lines(original)
    if outcome.view is None:
        whole = ((_KEPT, number, line) for number, line in enumerate(lines, 1))
        runs: Iterable[tuple[str, Iterator[Row]]] = [("kept: passes through", whole)]
    else:
        if outcome.stash_key:
            screen.write(f"The original is in the stash, under {outcome.stash_key}.\n")
        runs = _runs(outcome.view, lines)
    screen.write(f"{_LEGEND}\n\n")
    digits = max(5, len(str(outcome.view.pieces[-1].end))) if outcome.view else 5
    drawn = chain.from_iterable(_drawn(screen, reason, rows, digits) for reason, rows in runs)
    while batch := "".join(islice(drawn, 500)):
        screen.write(batch)


def _headline(outcome: Outcome) -> str:
    if outcome.view is None:
        return f"{outcome.type}: the input passes through unchanged: {outcome.reason}."
    counts = dict.fromkeys(("kept", "rewritten", "dropped"), 0)
    for piece in outcome.view.pieces:
        counts[_fate(piece)] += piece.end - piece.start
    fates = ", ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)
    tokens = f"{outcome.tokens_in:,} -> {outcome.tokens_out:,} tokens"
    total = sum(counts.values())
    return f"{outcome.type}: {total:,} {'line' if total == 1 else 'lines'}: {fates}; {tokens}."


def _fate(piece: Piece) -> str:
    if piece.kind == REWRITE and len(piece.lines) != piece.end - piece.start:
        return "rewritten"
    return "dropped" if piece.kind == GAP else "kept"


def _lines(chunks: Iterator[bytes]) -> Iterator[str]:
    unfinished: list[str] = []
    for text in decoded(chunks):
        *ended, rest = text.split("\n")
        if ended:
            ended[0] = "".join([*unfinished, ended[0]])
            unfinished = []
        yield from (printable(line.rstrip("\r")) for line in ended)
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield printable(last.rstrip("\r"))


def _runs(view: View, lines: Iterator[str]) -> Iterator[tuple[str, Iterator[Row]]]:
    """Neighbours with one reason are one run. A blank line that goes without a marker doesn't end it."""
    reason = ""

    def reason_of(piece: Piece) -> str:
        nonlocal reason
        if piece.lines or not reason:
            reason = f"{_fate(piece)}: {piece.why}"
        return reason

    for why, pieces in groupby(view.pieces, reason_of):
        yield why, chain.from_iterable(_rows(piece, lines) for piece in pieces)


def _rows(piece: Piece, lines: Iterator[str]) -> Iterator[Row]:
    covered: Iterator[tuple[int, str]] = zip(range(piece.start + 1, piece.end + 1), lines, strict=False)
    if piece.kind == GAP:
        yield from ((_DROPPED, number, line) for number, line in covered)
        return
    shown = [printable(line) for line in "\n".join(piece.lines).split("\n")] if piece.lines else []
    if len(shown) == piece.end - piece.start == 1:
        number, line = next(covered)
        # A line that only lost its colour, a redraw or a runner's timestamp needn't be shown twice.
        if line == shown[0] or (piece.kind == KEEP and line.endswith(shown[0])):
            yield _KEPT, number, line
            return
        covered = iter([(number, line)])
    yield from ((_SHOWN, "", line) for line in shown)
    yield from ((_REPLACED, number, line) for number, line in covered)


def _drawn(screen: Screen, reason: str, rows: Iterator[Row], digits: int) -> Iterator[str]:
    words = textwrap.wrap(printable(reason), _REASON_WIDTH, subsequent_indent="  ")
    colour = CYAN if reason.startswith("dropped") else GREEN
    for part, row in zip_longest(words, rows):
        margin = screen.styled(part or "", colour) + " " * (_REASON_WIDTH - len(part or ""))
        if row is None:
            yield margin.rstrip() + "\n"
        else:
            sign, number, text = row
            yield f"{margin} {screen.styled(f'{number:>{digits}} {sign} {text}'.rstrip(), _STYLES[sign])}\n"
