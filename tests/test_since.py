"""`--since`: what differs from output that the reader knows. Recorded reruns are in `fixtures/since`."""

import json
import signal
from string import ascii_letters

import pytest
from support import gaps, key_of, passes, sift, view

from sift_cli import UsageError, sift_text


def report(name, got, line=12, address="7f3a91c04e50", folder=3):
    return f"""{"_" * 20} test_{name} {"_" * 20}
tmp_path = PosixPath('/tmp/pytest-of-ci/pytest-{folder}/test_{name}0')
    def test_{name}(tmp_path):
        till = open_till(tmp_path, currency="EUR", rounding="half-up", drawer="{name}")
>       assert till.{name}() == 100
E       assert {got} == 100
E        +  where {got} = {name}()
E        +    where {name} = <shop.Till object at 0x{address}>.{name}
tests/test_till.py:{line}: AssertionError
"""


def run(failures, seconds=0.4, **changes):
    """`failures` gives each failing test's wrong value."""
    return (
        "============================= test session starts ==============================\n"
        + passes(80)
        + "".join(f"tests/test_till.py::test_{name} FAILED\n" for name in failures)
        + "=================================== FAILURES ===================================\n"
        + "".join(report(name, got, **changes) for name, got in failures.items())
        + f"=================== {len(failures)} failed, 80 passed in {seconds}s ===================\n"
    )


@pytest.fixture
def since(tmp_path):
    def compare(before, now, *args):
        (tmp_path / "before").write_text(before)
        return view(now, "--since", tmp_path / "before", *args)

    return compare


def test_a_rerun_shows_new_and_changed_failures_and_names_the_others(since):
    before = run({"float": 91, "count": 92, "close": 93, "refund": 94})
    moved = {"line": 19, "address": "7f88d2b1aa10", "folder": 4}
    shown = since(before, run({"refund": 94, "void": 95, "float": 91, "count": 72}, 1.7, **moved))
    assert "assert 95 == 100" in shown and "assert 72 == 100" in shown and 'drawer="void"' in shown
    assert "assert 91" not in shown and "assert 94" not in shown
    unchanged, gone = [line for line in shown.splitlines() if line.startswith("[... ") and "before" in line][
        -2:
    ]
    assert "2 unchanged" in unchanged and "test_refund" in unchanged and "test_float" in unchanged
    assert "no longer appears" in gone and "test_close" in gone and "test_count" not in gone
    assert "4 failed, 80 passed in 1.7s" in shown


