"""Parse a page, and walk the part of it that a reader can see."""

from __future__ import annotations

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import lazy
from sift_cli.core.source import encode

Attributes = dict[str, str | None]
Event = tuple[str, LexborNode, Attributes]

TEXT, CLOSE, UNREAD = "-text", "-close", "-unread"
MAX_DEPTH = 500
_LAST_CHILDREN = 60

_UNSEEN = frozenset(
    """-comment -doctype head title script style template svg canvas iframe object embed audio video map
    datalist rp noframes noembed meta link annotation annotation-xml""".split()
)
_HIDING_STYLE = lazy(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_HIDING_CLASSES = frozenset(
    """sr-only visually-hidden visuallyhidden screen-reader-text headerlink hash-link header-anchor
    mw-editsection linenos lineno gutter line-numbers-rows""".split()
)
_NESTING_TAG = lazy(
    r"(?is)<script\b.*?(?:</script|\Z)|<(/?)(?!(?:p|li|d[dt]|t[dhr]|option|[bh]r|img|input|meta|link)\b)"
    r"(div/?>|[a-z][\w-]*+(?:\s[^<>]*+)?(?<!/)>)"
)
_MOST_UNCLOSED = 2000
_OPTION, _SELECT = lazy("<[Oo][Pp][Tt]"), lazy(r"<(/?)(?i:select)(?=[\s>])")
_MOST_OPTIONS = 500
_UNDECODED = lazy("[\udc80-\udcff]")


def parse(text: str) -> LexborHTMLParser:
    # The parser's time grows with the square of the depth, so absurd nesting mustn't reach it.
    if text.count("<") > _MOST_UNCLOSED:
        depth = 0
        for slash, tag in _NESTING_TAG.findall(text):
            depth = max(0, depth - 1) if slash else depth + bool(tag)
            if depth > _MOST_UNCLOSED:
                raise MalformedError("the page is nested too deeply")
    # It also looks at all of a list's options for each new one, but not in a menu, which is furniture too.
    if len(_OPTION.findall(text)) > _MOST_OPTIONS:
        text = _SELECT.sub(r"<\1menu", text)
    # A page that was converted to UTF-8 may still declare its old charset.
    return LexborHTMLParser(encode(text), encoding=bool(_UNDECODED.search(text)))


class Walk:
    """Each visible element's tag, what is in it, and then CLOSE. It doesn't recurse."""

    def __init__(self, root: LexborNode) -> None:
        self._root = root
        self._skip = False
        self.hurry = False  # go on with the last few children of each element, after UNREAD

    def skip(self) -> None:
        """Leave out what is in the element just opened, and its CLOSE."""
        self._skip = True

    def __iter__(self) -> Iterator[Event]:
        above: list[LexborNode] = []
        nothing: Attributes = {}
        node = self._root.first_child
        while node is not None or above:
            if node is None:
                node = above.pop()
                yield CLOSE, node, nothing
                if self.hurry and (later := _near_the_end(node)):
                    yield UNREAD, node, nothing
                    node = later
            elif (tag := node.tag or "-comment") == TEXT:
                yield TEXT, node, nothing
            elif tag not in _UNSEEN and not _is_hidden(node, attributes := node.attributes):
                self._skip = False
                yield tag, node, attributes
                if not self._skip:
                    above.append(node)
                    if len(above) > MAX_DEPTH - 2:  # html and body are levels too
                        raise MalformedError("the page is nested too deeply")
                    node = node.first_child
                    continue
            node = node.next


def _near_the_end(node: LexborNode) -> LexborNode | None:
    """One of the last of a node's siblings, if many others come before that."""
    later = node.parent.last_child if node.parent else None
    for _ in range(_LAST_CHILDREN):
        if later is None or later.mem_id == node.mem_id:
            return None
        later = later.prev
    return later if later and later.mem_id != node.mem_id else None


def _is_hidden(node: LexborNode, attributes: Attributes) -> bool:
    if not attributes:
        return False
    classes = attributes.get("class")
    if classes and not _HIDING_CLASSES.isdisjoint(classes.split()):
        return True
    # While a dialog is open, the whole page behind it is marked in this way.
    if attributes.get("aria-hidden") == "true" and len(node.css("main, article, h1, p")) < 2:
        return True
    style = attributes.get("style")
    if "hidden" not in attributes and not (style and _HIDING_STYLE.search(style)):
        return False
    # A tab or a folded part is one click away, and React streams content in as hidden "S:1" parts.
    waiting = attributes.get("hidden") == "until-found" or (attributes.get("id") or "").startswith("S:")
    return not waiting and attributes.get("role") != "tabpanel"
