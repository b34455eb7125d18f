"""The Python API, and request bodies."""

import json

import in_process
import logs
from lab import KB, MB, SIFT, Command
from tables import Table, duration, faster_than, lead_over, linear, peak_of, size_of

from sift_cli.process.progress import byte_size

_RESULT = 10 * KB


def api(lab):
    """sift_text and sift_request in a running program, and `sift request`."""
    table = Table("The Python API", "Input", "Call", "Time", "Peak memory")
    for kind in logs.KINDS:
        tenth = None
        for size in (20 * KB, 200 * KB):
            (timing,) = in_process.measure(
                lab, in_process.text, kind, size, 3 * lab.rounds, before=lab.empty_stash
            )
            targets = linear(tenth, timing) if tenth else {"≤ 2 ms": timing.seconds <= 0.002}
            cells = duration(timing.seconds), peak_of(timing)
            table.row(f"{byte_size(size)} {kind}", "`sift_text`", *cells, targets=targets, timing=timing)
            tenth = timing
    _requests(lab)


def _requests(lab):
    table = Table("Request bodies", "Body", "Call", "Time", "Peak memory", "Headroom", judged=lab.scale == 1)
    results = lab.scaled(2 * MB) // _RESULT
    tenths = None
    for format, count in [
        ("responses", results),
        ("chat_completions", results),
        ("anthropic", results),
        ("anthropic", 10 * results),
    ]:
        timings = in_process.measure(
            lab, in_process.request, format, count, _RESULT, count=2, before=lab.empty_stash
        )
        name = f"{byte_size(count * _RESULT)} {format}, {count} results"
        for at, (call, limit) in enumerate([("all new", 0.6), ("the last new", 0.06)]):
            timing = timings[at]
            targets = (
                linear(tenths[at], timing) if count > results else {f"< {limit} s": timing.seconds < limit}
            )
            cells = duration(timing.seconds), peak_of(timing), ""
            table.row(name, f"`sift_request`, {call}", *cells, targets=targets, timing=timing)
        tenths = timings
    body = lab.file(json.dumps(in_process.conversation("chat_completions", results, _RESULT).body))
    rival = lab.time(lab.headroom("--request", stdin=body))
    for call, before in (("all new", lab.empty_stash), ("none new", None)):
        command = Command([SIFT, "request", body], shows="shortened by sift", before=before)
        timing = lab.time(command, min(3, lab.rounds))
        cells = duration(timing.seconds), peak_of(timing), lead_over(rival, timing)
        name, targets = f"{size_of(body)} chat_completions", faster_than(rival, timing, 2)
        table.row(name, f"`sift request`, {call}", *cells, targets=targets, timing=timing)
