"""Decide which rows of a source file make its outline."""

from __future__ import annotations

from bisect import bisect_right

from sift_cli.core.source import indent
from sift_cli.formats.code.outline import COMMENT, DATA, FUNCTION, TYPE, Part

_LINE_CHARS = 8  # a line break and an indent cost as much as this much text
_SHORT = 85  # characters; a gap would save little
_SHORT_LINE = 120
_LONG_DATA = 1200
_LONG_FUNCTION = 40  # rows; it lists the functions inside it
_DECORATION = " \t#/*!\"'=-_~+<>|"
_CLOSERS = ("}", ")", "]", "`", '"""', "'''")
_LEGAL = ("copyright", "spdx-license", "licensed under", "licensed to", "is hereby granted", "free software")


class Folding:
    """`hidden[row]` is true outside the outline. The lists hold the parts that it shows some of."""

    def __init__(self, lines: list[str], parts: list[Part]) -> None:
        self.lines = lines
        self.hidden = bytearray(len(lines))
        self.functions: list[Part] = []
        self.wrappers: set[Part] = set()  # functions that are mostly other functions
        self.types: list[Part] = []
        self.data: list[Part] = []
        self.comments: list[Part] = []
        self.licence: set[int] = set()
        for part in parts:
            part.last = min(part.last, len(lines) - 1)
        self._long = [part for part in parts if part.role == FUNCTION and len(part) > 2]
        self._long.sort(key=lambda part: part.first)
        self._fold_code([part for part in parts if part.role != COMMENT and part.first <= part.last])
        heads = {part.head for part in self.functions}
        for block in self._comment_blocks([part for part in parts if part.role == COMMENT]):
            docstring = block.first - 1 in heads and lines[block.first].lstrip(" \tru")[:1] in "\"'"
            if docstring or not self.hidden[block.first]:
                self._fold_comment(block)

    def _size(self, start: int, end: int) -> int:
        return sum([len(line.strip()) + _LINE_CHARS for line in self.lines[start:end]])

    def _is_short(self, start: int, end: int) -> bool:
        if (end - start) * _LINE_CHARS > _SHORT:
            return False
        return self._size(start, end) <= (_SHORT_LINE if end - start == 1 else _SHORT)

    def _set(self, start: int, end: int, hidden: bool) -> None:
        self.hidden[start:end] = bytes([hidden]) * max(0, end - start)

    def _fold_code(self, parts: list[Part]) -> None:
        around: list[Part] = []
        for part in parts:
            while around and around[-1].last < part.last:
                around.pop()
            if self.hidden[part.first]:
                listed = part.role != DATA and part.name and around and len(around[-1]) >= _LONG_FUNCTION
                if not listed or len(around) > 2 or len(part) < 4:
                    continue
                self._set(part.first, part.head + 1, False)
                self._set(self._body_end(part), part.last + 1, False)
            if part.role == TYPE:
                self.types.append(part)
            elif part.role == DATA:
                self._fold_data(part)
            elif not around or part.head > around[-1].head:  # else it is part of that signature
                self.functions.append(part)
                if self._is_wrapper(part):
                    self.wrappers.add(part)
                else:
                    self._fold_body(part)
                    around.append(part)

    def _body_end(self, part: Part) -> int:
        """The row after the body, which is the closing brace's if that starts a line."""
        line = self.lines[part.last].strip()
        closes = line.startswith(_CLOSERS) or line.rstrip(";)") == "end"
        aligned = indent(self.lines[part.last]) <= indent(self.lines[part.first])
        return part.last if closes and aligned else part.last + 1

    def _inner_functions(self, part: Part) -> list[Part]:
        """Those that lie directly inside `part`."""
        inner: list[Part] = []
        row = part.head
        while (at := bisect_right(self._long, row, key=lambda other: other.first)) < len(self._long):
            if self._long[at].last > part.last:
                break
            inner.append(self._long[at])
            row = self._long[at].last - 1
        return inner

    def _is_wrapper(self, part: Part) -> bool:
        """A module in a closure, or a suite of tests: mostly other functions, with a little between them."""
        if len(part) < 20 or (part.name and len(part) < len(self.lines) * 0.6):
            return False
        inner = self._inner_functions(part)
        return sum(map(len, inner)) >= len(part) * (0.4 if len(inner) > 1 else 0.8)

    def _fold_body(self, part: Part) -> None:
        start, end = part.head + 1, self._body_end(part)
        if self._is_short(start, end):
            return
        self._set(start, end, True)
        if not part.sound:
            # An error can make one body swallow the definitions after it. Their indentation gives them away.
            margin = indent(self.lines[part.first])
            for row in range(start, end):
                line = self.lines[row]
                if indent(line) <= margin and line[margin : margin + 1].isalpha() and "(" in line:
                    self.hidden[row] = False

    def _fold_data(self, part: Part) -> None:
        long = len(part) > 8 and self._size(part.first, part.last) > _LONG_DATA
        if long and not self._inner_functions(part) and "__all__" not in self.lines[part.first]:
            self._set(part.first + 4, self._body_end(part), True)
            self.data.append(part)

    def _comment_blocks(self, comments: list[Part]) -> list[Part]:
        """Join runs of one-line comments."""
        blocks: list[Part] = []
        open_sign = ""
        for part in comments:
            sign = self.lines[part.first].lstrip()[:1] if len(part) == 1 else ""
            if sign and sign == open_sign and blocks[-1].last + 1 == part.first:
                blocks[-1].last = part.last
            else:
                blocks.append(part)
            open_sign = sign
        return blocks

    def _fold_comment(self, block: Part) -> None:
        rows = range(block.first, block.last + 1)
        in_body = self.hidden[block.first]
        self.comments.append(block)
        wordy = (row for row in rows if self._says_something(self.lines[row]))
        summary = next(wordy, block.first)
        legal = any(sign in self.lines[summary].lower() for sign in _LEGAL)
        if legal and block.first < 12 and len(block) > 1 and not in_body:
            start = block.first + 1 if self.lines[block.first].startswith("#!") else block.first
            self.licence.update(range(start, rows.stop))
            self._set(start, rows.stop, True)
            return
        self._set(block.first, block.last + 1, False)
        if in_body or not self._is_short(summary + 1, block.last + 1):
            closer = self.lines[block.last].strip(" \t*") == "/"
            self._set(summary + 1, block.last if closer else block.last + 1, True)

    def _says_something(self, line: str) -> bool:
        text = line.strip(_DECORATION)
        return len(text) > 1 and text not in ("summary", "begin") and not line.startswith("#!")
