"""Find the rows around a finding that belong to it, and tell its notes from its source excerpt."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.patterns import lazy
from sift_cli.core.source import indent
from sift_cli.formats.findings import places
from sift_cli.formats.findings.finding import UNRATED, Finding, is_empty, is_rated

_GUTTER = lazy(r"[\s>]*+(?:\d+ *+){0,2}[|│╵]|\d+\t|//(?: |$)")
# Proposed changes and frames. Outside an excerpt, these would be items of a list.
_IN_AN_EXCERPT = lazy(r"\s*\d+ +[-+~](?: |$)|\s+[-+:·](?: |$)|\s*(?:\.\.\.[ |]*$|:::|[`╰][-─╴])")
_UNDERLINE = lazy(r"\s*[\^~][\^~\s]*+(?:\.\.\.)?$")
_LABEL = lazy(r"\s*+[|│:·][\s|│/_]*+(?:[\^~`╰-][\^~\s|─-]*+(?<= )(.+)|([a-z]\S*+ [^^]*))")
_LINE_NUMBER = lazy(r"\s*(\d+) [|│]")
_SCOPE = lazy(
    rf"(?:{places.LINKER})?{places.PATH}: (?:note: |\()?(?:[Ii]n|At) (?!instantiation|substitution).*[:)]$"
)
_MODULE = "************* Module "
_WAY_THERE = lazy(
    r" *In file included from | +from \S+:\d|\S+: In (?:inst|subst)|\S+:\d+: +(?:rec\w+ )?required "
)
# Only the first finding of a rule has these, and it is the example.
_SAID_ONCE = (" on by default", "` implied by `", "to override `-", "is reported only once")
_NOTES = ("help:", "note:", "info:", "= ")
_ONLY_A_LEVEL = ("ERROR", "WARNING")
_WRAPPED_AT = range(60, 81)
_MOST = 0.8
_MOST_WRAPPED, _MOST_ABOVE, _MOST_IN_A_PARAGRAPH = 6, 12, 4


class Extent:
    """`rows` go on with empty ones after the log's `count`. Only the `placed` ones may have a place."""

    def __init__(self, rows: list[str], count: int, placed: set[int]) -> None:
        self._placed = placed
        self._rows = rows
        self._count = count

    def take_above(self, finding: Finding, free: int) -> None:
        """Take what leads to a finding, back to the row `free`."""
        rows = self._rows
        while finding.start > free:
            start = finding.start - 1
            line = rows[start]
            if _is_on_the_way(line) or (line.endswith((":", ")")) and _SCOPE.match(line)):
                finding.shown_from = start
                if " required " in line:  # the place in the project's own code
                    finding.message.append(line)
            elif line.strip() and is_empty(line):
                if start > free and places.file_named(rows[start - 1]) == finding.path:
                    start -= 1
                elif (start := self._framed_excerpt(start, free)) >= 0:
                    finding.shown_from, finding.has_excerpt = start + 1, True
                else:
                    break
            elif not (line.startswith(_MODULE) or places.file_named(line) == finding.path):
                break
            finding.start = start

    def _framed_excerpt(self, ruler: int, free: int) -> int:
        """The title of an excerpt that stands between two rulers, above its message."""
        rows = self._rows
        above = range(ruler - 2, max(free, ruler - _MOST_ABOVE), -1)
        titles = (row - 1 for row in above if rows[row] == rows[ruler])
        return next(titles, -1) if "^" in rows[ruler - 1] else -1

    def fill_paragraphs(self, findings: list[Finding]) -> None:
        """If most findings' paragraphs go on with one word, such as "Found:", the rest of each is notes."""
        rows = self._rows
        if rows.count("") < len(findings):
            return
        unfinished = [each for each in findings if rows[each.end - 1].strip() and rows[each.end].strip()]
        words = Counter([rows[each.end].split()[0] for each in unfinished])
        for finding, following in zip(findings, [*findings[1:], None], strict=False):
            rest = rows[finding.end : finding.end + _MOST_ABOVE]
            is_usual = rest[0].strip() and words[rest[0].split()[0]] > len(findings) * _MOST
            if is_usual and "" in rest and finding.title is None:
                end = finding.end + rest.index("")
                if not following or following.start == end + 1:
                    finding.message += rows[finding.end : end]
                    finding.end = min(end + 1, self._count)

    def take_below(self, finding: Finding, is_spaced: bool = False) -> None:
        """`is_spaced` says that this finding has empty rows within it."""
        rows, row, has_main = self._rows, finding.end, False
        if finding.message[0] in _ONLY_A_LEVEL:  # so the message follows an excerpt of any length
            below = range(row, min(self._count, row + _MOST_ABOVE))
            row = next((at for at in below if _UNDERLINE.match(rows[at]) or is_empty(rows[at])), row)
        while row < self._count and not self._is_next(finding, row):
            line = rows[row]
            if size := self.excerpt_at(row) or bool(finding.has_excerpt and _IN_AN_EXCERPT.match(line)):
                if finding.end > finding.head + 1 and (label := _LABEL.fullmatch(line.rstrip())):
                    is_main = "^" in line and not has_main
                    at, has_main = 1 if is_main else len(finding.message), has_main or is_main
                    finding.message.insert(at, self._where(finding, row) + (label[1] or label[2]))
                finding.has_excerpt = True
                row += size
                continue
            if not line.strip():
                if not self._goes_on(finding, row + 1, is_spaced):
                    break
                is_spaced = True
            elif not self._take(finding, row):
                break
            row += 1
        finding.end = row

    def _is_next(self, finding: Finding, row: int) -> bool:
        """The quick way to tell most rows that start another finding."""
        line = self._rows[row]
        if row not in self._placed or " note: " in line:
            return False
        if finding.is_under_a_file:
            return places.starts_with_a_place(line)
        return line.startswith(finding.path) and ":   " not in line

    def _where(self, finding: Finding, row: int) -> str:
        """Without its excerpt, a label needs the number of the line that it is about."""
        above = map(_LINE_NUMBER.match, reversed(self._rows[max(finding.head, row - _MOST_ABOVE) : row]))
        number = next((match[1] for match in above if match), "")
        return f"line {number}: " if number and not f"{finding.position}:".startswith(f":{number}:") else ""

    def _goes_on(self, finding: Finding, row: int, is_spaced: bool) -> bool:
        """After an empty row."""
        line = self._rows[row]
        if self.excerpt_at(row):
            return True
        if not finding.message[0]:
            return is_rated(line)
        return (
            (is_spaced or _is_open(finding))
            and self._is_deeper(finding, line)
            and not places.leading(line, 0)
        )

    def _is_deeper(self, finding: Finding, line: str) -> bool:
        """One space is only padding, as before a level that is set flush right."""
        more = indent(line) - indent(self._rows[finding.head])
        return bool(line.strip()) and (more > 1 or (more > 0 and line.startswith(("\t", " -->"))))

    def _take(self, finding: Finding, row: int) -> bool:
        """Add a row to the message, if it is part of it."""
        line = self._rows[row]
        text = line.strip()
        if row in self._placed and places.starts_with_a_place(line):
            text = self._related(finding, line)
        elif _is_on_the_way(line):
            return False
        elif self._is_proposed(row):
            return True
        elif self._is_continued(finding, row):
            finding.go_on(text)
            return True
        elif not (self._is_deeper(finding, line) or text.startswith(_NOTES) or self._fills(finding, row)):
            return False
        if text and not any(map(text.__contains__, _SAID_ONCE)):
            finding.message.append(" " * (indent(line) - indent(self._rows[finding.head])) + text)
        return bool(text)

    def _related(self, finding: Finding, line: str) -> str:
        """What a row with a place of its own adds to a finding."""
        place, is_note, note = line.partition(" note: ")
        if line.startswith(own := f"{finding.path}{finding.position}:") and line.startswith("   ", len(own)):
            return line[len(own) :].strip()
        if not is_note or places.RULE_AT_END.search(line):
            return line.strip() if self._is_deeper(finding, line) else ""
        if place.strip(" :-") == finding.path + finding.position:
            return f"note: {note}"
        return line.strip() if finding.has_excerpt else ""

    def _is_proposed(self, row: int) -> bool:
        """Clang sets the text that it would insert below the underline."""
        above, line = self._rows[row - 1], self._rows[row]
        return indent(line) >= indent(above) > 2 and ": " not in line and bool(_UNDERLINE.match(above))

    def _is_continued(self, finding: Finding, row: int) -> bool:
        line = self._rows[row]
        if not finding.message[0]:
            return is_rated(line.strip())
        if self._is_deeper(finding, line):
            return _is_open(finding) or (len(finding.message) == 1 and _is_broken(self._rows[row - 1], line))
        if finding.is_under_a_file:  # a message that quotes a line break, within a list that goes on
            return row + 1 in self._placed and any(finding.line.count(quote) % 2 for quote in '"`')
        if _is_open(finding):
            is_only_a_level = finding.level != UNRATED and " " not in finding.message[0]
            if self._fills(finding, row) or (is_only_a_level and finding.has_excerpt):
                return True
        return not finding.has_excerpt and self._is_wrapped(row)

    def _is_wrapped(self, row: int) -> bool:
        """Only the excerpt that follows tells a message's second line from other output."""
        for later in range(row + 1, min(self._count, row + _MOST_WRAPPED)):
            if not self._rows[later] or later in self._placed:
                return False
            if self.excerpt_at(later) == 2:
                return self._rows[later].startswith("    ")
        return False

    def _fills(self, finding: Finding, row: int) -> bool:
        """A finding that follows its file's name at the start of a short paragraph has all of it."""
        rows, head = self._rows, finding.head
        if head < 2 or rows[head - 2] or rows[head - 1] != finding.path or finding.path in rows[head]:
            return False
        return not finding.is_under_a_file and "" in rows[row : head + _MOST_IN_A_PARAGRAPH]

    def excerpt_at(self, row: int) -> int:
        """The number of rows of source and underlining that start here."""
        line, below = self._rows[row : row + 2]
        if _GUTTER.match(line) or _UNDERLINE.match(line):
            return 1
        return 2 if line and _UNDERLINE.match(below) and not places.starts_with_a_place(line) else 0


def _is_on_the_way(line: str) -> bool:
    """An include or a template, through which the compiler came to the place."""
    return ("from " in line or ": In " in line or " required " in line) and bool(_WAY_THERE.match(line))


def _is_broken(line: str, below: str) -> bool:
    """A long row that ends within a sentence."""
    goes_on = below.lstrip(" (")[:1].islower() and not _GUTTER.match(line)
    return goes_on and len(line) in _WRAPPED_AT and (line[-1].isalnum() or line[-1] == ",")


def _is_open(finding: Finding) -> bool:
    """Its first row doesn't say yet what is wrong."""
    headline = finding.message[0]
    return len(finding.message) == 1 and (headline.endswith(":") or len(headline.split(maxsplit=2)) < 3)
