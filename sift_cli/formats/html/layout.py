"""The rows of a page's view."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate, compress, groupby

from selectolax.lexbor import LexborHTMLParser

from sift_cli.core import pins
from sift_cli.core.errors import MalformedError
from sift_cli.core.exposure import defused
from sift_cli.core.plan import NAME, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.html.content import alerts, is_link, main_content
from sift_cli.formats.html.headers import headers_end
from sift_cli.formats.html.page import HEADING, ITEM, Block, Page
from sift_cli.formats.html.tree import parse
from sift_cli.formats.text.choice import choose_passages

_WORTH_A_MARKER = 200  # characters, apart from links
_LITTLE_TEXT = 200
_NEARLY_FITS = 2  # times the budget; such a page keeps all of its visible text
# With nothing to look for, this much of a page's text for each token of the budget is read, and its end.
_CHARS_READ, _LEAST_READ = 64, 500_000


def lay_out(source: Source, job: Job) -> Plan:
    start = headers_end(source.text)
    document = parse(source.text[start:])
    title_element = document.css_first("head > title")
    title = defused(" ".join(title_element.text().split())) if title_element else ""
    if document.body is None:
        raise MalformedError("the page has no body")
    searched = job.query or job.keep
    page = Page(document.body, float("inf") if searched else max(job.budget * _CHARS_READ, _LEAST_READ))
    nearly_fits = job.careful and (job.guessed or not job.query) and job.tokens < _NEARLY_FITS * job.budget
    content = [True] * len(page.blocks) if nearly_fits else main_content(page, title)
    for index in alerts(page):
        content[index] = True
    _add_what_was_asked_for(page.blocks, content, job)
    shown = list(compress(page.blocks, content))
    _add_targets(shown)

    rows = source.text[:start].splitlines()
    if title and not any(block.kind == HEADING for block in shown[:5]):
        rows += [f"# {title}", ""]
    if sum([block.size for block in shown]) < _LITTLE_TEXT:
        rows += _description(document)
    head = [Unit((row,), NAME, "the page's head") for row in range(len(rows))]
    left_out, unread = _add_rows(rows, page.blocks, content)
    if not any(rows):
        raise MalformedError("the page has no text")

    view = Plan(source, rows, free=True)
    view.lossy = view.extracted = True
    view.holes = {*left_out, *unread}
    view.selector = "--grep REGEX"
    choose_passages(view, job)
    view.units += head
    describe_text = view.describe

    def describe(start: int, end: int) -> str:
        notes = []
        if lines := sum(map(bool, rows[start:end])):
            notes += ["1 line omitted" if lines == 1 else f"{lines} lines omitted", describe_text(start, end)]
        if chars := sum([left_out.get(row, 0) for row in range(start, end)]):
            notes.append(f"{chars} chars outside the main content")
        if any(start <= row < end for row in unread):
            notes.append("and more that was not read" if notes else "more omitted, not read")
        return ", ".join(filter(None, notes))

    view.describe = describe
    return view


def _add_rows(rows: list[str], blocks: list[Block], content: list[bool]) -> tuple[dict[int, int], list[int]]:
    """Append the content. Returns the rows that stand for other text, with its size, and for unread text."""
    left_out = {}
    unread = []
    previous = None
    for wanted, run in groupby(zip(blocks, content, strict=True), key=lambda pair: pair[1]):
        group = [block for block, _ in run]
        if wanted:
            for block in group:
                if block.after_unread:
                    unread.append(len(rows))
                    rows.append("")
                if previous and not (block.kind == previous.kind == ITEM):
                    rows.append("")
                rows += block.rows
                previous = block
            continue
        if any(block.after_unread for block in group):
            unread.append(len(rows))
            rows.append("")
        at_an_end = group[0] is blocks[0] or group[-1] is blocks[-1]
        if at_an_end or sum([block.size - block.linked for block in group]) >= _WORTH_A_MARKER:
            left_out[len(rows)] = sum([block.size for block in group])
            rows.append("")
            previous = None
    return left_out, unread


def _add_what_was_asked_for(blocks: list[Block], content: list[bool], job: Job) -> None:
    """Visible text outside the main content stays if it is pinned, or if only it answers the query."""
    texts = ["\n".join(block.rows) for block in blocks]
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    main = "\n".join(compress(texts, content))
    if job.query and not all(content):
        query = job.query
        known, bar = set(query.exact_matches(main)), max(0.5, query.coverage(main))
        for index, text in enumerate(texts):
            if not content[index] and not is_link(blocks[index]):
                content[index] = not known.issuperset(query.exact_matches(text)) or query.coverage(text) > bar
    for start, end, _ in pins.find("\n".join(texts), job.keep):
        for index in range(bisect_right(starts, start) - 1, min(bisect_left(starts, end), len(blocks))):
            content[index] = True


def _add_targets(shown: list[Block]) -> None:
    """On a page that is mostly links, where they lead is the point."""
    links = [block for block in shown if is_link(block)]
    if sum([block.size for block in links]) > 0.6 * sum([block.size for block in shown]):
        for block in links:
            if (
                block.href
                and len(block.href) < 300
                and not block.href.startswith(("#", "javascript:", "data:"))
            ):
                block.rows[-1] += defused(f" <{''.join(block.href.split())}>")


def _description(document: LexborHTMLParser) -> list[str]:
    """All that a page says about itself when scripts would have drawn it."""
    meta = document.css_first('meta[name="description"], meta[property="og:description"]')
    description = meta.attributes.get("content") if meta else None
    return [defused(" ".join(description.split())), ""] if description else []
