"""What a log repeats, and what must stay in spite of that."""

import pytest
from support import passes, view

NAMES = [first + second for first in ("cart", "tax", "order", "stock", "mail") for second in "ABCDEFGHIJ"]


def test_each_target_that_make_gave_up_on_is_named():
    steps = "".join(f"make  -f {name}/build.make {name}/depend\n" for name in NAMES)
    failures = [f"make[2]: *** [{name}.dir/build.make:99: bin/{name}] Error 1\n" for name in NAMES[:4]]
    shown = view(steps + steps.join(failures) + steps + "make: *** [Makefile:146: all] Error 2\n")
    assert all(f"bin/{name}" in shown for name in NAMES[:4])
    assert shown.count("make  -f") < 8


def test_suites_that_miss_one_module_are_named_and_the_cause_is_shown_once():
    report = (
        "FAIL tests/{0}.test.js\n  ● Test suite failed to run\n\n"
        "    Cannot find module './rates' from 'lib/tax.js'\n\n"
        "    Require stack:\n      lib/tax.js\n      tests/{0}.test.js\n\n"
        "      at Object.require (lib/tax.js:11:28)\n      at Object.require (tests/{0}.test.js:1:33)\n\n"
    )
    shown = view("".join(map(report.format, NAMES[:20])) + "Test Suites: 20 failed, 20 total\n")
    assert all(f"FAIL tests/{name}.test.js" in shown for name in NAMES[:20])
    assert shown.count("Cannot find module") == shown.count("Test suite failed to run") == 1


def test_coverage_by_function_is_not_counted_as_errors():
    rows = "".join(f"shop/{name}.go:{n}:\t\t{name}\t\t{n}.0%\n" for n, name in enumerate(NAMES * 4, 1))
    shown = view("=== RUN   TestCart\n--- PASS: TestCart (0.00s)\nok  \tshop\t0.02s\n" + rows)
    assert "error" not in shown


def test_headings_of_passing_tests_go_and_what_a_test_printed_stays():
    groups = [
        f"  {name}\n    .{name}(its{name}, no{name})\n      ✔ keeps it\n      ✔ drops it\n" for name in NAMES
    ]
    groups[25] = "  cart\nretrying the gateway\n    ✔ keeps it\n"
    shown = view("".join(groups) + "\n  99 passing (294ms)\n")
    assert "retrying the gateway" in shown and "99 passing" in shown
    assert "(its" not in shown


def test_the_name_above_a_docstring_stays_only_if_the_test_fails():
    lines = [f"test_{name} (shop.Tests.test_{name})\nChecks the total ... ok\n" for name in NAMES * 2]
    lines[30] = "test_late (shop.Tests.test_late)\nChecks the date ... FAIL\n"
    shown = view("".join(lines) + "Ran 100 tests in 0.1s\n\nFAILED (failures=1)\n")
    assert lines[30] in shown
    assert shown.count("(shop.Tests.") <= 2


def test_a_test_frame_is_the_projects_own_in_any_package():
    frames = ["org.junit.Assert.fail(Assert.java:89)"] + [
        f"org.junit.Assert.assert{name}(Assert.java:146)" for name in NAMES[:6]
    ]
    frames.append("org.apache.shop.CartTest.testTotal(CartTest.java:38)")
    frames += [f"org.junit.runners.Runner.{name}(Runner.java:7)" for name in NAMES]
    trace = "java.lang.AssertionError: expected:<4> but was:<5>\n" + "".join(f"\tat {f}\n" for f in frames)
    assert "CartTest.java:38" in view(passes(100) + trace + passes(100), "-b", 220)


def test_the_commonest_cause_stays_when_names_alone_would_fill_the_budget():
    report = (
        "  {0}) cart\n       .total()\n         should add up {1} and line {0}:\n"
        "     TypeError: rate is not a function\n      at new Tax (lib/tax.js:59:17)\n\n"
    )
    reports = "".join(report.format(n, NAMES[n % 50]) for n in range(1, 601))
    shown = view("  12 passing (241ms)\n  600 failing\n\n" + reports, "-t", "log")
    assert report.format(1, NAMES[1]).rstrip() in shown
    assert "should add up cartD and line 3:" in shown and "600 failing" in shown


def test_a_place_above_its_message_stays_with_that_message():
    diagnostic = "{0}.f:{1}:16:\n\n  {1} |     go to 180\n      |         1\n{2}\n"
    warnings = [diagnostic.format(name, 103, "Warning: Equality comparison for REAL(8)") for name in NAMES]
    warnings[25] = error = diagnostic.format("hybrd", 442, "Error: Label 180 is never defined")
    assert error.replace("\n\n", "\n") in view("".join(warnings), "-t", "log")


