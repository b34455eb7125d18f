"""Text that a spreadsheet saved in a code page, such as Windows-1252."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.core.source import encode

_UNDECODED = lazy("[\udc80-\udcff]")


def code_page(data: bytes) -> str:
    """The name of the encoding of some whole lines, for `bytes.decode`."""
    from chardetng_py import detect

    return str(detect(data, allow_utf8=True))


def readable(text: str) -> str:
    """`text` itself, unless it holds bytes that were no UTF-8. Lines keep their numbers."""
    if text.isascii() or not _UNDECODED.search(text):
        return text
    data = encode(text)
    return data.decode(code_page(data), "replace")
