"""For any bytes and any format: pieces cover the input once, gaps are true, and the budget holds.

These call the pipeline directly, since the pieces aren't printed and a process for each would be slow.
"""

import random
import re

import pytest
from recorded import recordings
from support import GAP

from sift_cli.core.intake import Intake
from sift_cli.core.options import Options
from sift_cli.core.render import KEEP
from sift_cli.core.source import Source, decode
from sift_cli.engine.recover import retrieve
from sift_cli.engine.shorten import shorten
from sift_cli.formats import FORMATS
from sift_cli.stash import open_stash

SAMPLES = {name: recordings(name) for name in FORMATS.by_name}
GROUPED = re.compile(r"from lines (\d+):(\d+), grouped by message")
JUNK = [
    b"\r",
    b"\n\n",
    b"\xff",
    b"\0",
    b"\x1b[31m",
    b'"',
    b"{",
    b"\t",
    "界".encode(),
    b"x" * 3000,
    b"$ ",
    b"\\\n",
]


def mutated(seeded, data):
    lines = data.splitlines(keepends=True)[:1500]
    for _ in range(seeded.choice([0, 1, 3, 10])):
        at = seeded.randrange(len(lines))
        cut = seeded.randint(0, len(lines[at]))
        lines[at : at + 1] = seeded.choice(
            [
                [b""],
                [lines[at]] * 20,
                [lines[at][:cut]],
                [seeded.choice(lines)],
                [lines[at][:cut] + seeded.choice(JUNK) + lines[at][cut:]],
            ]
        )
    return b"".join(lines)


def grouped_lines(pieces):
    """The lines that a heading of findings accounts for, so that a gap need not name them."""
    spans = GROUPED.findall("\n".join(line for piece in pieces for line in piece.lines))
    return {line for first, last in spans for line in range(int(first), int(last) + 1)}


def check(data, options):
    stash = open_stash()
    outcome = shorten(Intake(data), options, stash)
    if not outcome.view:
        return False
    lines = Source.of(decode(data)).lines
    pieces = outcome.view.pieces
    assert [0] + [piece.end for piece in pieces] == [piece.start for piece in pieces] + [len(lines)]
    grouped = grouped_lines(pieces)
    for piece in pieces:
        if piece.kind == KEEP and outcome.type in ("code", "config") and " chars]" not in piece.lines[0]:
            assert piece.lines == lines[piece.start : piece.end]
        elif piece.kind == "gap" and piece.lines:
            first, last = map(int, GAP.search(piece.lines[0]).group(1, 2))
            named, covered = set(range(first, last + 1)), set(range(piece.start + 1, piece.end + 1))
            assert covered - grouped <= named <= covered
    if options.budget:
        assert outcome.tokens_out <= options.budget
    if outcome.lossy:
        assert b"".join(retrieve(stash, outcome.stash_key)) == data
        piece = max(pieces, key=lambda piece: piece.end - piece.start)
        back = b"".join(retrieve(stash, outcome.stash_key, lines=f"{piece.start + 1}:{piece.end}"))
        assert Source.of(decode(back)).lines == lines[piece.start : piece.end]
    assert not (options.lossless and outcome.lossy)
    return True


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_real_input(name):
    seeded = random.Random(name)
    shortened = 0
    for _ in range(80):
        path = seeded.choice(SAMPLES[name])
        lossless = seeded.random() < 0.1
        options = Options(
            type=seeded.choice([None, name, name, seeded.choice(list(SAMPLES))]),
            path=seeded.choice([None, path.name]),
            budget=None if lossless else seeded.choice([None, 0, 120, 400, 1500]),
            query=seeded.choice([None, None, "error in the total"]),
            keep=seeded.choice([[], [], ["e.t"]]),
            lossless=lossless,
            status=seeded.choice([None, 1]),
        )
        shortened += check(mutated(seeded, path.read_bytes()), options)
    assert shortened >= 10


@pytest.mark.parametrize("name", SAMPLES)
def test_arbitrary_bytes(name):
    seeded = random.Random(name)
    alphabet = [
        *JUNK[:3],
        *JUNK[4:9],
        *[bytes([byte]) for byte in b"ab1 :,|-+#<>[]}=\n\n\n"],
        b"error",
        b"@@ ",
    ]
    inputs = [b"".join(seeded.choices(alphabet, k=seeded.randint(300, 3000))) for _ in range(15)]
    assert sum(check(data, Options(type=name, budget=200)) for data in inputs) >= 10
