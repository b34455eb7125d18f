"""Choose what to show of search results: every file's name once, and the hits that fit."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, compress, islice, pairwise
from os.path import commonprefix

from sift_cli.core.errors import MalformedError
from sift_cli.core.plan import BODY, ENDING, EXTRA, NAME, Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.search import matches
from sift_cli.formats.search.merging import merged_rows
from sift_cli.formats.search.parse import CONTEXT, HIT, File, Results, are_results
from sift_cli.formats.shared import folders, paths
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.sparse import Place, Sparse, places, uncoloured
from sift_cli.formats.shared.stretches import stretches

_LONG_ROW = 600
_WIDEST_ROW = 2000
_RUN = 10  # hits that stay or go together just past the budget, so that they read as a passage
_LONG_FOLDER = 16  # characters
_LEAST_FOLDER_SAVING = 120
_GENERATED = (paths.GENERATED, paths.LOCK)
_WEIGHTS = {paths.SOURCE: 0.0, paths.TEST: -2.0, paths.DOCS: -2.0, paths.GENERATED: -9.0, paths.LOCK: -9.0}
_HITS_OF_A_GENERATED_FILE = 3
_GENERATED_TOKENS = 400
_MOST_EXAMINED = 20_000


def lay_out(source: Source, job: Job) -> Plan:
    if source.text.startswith("\x1b["):
        source = uncoloured(source)
    return _Layout(source, job).plan()


class _Layout:
    def __init__(self, source: Source, job: Job) -> None:
        self.job = job
        self.results = Results(source.lines)
        self.lines = self.results.lines
        self.files = self.results.files
        if not self.files or not (self.results.numbered or are_results(source.lines[:200])):
            raise MalformedError("no search results")
        self.file_starts = [file.start for file in self.files]
        self.sparse = Sparse(source, job)
        self.headings: dict[File, list[Place]] = {}
        repeated = sum([len(f.path) * (f.end - f.start - 1) for f in self.files if not f.headed])
        repeated += len(source.text) - len(self.lines) - sum(map(len, self.lines)) if self.results.root else 0
        self.crowded = not job.lossless and job.tokens * (1 - repeated / len(source.text)) > job.budget
        self.folder = "" if self.crowded else _long_folder(self.files)
        # What a command was run to show keeps its long lines if the layout alone makes it fit.
        self.width = _LONG_ROW if self.crowded or not job.careful else _WIDEST_ROW
        self.title = self._title()
        self.hits_by_path = dict.fromkeys([file.path for file in self.files], 0)
        for file in self.files:
            self.hits_by_path[file.path] += file.hits
        roles = paths.roles(list(self.hits_by_path))
        if all(role in _GENERATED for role in roles):
            roles = [paths.SOURCE] * len(roles)  # the reader chose to search there
        self.roles = dict(zip(self.hits_by_path, roles, strict=True))

    def _title(self) -> list[Place]:
        """The row that names the folder which the paths below it leave out."""
        folder = self.folder if self.folder.startswith("/") else self.results.root + self.folder
        if not folder:
            return []
        return [self.sparse.heading(self.files[0].start, f"in {folder}:")]

    def plan(self) -> Plan:
        if self.job.lossless or self.job.whole:
            for file in self.files:
                self.sparse.want(self._heading(file), NAME, "a file")
            for lines in stretches(0, len(self.lines)):
                self.sparse.want(places(lines), BODY, "a hit")
        else:
            self._want_names()
            self._want_hits()
            others = self.results.others
            for at in others[:2000]:
                self.sparse.want(places([at]), BODY, "between the files", -3)
            for at in others[:2] + others[-2:]:
                self.sparse.want(places([at]), ENDING, "not a hit")
        plan = self.sparse.plan(self._anchors, self._describe, self._row)
        plan.allowance = _GENERATED_TOKENS
        plan.width = self.width
        if self.crowded and self.job.query and not self.job.guessed:
            plan.remarks = matches.counts(self._hit_lines(), self.job.query, self.job.budget)
        return plan

    def _hit_lines(self) -> list[str]:
        return list(compress(self.lines, map(HIT.__eq__, self.results.kinds)))

    def _want_names(self) -> None:
        """A heading for each file, or where those would crowd out the hits, an outline of them all."""
        files = self.files
        cost = sum([len(file.path) for file in files]) / 3 + 18 * len(files)
        if cost <= self.job.budget * 0.6 or not self.crowded or len(files) == 1:
            for file in files:
                self.sparse.want(self._heading(file), NAME, "a file")
            return
        hits = list(self.hits_by_path.values())

        def total(indexes: list[int]) -> str:
            return _hits_in(sum([hits[index] for index in indexes]), len(indexes))

        rows = folders.census(
            list(self.hits_by_path), [f"({count})" for count in hits], total, self.job.budget
        )
        self.sparse.census(f"{_hits_in(sum(hits), len(hits))}, by folder:", rows)

    def _stands_alone(self, file: File) -> bool:
        """A file's only line keeps its path, and needs no heading."""
        return file.end - file.start == 1 and not file.headed and len(self.lines[file.start]) < 200

    def _heading(self, file: File) -> list[Place]:
        if file not in self.headings:
            count = f" ({counted(file.hits, 'hit')})" if self.crowded else ""
            if not file.path:
                self.headings[file] = []
            elif self._stands_alone(file) or (
                file.headed and (not count or file.start in self.sparse.pinned)
            ):
                self.headings[file] = self.title + places([file.start])
            else:
                name = file.path.removeprefix(self.folder) + count
                self.headings[file] = [*self.title, self.sparse.heading(file.start, name, file.headed)]
        return self.headings[file]

    def _file_at(self, line: int) -> File | None:
        file = self.files[bisect_right(self.file_starts, line) - 1]
        return file if file.start <= line < file.end else None

    def _anchors(self, line: int) -> list[Place]:
        file = self._file_at(line)
        return self._heading(file) if file else []

    def _row(self, line: int) -> str:
        file = self._file_at(line)
        if file and self._stands_alone(file):
            return self.lines[line].removeprefix(self.folder)
        return self.results.tail(file, line) if file else self.sparse.source.lines[line]

    def _want_hits(self) -> None:
        kinds = self.results.kinds
        hits = [at for at, kind in enumerate(kinds) if kind == HIT]
        owners = [file for file in self.files for _ in range(file.hits)]
        sample = [(owners[index], hits[index]) for index in range(0, len(hits), len(hits) // 150 + 1)]
        short = [self.results.text(file, at) for file, at in sample if len(self.lines[at]) <= _LONG_ROW]
        words = matches.searched_for(short)
        relevance = self._relevance(hits, owners)
        scores = self._scores(hits, owners, words, relevance)
        if self._nearly_fits():
            scores = _in_runs(scores, self.files)
        wanted = self._asked_about(owners, words, relevance)
        merged = set(filter(self._want_merged, self._whole_files(owners, wanted)))
        asked = [*self.job.query.exact, *words, *(() if words else self.job.query.terms)]
        chars = self.job.budget * 6 + 2000  # two budgets' worth: the core makes the final choice
        taken: Counter[File] = Counter()
        for index in sorted(range(len(hits)), key=scores.__getitem__, reverse=True):
            file, at, tier = owners[index], hits[index], BODY
            taken[file] += 1
            if self.roles[file.path] in _GENERATED and relevance[index] < 0.8:
                if taken[file] > _HITS_OF_A_GENERATED_FILE:
                    continue
                tier = EXTRA
            elif file in merged or not wanted[index]:
                continue
            chars -= self._want_hit(file, at, tier, bool(relevance[index]), scores[index], asked)
            if chars < 0:
                break

    def _nearly_fits(self) -> bool:
        job = self.job
        return job.careful and job.tokens < 2 * job.budget and (job.guessed or not job.query)

    def _want_hit(self, file: File, at: int, tier: int, answers: bool, score: float, asked: list[str]) -> int:
        """Returns about how many characters that takes."""
        row = self._row(at)
        spans = matches.clip(row, asked) if len(row) > self.width else None
        head = self._heading(file)
        self.sparse.want(head + places([at]), tier, "the query" if answers else "a hit", score, spans)
        if context := self._context(file, at) if tier == BODY else []:
            self.sparse.want(head + places(context), BODY, "context", score - 3)
        return min(len(row), _LONG_ROW) + 20 + (40 * len(context) if self.crowded else 0)

    def _context(self, file: File, hit: int) -> list[int]:
        """The context lines next to a hit."""
        kinds = self.results.kinds
        start, end = hit, hit + 1
        while start > file.start and kinds[start - 1] == CONTEXT:
            start -= 1
        while end < file.end and kinds[end] == CONTEXT:
            end += 1
        return [*range(start, hit), *range(hit + 1, end)]

    def _relevance(self, hits: list[int], owners: list[File]) -> list[float]:
        """How well each hit answers the query, where that can change the view."""
        query = self.job.query
        if not query or not (self.crowded or set(self.roles.values()) != {paths.SOURCE}):
            return [0.0] * len(hits)
        texts = [self.lines[at] for at in hits]
        if self.results.headed:
            texts = [f"{file.path} {text}" for file, text in zip(owners, texts, strict=True)]
        scores = query.scores([text[:_LONG_ROW] for text in texts])
        # What was searched for is in every hit, and tells none from another.
        common = sorted(scores)[len(scores) // 4]
        best = min(1.0, max(scores) - common)
        return [max(0.0, score - common) / best if best > 0.2 else 0.0 for score in scores]

    def _scores(
        self, hits: list[int], owners: list[File], words: list[str], relevance: list[float]
    ) -> list[float]:
        """Query matches, definitions, and then each file's first hit before any file's second."""
        ranks = [rank for file in self.files for rank in range(file.hits)]
        weights = {path: _WEIGHTS[role] for path, role in self.roles.items()}
        scores = [
            weights[file.path] - (rank / 2 if rank < 10 else 5 + rank / 1e4)
            for file, rank in zip(owners, ranks, strict=True)
        ]
        candidates: Iterable[int] = range(len(hits))
        if len(hits) > _MOST_EXAMINED:
            texts = map(self.lines.__getitem__, hits)
            offsets = [0 if file.headed else len(file.path) for file in owners]
            candidates = islice(
                compress(candidates, map(matches.KEYWORD.match, texts, offsets)), _MOST_EXAMINED
            )
        for index in candidates:
            if matches.defines(self.results.text(owners[index], hits[index]), words):
                scores[index] = weights[owners[index].path] + 8
        if not any(relevance):
            return scores
        return [score + 20 * match for score, match in zip(scores, relevance, strict=True)]

    def _asked_about(self, owners: list[File], words: list[str], relevance: list[float]) -> list[bool]:
        """For each hit, whether it stays. A query about the code needs no tests and docs that don't match."""
        query = self.job.query
        in_source = [self.roles[file.path] == paths.SOURCE for file in owners]
        says_more = any(term not in " ".join(words) for term in query.terms)  # than what was searched for
        if not (says_more and self.job.asks_one_thing and any(in_source)):
            return [True] * len(owners)
        best = max(relevance) or 1
        leaders = {file for file, score in zip(owners, relevance, strict=True) if score >= best * 0.9}
        return [
            is_source or file in leaders or score >= 0.5
            for is_source, file, score in zip(in_source, owners, relevance, strict=True)
        ]

    def _whole_files(self, owners: list[File], wanted: list[bool]) -> list[File]:
        """Those whose hits all stay, in a view that need not serve as edit anchors."""
        if self.crowded or self.job.careful:
            return []
        in_part = {file for file, stays in zip(owners, wanted, strict=True) if not stays}
        return [
            file for file in self.files if file not in in_part and self.roles[file.path] not in _GENERATED
        ]

    def _want_merged(self, file: File) -> bool:
        """Returns whether the file has equal hits to say once."""
        rows = (
            merged_rows(self.results, file)
            if self.sparse.pinned.isdisjoint(range(file.start, file.end))
            else []
        )
        if rows:
            self.sparse.want(self._heading(file) + [self.sparse.rewrite(*row) for row in rows], BODY, "hits")
        return bool(rows)

    def _describe(self, start: int, end: int, headed: bool) -> str:
        kinds = self.results.kinds
        first, last = bisect_left(self.file_starts, start), bisect_left(self.file_starts, end)
        if headed and first < last and self.file_starts[first] == start:
            first += 1
        cut = self.file_starts[first] if first < last else end
        here, beyond = kinds.count(HIT, start, cut), kinds.count(HIT, cut, end)
        notes = [counted(here, "hit")] if here else []
        if beyond:
            notes.append(_hits_in(beyond, len({file.path for file in self.files[first:last] if file.hits})))
        return ", then ".join(notes)


def _in_runs(scores: list[float], files: list[File]) -> list[float]:
    """Each hit gets the best score in its run."""
    ends = list(accumulate([file.hits for file in files], initial=0))
    runs = [
        scores[at : min(at + _RUN, end)] for start, end in pairwise(ends) for at in range(start, end, _RUN)
    ]
    return [max(run) for run in runs for _ in run]


def _long_folder(files: list[File]) -> str:
    """The folder of all the files, if saying it once saves enough to make up for the shorter names."""
    shared = commonprefix([file.path for file in files])
    folder = shared[: shared.rfind("/") + 1]
    pays = len(folder) >= _LONG_FOLDER and len(folder) * (len(files) - 1) >= _LEAST_FOLDER_SAVING
    return folder if pays and not files[0].headed else ""


def _hits_in(hits: int, files: int) -> str:
    return f"{counted(hits, 'hit')} in {counted(files, 'file')}"
