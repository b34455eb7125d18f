"""Text that the reader already has, and how a plan leaves out rows because of it."""

from __future__ import annotations

from sift_cli.core.source import decoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Container, Iterable, Sequence

    from sift_cli.core.plan import Plan


class Earlier:
    """`name` tells the reader where the `text` is. If that is the view of a run, `original` is its output.

    A text may be given in chunks of UTF-8, since a large log is never decoded.
    """

    __slots__ = ("_name", "_text", "failed", "may_fork", "original")

    def __init__(
        self,
        name: str | Callable[[], str],
        text: str | list[bytes],
        original: str | None = None,
        failed: bool = False,
    ) -> None:
        self._name = name  # of many texts, few are ever named
        self._text = text
        self.original = original
        self.failed = failed  # it exited with an error; otherwise the text must tell
        self.may_fork = False  # a copy of this process may read it

    @property
    def name(self) -> str:
        return self._name if isinstance(self._name, str) else self._name()

    @property
    def text(self) -> str:
        if not isinstance(self._text, str):
            self._text = "".join(decoded(self._text))
        return self._text

    @property
    def chunks(self) -> Sequence[bytes | str]:
        return [self._text] if isinstance(self._text, str) else self._text


class _Either:
    def __init__(self, first: Container[int], second: Container[int]) -> None:
        self._first, self._second = first, second

    def __contains__(self, row: object) -> bool:
        return row in self._first or row in self._second


def leave_out(
    plan: Plan,
    rows: Collection[int],
    note: Callable[[int, int], str | None],
    lowest_tier: int,
    breaks: Iterable[int] = (),
) -> None:
    """Take `rows` out of every unit from `lowest_tier` on. A gap without a `note` keeps its format's."""
    for unit in plan.units:
        if unit.tier >= lowest_tier and any(map(rows.__contains__, unit.rows)):
            if unit.rows[-1] in rows:
                unit.spans = None
            unit.rows = [row for row in unit.rows if row not in rows]
    plan.units = [unit for unit in plan.units if unit.rows]
    plan.breaks = _Either(set(breaks), plan.breaks)

    def before(describe: Callable[[int, int], str]) -> Callable[[int, int], str]:
        return lambda start, end: note(start, end) or describe(start, end)

    plan.describe = before(plan.describe)
    plan.describe_briefly = plan.describe_briefly and before(plan.describe_briefly)


def listed(names: list[str], room: float, separator: str = ", ") -> str:
    """As many of the names as fit in `room` characters, each once."""
    counts = dict.fromkeys(names, 0)
    for name in names:
        counts[name] += 1
    shown, left = [], len(names)
    for name, count in counts.items():
        if (room := room - len(name) - len(separator)) < 0:
            break
        shown.append(name if count == 1 else f"{name} ({count} times)")
        left -= count
    return separator.join([*shown, f"{left} more"] if left else shown)


def no_longer_appear(names: list[str], earlier: Earlier, room: float, separator: str = ", ") -> list[str]:
    """The remark on what is gone, if anything is. Why it is gone, sift can't know."""
    verb = "appears" if len(names) == 1 else "appear"
    start = f"[... {len(names)} from {earlier.name} no longer {verb}"
    return [f"{start}: {listed(names, room, separator)}]"] if names else []
