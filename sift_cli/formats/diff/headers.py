"""Where the header of a file's changes starts."""

from __future__ import annotations

GIT_HEADERS = ("diff --git ", "diff --cc ", "diff --combined ")


def preamble(first: str) -> int:
    """How many lines a header that starts with `first` has before what it says about the file."""
    return 1 if first.startswith("diff ") else 2 if first.startswith("Index: ") else 0


def starts_file(lines: list[str], at: int) -> bool:
    """Whether the header of a file's changes starts at this line."""
    if lines[at].startswith(GIT_HEADERS):
        return True
    at += preamble(lines[at])
    return [text[:4] for text in lines[at : at + 3]] == ["--- ", "+++ ", "@@ -"]
