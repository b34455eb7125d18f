"""What a run's reader wants beside its errors: how far it got, and what a green run found."""

import json
import traceback

import pytest

from sift_cli import sift_text

NAMES = "basket voucher parcel courier depot pallet manifest customs tariff route invoice ledger".split()
MANY = [f"{first}_{second}" for first in NAMES for second in NAMES]
PASSES = "".join(f"tests/test_shop.py::test_{name} PASSED [ 50%]\n" for name in MANY)
GREEN = "=========== 144 passed in 1.20s ===========\n"


def view(text):
    shown = sift_text(text).text
    assert len(shown) < len(text) * 0.7
    return shown


def test_a_green_run_keeps_its_least_covered_files():
    shares = dict.fromkeys(MANY[:40], 100) | {
        MANY[3]: 12,
        MANY[9]: 0,
        MANY[20]: 55,
        MANY[30]: 97,
        MANY[38]: 98,
    }
    rows = {name: f"shop/{name}.py     20      3    {share}%\n" for name, share in shares.items()}
    table = f"Name     Stmts   Miss  Cover\n{''.join(rows.values())}TOTAL    800     40    95%\n"
    shown = view(PASSES + table + GREEN)
    assert [name for name, row in rows.items() if row in shown] == [MANY[3], MANY[9], MANY[20]]


def test_the_slowest_tests_stay():
    slow = [f"{30 - n}.10s call     tests/test_shop.py::test_{name}\n" for n, name in enumerate(MANY[:20])]
    assert "".join(slow) in view(f"{PASSES}===== slowest 20 durations =====\n{''.join(slow)}{GREEN}")


@pytest.mark.parametrize(("count", "is_shown"), [(2, True), (9, False)])
def test_only_a_few_skipped_tests_are_named(count, is_shown):
    skips = "".join(f"tests/test_fee.py::test_{name} SKIPPED (no sandbox) [ 9%]\n" for name in MANY[:count])
    assert (skips in view(PASSES + skips + PASSES + GREEN)) == is_shown


def test_of_many_suites_the_largest_keep_their_results():
    counts = (0, 9, 76, 2, 16, 4, 1, 0, 30, 3)
    tests = "".join(f"test {name} ... ok\n" for name in MANY[:20])
    shown = view("".join(f"{tests}test result: ok. {n} passed; 0 failed; 0 ignored\n" for n in counts))
    assert [n for n in counts if f"ok. {n} passed" in shown] == [9, 76, 16, 30, 3]


def test_a_crash_keeps_how_far_the_work_got():
    days = [f"INFO backfill day={n} rows=11520 heap={n + 5}\n" for n in range(150)]
    crash = "\n<--- Last few GCs --->\n\nFATAL ERROR: Allocation failed - JavaScript heap out of memory\n"
    assert days[-1] in view("".join(days) + crash)


def test_warnings_with_no_place_keep_their_names_in_a_green_run():
    warnings = [f'warning "{name}@1.0.0" has unmet peer dependency "react@^17".\n' for name in NAMES[:7]]
    fetches = "".join(f"Downloading {name}-1.0.0.tgz\n" for name in MANY)
    assert "".join(warnings) in view(f"{fetches}{''.join(warnings)}Done in 4.74s.\n")


def test_an_option_with_an_alarming_word_is_part_of_a_build_step():
    steps = "".join(f"gcc -fsanitize=undefined -o {name}.o -c {name}.c\n" for name in MANY)
    shown = view(f"{steps}gcc -o shop.o -c shop.c: Permission denied\n{steps}")
    assert "Permission denied" in shown and shown.count("-fsanitize") <= 3


def test_a_step_that_a_tool_always_names_stays_if_it_went_wrong():
    step = "  Getting requirements to build wheel: finished with status '{}'\n"
    fetches = "".join(f"Collecting {name}\n" for name in MANY)
    shown = view(fetches + step.format("done") + fetches + step.format("error") + fetches)
    assert "status 'error'" in shown and "status 'done'" not in shown


