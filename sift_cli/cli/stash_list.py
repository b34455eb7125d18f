"""`sift stash list`."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from sift_cli.cli.screen import BOLD, Screen, printable
from sift_cli.core.detect import SAMPLE
from sift_cli.core.source import decoded
from sift_cli.core.storage import Stash
from sift_cli.formats import FORMATS
from sift_cli.process.output import emit, warn
from sift_cli.process.progress import age, byte_size

_LINE_CHARS = 200


class Entry(NamedTuple):
    key: str
    age_seconds: int
    size: int
    type: str
    first_line: str


def type_and_text(head: bytes, name: str | None = None) -> tuple[str, str]:
    """What the first bytes of an input are."""
    try:
        text = next(decoded([head]), "")
    except UnicodeDecodeError:
        return "binary", ""
    return FORMATS.detect(text, name), text


def _entries(stash: Stash) -> Iterator[Entry]:
    now = time.time()
    for key, used, size in stash.entries():
        if head := stash.peek(key):  # unless it was pruned this instant
            type, text = type_and_text(head[: 2 * SAMPLE + 4])
            lines = (printable(line[: 4 * _LINE_CHARS]).strip() for line in text.split("\n"))
            yield Entry(key, max(0, int(now - used)), size, type, next(filter(None, lines), "")[:_LINE_CHARS])


def print_json(stash: Stash) -> None:
    emit(json.dumps([entry._asdict() for entry in _entries(stash)]).encode() + b"\n")


def print_table(stash: Stash) -> None:
    from rich.text import Text

    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    count = 0
    with closing(Screen()) as screen:
        for count, entry in enumerate(_entries(stash), 1):
            if count == 1:
                screen.write(screen.styled(_row("KEY", "AGE", "SIZE", "TYPE", "FIRST LINE"), BOLD) + "\n")
            used, size = age(entry.age_seconds), byte_size(entry.size)
            row = Text(_row(entry.key, used, size, entry.type, entry.first_line.replace("\t", " ")))
            row.truncate(columns or 120, overflow="ellipsis")
            screen.write(row.plain + "\n")
    if not count:
        warn("the stash is empty")


def _row(key: str, used: str, size: str, type: str, line: str) -> str:
    return f"{key:12}  {used:>4}  {size:>7}  {type:7}  {line}"
