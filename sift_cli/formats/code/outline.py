"""The parts of a source file, as tree-sitter finds them.

Grammars are C code, and odd input crashes or stalls most of them: 600 levels of indentation, or
thousands of unclosed comments. So they run in a child process, whose failure is an empty outline.
"""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from subprocess import PIPE, Popen, TimeoutExpired

FUNCTION, TYPE, DATA, COMMENT = "function", "type", "data", "comment"
_PARSE_BYTES = 2 << 20


class Part:
    """Rows `first` to `last`, inclusive. A signature ends in row `head`. `sound` is free of syntax errors."""

    __slots__ = ("first", "head", "last", "name", "role", "sound")

    def __init__(self, role: str, name: str, first: int, head: int, last: int, sound: bool) -> None:
        self.role = role
        self.name = name
        self.first = first
        self.head = head
        self.last = last
        self.sound = sound

    def __len__(self) -> int:
        return self.last - self.first + 1


class Outline:
    """Starts the parser, so that the caller can do other work until it needs the parts."""

    def __init__(self, lines: list[str], grammars: list[str]) -> None:
        self._code = ("\n".join(lines) + "\n").encode("utf-8", "replace")
        self._seconds = 2 + len(self._code) * 4 / (1 << 20)  # several times what real code takes
        self._child: Popen[bytes] | None = None
        if not grammars or len(self._code) > _PARSE_BYTES:
            return
        # -P keeps the user's folder, which may hold any module, out of the search path.
        script = os.path.join(os.path.dirname(__file__), "parser.py")
        command = [sys.executable, "-P", "-S", script, str(self._seconds), *grammars]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with suppress(OSError):
            # In a session of its own, since Ctrl-C asks for the view and mustn't stop the parser.
            self._child = Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment, start_new_session=True
            )

    def __enter__(self) -> Outline:
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            with self._child:
                self._child.kill()

    def parts(self) -> list[Part]:
        """Outer parts come before the ones inside them."""
        if not self._child:
            return []
        try:
            found, complaint = self._child.communicate(self._code, self._seconds * 10)
        except (OSError, TimeoutExpired):
            return []
        if self._child.returncode > 0:
            raise RuntimeError(f"the parser failed: {complaint.decode(errors='replace')}")
        return [] if self._child.returncode else [Part(*part) for part in marshal.loads(found)]
