import difflib
import random
import re
import subprocess

import pytest
from support import FIXTURES, gaps, key_of, passes, sift, view

from sift_cli import sift_text

SHOW = (FIXTURES / "diff" / "git-show.diff").read_text()
HEADING = re.compile(r"^diff (\S+) \(\+(\d+) -(\d+)", re.MULTILINE)


def change(path, old, new):
    lines = difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return f"diff --git a/{path} b/{path}\nindex 1a2b3c4..5d6e7f8 100644\n" + "\n".join(lines) + "\n"


def edit(path, count=1):
    """A diff of `count` hunks, each of which replaces one line."""
    old = [f"setting_{n} = look_up(configuration, {n})" for n in range(count * 10)]
    new = [line.replace("look_up", "fetch") if n % 10 == 5 else line for n, line in enumerate(old)]
    return change(path, old, new)


PADDING = "".join(edit(f"pad/file_{n}.py", 2) for n in range(6))


@pytest.mark.parametrize("name", ["git-show.diff", "git-log-patch.diff", "npm-update.diff"])
def test_counts_are_those_of_git(name, tmp_path):
    data = (FIXTURES / "diff" / name).read_bytes()
    stat = subprocess.run(["git", "apply", "--numstat"], input=data, capture_output=True, cwd=tmp_path)
    rows = [line.split("\t") for line in stat.stdout.decode().splitlines() if line[0] != "-"]
    assert rows
    assert HEADING.findall(view(data)) == [(path, added, removed) for added, removed, path in rows]


def test_renames_modes_binaries_and_the_message_stay():
    text = view(SHOW)
    assert "diff shop/api/offers.py (+0 -0, renamed from shop/api/quotes.py)" in text
    assert "diff run.sh (+0 -0, mode 100644 → 100755)" in text
    assert "diff assets/logo.png (binary)" in text
    assert "diff shop/api/returns.py (+0 -17, deleted)" in text
    assert "    Gross prices were taxed twice." in text


def test_a_line_that_looks_like_a_diagnostic_keeps_its_sign():
    assert "\n+a.c:15: error: x\n" in view(SHOW)


def test_every_line_is_shown_in_a_gap_or_in_a_header():
    text = view(SHOW)
    omitted = {number for first, last in gaps(text) for number in range(first, last + 1)}
    rest = [line for number, line in enumerate(SHOW.splitlines(), 1) if number not in omitted]
    shown = [line for line in text.splitlines()[:-1] if not line.startswith(("[... ", "diff "))]
    header = re.compile(r"diff |index |--- |\+\+\+ |new |old |deleted |similarity |rename |Binary ")
    assert shown == [line for line in rest if not header.match(line)]
    assert sift("retrieve", key_of(text)).stdout.decode() == SHOW


def test_changes_keep_a_line_of_context():
    lines = view(edit("a.py", 20)).splitlines()
    at = lines.index("-setting_55 = look_up(configuration, 55)")
    assert lines[at - 1].startswith(" setting_54 ")
    assert lines[at + 2].startswith(" setting_56 ")
    assert not any("setting_53 " in line for line in lines)


def test_a_real_change_among_reindented_lines_stays():
    text = view(SHOW)
    assert "+            total += line.netPrice * line.quantity;" in text
    assert "whitespace only" in text
    assert "cart.chairs" not in text
    assert "cart.chairs" in view(SHOW + PADDING, "-q", "is the indentation right?")


@pytest.mark.parametrize("path", ["a.py", "a.yaml", "Makefile", "a.unknown"])
def test_indentation_that_may_have_meaning_is_a_real_change(path):
    old = [f"  step_{n}: run" for n in range(12)]
    text = view(change(path, old, ["  " + line for line in old]) + PADDING)
    assert "shortened by sift" in text
    assert all(f"+  {line}\n" in text for line in old)


def test_spaces_in_a_string_and_moved_lines_are_real_changes():
    old = [f"  step{n}();" for n in range(12)]
    moved = ["  " + line for line in [*old[1:], old[0]]]
    text = view(change("a.js", ['say("a b");'], ['say("a  b");']) + change("b.js", old, moved) + PADDING)
    assert '+say("a  b");' in text
    assert "-  step0();" in text and "+    step0();" in text


