"""Choose what to show of a diff: every file's name, and the changes with a line of context."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from os.path import commonprefix

from sift_cli.core.pins import around
from sift_cli.core.plan import BODY, EXTRA, NAME, Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.diff import locks, whitespace
from sift_cli.formats.diff.frame import SUMMARISED, Frame
from sift_cli.formats.diff.parse import File, Hunk
from sift_cli.formats.shared import paths
from sift_cli.formats.shared.sparse import Place, places, uncoloured
from sift_cli.formats.shared.stretches import stretches

_ABOUT_SPACING = ("whitespace", "white space", "indent", "trailing", "line end", "crlf")
_WEIGHTS = {paths.SOURCE: 0.0, paths.TEST: -2.0, paths.DOCS: -2.5, paths.GENERATED: -9.0, paths.LOCK: -9.0}
_SMALL_CHANGES_TOKENS = 250  # of generated and lock files, shown anyway
_WIDTH = 1000
_MOST_NOTABLE = 200
_SHORT_HUNK = 24  # lines
_ASKED_FOR = 0.8  # of the best match
_ONE_CHANGE = 1200  # tokens; all of a shorter diff is likely to be about one thing
_MOST_NARROWED = 40_000  # lines


def lay_out(source: Source, job: Job) -> Plan:
    if source.text.startswith("\x1b["):
        source = uncoloured(source)
    return Plan(source) if job.lossless else _Layout(source, job).plan()


class _Layout(Frame):
    def __init__(self, source: Source, job: Job) -> None:
        super().__init__(source, job)
        self.examined: set[Hunk] = set()

    def plan(self) -> Plan:
        if self.job.whole:
            self._want_all_but_noise()
        else:
            self.about = self._lines_asked_about()
            self._want_names()
            self._want_others()
            self._want_ending()
            self._want_changes(self.files)
        plan = self.sparse.plan(self._anchors, self._describe, self.lines.__getitem__)
        plan.lost_only_noise = self.job.whole
        plan.width = _WIDTH if self.crowded else 0
        plan.allowance = _SMALL_CHANGES_TOKENS
        return plan

    def _want_all_but_noise(self) -> None:
        """Only lock files and generated files are summarised, unless the command names them."""
        named = {word.rpartition("/")[2] for step in self.job.steps for word in step.argv[1:]}
        noise = [file for file in self.files if self.roles[file] in SUMMARISED]
        noise = [file for file in noise if named.isdisjoint(file.path.split("/")) and not self.job.path]
        for file in set(self.files).difference(noise):
            self.headings[file] = []  # its own header stays
        starts, ends = [0, *(file.end for file in noise)], [*(file.start for file in noise), len(self.lines)]
        for lines in chain.from_iterable(map(stretches, starts, ends)):
            self.sparse.want(places(lines), NAME, "what was asked for")
        for file in noise:
            self.sparse.want(self._heading(file), NAME, "a file")
        self._want_changes(noise)

    def _windows(self, files: list[File]) -> Iterator[tuple[float, File, Hunk, range]]:
        """Hunks, with long ones in parts. Each file's first part scores above any file's second."""
        size = int(min(60, max(6, self.job.budget / 40)))
        for file in files:
            score = (
                _WEIGHTS[self.roles[file]]
                - self._lateness(file.start)
                - (4 if "deleted" in file.notes else 0)
            )
            for hunk in file.hunks:
                for start in range(hunk.start + 1, hunk.end, size):
                    end = min(start + size, hunk.end)
                    yield score - (end - start) / size, file, hunk, range(start, end)
                    score -= 0.5

    def _want_changes(self, files: list[File]) -> None:
        windows = list(self._windows(files))
        matches = [0.0] * len(windows)
        if self.about:
            matches = [max([self.about.get(at, 0) for at in window[3]]) for window in windows]
        elif self.job.query and (self.crowded or paths.GENERATED in self.roles.values()):
            matches = self.job.query.scores([self._text(*window[1:]) for window in windows])
        unexplained = self._want_locks(files)
        scores = [
            max(window[0], -15) + window[0] / 1000 + 20 * match
            for window, match in zip(windows, matches, strict=True)
        ]
        chars = self.chars
        for index in sorted(range(len(windows)), key=scores.__getitem__, reverse=True):
            _, file, hunk, window = windows[index]
            role, match = self.roles[file], matches[index]
            is_noise = role == paths.LOCK or (role == paths.GENERATED and match < _ASKED_FOR)
            if is_noise and (
                hunk.end - hunk.start > _SHORT_HUNK or (role == paths.LOCK and hunk not in unexplained)
            ):
                continue
            if not matches[index] if self.about else self._is_only_named(file):
                continue
            chars -= self._want_window(
                file, hunk, window, EXTRA if is_noise else BODY, bool(match), scores[index]
            )
            if chars < 0:
                break

    def _is_only_named(self, file: File) -> bool:
        """Of a long file that was deleted, among others, a gap that names its definitions says enough."""
        is_long = file.removed > _SHORT_HUNK and "deleted" in file.notes
        return is_long and len(self.files) > 1 and not (self.job.careful or self.job.query)

    def _lines_asked_about(self) -> dict[int, float]:
        is_worth = self.job.tokens >= _ONE_CHANGE and len(self.lines) <= _MOST_NARROWED
        # What broke a test seldom has a word of its name.
        if not (self.job.asks_one_thing and is_worth) or "test" in self.job.query.terms:
            return {}
        from sift_cli.formats.diff.relevance import lines_asked_about

        sources = [file for file in self.files if self.roles[file] == paths.SOURCE]
        return lines_asked_about(self.diff, self.files, sources, self.job.query)

    def _want_window(
        self, file: File, hunk: Hunk, window: range, tier: int, asked: bool, score: float
    ) -> int:
        """Returns about how many characters that takes."""
        rows = self._shown(file, hunk, window)
        size = sum([min(len(self.lines[at]), _WIDTH) + 1 for at in rows])
        head = self._heading(file) + places([hunk.start])
        if rows and (tier == BODY or size < _WIDTH):
            self.sparse.want(head + places(rows), tier, "the query" if asked else "a change", score)
            self._want_exact(head, rows)
            self._want_long(head, rows, score)
        if tier == BODY and self.job.careful and len(rows) < len(window):
            self.sparse.want(head + places(window), EXTRA, "there is room", score)
        return size + 20

    def _text(self, file: File, hunk: Hunk, window: range) -> str:
        """What a query is compared with. The changed lines count twice."""
        changed = [self.lines[at] for at in window if self.diff.signs[at] != " "]
        return "\n".join(
            [file.path, self.lines[hunk.start], *self.lines[window.start : window.stop], *changed]
        )

    def _want_exact(self, head: list[Place], rows: list[int]) -> None:
        """A line that holds an id or phrase of the query stays, even where its hunk is too long to."""
        for at in rows if self.job.query.exact else ():
            line = self.lines[at]
            for needle in self.job.query.exact_matches(line)[:1]:
                found = line.lower().find(needle)
                spans = (
                    [(0, 40), around((found, found + len(needle)), len(line))] if len(line) > _WIDTH else None
                )
                self.sparse.want(head + places([at]), BODY, "the query", 10, spans)

    def _want_long(self, head: list[Place], rows: list[int], score: float) -> None:
        """Where a long line is clipped, the place that changed stays."""
        long = [at for at in rows if len(self.lines[at]) > _WIDTH] if self.crowded else []
        removed, added = ([at for at in long if self.diff.signs[at] == sign] for sign in "-+")
        for pair in zip(removed, added, strict=False):
            same = len(commonprefix([self.lines[at][1:] for at in pair]))
            for at in pair:
                spans = [(0, 40), around((same, same + 100), len(self.lines[at]))]
                self.sparse.want(head + places([at]), BODY, "a change", score + 0.001, spans)

    def _want_locks(self, files: list[File]) -> set[Hunk]:
        unexplained: set[Hunk] = set()
        chars = self.chars
        for file in files:
            if self.roles[file] == paths.LOCK and chars > 0:
                summary = locks.Summary(self.lines, self.diff.signs, file, self.job.query)
                unexplained.update(summary.unexplained)
                head = self._heading(file)
                score = (19 if self.job.query else -1) - self._lateness(file.start)
                for row in summary.rows:
                    self.sparse.want([*head, self.sparse.heading(file.body, row)], BODY, "packages", score)
                    chars -= len(row)
                for at in summary.notable[:_MOST_NOTABLE]:
                    rows = self._anchors(at) + places(summary.context(at))
                    self.sparse.want(rows, BODY, "more than a new version", score - 0.5)
        return unexplained

    def _shown(self, file: File, hunk: Hunk, window: range) -> list[int]:
        """The real changes in a window, each with the lines next to it."""
        signs = self.diff.signs
        if not hunk.intact:
            return list(window)
        if hunk not in self.examined and not any(map(self.job.query.text.lower().count, _ABOUT_SPACING)):
            self.examined.add(hunk)
            for at in whitespace.respaced(self.lines, signs, hunk, file.path):
                self.respaced[at] = 1
        shown: set[int] = set()
        for at in window:
            if signs[at] != " " and not self.respaced[at] and (at in self.about or not self.about):
                shown.update((at - 1, at, at + 1))
        return sorted([at for at in shown if hunk.start < at < hunk.end])
