"""Markdown for what stands within a line, and for code and tables, which are read in one go."""

from __future__ import annotations

from functools import lru_cache

from selectolax.lexbor import LexborNode

from sift_cli.core import pins
from sift_cli.core.exposure import defused
from sift_cli.core.patterns import lazy
from sift_cli.formats.html.tree import CLOSE, TEXT, Attributes, Walk

BLOCKS = frozenset(
    """address article aside blockquote button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol option p pre
    search section select summary table tbody td textarea tfoot th thead tr ul""".split()
)
CODE_TAGS = frozenset(["code", "kbd", "samp", "tt"])
_FORMS = {
    **dict.fromkeys(["del", "s", "strike"], "~~{}~~"),
    "q": "“{}”",
    "rt": "({})",
    "msqrt": "√({})",
    "numerator": "({})/",
    "denominator": "({})",
}
# What each child of a MathML element is.
_OPERANDS = {
    "msup": ("base", "sup"),
    "msub": ("base", "sub"),
    "msubsup": ("base", "sub", "sup"),
    "mfrac": ("numerator", "denominator"),
}
_SELF_EVIDENT = ("st", "nd", "rd", "th", "®", "™", "©", "*", "†", "‡")
_LANGUAGE = lazy(r"(?:^|\s)(?:language|lang|highlight-source|highlight)-(?!default|none|text)([\w+#]{1,20})")
_BACKTICKS = lazy("`+")
_LIVE = "\0"  # around a tag that was one in the page too. The parser lets no such character through.
_WIDEST_SPAN = 50
_LONGEST_REPEAT = 120


class Line:
    """Collects text, and rewrites the elements whose meaning plain text would lose."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._marks: list[tuple[str, int]] = []

    def open(self, tag: str, node: LexborNode, attributes: Attributes, walk: Walk) -> None:
        if tag in ("img", "input", "math") and (text := _stand_in(tag, node, attributes)):
            self.parts.append(text)
            walk.skip()
            return
        if tag[0] == "m" and node.parent and node.parent.tag in _OPERANDS:
            roles = _OPERANDS[node.parent.tag or ""]
            operands = zip(node.parent.iter(), roles, strict=False)
            tag = next((role for operand, role in operands if operand.mem_id == node.mem_id), tag)
        if tag in CODE_TAGS and any(mark in CODE_TAGS for mark, _ in self._marks):
            tag = "span"
        elif _is_instruction(tag):
            self.parts.append(f"{_LIVE}<{tag}>{_LIVE}")
        self._marks.append((tag, len(self.parts)))

    def close(self, node: LexborNode) -> str:
        tag, start = self._marks.pop()
        if _is_instruction(tag):
            self.parts.append(f"{_LIVE}</{tag}>{_LIVE}")
        elif tag in CODE_TAGS or tag in _FORMS or tag in ("sup", "sub"):
            text = "".join(self.parts[start:])
            if core := text.strip():
                self.parts[start:] = [text.replace(core, _marked(tag, core, _runs_on(node)), 1)]
        return tag

    def take(self) -> str:
        text = " ".join("".join(self.parts).split())
        self.parts.clear()
        if self._marks:
            self._marks = [(tag, 0) for tag, _ in self._marks]
        if "<" not in text:
            return text
        return "".join([part if at % 2 else defused(part) for at, part in enumerate(text.split(_LIVE))])


@lru_cache(maxsize=512)
def _is_instruction(tag: str) -> bool:
    return bool(pins.find(f"<{tag}>"))


def _stand_in(tag: str, node: LexborNode, attributes: Attributes) -> str:
    if tag == "math":
        tex = node.css_first('annotation[encoding="application/x-tex"]')
        return attributes.get("alttext") or (tex.text() if tex else "")
    if tag == "input":
        ticked = "[x] " if "checked" in attributes else "[ ] "
        is_task = "disabled" in attributes or (node.parent is not None and node.parent.tag == "li")
        return ticked if attributes.get("type") == "checkbox" and is_task else ""
    alt = attributes.get("alt") or ""
    classes = attributes.get("class") or ""
    return alt if "emoji" in classes or classes == "math" else ""


def _runs_on(node: LexborNode) -> bool:
    """Whether a letter or a digit follows at once, as the `y` of x²y does."""
    return bool(node.next and (node.next.text_content or "")[:1].isalnum())


def _marked(tag: str, text: str, runs_on: bool) -> str:
    if tag in CODE_TAGS:
        return f"`` {text} ``" if "`" in text else f"`{text}`"
    if tag in _FORMS:
        return _FORMS[tag].format(text)
    if text in _SELF_EVIDENT or text.startswith("["):
        return text
    sign = "^" if tag == "sup" else "_"
    return sign + (text if text.lstrip("-−").isalnum() and not runs_on else f"({text})")


def flat_text(node: LexborNode) -> str:
    """All of an element on one line. An icon that stands alone, as in a table's cell, gives its name."""
    line, walk = Line(), Walk(node)
    icon = ""
    for tag, child, attributes in walk:
        if tag == TEXT:
            line.parts.append(child.text_content or "")
            continue
        if tag == CLOSE:
            tag = line.close(child)
        else:
            icon = icon or attributes.get("alt") or attributes.get("aria-label") or ""
            line.open(tag, child, attributes, walk)
        if tag in BLOCKS or tag == "br":
            line.parts.append(" ")
    return line.take() or defused(" ".join((icon or _drawings_name(node)).split()))


