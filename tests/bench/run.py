"""Time sift through every interface, and score it on labelled output. It prints Markdown.

Run it with the Python that sift is installed in, on a quiet machine with 3 GB free in the temp directory.
The status is 1 if a target is missed. To put Headroom beside sift, give it a venv of its own:

    python -m venv ../headroom && ../headroom/bin/pip install headroom-ai
    python tests/bench/run.py --headroom ../headroom

Scoring needs tiktoken's o200k_base: it is downloaded once, or read from TIKTOKEN_CACHE_DIR.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import corpus
import interfaces
import time_compaction
import time_formats
import time_library
import time_logs
import time_proxy
import time_recovery
from lab import HERE, KB, Lab
from tables import Table
from words import QUERY

from sift_cli.core.errors import SiftError

TIMED = {
    "small": time_logs.small,
    "logs": time_logs.large,
    "since": time_logs.since,
    "types": time_formats.queried,
    "bulk": time_formats.bulk,
    "api": time_library.api,
    "requests": time_proxy.conversations,
    "proxy": time_proxy.through_proxy,
    "retrieval": time_recovery.retrieval,
    "people": time_recovery.people,
    "compaction": time_compaction.compaction,
}
SECTIONS = {name: section.__doc__ for name, section in TIMED.items()} | {"corpus": "Scores on --corpus."}


def parse():
    listing = "sections:\n" + "".join(f"  {name:12}{text}\n" for name, text in SECTIONS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    parser.add_argument("--headroom", metavar="VENV", type=Path, help="a venv with headroom-ai")
    parser.add_argument(
        "--corpus",
        metavar="DIR",
        type=Path,
        nargs="+",
        help="folders with cases.jsonl; default: the log fixtures",
    )
    parser.add_argument(
        "--rounds", metavar="N", type=int, default=11, help="runs of a short command; default 11"
    )
    parser.add_argument(
        "--scale", type=float, default=1, help="shrink the large inputs, which are then not judged"
    )
    given = parser.parse_args()
    given.corpus = given.corpus or [HERE.parent / "fixtures" / "log"]
    needed = [folder / "cases.jsonl" for folder in given.corpus] + [
        given.headroom and given.headroom / "bin/python"
    ]
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"unknown section {min(unknown)}; choose from {', '.join(SECTIONS)}")
    if missing := [path for path in needed if path and not path.exists()]:
        parser.error(f"there is no {missing[0]}")
    if given.rounds < 1 or given.scale <= 0:
        parser.error("--rounds and --scale must be above 0")
    return given


def warm_up(lab):
    """A first run compiles bytecode and reads libraries from the disk."""
    path = lab.input("test log", 20 * KB)
    lab.compare(
        interfaces.direct(lab, path, "", "-q", QUERY) | {"rival": lab.headroom(stdin=path, timeout=120)}, 1
    )


def main():
    given = parse()
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(
        f"Python {platform.python_version()} on {system}. "
        f"Medians of up to {given.rounds} runs, each on an empty stash."
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Lab(folder, given.headroom, given.scale, given.rounds)) as lab,
    ):
        warm_up(lab)
        for name in dict.fromkeys(given.sections or SECTIONS):
            start = time.monotonic()
            try:
                TIMED[name](lab) if name in TIMED else corpus.score(lab, given.corpus)
            except SiftError as error:
                Table.misses.append(f"{name} didn't run: {error}")
            print(f"[{name}: {time.monotonic() - start:.0f} s]", file=sys.stderr)
    print("\n### Missed\n", *(f"- {miss}" for miss in Table.misses or ["nothing"]), sep="\n")
    return bool(Table.misses)


if __name__ == "__main__":
    sys.exit(main())
