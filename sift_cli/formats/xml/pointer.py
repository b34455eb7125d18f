"""Pointers into XML: `/feed/entry/12` is the thirteenth `entry`. An only child needs no number."""

from __future__ import annotations

from sift_cli.core.code_pages import readable
from sift_cli.core.errors import MalformedError, NotFoundError, SiftError
from sift_cli.formats.xml.sniff import root_name
from sift_cli.formats.xml.tree import Document, Element


def is_xml(text: str) -> bool:
    return bool(root_name(text))


def pointer_to(element: Element) -> str:
    if element.parent is None:
        return ""
    alike = [child for child in element.parent.children if child.tag == element.tag]
    index = f"/{alike.index(element)}" if len(alike) > 1 else ""
    return f"{pointer_to(element.parent)}/{element.tag}{index}"


def element_at(text: str, pointer: str) -> str:
    """Each element that the pointer names, as it was written, on a line of its own."""
    if not pointer.startswith("/"):
        raise SiftError(f"a pointer starts with a slash, as in /feed/entry/0; got {pointer!r}")
    try:
        document = Document(readable(text))
    except MalformedError as error:
        raise SiftError(f"the original can't be read as XML ({error}); use --lines or --grep") from None
    found, reached = [document.top], ""
    for step in pointer.split("/")[1:]:
        children = [child for element in found for child in element.children]
        if step.isdecimal() and len(step) < 10:
            inner, there = found[int(step) :][:1], f"elements 0 to {len(found) - 1}"
        else:
            inner = [child for child in children if child.tag == step]
            there = ", ".join(list({child.tag: None for child in children})[:20]) or "no elements"
        if not inner:
            raise NotFoundError(f"nothing at {pointer}: {reached or 'the top level'} has {there}")
        found, reached = inner, f"{reached}/{step}"
    return "".join([document.data[element.start : element.end].decode() + "\n" for element in found])
