"""Find transcripts, and tell which host wrote one."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from sift_cli.conversation.saved import Saved
from sift_cli.hosts import all_hosts
from sift_cli.hosts.host import Host

Line = tuple[int, dict[str, Any]]  # an entry, with its number in the file

# A host's first message comes after at most so many entries of other kinds.
_MOST_BEFORE = 1000


def hosts() -> list[Host]:
    return [host for host in all_hosts() if "messages" in host.parts]


def host_names() -> str:
    *others, last = [host.name for host in hosts()]
    return f"{', '.join(others)} or {last}"


def files_in(paths: Sequence[str]) -> list[str]:
    """The files named, and those that end in `.jsonl` in the folders named. Each once."""
    found: dict[str, str] = {}
    for path in paths:
        os.stat(path)  # say so if it is missing
        inside = [
            os.path.join(at, name)
            for at, _, names in os.walk(path)
            for name in names
            if name.endswith(".jsonl")
        ]
        for file in sorted(filter(os.path.isfile, inside)) if os.path.isdir(path) else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def opened(path: str) -> tuple[Host | None, Iterator[Line]]:
    """The host that wrote a file, if any did, and all of its entries."""
    lines, first, known = _lines(path), [], hosts()
    for line in lines:
        first.append(line)
        if host := next((host for host in known if host.part("messages").wrote(line[1])), None):
            return host, chain(first, lines)
        if len(first) > _MOST_BEFORE:
            break
    return None, iter([])


def conversation(host: Host, lines: Iterator[Line]) -> Saved:
    saved = Saved()
    reader = host.part("messages").Reader(saved)
    for saved.line, entry in lines:
        # A line of a shape that this version doesn't know.
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            reader.read(entry)
    return saved


def _lines(path: str) -> Iterator[Line]:
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                entry = json.loads(line)
            except (ValueError, RecursionError):
                continue  # blank, or still being written
            if isinstance(entry, dict):
                yield number, entry
