import random
import re

import pytest
from support import FIXTURES, GAP, view

from sift_cli import sift_text

SEARCH = FIXTURES / "search"


def hits(path, count, text="    result = load_config(path, {})"):
    return "".join(f"{path}:{n + 1}:{text.format(n)}\n" for n in range(count))


def with_paths(text):
    """Undo the grouping of a view."""
    lines = []
    path = ""
    for line in text.splitlines():
        if match := re.match(r"\d+([-:=])", line):
            lines.append(f"{path}{match[1]}{line}")
        elif line == "--" or re.search(r":\d+:", line):
            lines.append(line)
        else:
            path = line
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", ["rg-context.txt", "git-grep-function.txt"])
def test_grouping_loses_nothing(name):
    original = (SEARCH / name).read_text()
    text = view(original)
    assert text.count("shop/api/orders.py") == 1
    assert with_paths(text) == original


def test_hits_without_numbers_or_with_colour_are_grouped():
    assert "shop/core/tax.py:" in view((SEARCH / "grep-no-numbers.txt").read_text())
    assert "shop/core/cart.py\n:" in view((SEARCH / "grep-no-numbers.txt").read_text())
    assert "shop/core/cart.py\n1:" in view((SEARCH / "grep-colour.txt").read_text())


@pytest.mark.parametrize(
    "path", [r"C:\src\a.c", "posts/2024-01-02-news.md", "my docs/read me.txt", "HEAD~2:src/a.c", "a-1-b.py"]
)
def test_no_name_or_number_is_invented(path):
    block = "{0}-{1}1-x = y[1:2:3]\n{0}:{1}2:Foo::bar(a-3-b, 12:30:45)\n{0}-{1}3-if not ok:\n--\n"
    original = "".join(block.format(path, n) for n in range(1, 30))
    text = view(original)
    assert text.startswith(f"{path}\n11-x = y[1:2:3]\n12:Foo::bar(a-3-b, 12:30:45)\n13-if not ok:\n")
    assert text.count(path) == 1


def test_hits_of_one_file_have_no_path():
    original = "".join(f"{n}:Foo::bar({n}, and_more)\n" for n in range(1, 3000))
    assert view(original, "detect") == "search\n"
    assert view(original).startswith("1:Foo::bar(1, and_more)\n2:Foo")


@pytest.mark.parametrize(
    "line",
    [
        "10:00:{0:02} INFO request served",
        "2024-01-02T10:00:{0:02}Z INFO request served",
        "src/a.c:{0}:1: error: expected a name",
        "src/a.py:{0}: note: consider a cast",
        "src/a.py:{0}:80: E501 line too long",
        "tests/test_a.py::test_{0} PASSED",
        "https://example.org/page/{0} was fetched",
        "INFO:app.db:query {0} done",
    ],
)
def test_logs_are_not_search_results(line):
    assert view("".join(line.format(n) + "\n" for n in range(1, 60)), "detect") == "log\n"


def test_forty_files_are_all_named_with_true_counts():
    original = "".join(hits(f"src/part_{n}.py", n + 30) for n in range(40))
    text = view(original)
    assert all(f"src/part_{n}.py ({n + 30} hits)\n1:" in text for n in range(40))
    counted = [(int(last) - int(first) + 1, note) for first, last, note in GAP.findall(text)]
    assert counted and all(note.split()[0] == str(lines) for lines, note in counted)
    small = view(original, "-b", 600)
    assert all(f"part_{n}.py ({n + 30})" in small for n in range(40))


def test_past_the_budget_definitions_and_query_matches_win():
    original = "".join(hits(f"src/part_{n}.py", 200) for n in range(20))
    original += "src/part_19.py:900:def load_config(path):\nsrc/part_19.py:950:    load_config(proxy_url)\n"
    original += "".join(f"src/part_19.py:{n}:    load_config({n})\n" for n in range(960, 990))
    assert "900:def load_config(path):" in view(original)
    assert "proxy_url" not in view(original)
    assert "950:    load_config(proxy_url)" in view(original, "-q", "where does the proxy come from?")


def test_thousands_of_files_are_counted_by_folder():
    text = view("".join(hits(f"src/area_{n % 12}/module_{n}.py", 2) for n in range(6000)))
    assert text.startswith("12000 hits in 6000 files, by folder:\n")
    outline = re.split(r"\n(?:\[\.\.\. |src/area_\d+/module)", text)[0]
    named = len(re.findall(r"module_\d+\.py \(2\)", outline))
    assert named + sum(map(int, re.findall(r"in (\d+) files", outline)[1:])) == 6000
    assert all(f"area_{n}/" in outline for n in range(12))
    assert len(text) < 32_000


def test_a_query_about_the_code_counts_the_hits_in_tests():
    original = hits("src/a.py", 5) + "src/a.py:9:    load_config(proxy_url)\n" + hits("tests/test_a.py", 90)
    assert "tests/test_a.py\n[... 7:96 omitted: 90 hits]" in view(original, "-q", "how is the proxy set?")
    assert "omitted" not in view(original, "-q", "find all callers, and the proxy")
    assert "omitted" not in view(original, "-q", "load_config")
    assert "omitted" not in view(original)


def test_a_minified_line_is_clipped_around_its_match():
    filler = "a=b(c),d=e(f);" * 2000
    text = view(
        hits("src/a.js", 3, "  x{0} = parseDate(y{0});") + f"a.min.js:1:{filler}q.parseDate=z;{filler}\n"
    )
    assert re.search(r"a\.min\.js.*\n1:a=b.*\[\.\.\. \d+ chars\].*q\.parseDate=z;", text)
    assert len(text) < 700


