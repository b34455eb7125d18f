"""Findings grouped by rule. The layout for each tool is in fixtures/findings."""

import random
import re

import pytest
from recorded import cases
from support import FIXTURES, passes, view

from sift_cli.core.tokens import estimate

NAMES = "total limit rest spare offset margin width depth height weight volume price".split()
MESSAGES = [
    "error: Name '{}' is not bound  [unbound]",
    "warning: Argument '{}' is never read  [unread]",
    "warning: Line is too long  [long-line]",
]


def made_up(count, seed=0):
    """The findings of a tool that sift has never seen: a path, a position and a message each."""
    rng = random.Random(seed)
    return [
        (f"lib/yard/{NAMES[n * 12 // count]}.zz", f":{n + 1}:{rng.randrange(1, 60)}", message.format(name))
        for n in range(count)
        for message, name in [(rng.choice(MESSAGES), rng.choice(NAMES))]
    ]


def printed(findings):
    return "".join(f"{path}{position}: {message}\n" for path, position, message in findings)


def read_back(shown):
    """What a reader takes from the view, by the manual's rules: a path, a line and a message each."""
    found, folder = [], re.search(r"short paths are in (\S+?)[;\]]", shown)
    for line in shown.splitlines():
        if example := re.fullmatch(r"(\S+?):(\d+):\d+: (.*)", line):
            found.append(example.groups())
            message, own_word = example[3], None
        elif places := re.fullmatch(r" +(?:\d+ more(?: at|, in place of (\S+):))?(.*)", line):
            own_word = places[1] or own_word
            for entry in places[2].strip().split(", "):
                named, positions, word = re.fullmatch(r"([^:]*)([:\d ]+?)(?: ('\w+'))?", entry).groups()
                if named:
                    path = named if "/" in named else folder[1] + named
                text = message.replace(own_word, word) if word else message
                found += [(path, position.split(":")[1], text) for position in positions.split()]
    return found


def by_line(findings):
    return [(path, position.split(":")[1], message) for path, position, message in findings]


@pytest.mark.parametrize("count", [90, 300, 800])
def test_every_finding_can_be_read_back(count):
    findings = made_up(count, seed=count)
    shown = view(printed(findings))
    assert sorted(read_back(shown)) == sorted(by_line(findings))
    assert shown.rindex("error: ") < shown.index("warning: ")


@pytest.mark.parametrize("case", cases("findings"), ids=lambda case: case.name)
def test_each_tool_takes_under_half_of_its_tokens_with_no_finding_left_out(case):
    shown = case.expected.read_text("utf-8")
    assert "grouped by message" in shown and not re.search(r"findings? omitted", shown)
    assert estimate(shown) < estimate(case.file.read_text("utf-8")) * 0.5


def test_past_the_budget_errors_come_first_and_the_rest_is_counted():
    findings = made_up(1500)
    shown = view(printed(findings) + "1500 problems\n", "-b", "6500")
    listed = read_back(shown)
    errors = [each for each in findings if each[2].startswith("error")]
    assert set(by_line(errors)) <= set(listed) < set(by_line(findings))
    assert len(listed) + sum(map(int, re.findall(r"(\d+) more findings? omitted", shown))) == 1500
    assert "1500 problems" in shown


def test_a_finding_that_is_asked_for_stays_whole():
    findings = made_up(200)
    assert printed(findings[150:151]) in view(printed(findings), "--keep", ":151:")
    assert printed(findings[150:151]) in view(printed(findings), "-q", "".join(findings[150][:2]))


def test_the_log_around_findings_keeps_its_crash():
    crash = 'Traceback (most recent call last):\n  File "lint.py", line 9, in main\nMemoryError: no room\n'
    shown = view("$ lint\n" + passes(20) + printed(made_up(3000)) + crash + "done\n", "-b", "1500")
    assert crash in shown and "grouped by message" in shown


def test_a_flood_of_tap_failures_never_crowds_out_the_crash():
    shown = view((FIXTURES / "findings" / "perl-tap.log").read_bytes(), "-b", "400")
    assert 'Can\'t locate object method "reload"' in shown and "not ok 1 - prices zone 1" in shown


