"""Noise that is known by its shape or its place, and findings in tables."""

import re

import pytest
from support import passes, view

from sift_cli import sift_text

NAMES = "basket voucher parcel courier depot pallet manifest customs tariff route invoice ledger".split()
MANY = [f"{first}-{second}" for first in NAMES for second in NAMES[:8]]


@pytest.mark.parametrize(
    ("command", "shape"),
    [
        ("apt-get install x", "Conf lib{} (1.2-3 Debian:12/stable [amd64])"),
        ("vite build", "dist/assets/{}.js     0.12 kB │ gzip: 0.13 kB"),
        ("npm run build", "src/{}.ts → dist...\ncreated dist in 12ms"),
        ("composer update", "  - Locking acme/{} (v1.2.0)"),
        ("npm run build", "src/{0}.js -> lib/{0}.js"),
        ("make", "mv -f .deps/{0}.Tpo .deps/{0}.Po"),
        ("rake test", "ShopTest#test_{} = 0.00 s = ."),
        ("python app.py", "[I 270104 18:25:01 web:2595] 200 GET /{} (127.0.0.1) 0.58ms"),
        ("./unit -s", "{}.cpp:5: SUCCESS: CHECK( size >= 0 ) is correct!"),
        ("go test -v", "=== RUN   Test{0}Error\n--- PASS: Test{0}Error (0.00s)"),
    ],
)
def test_routine_goes_but_not_a_line_that_says_more(command, shape):
    lines = [shape.format(name) for name in MANY]
    lines[40] += " but the disk failed"
    text = "\n".join(lines) + "\n"
    view = sift_text(text, command=command).text
    assert "but the disk failed" in view
    assert len(view) < len(text) / 4


def test_what_passing_tests_log_stays_only_where_it_may_be_the_point():
    logged = "".join(f"    fee_test.go:9: the {name} is ready\n" for name in MANY)
    text = f"=== RUN   TestFee\n{logged}--- PASS: TestFee (0.01s)\nPASS\nok  \tshop\t0.1s\n"
    assert MANY[50] in sift_text(text, command="go test -v").text
    piped = sift_text(text).text
    assert MANY[50] not in piped and "PASS: TestFee" in piped


def test_a_failed_file_does_not_keep_its_passes():
    passes = "".join(f"    ✓ rejects a bad {name} (1 ms)\n" for name in MANY)
    report = "  ● error handling › retries\n\n    Expected: 2\n\n      at run (a.test.js:3:1)\n"
    text = (
        f"FAIL a.test.js\n  error handling\n{passes}    ✕ retries\n\n{report}\nTests: 1 failed, 96 passed\n"
    )
    view = sift_text(text).text
    assert "Expected: 2" in view and "96 passed" in view and MANY[2] not in view


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("", "{file}: line {n}, col 4, Missing a semicolon at the end."),
        ("\nFILE: {file}\n-----\n", " {n} | ERROR | [x] Missing a semicolon\n    |       |     at the end."),
        ("== [{file}] FAIL\n", "L:  {n} | P:   4 | CV06 | Missing a semicolon\n            | at the end."),
        (" ---- ----\n  Line   {file}\n ---- ----\n", "  {n}     Missing a semicolon\n         at the end."),
    ],
)
def test_findings_in_tables_are_grouped(heading, row):
    files = [f"{name}.src" for name in NAMES[:4]]
    text = "".join(
        heading.format(file=file) + "".join(row.format(file=file, n=n) + "\n" for n in range(10, 40))
        for file in files
    )
    view = sift_text(text, type="log").text
    assert "120 findings" in view and view.count("Missing a semicolon at the end.") == 1
    assert all(f"{file}:10" in view for file in files[1:])


PASSES = "".join(f"t.py::test_{n} PASSED\n" for n in range(200))
TRACE = 'Traceback (most recent call last):\n  File "a.py", line 3, in {}\n    x()\nKeyError: 7\n'
DOTS = ("." * 70 + "\n") * 40
TIMES = "".join(f"2026-05-01T00:00:00Z INFO request done in {n % 90} ms ok\n" for n in range(200))