def test_generated_files_are_counted_unless_they_were_searched_on_purpose():
    inside = hits("node_modules/left/a.js", 60) + hits("node_modules/left/b.js", 60)
    assert "omitted" not in view(inside)
    assert "omitted: 57 hits" in view(hits("src/a.js", 5) + inside)


def test_a_pin_stays_under_its_own_heading():
    key = "AKIA" + "Q7R2" * 4
    blocks = [f"src/part_{n}.py\n1:a = load(1)\n2:b = load({key if n == 2500 else n})\n" for n in range(3000)]
    text = view("\n".join(blocks), "--keep", "AKIA")
    assert re.search(rf"src/part_2500\.py.*\n(.*\n)?2:b = load\({key}\)", text)


def test_a_complaint_among_the_hits_stays():
    original = hits("a.py", 2000) + "grep: secret: Permission denied\n" + hits("b.py", 2000)
    assert "\ngrep: secret: Permission denied\n" in view(original)


def test_a_file_named_in_two_ways_is_one_file():
    root = "/home/dev/work/ent-108-new-shop/"
    block = "{0}src/{1}.go-7-\tif ok {{\nsrc/{1}.go:8:\t\treturn load(path)\n{0}src/{1}.go-9-\t}}\n--\n"
    text = view("".join(block.format(root, f"part_{n}") for n in range(9)))
    assert text.startswith(f"in {root}:\nsrc/part_0.go\n7-\tif ok {{\n8:\t\treturn load(path)\n9-\t}}\n")
    assert text.count(root) == 1 and "[... " not in text


def test_a_long_folder_is_said_once_under_a_hosts_own_lines():
    folder = "/srv/app/packages/billing/src/"
    found = "".join(hits(f"{folder}part_{n}.py", 1 + n % 2) for n in range(12))
    text = view(f"Wall time: 0.1 seconds\nOutput:\n{found}(12 files)\n", "--command", "rg -n load_config")
    head, rest = text.split(f"in {folder}:\n")
    assert head == "Wall time: 0.1 seconds\nOutput:\n" and rest.endswith("\n(12 files)\n")
    assert with_paths(rest) == found.replace(folder, "")


def test_code_that_a_search_printed_without_paths_is_not_grouped():
    code = "".join(
        f"self.size_{n // 3}: int = measure({n}, in_inches)\nif ready:\n    go()\n" for n in range(40)
    )
    assert view(code, "--type", "search") == code


@pytest.mark.parametrize("seed", range(12))
def test_what_a_command_found_stays_whole_while_it_fits(seed):
    rng = random.Random(seed)
    folders = ["src", "tests", "docs", "node_modules/left", "dist"]
    blocks = [
        hits(f"{rng.choice(folders)}/part_{n}.js", rng.randint(1, 9)) for n in range(rng.randint(4, 40))
    ]
    odd = f"{'x = 1; ' * rng.choice([0, 200])}load_config(None)  # never in production"
    blocks.insert(rng.randrange(len(blocks)), f"{rng.choice(folders)}/odd.js:77:{odd}\n")
    text = sift_text("".join(blocks), command="grep -rn load_config .").text
    assert with_paths(text) == "".join(blocks)


def test_a_sample_of_the_hits_that_match_says_how_many_do():
    text = "".join(
        f"src/m{n % 40}.py:{n + 1}:    pay(order_{n}, '{'sale' if n % 4 else 'refund'}')\n"
        for n in range(4000)
    )
    shown = sift_text(text, "refund").text
    assert '[... 1000 of 4000 hits match "refund"]' in shown
    assert max(map(int, re.findall(r"hits in (\d+) files", shown))) == 40


@pytest.mark.parametrize(
    "finding",
    [
        "docs/p{0}.md:{1}:81 MD013/line-length Too long",
        "img{0}/Dockerfile:{1} DL3008 warning: Pin the versions",
    ],
)
def test_findings_with_a_rule_after_their_place_are_no_hits(finding):
    assert sift_text("".join(finding.format(n // 5, n + 1) + "\n" for n in range(60))).type == "log"


def test_just_past_the_budget_a_commands_hits_go_in_runs():
    lines = ["def step_{}(order):", "    total = step(order, {})", "    return step(total, {})"]
    text = "".join(f"a.py:{n + 1}:{lines[n % 3].format(n)}\n" for n in range(1100))
    shown = sift_text(text, command="grep -Hn step a.py").text
    assert 0 < len(GAP.findall(shown)) < 5


def test_a_line_that_a_file_repeats_is_said_once_with_all_its_numbers():
    texts = ["    raise Missing(name)", "        raise Missing(name)", "    except Missing:"]
    original = "".join(f"src/loader.py:{10 + n}:{texts[n % 3]}\n" for n in range(18))
    assert view(original) == "src/loader.py\n" + "".join(
        f"{', '.join(map(str, range(10 + n, 28, 3)))}:{text}\n" for n, text in enumerate(texts)
    )
    assert view(original, "--command", "grep -rn Missing src").count("raise Missing") == 12


@pytest.mark.parametrize(
    "finding",
    [
        "src/a.py:{}:9 [FURB109]: Replace `in [x]` with `in (x,)`",
        "docs/a.md:{}:10 - Unknown word (teh)",
        "src/A.php:{}   ShortVariable   Avoid short names like $a.",
        "src/a.c:{}:  Include the directory  [build/include_subdir] [4]",
    ],
)
def test_a_linters_findings_are_not_hits(finding):
    assert view("".join(finding.format(n) + "\n" for n in range(1, 40)), "detect") == "log\n"