def test_a_removed_line_that_looks_like_a_header_is_counted():
    text = view(change("a.sql", ["-- old", "select 1;"], ["++ new", "select 1;"]) + PADDING)
    assert "diff a.sql (+1 -1)\n@@ -1,2 +1,2 @@\n--- old\n+++ new\n" in text


def test_a_lock_file_is_told_as_versions():
    text = view((FIXTURES / "diff" / "npm-update.diff").read_bytes())
    assert "lodash 4.17.15 → 4.17.21" in text
    assert "removed: any-promise 1.3.0" in text
    assert "sha512-" not in text


@pytest.mark.parametrize(
    ("path", "entry"),
    [
        ("Cargo.lock", '[[package]]\nname = "{0}"\nversion = "{1}"\nchecksum = "{2}"\n'),
        ("yarn.lock", '{0}@^1.0.0:\n  version "{1}"\n  integrity sha512-{2}\n'),
        ("pnpm-lock.yaml", "  {0}@{1}:\n    resolution: {{integrity: sha512-{2}}}\n"),
        ("Gemfile.lock", "    {0} ({1})\n      base (>= {2})"),
        ("go.sum", "{0} v{1} h1:{2}\n{0} v{1}/go.mod h1:{2}"),
    ],
)
def test_other_lock_files(path, entry):
    def lock(version):
        return "\n".join(entry.format(f"lib{n}", version, version * 9) for n in range(30)).split("\n")

    text = view(change(path, lock("1.2.3"), lock("1.3.0")))
    assert re.search(r"lib17 v?1\.2\.3 → v?1\.3\.0", text)


def test_compiled_requirements_are_a_lock_file():
    def pins(version):
        notice = f"# This file is autogenerated by pip-compile with Python 3.{version}"
        return [notice, *(line for n in range(40) for line in (f"lib{n}==1.{version}", "    # via shop"))]

    text = view(change("requirements/dev.txt", pins(11), pins(12)) + PADDING)
    assert "lock file" in text and "lib17 1.11 → 1.12" in text


def test_a_checksum_that_changes_without_its_version_is_shown():
    old = ["[[package]]", 'name = "left"', 'version = "1.0.0"', 'checksum = "aaaa"']
    assert '+checksum = "bbbb"' in view(change("Cargo.lock", old, [*old[:3], 'checksum = "bbbb"']) + PADDING)


def test_a_generated_file_is_summarised_by_its_notice():
    code = ["// Code generated by protoc. DO NOT EDIT.", *(f"var field{n} = {n}" for n in range(200))]
    text = view(change("api/model.go", [], code) + PADDING)
    assert "diff api/model.go (+201 -0, generated)" in text
    assert "field100" not in text


def test_forty_files_are_all_named_past_the_budget():
    data = "".join(edit(f"src/part_{n}.py", n + 1) for n in range(40))
    assert HEADING.findall(view(data)) == [(f"src/part_{n}.py", str(n + 1), str(n + 1)) for n in range(40)]
    small = view(data, "-b", 700)
    assert all(f"part_{n}.py +{n + 1} -{n + 1}" in small for n in range(40))


def test_thousands_of_files_are_counted_by_folder():
    data = "".join(edit(f"src/area_{n % 12}/module_{n}.py") for n in range(3000))
    text = view(data, "-q", "what changed in module_2999.py?")
    assert text.startswith("3000 files +3000 -3000, by folder:\n")
    named = len(re.findall(r"module_\d+\.py \+1 -1", text))
    assert named + sum(map(int, re.findall(r"(\d+) files \+", text)[1:])) == 3000
    assert all(f"area_{n}/" in text for n in range(12))
    assert "diff src/area_11/module_2999.py (+1 -1)\n@@" in text
    assert len(text) < 32_000


def test_past_the_budget_the_query_chooses_hunks():
    wanted = change("z.py", ["retry_limit = 3"], ["retry_limit = 0"])
    data = (
        "".join(edit(f"src/part_{n}.py", 40) for n in range(10)) + edit("z.py", 40) + wanted.split("\n", 4)[4]
    )
    assert "retry_limit" not in view(data, "-b", 1000)
    assert "+retry_limit = 0" in view(data, "-b", 1000, "-q", "why are there no more retries?")