def test_a_failure_in_records_of_printed_lines_keeps_its_details():
    passes = [f"--- PASS: Test_{name} (0.00s)\n" for name in MANY]
    details = [f"        {sign} \tint({n}),\n" for n, sign in enumerate("  -+-+  ")]
    lines = [*passes, "    sort_test.go:15: \n", *details, "--- FAIL: TestSort (0s)\n"]
    shown = view("".join(json.dumps({"Action": "output", "Output": line}) + "\n" for line in lines + passes))
    assert all(f"int({n})" in shown for n in range(8))


def test_a_list_after_an_install_uses_the_budget_though_it_ends_like_a_log():
    install = "".join(f"[{n}/4] Resolving packages...\n" for n in range(1, 5)) + "Done in 6.23s.\n"
    listed = [f"├─ {name}-{kind}@1.{len(name)}.0\n" for name in MANY for kind in NAMES[:6]]
    text = f"{install}{''.join(listed)}Done in 0.25s.\n"
    shown = sift_text(text, command="yarn install && yarn list --depth=0").text
    assert len(listed) > sum(line in shown for line in listed) > len(listed) / 2


def test_a_request_with_an_arrow_is_no_diagnostic():
    requests = "".join(f"  <-- GET /{name}\n  --> GET /{name} 200 1ms 11b\n" for name in MANY)
    crash = "Error: ENOENT: no such file\n    at async audit (/srv/export.js:6:31)\n"
    assert "export.js:6:31" in view(f"{requests}  <-- GET /export\n{crash}")


def test_a_raise_keeps_its_condition_and_what_that_tests():
    source = "".join(f"        {name} = check(token)\n" for name in NAMES)
    report = (
        f"_____ test_age _____\n\n    def unsign(token):\n{source}"
        f"        age = signed - now()\n{source[:200]}\n        if age < 0:\n"
        ">           raise Expired(age)\nE           Expired: -1\n\ntimed.py:149: Expired\n"
    )
    shown = view(f"{PASSES}{report}===== 1 failed, 144 passed in 1.20s =====\n")
    assert "if age < 0:" in shown and "age = signed - now()" in shown and "voucher = check" not in shown


def test_a_failure_in_a_suite_with_no_name_keeps_its_message_and_numbered_diff():
    passes = "".join(f"    ✔ {name}\n" for name in MANY)
    diff = "".join(f"      {n} | <h{n}>foo</h{n}>\n" for n in range(1, 8))
    report = (
        f"  1) Marks\n       \n         line 7:\n\n      AssertionError: expected 'a' to equal 'b'\n{diff}"
    )
    shown = view(
        f"{passes}\n  144 passing (1s)\n  1 failing\n\n{report}      at Context.run (test/a.js:23:18)\n"
    )
    assert "expected 'a' to equal 'b'" in shown and diff in shown


def test_a_late_cause_stays_after_very_many_that_differ_in_a_value():
    def report(name, place, message):
        frames = f"tests/test_a.py:9: in test_{name}\n    load()\n{place}: in load\n    go()\n"
        return f"____ test_{name} ____\n{frames}E   {message}\n"

    alike = [report(name, "src/signer.py:256", f"BadSignature: '{name * 6}' does not match") for name in MANY]
    late = report("late", "src/encoding.py:35", "binascii.Error: Incorrect padding")
    names = "".join(f"FAILED tests/test_a.py::test_{name}\n" for name in [*MANY, "late"])
    alike.insert(90, late)
    text = f"{''.join(alike)}==== short test summary info ====\n{names}==== 145 failed in 2s ====\n"
    shown = sift_text(text, budget=3000).text
    assert "Incorrect padding" in shown and "src/encoding.py:35" in shown


def test_the_first_failure_keeps_a_long_message():
    roles = "".join(f'      {name}:\n      Name "{name.title()}":\n      <{name} />\n' for name in MANY[:20])
    report = (
        f"  ● signs up\n\n    Error: no such button. These exist:\n{roles}\n      at run (a.test.js:3:1)\n"
    )
    passes = "".join(f"    ✓ {name} (1 ms)\n" for name in MANY)
    assert roles in view(f"FAIL a.test.js\n{passes}\n{report}\nTests: 1 failed, 144 passed\n")


