"""Choose what to show of a diff: every file's name, and the changes with a line of context."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from os.path import commonprefix

from sift_cli.core.patterns import lazy
from sift_cli.core.pins import around
from sift_cli.core.plan import BODY, ENDING, EXTRA, NAME, Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats import folders, paths
from sift_cli.formats.diff import locks, whitespace
from sift_cli.formats.diff.parse import Diff, File, Hunk
from sift_cli.formats.folders import counted
from sift_cli.formats.sparse import Place, Sparse, places, uncoloured

_COMMIT = lazy(r"(?:commit |From )?[0-9a-f]{7,64}(?: |$)")
_STAT = lazy(r" \S.{0,400}\| +(?:\d+ ?[+-]*|Bin.*)$")
_GENERATED_NOTICE = lazy(r"[ +-]\W{1,8}(?:Code generated .{0,200}DO NOT EDIT|@generated\b)")
_AT_THE_TOP = lazy(r"@@ -[0-3]\b")
_ABOUT_SPACING = ("whitespace", "white space", "indent", "trailing", "line end", "crlf")
_SUMMARISED = (paths.GENERATED, paths.LOCK)
_WEIGHTS = {paths.SOURCE: 0.0, paths.TEST: -2.0, paths.DOCS: -2.5, paths.GENERATED: -9.0, paths.LOCK: -9.0}
_SMALL_CHANGES_TOKENS = 250  # of generated and lock files, shown anyway
_WIDTH = 1000


def lay_out(source: Source, job: Job) -> Plan:
    if source.text.startswith("\x1b["):
        source = uncoloured(source)
    if job.lossless:
        return Plan(source)
    return _Layout(source, job).plan()


class _Layout:
    def __init__(self, source: Source, job: Job) -> None:
        self.job = job
        self.lines = source.lines
        self.crowded = job.tokens > job.budget
        self.diff = Diff(source.lines)
        self.files = self.diff.files
        self.file_starts = [file.start for file in self.files]
        self.sparse = Sparse(source, job)
        self.roles = dict(zip(self.files, paths.roles([file.path for file in self.files]), strict=True))
        for file in self.files:
            opening = self.lines[file.body + 1 : min(file.end, file.body + 6)]
            says_so = "generated" in "".join(opening) and any(map(_GENERATED_NOTICE.match, opening))
            if says_so and self.roles[file] != paths.LOCK and _AT_THE_TOP.match(self.lines[file.body]):
                self.roles[file] = paths.GENERATED
        self.commits = [at for at in self.diff.others if _COMMIT.match(self.lines[at])]
        self.headings: dict[File, list[Place]] = {}
        self.respaced: dict[Hunk, set[int]] = {}
        self.stat: set[int] = set()
        # Enough characters to fill the budget several times over: the core makes the final choice.
        self.chars = job.budget * 12 + 2000

    def plan(self) -> Plan:
        self._want_names()
        self._want_others()
        self._want_changes()
        plan = self.sparse.plan(self._anchors, self._describe, self.lines.__getitem__)
        plan.width = _WIDTH if self.crowded else 0
        plan.allowance = _SMALL_CHANGES_TOKENS
        return plan

    def _want_names(self) -> None:
        """A heading for each file, or where those would crowd out the changes, an outline of them all."""
        files = self.files
        cost = sum([len(file.path) + len("".join(file.notes)) for file in files]) / 3 + 24 * len(files)
        if cost <= self.job.budget * 0.6 or not self.crowded or len(files) == 1:
            for file in files:
                self.sparse.want(self._heading(file), NAME, "a file")
            return
        by_path: dict[str, list[File]] = {}
        for file in files:
            by_path.setdefault(file.path, []).append(file)
        groups = list(by_path.values())

        def total(indexes: list[int]) -> str:
            return f"{counted(len(indexes), 'file')} {_counts([f for at in indexes for f in groups[at]])}"

        details = [
            " ".join([_counts(group), *(group[0].notes if len(group) == 1 else ())]) for group in groups
        ]
        rows = folders.census(
            list(by_path), details, total, self.job.budget * (0.6 if self.commits[1:] else 1)
        )
        self.sparse.census(f"{counted(len(groups), 'file')} {_counts(files)}, by folder:", rows)

    def _heading(self, file: File) -> list[Place]:
        """The row that stands for a file's header, after those that name its commit."""
        if file not in self.headings:
            notes = ["binary" if file.binary else _counts([file]), *file.notes]
            if self.roles[file] in _SUMMARISED:
                notes.append(self.roles[file])
            # Two trees are named once, with the first file.
            same_name = file.old_path.rpartition("/")[2] == file.path.rpartition("/")[2]
            if file.old_path and (file is self.files[0] or not same_name):
                notes.append(f"against {file.old_path}")
            header = range(file.start, file.body)
            covers = len(header) if self.sparse.pinned.isdisjoint(header) else 0
            heading = self.sparse.heading(file.start, f"diff {file.path} ({', '.join(notes)})", covers)
            self.headings[file] = [*self._commit_of(file.start), heading]
        return self.headings[file]

    def _commit_of(self, line: int) -> list[Place]:
        """The first line and the subject of the commit that `line` is in."""
        index = bisect_right(self.commits, line) - 1
        if index < 0:
            return []
        start = self.commits[index]
        for at in range(start, min(start + 12, len(self.lines))):
            if self.lines[at].startswith(("diff ", "--- ")) or self.diff.signs[at] != ".":
                break
            if self.lines[at].startswith(("    ", "Subject: ")) and not self._file_at(at):
                return places([start, at])
        return places([start])

    def _file_at(self, line: int) -> File | None:
        file = self.files[bisect_right(self.file_starts, line) - 1]
        return file if file.start <= line < file.end else None

    def _anchors(self, line: int) -> list[Place]:
        file = self._file_at(line)
        if not file:
            return self._commit_of(line)
        index = bisect_right(file.hunks, line, key=lambda hunk: hunk.start)
        return self._heading(file) + places([hunk.start for hunk in file.hunks[:index][-1:]])

    def _want_others(self) -> None:
        """Commit messages and whatever else stands between the files, but for a repeat of their counts."""
        blocks: list[list[int]] = []
        commits = set(self.commits)
        for at in self.diff.others:
            if not blocks or at != blocks[-1][-1] + 1 or at in commits:
                blocks.append([])
            blocks[-1].append(at)
        scores = [0.0] * len(blocks)
        if self.crowded:
            scores = self.job.query.scores(["\n".join(self.lines[b[0] : b[-1] + 1]) for b in blocks])
        chars = self.chars
        for rank, index in enumerate(sorted(range(len(blocks)), key=lambda index: -scores[index])):
            block = blocks[index]
            if chars < 0:
                break
            stat = [at for at in block if _STAT.match(self.lines[at])]
            if stat and len(stat) == self._files_in_commit(block[-1]):
                self.stat.update(stat)
            head = self._commit_of(block[0])
            if block[0] in commits and rank * 150 < self.job.budget:
                self.sparse.want(head, NAME, "a commit")
            kept = [at for at in block if at not in self.stat]
            for part, at in enumerate(range(0, len(kept), 12)):
                score = 20 * scores[index] + 1 - part - self._lateness(block[0])
                self.sparse.want(head + places(kept[at : at + 12]), BODY, "between the files", score)
                chars -= sum([len(self.lines[line]) + 1 for line in kept[at : at + 12]])
                if chars < 0:
                    break
        for at in self.diff.others[-3:]:
            if at >= max(self.files[-1].end, len(self.lines) - 3) and self.lines[at].strip():
                self.sparse.want(self._commit_of(at) + places([at]), ENDING, "the ending", at)

    def _files_in_commit(self, line: int) -> int:
        following = bisect_right(self.commits, line)
        end = self.commits[following] if following < len(self.commits) else len(self.lines)
        return bisect_left(self.file_starts, end) - bisect_left(self.file_starts, line)

    def _lateness(self, line: int) -> float:
        """In a history, the first commits go first."""
        return min(12.0, bisect_right(self.commits, line) / 2)

    def _windows(self) -> Iterator[tuple[float, File, Hunk, range]]:
        """Hunks, with long ones in parts. Each file's first part scores above any file's second."""
        size = int(min(60, max(6, self.job.budget / 40)))
        for file in self.files:
            score = _WEIGHTS[self.roles[file]] - 4 * ("deleted" in file.notes) - self._lateness(file.start)
            for hunk in file.hunks:
                for start in range(hunk.start + 1, hunk.end, size):
                    end = min(start + size, hunk.end)
                    yield score - (end - start) / size, file, hunk, range(start, end)
                    score -= 0.5

    def _want_changes(self) -> None:
        windows = list(self._windows())
        matches = [0.0] * len(windows)
        if self.job.query and (self.crowded or paths.GENERATED in self.roles.values()):
            texts = [
                "\n".join([f.path, self.lines[h.start], *self.lines[w.start : w.stop]])
                for _, f, h, w in windows
            ]
            matches = self.job.query.scores(texts)
        unexplained = self._want_locks()
        scores = [
            max(window[0], -15) + window[0] / 1000 + 20 * match
            for window, match in zip(windows, matches, strict=True)
        ]
        chars = self.chars
        for index in sorted(range(len(windows)), key=scores.__getitem__, reverse=True):
            _, file, hunk, window = windows[index]
            role, match = self.roles[file], matches[index]
            tier = BODY
            if role == paths.LOCK or (role == paths.GENERATED and match < 0.8):
                if role == paths.LOCK and hunk not in unexplained or hunk.end - hunk.start > 24:
                    continue
                tier = EXTRA
            rows = self._shown(file, hunk, window)
            size = sum([min(len(self.lines[at]), _WIDTH) + 1 for at in rows])
            if rows and (tier == BODY or size < _WIDTH):
                head = self._heading(file) + places([hunk.start])
                self.sparse.want(
                    head + places(rows), tier, "the query" if match else "a change", scores[index]
                )
                self._want_exact(head, rows)
                self._want_long(head, rows, scores[index])
            chars -= size + 20
            if chars < 0:
                break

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

    def _want_locks(self) -> set[Hunk]:
        unexplained: set[Hunk] = set()
        chars = self.chars
        for file in self.files:
            if self.roles[file] == paths.LOCK and chars > 0:
                rows, hunks = locks.summary(self.lines, self.diff.signs, file, self.job.query)
                unexplained.update(hunks)
                head = self._heading(file)
                for row in rows:
                    score = -1 - self._lateness(file.start) + 20 * bool(self.job.query)
                    self.sparse.want([*head, self.sparse.heading(file.body, row)], BODY, "packages", score)
                    chars -= len(row)
        return unexplained

    def _shown(self, file: File, hunk: Hunk, window: range) -> list[int]:
        """The real changes in a window, each with the lines next to it."""
        signs = self.diff.signs
        if not hunk.intact:
            return list(window)
        if hunk not in self.respaced:
            asked = any(word in self.job.query.text.lower() for word in _ABOUT_SPACING)
            self.respaced[hunk] = set() if asked else whitespace.respaced(self.lines, signs, hunk, file.path)
        respaced = self.respaced[hunk]
        shown: set[int] = set()
        for at in window:
            if signs[at] != " " and at not in respaced:
                shown.update((at - 1, at, at + 1))
        return sorted([at for at in shown if hunk.start < at < hunk.end])

    def _describe(self, start: int, end: int, _headed: bool) -> str:
        signs = self.diff.signs
        added, removed = signs.count("+", start, end), signs.count("-", start, end)
        notes = []
        for noun, starts in (("commit", self.commits), ("file", self.file_starts)):
            if count := bisect_left(starts, end) - bisect_left(starts, start):
                notes.append(counted(count, noun))
        if not (added or removed):
            return ", ".join(notes) or ("each file's counts" if start in self.stat else "")
        file = None if notes else self._file_at(start)
        if file:
            seen = [self.respaced[hunk] for hunk in file.hunks if hunk.start < end and hunk in self.respaced]
            if sum([start <= at < end for lines in seen for at in lines]) == added + removed:
                notes.append("whitespace only")
        return ", ".join([*notes, f"+{added} -{removed}"])


def _counts(files: list[File]) -> str:
    return f"+{sum([file.added for file in files])} -{sum([file.removed for file in files])}"
