"""Tell a page's main content from the furniture around it. When in doubt, a block is content."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, compress
from operator import and_

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import terms
from sift_cli.formats.html.page import CODE, HEADING, TABLE, TERM, Block, Element, Page

_FURNITURE_TAGS = frozenset("nav footer aside menu dialog search button select noscript".split())
_FURNITURE_ROLES = frozenset(
    "navigation banner contentinfo complementary search dialog alertdialog menu menubar toolbar".split()
)
_FURNITURE_NAMES = frozenset(
    """nav navbar navigation navheader navfooter navbox menu submenu breadcrumb breadcrumbs pagination pager
    sidebar sphinxsidebar toc footer masthead toolbar share sharing sharedaddy social related relatedposts
    recommended recommendations recirc trending popular promo newsletter subscribe subscription signup login
    cookie cookies consent gdpr modal popup ad ads advert advertisement sponsored outbrain taboola tags
    respond skip""".split()
)
_COMMENT_NAMES = frozenset(["comment", "comments", "commentlist", "disqus"])
_NOTE_NAMES = frozenset("footnote footnotes note admonition callout warning caution tip alert".split())
_ALERT_CLASSES = frozenset(
    "error errors errorlist errornote error-message field-error flash-error alert-danger alert-error".split()
)
_MOST_ALERTS = 10
# Classes such as "has-sidebar" and "tag-social" describe content, and don't name the element.
_DESCRIPTIVE = ("has-", "with-", "no-", "is-", "tag-", "category-", "topic-")
_NAME = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHORT = 50
_SHORTEST_STORY = 400
_COMMENT_WEIGHT = 0.1


class _Sums:
    """The total of one figure over any element's blocks."""

    def __init__(self, values: Iterable[float]) -> None:
        self._before = [0, *accumulate(values)]

    def __getitem__(self, element: Element) -> float:
        return self._before[element.end] - self._before[element.start]


def is_link(block: Block) -> bool:
    return block.linked > 0.7 * block.size and block.kind not in (TERM, TABLE)


def main_content(page: Page, title: str) -> list[bool]:
    """For each block, whether it is content."""
    blocks = page.blocks
    elements = [element for element in page.elements if element.end > element.start]
    if not elements:
        return []
    names = {element: _names(element, blocks) for element in elements}
    comments = _covered([element for element in elements if names[element] & _COMMENT_NAMES], len(blocks))
    prose = [
        _prose(block) * (_COMMENT_WEIGHT if low else 1) for block, low in zip(blocks, comments, strict=True)
    ]
    headline = _headline(blocks, title)
    furniture = _covered(_furniture(elements, names, blocks, prose, headline), len(blocks))
    prose = [0 if out else size for size, out in zip(prose, furniture, strict=True)]
    content = [not out for out in furniture]
    if sum(prose) <= 0.15 * sum([block.linked for block in compress(blocks, content)]):
        return _or_all(content)  # an index: its links are its content

    root = _root(elements, blocks, prose, furniture, comments)
    inside = _covered([root], len(blocks))
    if headline is not None and not inside[headline]:
        for index in range(headline + 1, _lead_end(blocks[headline].element, root, _Sums(prose))):
            inside[index] = inside[index] or not is_link(blocks[index])
    content = list(map(and_, content, inside))
    if headline is not None:
        content[headline] = True
    _trim_ending(blocks, prose, content)
    return _or_all(content)


def alerts(page: Page) -> list[int]:
    """The blocks in which the page reports a problem, wherever they stand."""
    found = [
        range(element.start, element.end)
        for element in page.elements
        if element.attributes.get("role") == "alert"
        or not _ALERT_CLASSES.isdisjoint((element.attributes.get("class") or "").split())
    ]
    short = [rows for rows in found if sum([page.blocks[at].size for at in rows[:20]]) < _SHORTEST_STORY]
    return [at for rows in [rows for rows in short if rows][:_MOST_ALERTS] for at in rows[:20]]


def _lead_end(story: Element, root: Element, written: _Sums) -> int:
    """The lead often stands outside the body's element, and a short story may lose to other text."""
    while story.parent and written[story] < _SHORTEST_STORY:
        story = story.parent
    return root.start if story.start <= root.start < story.end else story.end


def _headline(blocks: list[Block], title: str) -> int | None:
    """The heading that says most of what the page's title says, else its only `<h1>`."""
    wanted = set(terms(title))
    headings = [index for index, block in enumerate(blocks) if block.kind == HEADING][:200]

    def likeness(index: int) -> float:
        row = blocks[index].rows[0]
        words = set(terms(row))
        return len(words & wanted) / (len(words | wanted) or 1) + (0.2 if row.startswith("# ") else 0)

    best = max(headings, key=likeness, default=None)
    if best is not None and likeness(best) > 0.5:
        return best
    tops = [
        index for index in headings if blocks[index].rows[0].startswith("# ") and not is_link(blocks[index])
    ]
    return tops[0] if len(tops) == 1 else None


def _or_all(content: list[bool]) -> list[bool]:
    return content if any(content) else [True] * len(content)


def _prose(block: Block) -> float:
    """How much of a block is writing, and not a label or a link."""
    written = block.size - block.linked
    if block.kind in (CODE, TABLE):
        return max(0, written) if block.linked < 0.4 * block.size else 0
    if block.kind == HEADING or is_link(block):
        return 0
    if not block.rows[0].isascii():
        written += (len("".join(block.rows).encode("utf-8", "replace")) - block.size) // 2
    return written if written >= _SHORT or block.rows[-1].endswith((".", "。")) else 0


