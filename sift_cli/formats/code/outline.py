"""The parts of a source file, as tree-sitter finds them.

Grammars are C code, and odd input crashes or stalls most of them: 600 levels of indentation, or
thousands of unclosed comments. So they run in a child process, whose failure is an empty outline.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from subprocess import PIPE, Popen, TimeoutExpired

FUNCTION, TYPE, DATA, COMMENT = "function", "type", "data", "comment"
_PARSE_CHARS = 2 << 20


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


def outline(lines: list[str], grammars: list[str], meanwhile: Callable[[], object] = bool) -> list[Part]:
    """Outer parts come before the ones inside them. `meanwhile` runs while the child starts."""
    code = "\n".join(lines) + "\n"
    if not grammars or len(code) > _PARSE_CHARS:
        return []
    seconds = 2 + len(code) * 4 / (1 << 20)  # several times what real code takes
    # -P keeps the user's folder, which may hold any module, out of the search path.
    command = [sys.executable, "-P", "-S", "-m", "sift_cli.formats.code.parser", str(seconds), *grammars]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        # In a session of its own, since Ctrl-C asks for the view and mustn't stop the parser.
        with Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment, start_new_session=True
        ) as child:
            try:
                meanwhile()
                found, complaint = child.communicate(code.encode("utf-8", "replace"), seconds * 10)
            finally:
                child.kill()
    except (OSError, TimeoutExpired):
        return []
    if child.returncode > 0:
        raise RuntimeError(f"the parser failed: {complaint.decode(errors='replace')}")
    return [] if child.returncode else [Part(*part) for part in json.loads(found)]
