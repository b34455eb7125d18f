"""The lines that matter however many look like them, each under the name by which a gap counts it."""

from __future__ import annotations

from sift_cli.core.source import Source
from sift_cli.formats.log import kinds, vocabulary
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.reading import Reading

FAILING, ERRORS, COMMANDS = "failing", "errors", "commands"
COMMAND_STARTS = ("$ ", "+ ", "++ ", "PS ")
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
    return found | {row: COMMANDS for row, line in enumerate(rows) if line.startswith(COMMAND_STARTS)}


def _names_a_test(line: str) -> bool:
    words = line.replace(":", " ").split()
    return words[:2] == ["not", "ok"] or not vocabulary.FAILED_MARKS.isdisjoint([*words[:2], *words[-4:]])
