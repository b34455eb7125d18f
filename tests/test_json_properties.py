"""What must hold for any JSON and any table, checked on seeded random input."""

import json
import random
import re

import pytest
from test_json_format import POINTER

from sift_cli import sift_text
from sift_cli.formats.json.pointer import value_at

KEYS = ["id", "name", "status", "error", "a.b", "a/b", "~", "", "x y", "é", "0", "tags", "]", '"']
SCALARS = [None, True, False, 0, 1, -2.5, 10**20, "", "null", "1", "a,b", " x", "failed", "{", "2026-01-02"]


def maker(rng, depth=0):
    """A function that makes values of one random shape, with a few of other shapes among them."""
    kind = rng.choice("ssstoooaaj" if depth < 4 else "st")
    if kind == "s":
        pool = rng.sample(SCALARS, rng.randint(1, 3))
        return lambda: rng.choice(pool)
    if kind == "t":
        length = rng.choice([0, 0, 0, 90])
        return lambda: f"leaf{rng.randrange(10**6)}" + " and" * length
    if kind == "o":
        members = {key: maker(rng, depth + 1) for key in rng.sample(KEYS, rng.randint(1, 5))}
        return lambda: (
            rng.choice([None, {}, []])
            if rng.random() < 0.05
            else {key: make() for key, make in members.items() if rng.random() < 0.9}
        )
    inner = maker(rng, depth + 1)
    if kind == "j":
        return lambda: json.dumps(inner())
    lengths = rng.choice([[1], [2], [0, 1, 4], [12 // depth] if depth else [30]])
    return lambda: [inner() for _ in range(rng.choice(lengths))]


def document(rng):
    make = maker(rng, 1)
    rows = [{"n": n, "v": make()} for n in range(rng.choice([3, 12, 70]))]
    rows += [maker(rng, 2)() for _ in range(rng.choice([0, 0, 3]))]
    top = rng.choice(
        [rows, {"rows": rows, "more": maker(rng)()}, {f"k {n}": row for n, row in enumerate(rows)}]
    )
    if top is rows and rng.random() < 0.5:
        return "\n".join(json.dumps(row) for row in rows if isinstance(row, dict))
    return json.dumps(top, indent=rng.choice([None, 2]))


@pytest.mark.parametrize("seed", range(60))
def test_any_json_loses_no_value_and_prints_only_pointers_that_work(seed):
    rng = random.Random(seed)
    text = document(rng)
    whole = sift_text(text, type="json", lossless=True)
    assert not whole.lossy
    assert set(re.findall(r"leaf\d+", whole.text)) == set(re.findall(r"leaf\d+", text))
    budget = rng.choice([150, 600, 8000])
    part = sift_text(text, type="json", budget=budget, query=rng.choice([None, "failed name", "leaf1"]))
    assert part.tokens_out <= budget or not part.changed
    for pointer in POINTER.findall(part.text)[:20]:
        assert value_at(text, pointer)
    if part.lossy:
        assert "[... " in part.text
    else:
        assert set(re.findall(r"leaf\d+", part.text)) == set(re.findall(r"leaf\d+", text))
