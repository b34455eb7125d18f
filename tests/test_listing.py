import re

import pytest
from support import FIXTURES, GAP, key_of, sift, view

LISTING = FIXTURES / "listing"
WORDS = "cart tax order refund quote stock price user mail report".split()
MODULES = [f"{first}_{second}.py" for first in WORDS for second in WORDS]


def lines(paths):
    return "".join(path + "\n" for path in paths)


def paths_in(text):
    """The paths that an outline of plain names stands for."""
    found, stack = [], []
    for line in text.splitlines():
        names = line.split()
        del stack[(len(line) - len(line.lstrip())) // 2 :]
        if names[0].endswith("/:"):
            stack.append(names.pop(0)[:-1])
        found += ["".join(stack) + name for name in names]
    return found


@pytest.mark.parametrize("name", ["find.txt", "git-ls-files.txt", "ls-recursive.txt", "tree.txt"])
def test_every_layout_gives_the_same_files(name):
    expected = (LISTING / "git-ls-files.txt").read_text().split()
    text = view((LISTING / name).read_text(), "--lossless")
    found = paths_in(re.sub(r"\d+ directories.*\n", "", text))
    assert sorted(path.removeprefix("./") for path in found) == sorted(expected)
    assert text.count("icons/") == 1


def test_names_keep_their_spelling_and_all_stay_while_they_fit():
    original = [
        f"lib/{folder}/{name}" for folder in ("configuration", "internationalisation") for name in MODULES
    ]
    text = view(lines(original))
    assert paths_in(text) == original


def test_a_long_listing_states_shared_attributes_once():
    original = (LISTING / "ls-long-recursive.txt").read_text()
    text = view(re.sub(r"-rw-r--r--(.* run\.sh)", r"-rwx------\1", original))
    assert text.count("-rw-r--r--") == 1
    assert "run.sh 35 -rwx------" in text
    assert "cart.py 939" in text


def test_a_crowd_is_counted_with_its_true_range():
    text = view((LISTING / "ls-long-recursive.txt").read_text())
    ((first, last, note),) = GAP.findall(text)
    hidden = sift("retrieve", key_of(text), "--lines", f"{first}:{last}").stdout.decode()
    assert note == "57 *.png"
    assert re.findall(r"icon_(\d+)", hidden) == [f"{n:02}" for n in range(3, 60)]


def test_the_odd_one_of_a_crowd_stays():
    rows = [f"-rw-r--r-- 1 dev dev {0 if n == 50 else 900} Jan  2 10:00 part-{n}.csv" for n in range(200)]
    assert "part-50.csv 0" in view(lines(rows))


def test_a_query_or_a_pin_finds_a_file_in_a_crowd():
    original = lines(["README.md", *(f"frames/shot_{n}.png" for n in range(900))])
    assert "shot_431.png" not in view(original)
    assert "shot_431.png" in view(original, "-q", "is shot_431.png there?")
    assert "frames/shot_431.png" in view(original, "--keep", "frames/shot_431")


def test_generated_folders_are_counted_unless_they_were_listed_on_purpose():
    inside = [f"./node_modules/{word}/{name}" for word in WORDS for name in MODULES[:30]]
    assert "omitted" not in view(lines(inside))
    text = view(lines(["./index.js", *inside]))
    assert "cart/ (30 names)" in text and "cart_tax.py" not in text


@pytest.mark.parametrize("budget", [400, 8000])
def test_thousands_of_files_are_counted_by_folder(budget):
    original = [f"src/{area}/{part}/{name}" for area in WORDS for part in WORDS for name in MODULES]
    text = view(lines(original), "-b", budget)
    counts = re.findall(r"omitted: (\d+) ", text)
    assert len(re.findall(r"\w\.py", text)) + sum(map(int, counts)) == 10_000
    assert all(f"{area}/" in text for area in WORDS)
    assert len(text) < budget * 4.5


def test_spaces_backslashes_and_complaints():
    original = [f"C:\\My Files\\{word}\\notes on {other}.txt" for word in WORDS for other in WORDS]
    text = view(lines([*original, "find: ‘private’: Permission denied"]).replace("\n", "\r\n"))
    assert text.count("My Files") == 1
    assert text.count('"notes on tax.txt"') == 10
    assert "find: ‘private’: Permission denied" in text


def test_an_order_that_grouping_loses_is_in_the_stash():
    by_time = lines(f"source/{folder}/{name}" for name in MODULES for folder in ("first", "second"))
    assert sift("retrieve", key_of(view(by_time))).stdout.decode() == by_time
    top, *rest = view(by_time, "--lossless").split()
    assert [top.removesuffix(":") + path for path in rest] == by_time.split()


def test_bare_names_are_a_listing_and_none_is_lost():
    names = sorted(name[:-3] for name in MODULES)
    assert view(lines(names), "detect") == "listing\n"
    assert view(lines(names)).split() == names


@pytest.mark.parametrize(
    "line",
    [
        "├── left-pad@1.{0}.0",
        "├── serde v1.0.{0}",
        "https://example.org/{0}.html",
        "lib{0}==1.0",
        "MIIF/{0:059}",
        "// see a/{0}.go",
        "{0},2024/01/02,a.png",
        "{0}",
    ],
)
def test_other_lists_are_not_listings(line):
    assert view("app\n" + lines(line.format(n) for n in range(60)), "detect") != "listing\n"


def test_figures_with_a_rate_are_not_a_path():
    figures = "sent 14,988,668 bytes  received 14,481 bytes  10,002,099.33 bytes/sec"
    assert f"\n{figures}\n" in view(lines([*(f"lib/configuration/{name}" for name in MODULES), figures]))


def test_an_archive_lists_like_ls_with_each_name_and_size():
    original = (LISTING / "tar-verbose.txt").read_text()
    assert sift("detect", stdin=original).stdout == b"listing\n"
    sources = [line.split() for line in original.splitlines() if line.endswith(".py")]
    text = view(original)
    assert sources and all(f"{fields[-1].rpartition('/')[2]} {fields[2]}" in text for fields in sources)
    assert text.count("dev/dev") <= 2


NAMES = [f"{a}{b}x{c}" for a in "bcdfgh" for b in "aeiou" for c in "klmnprstvw"]


def test_a_search_for_one_kind_of_file_has_no_crowd_in_any_folder():
    paths = [f"net/{name}.go" for name in NAMES] + [f"net/http/{name}.go" for name in NAMES[:80]]
    assert view("\n".join(paths) + "\n").count(".go") == len(paths)


def test_a_query_finds_a_word_that_a_name_glues_to_another():
    paths = [f"net/{name}.go" for name in [*NAMES[:150], "dnsclient", *NAMES[150:]]]
    text = view("\n".join(paths + [f"doc/{name}.md" for name in NAMES[:80]]) + "\n", "-q", "where is DNS?")
    assert "dnsclient.go" in text and "omitted" in text
