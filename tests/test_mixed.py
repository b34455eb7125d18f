import json
import re

import pytest
from support import FIXTURES, gaps, key_of, passes, sift, view

MIXED = FIXTURES / "mixed"
DIFF = (FIXTURES / "diff" / "npm-update.diff").read_text()
RECORDS = json.dumps([{"name": f"lib{n}", "version": f"1.{n}.0"} for n in range(40)], indent=2) + "\n"


def test_each_part_gets_its_own_format_under_one_key():
    original = (MIXED / "pytest-then-diff.txt").read_text()
    text = view(original)
    assert "test_luxembourg" in text and "1 failed, 60 passed" in text
    assert text.count("PASSED") < 10
    assert "diff shop/core/tax.py (+1 -1)" in text and "whitespace only" in text
    assert text.count("«stash:") == 1
    assert sift("retrieve", key_of(text)).stdout.decode() == original


def test_gaps_in_later_parts_have_true_ranges():
    original = (MIXED / "transcript.txt").read_text()
    text = view(original)
    first, last = gaps(text)[-1]
    assert original.splitlines()[first - 1 : last] == [f"assets/icons/icon_{n:02}.png" for n in range(3, 60)]
    assert re.findall(r"^\$ .*", text, re.MULTILINE) == re.findall(r"^\$ .*", original, re.MULTILINE)


def test_a_head_names_the_grammar():
    body = "".join(f"def step_{n}(x):\n" + f"    x = transform(x, {n})\n" * 12 + "\n\n" for n in range(20))
    text = view(f"==> steps.py <==\n{body}\n==> libs.json <==\n{RECORDS}")
    assert "def step_19(x):" in text and "    # [... " in text
    assert "==> libs.json <==" in text and text.count("version") == 1


def test_json_and_a_diff_are_found_without_heads():
    text = view(passes(100) + "100 passed\n" + DIFF + RECORDS)
    assert "100 passed" in text and "lock file" in text and text.count("version") == 1


def test_parts_share_one_budget():
    part = "".join(f"src/a.py:{n}:value = compute({n}, scale)\n" for n in range(1, 900))
    text = view("".join(f"==> hits_{n}.txt <==\n{part}" for n in range(4)), "-b", 1000)
    sizes = [len(piece) for piece in text.split("==> ")[1:]]
    assert len(sizes) == 4 and min(sizes) > max(sizes) / 2
    assert len(text) < 4000


def test_more_parts_than_the_budget_has_room_for():
    original = "".join(f"==> file_{n}.txt <==\n{passes(20)}\n" for n in range(200))
    done = json.loads(view(original, "-b", 500, "--json"))
    assert done["tokens_out"] <= 500
    assert "==> file_1.txt <==" in done["text"]


def test_a_part_that_its_format_refuses_is_kept():
    broken = "diff --git a/a b/a\n@@ -1 +1 @@\n" + "".join(f"[-old {n}-]{{+new {n}+}}\n" for n in range(50))
    assert broken in view(f"==> a.diff <==\n{broken}==> b.diff <==\n{DIFF}")


@pytest.mark.parametrize(
    "log",
    [
        f"$ npm ci\nadded 20 packages\n$ ls\na.js\nb.js\nc.js\n$ pytest\n{passes(100)}",
        f"{passes(30)}FAILED test_lock\n{DIFF}{passes(30)}1 failed, 60 passed\n",
        f"travis_fold:start:install\n{passes(30)}$ git diff --exit-code\n{DIFF}",
    ],
    ids=["echoes", "quoted diff", "runner"],
)
def test_a_log_with_echoes_or_a_quoted_diff_stays_a_log(log):
    assert view(log, "detect") == "log\n"


def test_hundreds_of_parts_leave_room_for_the_query():
    parts = [
        f"==> f{n}.txt <==\n" + "".join(f"row {n} {m} is in order\n" for m in range(30)) for n in range(350)
    ]
    parts[200] = parts[200].replace("row 200 15 is in order", "the zeppelin was refused")
    assert "the zeppelin was refused" in view("".join(parts), "-q", "why was the zeppelin refused")


def test_files_that_tail_printed_after_another_command_are_parts_unless_a_log_holds_them():
    files = (MIXED / "tail-files.txt").read_text()
    counts = "".join(f"{n * 37:6} ./shop/{name}.py\n" for n, name in enumerate(["cart", "tax", "order"]))
    assert view(counts + files).startswith(counts + view(files).partition("[... ")[0])
    assert sift("detect", stdin=counts + files).stdout == b"mixed\n"
    assert sift("detect", stdin="make: checking\n" + files + passes(50)).stdout == b"log\n"