def test_a_long_line_is_clipped_around_its_change():
    line = "word " * 2000
    data = change("a.txt", [f"{line}before {line}"], [f"{line}after {line}"])
    text = view(data, "-b", 2000)
    assert "word before word" in text and "word after word" in text


def test_pins_stay_under_their_file():
    key = "AKIA" + "Q7R2" * 4
    data = "".join(edit(f"src/part_{n}.py") for n in range(2000)) + change("x.min.js", [], [f"id={key}"])
    text = view(data, "--keep", "b/src/part_1500")
    assert f"diff x.min.js (+1 -0, generated)\n@@ -0,0 +1 @@\n+id={key}\n" in text
    assert "+++ b/src/part_1500.py" in text


def test_crlf_and_colour_give_the_same_view():
    plain = view(SHOW).splitlines()[:-1]
    coloured = "".join(f"\x1b[1m{line}\x1b[m\n" for line in SHOW.splitlines())
    assert view(SHOW.replace("\n", "\r\n")).splitlines()[:-1] == plain
    assert view(coloured).splitlines()[:-1] == plain


def test_a_cut_diff_says_so():
    text = view(PADDING + "\n".join(edit("last.py").split("\n")[:9]) + "\n")
    assert "diff last.py (+0 -1, last hunk incomplete)" in text


def test_lossless_and_word_diffs_pass_through():
    assert view(SHOW, "--lossless") == SHOW
    words = re.sub(r"^-(.*)\n\+(.*)", r"[-\1-]{+\2+}", edit("a.py", 30).replace("--- ", "=== "), flags=re.M)
    words = words.replace("=== ", "--- ")
    assert view(words) == words


def test_a_log_that_quotes_a_diff_is_a_log():
    log = passes(3) + edit("a.py", 10) + passes(30) + "1 failed, 33 passed\n"
    commits = "".join(f"commit {n:040}\nAuthor: Dev <dev@example.org>\n\n    Step {n}\n\n" for n in range(30))
    assert view(log, "detect") == view(commits, "detect") == "log\n"


def test_a_diff_that_a_command_printed_loses_only_its_lock_files_hunks():
    update = (FIXTURES / "diff" / "npm-update.diff").read_text()
    text = view(PADDING + update, "--command", "git diff")
    assert text.startswith(PADDING) and update[update.index("diff --git a/package.json") :] in text
    assert "lodash 4.17.15 → 4.17.21" in text and "sha512-" not in text
    assert view(update, "--command", "git diff package.json package-lock.json") == update


def test_just_past_the_budget_a_commands_diff_uses_it():
    data = "".join(edit(f"src/part_{n}.py", 8) for n in range(11))
    result = sift_text(data, command="git diff")
    assert result.tokens_in > 8000 > result.tokens_out > 7000
    assert all(f"{line}\n" in result.text for line in data.splitlines() if line.startswith("+setting"))


LOCKS = {
    "package-lock.json": (
        '    "node_modules/{name}": {{\n      "version": "{version}",\n'
        '      "resolved": "https://{host}/{name}-{version}.tgz",\n      "integrity": "sha512-{sum}"\n    }},'
    ),
    "yarn.lock": (
        '{name}@^1.0.0:\n  version "{version}"\n  resolved "https://{host}/{name}-{version}.tgz"\n'
        "  integrity sha512-{sum}\n"
    ),
    "Cargo.lock": (
        '[[package]]\nname = "{name}"\nversion = "{version}"\nsource = "registry+https://{host}/index"\n'
        'checksum = "{sum}"\n'
    ),
}


@pytest.mark.parametrize("seed", range(18))
def test_one_odd_package_among_routine_updates_is_shown(seed):
    rng = random.Random(seed)
    path = rng.choice(list(LOCKS))
    old = [
        {"name": f"lib{n}", "version": "1.0.0", "host": "packages.example", "sum": f"{n:040}"}
        for n in range(rng.choice([12, 60, 400]))
    ]
    new = [package | {"version": "1.0.1", "sum": f"{n + 1000:040}"} for n, package in enumerate(old)]
    at = rng.randrange(1, len(old))
    oddity, sign = rng.choice(
        [
            ({"host": "other.example"}, "other.example"),
            ({"host": "other.example", "name": "newcomer"}, "other.example"),
            ({"version": "1.0.0", "sum": "f00d" * 10}, "f00d" * 10),
        ]
    )
    new[at] |= oddity
    before, after = (
        "\n".join(LOCKS[path].format(**each) for each in side).split("\n") for side in (old, new)
    )
    for options in ({}, {"command": "git diff"}):
        result = sift_text(change(path, before, after), **options)
        assert sign in result.text and result.tokens_out < result.tokens_in / 2


