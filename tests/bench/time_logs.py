"""Logs through every interface: the cost of starting, and the rate on large ones."""

import sys

import interfaces
import logs
from lab import GB, HERE, KB, MB, Command
from tables import Table, duration, faster_than, lead_over, linear, peak_of, size_of, time_of
from words import NEEDLE, QUERY

_PREFIX = "Claude Code's prefix"
_VIEW = "shortened by sift"


def small(lab):
    """Small output, and logs of 20 and 200 KB, through pipe, file, run, hooks and the shell prefix."""
    columns = ("Input", "Through", "Time", "× `python -c pass`", "Peak memory", "Headroom")
    table = Table("Small inputs", *columns)
    _small_input(lab, table, "6 lines", lab.file("On branch main\n" * 6), "", adapter_limit=4)
    tenths = _small_input(lab, table, "20 KB test log", lab.input("test log", 20 * KB), NEEDLE, 6, 5)
    _small_input(lab, table, "200 KB test log", lab.input("test log", 200 * KB), NEEDLE, tenths=tenths)
    recorded = min(
        (HERE.parent / "fixtures" / "log").glob("*.log"), key=lambda log: abs(log.stat().st_size - 20 * KB)
    )
    others = {f"20 KB {kind}": lab.input(kind, 20 * KB) for kind in ("server log", "CI log")}
    for name, path in (others | {f"{size_of(recorded)} {recorded.name}": recorded}).items():
        _small_input(lab, table, name, path, _VIEW, 6, 5, only=("pipe", "run", _PREFIX))
    print(f"\nThe time of {_PREFIX} is what it and its hooks add to the command.")


def _small_input(lab, table, name, path, shows, adapter_limit=0, direct_limit=0, tenths=None, only=None):
    with_sift, without_sift = interfaces.claude_code_call(lab, path, shows)
    direct = interfaces.direct(lab, path, shows)
    queried = {"pipe, with a query": interfaces.direct(lab, path, shows, "-q", QUERY)["pipe"]}
    ways = direct | queried | interfaces.hooks(lab, path, shows) | {_PREFIX: with_sift}
    ways = {way: command for way, command in ways.items() if not only or way in only}
    bare = {"`python -c pass`": Command([sys.executable, "-c", "pass"]), "`tail`": interfaces.tail(path)}
    timings = lab.compare(bare | ways | {"alone": without_sift}, lab.rounds)
    timings[_PREFIX].seconds -= timings.pop("alone").seconds
    rival = lab.time(lab.headroom(stdin=path), min(3, lab.rounds)) if shows else None
    for way, timing in timings.items():
        starts = timing.seconds / timings["`python -c pass`"].seconds
        if way in ways:
            limit = 0 if way in queried else direct_limit if way in direct else adapter_limit
            targets = {f"≤ {limit}× Python": starts <= limit if limit else None}
            targets |= faster_than(rival, timing, 2 if way in queried else 10)
            targets |= linear(tenths and tenths[way], timing)
            cells = duration(timing.seconds), f"{starts:.1f}", peak_of(timing), lead_over(rival, timing)
            table.row(name, way, *cells, targets=targets, timing=timing)
        elif not only:
            table.row(name, way, time_of(timing), f"{starts:.1f}", "", "")
    return timings


def since(lab):
    """A run with `--since`, beside the same run with another option."""
    table = Table("What --since adds", "Input", "Without", "With", "Added", judged=lab.scale == 1)
    for kind, size in (
        ("test log", 20 * KB),
        ("test log", 200 * KB),
        ("CI log", 2 * MB),
        ("server log", 50 * MB),
    ):
        before, path = lab.input(kind, size + size // 10), lab.input(kind, size)
        ways = {"without": ["--budget", "8000"], "with": ["--since", before]}
        commands = {
            way: interfaces.direct(lab, path, _VIEW, *options)["run"] for way, options in ways.items()
        }
        plain, compared = lab.compare(commands, min(5, lab.rounds)).values()
        added = compared.seconds / plain.seconds - 1
        cells = time_of(plain), time_of(compared), f"{added:.0%}"
        table.row(f"{size_of(path)} {kind}", *cells, targets={"≤ 50%": added <= 0.5}, timing=compared)


def large(lab):
    """Each kind of log at 10 MB, 100 MB and 1 GB."""
    columns = ("Input", "Through", "Time", "MB/s", "Peak memory", "`tail`", "Headroom")
    table = Table("Large logs", *columns, judged=lab.scale == 1)
    for kind in logs.KINDS:
        tenth = None
        for size in (10 * MB, 100 * MB, GB):
            path = lab.input(kind, size)
            ways = interfaces.direct(lab, path, NEEDLE)
            if (kind, size) == ("server log", 100 * MB):
                ways |= interfaces.hooks(lab, path, NEEDLE)
                ways[_PREFIX] = interfaces.claude_code_call(lab, path, NEEDLE)[0]
            else:
                ways = {"pipe": ways["pipe"]}
            timings = lab.compare(
                ways | {"tail": interfaces.tail(path)}, 1 if size == GB else min(3, lab.rounds)
            )
            tail = timings.pop("tail")
            rival = lab.time(lab.headroom(stdin=path)) if size == 10 * MB else None
            for way, timing in timings.items():
                rate = path.stat().st_size / MB / timing.seconds
                targets = faster_than(rival, timing, 10) | linear(tenth, timing)
                if size > 10 * MB:
                    targets |= {"≥ 120 MB/s": rate >= 120, "< 100 MB": timing.peak < 100 * MB}
                cells = (
                    duration(timing.seconds),
                    f"{rate:.0f}",
                    peak_of(timing),
                    time_of(tail),
                    lead_over(rival, timing),
                )
                table.row(f"{size_of(path)} {kind}", way, *cells, targets=targets, timing=timing)
            tenth = timings["pipe"]
            lab.empty_stash()
            path.unlink()