def _names(element: Element, blocks: list[Block]) -> set[str]:
    labels = (element.attributes.get("class") or "").split()
    # A section's id is made from its heading, which may well be "Cookies".
    identifier = element.attributes.get("id") or ""
    anchors = element.tag in ("section", "dt", "dl", "p", "li") or element.tag[1:].isdigit()
    if identifier and not anchors and not _is_named_after(identifier, blocks[element.start]):
        labels.append(identifier)
    plain = [label for label in labels if not label.startswith(_DESCRIPTIVE) and not {"[", ":"} & set(label)]
    return {name.lower() for name in _NAME.findall(" ".join(plain))}


def _is_named_after(identifier: str, first: Block) -> bool:
    words = _NAME.findall(identifier.lower())
    titled = first.kind == HEADING and set(words) <= set(_NAME.findall(first.rows[0].lower()))
    return titled and _COMMENT_NAMES.isdisjoint(words)


def _furniture(
    elements: list[Element],
    names: dict[Element, set[str]],
    blocks: list[Block],
    prose: list[float],
    headline: int | None,
) -> list[Element]:
    """What calls itself furniture, unless the writing is in it: names mislead often enough."""
    suspects = [element for element in elements if _looks_like_furniture(element, names[element])]
    written = _Sums(prose)
    sizes = _Sums(block.size for block in blocks)
    bodies = [element for element in elements if element.attributes.get("itemprop") == "articleBody"][:1]
    suspected = _covered(suspects, len(prose))
    elsewhere = sum([size for size, low in zip(prose, suspected, strict=True) if not low])
    total = written[elements[0]]

    def holds_the_writing(element: Element) -> bool:
        size = written[element]
        if any(element.start <= body.start and body.end <= element.end for body in bodies):
            return True
        if headline is not None and element.start <= headline < element.end and size > 0.1 * total:
            return True
        if element.tag in _FURNITURE_TAGS or element.attributes.get("role") in _FURNITURE_ROLES:
            return size > max(4 * elsewhere, 0.5 * total)
        if total < _SHORTEST_STORY and sizes[element] > 0.7 * sizes[elements[0]]:
            return True  # a table of contents, with a page to itself
        return size > (_SHORTEST_STORY / 2 if element.tag == "p" else max(elsewhere, 0.15 * total))

    paragraphs = Counter(element.parent for element in elements if element.tag == "p" and written[element])
    # A few links to further reading, set among the story's own paragraphs, are part of the story.
    reading = [
        element
        for element in suspects
        if "related" in names[element]
        and element.tag not in _FURNITURE_TAGS
        and paragraphs[element.parent] >= 5
        and sizes[element] < _SHORTEST_STORY
    ]
    spared = _covered(reading, len(blocks))
    return [
        element
        for element in suspects
        if not holds_the_writing(element) and not (spared[element.start] and "related" in names[element])
    ]


def _looks_like_furniture(element: Element, names: set[str]) -> bool:
    role = element.attributes.get("role")
    if role == "note" or (names & _NOTE_NAMES and not names & _FURNITURE_NAMES):
        return False
    if element.tag in ("main", "pre") or role == "main":
        return False
    parent = element.parent.tag if element.parent else ""
    if (element.tag, parent) == ("footer", "blockquote"):
        return False
    if element.tag in _FURNITURE_TAGS or role in _FURNITURE_ROLES:
        return True
    return (element.tag == "form" or bool(names & _FURNITURE_NAMES)) and not names & {"embed", "tweet"}


def _covered(elements: list[Element], count: int) -> list[bool]:
    steps = [0] * (count + 1)
    for element in elements:
        steps[element.start] += 1
        steps[element.end] -= 1
    return [depth > 0 for depth in accumulate(steps[:-1])]


def _root(
    elements: list[Element],
    blocks: list[Block],
    prose: list[float],
    furniture: list[bool],
    comments: list[bool],
) -> Element:
    """The innermost element with the most writing, less the links and labels that come with it."""

    def worth(index: int) -> float:
        block = blocks[index]
        if furniture[index] or block.kind in (HEADING, TERM) and not is_link(block):
            return 0
        if comments[index]:
            return prose[index] - 10
        return prose[index] or -(block.size + 10 if is_link(block) else 5)

    values = _Sums(map(worth, range(len(blocks))))
    written = _Sums(prose)
    total = written[elements[0]]
    candidates = [element for element in elements if written[element] >= 0.3 * total]
    marked = [element for element in candidates if _is_landmark(element)]
    if marked and written[marked[-1]] >= 0.6 * total:
        return max(reversed(marked), key=lambda element: written[element] > 0.8 * written[marked[0]])
    return max(reversed(candidates), key=lambda element: values[element] + written[element] / 2)


def _is_landmark(element: Element) -> bool:
    return element.tag in ("main", "article") or element.attributes.get("role") == "main"


def _trim_ending(blocks: list[Block], prose: list[float], content: list[bool]) -> None:
    """After the last of the writing, a crowd of links leads elsewhere and a heading heads nothing."""
    last = max([index for index, size in enumerate(prose) if size and content[index]], default=len(blocks))
    tail = [index for index in range(last + 1, len(blocks)) if content[index]]
    links = [index for index in tail if is_link(blocks[index])]
    end = tail.index(links[0]) if len(links) > 12 and sum(prose) > 4 * len(links) * _SHORT else len(tail)
    while end and blocks[tail[end - 1]].kind == HEADING:
        end -= 1
    for index in tail[end:]:
        content[index] = False