# A file, the lines around the odd one, and how that changes while the rest is indented anew.
CHANGES_THAT_MATTER = [
    ("a.js", ["  const text = `", "{}", "  `;"], "  first", "    first"),
    ("a.go", ["  config := `", "{}", "`"], "  port 80", "    port 80"),
    ("a.rb", ["  text = <<-SQL", "{}", "  SQL"], "  select 1", "    select 1"),
    ("a.html", ["  <pre>", "{}", "  </pre>"], "  a", "    a"),
    ("a.c", ["  if (late)", "    stop();", "{}"], "  undo();", "        undo();"),
    ("a.c", ["{}", "  + 1"], "  #define A 1 \\", "    #define A 1 \\ "),
    ("a.java", ["{}"], "  int a = b;", "    int a =\u00a0b;"),
    ("a.js", ["{}"], '  split(" ");', '    split("  ");'),
]


@pytest.mark.parametrize("seed", range(24))
def test_white_space_that_matters_is_not_hidden_among_reindented_lines(seed):
    rng = random.Random(seed)
    path, frame, was, now = CHANGES_THAT_MATTER[seed % len(CHANGES_THAT_MATTER)]
    above, below = (
        [f"  total += price({n}, {side});" for n in range(rng.randint(60, 90))] for side in (1, 2)
    )
    old = [*above, *(line.format(was) for line in frame), *below]
    middle = [now if line == "{}" else re.sub("^ +", r"\g<0>\g<0>", line) for line in frame]
    text = sift_text(
        change(path, old, [*("  " + x for x in above), *middle, *("  " + x for x in below)])
    ).text
    assert f"\n+{now}\n" in text and "whitespace only" in text


@pytest.mark.parametrize(("path", "end"), [("a.md", "  "), ("a.tsv", "\t"), ("a.sh", "\r"), (".env", " ")])
def test_the_end_of_a_line_may_have_meaning(path, end):
    old = [f"value_{n}=something or other" for n in range(40)]
    assert "whitespace only" not in sift_text(change(path, old, [line + end for line in old]) + PADDING).text


@pytest.mark.parametrize(
    ("usual", "odd"),
    [("/lib9-1.0.1.tgz", "/miner-1.0.1.tgz"), ('"sha512-9"', '"sha512-9", "hasInstallScript": true')],
)
def test_a_package_that_installs_something_else_is_shown(usual, odd):
    old, new = (
        "\n".join(
            LOCKS["package-lock.json"].format(name=f"lib{n}", version=version, host="packages.example", sum=n)
            for n in range(40)
        )
        for version in ("1.0.0", "1.0.1")
    )
    new = new.replace(usual, odd.replace(", ", ",\n      "))
    text = view(change("package-lock.json", old.split("\n"), new.split("\n")))
    assert odd.split(", ")[-1] in text and '"node_modules/lib9": {' in text and "/lib20-" not in text


def test_a_repetitive_hunk_keeps_its_real_changes():
    old = ["  a();", "  b();"] * 4000
    new = ["  " + line for line in old]
    new[1001] = new[7001] = "    c();"
    data = "--- a/a.c\n+++ b/a.c\n@@ -1,8000 +1,8000 @@\n"
    text = view(data + "".join(f"{sign}{line}\n" for sign, side in (("-", old), ("+", new)) for line in side))
    assert text.count("+    c();") == 2 and len(text) < 2000


def test_a_query_about_one_change_narrows_a_diff():
    data = "".join(edit(f"src/part_{n}.py", 4) for n in range(12))
    data += change("src/pool.py", ["conn = get_connection(url)"], ["conn = open_socket(url)"])
    narrow = view(data, "-q", "why is get_connection no longer called?")
    assert "+conn = open_socket(url)" in narrow and "diff src/part_7.py (+4 -4)" in narrow
    assert "fetch" not in narrow
    data += change("src/about.py", ['VERSION = "2.31.0"'], ['VERSION = "2.32.0"'])
    for query in (
        "why is the page blank?",
        "what broke in 2.32.0?",
        "review the change to get_connection",
    ):
        assert view(data, "-q", query).count("= fetch(") == 48


