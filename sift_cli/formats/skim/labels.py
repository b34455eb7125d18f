"""The lines that matter however many look like them, each under the name by which a gap counts it."""

from __future__ import annotations

from sift_cli.core.patterns import Needles
from sift_cli.core.source import Source
from sift_cli.formats.log import kinds, vocabulary
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.reading import Reading
from sift_cli.formats.shared.error_words import STEMS

FAILING, ERRORS, POSSIBLE_ERRORS, COMMANDS = "failing", "errors", "possible errors", "commands"
ALARMS = (*STEMS, "✗", "✘", "✕", "✖", "❌", "\n$ ", "\n+ ")
_ALARMS = Needles(ALARMS)
_IN_A_NAME = b"_/-"
_HEX_DIGITS = b"0123456789abcdefABCDEF"
_COMMAND_STARTS = ("$ ", "+ ", "++ ", "PS ")
_JUDGED_BYTES = 20_000


def labels_of(lines: list[bytes]) -> dict[int, str]:
    """By index, as the log format would judge them. Other lines have no label."""
    if not lines:
        return {}
    text = b"\n".join([line[:_JUDGED_BYTES] for line in lines]).decode("utf-8", "replace")
    rows = Cleaned(Source.of(text + "\n")).rows
    found = {
        row: FAILING if _names_a_test(rows[row]) else ERRORS
        for row in Reading(rows).rows_of(kinds.ERROR, kinds.TITLE)
    }
    return found | {row: COMMANDS for row, line in enumerate(rows) if line.startswith(_COMMAND_STARTS)}


def _names_a_test(line: str) -> bool:
    words = line.replace(":", " ").split()
    return words[:2] == ["not", "ok"] or not vocabulary.FAILED_MARKS.isdisjoint([*words[:2], *words[-4:]])


def alarms(data: bytes, needles: Needles = _ALARMS) -> list[int]:
    """An offset in each sign of a line that may have a label, but not in `test_error`."""
    lower = data.lower()
    return [at + 1 for at, _ in needles.find(lower) if not at or lower[at - 1] not in _IN_A_NAME]


def shape_of(line: bytes) -> int:
    """Lines with one shape have one label. Only a count of zero can make numbers matter."""
    return hash((line.translate(None, _HEX_DIGITS), b" 0 " in line, b"=0" in line))
