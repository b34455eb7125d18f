"""The parts of a source file, as tree-sitter finds them.

Grammars are C code, and odd input crashes or stalls most of them: 600 levels of indentation, or
thousands of unclosed comments. So they run in a child process, whose failure is an empty outline.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys

FUNCTION, TYPE, DATA, COMMENT = "function", "type", "data", "comment"
PARSE_CHARS = 2 << 20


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


def outline(lines: list[str], grammars: list[str]) -> list[Part]:
    """Outer parts come before the ones inside them."""
    code = "\n".join(lines) + "\n"
    if not grammars or len(code) > PARSE_CHARS:
        return []
    seconds = 2 + len(code) * 4 / (1 << 20)  # several times what real code takes
    # -P keeps the user's folder, which may hold any module, out of the search path.
    command = [sys.executable, "-P", "-S", "-m", "sift_cli.formats.code.parser", str(seconds), *grammars]
    try:
        child = subprocess.run(
            command,
            input=code.encode("utf-8", "replace"),
            capture_output=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            timeout=seconds * 10,
            start_new_session=True,  # Ctrl-C asks for the view, so it mustn't stop the parser
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    if child.returncode > 0:
        raise RuntimeError(f"the parser failed: {child.stderr.decode(errors='replace')}")
    return [] if child.returncode else [Part(*part) for part in json.loads(child.stdout)]