@pytest.mark.parametrize("children", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_long_earlier_log_that_is_read_aside_gives_the_same_view(tmp_path, children):
    before, now = (
        passes(9000) + run(each) for each in ({"float": 91, "close": 93}, {"float": 91, "void": 95})
    )
    (tmp_path / "before").write_text(before)
    args = "--since", tmp_path / "before"
    shown = sift(*args, stdin=now, preexec_fn=lambda: signal.signal(signal.SIGCHLD, children)).stdout.decode()
    assert (
        "1 unchanged since before" in shown and "no longer appears: tests/test_till.py::test_close" in shown
    )
    assert shown == sift_text(now, since=tmp_path / "before").text


def test_among_thousands_of_like_lines_only_a_changed_value_is_new(since):
    def log(second, port):
        lines = [f"INFO shard {n} moved at 10:15:{second} to port {n + 7000}\n" for n in range(3000)]
        lines[2500] = f"INFO shard 2500 moved at 10:15:{second} to port {port}\n"
        return "".join(lines)

    shown = since(log(10, 9500), log(42, 9050) + "make: *** [move] Error 1\n", "-t", "log")
    assert "port 9050" in shown and shown.count("moved") <= 6


def test_after_a_green_run_only_what_it_never_printed_is_evidence(since):
    def log(clock, version, ending):
        noise = "".join(
            f"{clock} ERROR mirror {name} timed out, trying the next one in the list\n" for name in "abcdefgh"
        )
        return f"$ make check\n{noise}{passes(90)}using libzip {version}\n{passes(90, 90)}{ending}"

    green, red = (
        log("09:12:01", "1.9.2", "180 passed in 3.1s\n"),
        log("14:40:37", "1.10.0", "make: *** [check] Error 2\n"),
    )
    shown = since(green, red)
    assert "using libzip 1.10.0" in shown and "Error 2" in shown and "mirror" not in shown
    assert "mirror" in view(red)


def pods(age, **states):
    rows = [
        f"shop-{n:<9} {states.get(f'p{n}', 'Running'):<18} {age + n}m"
        for n in range(60)
        if states.get(f"p{n}") != ""
    ]
    return "\n".join([f"{'NAME':<14} {'STATUS':<18} AGE", *rows, ""])


def test_a_polled_table_shows_its_header_and_the_rows_that_changed(since):
    lines = since(pods(3), pods(5, p20="CrashLoopBackOff", p41="")).splitlines()
    assert lines[0].split() == ["NAME", "STATUS", "AGE"] and lines[2].split() == [
        "shop-20",
        "CrashLoopBackOff",
        "25m",
    ]
    assert lines[1] == "[... 2:21 omitted: 20 unchanged but for times]" and len(lines) == 6
    assert lines[4] == "[... 1 from before no longer appears: shop-41 Running 44m]"


@pytest.mark.parametrize("top", ["", "Pods\n\nNAMESPACE  NAME  STATUS  AGE\n"])
def test_a_table_may_have_no_header_or_a_title_and_a_first_column_that_repeats(since, top):
    def table(*args, **states):
        return top + "".join(f"shop  {row}\n" for row in pods(*args, **states).splitlines()[1:])

    shown = since(table(3), table(5, p20="Error"))
    assert (
        shown.startswith(top) and "shop-20" in shown and "shop-30" not in shown and "no longer" not in shown
    )


@pytest.mark.parametrize("form", ["{:6}\t{}", "till.py:{}:{}"])
def test_shifted_line_numbers_are_no_change_in_a_read_or_in_hits(since, form):
    def numbered(lines):
        return "".join(form.format(number, line) + "\n" for number, line in enumerate(lines, 1))

    old = [line for n in range(60) for line in (f"def price_{n}(order):", f"    return order.net * {n}")]
    shown = since(numbered(old), numbered(["import rates", *old[:81], "    return None", *old[82:]]))
    assert "return None" in shown and "price_20" not in shown and "unchanged but for line numbers" in shown


def test_a_change_in_the_unrecognised_rest_of_a_report_makes_it_new(since):
    def report(total):
        return go_run("    till_test.go:9: wrong receipt").replace(
            "--- FAIL: TestOpen", f"sum {total}\n--- FAIL: TestOpen"
        )

    assert "drawer 7" in since(report(1), report(2), "--command", "go test")


@pytest.mark.parametrize("indent", [None, 2])
def test_json_shows_the_records_that_changed(since, indent):
    old = [{"id": n, "state": "open", "owner": f"team {n % 7}"} for n in range(90)]
    new = [{"id": 900, "state": "draft"}, *old[:30], old[30] | {"state": "held"}, *old[32:]]
    shown = since(*(json.dumps({"items": items}, indent=indent) for items in (old, new))).splitlines()
    assert shown[:4] == [
        '/items/0: {"id":900,"state":"draft"} (new)',
        '/items/31: {"id":30,"state":"held","owner":"team 2"} (was "state":"open")',
        "[... all else as in before: 88 unchanged]",
        "[... 1 from before no longer appears: id=31]",
    ]


def test_a_file_read_again_shows_a_change_under_its_headings(since):
    body = "".join(f"        total += price_{n}(order)\n" for n in range(120))
    old = f"import prices\n\n\nclass Till:\n    def total(self, order):\n{body}        return total\n"
    shown = since(
        old,
        old.replace("+= price_70(", "-= price_70(").replace("        total += price_20(order)\n", ""),
        "--path",
        "a.py",
    )
    assert (
        "class Till:\n    def total(self, order):\n" in shown
        and "        total -= price_70(order)\n" in shown
    )
    assert "price_19(order)\n        total += price_21" in shown and "price_50" not in shown
    assert "2 from before no longer appear: total += price_20(order) | total += price_70(order)" in shown


def test_last_is_the_same_command_in_the_same_folder(tmp_path):
    def rerun(text, folder="a", script="sh check"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "out").write_text(text)
        for name in ("check", "other"):
            (tmp_path / folder / name).write_text("cat out; exit 1")
        done = sift("run", "--since", "last", "--", "sh", "-c", script, cwd=tmp_path / folder, status=1)
        return done.stdout.decode()

    red = run({"float": 91, "count": 92})
    assert "assert 91" in rerun(red)
    assert "assert 91" not in rerun(red, script="touch edited && sh check")
    assert "assert 91" in rerun(red, "b") and "assert 91" in rerun(red, script="sh other")
    assert rerun("interrupted\n") == "interrupted\n"
    assert "assert 91" in rerun(red), "the short run was the last"


def test_a_key_names_the_earlier_output_in_the_api_too():
    red = run({"float": 91, "count": 92})
    key = key_of(view(red))
    result = sift_text(red, since=key)
    assert result.text == view(red, "--since", key[:8]) and f"2 unchanged since {key}" in result.text
    assert gaps(result.text)
    with pytest.raises(UsageError, match="no file, no key"):
        sift_text(red, since="0" * 12)


def test_an_unknown_earlier_output_is_refused_before_the_command_runs(tmp_path):
    done = sift("run", "--since", "gone.log", "--", "touch", "ran", cwd=tmp_path, status=2)
    assert b"gone.log" in done.stderr and not (tmp_path / "ran").exists()


def go_run(*said):
    steady = "".join(f"    till_test.go:{n}: drawer {n} holds the wrong float\n" for n in range(30))
    own = "".join(f"{line}\n" for line in said)
    return f"--- FAIL: TestFloat (0.00s)\n{steady}--- FAIL: TestOpen (0.00s)\n{own}FAIL\nFAIL\ttill\t0.1s\n"


@pytest.mark.parametrize(
    ("line", "was", "now", "unchanged"),
    [
        ("dial 127.0.0.1:{}: refused", 41733, 52010, 2),
        ("dial 127.0.0.1:{}: refused", 8080, 8081, 1),
        ("open /tmp/till-{}/a.csv: no such file", "kWqzRe", "Pbxxas", 2),
        ("gave up after {}ms on the lock", 31, 702, 2),
        ("order {}-0aaf-4ccf-85f9-164faa0a20da failed", "e71bfa60", "0c1d2e3f", 2),
        ("request_id={} failed", "6d39eb43ad9cedde", "0a04ef48521b18a9", 2),
        ("got {}-0aaf-4ccf-85f9-164faa0a20da", "e71bfa60", "0c1d2e3f", 1),
        ("Addr() = db.local:{}, want db.local:80", 81, 82, 1),
        ("dial db.local:{}: refused", 81, 82, 1),
        ("got worker {}, want worker 1", 2, 3, 1),
        ("got 0x00000000000{}", 17, 18, 1),
        ("diff:\n        +{}:00:00", 10, 11, 1),
        ("printed:\n        {}return", "  ", "    ", 1),
    ],
)
def test_what_counts_as_a_change(was, now, line, unchanged):
    before, after = (go_run(f"    till_test.go:{at}: {line.format(v)}") for at, v in ((9, was), (14, now)))
    sift_text(before, command="go test", since="last")
    assert f"[... {unchanged} unchanged" in sift_text(after, command="go test", since="last").text


def test_a_long_list_of_names_says_each_file_once(since):
    failures = {f"refund_of_a_returned_item_{n}": n for n in range(20)}
    shown = since(run(failures), run(failures))
    assert (
        "tests/test_till.py::test_refund_of_a_returned_item_0, ::test_refund_of_a_returned_item_1," in shown
    )


def test_a_short_log_loses_what_it_printed_before(since):
    steps = [f"collating chapter {name} of the handbook for the depot\n" for name in ascii_letters]
    shown = since("".join(steps), "".join([*steps[:9], "no index\n", *steps[9:]]), "--command", "make html")
    assert "no index" in shown and "chapter m" not in shown


@pytest.mark.parametrize(
    "was, now", [("'a b'", "'a  b'"), ("0x1234567890ab", "0x1234567890ac"), ("'12:00:01'", "'12:00:02'")]
)
def test_a_value_that_looks_volatile_is_still_a_value(since, was, now):
    shown = since(run({"float": was, "count": 92}), run({"float": now, "count": 92}))
    assert f"assert {now} == 100" in shown and "1 unchanged" in shown


def test_many_unchanged_findings_are_counted_by_file(since):
    def findings(first_line, *more):
        old = [
            f'src/{name}.py:{first_line + n}: error: Name "total_{n}" is not defined  [name-defined]'
            for name in ("cart", "till")
            for n in range(20)
        ]
        return "\n".join([*old, *more, f"Found {40 + len(more)} errors in 2 files", ""])

    new = "src/till.py:90: error: Missing return statement  [return]"
    shown = since(findings(1), findings(4, new), "--command", "mypy src")
    assert (
        new in shown
        and "40 unchanged since before: in src/cart.py (20 times), in src/till.py (20 times)]" in shown
    )


@pytest.mark.parametrize("fixed", [None, 25])
def test_a_new_finding_is_told_from_others_with_its_message(since, fixed):
    def findings(lines):
        said = "error: Function is missing a type annotation  [no-untyped-def]"
        return "".join(f"till.py:{n}: {said}\n" for n in sorted(lines)) + f"Found {len(lines)} errors\n"

    old = [n * n for n in range(2, 40)]
    new = [n + 2 for n in old if n != fixed]
    shown = since(findings(old), findings([*new, 909]), "--command", "mypy .")
    assert "till.py:909:" in shown and shown.count("till.py:") <= 7


def test_findings_that_are_mostly_new_are_grouped_as_usual(since):
    def findings(names):
        said = "error: Call to untyped function in a typed context  [no-untyped-call]"
        return "".join(f"src/shop/{name}.py:7: {said}\n" for name in names) + f"Found {len(names)} errors\n"

    shown = since(findings(["gone"]), findings([f"till_{n}" for n in range(90)]), "--command", "mypy .")
    assert shown.count("untyped function") < 4 and "till_77.py" in shown
    assert "no longer appears: src/shop/gone.py" in shown


def test_a_changed_field_comes_with_its_records_name(since):
    limits = "".join(f"    limit_{n}: 5\n" for n in range(9))
    old = "".join(f"- kind: Pod\n  name: web-{n}\n  spec:\n{limits}    ready: yes{n}\n" for n in range(20))
    assert "  name: web-11\n" in since(old, old.replace("yes11", "no"), "--path", "pods.yaml")


def test_an_unchanged_failure_in_the_closing_list_is_named_once(tmp_path):
    listed = "".join(
        f"FAILED tests/test_till.py::test_{name} - assert 99 == 100\n" for name in ("fee", "vat")
    )
    *lines, last = run({"fee": 99, "vat": 99}).splitlines(keepends=True)
    (log := tmp_path / "log").write_text("".join(lines) + listed + last)
    shown = sift("run", "--since", log, "--", "sh", "-c", f"cat {log}; exit 1", status=1).stdout.decode()
    assert shown.count("::test_vat") == 1 and last in shown


def test_tests_with_one_name_are_told_apart_by_their_files(since):
    def vitest(files, reported):
        passed = "".join(f" ✓ src/{name}.test.ts (3 tests) 4ms\n" for name in ascii_letters)
        verdict = " ❯ src/{0}.test.ts (3 tests | 1 failed) 9ms\n   × is valid 5ms\n     → no {0} given\n"
        report = " FAIL  src/{0}.test.ts > is valid\nError: no {0} given\n ❯ src/{0}.test.ts:14:12\n\n"
        reports = "".join(map(report.format, reported))
        return f"{''.join(map(verdict.format, files))}{passed}\n{reports}      Tests  {len(files)} failed\n"

    shown = since(vitest(["date", "size"], ["size", "date"]), vitest(["date"], ["date"]))
    assert "1 unchanged since" in shown and "Error: no date given" not in shown
