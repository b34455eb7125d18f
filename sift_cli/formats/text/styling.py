"""How plain text shows emphasis and headings."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_STYLING = lazy(r".\x08|\x1b\[[\d;]{0,20}m")
_RELEASE = lazy(
    r"[*_\[]{0,2}(?:[\w.+-]+ \(?)?[vV]?\d+\.\d[\w.+~-]*(?<!\.)[*_\])]{0,2}"
    r"(?::| +\(.*\)\**| +(?:[-–—/] +)?\d{4}-\d\d-\d\d| [\w-]+; urgency=.*)?\s*$"
)
_SIGNS = r"""!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"""


def unstyled(lines: list[str], text: str) -> list[str]:
    """The lines of `text` without the bold and underlining of `man`; the same list if it has none."""
    return [_STYLING.sub("", line) for line in lines] if "\x08" in text or "\x1b" in text else lines


def is_ruler(line: str) -> bool:
    """One ASCII sign, several times: reStructuredText underlines a heading with any of them."""
    return len(line) >= 3 and line[0] in _SIGNS and not line.strip(line[0])


def is_release(row: str) -> bool:
    """Whether a line is a changelog's heading without markup, such as `Version 2.1 (May 2024)`."""
    return len(row) < 80 and "." in row and bool(_RELEASE.match(row))
