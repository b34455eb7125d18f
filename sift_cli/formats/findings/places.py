"""Read one row: where it points, and what it says of that place."""

from __future__ import annotations

import re

from sift_cli.core.patterns import lazy
from sift_cli.formats.findings.finding import CODE, Finding, is_rated

PATH = r"(?:[A-Z]:\\)?(?=[\d./_<@~-]*+[^\W\d])[^\s:()\[\]\"'|]++"
_POSITION = r":\d+(?:[:.,]\d+)?(?:-\d+(?:[:.]\d+)?|:\d+:\d+(?=: ))?|\(\d+(?:, ?\d+){0,3}\)|:\[\d+,\d+\]"
_TAG = r"\[[A-Za-z]+\] |[ew]: (?:file://)?|%?(?:Warning|Error|WARNING|ERROR)[\w-]*:? (?:in )?"
LINKER = r"(?:/\S+/)?ld(?:\.[a-z]+)?: "  # before all but the first error in a function
_LEADING = lazy(rf"\s*(?:{LINKER}(?:\S+\.o:)?)?({_TAG})?({PATH})({_POSITION})(?: ?: +| - |\s+)(\S.*)")
_SPACED = lazy(rf"\s*()({PATH}(?:[: ]{PATH}){{1,4}})({_POSITION})(?: ?: +| - )(\S.*)")
_BARE = lazy(rf"\s*(-->|[,┌╭][-─]*[\[▸]?|Location:)? ?({PATH})({_POSITION})(?: ?\]|:)?\s*$")
_BULLETED = lazy(rf" *(\w+ [•-] .*) [•-] ({PATH})(:\d+:\d+)( [•-] \w+)$")
_IN_WORDS = lazy(r"\(?(?:at |on )?line (\d+)(?:,? (?:col|column|characters?) (\d+)(?:-\d+)?)?[:,.)]?")
_NAMED_BEFORE = lazy(rf"(?:\b(?:[Ii]n|on|at|File) |^\s*)\"?({PATH})\"?[:,]? $")
_COUNTER = lazy(r"^\s*\d+[:.)] ")
_NAMED_FIRST = lazy(rf"({PATH}): ")
_NUMBERED = lazy(rf"\s*([✖⚠] +|{CODE} )?(?:Line )?(\d+:\d+(?:-\d+:\d+)?|\d+(?=: {CODE})):? +(\S.*)")
_FILE = lazy(rf" *({PATH})(?::|:\d+:\d+)?$")
_SPACED_FILE = lazy(r"(?:/[\w .+-]++(?=/))++/[\w.+-]+\.\w+")

_NO_FILE = "line"
RULE_AT_END = lazy(r"(?<= )[\[(][A-Za-z-][\w=/.,+-]{2,}[\])](?: \[\d\])?$")
_SENTENCE = lazy(r"[^\s*]\S*+ ++\S++ .*[^{;,]")
_RULE_PATH = lazy(r"[a-z]+/[a-z]\w+/\w+(?: |$)")


def is_path(text: str) -> bool:
    return "." in text or "/" in text or text.endswith(("file", ">"))


def leading(line: str, row: int, follows_one: bool = False) -> Finding | None:
    """`src/a.c:12:5: error: …`. Right after another finding, any message will do."""
    match = _leading(line)
    if not match:
        return None
    tag, path, position, message = match.groups("")
    if not (is_path(path) or (position.count(":") == 2 and is_rated(message))):
        return None
    if f"{position}:   " in line:  # the indentation of a line of source
        return None
    if " " in path and not (is_rated(message) and any(map(path.__contains__, "/\\"))):
        return None
    has_column = not position[1:].isdigit()
    is_sentence = not _quotes_source(line, position) and (follows_one or _SENTENCE.fullmatch(message))
    is_sure = _names_a_rule(message, has_column) or (has_column and (is_sentence or is_rated(tag)))
    if not (is_sure or (is_sentence and not line[0].isspace())):
        return None
    finding = Finding(path, position, tag + message.rstrip("━ "), row, line.strip().rstrip("━ "))
    if f"{position}   " in line:
        finding.line = f"{tag}{path}{position} {message}"
    finding.is_sure = bool(is_sure)
    return finding


def _leading(line: str) -> re.Match[str] | None:
    return _LEADING.match(line) or (_SPACED.match(line) if ": " in line or " - " in line else None)


def _quotes_source(line: str, position: str) -> bool:
    """A hit keeps its line's indentation, and a frame names its function."""
    return f"{position}: in " in line or (f"{position}:  " in line and not line.endswith(":"))


def _names_a_rule(message: str, has_column: bool) -> bool:
    rule = RULE_AT_END.search(message)
    if rule and (has_column or rule[0][0] == "[" or not rule[0][1:-1].isalpha()):
        return True
    return is_rated(message) or bool(_RULE_PATH.match(message))


def bare(line: str) -> tuple[str, str, bool] | None:
    """` --> src/a.rs:12:5`. Returns the path, the position, and whether anything points at them."""
    match = _BARE.match(line)
    return (match[2], match[3], bool(match[1])) if match and is_path(match[2]) else None


def bulleted(line: str, row: int) -> Finding | None:
    """`error • message • lib/a.dart:12:5 • rule`"""
    match = _BULLETED.match(line) if " • " in line or " - " in line else None
    return Finding(match[2], match[3], match[1] + match[4], row, line.strip()) if match else None


def in_words(line: str, row: int, above: str) -> Finding | None:
    """`line 12, column 5` anywhere. The file is named before that, in the row above, or nowhere."""
    match = _IN_WORDS.search(line) if "line " in line else None
    if not match:
        return None
    before, after = line[: match.start()], line[match.end() :]
    named = _NAMED_BEFORE.search(before[-400:]) or _NAMED_FIRST.match(before)
    if named and (is_path(named[1]) or not (named.start() or after)):  # a script may have no suffix
        path, before, own = named[1], before.replace(named[0], "", 1), line.strip()
    elif path := file_named(above):
        own = ""
    elif match[2] and not line[0].isdigit():  # which would be the time of an event
        path, own = _NO_FILE, line.strip()
    else:
        return None
    position = f":{match[1]}:{match[2]}" if match[2] else f":{match[1]}"
    message = " ".join(f"{_COUNTER.sub('', before)} {after}".split()).removeprefix("- ")
    finding = Finding(path, position, message, row, own)
    # A running program warns of one line again and again.
    finding.is_sure = bool(match[2]) and path != _NO_FILE
    return finding


def numbered(line: str, row: int, path: str) -> Finding | None:
    """`  12:5  warning  …`, in a list under a file's name."""
    if not (match := _NUMBERED.match(line)):
        return None
    sign, position, message = match.groups("")
    message = sign + message
    if not (is_rated(message) or "  " in message.rstrip()):
        return None
    finding = Finding(path, f":{position}", message, row, f"{path}:{position} {' '.join(message.split())}")
    finding.is_under_a_file = True
    return finding


def file_named(line: str) -> str:
    """The file, if the row has nothing else."""
    if " " in line.strip():
        return line if line.startswith("/") and _SPACED_FILE.fullmatch(line) else ""
    match = _FILE.match(line)
    return match[1] if match and is_path(match[1]) else ""


def starts_with_a_place(line: str) -> bool:
    return bool(_NUMBERED.match(line) or _leading(line))
