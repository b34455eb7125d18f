"""Make the view of some plans that stays under the ceilings."""

from __future__ import annotations

from collections.abc import Callable

from sift_cli.core import render
from sift_cli.core.options import Options
from sift_cli.core.plan import CONTROL, Plan
from sift_cli.core.select import Choice, choose
from sift_cli.core.source import encode
from sift_cli.core.tokens import Counter

_PIN_SHARE = 0.5  # of the budget, for pins other than `--keep`
_ESTIMATE_MARGIN = 0.95  # the estimate may be low
_MOST_NOTES = 0.4  # of a view that was cut to fit
_FULL_ENOUGH, _FULL = 0.93, 0.985  # a view that was cut to less tries once for more
_ROUNDS = 24


class View:
    def __init__(self, choices: list[Choice], footer: str, hint_file: str | None, count: Counter) -> None:
        self.choices = choices
        self.pieces = [piece for choice in choices for piece in render.pieces(choice, hint_file)]
        for plan in [choice.plan for choice in choices if choice.plan.remarks]:
            end = self.pieces[-1].end if self.pieces else plan.source.starts[-1]
            self.pieces.append(render.Piece(render.REWRITE, end, end, plan.remarks, "a remark", True))
        self.points_at = [earlier for choice in choices for earlier in choice.plan.points_at]
        self._count = count
        self._footer = footer
        self.write()

    def write(self) -> None:
        """Make the text of the pieces, again if they have changed."""
        self.lossy = any(piece.lossy for piece in self.pieces)
        self._body = render.view(self.pieces)
        self._body_tokens = self._count(self._body)
        self.sign(self._footer)

    def sign(self, footer: str) -> None:
        footer = footer if self.lossy else ""
        self.text = self._body + footer
        self.tokens = self._body_tokens + self._count(footer)


class Fitter:
    """Selection goes by an average cost per character, so the real count corrects it in rounds."""

    def __init__(
        self,
        plans: list[Plan],
        options: Options,
        tokens_per_char: float,
        make: Callable[[list[Choice]], View],
        input_fits: bool,
    ) -> None:
        self._plans = plans
        self._max_bytes = options.max_bytes
        self._tokens_per_char = tokens_per_char
        self._make = make
        # A view of input that fits is of use only if it is shorter, and then it fits too.
        margin = 1 if options.tokenizer else _ESTIMATE_MARGIN
        self._ceiling = float("inf") if input_fits else options.ceiling * margin
        self._was_cut = False
        # A CI runner's control lines are no part of the budget, but a host's cap knows nothing of that.
        has_controls = any(unit.tier == CONTROL for plan in plans for unit in plan.units)
        self._free = self._attempt(0).tokens if has_controls else 0

    def fit(self) -> View:
        view = self._shrink()
        wordy = [plan for plan in self._plans if plan.describe_briefly]
        if wordy and self._was_cut and _note_chars(view) > len(view.text) * _MOST_NOTES:
            for plan in wordy:
                plan.describe = plan.describe_briefly or plan.describe
            view = self._shrink()
        if self._fullness(view) > 1:  # with nothing else left, even the gaps' notes are too long
            for plan in self._plans:
                plan.breaks, plan.remarks, plan.describe = (), [], lambda a, b: ""
            view = self._shrink()
        return view

    def _attempt(self, room: float) -> View:
        pin_room = min(room, self._ceiling) * _PIN_SHARE
        return self._make(choose(self._plans, room, self._tokens_per_char, pin_room))

    def _fullness(self, view: View) -> float:
        size = len(encode(view.text)) / self._max_bytes if self._max_bytes else 0
        return max((view.tokens - self._free) / self._ceiling, size)

    def _shrink(self) -> View:
        # The first try is generous, so that a view that just fits isn't cut by a high estimate.
        room = self._ceiling * 1.25
        view = self._attempt(room)
        for number in range(_ROUNDS):
            if (excess := self._fullness(view)) <= 1 or room <= 0:
                break
            self._was_cut = True
            room = min(room, (view.tokens - self._free) * 1.1) / excess * (0.99 - 0.02 * number) - 2
            view = self._attempt(room)
        if self._was_cut and room > 0 and 0 < (fullness := self._fullness(view)) < _FULL_ENOUGH:
            fuller = self._attempt(room * _FULL / fullness)
            return fuller if self._fullness(fuller) <= 1 else view
        return view


def _note_chars(view: View) -> int:
    return sum([len(piece.lines[0]) for piece in view.pieces if piece.kind == render.GAP and piece.lines])
