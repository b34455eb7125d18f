"""What people look at: --explain, stash list and progress."""

import json
import os
import re
import subprocess
import time

import pytest
from recorded import recordings
from support import FIXTURES, gaps, key_of, passes, sift, view
from terminal import Terminal, needs, on_terminal

FAILURE = "tests/test_cart.py::test_total FAILED\nE   assert 41 == 42\n"
LOG = f"$ pytest -v\n{passes(200)}{FAILURE}{passes(200, 200)}1 failed, 400 passed in 2.1s\n"
HOSTILE = "[bold red]x[/] [/nothing] :smile: \x1b]0;title\x07\x1b[2J\x1bc\x1bP1$r\x9b31m\r\u202eend"
ROW = re.compile(r"(.{26}) +(\d+) ([-+~]) ?(.*)")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def rows(text):
    """Each input line's reason, number, sign and text."""
    found = filter(None, map(ROW.fullmatch, text.split("\n\n", 1)[1].split("\n")))
    return [(row[1].strip(), int(row[2]), row[3], row[4]) for row in found]


def test_it_shows_every_line_and_agrees_with_the_view():
    shown = rows(view(LOG, "--explain"))
    assert [text for _, _, _, text in shown] == LOG.splitlines()
    omitted = [number for first, last in gaps(view(LOG)) for number in range(first, last + 1)]
    assert [number for _, number, sign, _ in shown if sign == "-"] == omitted
    assert shown[0][0].startswith("kept: ")
    assert re.fullmatch(r"dropped: \d+ passed", shown[omitted[0] - 1][0])


