"""What the lines of a diff define, as far as one line can tell without a grammar."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

NAME = lazy(r"[A-Za-z_$][\w$]{3,80}+")
_DEFINED = lazy(
    r"^[-+ ]\s*(?:[a-z]{3,9}(?:\(\w+\))? ){0,3}"
    r"(?:def|class|func(?: \([^)]{0,80}\))?|function|fn|fun|struct|enum|type|interface|#define) (\w{2,80}+)"
    r"|^[-+]\s*(?:[\w<>\[\]]+ ){0,4}(?:self\.|this\.)?(\w{4,80}+)(?::[^=\n]{1,80})? :?= "
    r"|^[-+ ]\s*(?:[\w<>\[\]*]+ ){0,5}(?!(?:if|for|while|switch|catch|function)\b)(\w{2,80}+)\(.{0,200}\{$"
)
_VARIABLE = 2  # the group
_LEAD_IN = ("@", "#[", "/*", "//", "# ")
_LONGEST_LINE = 300
_MOST_NAMES = 8


def _function_in(line: str) -> str:
    """The name of the function or type that a line opens, or nothing."""
    match = _DEFINED.match(line[:_LONGEST_LINE])
    return match[match.lastindex or 0] if match and match.lastindex != _VARIABLE else ""


def opens_definition(lines: list[str], at: int) -> bool:
    """With its comment or its decorator."""
    line = lines[at]
    return bool(_function_in(line)) or (
        line[1:].startswith(_LEAD_IN) or line[1:].lstrip().startswith(("@", "/**"))
    )


def defined_in(lines: list[str]) -> set[str]:
    """A short plain variable, such as `path`, is another one in each function."""
    found = [(match.lastindex, match[match.lastindex or 0]) for match in map(_DEFINED.match, lines) if match]
    return {
        name
        for kind, name in found
        if not name.startswith("__") and (kind != _VARIABLE or "_" in name or not name.islower())
    }


def changed_definitions(lines: list[str]) -> list[str]:
    """Notes on the functions and types whose opening lines are among these, added or removed."""
    notes = []
    for sign in "+-":
        names = list(dict.fromkeys(filter(None, [_function_in(line) for line in lines if line[:1] == sign])))
        more = f" and {len(names) - _MOST_NAMES} more" if names[_MOST_NAMES:] else ""
        notes += [f"{sign} lines define {', '.join(names[:_MOST_NAMES])}{more}"] if names else []
    return notes
