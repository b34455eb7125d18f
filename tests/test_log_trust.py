"""What may go from a log, and that each note is true of what it hides."""

import random
import re

import pytest
from support import FIXTURES, passes

from sift_cli import sift_text
from sift_cli.core.options import Options
from sift_cli.core.plan import Job
from sift_cli.core.source import Source
from sift_cli.formats.log.planner import plan_log

NOUNS = "basket depot pallet voucher tariff courier manifest barcode crate dock route shift label".split()


@pytest.fixture
def shown(tmp_path):
    def view(lines, **options):
        text = lines if isinstance(lines, str) else "\n".join(lines) + "\n"
        return sift_text(text, stash_dir=tmp_path, **options).text

    return view


@pytest.fixture(params=[None, "sh tool", "make check"], ids=["filter", "unknown command", "build"])
def any_way(request, shown):
    return lambda lines: shown(lines, command=request.param)


def planned(text):
    job = Job(Options(), len(text) // 4, True)
    job.needs_failures = True
    return plan_log(Source.of(text), job)[0]


# Each routine line, and what one of them may turn into. {n} counts, and {w} is a word.
ROUTINE = {
    "tests/test_{w}.py::test_{w}_{n} PASSED": [
        "tests/test_{w}.py::test_{w}[PASSED] FAILED",
        "tests/test_{w}.py::test_{w}_{n} PASSED after several retries",
        "tests/test_{w}.py::test_{w}_{n} PASSED, teardown ERROR",
    ],
    "test {w}::case_{n} ... ok": ["test {w}::case_{n} ... not ok", "test {w}::case_{n} ... hangs"],
    "ok {n} - {w} loads": ["not ok {n} - {w} loads", "ok {n} - {w} loads # TODO flaky here"],
    "  ✓ {w} case {n} (2 ms)": ["  ✕ {w} case {n} (2 ms)", "  ✓ {w} case {n}, but cleanup FAILED"],
    "--- PASS: Test{n} (0.00s)": ["--- FAIL: Test{n} (0.00s)"],
    "unit {n}: fan PASS, disk PASS": ["unit {n}: fan FAIL, disk PASS", "unit {n}: fan PASS, disk timeout"],
    "verifying mirror m{n} ... OK": ["verifying mirror m{n} ... NOT OK", "verifying mirror m{n} ... STALE"],
    "checking for {w}{n}.h... yes": ["checking for {w}{n}.h... configure: error: cannot run programs"],
    "Copying {w}{n}.dat to /mnt": [
        "Copying {w}{n}.dat to /mnt: Read-only file system",
        "Copying {w}{n}.dat to /mnt: Disk quota exceeded",
    ],
    "   Compiling {w} v0.{n}.0": ["   Compiling {w} v0.{n}.0 from an unpinned branch"],
    "Downloading {w}-{n}.tgz (12 kB)": ["Downloading {w}-{n}.tgz (12 kB) checksum mismatch"],
    "Unpacking lib{w}{n} (1.{n}) ...": ["Unpacking lib{w}{n} (1.{n}) ... no space left"],
    '10.0.0.1 - - "GET /{w}/{n} HTTP/1.1" 200 17': [
        '10.0.0.1 - - "GET /{w}/{n} HTTP/1.1" 503 17',
        '10.0.0.1 - - "GET /{w}/{n} HTTP/1.1" 403 17',
        '10.0.0.1 - - "GET /{w}/{n} HTTP/1.1" 200 17 served stale copy',
    ],
    "10:00:07 INFO job {n} of {w} done exit=0": [
        "10:00:07 INFO job {n} of {w} done exit=9",
        "10:00:07 INFO job {n} of {w} postponed exit=0",
    ],
    "shard {n} has 2/2 copies": ["shard {n} has 2/2 copies left", "shard {n} has 1/2 copies"],
}


@pytest.mark.parametrize("routine", ROUTINE)
def test_one_planted_line_is_found_in_routine_output_of_any_size(routine, any_way):
    seeded = random.Random(routine)
    for size in (30, 250, 1500):
        for odd in ROUTINE[routine]:
            lines = [routine.format(n=n, w=seeded.choice(NOUNS)) for n in range(size)]
            at = seeded.randrange(5, size - 5)
            lines[at] = odd.format(n=at, w=seeded.choice(NOUNS))
            ending = seeded.choice([[], ["finished"], [f"{size} passed in 2s"]])
            view = any_way(["$ go", *lines, *ending])
            assert lines[at] in view.split("\n"), (size, ending)
            assert size < 1500 or len(view) < 34_000


def test_a_count_of_passes_says_what_else_its_gap_hides(shown):
    lines = [f"tests/test_a.py::test_{n} {'FAILED' if n % 40 == 7 else 'PASSED'}" for n in range(200)]
    summary = [f"FAILED tests/test_a.py::test_{n} - boom" for n in range(7, 200, 40)]
    view = shown(["$ pytest -v", *lines, *summary, "5 failed, 195 passed"])
    assert "[... 2:201 omitted: 195 passed, 5 failed]" in view


def test_a_repeat_is_quoted_where_it_does_not_follow_its_error(shown):
    first, second = "error: the index is locked by another process", "error: the mirror sent no manifest"
    view = shown(
        f"$ sync\n{first}\n{passes(60)}{first}\n{passes(60)}{second}\n{passes(60)}{first}\n{passes(60)}"
    )
    assert re.findall(r"omitted: (1 repeat.*)\]", view) == ["1 repeated error", f'1 repeat of "{first}"']


@pytest.mark.parametrize("opening", ["    a_test.go:9: mismatch (-want +got):", "  ● cart › adds up"])
def test_a_block_is_a_repeat_only_if_every_line_of_it_is(any_way, opening):
    same = [f"        {first}: {second}" for first in NOUNS[:4] for second in NOUNS]
    blocks = [line for value in (7, 8) for line in (opening, *same, f"        + total: {value}", passes(60))]
    view = any_way(["$ test", *blocks])
    assert "+ total: 7" in view and "+ total: 8" in view and not re.search("omitted.*repeat", view)


def test_a_verdict_stays_though_clean_up_follows_it(any_way):
    assert "\nOK\n" in any_way(
        [passes(200), "Ran 200 tests in 1s", "", "OK", *["Destroying test database..."] * 9]
    )


def test_unrecognised_lines_go_only_if_they_differ_in_counters(shown):
    seeded = random.Random(3)
    prices = [f"item {n} costs {seeded.randrange(900)}" for n in range(200)]
    owners = [
        f"volume {seeded.choice(NOUNS)}{n} belongs to {seeded.choice(NOUNS)}x{n % 7}z" for n in range(60)
    ]
    ticks = [
        f"tick {n} took {seeded.randrange(90)} ms, object {seeded.getrandbits(60):x}f" for n in range(200)
    ]
    view = shown([*prices, *ticks, *owners])
    assert [line for line in prices + owners + ticks[:1] if line not in view] == []
    assert ticks[100] not in view
    assert ticks[100] in shown([*prices, *ticks, *owners], command="sh tool")


@pytest.mark.parametrize("line", ["2027-03-01 10:00:00 {n} {w}-{v}.tar", "Building {w} waits for our {v}"])
@pytest.mark.parametrize("command", [None, "sh tool"])
def test_a_time_or_a_verb_alone_makes_no_log(shown, line, command):
    lines = [line.format(n=n * n % 977, w=NOUNS[n % 13], v=NOUNS[n // 13]) for n in range(150)]
    assert shown(lines, command=command).splitlines() == lines


def test_what_a_run_changed_is_named_among_its_passes(any_way):
    lines = [f"{'changed' if n % 3 else 'ok'}: [{NOUNS[n % 13]}{n}.example]" for n in range(90)]
    view = any_way(["TASK [rotate keys] ***", *lines, "PLAY RECAP ***"])
    assert [line for line in lines if line.startswith("changed") and line not in view] == []


def plan(refreshed, changed):
    lines = [
        f"module.{NOUNS[n % 13]}.dns_record.r{n}: Refreshing state... [id=z{n * 7919}]"
        for n in range(refreshed)
    ]
    lines += ["", "Terraform will perform the following actions:", ""]
    for n in range(changed):
        lines += [f"  # disk.{NOUNS[n % 13]}{'xyz'[n // 13]} must be replaced", '-/+ resource "disk" "it" {']
        lines += [f"      ~ size = {n + 1}0 -> 8", '        zone = "north"', "    }", ""]
    return [*lines, f"Plan: {changed} to add, 0 to change, {changed} to destroy."]


@pytest.mark.parametrize("refreshed", [3, 900])
def test_a_plan_keeps_every_change_and_loses_its_refresh_lines(any_way, refreshed):
    lines = plan(refreshed, 30)
    view = any_way(lines)
    assert [line for line in lines[refreshed:] if line not in view] == []
    assert view.count("Refreshing") <= 3


@pytest.mark.parametrize("count", [10, 400], ids=["fits", "past the budget"])
def test_a_fact_stays_with_its_record(any_way, count):
    lines = []
    for n in range(count):
        is_bad = n == count // 2
        lines += [f"Unit: {NOUNS[n % 13]}-{n}.service", "  Loaded: yes", "  Process:", f"    Pid: {n + 300}"]
        lines += [
            f"    Result: {'OOMKilled' if is_bad else 'running'}",
            f"    Memory: {16 if is_bad else 900}M",
            "",
        ]
    view = any_way(lines)
    above = view[: view.index("OOMKilled")]
    assert above.rpartition("Unit: ")[2].startswith(f"{NOUNS[count // 2 % 13]}-{count // 2}.service")
    assert "Memory: 16M" in view


@pytest.mark.parametrize("stamp", ["[2027-03-01T08:00:01.120Z] ", "2027-03-01T08:00:01.1200000Z "])
def test_an_applications_own_times_stay_though_they_look_like_a_runners(any_way, stamp):
    lines = [f"{stamp}sent invoice {n}" for n in range(300)]
    lines[100] = f"{stamp}ERROR the gateway is down"
    assert lines[100] in any_way(lines)


def test_records_parted_by_carriage_returns_are_lines(shown):
    lines = [f"10:00:01 INFO sent invoice {n}" for n in range(300)]
    lines[100] = "10:00:01 INFO the ledger moved"
    view = shown("\r".join(lines) + "\r")
    assert f"\n{lines[100]}\n" in view and '99 like "INFO sent invoice"' in view


def test_records_that_look_like_progress_are_no_redraws(any_way):
    view = any_way("".join(f"{NOUNS[n % 13]} {n} is {n * n % 97}% full\r" for n in range(100)))
    assert all(f" {n} is {n * n % 97}% full" in view for n in range(100)) or "[... " in view


def test_a_setting_that_changes_a_few_times_in_a_long_log_stays_each_time(shown):
    lines = [f"10:{n // 60 % 60:02}:{n % 60:02} INFO served order {n}" for n in range(3000)]
    lines[100::200] = [f"10:00:00 INFO limit changed from {n} to {n * n}" for n in range(15)]
    view = shown(lines)
    assert all(line in view for line in lines[100::200]) and len(view) < 3000


def test_names_that_recur_do_not_crowd_out_the_rare_events_of_a_long_log(shown):
    seeded = random.Random(5)
    users = ["".join(seeded.choices("ghijklmnop", k=6)) for _ in range(1500)]
    usual = ["INFO {0} sent {1} to {2}", "INFO {0} greeted {3}", "WARN {0} waits for {1}"]
    lines = [
        "10:00:01 " + seeded.choice(usual).format(*seeded.choices(NOUNS, k=3), seeded.choice(users))
        for _ in range(5000)
    ]
    lines[300::700] = planted = [f"10:00:01 INFO depot switched to replica {n * n}" for n in range(7)]
    view = shown(lines)
    assert all(line in view for line in planted) and len(view) < 8000


def test_a_query_says_how_many_lines_match_and_when(shown):
    lines = [
        f"2027-03-01 09:{n // 60:02}:{n % 60:02} INFO served tenant-{n % 4} order {n}" for n in range(2000)
    ]
    view = shown(lines, query="tenant-2")
    counted = '500 lines match "tenant-2": first at 2027-03-01 09:00:02 (line 3), last at 2027-03-01 09:33:18'
    assert counted in view and lines[2] in view and lines[1998] in view


@pytest.mark.parametrize("escape", ["^[", "␛", "#033", "\\u001b"])
def test_colour_that_is_spelled_out_goes(shown, escape):
    text = passes(200).replace("PASSED", "^[[32mPASSED^[[0m") + "^[[31;1merror^[[0m: no disk\n"
    view = shown(text.replace("^[", escape))
    assert "error: no disk" in view and "199 passed" in view


def test_a_trace_with_the_newest_call_first_keeps_that_end(shown):
    frames = [f'  File "/v/site-packages/{noun}.py", line 3 in {noun}' for noun in NOUNS * 3]
    view = shown(
        passes(200) + "Timeout (0:05:00)!\nThread 0x7f00 (most recent call first):\n" + "\n".join(frames)
    )
    assert "\n".join(frames[:4]) in view and frames[8] not in view


def test_what_a_wrapper_quotes_belongs_to_its_failure(shown):
    steps = [f"stage {n} of the release is done" for n in range(300)]
    quoted = [f"{first} holds {second}" for first, second in zip(NOUNS, reversed(NOUNS), strict=True)]
    log = [
        "##[group]Run ./release",
        "##[endgroup]",
        *steps[:150],
        "audit failed, output:",
        *quoted,
        *steps[150:],
    ]
    assert "\n".join(["audit failed, output:", *quoted]) in shown([*log, "##[error]Process completed"])


def test_errors_of_probes_are_not_the_builds(shown):
    probes = [
        f"checking for {noun}.h... no\nconftest.c:9:2: fatal error: {noun}.h: No such file" for noun in NOUNS
    ]
    steps = [f"cc -c -o f{n}.o f{n}.c" for n in range(100)]
    view = shown(["$ ./build", *probes, *steps, "f9.c:1:1: error: stray token", "make: *** [f9.o] Error 1"])
    assert "conftest.c" not in view and "13 failed probes" in view and "stray token" in view


@pytest.mark.parametrize("heading", ["importing data/{}.csv", "==> {}", "region {} begins"])
def test_an_error_keeps_the_file_or_section_that_was_open(shown, heading):
    lines = []
    for noun in NOUNS:
        lines += [heading.format(noun), *[f"10:00:01 INFO row {n} accepted" for n in range(30)]]
        if noun in ("courier", "route"):
            lines += ["10:00:01 ERROR a row has too many cells", "10:00:01 INFO row 31 accepted"]
    view = shown([*lines, "420 passed, 2 failed"])
    for noun in ("courier", "route"):
        assert re.search(re.escape(heading.format(noun)) + r"\n\[\.\.\. .*\n.*too many cells", view)


@pytest.mark.parametrize(
    ("name", "count"),
    [("pytest-verbose-many", 8), ("vitest-failures", 4), ("mocha-spec", 4), ("cargo-test-backtrace", 2)],
)
def test_each_failing_test_is_one_failure_with_its_verdicts(name, count):
    plan = planned((FIXTURES / "log" / f"{name}.log").read_text())
    tests = [failure for failure in plan.failures if failure.rows[0] < failure.head - 1]
    assert len({failure.name for failure in tests}) == count and plan.failed


def test_a_ci_step_that_only_reports_a_failure_leads_to_the_step_that_found_it(shown):
    log = ["##[group]Run pytest", "##[endgroup]", (FIXTURES / "log" / "pytest-verbose-many.log").read_text()]
    view = shown(
        [*log, "##[group]Run exit 1", "##[endgroup]", "##[error]Process completed with exit code 1."]
    )
    assert "DID NOT RAISE RateError" in view and "assert 720 == 610" in view


def test_a_saved_job_names_each_step_once(shown):
    lines = [("Build", f"cc -c -o f{n}.o f{n}.c") for n in range(100)] + [
        ("Check", "checking f9"),
        ("Check", "error: f9"),
    ]
    view = shown([f"linux\t{step}\t2027-03-01T08:00:01.1234567Z {line}" for step, line in lines])
    assert "linux\tCheck\tchecking f9\nerror: f9\n" in view and view.count("linux") == 2


def test_tests_of_one_name_in_two_groups_are_both_named(shown):
    ticks = [f"    ✓ keeps item {n}" for n in range(40)]
    view = shown(["$ jest", *[line for noun in NOUNS for line in (f"  {noun}", *ticks, "    ✕ is empty")]])
    assert view.count("✕ is empty") == len(NOUNS) and all(f"  {noun}\n" in view for noun in NOUNS)


def test_one_exception_raised_in_two_places_shows_both(shown):
    trace = 'Traceback (most recent call last):\n  File "a.py", line 2, in main\n    go()\n'
    places = [
        f'  File "a.py", line {n}, in {noun}\n    assert {noun}\n' for n, noun in enumerate(NOUNS[:2], 7)
    ]
    view = shown("".join(f"{passes(80)}{trace}{place}AssertionError\n" for place in places) + passes(80))
    assert all(place in view for place in places)


def test_a_source_line_belongs_to_the_diagnostic_above_it():
    error = "    a.test.ts:{0}:3 - error TS2304: Cannot find name 'n{0}'.\n\n    {0}   n{0}();\n        ~~\n"
    text = "FAIL a.test.ts\n  ● Test suite failed to run\n\n" + "".join(map(error.format, (11, 12, 13)))
    assert [list(failure.rows) for failure in planned(text).failures[-2:]] == [
        [7, 8, 9, 10],
        [11, 12, 13, 14],
    ]


@pytest.mark.parametrize(("last", "failed"), [("Build succeeded", False), ("Build not successful", True)])
def test_the_last_word_decides_whether_a_run_failed(last, failed):
    assert planned(f"{passes(20)}ERROR: no cache\n{last}\n").failed == failed


def test_a_warning_in_a_runners_preamble_stays():
    lines = [
        "=" * 20 + " test session starts " + "=" * 20,
        "platform linux -- Python 3.11.7",
        "rootdir: /srv/shop",
    ]
    lines += [
        "configfile: pyproject.toml (WARNING: ignoring pytest config in tox.ini!)",
        "plugins: cov-5.0.0",
    ]
    lines += [f"tests/test_cart.py::test_total[{at}] PASSED" for at in range(300)]
    assert "ignoring pytest config" in sift_text("\n".join([*lines, "300 passed in 1.2s"])).text


def test_a_run_that_crashes_shows_how_far_it_got():
    lines = ["running 200 tests", *[f"test buffers::case_{at} ... ok" for at in range(150)]]
    lines += [
        "error: test failed, to rerun pass `--lib`",
        "",
        "Caused by:",
        "  process didn't exit successfully",
    ]
    assert "case_149 ... ok" in sift_text("\n".join(lines)).text


SHOPS = [f"{first}{second}" for first in "alder birch cedar elm fir oak".split() for second in "abcdefghij"]


@pytest.mark.parametrize(
    "lines",
    [
        [*[f"{shop} sold {len(shop) * 37 + at} units" for at, shop in enumerate(SHOPS)], "Finished in 0.42s"],
        [f"src/old/{shop}.js -> lib/new/{shop}.js" for shop in SHOPS],
    ],
    ids=["a report with a time", "planned moves"],
)
def test_output_that_only_resembles_work_stays(lines):
    text = "\n".join(lines) + "\n"
    assert sift_text(text).text == text


def test_the_same_trouble_on_another_host_is_news():
    lines = [f"{SHOPS[at % 3]} 12:00:{at % 60:02} INFO checkpoint {at} written" for at in range(200)]
    for at, host in enumerate(SHOPS[:3]):
        lines[50 + at * 40] = f"{host} 12:00:5{at} replication refused by the peer"
    assert sift_text("\n".join(lines)).text.count("replication refused") == 3


def test_a_script_given_with_dash_c_keeps_its_frames():
    library = '  File "/usr/lib/python3.11/json/decoder.py", line {}, in decode\n    return scan(s)\n'
    trace = 'Traceback (most recent call last):\n  File "<string>", line 9, in <module>\n'
    trace += '  File "<string>", line 6, in parse\n' + "".join(map(library.format, range(340, 346)))
    view = sift_text(passes(200) + trace + "JSONDecodeError: Expecting value\n").text
    assert "line 6, in parse" in view and "line 9, in <module>" in view


@pytest.mark.parametrize(("printing", "command"), [(1, "go test -v"), (40, "cargo test -- --nocapture")])
def test_green_tests_keep_what_they_were_run_to_print(printing, command):
    test = "=== RUN   TestSize{0}\n{1}--- PASS: TestSize{0} (0.00s)\n"
    prints = [f"    size_test.go:9: the {shop} file is small\n" for shop in SHOPS[:printing]]
    text = "".join(test.format(at, "".join(prints[at : at + 1])) for at in range(60)) + "PASS\n"
    assert sift_text(text, command=command).text.count("file is small") == printing


def test_a_check_whose_message_is_below_its_place_keeps_both():
    check = (
        "=== RUN   TestTax{0}\n    tax_test.go:{0}: \n        \tError Trace:\t/srv/shop/tax_test.go:{0}\n"
        "        \tError:      \tNot equal: \n        \t            \texpected: {0}\n"
        "        \t            \tactual  : 0\n"
        "        \tTest:       \tTestTax{0}\n--- FAIL: TestTax{0} (0.00s)\n"
    )
    green = "".join(f"=== RUN   TestCart{at}\n--- PASS: TestCart{at} (0.00s)\n" for at in range(40))
    view = sift_text(green + "".join(map(check.format, range(20, 32))) + "FAIL\n").text
    assert all(f"tax_test.go:{at}" in view and f"expected: {at}" in view for at in range(20, 32))
    assert "TestCart20" not in view


def test_what_ctest_prints_of_a_failed_test_is_its_report():
    verdict = "{0}/90 Test #{0}: case_{0} ..........{1}    0.01 sec\n"
    tests = [f"    Start {at}: case_{at}\n" + verdict.format(at, "   Passed") for at in range(1, 91)]
    tests[40] = (
        "    Start 41: case_41\n" + verdict.format(41, "***Failed") + "-<hr />\n+<hr class=rule />\n" * 9
    )
    view = sift_text("".join(tests) + "99% tests passed, 1 tests failed out of 90\n").text
    assert "***Failed    0.01 sec\n-<hr />\n+<hr class=rule />" in view
