"""Write one rule out: an example of each message as its tool printed it, and then its other findings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter

from sift_cli.core import tokens
from sift_cli.formats.findings import forms as f
from sift_cli.formats.findings import tap
from sift_cli.formats.findings.finding import Finding, is_empty
from sift_cli.formats.findings.others import Others, is_long
from sift_cli.formats.findings.rules import Rule, differs_in_numbers, is_mostly_wording, parted, rules_of

_GROUPING = f.NAMES | f.FIRST_NAMES | f.ALL_NAMES | f.TITLES | f.OTHER_NOTES
_OF_PLACES = f.SHORT_PLACES | f.FOLDER | f.BRACES | f.COLUMNS | f.NUMBERS | f.TITLES | f.OTHER_NOTES
_SPELLED_OUT = 2  # messages, before the one that is the example for the rest
_MOST_NOTES = 8  # without an excerpt
_TOKENS_FOR_A_COLUMN = 2.5
_A_LIST = 40  # findings, whose places are short from the start


class Passage:
    """An example's rows, and then rows of places, each with the number of findings in it."""

    def __init__(self, first: Finding, example: list[str], places: list[tuple[str, int]]) -> None:
        self.first = first
        self.example = example
        self.places = places


class Text:
    """A rule in one form. `omitted` names what that leaves out."""

    def __init__(self, form: int) -> None:
        self.form = form
        self.passages: list[Passage] = []
        self.notes: set[str] = set()  # of its examples
        self.omitted: set[str] = set()
        self.uses_folder = False

    @cached_property
    def tokens(self) -> int:
        rows = [row for each in self.passages for row in (*each.example, *map(itemgetter(0), each.places))]
        return tokens.rough("\n".join(rows) + "\n")


class Writer:
    """For the findings that share the wording of their gist. `rows` are the log's."""

    def __init__(self, rule: Rule, rows: list[str], folder: str) -> None:
        self._by_gist = rule
        self.findings = sorted(
            [each for alike in rule.values() for each in alike], key=lambda each: each.head
        )
        self.first = self.findings[0]
        self._rows = rows
        self._folder = folder
        self._grouped: dict[int, list[Rule]] = {}
        self._others: dict[object, Others] = {}
        self._has_notes = any(len(each.message) > 1 for each in self.findings)

    @cached_property
    def text(self) -> Text:
        return self.written(f.SHORT_PLACES if len(self.findings) >= _A_LIST else 0)

    @cached_property
    def _by_message(self) -> list[Rule]:
        return rules_of(self.findings, lambda each: " ".join(each.message))

    def can_cut(self, cut: int, least: float) -> bool:
        """Whether a cut may save `least` tokens, as far as that is quickly told."""
        if self.first.is_wanted or self.text.form & cut or self.text.tokens <= least:
            return False
        if self.first.title is not None:
            return bool(cut & (f.NAMES | f.FIRST_NAMES | f.ALL_NAMES | f.TITLES))
        if cut & (f.OTHER_NOTES | f.NOTES | f.IDLE_NOTES):
            return self._has_notes
        if cut & (f.NAMES | f.FIRST_NAMES | f.NUMBERS):
            return len(self.findings) > _SPELLED_OUT + 1 and (self._has_notes or len(self._by_gist) > 1)
        if cut == f.EXCERPT:
            return self.first.has_excerpt
        if cut == f.COLUMNS:
            return len(self.findings) * _TOKENS_FOR_A_COLUMN > least
        return cut == f.BRACES or (len(self.findings) > 1 and cut != f.TITLES)

    def written(self, form: int) -> Text:
        text = Text(0 if self.first.is_wanted else form)
        if len(self.findings) == 1:
            text.passages.append(Passage(self.first, self._example(self.first, text), []))
            return text
        if (grouping := form & _GROUPING) not in self._grouped:
            self._grouped[grouping] = self._groups(grouping)
        for group in self._grouped[grouping]:
            first = next(iter(group.values()))[0]
            example = self._example(first, text)
            # Most cuts leave most places as they were.
            key = first.head, sum(map(len, group.values())), form & _OF_PLACES, len(example) > 1
            if not (others := self._others.get(key)):
                others = self._others[key] = Others(group, form, self._folder, len(example) > 1)
            text.passages.append(Passage(first, example, others.rows))
            text.notes.update(map(str.strip, example[1:]))
            text.omitted |= others.omitted
            text.uses_folder |= others.uses_folder
        return text

    def _groups(self, form: int) -> list[Rule]:
        if form & f.TITLES and self.first.title is not None:
            rules = rules_of(self.findings, lambda each: " ".join([each.title or "", *each.message]))
        elif self._has_notes and not form & f.OTHER_NOTES:
            rules = self._by_message
        else:
            rules = [self._by_gist]
        parts = [part for rule in rules for part in parted(rule)] if form & f.NAMES else rules
        return [group for part in parts for group in _spelled_out(part, form)]

    def _example(self, finding: Finding, text: Text) -> list[str]:
        own = self._rows[finding.shown_from : finding.end]
        own = [row for row in own if not is_empty(row)]
        if finding.is_wanted:
            return [finding.path, *own] if finding.is_under_a_file else own
        keeps_excerpt = finding.has_excerpt and not (text.passages or text.form & f.EXCERPT)
        is_whole = finding.title is not None or (keeps_excerpt and not finding.is_under_a_file)
        if finding.title is not None:
            own, is_cut = tap.example(self._rows, finding)
            text.omitted.update(["frames"] if is_cut else [])
        rows = own if is_whole else _without_excerpt(finding, text)
        if self._folder.startswith("/") or (text.form & f.BRACES and is_long(self._folder)):
            text.uses_folder = True
            return [row.replace(finding.path, finding.path.removeprefix(self._folder), 1) for row in rows]
        return rows


def _spelled_out(rule: Rule, form: int) -> Iterator[Rule]:
    """The first few messages keep their sentences, and the others share one."""
    messages = list(rule.items())
    if form & f.ALL_NAMES:
        first_shared = 0
    elif form & f.NAMES and len(rule) > _SPELLED_OUT + 1 and is_mostly_wording(rule):
        first_shared = 0 if form & f.FIRST_NAMES or differs_in_numbers(rule) else _SPELLED_OUT
    else:
        first_shared = len(rule) - 1
    yield from [{message: alike} for message, alike in messages[:first_shared]]
    yield dict(messages[first_shared:])


def _without_excerpt(finding: Finding, text: Text) -> list[str]:
    form = text.form
    is_brief = form & f.NOTES or (form & f.OTHER_NOTES and text.passages)
    notes = (finding.gist() if is_brief else finding.message)[1:]
    if form & f.IDLE_NOTES:
        gist = finding.gist()
        notes = [
            note for note in notes if note in gist or not ("https://" in note or note.strip() in text.notes)
        ]
    del notes[_MOST_NOTES:]
    if finding.has_excerpt:
        text.omitted.add("excerpts")
    if len(notes) < len(finding.message) - 1:
        text.omitted.add("notes")
    return [finding.line, *[note if note.startswith("  ") else f"  {note}" for note in notes]]
