"""A JUnit report keeps its failures and counts its passes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA, Span
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.choose import WANTED, Reason
from sift_cli.formats.shared.records.matching import matches
from sift_cli.formats.shared.records.quantities import Notation
from sift_cli.formats.xml.sheet import Sheet, by_tag
from sift_cli.formats.xml.tree import Document, Element

PASSED, SKIPPED, FAILED = "passed", "skipped", "failed"
_SUITES = ("testsuites", "testsuite")
_OUTPUT = ("system-out", "system-err")
_MOST_SUITES = 8  # more are shown only for what went wrong in them
_DIGITS = lazy(r"\d+")
_MOST_SKIPS = 10
_SLOW = 1.0  # seconds


def is_report(document: Document) -> bool:
    return all(root.tag in _SUITES for root in document.roots)


def _outcome(case: Element) -> str:
    """Anything that a writer adds, such as a rerun or a status, makes a case no plain pass."""
    tags = {child.tag for child in case.children}.difference(_OUTPUT, ["properties"])
    states = {case.attributes.get(name, "run").lower() for name in ("status", "result")}
    states -= {"run", "passed", "pass", "completed", "success"}
    if not tags and not states:
        return PASSED
    is_skipped = tags <= {"skipped"} and states <= {"skipped", "notrun", "disabled", "suppressed"}
    return SKIPPED if is_skipped else FAILED


def _cases(element: Element) -> Iterator[Element]:
    for child in element.children:
        yield from [child] if child.tag == "testcase" else _cases(child)


def tally(hidden: list[Element]) -> str:
    suites = [element for element in hidden if element.tag in _SUITES]
    cases = [element for element in hidden if element.tag == "testcase"]
    others = [element for element in hidden if element.tag not in (*_SUITES, "testcase")]
    outcomes = Counter(map(_outcome, cases + [case for suite in suites for case in _cases(suite)]))
    parts = [counted(len(suites), "suite")] if suites else []
    parts += [f"{count} {'not passed' if name == FAILED else name}" for name, count in outcomes.items()]
    return ", ".join([*parts, by_tag(others)] if others else parts)


class Report:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.causes: set[str] = set()
        self.reasons = self._reasons(list(_cases(sheet.document.top)))

    def _reasons(self, cases: list[Element]) -> dict[Element, Reason]:
        """For the cases that are no failures, and stay all the same."""
        data, size = self.sheet.document.data, Notation().size
        skips = [case for case in cases if _outcome(case) == SKIPPED]
        found = {
            case: Reason(1, SKIPPED, BODY if rank < _MOST_SKIPS else EXTRA) for rank, case in enumerate(skips)
        }
        slowest = sorted(cases, key=lambda case: size(case.attributes.get("time")) or 0)[-3:]
        found |= {
            case: Reason(0.5, "slow") for case in slowest if (size(case.attributes.get("time")) or 0) >= _SLOW
        }
        query = self.sheet.job.query
        texts = [data[case.start : case.end].decode() for case in cases] if query else []
        for index, score in matches(texts, query).items():
            found[cases[index]] = Reason(WANTED + score / 4, "matches the query")
        return found

    def write(self, element: Element, frame: Sequence[Span]) -> None:
        sheet = self.sheet
        if not element.children:
            sheet.show(frame, element, Reason(2, "a suite"))
            return
        frame = sheet.open(frame, element, Reason(WANTED + 1, "a suite"))
        many = sum([child.tag in _SUITES for child in element.children]) > _MOST_SUITES
        for child in element.children:
            if child.tag in _SUITES:
                if not many or self._has_news(child):
                    self.write(child, frame)
            elif child.tag == "testcase":
                self._case(child, frame)
            elif child.tag != "properties" or child.end - child.start < 400:
                sheet.show(
                    frame,
                    child,
                    Reason(0.2, "output") if child.tag in _OUTPUT else Reason(WANTED, "a remark"),
                )

    def _has_news(self, suite: Element) -> bool:
        counts = [suite.attributes.get(name, "0") for name in ("failures", "errors")]
        cases = [child for child in suite.children if child.tag == "testcase"]
        others = [child for child in suite.children if child.tag not in ("testcase", "properties", *_OUTPUT)]
        return (
            counts != ["0", "0"]
            or any(case in self.reasons or _outcome(case) != PASSED for case in cases)
            or any(child.tag not in _SUITES or self._has_news(child) for child in others)
        )

    def _case(self, case: Element, frame: Sequence[Span]) -> None:
        sheet = self.sheet
        if _outcome(case) != FAILED:
            if case in self.reasons:
                sheet.show(frame, case, self.reasons[case])
            return
        sheet.failure(".".join(filter(None, map(case.attributes.get, ("classname", "name")))), case)
        named = Reason(WANTED + 2, "a failing test")
        if not case.children:
            sheet.show(frame, case, named)
            return
        frame = sheet.open(frame, case, named)
        for child in case.children:
            if child.tag in _OUTPUT:
                sheet.show(frame, child, Reason(1.5, "a failing test's output"))
            else:
                # In a flood of like failures, each cause comes before the names of its repeats.
                cause = _DIGITS.sub("", child.attributes.get("message", child.text)[:80])
                is_new = cause not in self.causes
                self.causes.add(cause)
                sheet.show_start(frame, child, Reason(WANTED + (2.5 if is_new else 0.6), "why it failed"))
                sheet.show(frame, child, Reason(2.8 if is_new else 2.5, "why it failed"))
