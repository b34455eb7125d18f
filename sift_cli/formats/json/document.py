"""Find the JSON values in some text."""

from __future__ import annotations

from json import JSONDecodeError

from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import lazy
from sift_cli.formats.json.values import Parser, Value

SPACE = lazy(r"[ \t\r\n\x1e]*")  # with the separator of JSON text sequences
_LINE_START = lazy(r'(?m)^[ \t]{0,3}(?=\{\s*["}]|\[\s*[\[{"\]\d-])')
# Only the first value may follow a label on its line: `Response: {`, `callback({`.
_LABEL = lazy(r'[^\n{\["]{1,100}?[:=(] ?(?=\{\s*"|\[\s*\{)')
_LINE_END = lazy(r"(?m)[ \t\r]*(?:$|[{\[])")
_FILE_HEAD = lazy(r"(?m)^==> .* <==\r?$")
_MOST_FALSE_STARTS = 2000
_LONGEST_PREFACE = 3000


class BrokenValueError(MalformedError):
    def __init__(self, error: JSONDecodeError) -> None:
        super().__init__(f"{error.msg} at line {error.lineno}")
        self.at = error.pos


class Document:
    """The `values`, where each `starts`, and the `texts` around them by the index of the next value.

    `cut` says that the text is only the start of the input. Unless `strict`, a broken value is text.
    """

    def __init__(self, text: str, *, cut: bool = False, strict: bool = True) -> None:
        self.text = text
        self.parser = Parser()
        self.values: list[Value] = []
        self.starts: list[int] = []
        self.texts: dict[int, str] = {}
        self._cut = cut
        self._strict = strict
        self._read()

    def _read(self) -> None:
        text, value_at, skip = self.text, self.parser.value_at, SPACE.match
        done = false_starts = 0
        label = _LABEL.match(text)
        at = label.end() if label else self._next_start(0)
        while at < len(text):
            try:
                value, end = value_at(text, at)
            except JSONDecodeError as error:
                if self._cut and self._runs_to_the_cut(error, at):
                    value, end = [], len(text)
                else:
                    if self._strict and self._is_broken_value(error, at):
                        raise BrokenValueError(error) from None
                    end = -1
            # `[1] 4242` and `[]: no match` are prose.
            if end < 0 or (type(value) is list and end - at < 40 and not _LINE_END.match(text, end)):
                false_starts += 1
                if false_starts > _MOST_FALSE_STARTS:
                    raise MalformedError("too much of the input is not JSON")
                at = self._next_start(text.find("\n", at) + 1 or len(text))
                continue
            if at > done and text[done:at].strip():
                self.texts[len(self.values)] = text[done:at].strip("\r\n")
            self.values.append(value)
            self.starts.append(at)
            at = done = skip(text, end).end()  # type: ignore[union-attr]
            if text[at : at + 1] not in "{[":
                done = max(end, text.rfind("\n", end, at) + 1)
                at = self._next_start(at)
        if text[done:].strip():
            self.texts[len(self.values)] = text[done:].strip("\r\n")

    def _next_start(self, at: int) -> int:
        match = _LINE_START.search(self.text, at)
        return match.end() if match else len(self.text)

    def _runs_to_the_cut(self, error: JSONDecodeError, start: int) -> bool:
        near = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 8
        return near and error.pos > start

    def _is_broken_value(self, error: JSONDecodeError, start: int) -> bool:
        """A bad line among JSON Lines is only text, but the inside of a bad value must not be read."""
        spans_lines = self.text.count("\n", start, error.pos) > 1 or self.text[start + 1 : start + 2] == "\n"
        return spans_lines or (not self.values and error.pos - start > 200)

    def is_one_output(self) -> bool:
        """JSON with a little text, as opposed to mixed output, such as several files under their names."""
        texts = self.texts.values()
        if not self.values or self.starts[0] >= _LONGEST_PREFACE:
            return False
        if any(text.startswith(",") or _FILE_HEAD.search(text) for text in texts):
            return False
        return sum(map(len, texts)) <= max(len(self.text) * 0.1, min(len(self.text) * 0.4, 1200))
