"""The cells of a column that report a failure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import terms
from sift_cli.formats.shared.error_words import FAULT_NAMES
from sift_cli.formats.shared.records.cells import NESTED, Cell, Mark
from sift_cli.formats.shared.records.quantities import Notation

_MOST_KINDS = 200
_MOST_ROWS = 60
_DIGITS = lazy(r"\d+")
_BAD_STATE = lazy(
    r"(?i)back.?off|^err|error$|killed|evicted|unhealthy|not.?ready|degraded|timed?.?out|^down$"
    r"|^exited \([1-9]|denied|refused|rejected|unreachable|crash|broken|^unavailable"
)
# A column's name says how to read it: `http-errors` among package names is no failure.
_FAULTS = frozenset(terms(" ".join(FAULT_NAMES)))
_SUCCESSES = frozenset(terms("ok success succeeded passed healthy ready valid"))
_STATES = frozenset(
    terms("status state level lvl levelname severity result outcome conclusion phase health action code")
    + terms("condition verdict")
)
_MESSAGES = frozenset(
    terms("msg message log line text output stderr reason detail event type note comment remark response")
)
_NOTHING = frozenset(["", "-", "none", "<none>", "null", "false", "no", "n/a", "0", "0.0"])


class Failures:
    """`rows` holds the first rows of each kind of failure. Kinds differ in more than digits."""

    def __init__(self, name: str) -> None:
        words = terms(name.rpartition(".")[2])
        last = words[-1] if words else ""
        self._is_fault = not _FAULTS.isdisjoint(terms(name)) and last not in ("rat", "rate", "ratio")
        self._is_success = last in _SUCCESSES
        self._is_state = last in _STATES
        self._is_level = last in ("level", "lvl")
        self._is_severity = last == terms("severity")[0]
        self._has_words = self._is_state or last in _MESSAGES or not words or words[0] == "column"
        self.rows: dict[str, list[int]] = {}
        self.counts: Counter[str] = Counter()

    def add(self, cells: Sequence[Cell], distinct: Collection[Cell], rows: Sequence[int]) -> None:
        reads_values = self._is_fault or self._is_success or self._is_state
        failed = set(filter(self._fails, distinct)) if reads_values else set()
        if self._has_words and not self._is_fault:
            texts = [cell for cell in distinct if isinstance(cell, str)]
            failed.update(with_error_words(texts, are_states=self._is_state))
        if not failed:
            return
        found = compress(zip(cells, rows, strict=True), map(failed.__contains__, cells))
        kinds = {cell: _kind(cell) for cell in failed}
        for cell, row in found:
            kind = kinds[cell]
            self.counts[kind] += 1
            if self.counts[kind] <= _MOST_ROWS and (kind in self.rows or len(self.rows) < _MOST_KINDS):
                self.rows.setdefault(kind, []).append(row)

    def _fails(self, cell: Cell) -> bool:
        if self._is_fault:
            text = cell.decode() if isinstance(cell, bytes) else cell
            return text.lower() not in _NOTHING if isinstance(text, str) else cell is True or cell is NESTED
        if self._is_success:
            return cell is False or cell in ("false", "False", "FALSE")
        if self._is_severity and isinstance(cell, str) and cell.lower() == "high":
            return True
        size = Notation().size(cell)
        if size is None:
            return False
        # Numeric levels end at 50 or 60 in Python, pino and bunyan; the rest are HTTP statuses.
        return size in (40, 50, 60) if self._is_level else 400 <= size < 600


def with_error_words(texts: list[str], *, are_states: bool) -> list[str]:
    from sift_cli.formats.log.evidence import error_rows

    # A bare state counts once it looks like a log's level or verdict.
    words = [text for text in texts if len(text) < 40] if are_states else []
    lines = [word.upper() + ending for word in words for ending in ("", ": x")]
    found = [texts[row] for row in error_rows([text[:400] for text in texts])]
    found += [word for word in words if _BAD_STATE.search(word)]
    return found + [words[row // 2] for row in error_rows(lines)]


def _kind(cell: Cell) -> str:
    if isinstance(cell, str) and not cell.isdigit():
        return _DIGITS.sub("", cell[:120])
    return cell.name if isinstance(cell, Mark) else repr(cell)
