"""Put the rules under one heading, errors first, and say which rows claim the budget first."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.plan import BODY, EXTRA, NAME, Job, Plan, Unit
from sift_cli.formats.findings.cuts import shorten
from sift_cli.formats.findings.finding import ERROR, UNRATED, Finding
from sift_cli.formats.findings.rules import Rule, rules_of
from sift_cli.formats.findings.writing import Passage, Writer

_EXAMPLE_ROWS = 30
_SHORTEST_FOLDER, _FAR_DOWN = 4, 24  # characters
_FEW = 40
_SOURCE_ROOTS = ("/src/", "/lib/", "/test/", "/tests/")
_OUTSIDER = 3  # a path outside the shared folder is harder to read among short ones
# Scores below any of the log's own, so that no flood crowds out a crash. Errors come before warnings.
_FIRST, _STEP = -1000, 1000
_EXAMPLE, _PLACES = 0, 1
_RANKED = 12  # examples
_ROWS_BEFORE_WARNINGS = 10  # of an error's places; then each kind of warning is named before the rest


class Layout:
    """`size` is the tokens of the findings as they were printed. `counts` has the findings in each row."""

    def __init__(self, log: Plan, findings: list[Finding], size: int, job: Job) -> None:
        self._folder = _shared_folder(findings)
        # A header's findings come again for each file that includes it, and a build's for each target.
        distinct = {
            (each.path, each.position, each.title, each.is_wanted, *each.message): each
            for each in reversed(findings)
        }
        rules = rules_of(
            sorted(distinct.values(), key=lambda each: each.head), lambda each: " ".join(each.gist())
        )
        self._has_repeats = len(distinct) < len(findings)
        levels = Counter([finding.level for finding in findings])
        self._writers = [Writer(rule, log.rows, self._folder_for(rule, levels)) for rule in rules]
        self._writers.sort(key=lambda writer: (writer.first.level, writer.first.head))
        self.tokens = shorten(self._writers, size, job)
        self.rows, self.counts = [self._heading(log, findings)], [0]
        self.units = [Unit((0,), NAME, "heads the findings")]
        self._examples: dict[int, list[int]] = {}  # by the log's row
        for writer in self._writers:
            for passage in writer.text.passages:
                self._add(passage)
        self._rank_as_the_log_did(log)

    def _folder_for(self, rule: Rule, levels: Counter[int]) -> str:
        """A few findings, or a few errors among many, are each opened, so their paths stay usable."""
        is_error = next(iter(rule.values()))[0].level == ERROR
        are_few = (levels[ERROR] if is_error else levels.total()) < _FEW
        is_short = len(self._folder) < _FAR_DOWN and not self._folder.startswith("/")
        return "" if are_few and is_short else self._folder

    def _heading(self, log: Plan, findings: list[Finding]) -> str:
        noun = "findings" if findings[0].title is None else "failures"
        lines = f"{log.starts[findings[0].start] + 1}:{log.starts[findings[-1].end]}"
        remarks = [f"{len(findings)} {noun} from lines {lines}, grouped by message"]
        if any(writer.text.uses_folder for writer in self._writers):
            remarks.append(f"short paths are in {self._folder}")
        omitted = {each for writer in self._writers for each in writer.text.omitted}
        if omitted := omitted | ({"repeats"} if self._has_repeats else set()):
            remarks.append(f"some {', '.join(sorted(omitted))} omitted")
        return f"[... {'; '.join(remarks)}]"

    def _add(self, passage: Passage) -> None:
        first = passage.first
        example = range(len(self.rows), len(self.rows) + len(passage.example))
        self.rows += passage.example
        self.counts += [1] + [0] * (len(example) - 1)
        head = list(example[:_EXAMPLE_ROWS])  # without which its other places would mean nothing
        self._choose(head, first, _EXAMPLE, 0)
        if len(self._examples) < _RANKED:
            self._examples[first.head] = head
        self.units.append(Unit(example[_EXAMPLE_ROWS:], EXTRA, "the rest of a finding"))
        if first.is_wanted:
            self.units.append(Unit(head, NAME, "a finding that was asked for"))
        others = sum([count for _, count in passage.places])
        for index, (text, count) in enumerate(passage.places):
            row = len(self.rows)
            self.rows.append(text)
            self.counts.append(count)
            head = head if index else [*head, row]
            self._choose([*head, row], first, _PLACES, index + others / 1e6)

    def _rank_as_the_log_did(self, log: Plan) -> None:
        """The first examples compete with the log's other lines as they would have in their places."""
        for unit in log.units:
            for row in self._examples.keys() & unit.rows if unit.tier <= BODY else ():
                self.units.append(Unit(self._examples[row], max(NAME, unit.tier), "a finding", unit.score))

    def _choose(self, rows: list[int], finding: Finding, part: int, rank: float) -> None:
        stage = part if finding.level <= UNRATED else part + 1
        if part == _EXAMPLE and finding.level > UNRATED:
            rank = _ROWS_BEFORE_WARNINGS
        self.units.append(Unit(rows, BODY, "a finding", _FIRST - _STEP * stage - min(rank, _STEP - 1)))


def _shared_folder(findings: list[Finding]) -> str:
    """The folder that saves most. A path outside it must be one that nobody would look for within."""
    paths = Counter([finding.path for finding in findings])
    commonest = paths.most_common(1)[0][0]
    best, saved = "", 0
    for end in [at + 1 for at, sign in enumerate(commonest) if sign in "/\\"]:
        folder = commonest[:end]
        outside = [path for path in paths if not path.startswith(folder)]
        saves = end * (len(findings) - _OUTSIDER * sum(map(paths.__getitem__, outside)))
        if saves > saved and all(each.startswith(("/", "...", "<")) or folder in each for each in outside):
            best, saved = folder, saves
    # Where a project starts is unknown, but seldom in the very folder that has its files.
    if best.startswith("/") and any("/" not in path.removeprefix(best) for path in paths):
        best = best[: best.rfind("/", 0, -1) + 1]
    if best.startswith("/") and best.endswith(_SOURCE_ROOTS):
        best = best[: best.rfind("/", 0, -1) + 1]
    return best if len(best) >= _SHORTEST_FOLDER else ""
