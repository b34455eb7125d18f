"""Getting text back, and the commands for people."""

import json
import time

import in_process
from lab import GB, KB, MB, SIFT, Command
from tables import Table, duration, peak_of, size_of
from words import NEEDLE

from sift_cli.stats import record


def _stashed(lab, path):
    """The key, and the number of lines."""
    footer = json.loads(lab.run(SIFT, "--json", path))["text"].splitlines()[-1].split()
    return footer[0].removeprefix("«stash:").removesuffix("»"), int(footer[1])


def retrieval(lab):
    """A few lines of entries up to 1 GB, by the command, the API and MCP; --grep and --pointer."""
    table = Table("Retrieval", "Entry", "Call", "Time", "Peak memory", judged=lab.scale == 1)
    rounds = min(3, lab.rounds)
    for size in (20 * KB, 100 * MB, GB):
        path = lab.input("server log", size)
        name, (key, count) = f"{size_of(path)} log", _stashed(lab, path)
        path.unlink()
        first, last = "1:5", f"{count - 4}:{count}"
        commands = {
            "`--lines`, the first five": Command(
                [SIFT, "retrieve", key, "--lines", first], shows="listening"
            ),
            "`--lines`, the last five": Command([SIFT, "retrieve", key, "--lines", last], shows="stopped"),
        }
        timings = lab.compare(commands, rounds)
        (timings["`retrieve_lines`, the last five"],) = in_process.measure(
            lab, in_process.lines, key, count - 4
        )
        start, *calls = in_process.measure(lab, in_process.mcp, key, first, last, count=3)
        timings |= dict(zip(("MCP, the first five", "MCP, the last five"), calls, strict=True))
        for call, timing in timings.items():
            _row(table, name, call, timing, {"< 1 s": timing.seconds < 1})
        _row(
            table,
            name,
            "`--grep`",
            lab.time(Command([SIFT, "retrieve", key, "--grep", NEEDLE], shows=NEEDLE)),
        )
        lab.empty_stash()
    _row(table, "any", "the MCP server's start", start)
    for size in (MB, 10 * MB):
        path = lab.input("json", size)
        command = Command(
            [SIFT, "retrieve", _stashed(lab, path)[0], "--pointer", "/orders/3"], shows="customer"
        )
        _row(table, f"{size_of(path)} JSON", "`--pointer`", lab.time(command, rounds))


def people(lab):
    """--explain, detect, stash list and stats."""
    table = Table("Commands for people", "Input", "Command", "Time", "Peak memory")
    rounds = min(3, lab.rounds)
    for size in (MB, 10 * MB):
        path = lab.input("CI log", size)
        for words, shows in ((["--explain"], NEEDLE), (["detect"], "log")):
            timing = lab.time(Command([SIFT, *words, path], shows=shows), rounds)
            _row(table, f"{size_of(path)} log", f"`sift {words[0]}`", timing)
    folder = lab.folder / "crowded"
    folder.mkdir()
    entry = lab.input("test log", 20 * KB).read_bytes()
    line = f"{int(time.time())}\t{record.VIEW}\t{0:012}\tmake\tlog\t9000\t0\t300\n"
    for size in (MB, 10 * MB):
        entries = lab.scaled(size) // (10 * KB)
        for number in range(entries):
            (folder / f"{number:012x}").write_bytes(entry)
        (folder / f".{record.NAME}").write_text(line * 100 * entries)
        for name, words, shows in (
            (f"{entries:,} entries", ["stash", "list"], "pytest"),
            (f"{100 * entries:,} views", ["stats"], "make"),
        ):
            timing = lab.time(Command([SIFT, *words, "--stash-dir", folder], shows=shows))
            _row(table, name, f"`sift {' '.join(words)}`", timing)


def _row(table, name, call, timing, targets=None):
    table.row(name, call, duration(timing.seconds), peak_of(timing), targets=targets, timing=timing)
