"""The log format: recorded output of real tools, and the faults that other filters have."""

import json
import random
import re
import sys

import pytest
from support import FIXTURES, GAP, gaps, key_of, passes, sift, view

FAILURE = """Traceback (most recent call last):
  File "shop/cart.py", line 9, in total
    x / 0
ZeroDivisionError: division by zero
"""


def fixture(name):
    return (FIXTURES / "log" / f"{name}.log").read_text()


def requests(count):
    return [
        f'10.0.0.{n % 9} - - [02/Jan/2027 10:00:{n % 60:02}] "GET /api/items/{n} HTTP/1.1" 200 {n % 700}\n'
        for n in range(count)
    ]


def info(count, start=0):
    return "".join(
        f"10:00:{n % 60:02} INFO worker {n % 4} finished job {n}\n" for n in range(start, start + count)
    )


def test_green_run_shrinks_to_its_command_and_summary():
    shown = view("$ pytest -v\n" + passes(208) + "===== 208 passed in 1.02s =====\n")
    assert shown.splitlines()[:3] == [
        "$ pytest -v",
        "[... 2:209 omitted: 208 passed]",
        "===== 208 passed in 1.02s =====",
    ]


def test_ending_is_kept_after_many_passes():
    assert "1 failed, 200 passed" in view(passes(200) + "1 failed, 200 passed in 2s\n")


def test_checker_that_cannot_start_is_shown_without_a_verdict(tmp_path):
    (tmp_path / "out").write_text(info(200) + "cannot start\n")
    shown = sift(
        "run", "--", "sh", "-c", 'cat <"$0" | cat -; exit 1', tmp_path / "out", "--", status=1
    ).stdout.decode()
    assert "cannot start" in shown
    assert not re.search("success|passed|no errors", shown, re.IGNORECASE)


@pytest.mark.parametrize("stamp", ["10:00:01", "2027-01-02T10:00:01Z", "2027-01-02 10:00:01,123"])
def test_timestamped_lines_are_a_log_and_keep_their_times(stamp):
    lines = [f"{stamp} INFO job {n} done\n" for n in range(300)]
    lines[150] = f"{stamp} ERROR disk full\n"
    result = json.loads(view("".join(lines), "--json"))
    assert result["type"] == "log" and result["lossy"]
    assert lines[150] in result["text"]


@pytest.mark.parametrize("line", ["EMERG raid lost", "10:00:07 INFO tenant 7 holds 164 of 247 rows"])
@pytest.mark.parametrize("count", [450, 60_000], ids=["loaded", "skimmed"])
def test_rare_line_stays_whatever_its_level(line, count):
    shown = view(info(count) + line + "\n" + info(count, count))
    assert line in shown and len(shown) < 1500