@pytest.mark.parametrize(
    ("path", "usual", "odd"),
    [
        ("uv.lock", 'source = { registry = "https://index.example/simple" }', 'source = { path = "../odd" }'),
        ("flake.lock", '        "owner": "acme",', '        "owner": "odd",'),
    ],
)
def test_a_lock_file_shows_a_new_source_that_has_no_address(path, usual, odd):
    def packages(version, changed):
        entries = [[f'name = "p{n}"', f'version = "{version}"', usual, *[""] * 8] for n in range(40)]
        entries[23][2] = changed
        return [line for entry in entries for line in entry]

    text = sift_text(change(path, packages("1.0", usual), packages("1.1", odd))).text
    assert f"+{odd}" in text and 'version = "1.1"' not in text.replace('version = "1.1"', "", 1)


def test_a_queried_name_keeps_the_hunks_tied_to_it_in_a_long_file():
    old = [f"setting_{n} = look_up(configuration, {n})" for n in range(400)]
    new = [line.replace("look_up", "fetch") if n % 10 == 5 else line for n, line in enumerate(old)]
    new[105] = "    wait(retry_delay * backoff_for(attempt))"
    new[305] = "def backoff_for(attempt): return 2 ** attempt"
    diff = change("app.py", old, new)
    text = sift_text(diff, "retry_delay is far too long").text
    assert new[105] in text and new[305] in text and new[205] not in text


def test_a_query_finds_a_change_by_the_words_of_its_changelog():
    data = "".join(edit(f"src/part_{n}.py", 4) for n in range(12))
    data += change(
        "CHANGELOG.md", ["# Changes"], ["# Changes", "- Nested forms are refused past `max_levels`."]
    )
    data += change("src/reader.py", ["pass"], ["max_levels = 32"])
    data += change("src/forms.py", ["pass"], ["def refuse(form): return 400"])
    data += change("src/mail.py", ["pass"], ["def send_digest(user):", *(f"    step({n})" for n in range(9))])
    text = view(data, "-q", "why are nested forms refused now?")
    assert "+max_levels = 32" in text and "def refuse" in text and "= fetch(" not in text
    assert "+10 -1; + lines define send_digest]" in text


def test_a_long_deleted_file_is_told_by_its_definitions():
    old = [line for name in ("load", "save") for line in (f"def {name}():", *["    step()"] * 20)]
    data = change("old.py", old, []).replace("index", "deleted file mode 100644\nindex") + PADDING
    assert "omitted: +0 -42; - lines define load, save]" in view(data)
    assert view(data, "--command", "git diff") == data


def test_a_long_stat_above_the_patches_is_a_gap():
    stat = "".join(f" .../file_{n}.py {' ' * 80} | 4 ++--\n" for n in range(6)) + " 6 files changed\n\n"
    assert view(stat + PADDING).startswith("[... 1:6 omitted: each file's counts]\n 6 files changed")


def test_a_question_about_a_failing_test_keeps_every_change_beside_it():
    log = passes(40) + "FAILED test_flip - KeyError\n1 failed, 40 passed\n"
    diff = PADDING + change("src/sign.py", ["flip = 1"], ["flip = -1"])
    assert "= fetch(" not in view(diff, "-q", "why does flip fail?")
    assert "= fetch(" in view(diff, "-q", "why does test_flip fail?")
    assert "= fetch(" in view(log + diff, "-q", "why does flip fail?", "--command", "pytest; git diff")


def test_a_lock_file_shows_the_field_that_a_query_asks_of_a_package():
    def packages(version):
        entry = '"node_modules/p{0}": {{|  "version": "{1}",|  "engines": {{|    "node": ">={1}.{0}"|  }}|}},'
        return [line for n in range(40) for line in entry.format(n, version).split("|")]

    diff = change("package-lock.json", packages("14"), packages("18"))
    text = sift_text(diff, "which node does p23 need now").text
    assert '"node": ">=18.23"' in text and '"node": ">=18.24"' not in text
