"""Calls that are timed inside a running program: in_process.py JOB [ARG...] prints their seconds as JSON."""

import json
import statistics
import sys
import time
from pathlib import Path

import inputs
from words import NEEDLE

sys.path.append(str(Path(__file__).parent.parent))

from bodies import Talk

import sift_cli


def conversation(format, results, size, seed=0):
    talk = Talk(format)
    for number in range(results):
        talk.turn(inputs.text("test log", size, seed + number))
    return talk


def _timed(call, *arguments):
    start = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - start, result


def text(kind, size, rounds):
    """The first call also imports, and isn't counted."""
    texts = [inputs.text(kind, int(size), seed) for seed in range(int(rounds) + 1)]
    calls = [_timed(sift_cli.sift_text, text) for text in texts][1:]
    assert all(result.lossy and NEEDLE in result.text for _, result in calls)
    return [statistics.median(seconds for seconds, _ in calls)]


def request(format, results, size):
    """All results are new; then, several times, only the last."""
    results, size = int(results), int(size)
    sift_cli.sift_request(conversation(format, 1, size, seed=10**6).body)
    talk = conversation(format, results, size)
    first, result = _timed(sift_cli.sift_request, talk.body)
    assert result.stash_stored == results
    later = []
    for seed in range(results, results + 5):
        seconds, result = _timed(sift_cli.sift_request, talk.turn(inputs.text("test log", size, seed)).body)
        assert result.stash_stored == 1
        later.append(seconds)
    return [first, statistics.median(later)]


def work(tokens, format="anthropic"):
    """A history of about that many tokens, in which half are files read and few results are large."""
    from sift_cli.core.tokens import estimate

    talk, size = Talk(format), 0
    while size < tokens:
        number = talk.calls
        output, call = [
            (inputs.text("code", 9000, number), {"tool": "read_file", "path": f"src/part_{number}.py"}),
            ("Edited.", {"tool": "edit", "path": f"src/part_{number}.py", "old": "a = 1", "new": "a = 2"}),
            (inputs.text("search", 2000, number), {"command": f"grep -rn name_{number} src"}),
            (f"M src/part_{number}.py\n", {"command": "git status --short"}),
            (inputs.text("test log", 5000, number), {"command": f"pytest -v tests/test_{number}.py"}),
        ][number % 5]
        talk.turn(output, **call)
        size += estimate(output) + 40
    return talk


def long_request(format, tokens):
    """With one new result: as a dict, as JSON, when it is compacted, and after that."""
    talk = work(int(tokens), format)
    sift_cli.sift_request(talk.body)
    sift_cli.sift_request(Talk(format, "Warm up.").turn("ok").body, compact=True)

    def next_turn(form, **options):
        talk.turn(inputs.text("test log", 5000, talk.calls), command=f"pytest -v -k case_{talk.calls}")
        body = form(talk.body)
        seconds, result = _timed(lambda: sift_cli.sift_request(body, **options))
        assert result.stash_stored == 1 or result.compacted
        return seconds, result.compacted

    def median(form, rounds, **options):
        return statistics.median(next_turn(form, **options)[0] for _ in range(rounds))

    plain = [median(dict, 9), median(json.dumps, 9)]
    seconds, compacted = next_turn(json.dumps, compact=True)
    assert compacted or int(tokens) < 100_000
    return [*plain, seconds, median(json.dumps, 3, compact=True)]


def lines(key, first):
    sift_cli.Sift()
    seconds, result = _timed(sift_cli.retrieve_lines, key, int(first), 5)
    assert result.line_count == 5
    return [seconds]


def mcp(key, *ranges):
    """The server's start, and then a call for each range."""
    import asyncio

    from mcp import Client, StdioServerParameters

    async def ask():
        marks = [time.perf_counter()]
        async with Client(StdioServerParameters(command="sift", args=["mcp"])) as client:
            await client.list_tools()
            marks.append(time.perf_counter())
            for wanted in ranges:
                assert not (await client.call_tool("sift_retrieve", {"key": key, "lines": wanted})).is_error
                marks.append(time.perf_counter())
        return [end - start for start, end in zip(marks, marks[1:], strict=False)]

    return asyncio.run(ask())


def measure(lab, job, *arguments, count=1, before=None):
    """Run a job in a process of its own. Each timing has that whole process's peak."""
    from dataclasses import replace

    from lab import Command

    whole = lab.time(Command([sys.executable, __file__, job.__name__, *arguments], before=before))
    failed = whole.problem or whole.timed_out
    found = [whole.seconds] * count if failed else json.loads(lab.stdout.read_text())
    return [replace(whole, seconds=seconds) for seconds in found]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
