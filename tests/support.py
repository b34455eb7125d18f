"""Helpers for testing through the real `sift` script."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
GAP = re.compile(r"\[\.\.\. (\d+):(\d+) omitted(?:: (.*))?\]")


def sift(*args, stdin=b"", status=0, **popen):
    """Run sift and check its exit status. Returns the finished process, with bytes."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(["sift", *map(str, args)], input=data, capture_output=True, timeout=120, **popen)
    assert done.returncode == status, done.stderr.decode()
    assert b"Traceback" not in done.stderr
    return done


def view(stdin, *args):
    """The view of some text or bytes."""
    return sift(*args, stdin=stdin).stdout.decode("utf-8", "surrogateescape")


def key_of(text):
    return re.findall(r"^«stash:([0-9a-f]+)»", text, re.MULTILINE)[-1]


def gaps(text):
    """Each gap's first and last line."""
    return [(int(first), int(last)) for first, last, _ in GAP.findall(text)]


def passes(count, start=0):
    """Routine lines, to pad an input with."""
    return "".join(f"tests/test_cart.py::test_case_{n} PASSED\n" for n in range(start, start + count))