@pytest.mark.parametrize("count", [5000, 80_000], ids=["loaded", "skimmed"])
def test_one_server_error_among_requests(count):
    lines = requests(count)
    lines[count // 2] = lines[count // 2].replace('" 200 ', '" 500 ')
    shown = view("".join(lines))
    assert lines[count // 2] in shown and len(shown) < 1500


@pytest.mark.parametrize("count", [500, 150_000], ids=["loaded", "skimmed"])
def test_one_count_that_is_not_zero(count):
    lines = [f"batch {n} synced rows={n % 97} errors=0\n" for n in range(count)]
    lines[count // 2] = "batch 77 synced rows=12 errors=3\n"
    shown = view("".join(lines))
    assert lines[count // 2] in shown and len(shown) < 1500


def test_fifteen_different_failures_are_all_named_with_their_values():
    reports = "".join(
        f"______ test_rule_{n} ______\n\n>       assert rule({n}) == 0\n"
        f"E       assert {n + 100} == 0\n\nrules.py:{n}: AssertionError\n"
        for n in range(15)
    )
    shown = view(passes(300) + reports + "===== 15 failed, 300 passed =====\n")
    assert all(f"test_rule_{n} " in shown and f"assert {n + 100} == 0" in shown for n in range(15))


def test_deep_trace_keeps_own_and_innermost_frames():
    frames = [
        f'  File "/venv/site-packages/web/layer{n}.py", line {n}, in call\n    return inner(request)\n'
        for n in range(60)
    ]
    frames[20] = '  File "shop/views.py", line 7, in checkout\n    return pay(cart)\n'
    shown = view(info(50) + "Traceback (most recent call last):\n" + "".join(frames) + "KeyError: 'sku'\n")
    assert frames[20] in shown and frames[59] in shown and "KeyError: 'sku'" in shown
    assert "layer40.py" not in shown


def test_one_cause_is_shown_once_and_then_counted_with_its_places():
    shown = view(
        "".join(
            f"src/f{n}.c:{n + 1}:3: error: unknown type name 'u8'\n  {n + 1} | u8 x{n};\n      | ^~\n"
            for n in range(12)
        )
    )
    assert shown.count("unknown type name") <= 2
    assert re.search(r"1\d repeated errors at src/f1.c:2:3 src/f2.c:3:3", shown)


def test_repeated_warnings_share_their_sentence_and_keep_their_names():
    warnings = "".join(
        f"src/a.c:{n + 1}:1: warning: unused variable 'v{n}' [-Wunused-variable]\n" for n in range(19)
    )
    shown = view("$ make\n" + warnings + "Built target app\n")
    assert shown.count("unused variable") <= 3 and all(f"'v{n}'" in shown for n in range(19))


def test_words_that_only_look_like_errors():
    noise = "".join(
        f"tests/test_api.py::test_error_path_{n} PASSED\ncc -Werror -c error{n}.c\n" for n in range(150)
    )
    shown = view("$ make check\n" + noise + "150 passed, 0 failed\n")
    assert "test_error_path" not in shown and shown.count("-Werror") == 1  # the last build step


def test_failing_names_past_the_budget_are_counted_by_file():
    names = "".join(f"FAILED tests/test_{'ab'[n % 2]}.py::test_case_{n} - boom\n" for n in range(600))
    shown = view(names + "600 failed in 3s\n", "-b", "400")
    counted = re.search(r"(\d+) failing \((\d+) in tests/test_[ab].py, (\d+) in", shown)
    assert int(counted[1]) == int(counted[2]) + int(counted[3]) == 600 - shown.count("FAILED ")
    assert "600 failed in 3s" in shown


def test_query_pulls_in_its_lines():
    text = passes(400).replace("test_case_211 ", "test_refund_flow ") + "400 passed\n"
    assert "test_refund_flow" not in view(text)
    assert "test_refund_flow" in view(text, "-q", "did the refunds get tested?")
    shown = view(text, "-q", "test_case_31")
    assert "test_case_31 " in shown and "test_case_310" not in shown


@pytest.mark.parametrize(
    "decorate",
    [
        lambda line: f"2027-01-02T10:00:01.1234567Z {line}",
        lambda line: f"\x1b[32m{line}\x1b[0m",
        lambda line: f"working 10%\r\x1b[K{line}",
    ],
    ids=["runner times", "colour", "redraws"],
)
def test_decoration_gives_the_same_view(decorate):
    text = fixture("pytest-verbose-many")
    decorated = "".join(decorate(line) + "\n" for line in text.splitlines())
    clean, shown = view(text).splitlines()[:-1], view(decorated).splitlines()
    assert [line for line in clean if not GAP.match(line) and line not in shown] == []


@pytest.mark.parametrize("prefix", ["web-1  | ", "#12 3.141 "], ids=["compose", "buildkit"])
def test_another_tools_prefix_does_not_hide_blocks(prefix):
    text = passes(200) + FAILURE + passes(200)
    shown = view("".join(prefix + line for line in text.splitlines(keepends=True)))
    assert "".join(prefix + line for line in FAILURE.splitlines(keepends=True)) in shown
    assert len(shown) < 900


def test_text_before_a_carriage_return_stays_unless_it_is_a_redraw():
    shown = view("$ deploy\nfetch 10%\rfetch 100%\n" + passes(200) + "error: key expired\rretrying now\n")
    assert "error: key expired" in shown and "fetch 10%" not in shown


def test_in_a_ci_log_the_failed_step_counts_and_its_script_is_no_error():
    lines = ["##[group]Run make deps", "##[endgroup]", *passes(200).splitlines()]
    lines += [
        "##[group]Run ./check",
        *[f"test -f f{n} || echo error: missing f{n}" for n in range(30)],
        "##[endgroup]",
    ]
    lines += [
        "docs/index.md",
        "##[error]Process completed with exit code 1.",
        "Post job cleanup.",
        *info(80).splitlines(),
    ]
    shown = view("".join(f"2027-01-02T10:00:01.1234567Z {line}\n" for line in lines))
    assert "##[group]Run ./check\n" in shown and "docs/index.md\n##[error]Process completed" in shown
    assert "missing f" not in shown and "2027-01-02T" not in shown


def test_gradle_failure():
    tasks = "".join(f"> Task :lib{n}:compileJava UP-TO-DATE\n" for n in range(150))
    failure = "CartTest > total() FAILED\n    org.opentest4j.AssertionFailedError at CartTest.java:12\n"
    ending = "* What went wrong:\nExecution failed for task ':app:test'.\n\nBUILD FAILED in 4s\n"
    shown = view(tasks + failure + "\n" + ending)
    assert failure in shown and "Execution failed for task" in shown and "BUILD FAILED" in shown
    assert "lib70" not in shown


def test_unknown_output_keeps_every_rare_line():
    seeded = random.Random(2)
    words = ["".join(seeded.choices("ghijklmnopqrstuvwxyz", k=6)) for _ in range(600)]
    rare = [" ".join(words[at : at + 5]) + "\n" for at in range(0, 600, 5)]
    shown = view("".join(rare) + info(500), "-t", "log")
    assert all(line in shown for line in rare) and gaps(shown)


def test_line_of_20_mb_with_its_error_in_the_middle():
    text = "abc def " * 1_250_000 + "ERROR: disk on fire " + "abc def " * 1_250_000
    shown = view(text + "\n")
    line = shown.splitlines()[0]
    assert "ERROR: disk on fire" in line and len(line) < 2000
    cuts = re.findall(r"\[\.\.\. (\d+) chars\]", line)
    assert sum(map(int, cuts)) + len(re.sub(r"\[\.\.\. \d+ chars\]", "", line)) == len(text)
    assert sift("retrieve", key_of(shown)).stdout.decode() == text + "\n"


@pytest.mark.parametrize(
    "unit",
    [
        " ",
        "a",
        "0",
        ":",
        "at ",
        "_ ",
        "a.b:1",
        "\r",
        "\x1b[",
        "token=",
        "<system-reminder>",
        "|",
        "error ",
        "\x1b[31m\x1b[0m",
        "^[[31m",
        "a[",
        "ok PASS[",
        "$ a \\\n",
        "a\n",
    ],
)
def test_long_runs_of_one_thing_finish(unit):
    line = unit * (300_000 // len(unit))
    shown = view(passes(50) + line + "x\n" + passes(50) + "1 failed\n", "-t", "log", "-b", "4000")
    assert "1 failed" in shown


def test_finding_is_known_by_the_place_under_it():
    finding = ">> Issue: Use of eval.\n   Severity: Medium\n   Location: ./shop/cart.py:{}:8\n\n"
    shown = view(passes(300) + "".join(finding.format(line) for line in range(10, 16)) + passes(300))
    assert shown.count("Use of eval") == 1
    assert all(f"./shop/cart.py:{line}:8" in shown for line in range(10, 16))


def test_few_variants_of_a_warning_each_stay():
    warnings = [
        f"configure.ac:{n}: warning: The macro `AC_{'ONE TWO'.split()[n % 2]}' is obsolete.\n"
        for n in range(40)
    ]
    shown = view("$ autoreconf\n" + "".join(warnings) + passes(200) + "200 passed\n")
    assert "AC_ONE" in shown and "AC_TWO" in shown and shown.count("is obsolete") == 2


def test_real_doctest_failure_keeps_its_place_and_both_values(tmp_path):
    examples = "".join(f">>> 'w{n}x'.upper()\n'W{n}X'\n" for n in range(200))
    (tmp_path / "doc.txt").write_text(examples + ">>> 'a_b'.title()\n'AB'\n" + examples)
    shown = sift(
        "run", "--", sys.executable, "-m", "doctest", "-v", "doc.txt", cwd=tmp_path, status=1
    ).stdout.decode()
    assert """File "doc.txt", line 401""" in shown and "Expected:\n    'AB'\nGot:\n    'A_B'" in shown
    assert len(shown) < 2000


def test_green_run_gives_the_places_of_repeated_warnings_and_keeps_measurements():
    warnings = "".join(f"f{n}.c:{n + 1}:2: warning: comparing floats is unsafe\n" for n in range(7))
    results = "".join(f"BenchmarkParse{n}-2 \t 100 \t {n * 37} ns/op\n" for n in range(30))
    shown = view("$ make\n" + warnings + passes(300) + results + passes(300) + "600 passed\n")
    assert results in shown and "6 warnings at f1.c:2:2 f2.c:3:2" in shown


NAMES = [
    f"{a}_{b}"
    for a in "cart user tax ship mail lock pool zone".split()
    for b in "load sort move ping push".split()
]


@pytest.mark.parametrize(
    "line", ["\tmodified:   src/{}.py", " M src/{}.py", "src/{}.py:3", "{}==1.2.3", "   12 src/{}.py"]
)
@pytest.mark.parametrize("names", [NAMES, [f"mod{n}.x" for n in range(60)]], ids=["named", "numbered"])
def test_list_of_names_is_not_routine(line, names):
    text = "".join(line.format(name) + "\n" for name in names)
    assert view(text, "-t", "log") == text


@pytest.mark.parametrize("verdict", ["***Timeout", "MISMATCH", "timed out"])
def test_every_failure_of_an_unknown_tool_is_named(verdict):
    lines = [f"check {NAMES[n % 40]} {n} {verdict if n % 26 == 13 else 'Passed'}\n" for n in range(400)]
    shown = view("".join(lines), "-t", "log")
    assert all(line in shown for line in lines[13::26]) and gaps(shown)


@pytest.mark.parametrize("value", ["0x{:02x}", "10:{}:00"])
def test_errors_that_differ_in_a_hex_or_clock_value_are_not_merged(value):
    errors = [f"10:00:01 ERROR mismatch: expected {value.format(n)}\n" for n in range(11, 19)]
    shown = view("".join(error + info(40) for error in errors))
    assert all(error in shown for error in errors)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("  ✓ case {} (1 ms)", "  ✕ case {} (1 ms)"),
        ("ok {} - case", "not ok {} - case"),
        ("suite {}: 9 passed, 0 failed", "suite {}: 9 passed, 2 failed"),
    ],
)
def test_skim_keeps_each_failure(good, bad):
    lines = [(bad if n % 17_000 == 3500 else good).format(n) + "\n" for n in range(130_000)]
    shown = view("".join(lines), "-t", "log")
    assert all(line in shown for line in lines[3500::17_000])


def test_ending_stays_where_gap_notes_would_fill_the_budget():
    lines = [f"src/f{n}.c:{n}:1: error: no member named 'm{n}'\n" for n in range(3000)]
    lines[::170] = [f"$ step {n}\n" for n in range(18)]
    shown = view("".join(lines) + "make: *** [all] Error 1\n", "-b", "1500")
    assert "make: *** [all] Error 1" in shown and "no member named" in shown


def test_skim_pins_what_a_loaded_log_would():
    echo = "$ docker run \\\n" + "".join(f"  -e V{n}=1 \\\n" for n in range(14)) + "  image\n"
    text = (info(120_000) + echo + info(5000)).replace("INFO", "\x1b[32mINFO\x1b[0m").replace("\n", "\r\n")
    shown = view(text, "--keep", "INFO worker 2 finished job 22222$")
    assert "job 22222\n" in shown and echo in shown


def test_diagnostic_keeps_its_related_place_and_repeats_leave_no_stray_lines():
    shown = view(fixture("tsc-pretty"))
    assert "  ts/model.ts:2:35\n    2 export function total(" in shown
    assert shown.count("An argument for 'rate' was not provided") == 1


def test_parallel_worker_start_line_stays_only_if_its_test_never_ends():
    def events(n):
        name = f"tests/test_{'abcdefghij'[n % 10] * 3}.py::test_{'klmnopqrstuvw'[n % 13] * 4}"
        return f"{name} \n[gw{n % 2}] [{n:3}%] PASSED {name} \n"

    hung = "tests/test_lock.py::test_waits_for_ever \n"
    shown = view("$ pytest -n 2 -v\n" + "".join(events(n) + hung * (n == 50) for n in range(100)))
    assert hung in shown
    assert shown.count("\ntests/") < 4


def test_tests_whose_set_up_failed_alike_are_named_once():
    shown = view(fixture("pytest-fixture-errors"))
    assert shown.count("\nERROR tests/") == 48
    assert shown.count("ERROR at setup of") == 1


def test_ticked_sentences_are_a_log_and_not_prose():
    ticks = "".join(f" ✔ {verb} the order when it is late.\n" for verb in ("Keeps", "Drops", "Sends"))
    report = f"Orders\n{ticks * 4}\n" * 16 + "OK (192 tests, 192 assertions)\n"
    assert sift("detect", stdin=report).stdout == b"log\n"


@pytest.mark.parametrize(
    "lines",
    [
        "[ERROR] Failed to execute goal shop:pack (default) on project till: no such plugin -> [Help 1]\n",
        "error: needless borrow in function argument\n  --> src/till.rs:79:36\n",
    ],
    ids=["advice", "lead-in"],
)
def test_an_error_that_holds_a_routine_phrase_is_an_error(lines):
    assert lines in view(f"$ build\nwarning: no edition set\n{lines}{passes(200)}{info(5)}")


def test_a_sentence_between_repeats_of_an_error_is_shown_once():
    error = "Error: connect refused\n    at open (/srv/pool.js:45:11)\n    at run (/srv/main.js:9:3)\n"
    hint = "Waiting for the database. Did you start its container first?\n"
    assert view("$ npm test\n" + (error + hint) * 30 + "1 failing\n").count(hint) == 1
