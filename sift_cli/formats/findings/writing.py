"""Write one rule out: an example of each message as its tool printed it, and then the others' places."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from sift_cli.core import tokens
from sift_cli.core.patterns import lazy
from sift_cli.formats.findings.finding import Finding, is_empty
from sift_cli.formats.findings.rules import (
    Rule,
    differences,
    differs_in_numbers,
    is_mostly_wording,
    is_quoted,
    parted,
    rules_of,
)

# The cuts that make a rule shorter. A form is any sum of them.
SHORT_PLACES = 1 << 0  # a file is named once for its positions
FOLDER = 1 << 1  # that all share, even a short one
BRACES = 1 << 2  # a folder is named once for its files, and examples lose a long shared one
COLUMNS = 1 << 3
NAMES = 1 << 4  # they leave their sentences, and follow their places
FIRST_NAMES = 1 << 5  # even those of a rule's second and third message
ALL_NAMES = 1 << 6  # even long ones, and those of a rule with few messages
NUMBERS = 1 << 7  # where nothing else differs
TITLES = 1 << 8  # of tests, which become part of the wording
EXCERPT = 1 << 9
LINKS = 1 << 10  # notes that point at a manual
OTHER_NOTES = 1 << 11  # those of all but the first finding
NOTES = 1 << 12

_COLUMN = lazy(r"(?<=\d)[:.,-] ?\d+")
_WIDTH = 300
_RUN_WIDTH = 240
_SPELLED_OUT = 2  # messages, before the one that is the example for the rest
_MOST_NOTES = 8  # without an excerpt
_LONG_FOLDER = 16
_WORTH_BRACES = 16  # characters saved

Entry = tuple[Finding, tuple[str, ...]]  # with its own words
Places = tuple[str, str, int]  # a path, the positions in it that have the same words, and how many


class Passage:
    """An example's rows, and then rows of places, each with the number of findings in it."""

    def __init__(self, first: Finding, example: list[str]) -> None:
        self.first = first
        self.example = example
        self.places: list[tuple[str, int]] = []


class Text:
    """A rule in one form. `omitted` names what that leaves out."""

    def __init__(self, form: int) -> None:
        self.form = form
        self.passages: list[Passage] = []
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
        self._is_far = folder.startswith("/") or len(folder) >= _LONG_FOLDER
        self._has_notes = any(len(each.message) > 1 for each in self.findings)

    @cached_property
    def text(self) -> Text:
        return self.written(0)

    @cached_property
    def _by_message(self) -> list[Rule]:
        return rules_of(self.findings, lambda each: " ".join(each.message))

    def can_cut(self, cut: int) -> bool:
        if self.first.is_wanted or self.text.form & cut:
            return False
        if self.first.title is not None:
            return cut in (NAMES, FIRST_NAMES, ALL_NAMES, TITLES)
        if cut in (OTHER_NOTES, NOTES, LINKS):
            return self._has_notes
        if cut == EXCERPT:
            return self.first.has_excerpt
        return cut == BRACES or (len(self.findings) > 1 and cut != TITLES)

    def written(self, form: int) -> Text:
        text = Text(0 if self.first.is_wanted else form)
        for group in self._groups(text.form):
            self._write(group, text)
        return text

    def _groups(self, form: int) -> Iterator[Rule]:
        if form & TITLES and self.first.title is not None:
            rules = rules_of(self.findings, lambda each: " ".join([each.title or "", *each.message]))
        elif self._has_notes and not form & OTHER_NOTES:
            rules = self._by_message
        else:
            rules = [self._by_gist]
        for rule in rules:
            for part in parted(rule) if form & NAMES else [rule]:
                yield from _spelled_out(part, form)

    def _write(self, group: Rule, text: Text) -> None:
        wording, values = differences(list(group)) if len(group) > 1 else ("", [()])
        entries = [
            (each, words) for words, alike in zip(values, group.values(), strict=True) for each in alike
        ]
        (first, own_words), *others = sorted(entries, key=lambda entry: entry[0].head)
        passage = Passage(first, self._example(first, text))
        text.passages.append(passage)
        if not others:
            return
        if any(each.has_excerpt for each, _ in others):
            text.omitted.add("excerpts")
        lead = f"  {len(others)} more"
        if text.form & OTHER_NOTES and any(_notes(each) != _notes(first) for each, _ in others):
            text.omitted.add("notes")
            lead += " with other notes" if len(passage.example) > 1 else ""
        if text.form & NUMBERS and own_words and differs_in_numbers(group):
            text.omitted.add("numbers")
            lead, others = f"{lead} with other numbers at", [(each, ()) for each, _ in others]
        elif own_words:
            lead += f" like {wording}:" if wording else f", in place of {', '.join(own_words)}:"
        else:
            lead += " at" if first.title is None else ":"
        passage.places = list(_packed(lead, self._places(others, text), bool(text.form & BRACES)))

    def _example(self, finding: Finding, text: Text) -> list[str]:
        own = self._rows[finding.shown_from : finding.end]
        own = [row for row in own if not is_empty(row)]
        if finding.is_wanted:
            return [finding.path, *own] if finding.is_under_a_file else own
        keeps_excerpt = finding.has_excerpt and not (text.passages or text.form & EXCERPT)
        is_whole = finding.title is not None or (keeps_excerpt and not finding.is_under_a_file)
        rows = own if is_whole else _without_excerpt(finding, text)
        if self._folder.startswith("/") or (text.form & BRACES and self._is_far):
            text.uses_folder = True
            return [row.replace(finding.path, finding.path.removeprefix(self._folder), 1) for row in rows]
        return rows

    def _places(self, entries: list[Entry], text: Text) -> Iterator[Places]:
        form = text.form
        in_files: dict[str, list[Entry]] = {}
        for entry in entries:
            in_files.setdefault(entry[0].path, []).append(entry)
        for path, in_file in in_files.items():
            # A file is named in full where it first comes up, so that a search for its path finds it.
            is_known = form & BRACES or not in_file[0][0].is_first_in_file
            if self._folder and (self._is_far or (form & FOLDER and is_known)):
                path, text.uses_folder = path.removeprefix(self._folder), True
            positions = [(self._position(each, text), words) for each, words in in_file]
            if form & SHORT_PLACES and path:
                yield from [(path.removeprefix("./"), *run) for run in _runs(positions)]
            else:
                yield from [
                    ("", path + at + _said(words), n) for (at, words), n in Counter(positions).items()
                ]

    def _position(self, finding: Finding, text: Text) -> str:
        if finding.title is not None:
            return finding.position + ("" if text.form & TITLES else finding.title)
        if not text.form & COLUMNS or (line := _COLUMN.sub("", finding.position)) == finding.position:
            return finding.position
        text.omitted.add("columns")
        return line


