"""How plain text shows emphasis and headings."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_STYLING = lazy(r".\x08|\x1b\[[\d;]{0,20}m")
_SIGNS = r"""!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"""


def unstyled(lines: list[str], text: str) -> list[str]:
    """The lines of `text` without the bold and underlining of `man`; the same list if it has none."""
    return [_STYLING.sub("", line) for line in lines] if "\x08" in text or "\x1b" in text else lines


def is_ruler(line: str) -> bool:
    """One ASCII sign, several times: reStructuredText underlines a heading with any of them."""
    return len(line) >= 3 and line[0] in _SIGNS and not line.strip(line[0])
