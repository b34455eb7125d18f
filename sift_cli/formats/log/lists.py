"""Tell a list of names, such as `git status` prints, from a log's repeated events."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.log.signs import is_event

_FILE_NAME = lazy(r"\w\.[a-z]{1,4}\b")
_MOST_LABEL_WORDS, _MOST_WORDS = 2, 5
_FEW_ROWS = 150


def listed_rows(log: Reading, taken: set[int]) -> list[int]:
    """Look-alikes that are each a name beside a short label. The name is what the reader came for."""
    is_list: dict[object, bool] = {}
    rows = []
    for row in log.rows_of(k.PLAIN, k.FRAME):
        template = log.templates[row]
        if log.crowd[row] < CROWD or row in taken or (constant := log.constant_words(template)) is None:
            continue
        body = log.bodies[row]
        if template not in is_list:
            label = [word for word in constant if word.isalpha()]
            is_list[template] = (
                len(label) <= _MOST_LABEL_WORDS
                and len(body.split()) <= _MOST_WORDS
                and not is_event(log, row)
            )
        # Lines that differ only in digits are counted events, unless they are a few numbered files.
        has_own_name = log.shape_counts[log.shapes[row]] < CROWD
        if is_list[template] and (has_own_name or (log.crowd[row] <= _FEW_ROWS and _FILE_NAME.search(body))):
            rows.append(row)
    # In a log of something else, a few such lines are only its output.
    return rows if len(rows) * 3 > len(log.rows) else []