@pytest.mark.parametrize(
    ("around", "odd"),
    [
        (PASSES, "t.py::test_fee XPASS (bug 4)\n"),
        (PASSES + TRACE.format("load") * 7, TRACE.format("save")),
        (DOTS, "." * 30 + "F" + "." * 39 + "\n"),
        (TIMES, "2026-05-01T00:00:00Z INFO request done in 98000 ms ok\n"),
    ],
    ids=["an unexpected pass", "raised elsewhere", "a failed dot", "a slow request"],
)
def test_what_only_looks_like_its_neighbours_stays(around, odd):
    view = sift_text(around + odd + around + "Killed\n", type="log").text
    assert odd in view and len(view) < len(around)


def test_events_of_many_kinds_are_a_log_and_a_ledger_is_not():
    events = [
        "new connection from {}",
        "client {} subscribed",
        "sending a reply to {}",
        "session of {} ended",
    ]
    stamped = [f"{1799086000 + at}: {event.format(at)}" for at in range(80) for event in events]
    stamped[200] = "1799086050: reloading the access list"
    view = sift_text("\n".join(stamped[:300]) + "\n").text
    assert "reloading the access list" in view
    assert view.count("subscribed") < 5
    ledger = "".join(
        f"2027-01-02 09:{at % 60:02}:00 paid to {name} {at * 37 % 900}.50\n" for at, name in enumerate(MANY)
    )
    assert sift_text(ledger).text == ledger


def test_a_green_build_says_what_it_made():
    steps = [f"adding 'shop/{name}.py'" for name in MANY]
    steps[40] = "creating 'dist/shop-1.2-py3-none-any.whl' and adding 'build/wheel' to it"
    steps[:8] = [f"creating build/{name}" for name in NAMES[:8]]
    view = sift_text("\n".join([*steps, *steps[41:], "Successfully built shop"]) + "\n").text
    assert "dist/shop-1.2-py3-none-any.whl" in view
    assert view.count("adding") < 10


def test_a_pass_that_prints_before_its_verdict_is_no_failure():
    passes = [f"test_{name} (shop.Cart.test_{name}) ... caught NameError in {name}\nok" for name in MANY]
    failure = "test_tax (shop.Cart.test_tax) ... rate for CH is 0\nFAIL"
    view = sift_text(
        "\n".join([*passes[:50], failure, *passes[50:], "Ran 97 tests in 0.1s", "FAILED (failures=1)"])
    ).text
    assert "rate for CH is 0" in view
    assert view.count("NameError") < 20


def test_a_merge_counts_its_files_but_names_what_it_deleted():
    stats = [f" src/{name}.py | {len(name)} ++--" for name in MANY]
    head = ["Updating 24863e6..c4149f1", "Fast-forward", " package-lock.json | 90 ++--"]
    tail = [" 97 files changed, 386 insertions(+), 249 deletions(-)", " delete mode 100644 src/old.py"]
    view = sift_text("\n".join([*head, *stats, *tail]) + "\n", command="git pull").text
    assert "96 changed files" in view and "package-lock.json" in view and "src/old.py" in view


def test_an_install_keeps_the_packages_that_were_named_or_replaced():
    lines = ["Installed 97 packages in 1.2s", *[f" + {name}==1.2.3" for name in MANY]]
    lines[30:30] = [" - urllib3==1.26.0", " + urllib3==2.2.1"]
    view = sift_text("\n".join(lines) + "\n", command="uv add 'depot-parcel>=1'").text
    assert "+ depot-parcel==1.2.3" in view and "- urllib3==1.26.0\n + urllib3==2.2.1" in view
    assert view.count("==") < 15


def test_a_linkers_mangled_section_goes_and_its_message_stays():
    error = "/usr/bin/ld: a.o: in function `Shop::{0}()':\n"
    error += "a.cpp:(.text._ZN4Shop{1}[_ZN4Shop{1}]+0x1c): undefined reference to `Db::{0}()'\n"
    text = "".join(
        error.format(name, f"9{name}EvSt7__cxx1112basic_stringIcSt11char_traitsIcE") for name in NAMES * 2
    )
    view = sift_text(text + "collect2: error: ld returned 1 exit status\n").text
    assert all(f"undefined reference to `Db::{name}()'" in view for name in NAMES)
    assert "char_traits" not in view


def test_a_cross_deep_in_a_tree_is_no_excerpt():
    lines = [f"Progress: resolved {count}, reused 0, downloaded {count}, added 0" for count in range(90)]
    for name in NAMES:
        lines += [f"├─┬ {name} 9.4.3", f"│ └── ✕ unmet peer {name}-core@^7.1.0: found 6.6.7"]
    view = sift_text("\n".join([*lines, "Done in 25.4s"]) + "\n", type="log").text
    assert all(f"unmet peer {name}-core@^7.1.0" in view for name in NAMES)
    assert view.count("Progress") < 5


