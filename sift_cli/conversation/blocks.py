"""The parts of a text that mean something alone: whole declarations, and passages of several lines."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_MODIFIERS = r"(?:(?:export|declare|default|pub|public|private|protected|static|abstract|async) )*"
_TYPES = "interface|struct|enum|type"
_BODIES = f"def|class|func|function|fn|trait|impl|{_TYPES}"
_METHOD = r"(?!(?:if|for|while|switch|catch|return)\b)[\w$]+(?:<.*>)?\([^=]*\)(?::.*)? \{$"
_DECLARES = lazy(
    rf"\s*(?:{_MODIFIERS}(?:{_BODIES}|(?<=export )const) [\w$(*]|(?:import|from \S+ import) "
    rf"|(?:(?:public|private|protected|static|async) )+[\w$]+[(<]|{_METHOD})"
)
# These say little without their members.
_LISTS_MEMBERS = lazy(rf"\s*(?:{_MODIFIERS}(?:{_TYPES})|import|from) ")
_LONGEST_DECLARATION = 20
_SHORTEST_PASSAGE, _USUAL_PASSAGE, _LONGEST_PASSAGE = 3, 3, 12


def declarations(lines: list[str]) -> list[range]:
    """A signature to its end. A type or an import with its members, if they are few."""
    found = []
    for start, line in enumerate(lines):
        if _DECLARES.match(line[:300]):
            end = _end(lines, start, "([{", ")]}") if _LISTS_MEMBERS.match(line) else None
            if end := end or _end(lines, start, "([", ")]"):
                found.append(range(start, end))
    return found


def _end(lines: list[str], start: int, opening: str, closing: str) -> int | None:
    depth = 0
    for at, line in enumerate(lines[start : start + _LONGEST_DECLARATION], start):
        depth += sum(map(line.count, opening)) - sum(map(line.count, closing))
        if depth <= 0 and not line.rstrip().endswith(("=", "<", ",", "|")):
            return at + 1
    return None


def passages(lines: list[str]) -> list[range]:
    """Each ends at a blank line, or before a statement that is no deeper than its first."""
    found, start = [], None
    for at, line in enumerate([*lines, ""]):
        if start is not None and _ends_before(lines, start, at):
            found.append(range(start, at))
            start = None
        if start is None and line.strip():
            start = at
    return [block for block in found if len(block) >= min(_SHORTEST_PASSAGE, len(lines))]


def _ends_before(lines: list[str], start: int, at: int) -> bool:
    if at == len(lines) or at - start >= _LONGEST_PASSAGE:
        return True
    text, before = lines[at].strip(), lines[at - 1].strip()
    if not text:
        return at - start >= _SHORTEST_PASSAGE
    continues = text.startswith((")", "]", "}", ".", "*", "else")) or before.startswith(("//", "#", "*", "@"))
    return at - start >= _USUAL_PASSAGE and not continues and indent(lines[at]) <= indent(lines[start])


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())
