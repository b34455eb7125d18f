"""Replay many transcripts, and add up their bills."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from sift_cli.core.errors import SiftError
from sift_cli.replay import transcripts
from sift_cli.replay.bill import NOT_TOOLS, Bill, bill_of
from sift_cli.requests.rewrite import Mode
from sift_cli.settings import Settings

WITHOUT, WITH_SIFT, WITH_COMPACTION = "without_sift", "with_sift", "with_compaction"
_MODES = {WITHOUT: None, WITH_SIFT: Mode(), WITH_COMPACTION: Mode(compact=True)}
_MOST_WORKERS = 8

Json = dict[str, Any]


class Replayed(NamedTuple):
    """One file. Without `bills` it was skipped, and `note` says why."""

    path: str
    host: str = ""
    bills: dict[str, Bill] | None = None
    note: str = ""


def replay_file(path: str) -> Replayed:
    try:
        host, lines = transcripts.opened(path)
        saved = transcripts.conversation(host, lines) if host else None
    except OSError as error:
        return Replayed(path, note=error.strerror or "it can't be read")
    if not host or not saved:
        return Replayed(path, note="it is no transcript")
    if not any(item.kind == "reply" for item in saved.items):
        return Replayed(path, note="it has no reply from a model")
    settings = Settings()
    return Replayed(path, host.name, {name: bill_of(saved, mode, settings) for name, mode in _MODES.items()})


def _replay_all(files: list[str]) -> Iterator[Replayed]:
    workers = min(len(files), os.cpu_count() or 1, _MOST_WORKERS)
    if workers < 2 or not all(map(os.path.isfile, files)):  # a pipe is open in this process only
        yield from map(replay_file, files)
        return
    import multiprocessing
    import signal

    # Leaving the pool ends its workers, so Ctrl-C need not reach them.
    with multiprocessing.Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(replay_file, files)


def summary(paths: Sequence[str], progress: Callable[[int, int], None]) -> Json:
    """The whole report, as `--json` prints it. `progress` is told the files done, and all."""
    files, done = transcripts.files_in(paths), []
    progress(0, len(files))
    for each in _replay_all(files):
        done.append(each)
        progress(len(done), len(files))
    replayed = [(each, each.bills) for each in done if each.bills]
    if not replayed:
        why = f"{done[0].path}: {done[0].note}" if len(done) == 1 else "no transcript was found"
        raise SiftError(f"{why}; give transcripts (.jsonl) of {transcripts.host_names()}, or their folders")
    bills = {name: [of_file[name] for _, of_file in replayed] for name in _MODES}
    return {
        "conversations": len(replayed),
        "replies": sum(bill.replies for bill in bills[WITHOUT]),
        "unit": "input-token equivalents",
        **{name: _total(bills[name], bills[WITHOUT]) for name in _MODES},
        "tools": _tools(bills),
        "misses": [
            {"mode": name, "path": each.path, **miss._asdict()}
            for name in _MODES
            for each, of_file in replayed
            for miss in of_file[name].misses
        ],
        "files": [
            {"path": each.path, "host": each.host, "replies": of_file[WITHOUT].replies}
            | {name: round(bill.total) for name, bill in of_file.items()}
            for each, of_file in replayed
        ],
        "skipped": [{"path": each.path, "reason": each.note} for each in done if not each.bills],
    }


def _total(bills: list[Bill], without: list[Bill]) -> Json:
    total = sum(bill.total for bill in bills)
    return {
        "bill": round(total),
        "share": round(total / (sum(bill.total for bill in without) or 1), 4),
        "replies_with_a_miss": sum(len({miss.line for miss in bill.misses}) for bill in bills),
        "compactions": sum(bill.compactions for bill in bills),
    }


def _tools(bills: dict[str, list[Bill]]) -> list[Json]:
    """What each tool's results cost, when they were written to the cache and each time they were read."""
    results: Counter[str] = sum((bill.results for bill in bills[WITHOUT]), Counter())
    rows: list[Json] = [
        {"tool": tool, "results": count}
        | {
            name: round(sum(bill.by_source.get(tool, 0) for bill in bills[name]))
            for name in (WITHOUT, WITH_SIFT)
        }
        for tool, count in results.items()
        if tool not in NOT_TOOLS
    ]
    return sorted(rows, key=lambda row: (-row[WITHOUT], row["tool"]))
