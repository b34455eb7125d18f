"""JSON pointers (RFC 6901) into the original text.

Several values count as one array, text around them is skipped, and a pointer goes on into a string
that holds JSON.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from sift_cli.core.errors import MalformedError, NotFoundError, SiftError
from sift_cli.core.json_members import Member, members
from sift_cli.formats.json.document import Document
from sift_cli.formats.json.values import Parser, quoted


def below(pointer: str, step: str | int) -> str:
    return f"{pointer}/{str(step).replace('~', '~0').replace('/', '~1')}"


def printable(pointer: str) -> str:
    """A pointer as one word. One with spaces or odd signs is a JSON string, which `value_at` also takes."""
    plain = pointer.isprintable() and not any(sign in pointer for sign in ' "[],')
    return pointer if plain and pointer else quoted(pointer)


def value_at(text: str, pointer: str) -> str:
    """A string's own text, or any other value as it was written. A repeated key gives each of its values."""
    steps = _steps(pointer)
    try:
        document = Document(text, strict=False)
    except MalformedError as error:
        raise SiftError(f"the original can't be read as JSON ({error}); use --lines or --grep") from None
    if not document.values:
        raise SiftError("the original holds no JSON; use --lines or --grep")
    if document.is_one_output():
        return _resolve(document, document.starts, steps, pointer)
    # In mixed output, each part's view has pointers of its own.
    found, failure = {}, None
    for first, end in pairwise(sorted({0, len(document.starts), *document.texts})):
        try:
            found[document.starts[first]] = _resolve(document, document.starts[first:end], steps, pointer)
        except NotFoundError as error:
            failure = failure or error
    if len(found) > 1:
        lines = ", ".join([str(text.count("\n", 0, start) + 1) for start in list(found)[:10]])
        raise SiftError(f"{pointer} is in the JSON at each of lines {lines}; choose one with --lines A:B")
    if failure and not found:
        raise failure
    return found.popitem()[1]


def _resolve(document: Document, starts: list[int], steps: list[str], pointer: str) -> str:
    parser, text, reached = document.parser, document.text, ""
    if len(starts) > 1 and steps:
        step, *steps = steps
        if step not in map(str, range(len(starts))):
            raise NotFoundError(f"nothing at {pointer}: the input has {len(starts)} values, from /0")
        starts, reached = [starts[int(step)]], f"/{step}"
    places = [(text, start) for start in starts]
    for step in steps:
        inside = [(text, members(text, at)[0]) for text, at in _entered(parser, places)]
        places = [
            (text, each.value_start) for text, found in inside for each in found if str(each.key) == step
        ]
        if not places:
            raise NotFoundError(f"nothing at {pointer}: {reached or 'the top level'} {_contents(inside)}")
        reached = below(reached, step)
    results = []
    for text, start in places:
        value, end = parser.value_at(text, start)
        results.append(_encodable(value) if isinstance(value, str) else text[start:end])
    return "\n".join(results).removesuffix("\n") + "\n"


def _steps(pointer: str) -> list[str]:
    if pointer.startswith('"'):
        try:
            pointer = Parser().value_at(pointer, 0)[0]
        except ValueError:
            pass  # reported below
    if pointer and not pointer.startswith("/"):
        raise SiftError(f"a JSON pointer starts with a slash, as in /items/0/name; got {pointer!r}")
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def _entered(parser: Parser, places: list[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    for text, at in places:
        if text[at] in "{[":
            yield text, at
        elif text[at] == '"' and parser.opened(inner := parser.value_at(text, at)[0]) is not None:
            yield inner.strip(), 0


def _contents(inside: list[tuple[str, list[Member]]]) -> str:
    if not inside:
        return "is neither an object nor an array"
    found = inside[0][1]
    if not found:
        return "is empty"
    if found[0].key == 0:
        return f"has items 0 to {len(found) - 1}"
    keys = ", ".join([quoted(str(member.key)[:60]) for member in found[:20]])
    return f"has the keys {keys}, ..." if len(found) > 20 else f"has the keys {keys}"


def _encodable(text: str) -> str:
    try:
        text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "backslashreplace").decode()  # half a character stays an escape
    return text
