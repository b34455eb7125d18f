"""The few lines that a host puts around a command's output, which would hide its type."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_HEAD = lazy(
    r"(?:(?:[^\n]{0,200}\n){0,8}?(?:Output:|<output>|<untrusted_context>)\n+|Exit code \d+\n)"
    r"(?:Warning: truncated output [^\n]*\nTotal output lines: \d+\n+)?"
)
_OPENINGS = ("Output:\n", "<output>\n", "<untrusted_context>\n", "Exit code ")
_CLOSINGS = ("</output>", "</untrusted_context>")
_STATUS = lazy(r"(?:[Ee]xit(?:ed with)? code:? |<returncode>)(-?\d{1,4})")
_LONGEST_HEAD = 1000


def head_of(text: str) -> str:
    """Whole lines, or nothing."""
    start = text[:_LONGEST_HEAD]
    match = _HEAD.match(start) if any(map(start.__contains__, _OPENINGS)) else None
    return match[0] if match else ""


def tail_of(text: str) -> str:
    """The closing tag, if it has the last line to itself."""
    tail = text[text.rfind("\n", -40, -1) + 1 :]
    return tail if tail.rstrip() in _CLOSINGS else ""


def inside(text: str) -> str:
    head = head_of(text)
    return text[len(head) : len(text) - len(tail_of(text))] if head else text


def status_in(head: str) -> int | None:
    match = _STATUS.search(head)
    return int(match[1]) if match else None
