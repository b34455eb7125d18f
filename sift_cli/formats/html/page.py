"""A page's visible text as blocks of Markdown, and the elements that hold them."""

from __future__ import annotations

from selectolax.lexbor import LexborNode

from sift_cli.formats.html.inline import BLOCKS, Line, fenced, flat_text, table_rows
from sift_cli.formats.html.tree import CLOSE, TEXT, UNREAD, Attributes, Walk

HEADING, PARAGRAPH, ITEM, TERM, CODE, TABLE = range(6)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CALLOUTS = ("Note", "Tip", "Important", "Warning", "Caution")
_LONGEST_HEADING = 300
_MOST_INDENT = 16


class Element:
    """A block-level element, which holds the page's blocks `start` up to `end`."""

    __slots__ = ("attributes", "end", "indent", "number", "parent", "start", "tag")

    def __init__(self, tag: str, attributes: Attributes, parent: Element | None, start: int) -> None:
        self.tag = tag
        self.attributes = attributes
        self.parent = parent
        self.start = self.end = start
        self.indent: str = parent.indent if parent else ""
        self.number = _number(attributes.get("start"), 1)  # of a list's next item


class Block:
    """`size` counts its characters, and `linked` those of them in links. `href` is its only link."""

    __slots__ = ("after_unread", "element", "href", "kind", "linked", "rows", "size")

    def __init__(self, kind: int, rows: list[str], element: Element, linked: int = 0, href: str = "") -> None:
        self.kind = kind
        self.rows = rows
        self.element = element
        self.size = sum(map(len, rows))
        self.linked = linked
        self.href = href
        self.after_unread = False


class Page:
    """`elements` are in document order, starting with the body.

    After `most_chars` of text outside links, only the ends of the elements that are open are read.
    """

    def __init__(self, body: LexborNode, most_chars: float) -> None:
        self._chars_left = most_chars
        self._unread = False
        self.blocks: list[Block] = []
        self._element = Element("body", {}, None, 0)
        self.elements = [self._element]
        self._line = Line()
        self._lines: list[str] = []
        self._bullet = ""
        self._heading = ""
        self._links: list[str] = []  # open ones
        self._targets: set[str] = set()
        self._linked = 0
        self._read(body)

    def _read(self, body: LexborNode) -> None:
        walk = Walk(body)
        for tag, node, attributes in walk:
            if tag == TEXT:
                self._text(node.text_content or "")
            elif tag == CLOSE:
                self._close(node)
                walk.hurry = self._chars_left < 0
            elif tag == UNREAD:
                self._flush()
                self._unread = True
            elif tag in BLOCKS:
                self._block(tag, node, attributes, walk)
            elif tag == "br":
                self._break()
                walk.skip()
            elif tag == "a":
                self._link(node, attributes, walk)
            else:
                self._line.open(tag, node, attributes, walk)
        self._flush()
        if self._unread:
            self._add(Block(PARAGRAPH, [""], self._element))
        self._element.end = len(self.blocks)

    def _add(self, block: Block) -> None:
        block.after_unread, self._unread = self._unread, False
        self._chars_left -= block.size - block.linked
        self.blocks.append(block)

    def _block(self, tag: str, node: LexborNode, attributes: Attributes, walk: Walk) -> None:
        if self._heading and tag in ("div", "button") and len(node.text()) < _LONGEST_HEADING:
            # A button after a heading's text is a tool, but one in its place holds that text.
            if tag == "div" or not "".join(self._line.parts).strip():
                self._text(f" {flat_text(node)} ")
            walk.skip()
            return
        self._open(tag, attributes)
        if tag == "ol" and "reversed" in attributes:
            items = sum(child.tag == "li" for child in node.iter())
            self._element.number = _number(attributes.get("start"), items)
        if tag in ("pre", "table") and self._read_whole(tag, node):
            walk.skip()
            self._close(node)

    def _link(self, node: LexborNode, attributes: Attributes, walk: Walk) -> None:
        href = attributes.get("href") or ""
        if href.startswith("#") and _is_sign(node.text()):
            walk.skip()
            return
        self._links.append(href)
        # Only a style sheet keeps a row of links apart.
        if node.prev and node.prev.tag == "a" and "".join(self._line.parts[-1:])[-1:].isalnum():
            self._line.parts.append(" ")
        self._line.open("a", node, attributes, walk)

    def _text(self, text: str) -> None:
        self._line.parts.append(text)
        if self._links and self._links[-1] and (words := text.split()):
            self._linked += sum(map(len, words)) + len(words)
            self._targets.add(self._links[-1])

    def _break(self) -> None:
        if self._heading:
            self._line.parts.append(" ")
        elif text := self._line.take():
            self._lines.append(text)
        else:
            self._flush()

    def _open(self, tag: str, attributes: Attributes) -> None:
        self._flush()
        parent = self._element
        self._element = element = Element(tag, attributes, parent, len(self.blocks))
        self.elements.append(element)
        if tag == "li":
            parent.number = _number(attributes.get("value"), parent.number)
            self._bullet = parent.indent + (f"{parent.number}. " if parent.tag == "ol" else "- ")
            parent.number += -1 if "reversed" in parent.attributes else 1
        elif tag in _HEADINGS:
            self._heading = "#" * int(tag[1]) + " "
        if tag in ("li", "dd", "blockquote") and len(element.indent) < _MOST_INDENT:
            element.indent += "> " if tag == "blockquote" else "  "

    def _close(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if tag not in BLOCKS:
            if self._line.close(node) == "a":
                self._links.pop()
            return
        self._flush()
        if tag == "li":
            self._bullet = ""
        elif tag in _HEADINGS:
            self._heading = ""
        self._element.end = len(self.blocks)
        self._element = self._element.parent or self._element

    def _read_whole(self, tag: str, node: LexborNode) -> bool:
        rows = fenced(node) if tag == "pre" else table_rows(node)
        if not rows:
            return tag == "pre"
        linked = 0
        if tag == "table":
            linked = sum([len(link.text().strip()) for link in node.css("a[href]")])
            if (caption := node.css_first("caption")) and (title := flat_text(caption)):
                self._add(Block(PARAGRAPH, [title], self._element))
        self._add(Block(CODE if tag == "pre" else TABLE, rows, self._element, linked))
        return True

    def _flush(self) -> None:
        if self._line.parts and (text := self._line.take()):
            self._lines.append(text)
        if not self._lines:
            return
        element = self._element
        if self._lines[0] in _CALLOUTS:
            self._heading = ""  # it labels a box, and starts no section
        kind = (
            HEADING if self._heading else ITEM if self._bullet else TERM if element.tag == "dt" else PARAGRAPH
        )
        first, *rest = map(_as_text, self._lines)
        rows = [(self._heading or self._bullet or element.indent) + first]
        rows += [element.indent + line for line in rest]
        href = self._targets.pop() if len(self._targets) == 1 else ""
        self._add(Block(kind, rows, element, self._linked, href))
        self._lines, self._bullet, self._heading, self._linked = [], "", "", 0
        self._targets.clear()


def _as_text(line: str) -> str:
    """A line of the page's text mustn't open a fence or pass for a heading."""
    return "\\" + line if line.startswith(("```", "~~~", "# ", "## ")) else line


def _is_sign(text: str) -> bool:
    return text.strip() in ("¶", "#", "§", "🔗", "\u200b", "↩", "↩︎")


def _number(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else default
