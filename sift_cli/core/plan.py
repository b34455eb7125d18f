"""The contract between a format and the core.

A format lays its input out as `rows` and says, in `units`, which rows are worth showing. The core
adds the pins, fits the units to the budget, and marks every other row as a gap.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from sift_cli.core.earlier import Earlier
from sift_cli.core.options import Options
from sift_cli.core.origin import role_of
from sift_cli.core.ranking import Query
from sift_cli.core.source import Source

Span = tuple[int, int]

# Tiers, in the order that they claim the budget. EXTRA units fill only their plan's allowance.
# The core adds the outer two: a CI runner's control lines, and whatever else there is room for.
CONTROL, PIN, ENDING, NAME, BODY, EXTRA, FILL = range(-1, 6)

SMALL_TOKENS, _SMALL_ASKED_TOKENS = 1000, 400


class Unit:
    """Rows that are shown together or not at all. Units may overlap.

    Within a tier the higher score goes first, and then the earlier unit. `spans` narrows the unit's
    last row to those character ranges. `why` is what `--explain` tells people.
    """

    __slots__ = ("rows", "score", "spans", "tier", "why")

    def __init__(
        self, rows: Sequence[int], tier: int, why: str, score: float = 0, spans: list[Span] | None = None
    ) -> None:
        self.rows = rows
        self.tier = tier
        self.why = why
        self.score = score
        self.spans = spans


class Failure:
    """A failing test, an error or a finding. The row `head` names it, and `rows` are all of its report."""

    __slots__ = ("head", "name", "rows")

    def __init__(self, name: str, head: int, rows: Sequence[int]) -> None:
        self.name = name
        self.head = head
        self.rows = rows


class Job:
    """What a format may know besides its source."""

    def __init__(self, options: Options, tokens: int, fits: bool) -> None:
        # A guessed query may order what stays, but never narrow a view.
        self.guessed = not options.query and bool(options.guessed_query)
        self.query = Query((options.guessed_query if self.guessed else options.query) or "")
        self.careful = options.careful
        # What the command was run to show loses nothing but its `routine` rows.
        self.whole = options.careful and fits and not options.query
        self.path = options.path
        self.steps = options.steps  # of the command line that wrote the input, if that is known
        self.role = role_of(options.steps)
        self.comparing = options.since is not None  # then `Plan.failures` need rows of their own
        self.needs_failures = self.comparing or bool(options.seen)  # otherwise nothing reads them
        self.printed = ""  # the start of the input, if it went out live before the source
        self.type_given = options.type is not None
        self.keep = options.keep
        self.status = options.status
        self.lossless = options.lossless  # a lossy plan is of no use
        self.budget = options.ceiling  # may be infinite
        self.tokens = tokens  # of the whole input
        self.is_part = False  # of compound output, whose query may be about another part

    @property
    def is_small(self) -> bool:
        """Whether the input is too short to lose any but routine rows. A query is a reason to lose more."""
        return self.tokens < (_SMALL_ASKED_TOKENS if self.asks_one_thing else SMALL_TOKENS)

    @property
    def asks_one_thing(self) -> bool:
        """Whether a query was given, and is surely about this input, though not about all of it."""
        return bool(self.query) and not (self.guessed or self.query.is_wide or self.is_part)

    def replace(self, **changes: object) -> Job:
        job = Job.__new__(Job)
        vars(job).update(vars(self), **changes)
        return job

    def without_loss(self) -> Job:
        return self.replace(lossless=True)


class Plan:
    """One format's layout of one source. Set the attributes that differ from the defaults.

    There are three ways to relate rows to input lines:
    - `Plan(source)`, or with `rows` of the same length: row i shows line i.
    - `rows` and `starts`: row i covers input lines `starts[i]` up to `starts[i + 1]`, in the
      numbering of `source.starts`. A heading covers none; a record or a summary may cover many.
    - `rows` and `free=True`: a new layout. Its gaps have no line range, only what `describe` says.
    """

    def __init__(
        self,
        source: Source,
        rows: list[str] | None = None,
        starts: Sequence[int] | None = None,
        *,
        free: bool = False,
    ) -> None:
        self.source = source
        self.rows = source.lines if rows is None else rows
        self.starts = source.starts if starts is None else starts
        self.free = free
        self.line_for_line = starts is None and not free
        self.units: list[Unit] = []
        # The rows themselves leave something out, so even all of them need the stash.
        self.lossy = False
        # The rows are the visible part of the source, and what they leave out pins nothing.
        self.extracted = False
        # Rows that stand for input that wasn't laid out. They are always part of a gap.
        self.holes: set[int] = set(source.holes) if self.line_for_line else set()
        # The holes that another plan of the view shows. A gap of only these needs no marker.
        self.moved: Container[int] = ()
        # Known noise: the only rows that a short input may lose, or a product that `job.whole` protects.
        self.routine: Container[int] = ()
        # The input is a log of work, so its units decide even under `job.whole`.
        self.by_product = False
        # What `lossy` rows leave out is noise that the format can name, such as a page's scripts.
        self.lost_only_noise = False
        # What `--since` compares between two runs.
        self.failures: list[Failure] = []
        # It has findings enough for its format to group them, were they not being compared.
        self.could_group = False
        # The log itself says that the run as a whole failed.
        self.failed = False
        # Lines of sift's own after the rows, and the earlier texts that the gaps' notes point at.
        self.remarks: list[str] = []
        self.points_at: list[Earlier] = []
        # Tokens that EXTRA units may use.
        self.allowance: float = 0
        # Longer rows are clipped around their pins and their units' spans. 0 clips only to fit.
        self.width = 0
        # Runs of blank lines and rulers go without a marker.
        self.squeeze = False
        # A gap is split before each of these rows, so that its note is about one thing.
        self.breaks: Container[int] = ()
        # What is in the omitted rows from a up to b: "208 passed".
        self.describe: Callable[[int, int], str] = lambda a, b: ""
        # A shorter form, for when the notes would crowd out the text.
        self.describe_briefly: Callable[[int, int], str] | None = None
        # The option of `sift retrieve` that the footer offers.
        self.selector = "--lines A:B"
        # In source code, a gap is indented and stands between these comment signs.
        self.comment: tuple[str, str] | None = None

    @property
    def omits(self) -> bool:
        """Whether even all of the rows would leave something out."""
        return self.lossy or bool(self.holes)

    @property
    def loses_content(self) -> bool:
        """Whether that is more than known noise."""
        return self.omits and not (self.lost_only_noise or self.by_product)