def _drawings_name(node: LexborNode) -> str:
    named = node.css_first("svg[aria-label], svg > title") if node.first_child else None
    return (named.attributes.get("aria-label") or named.text()) if named else ""


def fenced(pre: LexborNode) -> list[str]:
    """A `<pre>` with its spaces, however a highlighter has cut it up."""
    parts: list[str] = []
    classes = [pre.attributes.get("class")]
    walk = Walk(pre)
    for tag, node, attributes in walk:
        if tag == TEXT:
            parts.append(node.text_content or "")
        elif tag == "button":
            walk.skip()
        elif tag == "code":
            classes.append(attributes.get("class"))
        elif tag == "br" or (node.tag in BLOCKS and parts and not parts[-1].endswith("\n")):
            parts.append("\n")
    code = defused("".join(parts)).replace("\xa0", " ").lstrip("\n").rstrip()
    if not code:
        return []
    language = _LANGUAGE.search(" ".join(filter(None, classes)))
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
    return [fence + (language[1] if language else ""), *code.split("\n"), fence]


def table_rows(table: LexborNode) -> list[str]:
    """A Markdown table, or nothing if the table only arranges the page."""
    if table.attributes.get("role") == "presentation" or _arranges(table):
        return []
    grid = _grid(table)
    width = max(map(len, grid), default=0)
    if len(grid) < 2 or width < 2:
        return []
    grid[0] += [""] * (width - len(grid[0]))
    rows = ["| " + " | ".join(cells) + " |" for cells in grid]
    return [rows[0], "|" + "-|" * width, *rows[1:]]


def _arranges(table: LexborNode) -> bool:
    if any(tag in ("table", "pre", "h1", "h2", "h3") for tag, _, _ in Walk(table)):
        return True
    return table.css_first("th") is None and any(len(cell.text()) > 1500 for cell in table.css("td"))


def _grid(table: LexborNode) -> list[list[str]]:
    """A cell that spans rows is repeated in each, so that any row can be read alone."""
    grid: list[list[str]] = []
    cells: list[str] = []
    spanning: dict[int, tuple[str, int]] = {}  # by column: the text, and its last row

    def fill() -> None:
        while len(cells) < _WIDEST_SPAN and spanning.get(len(cells), ("", -1))[1] >= len(grid):
            cells.append(spanning[len(cells)][0])

    walk = Walk(table)
    for tag, node, attributes in walk:
        if tag in ("td", "th"):
            walk.skip()
            fill()
            text = flat_text(node).replace("|", "\\|")
            last_row = len(grid) + _span(attributes, "rowspan") - 1
            padding = min(_span(attributes, "colspan") - 1, _WIDEST_SPAN - len(cells))
            for part in [text, *[""] * padding]:
                spanning[len(cells)] = part if len(part) <= _LONGEST_REPEAT else "(as above)", last_row
                cells.append(part)
        elif tag == CLOSE and node.tag == "tr":
            fill()
            grid.append(cells)
            cells = []
    return [cells for cells in grid if any(cells)]


def _span(attributes: Attributes, name: str) -> int:
    value = (attributes.get(name) or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 4 else 1
