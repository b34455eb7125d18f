"""The last line of a view that omits something: how it is written, and how it is found again."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

START = "«stash:"
_FOOTER = lazy(r"(?m)^«stash:([0-9a-f]{12,32})» (\d{1,12}) lines?, shortened by sift")
# After a view, a host may add the status, close its fence, and append reminders of any length.
_CLOSING_LINES = 5
_CLOSING_CHARS = 2000
_LONGEST_VIEW = 40_000  # characters


def footer(key: str, line_count: int, stash_option: str, selector: str) -> str:
    lines = "1 line" if line_count == 1 else f"{line_count} lines"
    command = f"sift retrieve {key}{stash_option} [{selector}]"
    return f"{START}{key}» {lines}, shortened by sift: {command}\n"


def is_footer(line: str) -> bool:
    return line.startswith(START) and bool(_FOOTER.match(line))


def keys_in(text: str) -> list[str]:
    """The key of every footer in some text."""
    return [key for key, _ in _FOOTER.findall(text)] if START in text else []


def last_key(text: str) -> str | None:
    """The key of the footer that ends this text, or has only a host's own words after it."""
    ending = text[-_LONGEST_VIEW:]
    found = _FOOTER.match(ending, ending.rfind(f"\n{START}") + 1) if START in ending else None
    if not found:
        return None
    closing = ending[found.start() :].rstrip()
    if closing.endswith("</system-reminder>"):
        closing = closing.partition("<system-reminder>")[0].rstrip()
    return found[1] if len(closing) <= _CLOSING_CHARS and closing.count("\n") <= _CLOSING_LINES else None


def claims_to_be_view(text: str) -> bool:
    """A view ends with its footer, and is shorter than its original."""
    if last_key(text) is None:
        return False
    # A new layout may have more lines than its original.
    return text.count("\n") <= sum([int(lines) for _, lines in _FOOTER.findall(text)]) + 1000


def is_view(text: str) -> bool:
    """Any text can end like a view. Past what the default budget gives, only the stash can tell."""
    return len(text) <= _LONGEST_VIEW and claims_to_be_view(text)
