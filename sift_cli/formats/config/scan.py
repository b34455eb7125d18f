"""Tell comments from data, line by line.

One scanner reads every dialect, so templates and broken files work too. In doubt a line is data.
"""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.core.patterns import lazy

BLANK, COMMENT, SECTION, SETTING, CONTINUED = range(5)

# Comments that a program reads.
_DIRECTIVES = ("#!", "#@", "#%", "#cloud-config", "#include", "# Source: ", "# syntax=", "#:schema ")
_BLOCK_HEADER = lazy(r"(?:^|[:?-]\s)\s{0,40}(?:[!&]\S{0,80}\s{1,40}){0,2}[|>][-+\d]{0,2}(?:\s{1,80}#|\s*$)")
_TOKEN = lazy(r"""(?:^|[=:,\[{]|[-?]\s|[!&]\S{1,40}\s)\s{0,80}(\"{3}|'{3}(?!')|["'`])|\s[#]""")
_CLOSERS = {
    '"': lazy(r'(?:[^"\\]|\\.)*+"'),
    "'": lazy(r"(?:[^']|'')*+'"),
    "`": lazy(r"[^`]*+`"),
    '"""': lazy(r'(?:[^"\\]|\\.|"(?!""))*+"{3,5}'),
    "'''": lazy(r".*?'{3,5}"),
}
SECTION_LINE = lazy(r"\[\[?[\w\"'*.$/ -][^=\n]{0,200}\]\s*(?:[#;]|$)")


def kinds(lines: list[str], semicolons: bool) -> Iterator[int]:
    """What each line is. `semicolons` says whether that sign starts a comment too."""
    signs = "#;" if semicolons else "#"
    quote = ""  # of the string that is open
    block = None  # the indent of the key whose block scalar is open
    joined = False
    for line in lines:
        text = line.lstrip()
        if block is not None and (not text or len(line) - len(text) > block):
            yield CONTINUED
            continue
        block = None
        if quote or (joined and text):
            yield CONTINUED
        elif not text:
            yield BLANK
        elif line.startswith("```"):
            yield SETTING
            continue
        # After a bare carriage return, settings may follow a comment on what counts as one line.
        elif text[0] in signs and not text.startswith(_DIRECTIVES) and "\r" not in text.rstrip():
            yield COMMENT
            continue
        else:
            yield SECTION if text[0] == "[" and SECTION_LINE.match(text) else SETTING
        quote = _open_quote(text, quote)
        joined = text.endswith("\\")
        if not quote and ("|" in text or ">" in text) and _BLOCK_HEADER.search(text):
            block = _block_margin(line)


def _open_quote(text: str, quote: str) -> str:
    """The quote that is open after this line. Only the start of a value opens one: `it's` doesn't."""
    at = 0
    while quote or '"' in text or "'" in text or "`" in text:
        if quote:
            if not (closed := _CLOSERS[quote].match(text, at)):
                return quote
            at = closed.end()
        token = _TOKEN.search(text, at)
        if not token or not token[1]:
            break
        quote, at = token[1], token.end()
    return ""


def _block_margin(line: str) -> int:
    """A block scalar's lines are indented further than this."""
    text = line.lstrip(" \t-?")
    margin = len(line) - len(text)
    if text[0] not in "|>!&":
        return margin
    return -1 if line.startswith("---") else line.rfind("-", 0, margin)


def semicolons_comment(lines: list[str]) -> bool:
    """They do in INI, which has sections or `=`. In YAML they are data."""
    texts = [text for line in lines[:2000] if (text := line.strip()) and text[0] not in "#;"]
    ini = sum([text[0] == "[" or "=" in text.partition(":")[0] for text in texts])
    return ini * 2 >= len(texts) or bool(SECTION_LINE.match(texts[0]))