def test_each_of_a_few_suites_keeps_its_result():
    results = [f"test result: ok. {count} passed; 0 failed; 0 ignored\n" for count in (88, 8, 11, 40)]
    tests = "".join(f"test {name} ... ok\n" for name in NAMES)
    shown = view("".join(tests + result for result in results))
    assert all(result in shown for result in results)


def test_findings_under_a_file_name_are_a_log():
    findings = "".join(f"  {n}:3       warning  wrong indentation  (indentation)\n" for n in range(8, 30))
    assert view("".join(f"./{name}.yml\n{findings}\n" for name in NAMES[:4]), "detect") == "log\n"


def test_a_rare_line_stays_though_it_starts_with_the_routine_verb():
    lines = [f"10:00:01 INFO Processing job {n} for tenant {n % 7}\n" for n in range(500)]
    lines[250] = "10:00:01 INFO Processing stalled on the ledger lock\n"
    shown = view("".join(lines))
    assert lines[250] in shown and len(shown.splitlines()) < 10
    assert '249 like "INFO Processing job for tenant"' in shown


def test_tests_of_two_runs_that_share_a_number_and_a_suite_are_both_named():
    ticks = "".join(f"    ✔ keeps item {n}\n" for n in range(200))
    report = "  1) cart\n       should {}:\n     TypeError: no rate\n      at new Tax (lib/tax.js:59:17)\n\n"
    runs = [f"{ticks}\n  1 failing\n\n{report.format(name)}" for name in ("add up", "round down")]
    shown = view("$ mocha\n".join(["", *runs, ticks + "  200 passing (2ms)\n"]), "-t", "log")
    assert "should add up:" in shown and "should round down:" in shown


def test_one_trace_under_many_headings_is_shown_once_and_every_heading_stays():
    trace = (
        "ERROR could not settle the order of {}\nTraceback (most recent call last):\n"
        '  File "/srv/shop/settle.py", line 41, in settle\n    total = convert(order.total, order.currency)\n'
        '  File "/srv/shop/rates.py", line 12, in convert\n    return amount * RATES[currency]\n'
        "KeyError: 'CHF'\n"
    )
    shown = view("".join(map(trace.format, NAMES[:30])) + "settled 0 orders\n")
    assert all(f"the order of {name}\n" in shown for name in NAMES[:30])
    assert shown.count("RATES[currency]") <= 2  # the ending has its own


def test_one_exception_from_two_places_of_the_code_shows_both():
    report = (
        "______________________ test_{0} ______________________\n"
        "tests/test_dates.py:40: in test_{0}\n    assert shift(start, months) == expected\n"
        "src/dates.py:{1}: in shift\n    return start.replace(month=month)\n"
        "E   ValueError: day is out of range for month\n"
    )
    reports = [report.format(name, 260 if at != 9 else 175) for at, name in enumerate(NAMES[:20])]
    shown = view("".join(reports) + "20 failed, 271 passed in 0.31s\n")
    assert "src/dates.py:175" in shown
    assert shown.count("src/dates.py:260") <= 2


def test_steps_that_the_ending_counts_go():
    steps = [f"Copying '/srv/shop/static/{name}.svg'" for name in NAMES[:40]]
    steps[7] += ": Permission denied"
    shown = view("\n".join(steps) + "\n\n39 static files copied to '/srv/www'.\n")
    assert "Permission denied" in shown
    assert shown.count("Copying") < 10


def test_each_changed_line_of_a_tests_diff_stays_though_another_test_has_it():
    same = "".join(f'        "field{at}": null,\n' for at in range(14))
    report = (
        "  ● parses {0}\n\n    expect(received).toEqual(expected)\n\n"
        "    - Expected  - 2\n    + Received  + 2\n\n"
        '    -   "action": "start",\n    +   "action": "exists",\n{1}'
        '    -   "value": "{0}",\n    +   "value": "",\n\n'
        "      at Object.<anonymous> (src/parse.spec.ts:9:52)\n\n"
    )
    shown = view("".join(report.format(name, same) for name in NAMES[:10]) + "Tests: 10 failed, 10 total\n")
    assert shown.count('"action": "exists"') == shown.count('"value": ""') == 10
    assert "field7" not in shown and shown.count("same place") + shown.count("parse.spec.ts:9") == 10


UNITTEST_REPORT = (
    "FAIL: test_{0} (tests.Shop.test_{0})\n" + "-" * 70 + "\nTraceback (most recent call last):\n"
    '  File "tests/test_shop.py", line {1}, in test_{0}\n    {2}\n{3}\n\n'
)


@pytest.mark.parametrize("message", ["AssertionError", "AssertionError: False is not true"])
def test_checks_whose_message_says_nothing_are_told_apart_by_their_source(message):
    checks = [f"self.assertTrue(shop.find({name!r}).is_open)" for name in NAMES[:5]]
    reports = [UNITTEST_REPORT.format(NAMES[at], 10 + at, check, message) for at, check in enumerate(checks)]
    shown = view(passes(200) + "".join(reports) + "FAILED (failures=5)\n")
    assert all(check in shown for check in checks)
    assert "repeat" not in shown