@pytest.mark.parametrize(
    ("header", "row", "verdict"),
    [
        (
            "Name      Stmts   Miss  Cover",
            "src/{}.py     27      3    {}%",
            "FAIL Required test coverage of 100% not reached. Total coverage: 95.17%",
        ),
        (
            "File      | % Stmts | % Branch | % Funcs | % Lines |",
            " {}.js |     100 |      {} |     100 |     100 |",
            "ERROR: Coverage for branches (95.17%) does not meet global threshold (100%)",
        ),
    ],
)
def test_a_run_that_fails_for_its_coverage_keeps_the_files_that_fall_short(header, row, verdict):
    lines = [f"tests/test_shop.py::test_{name} PASSED" for name in MANY] + [header]
    short = MANY[10:70:9]
    lines += [row.format(name, 85 if name in short else 100) for name in MANY]
    view = sift_text("\n".join([*lines, verdict, "96 passed in 5.36s"]) + "\n").text
    assert header in view and all(row.format(name, 85) in view for name in short)
    assert sum(row.format(name, 100) in view for name in MANY) < 20


def test_a_builds_output_is_never_taken_for_search_results():
    text = "".join(f"src/{name}.c:{row}:compiled in {row} passes\n" for row, name in enumerate(MANY, 1))
    assert sift_text(text).type == "search"
    assert sift_text(text, command="make").type == "log"


def test_a_linkers_errors_are_grouped_with_and_without_its_name_before_them():
    lines = []
    for row, name in enumerate(NAMES, 1):
        lines += [
            f"/usr/bin/ld: build/cart.c.o: in function `add_{name}':",
            f"src/cart.c:{row}0: undefined reference to `db_open_{name}'",
            f"/usr/bin/ld: src/cart.c:{row}5: undefined reference to `db_close_{name}'",
        ]
    view = sift_text("\n".join([*lines, "collect2: error: ld returned 1 exit status"]) + "\n").text
    assert "24 findings" in view and view.count("undefined reference") < 4
    assert all(f"db_open_{name}" in view and f"db_close_{name}" in view for name in NAMES)


def test_a_failed_check_keeps_the_line_that_sets_what_it_checks():
    lines = [" RUN  v3.2.7 /shop", *[f" ✓ src/shop.test.ts > {name} 1ms" for name in MANY]]
    lines += [
        " FAIL  src/shop.test.ts > accepts a voucher",
        "AssertionError: expected false to be truthy",
        " ❯ src/shop.test.ts:16:19",
        "     13|   const unused = loadEveryVoucherThatTheShopHasEverIssued(database, { expired: true })",
        "     14|   it('accepts a voucher that has not yet expired, whoever it was issued to', () => {",
        "     15|     const valid = isValid('SPRING')",
        "     16|     expect(valid).toBeTruthy()",
        "       |                   ^",
        " Test Files  1 failed (1)",
    ]
    view = sift_text("\n".join(lines) + "\n").text
    assert "isValid('SPRING')" in view and "unused" not in view


def test_a_green_build_keeps_a_librarys_warning_about_the_project():
    lines = ["WARNING: Location 'wheels' is ignored: it is neither a file nor a directory."]
    lines += [f"copying shop/{name}.py -> build/lib/shop" for name in MANY]
    lines[40:40] = ["/env/site-packages/setuptools/dist.py:318: UserWarning: Unknown option: 'test_suite'"]
    lines[60:60] = ["/env/site-packages/setuptools/dist.py:765: UserWarning: Classifiers are deprecated."]
    view = sift_text("\n".join([*lines, "Successfully built shop"]) + "\n", type="log").text
    assert "'test_suite'" in view and "Classifiers are deprecated" in view
    assert view.count("copying") < 10


def test_what_tox_does_to_set_up_goes_and_the_command_that_it_runs_stays():
    hooks = ["_optional_hooks", "get_requires_for_build_sdist", "build_sdist", "_exit"]
    call = "python /home/dev/venv/site-packages/pyproject_api/_backend.py True flit_core.buildapi"
    set_up = "".join(
        f".pkg: {hook}> {call}\n.pkg: exit None (0.20 seconds) /home/dev> {call}\n" for hook in hooks
    )
    run = "py311: commands[0]> python -m unittest\n" + "." * 119 + "\nRan 119 tests in 0.196s\n\nOK\n"
    shown = view(
        f"py311: install_deps> pip install six\n{set_up * 3}{run}  congratulations :) (9.81 seconds)\n"
    )
    assert "python -m unittest" in shown and "Ran 119 tests" in shown and "_backend.py" not in shown


