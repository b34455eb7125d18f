"""The one way to get text back, for the command line, the API and agents' tools."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.core import tokens
from sift_cli.core.errors import SiftError
from sift_cli.core.options import Options
from sift_cli.core.source import decoded, encode
from sift_cli.core.storage import Stash
from sift_cli.settings import Settings
from sift_cli.stash import reading
from sift_cli.stats import record


def retrieve(
    stash: Stash,
    key: str,
    *,
    lines: str | None = None,
    pattern: str | None = None,
    context: int = 0,
    pointer: str | None = None,
    only_count: bool = False,
    query: str | None = None,
    budget: int | None = None,
    counted: bool = True,
) -> Iterator[bytes]:
    """The original under a full key, or the part that is asked for. A query or a budget gives a view.

    What is read counts against the savings. A caller that hands on less turns that off, and calls `count`.
    """
    key = reading.bare_key(key)
    wanted = reading.parse_range(lines) if lines is not None else None
    if only_count and pattern is None:
        raise SiftError("--count needs --grep")
    options = None if only_count else _view_options(query, budget)
    chunks, first = reading.original(stash, key), wanted[0] if wanted else 1
    if wanted:
        chunks = reading.line_range(chunks, wanted)
    if pointer is not None:
        chunks, first = iter([_value_at(chunks, pointer)]), 1
    if pattern is not None:
        chunks = _matches(reading.as_viewed(stash, key, chunks), first, pattern, context, only_count, options)
    elif options:
        from sift_cli.engine import part_view

        if pointer is None:
            chunks = part_view.of_lines(stash, key, wanted, options)
        else:
            chunks = part_view.of_value(stash, next(chunks), options)
    return _counted(stash, key, chunks) if counted else chunks


def _view_options(query: str | None, budget: int | None) -> Options | None:
    """None if no view is wanted."""
    return Options(query=query, budget=Settings().budget(budget)) if query or budget else None


def _value_at(chunks: Iterator[bytes], pointer: str) -> bytes:
    from sift_cli.formats.json.pointer import value_at
    from sift_cli.formats.xml.pointer import element_at, is_xml

    text = "".join(decoded(chunks))
    return encode(element_at(text, pointer) if is_xml(text) else value_at(text, pointer))


def _matches(
    blocks: Iterator[str], first: int, pattern: str, context: int, only_count: bool, options: Options | None
) -> Iterator[bytes]:
    from sift_cli.stash.grep import Grep

    grep = Grep(pattern, 0 if only_count else context)
    if only_count:
        found = grep.count(blocks)
        yield b"%d\n" % found
        if not found:
            raise grep.no_match()
    elif options and options.budget != 0:
        from sift_cli.engine import part_view

        yield part_view.of_matches(grep, grep.rows(blocks, first), options)
    else:
        yield from grep.lines(blocks, first)


def count(stash: Stash, key: str, text: str) -> None:
    record.add_retrieval(stash, reading.bare_key(key), tokens.rough(text))


def _counted(stash: Stash, key: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The first text gives the tokens per byte. A reader that leaves early is counted up to there."""
    sample, size = b"", 0
    try:
        for chunk in chunks:
            sample, size = sample or chunk, size + len(chunk)
            yield chunk
    finally:
        if size:
            estimate = tokens.rough(sample.decode(errors="replace")) * size // len(sample)
            record.add_retrieval(stash, key, estimate)