def chained(name, last_line, last_error):
    return (
        f"{'_' * 20} test_{name} {'_' * 20}\nshop/fields.py:89: in check\n    raise Invalid(name)\n"
        f"E   shop.Invalid: no {name} was given\n\n"
        "During handling of the above exception, another exception occurred:\n"
        f"tests/test_shop.py:{len(name)}: in test_{name}\n    load(form)\n"
        f"shop/store.py:25: in keep\n    {last_line}\nE   {last_error}\n"
    )


def test_a_handler_that_crashes_is_one_cause_whatever_it_caught():
    reports = [chained(name, "merge(errors)", "TypeError: merge() needs 2 values") for name in NAMES[:12]]
    shown = view("".join(reports) + "12 failed, 3 passed in 0.31s\n")
    assert shown.count("merge() needs 2 values") == 1
    assert all(f"test_{name}" in shown for name in NAMES[:12])


@pytest.mark.parametrize(
    "ending",
    [("raise TypeError(form)", "TypeError: bad form"), ('pytest.fail("refused")', "Failed: refused")],
)
def test_an_exception_that_a_handler_means_keeps_each_one_that_it_caught(ending):
    reports = [chained(name, *ending) for name in NAMES[:12]]
    shown = view(passes(200) + "".join(reports) + "12 failed, 200 passed in 0.31s\n")
    assert all(f"no {name} was given" in shown for name in NAMES[:12])


def test_an_assertion_of_several_lines_stays_whole():
    source = "".join(f"        stock.add({name!r}, 3)\n" for name in NAMES[:12])
    order = '            Order(sku="A-17", depot="north", courier="post", note="ring twice, then leave"),\n'
    check = f">       assert is_in_stock(\n{order}            Stock(count=4, held=2),\n        )\n"
    report = f"{'_' * 20} test_order {'_' * 20}\n{source}{check}E       assert False\n\n"
    report += "tests/test_a.py:9: AssertionError\n"
    shown = view(passes(200) + report + "1 failed, 200 passed in 0.31s\n")
    assert check in shown and "stock.add('cartE'" not in shown


def test_a_heading_of_failures_is_not_counted_as_a_repeated_error():
    run = f"{'=' * 30} FAILURES {'=' * 30}\n" + chained("cart", "merge(errors)", "TypeError: no total")
    shown = view("".join(passes(60, at * 60) + run + "1 failed, 60 passed in 0.2s\n" for at in range(4)))
    assert "repeat" in shown and 'of "==' not in shown


def test_each_report_of_the_junit_console_keeps_its_own_place():
    report = (
        "  JUnit Jupiter:CartTest:{0}()\n    MethodSource [className = 'shop.CartTest', methodName = '{0}']\n"
        "    => java.lang.IllegalStateException: closed\n       shop.Cart.{1}(Cart.java:{2})\n"
        "       shop.CartTest.{0}(CartTest.java:{3})\n"
        + "       java.base/java.lang.reflect.Method.invoke(Method.java:569)\n"
        * 4
    )
    places = [("add", 40)] * 20 + [("remove", 77)] + [("add", 40)] * 20
    reports = [report.format(NAMES[at], *place, 100 + at) for at, place in enumerate(places)]
    shown = view("Failures (41):\n" + "".join(reports) + "\n[        41 tests failed          ]\n")
    assert "shop.Cart.remove(Cart.java:77)" in shown and shown.count("Cart.add(") == 1


def test_the_many_files_that_a_commit_adds_are_counted_and_those_that_it_deletes_stay():
    added = "".join(f" create mode 100644 docs/{name}/{page}.md\n" for name in NAMES for page in "ab")
    heading = "[main 52036eb] Import the manual\n 102 files changed, 5053 insertions(+)\n"
    shown = view(f"{heading} create mode 100644 .env\n delete mode 100644 src/tax.py\n{added}")
    assert heading in shown and ".env" in shown and "src/tax.py" in shown
    assert shown.count("create mode") <= 2


def test_a_diff_by_pytest_loses_the_lines_far_from_its_change():
    same = [
        f"E           {name} = {at * 37} # as the {name} service wants it\n" for at, name in enumerate(NAMES)
    ]
    change = "E         - enabled = True\nE         ?           ^\nE         + enabled = true\n"
    message = "".join(["E       assert written == expected\n", *same[:25], change, *same[25:]])
    report = f"{'_' * 20} test_dump {'_' * 20}\n>       assert written == expected\n{message}\n"
    shown = view(passes(200) + report + "tests/test_a.py:9: AssertionError\n1 failed, 200 passed in 0.31s\n")
    assert same[24] + change + same[25] in shown and same[10] not in shown
