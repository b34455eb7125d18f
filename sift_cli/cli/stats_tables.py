"""`sift stats` as tables with bars. Every cell is a `Text`, so that nothing in it is read as markup."""

from __future__ import annotations

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sift_cli.cli.screen import printable
from sift_cli.process.output import emit
from sift_cli.stats.summary import Summary, Tally
from sift_cli.stats.usage import CHANGE, COMPACTION, OTHER, PAUSE, Reported

_DAYS = 14
_ROWS = 10
_BAR = 20
_CAUSES = {
    PAUSE: "after a pause",
    CHANGE: "after a change by the host",
    COMPACTION: "after a compaction",
    OTHER: "for no known reason",
}

Rows = list[tuple[str, Tally]]


def show(summary: Summary) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    parts = _estimates(summary, console) if summary.by_day else []
    if summary.reported.requests:
        parts += [_reported(summary.reported), _misses(summary.reported)]
    with console.capture() as captured:
        for part in parts:
            console.print(part)
            console.print()
    text = "".join(line.rstrip() + "\n" for line in captured.get().rstrip().split("\n"))
    emit(text.encode(console.encoding, "replace"))


def _estimates(summary: Summary, console: Console) -> list[Table | Text]:
    tables = summary.tables()
    return [
        _totals(summary.total, since=tables["by_day"][0][0]),
        _chart("By day", tables["by_day"][-_DAYS:], console),
        _chart("By command", tables["by_command"][:_ROWS], console),
        _chart("By type", tables["by_type"], console),
        _retrieved(tables["most_retrieved"][:_ROWS]),
    ]


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column(Text(headings[0]), min_width=14, max_width=28, overflow="fold")
    for heading in headings[1:]:
        table.add_column(Text(heading), justify="right" if heading else "left", no_wrap=True)
    return table


def _totals(total: Tally, since: str) -> Table:
    table = _table(f"Estimate since {since}", "tokens", "")
    table.add_row(Text("tool output"), _number(total.tokens_in), Text(_count(total.outputs, "output")))
    table.add_row(Text("a host would have cut"), _number(-total.tokens_host_cut))
    table.add_row(Text("shown"), _number(-total.tokens_out))
    retrievals = Text(_count(total.retrievals, "retrieval"))
    table.add_row(Text("retrieved afterwards"), _number(-total.tokens_retrieved), retrievals)
    table.add_row(Text("saved"), _number(total.tokens_saved), _share(total), style="bold")
    return table


def _chart(title: str, rows: Rows, console: Console) -> Table:
    table = _table(title, "outputs", "saved", "share", "")
    longest = max(abs(tally.tokens_saved) for _, tally in rows) or 1
    for name, tally in rows:
        saved = tally.tokens_saved
        sign = "-" if saved < 0 else "#" if console.options.ascii_only else "█"
        length = max(1, round(_BAR * abs(saved) / longest)) if saved else 0
        bar = Text(sign * length, style="red" if saved < 0 else "green")
        table.add_row(Text(printable(name)), _number(tally.outputs), _number(saved), _share(tally), bar)
    return table


def _retrieved(rows: Rows) -> Table | Text:
    if not rows:
        return Text("Nothing was retrieved.")
    table = _table("Most retrieved", "retrievals", "outputs", "tokens")
    for name, tally in rows:
        outputs = Text(f"{tally.outputs_retrieved:,} of {tally.outputs:,}")
        table.add_row(
            Text(printable(name)), _number(tally.retrievals), outputs, _number(tally.tokens_retrieved)
        )
    return table


def _reported(usage: Reported) -> Table:
    table = _table("Reported to the proxy", "tokens", "")
    table.add_row(Text("input"), _number(usage.tokens_input), Text(_count(usage.requests, "request")))
    table.add_row(Text("  read from the cache"), _number(usage.tokens_cache_read))
    table.add_row(Text("  written to the cache"), _number(usage.tokens_cache_written))
    table.add_row(Text("  uncached"), _number(usage.tokens_uncached))
    table.add_row(Text("output"), _number(usage.tokens_output))
    saved = usage.tokens_saved_estimate
    share = Text(f"{saved * 100 // (usage.tokens_input + saved)}%" if saved > 0 else "")
    table.add_row(Text("input saved, by estimate"), _number(saved), share, style="bold")
    return table


def _misses(usage: Reported) -> Table | Text:
    table = _table("Missed in the cache", "requests", "tokens")
    for cause, label in _CAUSES.items():
        if (missed := usage.misses[cause]).requests:
            table.add_row(Text(label), _number(missed.requests), _number(missed.tokens))
    return table if table.rows else Text("No request missed the cache.")


def _number(value: int) -> Text:
    return Text(f"{value:,}")


def _count(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


def _share(tally: Tally) -> Text:
    """Rounded down, so that it never claims 100%."""
    return Text("" if tally.share_saved is None else f"{tally.share_saved * 100 // 1:.0f}%")