def test_hits_are_no_findings():
    hits = "".join(f"lib/{NAMES[n % 12]}.py:{n}:    error = check({n}, limit) (again)\n" for n in range(300))
    assert "grouped by" not in view(hits, "-t", "log")


def test_since_shows_only_the_new_finding_although_all_have_moved(tmp_path):
    findings = made_up(120)
    (tmp_path / "before").write_text(printed(findings))
    moved = [(path, f":{n + 7}:1", message) for n, (path, _, message) in enumerate(findings)]
    new = ("lib/yard/depth.zz", ":3:1", "warning: Argument 'colour' is never read  [unread]")
    shown = view(printed([*moved[:60], new, *moved[60:]]), "--since", tmp_path / "before")
    assert printed([new]) in shown and shown.count(".zz:") < 120 + 10 and printed(moved[30:31]) not in shown


@pytest.mark.parametrize("prefix", ["#12 4.07 ", "web:lint: ", "packages/web build: ", "My Files/"])
def test_findings_behind_a_prefix_are_grouped(prefix):
    lines = printed(made_up(200)).splitlines(keepends=True)
    shown = view("".join(prefix + line for line in lines), "-t", "log")
    assert "200 findings" in shown and prefix.removeprefix("#12 4.07 ") + lines[0] in shown


def test_a_program_that_logs_its_own_places_has_no_findings():
    lines = [f"pool.go:{40 + n % 3}: lent slot {n} to {NAMES[n % 12]}\n" for n in range(300)]
    assert "grouped by" not in view("".join(lines), "-t", "log")


@pytest.mark.parametrize(
    "shape",
    [
        "{path}: {message} at line {line}, column 3.  (Severity: 4)",
        "Warning 7 in {path} line {line}: {message}",
        "{path}:{line}      UnusedValue      {message}",
        "[warn] {path}:{line}:3: {message}\n[warn]   let x = 1\n[warn]       ^",
        "{count}. WARNING in {path} (at line {line})\n\tlet x = 1\n\t    ^\n{message}\n----------",
        ">> Issue: [B101] {message}\n   Severity: Low\n   Location: {path}:{line}:3\n{line}\tlet x = 1\n",
        "unused-value: {message}\n{path}:{line}:3\n",
        'File "{path}", line {line}, characters 4-5:\n{line} | let x\n      ^\nWarning 26: {message}',
        "\nIn deploy line {line}:\ncd $dir\n   ^--^ SC2086 (info): {message}\n",
        "deploy:{line}:3: warning: {message}",
        "line {line} column 3 - Warning: {message}",
    ],
)
def test_a_place_is_read_wherever_it_stands(shape):
    message = "The value that is given here is never read again"
    rows = [shape.format(path="lib/yard.zz", line=n + 100, count=n + 1, message=message) for n in range(40)]
    shown = view("\n".join(rows) + "\n", "-t", "log")
    assert "40 findings" in shown and shown.count(message) == 1
    assert all(f":{n + 100}" in shown for n in range(1, 40))


def test_another_tools_last_word_is_not_dropped_as_a_note():
    finding = "lib/yard.zz:{}:1: warning: This value is never read\n  It was set in {}\n"
    findings = "".join(finding.format(n + 1, " and ".join(NAMES[n % 7 : 8 + n % 5])) for n in range(90))
    shown = view(findings + "    ELIFECYCLE  Command failed with exit code 2.\n")
    assert "with other notes" in shown and "Command failed with exit code 2." in shown


def test_a_list_keeps_its_file_after_a_message_of_two_lines():
    rows = [f"  {n + 1}:4  warning  This word adds nothing to the sentence  plain-words" for n in range(60)]
    rows[20] = '  21:4  warning  "of\ncourse" adds nothing to the sentence  plain-words'
    shown = view("\n".join(["/home/dev/My Notes/docs/guide.md", *rows, "", "60 problems\n"]))
    assert "60 findings" in shown and '"of course" adds nothing' in shown


