"""Time the Python API against its targets: python tests/bench/api_speed.py"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from bodies import FORMATS, Talk, log

from sift_cli import Sift

ROUNDS = 5


def milliseconds(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    took = (time.perf_counter() - start) * 1000
    assert result.changed
    return took


def report(what, times, target):
    median = statistics.median(times)
    print(f"{what:58} {median:7.1f} ms  (target {target})")
    return median < target


def main(stash):
    sift = Sift(stash)
    sift.sift_text(log(), "Why does the build fail?")  # imports
    logs = [log(number, 430) for number in range(100, 200)]
    met = [
        report(f"a {len(logs[0]) // 1000} KB log", [milliseconds(sift.sift_text, text) for text in logs], 2)
    ]
    for index, format in enumerate(FORMATS):
        first, last = [], []
        for round in range(ROUNDS):
            start = 1000 + (index * ROUNDS + round) * 201
            talk = Talk(format)
            for number in range(start, start + 200):
                talk.turn(log(number, 205))
            size = len(json.dumps(talk.body)) / 1e6
            first.append(milliseconds(sift.sift_request, talk.body))
            last.append(milliseconds(sift.sift_request, talk.turn(log(start + 200, 205)).body))
        met.append(report(f"{format}: {size:.1f} MB, 200 results, all new", first, 600))
        met.append(report(f"{format}: only the last is new", last, 60))
    return 0 if all(met) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(folder))
