"""The local stash and `sift retrieve`."""

import os
import re
import resource
import shlex
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest
from support import gaps, key_of, passes, sift, view

from sift_cli import answer_retrieve

LOG = "$ pytest -v\n" + passes(300) + "1 failed, 300 passed"
LINES = LOG.splitlines(keepends=True)
BIG = passes(150_000).encode()  # too much to hold in memory, so it is spooled
DAY = 86400


def entry(key):
    return Path(sift("stash", "path", key).stdout.decode().strip())


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


def start_filter(data):
    """A sift that has been given `data`, and waits for more."""
    process = subprocess.Popen(
        ["sift"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdin.write(data)
    process.stdin.flush()
    return process


def test_key_from_a_week_ago_gives_the_exact_bytes():
    key = key_of(view(LOG))
    age(entry(key), 7)
    sift("stash", "prune")
    assert sift("retrieve", key).stdout.decode() == LOG


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("2:4", LINES[1:4]),
        ("300:", LINES[299:]),
        (":2", LINES[:2]),
        ("7", LINES[6:7]),
        ("302:999", LINES[301:]),
    ],
)
def test_line_ranges(lines, expected):
    assert sift("retrieve", key_of(view(LOG)), "--lines", lines).stdout.decode() == "".join(expected)


def test_gap_of_a_spooled_input_comes_back():
    shown = view(BIG + b"error: boom\n" + BIG)
    first, last = gaps(shown)[0]
    expected = b"".join(BIG.splitlines(keepends=True)[first - 1 : last])
    assert sift("retrieve", key_of(shown), "--lines", f"{first}:{last}").stdout == expected


def test_grep_numbers_its_lines():
    key = key_of(view(LOG))
    assert (
        sift("retrieve", key, "--grep", "case_7 ", "-C", "1").stdout.decode()
        == f"8-{LINES[7]}9:{LINES[8]}10-{LINES[9]}"
    )
    assert sift("retrieve", key, "--grep", "absent", status=1).stdout == b""


@pytest.mark.parametrize(
    "args", [["--grep", "("], ["--lines", "0:3"], ["--lines", "9:2"], ["--lines", "x"], ["--lines", "999"]]
)
def test_bad_selection_is_a_clear_message(args):
    assert sift("retrieve", key_of(view(LOG)), *args, status=2).stderr.startswith(b"sift: ")


def test_grep_finds_context_across_blocks():
    key = key_of(view(BIG))
    lines = BIG.decode().splitlines(keepends=True)
    edge = BIG[: 1 << 20].count(b"\n")  # the first line of the second block
    found = sift("retrieve", key, "--grep", f"case_{edge} ", "-C", "2").stdout.decode()
    assert found == "".join(
        f"{n + 1}{':' if n == edge else '-'}{lines[n]}" for n in range(edge - 2, edge + 3)
    )


def test_grep_gives_up_on_endless_backtracking():
    key = key_of(view(LOG + "\n" + "a" * 200 + "!\n"))
    assert b"simpler" in sift("retrieve", key, "--grep", "^(a|aa)+$", status=2).stderr


def test_key_may_be_a_prefix_or_the_whole_marker():
    shown = view(LOG)
    for key in (key_of(shown)[:5], f"«stash:{key_of(shown)}»", shown.splitlines()[-1], "last"):
        assert sift("retrieve", key).stdout.decode() == LOG


@pytest.mark.parametrize("key", ["0123456789ab", "../x", "/etc/passwd", ""])
def test_unknown_key(key, home):
    view(LOG)
    (home / ".sift" / "x").write_text("private")
    assert sift("retrieve", key, status=1).stdout == b""


def test_count_prints_only_a_number():
    key = key_of(view(passes(300)))
    assert sift("retrieve", key, "--grep", "case_1.. ", "--count", "--lines", ":150").stdout == b"50\n"
    assert sift("retrieve", key, "--grep", "FAILED", "--count", status=1).stdout == b"0\n"
    assert b"needs --grep" in sift("retrieve", key, "--count", status=2).stderr


@pytest.mark.parametrize("args", [("--budget", 500), ("--query", "test_case_2500", "--budget", 500)])
def test_view_of_a_part_has_the_originals_key_and_numbers(args):
    lines = passes(5000).splitlines()
    key = key_of(view(passes(5000)))
    *shown, footer = sift("retrieve", key, "--lines", "1000:4000", *args).stdout.decode().splitlines()
    shown = [line for line in shown if "line matches" not in line]
    restored = [
        each for line in shown for a, b in gaps(line) or [(0, 0)] for each in lines[a - 1 : b] or [line]
    ]
    assert restored == lines[999:4000] and footer.startswith(f"«stash:{key}» 5000 lines")
    assert len("".join(shown)) < 2000 and lines[2500 if "--query" in args else 1015] in shown


