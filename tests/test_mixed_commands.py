"""Output of several commands is split by the command line that wrote it."""

import random

import pytest
from support import FIXTURES, passes, view

from sift_cli import sift_text

SOURCE = (FIXTURES / "code" / "ledger.py").read_text()
STATUS = "## main\n M shop/cart.py\n?? notes.txt\n"
DIFF = (FIXTURES / "diff" / "format-patch.diff").read_text().partition("\ndiff ")[2].rpartition("-- \n")[0]
SESSION = "=" * 20 + " test session starts " + "=" * 20 + "\n"
ENDING = "FAILED tests/test_cart.py::test_vat - assert 220 == 221\n1 failed, 200 passed in 0.31s\n"
LOG = SESSION + passes(200) + ENDING
OLD_RESULTS = passes(30, start=5000)
# A command, and what it prints. Several hold lines that would be noise in a log.
PRODUCTS = [
    ("git status -sb", STATUS),
    ("git diff", "diff " + DIFF),
    ("cat ledger.py", SOURCE),
    (
        "cat test_parser.py",
        f'def test_reads():\n    sample = """\n{SESSION}{OLD_RESULTS}"""\n    assert sample\n',
    ),
    ("cat old.log", SESSION + OLD_RESULTS),
    ("grep PASSED old.log", OLD_RESULTS),
    ("grep -rn ok runs", "".join(f"runs/old.log:{n}:test_{n} ... ok\n" for n in range(1, 4))),
    ("head -30 old.log", OLD_RESULTS),
    ("git show HEAD:old.log", OLD_RESULTS),
    ("cat front.md", "---\ntitle: Results\n---\n" + OLD_RESULTS),
    ("echo ---", "---\n"),
    ("echo '== next =='", "== next ==\n"),
]


@pytest.mark.parametrize("seed", range(80))
def test_no_line_of_a_product_goes_wherever_the_log_stands(seed):
    rng = random.Random(seed)
    steps = rng.sample(PRODUCTS, rng.randint(1, 4))
    for _ in range(rng.choice([1, 1, 2])):
        steps.insert(rng.randint(0, len(steps)), (rng.choice(["pytest -v", "pytest -v | tail -300"]), LOG))
    before = rng.choice(["", "Wall time: 1 s\nExit code: 1\nOutput:\n"])
    line = "; ".join(command for command, _ in steps)
    text = sift_text(before + "".join(output for _, output in steps), command=line, budget=20_000).text
    assert "assert 220 == 221" in text
    shown = text + "---\n"  # between two logs, a bare ruler may go
    assert [command for command, output in steps if output is not LOG and output not in shown] == []


@pytest.mark.parametrize(
    ("line", "before", "after"),
    [
        ("git status -sb && cat ledger.py && pytest -v | tail -300", STATUS + SOURCE, ""),
        ("pytest -v; git status -sb; git diff", "", STATUS + "diff " + DIFF),
        ("pytest -v; cat ledger.py", "", SOURCE),
        ("head -1 notes && pytest -v", "first line\n", ""),
        ("cat old.log; echo '== now =='; pytest -v", OLD_RESULTS + "== now ==\n", ""),
        ("sed -i s/a/b/ ledger.py && pytest -v", "", ""),
    ],
    ids=lambda value: value[:20],
)
def test_the_log_among_products_is_shortened(line, before, after):
    text = view(before + LOG + after, "--command", line)
    assert text.startswith(before) and after in text and ENDING in text
    assert "test_case_100 " not in text


def test_a_file_stays_whole_beside_a_log_past_the_budget():
    text = view(SOURCE + SESSION + passes(5000) + ENDING, "--command", "cat ledger.py && pytest -v")
    assert text.startswith(SOURCE) and ENDING in text and len(text) < len(SOURCE) + 1000


def test_hits_after_a_file_are_grouped_and_the_file_is_untouched():
    settings = (
        '{\n  "items": [\n' + ",\n".join(f'    {{"id": {n}, "on": true}}' for n in range(40)) + "\n  ]\n}\n"
    )
    found = "".join(f"src/shop/cart.py:{n}:    total = add({n})\n" for n in range(1, 300))
    text = view(settings + found, "--command", "cat a.json; rg -n total src")
    assert text == settings + "src/shop/cart.py\n" + found.replace("src/shop/cart.py:", "")


