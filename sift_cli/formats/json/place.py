"""Where a value stands in the document, and how much of the view it may take."""

from __future__ import annotations

from sift_cli.core.plan import PIN
from sift_cli.formats.json.pinned import Pinned
from sift_cli.formats.json.pointer import below
from sift_cli.formats.shared.records.choose import PINNED, WANTED, Reason

CHARS_PER_TOKEN = 3.3


class Place:
    """`room` is in tokens, and `chars` is for each long string. `pinned` is None without a pin."""

    __slots__ = ("chars", "depth", "pinned", "pointer", "reason", "room")

    def __init__(
        self, pointer: str, room: float, chars: float, reason: Reason, pinned: Pinned | None, depth: int = 0
    ) -> None:
        self.pointer = pointer
        self.room = room
        self.chars = min(chars, room * CHARS_PER_TOKEN)
        self.reason = reason
        self.pinned = pinned
        self.depth = depth

    def child(
        self,
        step: str | int,
        position: int,
        reason: Reason | None = None,
        room: float | None = None,
        chars: float | None = None,
    ) -> Place:
        """A child ranks just under its parent, unless it is wanted in its own right."""
        pinned = self.pinned.get(position) if self.pinned else None
        own = Reason(WANTED + 1, "beside a pin") if self.reason.tier == PIN else self.reason
        if pinned is not None:
            reason = PINNED
        elif reason is None or own.score <= reason.score < WANTED:
            reason = Reason(own.score - 0.02, own.why)
        return Place(
            below(self.pointer, step),
            self.room if room is None else room,
            self.chars if chars is None else chars,
            reason,
            pinned,
            self.depth + 1,
        )