def test_part_that_fits_the_budget_comes_whole():
    key = key_of(view(passes(5000)))
    assert sift("retrieve", key, "--lines", "11:110", "-b", 3000).stdout.decode() == passes(100, 10)
    assert sift("retrieve", key, "--grep", "_7 ", "-b", 50).stdout.decode() == "8:" + passes(1, 7)


def test_matches_within_a_budget_count_the_rest():
    key = key_of(view(passes(5000)))
    shown = sift(
        "retrieve", key, "--grep", "0 PASS", "-C", 1, "-q", "test_case_2500", "-b", 400
    ).stdout.decode()
    numbers = [int(number) for number in re.findall(r"(?m)^(\d+):", shown)]
    hidden = re.findall(r"\[\.\.\. (\d+):(\d+) omitted: (\d+) match", shown)
    assert {1, 2501, 4991} <= set(numbers) and len(shown) < 1600
    assert len(numbers) + sum(int(count) for _, _, count in hidden) == 500
    assert all(sum(n % 10 == 1 for n in range(int(a), int(b) + 1)) == int(count) for a, b, count in hidden)


def test_last_keeps_to_its_folder_and_says_what_it_found(tmp_path, home):
    mine = sift("run", "--", "tee", stdin=passes(300), cwd=tmp_path).stdout.decode()
    sift(stdin=passes(400), cwd=home)
    done = sift("retrieve", "last", cwd=tmp_path)
    assert done.stdout.decode() == passes(300) and f"{key_of(mine)}: tee output" in done.stderr.decode()
    assert b"from this folder" in sift("retrieve", "last", cwd=tmp_path / "tmp", status=1).stderr


def test_old_entries_expire_though_nothing_is_stored(home):
    entry = home / ".sift" / "stash" / key_of(view(passes(300)))
    for path in (entry, entry.parent):
        os.utime(path, (time.time() - 40 * 86400,) * 2)
    assert view("short") == "short"
    deadline = time.monotonic() + 60
    while entry.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not entry.exists()


@pytest.mark.parametrize(
    "pattern", ["(?:a{5000}){5000}", "(?x)(a {999}) #(\n {999}", "(" * 30 + "a" + "+)" * 30]
)
def test_pattern_that_would_fill_the_memory_is_refused(pattern):
    assert (
        b"smaller counts" in sift("retrieve", key_of(view(passes(300))), "--grep", pattern, status=2).stderr
    )


def test_grep_finds_accented_words_in_a_code_page():
    rows = [f"{n};Société Générale;réglé\r\n" for n in range(3000)]
    rows[1500] = "1500;Müller & Söhne;réglé\r\n"
    key = key_of(view("".join(["n;client;état\r\n", *rows]).encode("cp1252")))
    assert sift("retrieve", key, "--grep", "(?i)MÜLLER").stdout.decode() == f"1502:{rows[1500]}"
    assert answer_retrieve({"key": key, "lines": "1500:1504"}) == "".join(rows[1498:1503])
    stray = key_of(view(f"{passes(300)}Müller ".encode() + b"\xff\n"))
    assert sift("retrieve", stray, "--grep", "Müller").stdout == "301:Müller ".encode() + b"\xff\n"


def test_link_in_the_stash_is_no_entry(home):
    path = entry(key_of(view(LOG)))
    (home / "private").write_text("private")
    path.unlink()
    path.symlink_to(home / "private")
    assert sift("retrieve", path.name, status=1).stdout == b""
    assert sift("retrieve", key_of(view(LOG))).stdout.decode() == LOG
    assert (home / "private").read_text() == "private"


def test_other_text_under_the_same_key_gets_a_longer_one():
    key = key_of(view(LOG))
    entry(key).write_text("something else")
    longer = key_of(view(LOG))
    assert longer.startswith(key) and longer != key
    assert sift("retrieve", longer).stdout.decode() == LOG
    assert sift("retrieve", key).stdout == b"something else"


@pytest.mark.parametrize("data", [LOG, BIG], ids=["small", "spooled"])
def test_files_are_private(data):
    path = entry(key_of(sift(stdin=data, umask=0o022).stdout.decode()))
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o600, 0o700)


