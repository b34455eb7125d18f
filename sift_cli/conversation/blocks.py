"""The parts of a text that mean something alone: whole declarations, calls, and passages of several lines."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.core.source import indent

_MODIFIERS = r"(?:(?:export|declare|default|pub|public|private|protected|static|abstract|async) )*"
_TYPES = "interface|struct|enum|type"
_BODIES = f"def|class|func|function|fn|trait|impl|{_TYPES}"
_MEMBER = r"(?:[gs]et )?#?[\w$]+"
_METHOD = rf"(?!(?:if|for|while|switch|catch|return)\b){_MEMBER}(?:<.*>)?\((?:[^=]|= )*\)(?::.*)? \{{$"
_DECLARES = lazy(
    rf"\s*(?:{_MODIFIERS}(?:{_BODIES}|(?<=export )const) [\w$(*]|(?:import|from \S+ import) "
    rf"|(?:(?:public|private|protected|static|async) )+{_MEMBER}[(<]|#[\w$]+\($|{_METHOD})"
)
# These say little without their members.
_LISTS_MEMBERS = lazy(rf"\s*(?:{_MODIFIERS}(?:{_TYPES})|import|from) ")
_CALLS = lazy(r"\s*(?:\} else )?[\w$].*?[\w$>]\(")
_BRANCHES = lazy(r"\s*(?:\} else )?(?:if|for|while|switch)\b")
_AROUND_A_HIT = lazy(r"[^\s:]+\.[A-Za-z]+-\d+-|\d+-(?!\d)")
_GOES_ON = ("(", "[", ",", "=", "=>", "&&", "||", "+", "?", ".", "\\")
_LONGEST_DECLARATION, _LONGEST_CALL = 20, 8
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


def calls(lines: list[str]) -> list[range]:
    """A statement that calls something, from its start to its end; of a branch or loop, the condition."""
    found = []
    for start, line in enumerate(lines):
        if not _CALLS.match(line[:300]) or (start and lines[start - 1].rstrip().endswith(_GOES_ON)):
            continue
        end = _end(lines, start, *(("([", ")]") if _BRANCHES.match(line) else ("([{", ")]}")))
        if end and end - start <= _LONGEST_CALL and _is_complete(lines, start, end):
            found.append(range(start, end))
    return found


def _is_complete(lines: list[str], start: int, end: int) -> bool:
    text, after = "".join(lines[start:end]).rstrip(), "".join(lines[end : end + 1]).lstrip()
    return (
        text.count("(") == text.count(")")
        and indent(lines[end - 1]) >= indent(lines[start])
        and not text.endswith(_GOES_ON)
        and not after.startswith((".", "?", ":", "&&", "||"))
    )


def owners(lines: list[str], declared: list[range]) -> list[tuple[range, ...]]:
    """For each line, the declarations that it is inside, outermost first."""
    starts = {block.start: block for block in declared}
    found = []
    inside: tuple[range, ...] = ()
    for at, line in enumerate(lines):
        while inside and at >= inside[-1].stop and _is_outside(line, lines[inside[-1].start]):
            inside = inside[:-1]
        found.append(inside)
        if at in starts:
            inside += (starts[at],)
    return found


def _is_outside(line: str, head: str) -> bool:
    return indent(line) <= indent(head) and line.strip() not in ("", "{")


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
    if len(lines) <= _SHORTEST_PASSAGE:
        return found
    return [block for block in found if _says_enough(lines, block) and not _starts_midway(lines, block)]


def _says_enough(lines: list[str], block: range) -> bool:
    """One line and the brackets after it are still one line."""
    return len(block) >= _SHORTEST_PASSAGE and sum([bool(lines[at].strip(" \t)]},;")) for at in block]) > 1


def _starts_midway(lines: list[str], block: range) -> bool:
    """Within a comment, or a list of arguments."""
    first, text = lines[block.start], "".join(lines[block.start : block.stop])
    in_comment = (first.lstrip().startswith("*") and "*/" in text) or text.count('"""') % 2 == 1
    in_list = text.count(")") > text.count("(") and lines[block.start - 1].rstrip().endswith(("(", ","))
    return in_comment or in_list or first.lstrip().startswith((")", "]"))


def stands_alone(line: str) -> bool:
    """A line of output does: a hit, a path or a message. One around a hit must declare or call something."""
    if around := _AROUND_A_HIT.match(line[:300]):
        code = [line[around.end() :]]
        return bool(declarations(code) or calls(code))
    return not line[:1].isspace()


def _ends_before(lines: list[str], start: int, at: int) -> bool:
    if at == len(lines) or at - start >= _LONGEST_PASSAGE:
        return True
    text, before = lines[at].strip(), lines[at - 1].strip()
    if not text:
        return at - start >= _SHORTEST_PASSAGE
    continues = text.startswith((")", "]", "}", ".", "*", "else")) or before.startswith(("//", "#", "*", "@"))
    return at - start >= _USUAL_PASSAGE and not continues and indent(lines[at]) <= indent(lines[start])
