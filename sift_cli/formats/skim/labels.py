"""The lines that matter however many look like them, each under the name by which a gap counts it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from sift_cli.core.patterns import Needles
from sift_cli.core.source import Source
from sift_cli.formats.log import kinds, vocabulary
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.reading import Reading
from sift_cli.formats.shared.error_words import ERROR_WORDS, STEMS, TROUBLE_WORDS
from sift_cli.formats.skim.loaded import Block

FAILING, ERRORS, COMMANDS = "failing", "errors", "commands"
POSSIBLE_ERRORS = "possible errors"
ALARMS = (*STEMS, "✗", "✘", "✕", "✖", "❌", "\n$ ", "\n+ ")
_COMMAND_STARTS = ("$ ", "+ ", "++ ", "PS ")
# Judging a line costs more than all else, so only those with one of these signs are judged.
_HINTS = Needles(
    sorted({word.lower() for word in ERROR_WORDS | TROUBLE_WORDS} | {*STEMS, *_COMMAND_STARTS, "not ", "no "})
)
_WORDLESS = re.compile(rb"5(?<=[ =:]5)\d\d\b|\.[A-Za-z]\w*[:(]\d|___|--- |E(?<![^\n]E)[ :]")
_IN_A_NAME = b"_/-"
_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_BEFORE_A_PART = _IN_A_NAME + _LOWER + b"W"
_HEX_DIGITS = b"0123456789abcdefABCDEF"
_JUDGED_BYTES = 20_000


def labels_of(lines: list[bytes]) -> dict[int, str]:
    """By index, as the log format would judge them. Other lines have no label."""
    block = Block(b"\n".join([line[:_JUDGED_BYTES] for line in lines]) + b"\n", 0)
    hints = [at for at, _ in _HINTS.find(block.data.lower())]
    likely = block.numbers(sorted(hints + list(map(re.Match.start, _WORDLESS.finditer(block.data)))))
    if not likely:
        return {}
    text = b"\n".join(map(block.line, likely)).decode("utf-8", "replace")
    rows = Cleaned(Source.of(text + "\n")).rows
    found = {
        likely[row]: FAILING if _names_a_test(rows[row]) else ERRORS
        for row in Reading(rows).rows_of(kinds.ERROR, kinds.TITLE)
    }
    return found | {
        likely[row]: COMMANDS for row, line in enumerate(rows) if line.startswith(_COMMAND_STARTS)
    }


def _names_a_test(line: str) -> bool:
    words = line.replace(":", " ").split()
    return words[:2] == ["not", "ok"] or not vocabulary.FAILED_MARKS.isdisjoint([*words[:2], *words[-4:]])


class Alarms:
    """Finds the signs that a line may have a label. To spell each out is quicker than to lower the text."""

    def __init__(self, signs: Iterable[str]) -> None:
        spelt = {
            form.encode() for sign in signs for form in (sign, sign.title(), sign.capitalize(), sign.upper())
        }
        self._find = BytesAhoCorasick(sorted(spelt), MatchKind.LeftmostFirst).find_matches_as_indexes

    def offsets(self, data: bytes) -> list[int]:
        """One in each sign, but not in `test_error` or `-Werror`."""
        return [
            at + 1
            for _, at, _ in self._find(data)
            if not (at and data[at - 1] in (_BEFORE_A_PART if data[at] in _LOWER else _IN_A_NAME))
        ]


def shapes_of(lines: list[bytes]) -> list[bytes]:
    """Lines with one shape have one label. Only a count of zero can make numbers matter."""
    text = b"\n".join(lines).replace(b" 0 ", b" \0 ").replace(b"=0", b"=\0")
    return text.translate(None, _HEX_DIGITS).split(b"\n") if lines else []