@pytest.mark.parametrize("share", [0.97, 1.02, 1.4])
def test_files_near_the_budget_lose_little_and_in_few_places(share):
    data = SOURCE * 4
    budget = int(sift_text(data).tokens_in / share)
    result = sift_text(data, command="cat a.py; cat b.py", budget=budget)
    assert result.tokens_out > 0.85 * min(budget, result.tokens_in)
    assert result.text.startswith(SOURCE + SOURCE[:3000]) and result.text.count("[... ") < 20


def test_what_an_unknown_command_printed_stays_beside_a_log():
    report = "".join(f"region {name} has {len(name) * 7} open orders\n" for name in SOURCE.split()[:60])
    text = view(report + LOG, "--command", "python report.py && pytest -v")
    assert set(report.splitlines()) <= set(text.splitlines()) and "test_case_100 " not in text


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat build.sh", "".join(f"gcc -O2 -c unit_{n}.c\n" for n in range(40))),
        ("git log --format=%s", "".join(f"parser {n} ... ok\n" for n in range(40))),
        ("cat spec.rb", f"sample = <<~TEXT\n{SESSION}{OLD_RESULTS}TEXT\n"),
        ("python report.py", "".join(f"day {n}: {n * 37 % 101} orders\n" for n in range(60))),
    ],
    ids=["script", "subjects", "here-document", "unknown"],
)
def test_lines_like_a_runners_stay_beyond_its_first_and_last_line(command, output):
    text = sift_text(output + LOG, command=f"{command}; pytest -v").text
    assert output in text and "test_case_100 " not in text
    assert output in sift_text(LOG + output, command=f"pytest -v; {command}").text


@pytest.mark.parametrize(
    "line", ["gh issue view 3; pytest -v", "pytest -v; cat notes.md", "pytest -v; cat notes.md; pytest -v"]
)
def test_past_the_budget_a_document_stays_whole_beside_a_log(line):
    notes = "".join(f"Drain tank {n} before the pump is moved.\n" for n in range(40))
    log = SESSION + passes(2000) + ENDING
    output = "".join(log if "pytest" in command else notes for command in line.split(";"))
    text = sift_text(output, command=line).text
    assert notes in text and "assert 220 == 221" in text and "test_case_900 " not in text


@pytest.mark.parametrize("runner", ["go test -v ./...", "coverage run -m pytest -v", "pytest -v"])
def test_a_runners_lines_that_were_searched_for_stay_beside_other_work(runner):
    hits = "".join(f"=== RUN   TestRate{n}\n--- PASS: TestRate{n} (0.00s)\n" for n in range(40))
    command = f"make fmt && {runner} | grep -E 'RUN|PASS' | head -80"
    assert hits in sift_text(hits + "gofmt -w .\n", command=command).text


def test_a_query_narrows_no_part_that_fits():
    errors = "".join(
        f"shop/use_{n}.ts({n},7): error TS2554: Expected 2 arguments, but got 1.\n" for n in range(6)
    )
    line = "sed -n 1,400p ledger.py && tsc --noEmit | head -50"
    shown = sift_text(SOURCE + errors, "who calls balance", command=line).text
    assert SOURCE in shown and errors in shown


def test_a_few_hits_before_a_file_stay_as_printed():
    found = "".join(f"src/shop/cart.py:{n}:    total = add({n})\n" for n in range(1, 30))
    text = found + "def add(count):\n    return count + 1\n"
    assert view(text, "--command", "rg -n total src; cat add.py") == text


def test_a_few_dozen_hits_beside_other_output_stay_as_they_were_printed():
    line = (
        'shop/version.go:{0}:\t\treturn fmt.Errorf("segment %d of version {0} is not valid: %s", at, err)\n'
    )
    hits = "".join(map(line.format, range(10, 400, 7)))
    shown = view(hits + LOG, "--command", "grep -rn Errorf shop; pytest -v")
    assert hits in shown and shown.count("PASSED") < 5
