"""Parse XML into elements that know their place in the text."""

from __future__ import annotations

from xml.parsers import expat

from sift_cli.core.errors import MalformedError
from sift_cli.formats.html.headers import headers_end

_DEEPEST = 200
_MOST_DOCUMENTS = 1000
_LONGEST_TEXT = 1000  # of what an element keeps for statistics
_CODES = expat.errors.codes
_ANOTHER = _CODES[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]
_CUT_SHORT = {
    _CODES[expat.errors.XML_ERROR_NO_ELEMENTS],
    _CODES[expat.errors.XML_ERROR_UNCLOSED_TOKEN],
    _CODES[expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION],
    _CODES[expat.errors.XML_ERROR_PARTIAL_CHAR],
}
# Most elements share these, and nothing is ever added to them.
_NO_ATTRIBUTES: dict[str, str] = {}
_NO_CHILDREN: list[Element] = []


class Element:
    """Its bytes are `[start:end]`. From `lead`, they include comments and text since the sibling before."""

    __slots__ = ("attributes", "children", "end", "lead", "parent", "start", "tag", "text")

    # A large file has millions, and the parser fills these in sooner than an `__init__` would.
    tag: str
    attributes: dict[str, str]
    start: int
    end: int
    lead: int
    parent: Element | None
    children: list[Element]
    text: str


class Document:
    """One XML document, or several in a row, or the start of one. `top` holds their `roots`."""

    def __init__(self, text: str) -> None:
        self.data = text.encode("utf-8", "replace")
        self.top = top = Element()
        top.tag, top.attributes, top.text, top.parent, top.children = "", {}, "", None, []
        top.lead, top.start, top.end = 0, 0, len(self.data)
        self.roots = top.children
        self._open = [self.top]
        at = len(text[: headers_end(text)].encode("utf-8", "replace"))
        while 0 <= (at := self.data.find(b"<", at)) < len(self.data):
            at = self._parse(at)
        if not self.roots:
            raise MalformedError("no element")

    def _parse(self, offset: int) -> int:
        """Returns where the next document may start."""
        parser, stack, data = expat.ParserCreate("utf-8"), self._open, self.data
        parser.buffer_text = True

        texts: list[str] = []  # since the last tag

        def open_element(tag: str, attributes: dict[str, str]) -> None:
            element, parent = Element(), stack[-1]
            element.tag, element.attributes, element.parent = tag, attributes or _NO_ATTRIBUTES, parent
            element.text, element.children = "", _NO_CHILDREN
            element.lead = element.start = offset + parser.CurrentByteIndex
            if texts:
                if len(texts) > 1 or not (parent.children and texts[0].isspace()):
                    _add_texts(parent, texts)
                texts.clear()
            if parent.children:
                element.lead = parent.children[-1].end
            elif parent is not self.top:
                parent.children = []
                if len(stack) >= _DEEPEST:
                    raise MalformedError(f"XML is nested more than {_DEEPEST} levels deep")
            parent.children.append(element)
            stack.append(element)

        def close_element(_: str) -> None:
            element, at = stack.pop(), offset + parser.CurrentByteIndex
            if len(texts) == 1 and not element.children:
                element.text = texts.pop()
            elif texts:
                _add_texts(element, texts)
                texts.clear()
            is_empty = not (element.text or element.children) and data.endswith(b"/>", 0, at)
            element.end = at if is_empty else data.index(b">", at) + 1

        parser.StartElementHandler, parser.EndElementHandler = open_element, close_element
        parser.CharacterDataHandler, parser.EntityDeclHandler = texts.append, _refuse_entities
        try:
            parser.Parse(memoryview(data)[offset:], True)
        except expat.ExpatError as error:
            if error.code == _ANOTHER and len(self.roots) < _MOST_DOCUMENTS:
                return offset + parser.ErrorByteIndex
            if error.code not in _CUT_SHORT:
                raise MalformedError(f"not well-formed XML: {error}") from None
        _add_texts(stack[-1], texts)
        while len(stack) > 1:
            stack.pop().end = len(data)
        return len(data)


def _add_texts(element: Element, texts: list[str]) -> None:
    for text in texts:
        if len(element.text) < _LONGEST_TEXT and not (element.children and text.isspace()):
            element.text += text


def _refuse_entities(*_: object) -> None:
    """Before any is expanded: a few lines of them can stand for gigabytes, or for a file on this machine."""
    raise MalformedError("the XML declares entities")