def test_a_green_bundle_names_its_assets_and_its_counts_are_no_commands():
    steps = "".join(f"<s> [webpack.Progress] {n // 3}% building {n}/240 modules\n" for n in range(240))
    asset = "asset main.js 64.6 KiB [emitted] [minimized] (name: main)\n"
    names = "Compilation Flags ChunkGraph FileSystem Resolver Cache Splitter Mangler Hasher Emitter".split()
    logs = "".join(
        f"LOG from webpack.{name}\n    {name} took its turn and was done\n+ 24 hidden lines\n"
        for name in names
    )
    shown = view(steps + asset + logs * 3 + "webpack 5.94.0 compiled successfully in 3071 ms\n", "--explain")
    assert re.search(r"what was made +\d+ \+ asset main.js", shown) and "a command" not in shown


def test_a_leak_keeps_the_frames_below_its_allocators():
    wrappers = ["malloc (vg_replace_malloc.c:381)", "xalloc (mem.c:23)", "grow (buf.c:57)", "put (buf.c:112)"]

    def leak(size, callers):
        frames = "".join(
            f"==7==    {'by' if at else 'at'} 0x1193{at:02}: {frame}\n" for at, frame in enumerate(callers)
        )
        return f"==7== {size} bytes in 1 blocks are definitely lost in loss record 1 of 2\n{frames}==7== \n"

    def callers(name):
        return [f"{step}_{name} ({name}.c:{at * 50 + 9})" for at, step in enumerate(NAMES[:7])]

    leaks = [leak(16 * at + 16, wrappers + callers(name)) for at, name in enumerate(NAMES[:4])]
    shown = view("".join(leaks) + passes(200) + "==7== ERROR SUMMARY: 4 errors\n")
    assert all(callers(name)[2] in shown for name in NAMES[:4])


def test_the_packages_that_an_install_lists_stay_where_no_command_says_which_were_asked_for():
    downloads = "".join(f"Downloading {name} (1.2MiB)\n" for name in MANY * 3)
    listed = "".join(f" + {name}==1.{at}.0\n" for at, name in enumerate(MANY))
    assert listed in view(
        f"Resolved 96 packages in 1.00s\n{downloads}Installed 96 packages in 1.22s\n{listed}"
    )


def test_a_tree_of_packages_after_an_install_keeps_its_first_level():
    needs = "".join(f"│  ├─ {name}@^2.0.0\n" for name in NAMES)
    tree = "".join(f"├─ {name}@1.{at}.0\n{needs}" for at, name in enumerate(MANY[:40]))
    shown = view(
        f"yarn install v1.22.22\nsuccess Saved lockfile.\nyarn list v1.22.22\n{tree}Done in 0.78s.\n"
    )
    assert all(f"├─ {name}@1." in shown for name in MANY[:40]) and shown.count("^2.0.0") < 5


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"  {name}:\n    can pick\n      ✔ by index\n" for name in MANY),
        "".join(f"[loading /modules/{name}/module-info.class]\n" for name in MANY),
    ],
    ids=["nested suites", "bracketed steps"],
)
def test_a_log_that_opens_like_settings_is_a_log(text, tmp_path):
    assert sift_text(text, stash_dir=tmp_path).type == "log"


def test_the_few_lines_that_a_failing_test_printed_stay_before_its_debug_log():
    printed = "row 0 ('id', 'time', 'height', 'weight') is not ('id', 'time', 'height', 'time')\n"
    logged = "".join(
        f"DEBUG    shop.{name}:sorts.py:285 iterate over the {name} without a cache\n" for name in MANY
    )
    report = f"{'_' * 20} test_join {'_' * 20}\n>       assert same\nE       assert False\n\n"
    report += (
        f"{'-' * 20} Captured stderr call {'-' * 20}\n{printed}{'-' * 20} Captured log call {'-' * 20}\n"
    )
    shown = view(report + logged + "=== 1 failed, 200 passed in 0.31s ===\n")
    assert printed in shown and shown.count("DEBUG") <= 2