def test_footer_gives_a_command_that_works(tmp_path):
    footer = view(LOG, "--stash-dir", tmp_path / "it's $(here)").splitlines()[-1]
    command = footer.split("shortened by sift: ")[1].removesuffix(" [--lines A:B]")
    assert subprocess.run(command, shell=True, capture_output=True).stdout.decode() == LOG
    sift(*shlex.split(command)[1:3], status=1)  # and it went nowhere else


def test_unwritable_home_uses_the_temp_directory(home, tmp_path):
    (home / ".sift").write_text("in the way")
    key = key_of(view(LOG))
    assert entry(key).is_relative_to(tmp_path / "tmp")
    assert sift("retrieve", key).stdout.decode() == LOG


@pytest.mark.parametrize("data", [LOG.encode(), BIG], ids=["small", "spooled"])
def test_linked_temp_folder_is_refused_and_the_input_passes(data, home, tmp_path):
    (home / ".sift").write_text("in the way")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "tmp" / f"sift-stash-{os.getuid()}").symlink_to(tmp_path / "elsewhere")
    done = sift(stdin=data)
    assert done.stdout == data and done.stderr.count(b"\n") == 1
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize(("data", "limit"), [(LOG.encode(), 1000), (BIG, 5 << 20)], ids=["small", "spooled"])
def test_full_disk_passes_the_input_through(data, limit, home):
    done = sift(stdin=data, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert done.stdout == data and done.stderr.count(b"\n") == 1
    assert not list((home / ".sift" / "stash").iterdir())


def test_stash_removed_in_the_middle_of_a_run(home):
    process = start_filter(BIG)
    shutil.rmtree(home / ".sift")
    shown = process.communicate(b"done\n")[0].decode()
    assert sift("retrieve", key_of(shown)).stdout == BIG + b"done\n"


def test_kill_during_a_write_leaves_no_entry_and_prune_clears_up(home):
    process = start_filter(BIG)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    sift("retrieve", "last", status=1)
    (left,) = (home / ".sift" / "stash").iterdir()
    age(left, 2)
    sift("stash", "prune")
    assert not left.exists()


def test_prune_removes_only_old_entries_of_its_own():
    old, renewed, recent = (entry(key_of(view(LOG + str(n)))) for n in range(3))
    users = [old.parent / "notes.txt", old.parent / "0123456789ab"]
    for path in users:
        path.write_text("mine")
    for path in (old, renewed, *users):
        age(path, 31)
    age(recent, 29)
    sift("retrieve", renewed.name)
    sift("stash", "prune")
    assert [path.exists() for path in (old, renewed, recent, *users)] == [False, True, True, True, True]


def test_past_the_size_limit_the_oldest_go_but_none_from_the_last_day(monkeypatch):
    from sift_cli.stash import prune

    paths = [entry(key_of(view(LOG + str(n)))) for n in range(3)]
    age(paths[0], 3)
    age(paths[1], 2)
    monkeypatch.setattr(prune, "MAX_BYTES", 2 * len(LOG) + 99)
    prune.prune(str(paths[0].parent))
    assert [path.exists() for path in paths] == [False, True, True]
    monkeypatch.setattr(prune, "MAX_BYTES", 1)
    prune.prune(str(paths[0].parent))
    assert [path.exists() for path in paths] == [False, False, True]


def test_fifty_runs_at_once_during_a_prune(tmp_path, home):
    for n in range(10):
        (tmp_path / str(n)).write_text(LOG + str(n))
        age(home / ".sift" / "stash" / key_of(view(LOG + str(n))), 40)
    pruner = subprocess.Popen(["sift", "stash", "prune"], stdout=subprocess.DEVNULL)
    runs = [subprocess.Popen(["sift", tmp_path / str(n % 10)], stdout=subprocess.PIPE) for n in range(50)]
    keys = [key_of(run.communicate()[0].decode()) for run in runs]
    assert pruner.wait() == 0
    assert [(home / ".sift" / "stash" / key).read_text() for key in keys] == [
        LOG + str(n % 10) for n in range(50)
    ]


def test_input_past_the_limit_gets_a_view_and_a_message(home):
    done = subprocess.run("yes | sift", shell=True, capture_output=True, timeout=300)
    size = entry(key_of(done.stdout.decode())).stat().st_size
    shutil.rmtree(home / ".sift")
    assert (done.returncode, size) == (2, 2 << 30) and b"2 GiB" in done.stderr