@pytest.mark.parametrize("folder", sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def test_every_line_of_any_format_is_shown_once(folder):
    path = max(recordings(folder.name), key=lambda file: file.stat().st_size)
    count = len(path.read_bytes().removesuffix(b"\n").split(b"\n"))
    shown = rows(view(b"", "--explain", "-b", 300, path))
    assert [number for _, number, _, _ in shown] == list(range(1, count + 1))


def test_a_new_layout_is_shown_with_its_input():
    records = json.dumps([{"id": number, "name": f"user {number}"} for number in range(60)], indent=2)
    shown = re.findall(r"^.{26} +> (.*)", view(records, "--explain"), re.MULTILINE)
    assert shown == [line for line in view(records).splitlines() if not line.startswith("«stash:")]


def test_windows_files_are_explained_alike():
    saved = ("\ufeff" + LOG.replace("\n", "\r\n")).encode("utf-16-le")
    assert rows(view(saved, "--explain")) == rows(view(LOG, "--explain"))


def test_it_says_why_input_passes_through():
    assert "under 512 bytes" in view("hello\n", "--explain")
    assert b"switched off" in sift("--explain", stdin=LOG, env=os.environ | {"SIFT_OFF": "1"}).stdout
    assert rows(view("hello\n", "--explain"))[0][1:] == (1, "+", "hello")
    assert re.fullmatch("binary: .* it is binary.\n", view(bytes(range(256)) * 9, "--explain"))


def test_run_is_explained_and_keeps_its_status():
    done = sift("run", "--explain", "--", "sh", "-c", "cat; exit 3", stdin=LOG, status=3)
    assert len(rows(done.stdout.decode())) == LOG.count("\n")


def test_on_a_terminal_kept_lines_are_bright_and_dropped_ones_dim(tmp_path):
    (tmp_path / "log").write_text(LOG)
    text = on_terminal("--explain", tmp_path / "log")
    assert re.search(r"\x1b\[1m +\d+ \+ E   assert 41 == 42", text)
    assert re.search(r"\x1b\[2m +\d+ - tests/test_cart.py::test_case_99 ", text)
    assert on_terminal("--explain", tmp_path / "log", env={"NO_COLOR": "1"}) == view(LOG, "--explain")


def test_all_files_go_through_one_pager(tmp_path):
    (tmp_path / "log").write_text(LOG)
    numbered = on_terminal("--explain", tmp_path / "log", tmp_path / "log", env={"PAGER": "grep -c assert"})
    assert numbered == "2\n"
    assert "assert 41" in on_terminal("--explain", tmp_path / "log", env={"PAGER": "no-such-pager"})


def test_leaving_less_early_is_quiet(tmp_path):
    needs("less")
    (tmp_path / "log").write_text(LOG * 20)
    with Terminal("sh", "-c", f"unset PAGER; sift --explain < {tmp_path}/log") as terminal:
        terminal.wait_for("test_case_3 ")
        terminal.type("q")
        text = terminal.finish()
    assert "test_case_99" not in text and "sift:" not in text and "ESC" not in text


def test_controls_never_reach_the_terminal_and_brackets_stay(tmp_path):
    path = tmp_path / "name\x1b[2J.log"
    path.write_bytes(f"{HOSTILE}\n{LOG}".encode() + b"\xff\x9b\n")
    for args in (["--explain", path, path], ["stash", "list"]):
        text = on_terminal(*args, env={"NO_COLOR": "1"}, columns=200)
        assert not CONTROL.search(text)
        assert "[bold red]x[/] [/nothing] :smile: " in text


def test_list_shows_each_entry_and_leaves_its_age_alone(home):
    old = key_of(view(LOG))
    week_ago = time.time() - 7.5 * 86400
    os.utime(home / ".sift/stash" / old, (week_ago, week_ago))
    records = json.dumps([{"id": number, "state": "ok"} for number in range(3000)], indent=1)
    new = key_of(view(records))
    for _ in range(2):
        head, first, second = sift("stash", "list").stdout.decode().splitlines()
        assert head.split()[:4] == ["KEY", "AGE", "SIZE", "TYPE"]
        assert re.fullmatch(rf"{new} +\d+s +\d+ KB +json +\[", first)
        assert second.split(None, 5) == [old, "7d", f"{len(LOG) / 1000:.0f}", "KB", "log", "$ pytest -v"]
    assert [entry["size"] for entry in json.loads(sift("stash", "list", "--json").stdout)] == [
        len(records),
        len(LOG),
    ]


def test_last_is_the_newest_entry():
    assert b"empty" in sift("stash", "list").stderr
    sift("retrieve", "last", status=1)
    old = key_of(view(passes(300)))
    view(LOG)
    sift("retrieve", old)
    assert sift("retrieve", "last").stdout.decode() == LOG


def waiting_command(tmp_path):
    (tmp_path / "log").write_text(LOG)
    return ["sh", "-c", f"cat {tmp_path}/log; until [ -e {tmp_path}/go ]; do sleep 0.1; done; exit 4"]


def test_long_work_shows_progress_and_takes_it_away(tmp_path):
    with (
        open(tmp_path / "out", "wb") as out,
        Terminal("sift", "run", "-b", 500, "--", *waiting_command(tmp_path), stdout=out) as terminal,
    ):
        terminal.wait_for("sift: running, 16 KB so far")
        (tmp_path / "go").touch()
        assert terminal.finish(status=4).endswith("\x1b8\x1b[K")
    assert "assert 41" in (tmp_path / "out").read_text() and b"\x1b" not in (tmp_path / "out").read_bytes()


def test_no_progress_off_a_terminal_or_over_a_password_prompt():
    assert sift("run", "--", "sleep", "1.6").stderr == b""
    with Terminal("sh", "-c", "stty -echo; sift run -- sleep 1.6", stdout=subprocess.DEVNULL) as terminal:
        assert terminal.finish() == ""


def test_no_progress_beside_a_question():
    with Terminal("sift", "run", "--", "sh", "-c", "printf 'Go on? '; read answer; echo $answer") as terminal:
        terminal.wait_for("Go on? ")
        time.sleep(1.4)  # long enough for a status to be due
        terminal.type("yes\n")
        assert terminal.finish().endswith("Go on? yes\nyes\n")
