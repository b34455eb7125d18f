"""Name every failing test, once."""

from __future__ import annotations

from functools import reduce

from sift_cli.core.plan import NAME
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.picker import Picker

_FEW = 3  # up to this many failing tests, each mention stays
_MOST_SEARCHED = 2000


class Names:
    """Runners name a test as it fails and again in their summary. The last mention stays."""

    def __init__(self, picker: Picker, blocks: list[Block]) -> None:
        bodies = picker.log.bodies
        mentions = [block for block in blocks if _names_test(picker, block)]
        rows = {_test_in(bodies[block.head]): block.head for block in mentions}
        for test, row in rows.items():
            picker.add((row,), NAME, "a failing test", 0, 300)
            picker.notes.failing[row] = _module_of(test)
        # Lines that do no more than name a test need no other handling.
        self.settled = {block.head for block in mentions if not block.rows} if len(rows) > _FEW else set()
        self._shown = "".join([bodies[row] + " " for row in list(rows.values())[:_MOST_SEARCHED]])

    def has(self, title: str) -> bool:
        """Whether the test that a report's title names is among those shown."""
        name = title.strip(layouts.TITLE_MARKS).removesuffix(layouts.TITLE_END)
        name = reduce(str.removeprefix, layouts.TITLE_LEADS, name)
        return (
            name if layouts.TEST_MODULE in name else name.replace(".", layouts.TEST_ID, 1)
        ) + " " in self._shown


def _names_test(picker: Picker, block: Block) -> bool:
    log = picker.log
    words = log.words_of(block.head)
    if block.kind != k.ERROR or not picker.in_focus[block.head] or len(words) < 2:
        return False
    could_not_run = (
        layouts.COULD_NOT_RUN in words[:1] + words[-2:] and layouts.TEST_MODULE in log.bodies[block.head]
    )
    return could_not_run or not v.FAILED_MARKS.isdisjoint(words)


def _test_in(line: str) -> str:
    """A `path::name` without what the runner puts around it, or else the whole line."""
    name = next((word for word in line.split() if layouts.TEST_ID in word), None)
    if not name:
        return line
    return reduce(
        lambda text, end: text.partition(end)[0], layouts.TEST_ID_ENDS, line[line.find(name) :]
    ).rstrip()


def _module_of(test: str) -> str:
    return test.partition(layouts.TEST_ID)[0] if layouts.TEST_MODULE + layouts.TEST_ID in test else ""
