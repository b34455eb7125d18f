"""What a caller can ask of one view."""

from __future__ import annotations

from sift_cli.core.errors import SiftError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Sequence

    from sift_cli.core.earlier import Earlier
    from sift_cli.core.origin import Step

DEFAULT_BUDGET = 8000
# What may go from input that fits the budget, from least to most: nothing of a deliberate read; in a request,
# what the reader has seen of one; noise, where nobody asked for a shorter view; or what a format chooses.
NOTHING, SEEN, NOISE, UNCHOSEN = range(4)


class Options:
    """A plain class, since `dataclasses` takes as long to import as Python takes to start."""

    def __init__(
        self,
        *,
        query: str | None = None,
        type: str | None = None,
        path: str | None = None,
        budget: int | None = None,
        keep: Sequence[str] = (),
        lossless: bool = False,
        file_hints: bool = False,
        tokenizer: str | None = None,
        max_bytes: int | None = None,
        may_go: int = UNCHOSEN,
        status: int | None = None,
        program: str | None = None,
        host_keeps: int | None = None,
        steps: Sequence[Step] = (),
        guessed_query: str | None = None,
        since: Earlier | None = None,
        seen: Sequence[Earlier] = (),
        part_of: tuple[str, int, int] | None = None,
    ) -> None:
        if budget is not None and budget < 0:
            raise SiftError("the budget can't be negative; 0 means none")
        self.query = query
        self.type = type
        self.path = path
        self.budget = budget  # None is the default ceiling; 0 is no ceiling
        self.keep = [user_pattern(text, "--keep") for text in ([keep] if isinstance(keep, str) else keep)]
        self.lossless = lossless
        self.file_hints = file_hints
        self.tokenizer = tokenizer
        self.max_bytes = max_bytes  # a host's size cap, in UTF-8
        self.may_go = may_go
        self.status = status  # the exit status of the command that wrote the input
        self.program = program  # that command's program, or a tool's name, for `sift stats`
        self.host_keeps = host_keeps  # bytes that the host would have shown without sift, likewise
        self.steps = steps  # of the command line that wrote the input
        self.guessed_query = guessed_query  # it only orders what stays when something must go
        self.since = since  # the reader knows this output, and wants what differs
        self.seen = seen  # texts that the reader can look back at
        self.part_of = part_of  # a stored original's key, its lines before the input, and all its lines

    def replace(self, **changes: object) -> Options:
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"no option is named {min(unknown)!r}")
        changed = Options()
        vars(changed).update(vars(self), **changes)
        return changed

    @property
    def careful(self) -> bool:
        """Nobody asked for a shorter view, as under `run`, hooks and requests."""
        return self.may_go <= NOISE

    @property
    def is_read(self) -> bool:
        return self.may_go <= SEEN

    @property
    def ceiling(self) -> float:
        if self.lossless or self.budget == 0:
            return float("inf")
        return self.budget or DEFAULT_BUDGET


def user_pattern(text: str, option: str) -> re.Pattern[str]:
    import re  # a command with little output never needs it

    from sift_cli.core.pattern_size import refuse_huge

    try:
        pattern = re.compile(text, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise SiftError(f"{option} {text!r} is not a valid regular expression: {error}") from None
    refuse_huge(text, option)
    return pattern