def _spelled_out(rule: Rule, form: int) -> Iterator[Rule]:
    """The first few messages keep their sentences, and the others share one."""
    messages = list(rule.items())
    if form & ALL_NAMES:
        first_shared = 0
    elif form & NAMES and len(rule) > _SPELLED_OUT + 1 and is_mostly_wording(rule):
        first_shared = 0 if form & FIRST_NAMES or differs_in_numbers(rule) else _SPELLED_OUT
    else:
        first_shared = len(rule) - 1
    yield from [{message: alike} for message, alike in messages[:first_shared]]
    yield dict(messages[first_shared:])


def _notes(finding: Finding) -> list[str]:
    return finding.message[len(finding.gist()) :]


def _without_excerpt(finding: Finding, text: Text) -> list[str]:
    form = text.form
    is_brief = form & NOTES or (form & OTHER_NOTES and text.passages)
    notes = (finding.gist() if is_brief else finding.message)[1:]
    notes = [note for note in notes if not (form & LINKS and "https://" in note)][:_MOST_NOTES]
    if finding.has_excerpt:
        text.omitted.add("excerpts")
    if len(notes) < len(finding.message) - 1:
        text.omitted.add("notes")
    return [finding.line, *[note if note.startswith("  ") else f"  {note}" for note in notes]]


def _runs(positions: list[tuple[str, tuple[str, ...]]]) -> Iterator[tuple[str, int]]:
    """Neighbours share their words or their position, as far as a row has room. Each run has its count."""
    counts = Counter(positions)
    run, count, is_shared = "", 0, [False, False]
    last = positions[0]
    for entry, times in counts.items():
        position, words = entry
        is_shared = [is_shared[0] and position == last[0], is_shared[1] and words == last[1]]
        if any(is_shared) and len(run) < _RUN_WIDTH:
            said = _said(words)
            run = f"{run},{said}" if is_shared[0] else f"{run.removesuffix(said)} {position}{said}"
            count += times
        else:
            yield from [(run, count)] * bool(run)
            run, count, is_shared = position + _said(words), times, [True, True]
        last = entry
    yield run, count


def _said(words: tuple[str, ...]) -> str:
    if len(words) == 1 and is_quoted(words[0]):
        return f" {words[0]}"
    return f" ({', '.join(words)})" if words else ""


def _packed(lead: str, places: Iterator[Places], in_braces: bool) -> Iterator[tuple[str, int]]:
    """Rows, each with its number of findings. A row names its first file, since the one above may go."""
    row: list[Places] = []
    width = len(lead)
    for path, positions, count in places:
        if width + len(positions) > _WIDTH:
            yield _joined(lead, row, in_braces)
            lead, row, width = "   ", [], 0
        width += len(positions) + 2 + (0 if row and row[-1][0] == path else len(os.path.basename(path)))
        row.append((path, positions, count))
    yield _joined(lead, row, in_braces)


def _joined(lead: str, row: list[Places], in_braces: bool) -> tuple[str, int]:
    files = [(path, ", ".join(map(itemgetter(1), run))) for path, run in groupby(row, itemgetter(0))]
    parts = []
    for folder, run in groupby(files, lambda file: file[0][: file[0].rfind("/") + 1]):
        texts = [path + positions for path, positions in run]
        if in_braces and len(folder) * (len(texts) - 1) >= _WORTH_BRACES:
            texts = [f"{folder}{{{', '.join([text.removeprefix(folder) for text in texts])}}}"]
        parts += texts
    return f"{lead} {', '.join(parts)}".rstrip(), sum([count for _, _, count in row])