def test_a_list_under_a_finding_is_a_note_and_no_excerpt():
    finding = "lib/yard.zz:{}:1: error: These fields of '{}' are missing\n  - weight\n  - {}\n"
    findings = [finding.format(n + 1, NAMES[n // 20], NAMES[n // 20 + 5]) for n in range(60)]
    shown = view("".join(findings), "--command", "make check")
    assert "60 findings" in shown and all(findings[n] in shown for n in (0, 20, 40))


def test_errors_under_a_level_and_a_place_are_grouped():
    message = "export 'default' (imported as 'toInteger') was not found in './toInteger.js'"
    errors = [f"ERROR in ./src/{name}.js 17:10-19\n{message}\n @ ./src/index.js 7:0-44\n\n" for name in NAMES]
    shown = view("".join(errors) + f"webpack 5.1.0 compiled with {len(NAMES)} errors in 11 ms\n")
    assert shown.count(message) == 1 and all(f"src/{name}.js 17" in shown for name in NAMES)


def test_a_grouped_tap_failure_has_its_tests_name_and_its_place_once():
    report = """# {name}
ok {n}0 should be truthy
not ok {n}1 should be equal
  ---
    operator: equal
    expected: '{name}'
    actual:   undefined
    at: Test.<anonymous> (/app/test/{name}.js:7:4)
    stack: |-
      Error: should be equal
          at Test.assert (/app/node_modules/tape/lib/test.js:312:48)
          at Test.<anonymous> (/app/test/{name}.js:7:4)
  ...
"""
    reports = [report.format(name=name, n=n) for n, name in enumerate(NAMES, 1)]
    shown = view("TAP version 13\n" + "".join(reports) + "1..24\n# tests 24\n# pass  12\n# fail  12\n")
    assert f"# {NAMES[0]}\nnot ok 11 should be equal\n" in shown
    assert shown.count(f"/app/test/{NAMES[0]}.js:7:4") == 1 and "stack:" not in shown


def test_a_message_that_wraps_after_a_colon_stays_in_one_piece():
    wrapped = 'error: Need type annotation for "rows" (hint:\n"rows: list[<type>] = ...")  [var-annotated]'
    excerpt = "    rows = []\n    ^~~~\n"
    text = "".join(f"shop/{name}.py:{n}: {wrapped}\n{excerpt}" for n, name in enumerate(NAMES * 4, 1))
    shown = view(text)
    assert "grouped by message" in shown
    assert shown.count('"rows: list[<type>] = ...")') == shown.count("(hint:") == 1


def test_a_runners_dots_are_no_part_of_a_path():
    dots = ["..FF...", ".", "F", "..F."] * 10
    text = "".join(
        f"{mark}/srv/shop/{NAMES[n % 12]}.py:{n}: DeprecationWarning: Cart is old\n  cart = Cart({n})\n"
        for n, mark in enumerate(dots, 1)
    )
    shown = view(text + "Ran 130 tests in 0.2s\n\nFAILED (failures=40)\n")
    assert "omitted" in shown and not re.search(r"(?<!/)srv/shop", shown)


@pytest.mark.parametrize(("ruler", "tokens"), [("⎯", 120), ("░", 40), ("✓", 40), ("─", 3), ("━", 5)])
def test_a_run_of_symbols_is_estimated_near_its_real_count(ruler, tokens):
    assert tokens * 0.8 <= estimate(ruler * 40) <= tokens * 1.6 + 2


def test_a_long_list_of_long_names_shares_its_sentence():
    names = [
        f"yard.loading.{first.upper()}_OF_{second.upper()}_PER_PALLET"
        for first in NAMES
        for second in NAMES[:5]
    ]
    findings = [
        ("lib/yard/__init__.zz", f":{n + 1}:1", f"F401 '{name}' unused") for n, name in enumerate(names)
    ]
    shown = view(printed(findings))
    assert all(name in shown for name in names) and shown.count("F401") < 4


def test_a_few_errors_among_many_warnings_keep_their_whole_paths():
    warnings = [(f"warehouse/yard/{NAMES[n % 12]}.zz", f":{n + 1}:4", MESSAGES[2]) for n in range(90)]
    errors = [(f"warehouse/yard/{name}.zz", ":500:9", MESSAGES[0].format("total")) for name in NAMES[:3]]
    shown = view(printed(sorted(warnings + errors)))
    assert "short paths are in warehouse/yard/" in shown
    assert all(path + position in shown for path, position, _ in errors)