def test_a_trace_of_go_loses_the_words_of_its_arguments():
    call = "shop.(*Cart).add(0xd84214be148, {0x0, 0x0}, {0x5e6ea0?, 0xd8421541c20?, 0x15?})"
    crash = f"panic: no such item\n\ngoroutine 3 [running]:\n{call}\n\t/srv/shop/cart.go:37 +0x13\nFAIL\n"
    shown = view("".join(f"--- PASS: Test_{name} (0.00s)\n" for name in MANY) + crash)
    assert "shop.(*Cart).add([... 61 chars])\n\t/srv/shop/cart.go:37" in shown


def test_when_room_is_short_a_diff_keeps_what_differs():
    same = "".join(f'        "{name}": 1,\n' for name in NAMES[:5])
    reports = [
        f"  ● parses {name}\n\n    expect(received).toEqual(expected)\n\n    - Expected  - 1\n"
        f'    + Received  + 1\n\n      Object {{\n{same}    -   "value": "{name}",\n'
        f'    +   "value": "{name}s",\n      }}\n\n      at run (a.test.js:3:1)\n\n'
        for name in MANY[:30]
    ]
    shown = sift_text(f"FAIL a.test.js\n{''.join(reports)}Tests: 30 failed, 30 total\n", budget=2000).text
    assert shown.count("expect(received)") == shown.count('+   "value"') > 10


def test_a_suite_that_is_named_for_an_error_is_none():
    passes = "".join(f"    ✔ should have a {name}\n" for name in MANY[:40])
    shown = view(f"  parser\n{passes}\n  createError(status)\n{passes}\n  80 passing (9ms)\n")
    assert "createError" not in shown


def test_make_is_known_by_the_folder_that_it_enters():
    links = "".join(f"ln -s -f shop.3 /usr/share/man/man3/{name}.3\n" for name in MANY)
    log = f"make[1]: Entering directory '/srv/shop'\n# TOTAL: 6\n# PASS:  6\n{links}"
    assert view(log).count("ln -s") < 10


def test_each_exception_of_a_group_keeps_its_message_and_its_place():
    errors = []
    for source in ("{}['kwh']", "__import__('json').loads('')", "1 / 0"):
        try:
            exec(compile(source, f"/srv/shop/step{len(errors)}.py", "exec"))
        except Exception as error:
            errors.append(error)
    try:
        raise ExceptionGroup("while polling", errors)
    except ExceptionGroup:
        trace = traceback.format_exc()
    shown = view("".join(f"2024-05-01 10:00:00 INFO read meter {n}\n" for n in range(300)) + trace)
    wanted = ["ExceptionGroup: while polling", "KeyError: 'kwh'", "JSONDecodeError: Expecting value"]
    assert all(text in shown for text in [*wanted, "step0.py", "step1.py", "step2.py"])


def test_of_many_threads_that_wait_alike_a_few_stay():
    dump = "".join(
        f"goroutine {n} [chan receive]:\ntesting.(*T).Parallel(0xc0)\n\t/go/src/testing/testing.go:18 +0x2\n"
        f"shop.Test_{name}(0xc0)\n\t/srv/shop/{name}_test.go:{n} +0x2a\n\n"
        for n, name in enumerate(MANY[:60], 1)
    )
    busy = "goroutine 99 [runnable]:\nshop.skipSpace(...)\n\t/srv/shop/lexer.go:157\n"
    shown = view(f"=== RUN   TestLexer\npanic: test timed out after 4s\n\n{dump}{busy}FAIL\tshop\t4.048s\n")
    assert "/srv/shop/lexer.go:157" in shown and 0 < shown.count("_test.go") <= 10


