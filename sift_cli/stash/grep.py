"""Search an original. The `regex` package can give up on a pattern that backtracks without end."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

import regex

from sift_cli.core.errors import NotFoundError, SiftError
from sift_cli.core.options import user_pattern
from sift_cli.core.source import encode

SECONDS_PER_LINE = 5

# A line's number, its text, and whether it matches or is only context.
Row = tuple[int, str, bool]


class Grep:
    def __init__(self, pattern: str, context: int = 0) -> None:
        user_pattern(pattern, "--grep")  # the syntax is that of `re`, as for --keep
        self._pattern = regex.compile(pattern, regex.MULTILINE)
        self.context = context
        # Unless it looks past a line's ends, a pattern can rule out a whole block at once.
        self._screens_blocks = not any(sign in pattern for sign in ("(?<", "(?!", "(?=", "\\A", "\\Z"))

    def lines(self, blocks: Iterable[str], first: int = 1) -> Iterator[bytes]:
        """Matching lines as `N:line` and their context as `N-line`, as grep prints them."""
        printed = 0
        for rows in self.rows(blocks, first):
            yield encode(self.written(rows, printed))
            printed = rows[-1][0] if rows else printed
        if not printed:
            raise self.no_match()

    def count(self, blocks: Iterable[str]) -> int:
        return sum([matches for rows in self.rows(blocks) for _, _, matches in rows])

    def written(self, rows: list[Row], after: int = 0) -> str:
        """`after` is the number of the line that was printed last."""
        lines = []
        for number, text, matches in rows:
            if self.context and after and number > after + 1:
                lines.append("--\n")
            lines.append(f"{number}:{text}\n" if matches else f"{number}-{text}\n")
            after = number
        return "".join(lines)

    def start_in(self, line: str) -> int:
        """Where a line that `rows` gave has its match, or 0."""
        found = self._pattern.search(line)
        return found.start() if found else 0

    def no_match(self) -> NotFoundError:
        return NotFoundError(f"no line matches {self._pattern.pattern!r}")

    def rows(self, blocks: Iterable[str], first: int = 1) -> Iterator[list[Row]]:
        """The matches and their context, for each block of whole lines."""
        context = self.context
        before: deque[Row] = deque(maxlen=context)
        number, after = first - 1, 0
        for block in blocks:
            lines = block.removesuffix("\n").split("\n")
            skipped = 0 if after or self._may_match(block) else max(0, len(lines) - context)
            number += skipped
            found: list[Row] = []
            for line in lines[skipped:]:
                number += 1
                if self._matches(line.removesuffix("\r"), number):
                    found += [*before, (number, line, True)]
                    before.clear()
                    after = context
                elif after:
                    found.append((number, line, False))
                    after -= 1
                elif context:
                    before.append((number, line, False))
            if not block.endswith("\n"):
                number -= 1  # the rest of a very long line follows
            yield found

    def _may_match(self, block: str) -> bool:
        try:
            return not self._screens_blocks or bool(
                self._pattern.search(block.replace("\r\n", "\n"), timeout=0.2)
            )
        except TimeoutError:
            self._screens_blocks = False
            return True

    def _matches(self, line: str, number: int) -> bool:
        try:
            return bool(self._pattern.search(line, timeout=SECONDS_PER_LINE))
        except TimeoutError:
            raise SiftError(
                f"the pattern took over {SECONDS_PER_LINE} s on line {number}; use a simpler one"
            ) from None
