"""Make the view of some plans that stays under the ceilings."""

from __future__ import annotations

from collections.abc import Callable

from sift_cli.core import render
from sift_cli.core.options import Options
from sift_cli.core.plan import PIN, Plan
from sift_cli.core.select import Choice, choose
from sift_cli.core.source import encode
from sift_cli.core.tokens import Counter

_UNLIMITED = float("inf")


class View:
    def __init__(self, choices: list[Choice], footer: str, hint_file: str | None, count: Counter) -> None:
        self.choices = choices
        self.pieces = [piece for choice in choices for piece in render.pieces(choice, hint_file)]
        self.lossy = any(piece.lossy for piece in self.pieces)
        self._count = count
        self._body = render.view(self.pieces)
        self._body_tokens = count(self._body)
        self.sign(footer if self.lossy else "")

    def sign(self, footer: str) -> None:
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
    ) -> None:
        self._plans = plans
        self._options = options
        self._tokens_per_char = tokens_per_char
        self._make = make
        self._was_cut = False
        self._ceiling = options.ceiling * (1 if options.tokenizer else 0.95)  # the estimate may be low
        self._pin_tokens = _pin_tokens(plans, tokens_per_char)

    def fit(self) -> View:
        view = self._fit()
        wordy = [plan for plan in self._plans if plan.describe_briefly]
        notes = sum(
            [len(piece.lines[0]) for piece in view.pieces if piece.kind == render.GAP and piece.lines]
        )
        if not (wordy and self._was_cut and notes > len(view.text) * 0.4):
            return view
        for plan in wordy:
            plan.describe = plan.describe_briefly or plan.describe
        return self._fit()

    def _fit(self) -> View:
        options = self._options
        pin_bytes = self._pin_tokens / self._tokens_per_char
        if options.budget is None and pin_bytes < (options.max_bytes or _UNLIMITED) * 0.75:
            view = self._beside_all_pins()
            if self._size(view) <= 1:
                return view
        ceiling = self._ceiling

        def fullness(view: View) -> float:
            return max(view.tokens / ceiling, self._size(view))

        view = self._shrink(ceiling, self._within, fullness)
        if fullness(view) > 1:  # with nothing else left, even the gaps' notes are too long
            for plan in self._plans:
                plan.breaks, plan.describe = (), lambda a, b: ""
            view = self._shrink(ceiling, self._within, fullness)
        return view

    def _beside_all_pins(self) -> View:
        """Under the default budget every pin stays. Where they fill it, the rest still gets half."""
        ceiling, pins, taken = self._ceiling, 0.0, 0

        def attempt(room: float) -> View:
            return self._make(choose(self._plans, room + pins, self._tokens_per_char, _UNLIMITED))

        if self._pin_tokens > ceiling * 0.75:
            taken = attempt(0).tokens
            ceiling, pins = ceiling / 2, self._pin_tokens
        return self._shrink(
            ceiling, attempt, lambda view: max((view.tokens - taken) / ceiling, self._size(view)), taken
        )

    def _within(self, room: float) -> View:
        """Pins that can't all fit leave half of the room to the ending and the names."""
        pin_room = room if self._pin_tokens <= room else room / 2
        return self._make(choose(self._plans, room, self._tokens_per_char, pin_room))

    def _size(self, view: View) -> float:
        return len(encode(view.text)) / self._options.max_bytes if self._options.max_bytes else 0

    def _shrink(
        self,
        ceiling: float,
        attempt: Callable[[float], View],
        fullness: Callable[[View], float],
        taken: int = 0,
    ) -> View:
        # The first try is generous, so that a view that just fits isn't cut by a high estimate.
        room = ceiling * 1.25
        view = attempt(room)
        for number in range(24):
            if (excess := fullness(view)) <= 1 or room <= 0:
                break
            self._was_cut = True
            room = min(room, (view.tokens - taken) * 1.1) / excess * (0.99 - 0.02 * number) - 2
            view = attempt(room)
        return view


def _pin_tokens(plans: list[Plan], tokens_per_char: float) -> float:
    total = 0.0
    for plan in plans:
        choice = Choice(plan, tokens_per_char)
        total += sum([choice.take(unit, _UNLIMITED) or 0 for unit in plan.units if unit.tier == PIN])
    return total
