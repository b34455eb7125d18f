"""Make the view of some plans that stays under the ceilings."""

from __future__ import annotations

from sift_cli.core import render
from sift_cli.core.options import Options
from sift_cli.core.plan import PIN, Plan
from sift_cli.core.select import GAP_TOKENS, Choice, choose
from sift_cli.core.source import encode
from sift_cli.core.tokens import Counter

_UNLIMITED = float("inf")


class View:
    def __init__(self, choices: list[Choice], footer: str, hint_file: str | None, count: Counter) -> None:
        self.pieces = [piece for choice in choices for piece in render.pieces(choice, hint_file)]
        self.lossy = any(piece.lossy for piece in self.pieces)
        self.text = render.view(self.pieces) + (footer if self.lossy else "")
        self.tokens = count(self.text)


def fit(
    plans: list[Plan],
    options: Options,
    tokens_per_char: float,
    footer: str,
    hint_file: str | None,
    count: Counter,
) -> View:
    """Selection goes by an average cost per character, so the real count corrects it in rounds."""
    pin_tokens = _pin_tokens(plans, tokens_per_char)
    ceiling = options.ceiling
    pins_are_free = options.budget is None
    if pins_are_free and pin_tokens > ceiling * 0.75:
        ceiling = pin_tokens + ceiling * 0.5
    elif options.budget and not options.tokenizer:
        ceiling *= 0.95  # the estimate may be low, and this ceiling was asked for

    def attempt(room: float) -> tuple[View, float]:
        # Pins that can't all fit leave half of the room to the ending and the names.
        pin_room = _UNLIMITED if pins_are_free else room if pin_tokens <= room else room / 2
        view = View(choose(plans, room, tokens_per_char, pin_room), footer, hint_file, count)
        size = len(encode(view.text)) / options.max_bytes if options.max_bytes else 0
        return view, max(view.tokens / ceiling, size)

    # The first try is generous, so that a view that just fits isn't cut by a high estimate.
    room = ceiling * 1.25
    view, fullness = attempt(room)
    if fullness > 1 and options.max_bytes and len(encode(view.text)) > options.max_bytes:
        pins_are_free = False
    for number in range(24):
        if fullness <= 1 or room <= 0:
            break
        room = min(room, view.tokens * 1.1) / fullness * (0.99 - 0.02 * number) - 2
        view, fullness = attempt(room)
    if fullness > 1 and room <= 0:
        # With nothing else left, even the gaps' notes are too long.
        for plan in plans:
            plan.breaks, plan.describe = (), lambda a, b: ""
        view = attempt(max(0, ceiling - count(footer) - 3 * GAP_TOKENS))[0]
        view = (
            view
            if view.tokens <= ceiling and len(encode(view.text)) <= (options.max_bytes or _UNLIMITED)
            else attempt(0)[0]
        )
    return view


def _pin_tokens(plans: list[Plan], tokens_per_char: float) -> float:
    total = 0.0
    for plan in plans:
        choice = Choice(plan, tokens_per_char)
        total += sum([choice.take(unit, _UNLIMITED) or 0 for unit in plan.units if unit.tier == PIN])
    return total
