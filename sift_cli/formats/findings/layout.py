"""Write rules out: one finding of each as its tool printed it, and then the places of the others."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from sift_cli.core import tokens
from sift_cli.core.plan import BODY, EXTRA, NAME, Plan, Unit
from sift_cli.formats.findings.reading import UNRATED, Finding
from sift_cli.formats.findings.rules import Rule, differences, rules_of

_WIDTH = 300
_EXAMPLE_ROWS = 30
_SHORTEST_FOLDER = 4
_FULL_PATHS = 4  # in a style with more places than this, an example keeps even an absolute path
# Scores below any of the log's own, so that no flood crowds out a crash. Errors come before warnings.
_FIRST, _STEP = -1000, 1000
_EXAMPLE, _PLACES = 0, 1
_ROWS_BEFORE_WARNINGS = 10  # of an error's places; then each kind of warning is named before the rest
_WORTH_BRACES = 16  # characters saved

Places = tuple[str, str, int]  # a path, the positions in it that have the same words, and how many


class Style:
    """How much is spelled out: the `places` of a message, the `messages` of a rule, and `excerpts` in all."""

    def __init__(self, places: int, messages: int, excerpts: int) -> None:
        self.excerpts = excerpts
        self.places = places
        self.messages = messages
        self.is_terse = messages == 1  # so that even a test's name is cut down to the words that differ


class Layout:
    """`counts` has the number of findings in each row."""

    def __init__(self, log: Plan, findings: list[Finding], for_errors: Style, for_others: Style) -> None:
        self.rows = [""]
        self.counts = [0]
        self.units = [Unit((0,), NAME, "heads the findings")]
        self._log_rows = log.rows
        self._folder = _shared_folder(findings)
        self._uses_folder = self._drops_details = False
        for rank, rule in enumerate(sorted(rules_of(findings, for_errors.is_terse), key=_urgency)):
            style = for_errors if _urgency(rule)[0] <= UNRATED else for_others
            if len(rule.by_message) > style.messages:
                self._write_group(rule.by_message, style, rank < style.excerpts)
                continue
            for index, (message, alike) in enumerate(rule.by_message.items()):
                self._write_group({message: alike}, style, rank < style.excerpts and not index)
        self.rows[0] = self._heading(log, findings)
        self.tokens = tokens.rough("\n".join(self.rows))

    def _heading(self, log: Plan, findings: list[Finding]) -> str:
        noun = "findings" if findings[0].title is None else "failures"
        lines = f"{log.starts[findings[0].start] + 1}:{log.starts[findings[-1].end]}"
        remarks = [f"{len(findings)} {noun} from lines {lines}, grouped by message"]
        if self._uses_folder:
            remarks.append(f"short paths are in {self._folder}")
        if self._drops_details:
            remarks.append("some excerpts omitted")
        return f"[... {'; '.join(remarks)}]"

    def _write_group(self, by_message: dict[str, list[Finding]], style: Style, has_excerpt: bool) -> None:
        wording, values = differences(list(by_message)) if len(by_message) > 1 else ("", [()])
        entries = [
            (each, words) for words, alike in zip(values, by_message.values(), strict=True) for each in alike
        ]
        (first, own_words), *others = sorted(entries, key=lambda entry: entry[0].head)
        head = self._write_example(first, style, has_excerpt)
        if not others:
            return
        self._drops_details |= any(len(self._own_rows(each)) > len(each.message) for each, _ in others)
        lead = f"  {len(others)} more"
        if wording:
            message = next(iter(by_message))
            is_clear = len(own_words) <= 2 and all(message.count(word) == 1 for word in own_words)
            lead += f", in place of {' | '.join(own_words)}:" if is_clear else f" like {wording}:"
        else:
            lead += " at" if first.title is None else ":"
        places = self._places(others, len(others) <= style.places, not style.is_terse)
        for index, (text, count) in enumerate(
            _packed(lead, places, "; " if wording else ", ", not style.places)
        ):
            self._add(text, count)
            row = len(self.rows) - 1
            head = head if index else [*head, row]
            self._choose([*head, row], first, _PLACES, index + len(others) / 1e6)

    def _write_example(self, finding: Finding, style: Style, has_excerpt: bool) -> list[int]:
        """Returns its rows, without which its other places would mean nothing."""
        texts = self._own_rows(finding)
        if finding.is_under_a_file:
            message = finding.message[0] if finding.is_wanted else " ".join(finding.message[0].split())
            texts = [f"{finding.path}{finding.position} {message}"]
        elif len(texts) > len(finding.message) and not (has_excerpt or finding.is_wanted or finding.title):
            self._drops_details = True
            more = [f"  {line.strip()}" for line in finding.message[1:]]
            texts = [f"{finding.path}{finding.position}: {finding.message[0]}", *more]
        rows = range(len(self.rows), len(self.rows) + len(texts))
        in_full = finding.is_wanted or style.places > _FULL_PATHS
        for index, text in enumerate(texts):
            self._add(text if in_full else self._without_absolute_folder(text), 0 if index else 1)
        self._choose(rows[:_EXAMPLE_ROWS], finding, _EXAMPLE, 0)
        self.units.append(Unit(rows[_EXAMPLE_ROWS:], EXTRA, "the rest of a finding"))
        if finding.is_wanted:
            self.units.append(Unit(rows[:_EXAMPLE_ROWS], NAME, "a finding that was asked for"))
        return list(rows[:_EXAMPLE_ROWS])

    def _own_rows(self, finding: Finding) -> list[str]:
        return "\n".join(self._log_rows[finding.shown_from : finding.end]).rstrip().split("\n")

    def _without_absolute_folder(self, text: str) -> str:
        if not (self._folder.startswith("/") and text.lstrip().startswith(self._folder)):
            return text
        self._uses_folder = True
        return text.lstrip().removeprefix(self._folder)

    def _places(
        self, entries: list[tuple[Finding, tuple[str, ...]]], in_full: bool, is_titled: bool
    ) -> Iterator[Places]:
        for path, in_file in groupby(entries, lambda entry: entry[0].path):
            if self._folder and (self._folder[0] == "/" or not in_full):
                path, self._uses_folder = path.removeprefix(self._folder), True
            for words, run in groupby(in_file, itemgetter(1)):
                positions = [each.position + (each.title or "" if is_titled else "") for each, _ in run]
                said = f"{' ' if path else ': '}{' | '.join(words)}" if words else ""
                step = 1 if in_full or not path else 20
                for at in range(0, len(positions), step):
                    some = positions[at : at + step]
                    text = " ".join(some) + said
                    yield ("", path + text, 1) if in_full else (path, text, len(some))

    def _add(self, text: str, count: int) -> None:
        self.rows.append(text)
        self.counts.append(count)

    def _choose(self, rows: list[int] | range, finding: Finding, part: int, rank: float) -> None:
        stage = part if finding.level <= UNRATED else part + 1
        if part == _EXAMPLE and finding.level > UNRATED:
            rank = _ROWS_BEFORE_WARNINGS
        self.units.append(Unit(rows, BODY, "a finding", _FIRST - _STEP * stage - min(rank, _STEP - 1)))


def _urgency(rule: Rule) -> tuple[int, int]:
    first = next(iter(rule.by_message.values()))[0]
    return first.level, first.head


def _shared_folder(findings: list[Finding]) -> str:
    shared = os.path.commonprefix([finding.path for finding in findings])
    folder = shared[: max(shared.rfind("/"), shared.rfind("\\")) + 1]
    return folder if len(folder) >= _SHORTEST_FOLDER else ""


def _packed(lead: str, places: Iterator[Places], comma: str, in_braces: bool) -> Iterator[tuple[str, int]]:
    """Rows, each with its number of findings. A row names its first file, since the one above may go."""
    row: list[Places] = []
    width = len(lead)
    for path, positions, count in places:
        if width + len(positions) > _WIDTH:
            yield _joined(lead, row, comma, in_braces)
            lead, row, width = "   ", [], 0
        width += len(positions) + 2 + (0 if row and row[-1][0] == path else len(os.path.basename(path)))
        row.append((path, positions, count))
    yield _joined(lead, row, comma, in_braces)


def _joined(lead: str, row: list[Places], comma: str, in_braces: bool) -> tuple[str, int]:
    files = [(path, comma.join(map(itemgetter(1), run))) for path, run in groupby(row, itemgetter(0))]
    parts = []
    for folder, run in groupby(files, lambda file: file[0][: file[0].rfind("/") + 1]):
        texts = [path + positions for path, positions in run]
        if in_braces and len(folder) * (len(texts) - 1) >= _WORTH_BRACES:
            texts = [f"{folder}{{{comma.join([text.removeprefix(folder) for text in texts])}}}"]
        parts += texts
    return f"{lead} {comma.join(parts)}".rstrip(), sum([count for _, _, count in row])
