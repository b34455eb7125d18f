"""Bring together what a log says of each failing test: its report, and the lines that only name it."""

from __future__ import annotations

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.headings import Headings
from sift_cli.formats.log.passing import owners
from sift_cli.formats.log.reading import Reading
from sift_cli.formats.log.verdicts import is_verdict, name_in

_SEPARATED = dict.fromkeys(map(ord, layouts.NAME_SEPARATORS), " ")
_MOST_WORDS = 40  # of a name that are compared
_MOST_TRIED = 20  # reports with one name


class FailingTest:
    """`verdicts` only name it, as it runs or in a summary. `output` is what it logged before its verdict."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.reports: list[Block] = []
        self.verdicts: list[Block] = []
        self.output: list[Block] = []

    @property
    def has_id(self) -> bool:
        """Whether its name is one that the runner accepts, which a report's title may lack."""
        return layouts.TEST_MODULE + layouts.TEST_ID in self.name or self.name.endswith(layouts.TEST_MODULE)

    @property
    def module(self) -> str:
        return self.name.partition(layouts.TEST_ID)[0] if self.has_id else ""


def failing_tests(log: Reading, blocks: list[Block], headings: Headings) -> list[FailingTest]:
    index = _Index()
    verdicts = []
    for block in blocks:
        if block.kind == k.TITLE and any(log.kinds[row] != k.BLANK for row in block.rows):
            title = [log.bodies[row].strip() for row in (block.head, *block.name)]
            index.add_report(name_in(" ".join(title)), block)
        elif block.kind == k.TITLE or is_verdict(log, block.head):
            verdicts.append(block)
    for block in verdicts:
        group = [log.bodies[row].strip() for row in headings.parents(block.head)]
        above = log.bodies[max(0, headings.parent(block.head))][:400] if log.indent(block.head) else ""
        files = tuple([word for word in above.split() if "." in word])
        index.test_named(name_in(log.bodies[block.head]), group, files).verdicts.append(block)
    owner = owners(log) if verdicts or index.tests else {}
    for block in blocks if owner else ():
        if block.kind == k.ERROR and (test := index.by_name.get(owner.get(block.head, ""))):
            test.output += [] if block in test.verdicts else [block]
    return index.tests


class _Index:
    """A runner may leave out a test's file or suite in one place, so names are compared by their ends."""

    def __init__(self) -> None:
        self.tests: list[FailingTest] = []
        self.by_name: dict[str, FailingTest] = {}
        self._groups: dict[str, list[str]] = {}
        self._by_words: dict[tuple[str, ...], list[FailingTest]] = {}
        self._by_end: dict[tuple[str, ...], list[FailingTest]] = {}

    def add_report(self, name: str, block: Block) -> None:
        self.tests.append(test := FailingTest(name))
        test.reports.append(block)
        self.by_name.setdefault(name, test)
        ends = _ends(name)
        self._by_words.setdefault(ends[0], []).append(test)
        for end in ends:
            self._by_end.setdefault(end, []).append(test)

    def test_named(self, name: str, group: list[str], files: tuple[str, ...]) -> FailingTest:
        """Of several reports that fit, each verdict takes the next in one of the `files` that head it."""
        ends = _ends(name) if self._by_end else [()]
        if waiting := self._by_end.get(ends[0]):
            fitting = (at for at, test in enumerate(waiting[:_MOST_TRIED]) if has_any(test.name, files))
            waiting.append(waiting.pop(next(fitting, 0)))
            return waiting[-1]
        if group and layouts.TEST_ID not in name and self._groups.setdefault(name, group) != group:
            name = " ".join([*group, name])  # another test of the same name
        if name not in self.by_name:
            shorter = next(filter(None, map(self._by_words.get, ends[1:])), None)
            if not shorter:
                self.tests.append(FailingTest(name))
            self.by_name[name] = test = shorter.pop(0) if shorter else self.tests[-1]
            test.name = name
        return self.by_name[name]


def _ends(name: str) -> list[tuple[str, ...]]:
    words = tuple(name.translate(_SEPARATED).split()[-_MOST_WORDS:])
    return [words[start:] for start in range(len(words))] or [(name,)]
