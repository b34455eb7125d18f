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


class Element:
    """Its bytes are `[start:end]`. From `lead`, they include comments and text since the sibling before."""

    __slots__ = ("attributes", "children", "end", "lead", "parent", "start", "tag", "text")

    def __init__(self, tag: str, attributes: dict[str, str], start: int, parent: Element | None) -> None:
        self.tag = tag
        self.attributes = attributes
        self.start = self.end = start
        self.lead: int = parent.children[-1].end if parent and parent.children else start
        self.parent = parent
        self.children: list[Element] = []
        self.text = ""


class Document:
    """One XML document, or several in a row, or the start of one. `top` holds their `roots`."""

    def __init__(self, text: str) -> None:
        self.data = text.encode("utf-8", "replace")
        self.top = Element("", {}, 0, None)
        self.top.end = len(self.data)
        self.roots = self.top.children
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

        def open_element(tag: str, attributes: dict[str, str]) -> None:
            element = Element(tag, attributes, offset + parser.CurrentByteIndex, stack[-1])
            stack[-1].children.append(element)
            stack.append(element)
            if len(stack) > _DEEPEST:
                raise MalformedError(f"XML is nested more than {_DEEPEST} levels deep")

        def close_element(_: str) -> None:
            element, at = stack.pop(), offset + parser.CurrentByteIndex
            is_empty = not (element.children or element.text) and data.endswith(b"/>", 0, at)
            element.end = at if is_empty else data.index(b">", at) + 1

        def add_text(text: str) -> None:
            element = stack[-1]
            if len(element.text) < _LONGEST_TEXT and not (element.children and text.isspace()):
                element.text += text

        parser.StartElementHandler, parser.EndElementHandler = open_element, close_element
        parser.CharacterDataHandler, parser.EntityDeclHandler = add_text, _refuse_entities
        try:
            parser.Parse(memoryview(data)[offset:], True)
        except expat.ExpatError as error:
            if error.code == _ANOTHER and len(self.roots) < _MOST_DOCUMENTS:
                return offset + parser.ErrorByteIndex
            if error.code not in _CUT_SHORT:
                raise MalformedError(f"not well-formed XML: {error}") from None
        while len(stack) > 1:
            stack.pop().end = len(data)
        return len(data)


def _refuse_entities(*_: object) -> None:
    """Before any is expanded: a few lines of them can stand for gigabytes, or for a file on this machine."""
    raise MalformedError("the XML declares entities")
