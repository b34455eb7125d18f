"""Search an original. The `regex` package can give up on a pattern that backtracks without end."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

import regex

from sift_cli.core.errors import NotFoundError, SiftError
from sift_cli.core.options import user_pattern
from sift_cli.core.source import decoded, encode, whole_lines

SECONDS_PER_LINE = 5


class Grep:
    def __init__(self, pattern: str, context: int = 0) -> None:
        user_pattern(pattern, "--grep")  # the syntax is that of `re`, as for --keep
        self._pattern = regex.compile(pattern, regex.MULTILINE)
        self._context = context
        # Unless it looks past a line's ends, a pattern can rule out a whole block at once.
        self._screens_blocks = not any(sign in pattern for sign in ("(?<", "(?!", "(?=", "\\A", "\\Z"))

    def lines(self, chunks: Iterable[bytes], first: int = 1) -> Iterator[bytes]:
        """Matching lines as `N:line` and their context as `N-line`, as grep prints them."""
        context = self._context
        before: deque[tuple[int, str]] = deque(maxlen=context)
        number, printed, after = first - 1, 0, 0
        for block in whole_lines(decoded(chunks)):
            lines = block.removesuffix("\n").split("\n")
            skipped = 0 if after or self._may_match(block) else max(0, len(lines) - context)
            number += skipped
            found = []
            for line in lines[skipped:]:
                number += 1
                if self._matches(line.removesuffix("\r"), number):
                    if context and printed and number - len(before) > printed + 1:
                        found.append("--\n")
                    found += [f"{at}-{text}\n" for at, text in before]
                    found.append(f"{number}:{line}\n")
                    before.clear()
                    printed, after = number, context
                elif after:
                    found.append(f"{number}-{line}\n")
                    printed, after = number, after - 1
                elif context:
                    before.append((number, line))
            number -= not block.endswith("\n")  # the rest of a very long line follows
            yield encode("".join(found))
        if not printed:
            raise NotFoundError(f"no line matches {self._pattern.pattern!r}")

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
