"""The comments that a query asks about."""

from __future__ import annotations

from heapq import nlargest

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA, Unit
from sift_cli.core.ranking import Query, terms
from sift_cli.core.source import indent
from sift_cli.formats.config import scan

_SIGNS = " \t#;"
_DISABLED = lazy(r"(?:export )?[\w.\"/-]{1,100}(?:\s{0,40}=|:(?: \S+)?$)")
_NAME = lazy(r"\s*[#;]([A-Za-z][\w.-]{2,60})(?:\s*[=:]|(?: \S+)?$)")
_OF_ANY_SETTING = lazy(
    r"(?i)(?<!\S)(?:set(?:tings?)?|options?|parameters?|directives?|values?|config\w*|current(?:ly)?"
    r"|(?:(?:its|their|by) default|the default(?=[,.;?]| is| and|$))s?|units?)(?![\w.-]\w|\w)"
)
_LONG, _LONGEST = 14, 30  # rows, after which a passage ends with its paragraph, or at once
_LEADERS, _PARAGRAPH = 3, 16


def units(lines: list[str], kinds: list[int], query: Query) -> list[Unit]:
    passages = _passages(lines, kinds)
    scores = _topic(query).scores([_document(rows, lines, kinds) for rows in passages])
    named = [index for index, rows in enumerate(passages) if _is_named(lines[rows[-1]], query)]
    named = named if len(named) <= _LEADERS else []
    ranked = nlargest(40, range(len(passages)), key=scores.__getitem__)
    found = []
    for place, index in enumerate(dict.fromkeys(ranked + named)):
        score, best = scores[index], scores[ranked[0]]
        if index in named or (score > 0 and score >= min(best, 1.5) * 0.35):
            leads = index in named or score > 1 or (place < _LEADERS and score >= best * 0.6)
            rows = _disabled_section(passages[index][0], lines, kinds) + passages[index]
            rows += _disabled_setting(rows[-1], lines, kinds)
            rows = sorted({*rows, *_paragraph(rows[-1], kinds)}) if leads else rows
            found.append(Unit(rows, BODY if leads else EXTRA, "the query asks about it", 10 + score))
    return found


def _topic(query: Query) -> Query:
    """Every setting has a default and a value, so those words don't say which is meant."""
    topic = Query(_OF_ANY_SETTING.sub("", query.text))
    return topic or query


def _is_named(line: str, query: Query) -> bool:
    """Whether it is a commented-out setting, all of whose name the query has."""
    name = _NAME.match(line)
    return name is not None and set(query.terms).issuperset(terms(name[1]))


def _passages(lines: list[str], kinds: list[int]) -> list[list[int]]:
    """Comments, in groups that each explain one setting, whether in effect or commented out."""
    passages: list[list[int]] = []
    after_setting = False
    for row, kind in enumerate(kinds):
        if kind != scan.COMMENT:
            continue
        line = lines[row].lstrip()
        text = line.lstrip(_SIGNS)
        disabled = bool(_DISABLED.match(text))
        if row == 0 or kinds[row - 1] != scan.COMMENT or len(passages[-1]) >= (_LONGEST if text else _LONG):
            starts = True
        elif disabled:
            starts = after_setting and (" ;" in text or "\t#" in text or " # " in text)
        else:
            # An indented line goes on with the setting above it.
            indented = indent(lines[row].expandtabs()) > 8 or line[1:3] == "  " and "# " not in line[1:]
            starts = after_setting and not indented and text[:1] not in ("]", "}")
        if starts:
            passages.append([])
            after_setting = False
        passages[-1].append(row)
        after_setting = after_setting or disabled
    return passages


def _paragraph(row: int, kinds: list[int]) -> range:
    """A short run of comments lists the alternatives to a setting. Empty if it is long."""
    start = end = row
    while start > 0 and kinds[start - 1] == scan.COMMENT and end - start <= _PARAGRAPH:
        start -= 1
    while end < len(kinds) and kinds[end] == scan.COMMENT and end - start <= _PARAGRAPH:
        end += 1
    return range(start, end) if end - start <= _PARAGRAPH else range(0)


def _document(rows: list[int], lines: list[str], kinds: list[int]) -> str:
    """A comment seldom names the setting under it, so that line counts as part of it."""
    below = rows[-1] + 1
    end = below + 1 if below < len(lines) and kinds[below] in (scan.SETTING, scan.SECTION) else below
    return "\n".join(lines[rows[0] : end])


def _disabled_setting(row: int, lines: list[str], kinds: list[int]) -> list[int]:
    """The commented-out setting that ends the long comment of which `row` is part."""
    if _DISABLED.match(lines[row].lstrip(_SIGNS)):
        return []
    for below in range(row + 1, min(len(lines), row + 100)):
        if kinds[below] != scan.COMMENT:
            return [below - 1] if len(lines[below - 1].split()) <= 5 else []
    return []


def _disabled_section(row: int, lines: list[str], kinds: list[int]) -> list[int]:
    """The commented-out heading above `row`, without which it would seem to be in another section."""
    for above in range(row - 1, max(-1, row - 300), -1):
        if kinds[above] == scan.SECTION:
            break
        if kinds[above] == scan.COMMENT and scan.SECTION_LINE.match(lines[above].lstrip(_SIGNS)):
            return [above]
    return []