def test_the_probe_that_ended_a_configure_run_stays_in_its_printed_log():
    error = "configure: error: C compiler cannot create executables\n"
    checks = "".join(f"checking for {name}... yes\n" for name in MANY)
    cause = "cc1: error: bad value 'znver9' for '-march=' switch\n"
    probe = f"configure:3636: gcc -march=znver9 conftest.c >&5\n{cause}configure:3640: $? = 1\n"
    log = f"{checks}{error}{checks}configure:3614: checking whether the C compiler works\n{probe}"
    assert cause in view(f"{log}configure:3680: result: no\n{error}{checks}configure: exit 77\n")


@pytest.mark.parametrize(
    ("printed", "seen"), [("true\b", "true"), ("10%\b\b\b99%\b\b\b", "99%"), ("_\bt_\bo", "to")]
)
def test_a_backspace_erases_only_what_is_printed_over(printed, seen):
    assert f"expected {seen}\n" in view(f"{PASSES}error: expected {printed}\n{GREEN}")


def test_tap_that_a_runner_quotes_in_comments_keeps_its_failure():
    passes = "".join(f"# \\# Subtest: {name}\n#     ok 1 - is equal\n# ok 1 - {name}\n" for name in MANY[:60])
    failure = "# \\# Subtest: sets it\n#     not ok 1 - is equal\n#       ---\n#       line: 1153\n"
    failure += "#       ...\n# not ok 61 - sets it\n"
    shown = view(f"TAP version 13\n# TAP version 13\n{passes}{failure}{passes}# Subtest: a.js\n# fail 1\n")
    assert "line: 1153" in shown and "not ok 61 - sets it" in shown and "120 passed" in shown


def test_a_warning_about_another_file_stays():
    rendered = "".join(f"2026-05-04 09:00:01 INFO rendered page {number}\n" for number in range(150))
    skipped = [f"2026-05-04 09:00:02 WARNING skipping docs/{name}.md: not UTF-8\n" for name in NAMES[:2]]
    shown = view(rendered + skipped[0] + rendered + skipped[1] + rendered)
    assert all(line in shown for line in skipped)


def test_a_check_that_fails_in_other_words_stays_among_its_cases():
    cases = "".join(f"    fee_test.go:14: fee({n}) = {n * 3}, want {n * 2}\n" for n in range(1, 80))
    odd = "    fee_test.go:14: fee(80) gave no tariff\n"
    shown = view(f"--- FAIL: TestFee (0.00s)\n{cases}{odd}FAIL\nFAIL\tshop\t0.01s\n")
    assert "fee(4) = 12" in shown and odd in shown
    assert "75 other errors at fee_test.go:14" in shown


def test_a_green_make_names_the_shared_library_that_it_linked():
    steps = "".join(f"cc -o lib/{name}.o -c -O2 -I. lib/{name}.c\n" for name in MANY[:40])
    assert "-o libshop.so.1 " in view(f"{steps}cc -o libshop.so.1 -I. -shared lib/*.o\n{steps}")


def test_a_member_of_a_printed_object_is_no_error():
    members = [f"  {name}: undefined,\n  error: [Function: error],\n" for name in MANY]
    shown = view(f"{PASSES}{{\n{''.join(members)}}}\n{PASSES}{GREEN}")
    assert "possible error" not in shown and "repeated error" not in shown


def test_in_a_pipe_apt_names_the_packages_that_were_asked_for():
    def listed(names):
        return "".join(f"  {' '.join(names[at : at + 4])}\n" for at in range(0, len(names), 4))

    extra = [f"lib{name}" for name in MANY[:60]]
    text = f"The following additional packages will be installed:\n{listed(extra)}"
    text += f"The following NEW packages will be installed:\n{listed([*extra, 'shop'])}"
    text += "0 upgraded, 61 newly installed, 0 to remove and 0 not upgraded.\n"
    text += "".join(f"Setting up {name} (1.2-1) ...\n" for name in [*extra[:30], "shop", *extra[30:]])
    shown = view(text)
    assert "Setting up shop (1.2-1)" in shown and "61 newly installed" in shown
    assert extra[15] not in shown
