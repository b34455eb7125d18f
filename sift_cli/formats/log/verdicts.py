"""Lines that say of one test that it failed, and the name in them."""

from __future__ import annotations

from itertools import dropwhile

from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import has_any, is_pointed_test
from sift_cli.formats.log.reading import Reading

_NO_DIGITS = dict.fromkeys(b"0123456789")
_LONGEST_MARK = 10


def is_verdict(log: Reading, row: int) -> bool:
    words = log.words_of(row)
    if len(words) < 2 or log.bodies[row].lstrip()[:12].translate(_NO_DIGITS).startswith(":  "):
        return False  # a bare word, or a linter's finding
    if log.bodies[row].endswith(layouts.LIST_OF_TESTS):
        return False
    if words[1] == layouts.COULD_NOT_RUN and not words[0].isalnum():
        return False  # a compiler's error, with a cross before its label
    if layouts.COULD_NOT_RUN in words[:1] + words[-2:] and has_any(
        log.bodies[row] + "\n", layouts.NAMES_TEST
    ):
        return True
    text = log.bodies[row].lstrip()
    return not v.FAILED_MARKS.isdisjoint(words) or is_pointed_test(text) or text.startswith(v.FAILED_TEST)


def name_in(line: str) -> str:
    """A test's name, without the marks, numbers and times that a runner puts around it."""
    text = " ".join(dropwhile(lambda word: _is_mark(word, layouts.BEFORE_NAME), line[:600].split()))
    for lead in filter(text.startswith, layouts.NAME_LEADS):
        text = text.removeprefix(lead).lstrip("0123456789- ").rpartition(" # ")[2]
    for reason in layouts.REASONS_AFTER_NAME:
        text = text.removesuffix(reason)
    if layouts.TEST_ID in text or layouts.TEST_MODULE in text:
        text = text.partition(layouts.MESSAGE_AFTER_ID)[0]
    words = list(dropwhile(lambda word: _is_mark(word, layouts.AFTER_NAME), reversed(text.split())))
    return " ".join(reversed(words)).removesuffix(":") or line.strip()


def _is_mark(word: str, marks: frozenset[str]) -> bool:
    if word.isdigit() or (len(word) > _LONGEST_MARK and word[0].isalpha()):
        return False
    return word.translate(_NO_DIGITS).strip(layouts.NAME_MARKS) in marks
