"""Tell from its content whether text is a configuration file."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.patterns import lazy
from sift_cli.formats.config import scan
from sift_cli.formats.shared.error_words import COMPLAINT_LABELS

_ASSIGNMENT = lazy(r"""(?:export )?([A-Za-z_"'@/][\w.\-\[\]@/:"']{0,120}(?: [a-z]+){0,3})[ \t]*=(?!=)""")
_KEY = lazy(r"""(?:- +)*(<<|[\w$/.@][^\s:(]{0,200}(?::[^\s:\d][^\s:]{0,80}){0,3}|"[^"]*"|'[^']*'):(?:\s|$)""")
_FEWEST_VERDICTS, _FEWEST_DISABLED = 30, 5
_SWITCHES = frozenset("true false yes no y n m on off null none enabled disabled".split())
_BEFORE_VALUE = lazy(r"^[^\s:=][^:=]*: +|^\S+ +(?=\w+=\S+ \w+=)")
_FIELD = lazy(r"([A-Za-z][\w()/. -]{0,40}?)\s*:(?:\s|$)")
_FLOW_ITEM = lazy(r"- +\{\s*[\w\"'.-]{1,100}:")
_DIRECTIVE = lazy(r"[A-Za-z][\w.-]*(?:[ \t]+\S+){1,7}(?<![.,:!?])$|\}$")


def is_config(lines: list[str]) -> bool:
    if len(lines) == 1:
        lines = lines[0].split("\r")[:1500]
    if lines[0].startswith("```") and lines[-1] == "```":  # as pasted from a chat
        lines = lines[1:-1]
    if is_snapshot(lines):
        return True
    if not _starts_like_config(lines):
        return False
    rows = list(zip(lines, scan.kinds(lines, scan.semicolons_comment(lines)), strict=True))
    settings = [(line[:400].rstrip(), kind) for line, kind in rows if kind in (scan.SETTING, scan.SECTION)]
    comments = [line for line, kind in rows if kind == scan.COMMENT]
    if any(line.startswith("```") for line, _ in settings) or (not comments and _are_verdicts(lines[:300])):
        return False
    # A file that is nearly all comments has paragraphs. A program's commented chatter has none.
    is_chatter = len(settings) < 3 and all(line.strip("#; \t") for line in lines)
    is_bracketed = not comments and sum([kind == scan.SECTION for _, kind in settings]) > len(rows) * 0.8
    if is_chatter or is_bracketed or _are_numbered(comments):
        return False
    return (
        _has_keys(settings[:300], len(comments)) or _has_directives(settings, comments) or is_records(lines)
    )


def is_snapshot(lines: list[str]) -> bool:
    """A browser's accessibility tree, with whatever its tool prints above it."""
    sample = lines[:300]
    return sum(["[ref=" in line and line.lstrip().startswith("- ") for line in sample]) > max(
        4, len(sample) / 4
    )


def is_records(lines: list[str]) -> bool:
    """Paragraphs of `Key: value` that start with the same key, as from `kubectl describe` or `apt show`."""
    first = _FIELD.match(lines[0])
    if not first:
        return False
    outer = [line for line in lines[:400] if line[:1].strip() and not is_separator(line)]
    keys = [field[1] for field in map(_FIELD.match, outer) if field]
    heads = [row for row, line in enumerate(lines[:400]) if line.startswith(first[0].rstrip())]
    apart = all(not lines[row - 1].strip() or is_separator(lines[row - 1]) for row in heads[1:])
    return apart and len(keys) >= len(outer) * 0.9 and len(set(keys)) >= max(4, len(keys) / len(heads) * 0.7)


def is_separator(line: str) -> bool:
    return line.startswith("---")


def _are_verdicts(lines: list[str]) -> bool:
    """`a.bin: OK` on line after line is a check's report. Settings repeat only values such as `true`."""
    if len(lines) < _FEWEST_VERDICTS:
        return False
    [(value, count)] = Counter([_BEFORE_VALUE.sub("", line, 1) for line in lines]).most_common(1)
    return count > len(lines) * 0.8 and value[:1].isalpha() and value.lower() not in _SWITCHES


def _are_numbered(comments: list[str]) -> bool:
    """`#12 ...` is a step of a build, a frame of a stack or a ticket, and no comment."""
    return sum([line.lstrip()[1:2].isdigit() for line in comments]) * 2 > len(comments)


def _starts_like_config(lines: list[str]) -> bool:
    first = next((text for line in lines if (text := line.strip()) and text[0] not in "#;"), "")
    if (
        first.startswith(("<", "usage:", "Usage:", *COMPLAINT_LABELS))
        or first.endswith(";")
        or first in ("[", "{")
    ):
        return False
    commented = sum([line.lstrip()[:1] in ("#", ";") for line in lines[:200]])
    return commented >= 10 or "=" in first or ":" in first or first.startswith(("[", "-", "%YAML", "{{"))


def _has_keys(settings: list[tuple[str, int]], comments: int) -> bool:
    keys = strays = 0
    top_keys: list[tuple[int, str]] = []
    section = 0
    for line, kind in settings:
        text = line.lstrip()
        if kind == scan.SECTION or line.startswith("---"):
            section += 1
            keys += kind == scan.SECTION
        elif key := _KEY.match(text) or _ASSIGNMENT.match(text):
            keys += 0 if key[1].isdigit() and "   " in text else 1  # numbered rows are a table
            if text == line and text[0] != "-":
                top_keys.append((section, key[1]))
        elif _FLOW_ITEM.match(text):
            keys += 1
        elif not keys or not (text != line or text.startswith(("- ", "]", "}", "{{", "#", "..."))):
            strays += not text.startswith(("%YAML", "#", "{{"))
    # A log says `INFO:` or `time=` again and again.
    distinct = len(set(top_keys)) >= len(top_keys) * 0.6
    listed = sum([line.startswith((" - ", "  - ", "    - ")) for line, _ in settings])  # under a key
    enough = keys >= max(3 if comments < 10 else 1, (len(settings) - listed) * 0.2)
    return enough and distinct and strays <= keys * 0.1 + (1 if keys >= 5 else 0)


def _has_directives(settings: list[tuple[str, int]], comments: list[str]) -> bool:
    """`name value` lines among many comments, as servers ship their files."""
    are_headings = sum([line[:2] == "##" for line in comments]) * 2 > len(comments)
    has_disabled = sum([line[1:2].isalpha() for line in comments]) >= _FEWEST_DISABLED
    if len(comments) < max(15, len(settings)) or (are_headings and not has_disabled):
        return False
    return sum([bool(_DIRECTIVE.match(line.lstrip())) for line, _ in settings]) >= len(settings) * 0.9
