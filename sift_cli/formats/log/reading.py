"""A log, read once: what kind each line is, and how many lines look like it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts, runners
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import Classifier, abridged, has_any, status_of

_SEPARATORS = b':[](),="*;`{}\r\x0b\x0c'
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_FREQUENT = 4  # a word that occurs this often is part of a template
CROWD, SERIES = 6, 20  # this many look-alikes make a line routine, and a count of some work
_SAME_FOR_AN_OPENING, _SAME_FOR_A_TEMPLATE = k.ACTIVITIES | {k.REQUEST}, (k.PASSED, k.STARTED)
LONGEST = 1200  # of a line, the part that is classified

Learned = dict[int, str]  # the kinds that a pass found for some rows
Template = tuple[int, tuple[str, ...]] | str  # how many words vary and those that don't, or a whole shape


def shapes_of(text: str) -> list[str]:
    """Each line without its digits and with punctuation as spaces, ready to be split into words."""
    data = text.encode("utf-8", "surrogateescape").translate(_TO_SPACES, b"0123456789")
    data = data.replace(b"..", b"  ").replace(b" .", b"  ")  # leaders of dots
    return data.decode("utf-8", "surrogateescape").split("\n")


class Reading:
    """Lists with an entry for each row.

    `bodies` are the rows without another tool's prefix. A `template` numbers a row's frequent words:
    rows that differ only in names and numbers share one, and `crowd` is how many do.
    `own_kinds` are what each row shows by itself, and `kinds` add what passes learn from its context.
    """

    def __init__(self, rows: list[str]) -> None:
        text = "\n".join(rows)
        self.rows = self.bodies = rows
        if _has_prefixes(rows, text):
            text = runners.PREFIX.sub("", text)
            self.bodies = text.split("\n")
        if has_any(text, layouts.BOXES):
            from sift_cli.formats.log.boxes import unboxed

            text = unboxed(text)
            self.bodies = text.split("\n")
        if max(map(len, rows), default=0) > LONGEST:
            self.bodies = [abridged(body, LONGEST) for body in self.bodies]
            text = "\n".join(self.bodies)
        self.text = text
        self.shapes = shapes_of(text)
        self.shape_counts = Counter(self.shapes)
        self.words = {shape: shape.split() for shape in self.shape_counts}
        self._count_templates()
        self.own_kinds = self._classify()
        self.kinds = list(self.own_kinds)
        self._rows: dict[str, dict[int, None]] = defaultdict(dict)  # ordered, so quick to sort
        for row, kind in enumerate(self.kinds):
            self._rows[kind][row] = None

    def _count_templates(self) -> None:
        counts = Counter(chain.from_iterable(self.words.values()))
        self.all_words = counts.keys()  # quicker to ask than the text
        self.frequent = frequent = {word for word, uses in counts.items() if uses >= _FREQUENT}
        for shape, uses in self.shape_counts.items():
            if uses >= _FREQUENT:
                frequent.update(self.words[shape])
        verbs = {
            word for word in v.ACTIVITY_OF.keys() & counts.keys() if counts[word] > 2 or word in frequent
        }
        self._classifier = Classifier(set(counts), verbs)
        self.alarms = self._classifier.alarms
        self._rare_cues = (self._classifier.cues | verbs) - frequent
        # What is left of a hash or an id counts neither as a constant word nor as a variable one.
        remnants = {word for word in counts if not word.strip("abcdefx-")}
        is_constant = (frequent - remnants).__contains__
        numbers: dict[Template, int] = {}
        template_of = {}
        for shape, words in self.words.items():
            constant = tuple(filter(is_constant, words))
            variable = len(words) - len(constant)
            if variable and remnants and not remnants.isdisjoint(words):
                variable -= sum(map(remnants.__contains__, words))
            is_alike = variable <= len(constant) or (len(words) < 4 and variable == len(constant) + 1)
            template = (variable if variable < 3 else 3, constant) if is_alike else shape
            template_of[shape] = numbers.setdefault(template, len(numbers))
        self._templates = list(numbers)
        self.templates = list(map(template_of.__getitem__, self.shapes))
        self.crowd = list(map(Counter(self.templates).__getitem__, self.templates))

    def constant_words(self, template: int) -> tuple[str, ...] | None:
        """None if its lines have too few to be alike in anything but their digits."""
        found = self._templates[template]
        return None if isinstance(found, str) else found[1]

    def _classify(self) -> tuple[str, ...]:
        """Each answer is reused as widely as is safe: for a template, a shape, or just the same text."""
        classify = self._classifier.classify
        found = []
        by_template: dict[object, str] = {}
        by_opening: dict[object, str] = {}  # a template and its first word
        by_shape: dict[str, str] = {}
        by_text: dict[str, str] = {}
        for body, shape, template in zip(self.bodies, self.shapes, self.templates, strict=True):
            kind = by_shape.get(shape)
            if kind is None:
                words = self.words[shape]
                is_typical = self._rare_cues.isdisjoint(words)
                if is_typical and words:
                    kind = by_template.get(template) or by_opening.get((template, words[0]))
                if kind is None or (kind == k.REQUEST and not 0 < status_of(body, words) < 400):
                    kind = by_text.get(body)
            if kind is None:
                kind, digits_matter = classify(body, words)
                if digits_matter:
                    by_text[body] = kind
                else:
                    by_shape[shape] = kind
                if is_typical and (kind == k.REQUEST or not digits_matter):
                    if kind in _SAME_FOR_AN_OPENING:
                        by_opening[template, words[0]] = kind
                    elif kind in _SAME_FOR_A_TEMPLATE:
                        by_template[template] = kind
            found.append(kind)
        return tuple(found)

    def learn(self, kinds: Mapping[int, str]) -> None:
        """Take in what a pass found out about some rows."""
        for row, kind in kinds.items():
            del self._rows[self.kinds[row]][row]
            self.kinds[row] = kind
            self._rows[kind][row] = None

    def rows_of(self, *wanted: str) -> list[int]:
        return sorted(chain.from_iterable([self._rows.get(kind, ()) for kind in wanted]))

    def words_of(self, row: int) -> list[str]:
        return self.words[self.shapes[row]]

    def indent(self, row: int) -> int:
        body = self.bodies[row]
        return len(body) - len(body.lstrip()) + (3 if body[:1] == "\t" else 0)


def _has_prefixes(rows: list[str], text: str) -> bool:
    if runners.SPARSE_PREFIX in text:
        return True
    sample = rows[:: len(rows) // 30 + 1]
    likely = [
        row
        for row in sample
        if has_any(row[:48], runners.PREFIX_HINTS) or row.startswith(runners.PREFIX_STARTS)
    ]
    third = len(sample) / 3
    return len(likely) > third and sum([bool(runners.PREFIX.match(row)) for row in likely]) > third
