"""`sift replay`'s progress bar and report. Every cell is a `Text`, so that none is read as markup."""

from __future__ import annotations

import json
from typing import Any

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from sift_cli.cli.screen import printable
from sift_cli.conversation.work import brief
from sift_cli.process.output import emit
from sift_cli.replay.summary import WITH_COMPACTION, WITH_SIFT, WITHOUT, summary

_TITLES = {WITHOUT: "without sift", WITH_SIFT: "with sift", WITH_COMPACTION: "with compaction"}
_TOOLS = 10
_CAVEAT = (
    "This is an estimate, in input-token equivalents at each model's prices. No model reacts in a replay, "
    "so it says nothing of task success. A miss is a reply that used hidden text, and costs a retrieval."
)


def show(paths: list[str], as_json: bool) -> None:
    stderr = Console(stderr=True)
    columns = TextColumn("Replaying"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # Without a thread of its own, since the replay forks.
    with Progress(
        *columns, console=stderr, auto_refresh=False, transient=True, disable=not stderr.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        report = summary(
            paths, lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
        )
    if as_json:
        emit(json.dumps(report).encode() + b"\n")
        return
    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        for part in (_bills(report), _tools(report), Text(_CAVEAT)):
            console.print(part)
            console.print()
    lines = [line.rstrip() for line in captured.get().split("\n")[:-1]]
    lines += [printable(line) for line in (*_misses(report), *_skipped(report))]
    emit(("\n".join(lines).rstrip() + "\n").encode(console.encoding, "replace"))


def _table(headings: list[str], rows: list[list[str]]) -> RenderableType:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column(Text(headings[0]), overflow="fold")
    for heading in headings[1:]:
        table.add_column(Text(heading), justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _bills(report: dict[str, Any]) -> RenderableType:
    rows = [
        [
            title,
            f"{row['bill']:,}",
            f"{row['share']:.1%}",
            f"{row['replies_with_a_miss']:,}",
            f"{row['compactions']:,}",
        ]
        for name, title in _TITLES.items()
        for row in [report[name]]
    ]
    count = "1 conversation" if report["conversations"] == 1 else f"{report['conversations']:,} conversations"
    replies = "1 reply" if report["replies"] == 1 else f"{report['replies']:,} replies"
    return _table([f"{count}, {replies}", "bill", "share", "misses", "compactions"], rows)


def _tools(report: dict[str, Any]) -> RenderableType:
    total = report[WITHOUT]["bill"] or 1
    rows = [
        [
            brief(row["tool"], 40),
            f"{row['results']:,}",
            f"{row[WITHOUT]:,}",
            f"{row[WITHOUT] / total:.1%}",
            f"{row[WITH_SIFT]:,}",
        ]
        for row in report["tools"][:_TOOLS]
    ]
    return _table(["Tools that cost most", "results", "without sift", "of the bill", "with sift"], rows)


def _misses(report: dict[str, Any]) -> list[str]:
    lines = []
    for mode in (WITH_SIFT, WITH_COMPACTION):
        misses, path = [miss for miss in report["misses"] if miss["mode"] == mode], None
        lines.append(f"Hidden text that the agent used, {_TITLES[mode]}:{'' if misses else ' none'}")
        for miss in misses:
            if miss["path"] != path:
                lines.append(f"  {(path := miss['path'])}")
            source = f"from line {miss['source_line']} ({brief(miss['source'], 40)})"
            lines.append(f"    line {miss['line']} used `{brief(miss['used'], 60)}`, {source}")
        lines.append("")
    return lines


def _skipped(report: dict[str, Any]) -> list[str]:
    return [f"Skipped {each['path']}: {each['reason']}" for each in report["skipped"]]
