"""The `sift_retrieve` tool that a model calls: its definition, and its answers in pages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from sift_cli.core.errors import NotFoundError, SiftError
from sift_cli.core.storage import Stash
from sift_cli.engine import recover
from sift_cli.stash import reading
from sift_cli.stash.local import is_key

NAME = "sift_retrieve"
DESCRIPTION = (
    "Get back text that sift left out of a tool's output. A shortened output ends with «stash:KEY» and "
    "marks each gap, as in [... 12:340 omitted]. Ask for just the part that you need, by lines, grep or "
    "pointer, instead of running the command again. For a large part, give a query or a budget. A long "
    "answer comes in pages."
)
PARAMETERS: dict[str, object] = {
    "type": "object",
    "properties": {
        "key": {"type": "string", "description": "The full KEY in «stash:KEY»."},
        "lines": {"type": "string", "description": "A range as in a gap, 1-based: A:B, A:, :B or A."},
        "grep": {"type": "string", "description": "Only lines that match this regular expression, numbered."},
        "context": {"type": "integer", "description": "Lines to show around each grep match."},
        "pointer": {"type": "string", "description": "For JSON or XML, the value here, like /items/3."},
        "count": {"type": "boolean", "description": "With grep: only the number of matching lines."},
        "query": {"type": "string", "description": "What you look for; returns a short view that keeps it."},
        "budget": {"type": "integer", "description": "Return a view of at most this many tokens."},
        "offset": {"type": "integer", "description": "Where to go on, as given at the end of a page."},
    },
    "required": ["key"],
}

# With its closing note, a page stays under every host's cap on a tool result.
PAGE_BYTES = 28_000
PAGE_LINES = 1_400


def answer(stash: Stash, arguments: Mapping[str, object]) -> str:
    """One page of what the model asked for, or a line that tells it what was wrong."""
    try:
        return page(stash, arguments)
    except SiftError as error:
        return complaint(error)


def complaint(error: SiftError) -> str:
    return _printable(f"{NAME} failed: {error}"[:600])


def page(stash: Stash, arguments: Mapping[str, object]) -> str:
    """Like `answer`, but raises SiftError, for protocols that flag a failed call."""
    if not isinstance(arguments, Mapping):
        raise SiftError('the arguments must be an object, such as {"key": "8f1c2e9ab07d"}')
    key = reading.bare_key(_text(arguments, "key") or "")
    if not is_key(key):
        raise NotFoundError("key must be the full KEY in «stash:KEY», on a shortened output's last line")
    lines, pattern, pointer, query = (
        _text(arguments, name) for name in ("lines", "grep", "pointer", "query")
    )
    offset, budget = _count(arguments, "offset"), _count(arguments, "budget") or None
    try:
        chunks = recover.retrieve(
            stash,
            key,
            lines=lines,
            pattern=pattern,
            context=_count(arguments, "context"),
            pointer=pointer,
            only_count=arguments.get("count") in (True, "true"),
            query=query,
            budget=budget,
            counted=False,
        )
        rest, lines_before = _window(reading.as_viewed(stash, key, chunks), offset)
    except (OSError, UnicodeError) as error:
        raise SiftError(f"can't read {key}: {error}") from None
    if offset and not rest:
        raise SiftError(f"offset {offset} is past the end")
    text = _first_page(rest)
    recover.count(stash, key, text)
    if len(text) == len(rest):
        return text
    shown = "more follows"
    if (pattern, pointer, query, budget) == (None,) * 4:
        first = lines_before + (reading.parse_range(lines)[0] if lines else 1)
        last = first + text.count("\n", 0, -1)
        shown = f"that was lines {first}:{last}" if text.endswith("\n") else f"line {last} goes on"
    note = f'[... {shown}; for the next page, repeat this call with "offset": {offset + len(text)}]'
    return text + ("" if text.endswith("\n") else "\n") + note


def _text(arguments: Mapping[str, object], name: str) -> str | None:
    """Models fill in the arguments that they don't mean with null or an empty string."""
    value = arguments.get(name)
    if value is not None and not isinstance(value, str | int):
        raise SiftError(f"{name} must be a string")
    return None if value in (None, "") else str(value)


def _count(arguments: Mapping[str, object], name: str) -> int:
    digits = re.fullmatch(r"([0-9]{1,15})(?:\.0)?", str(arguments.get(name) or 0))
    if not digits:
        raise SiftError(f"{name} must be a whole number, 0 or more")
    return int(digits[1])


def _window(texts: Iterable[str], offset: int) -> tuple[str, int]:
    """More than a page of the text after `offset` characters, and how many lines end before it."""
    window, lines_before = "", 0
    for text in texts:
        lines_before += text.count("\n", 0, offset)
        window += text[offset : offset + PAGE_BYTES + 1]
        offset = max(0, offset - len(text))
        if len(window) > PAGE_BYTES:
            break
    return _printable(window), lines_before


def _first_page(text: str) -> str:
    """It ends with a whole line, unless its first line is longer than a page."""
    head = text.encode()[:PAGE_BYTES].decode(errors="ignore")
    if head == text and text.count("\n", 0, -1) < PAGE_LINES:
        return text
    return head[: len(head) - len(head.split("\n", PAGE_LINES)[-1])] or head


def _printable(text: str) -> str:
    """Bytes that weren't UTF-8 can't be sent to a model."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)
