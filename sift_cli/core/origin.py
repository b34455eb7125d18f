"""What a command line says about its output. The core gets it as data; `commandline/` works it out."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# What the command was run to show, a log of work that it did, or either.
PRODUCT, BY_PRODUCT, UNKNOWN = "product", "by-product", "unknown"


class Step:
    """One pipeline of a line that may print. `argv` is its first command, without wrappers."""

    def __init__(
        self,
        argv: Sequence[str],
        role: str = UNKNOWN,
        *,
        type: str | None = None,
        path: str | None = None,
        text: str | None = None,
        most_lines: int | None = None,
        narrowed: bool = False,
        of_log: bool = False,
    ) -> None:
        self.argv = argv
        self.role = role
        self.type = type  # the content type that it prints, where that is sure
        self.path = path  # the one file that it prints
        self.text = text  # all that it prints, as for `echo ---`
        self.most_lines = most_lines  # as set by `head` or `tail`
        self.narrowed = narrowed  # the caller chose its lines, as with `| grep`
        self.of_log = of_log  # it chose them from a by-product


def role_of(steps: Sequence[Step]) -> str:
    """The role that all the steps share. A heading from `echo` has none of its own."""
    roles = {step.role for step in steps if step.text is None}
    return roles.pop() if len(roles) == 1 else UNKNOWN
