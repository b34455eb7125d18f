"""The rows after an example: the places of the findings like it, with the words that differ."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from sift_cli.core.patterns import lazy
from sift_cli.formats.findings import forms as f
from sift_cli.formats.findings.finding import Finding
from sift_cli.formats.findings.rules import Rule, differences, differs_in_numbers, is_quoted

_COLUMN = lazy(r"(?<=\d)[:.,-] ?\d+")
_WIDTH, _RUN_WIDTH = 300, 240
_LONG_FOLDER = 12
_WORTH_BRACES = 16  # characters saved

Entry = tuple[Finding, tuple[str, ...]]  # with its own words
Places = tuple[str, str, int]  # a path, a run of positions in it, and its number of findings


class Others:
    """All of a group but its first finding. Each of `rows` has its number of findings."""

    def __init__(self, group: Rule, form: int, folder: str, follows_notes: bool) -> None:
        self.rows: list[tuple[str, int]] = []
        self.omitted: set[str] = set()
        self.uses_folder = False
        self._form, self._folder = form, folder
        wording, values = differences(list(group)) if len(group) > 1 else ("", [()])
        entries = [
            (each, words) for words, alike in zip(values, group.values(), strict=True) for each in alike
        ]
        (first, own_words), *others = sorted(entries, key=lambda entry: entry[0].head)
        if not others:
            return
        lead = f"  {len(others)} more"
        if self._lose_notes(first, [each for each, _ in others]) and follows_notes:
            lead += " with other notes"
        if form & f.NUMBERS and own_words and differs_in_numbers(group):
            self.omitted.add("numbers")
            lead, others = f"{lead} with other numbers at", [(each, ()) for each, _ in others]
        elif own_words:
            lead += f" like {wording}:" if wording else f", in place of {', '.join(own_words)}:"
        else:
            lead += " at" if first.title is None else ":"
        self.rows = list(_packed(lead, self._places(others), bool(form & f.BRACES)))

    def _lose_notes(self, first: Finding, others: list[Finding]) -> bool:
        if any(each.has_excerpt for each in others):
            self.omitted.add("excerpts")
        said = len(first.gist())
        if self._form & f.OTHER_NOTES and any(each.message[said:] != first.message[said:] for each in others):
            self.omitted.add("notes")
        return "notes" in self.omitted

    def _places(self, entries: list[Entry]) -> Iterator[Places]:
        form, folder = self._form, self._folder
        in_files: dict[str, list[Entry]] = {}
        for entry in entries:
            in_files.setdefault(entry[0].path, []).append(entry)
        for path, in_file in in_files.items():
            if folder and (is_long(folder) or form & f.FOLDER):
                path, self.uses_folder = path.removeprefix(folder), True
            positions = [(self._position(each), words) for each, words in in_file]
            if form & f.SHORT_PLACES and path:
                yield from [(path.removeprefix("./"), *run) for run in _runs(positions)]
            else:
                yield from [
                    ("", path + at + _said(words), n) for (at, words), n in Counter(positions).items()
                ]

    def _position(self, finding: Finding) -> str:
        if finding.title is not None:
            return finding.position + ("" if self._form & f.TITLES else finding.title)
        if not self._form & f.COLUMNS or (line := _COLUMN.sub("", finding.position)) == finding.position:
            return finding.position
        self.omitted.add("columns")
        return line


def is_long(folder: str) -> bool:
    """A short one is worth repeating, so that a place can be used as it stands."""
    return folder.startswith("/") or len(folder) >= _LONG_FOLDER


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
            run = f"{run},{said}" if is_shared[0] else f"{run.removesuffix(said)} {position.lstrip()}{said}"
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
