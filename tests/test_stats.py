"""`sift stats`, and the record behind it."""

import json
import os
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import key_of, passes, sift, view
from terminal import on_terminal

from sift_cli import Sift, answer_retrieve, retrieve_lines, sift_text
from sift_cli.core import tokens
from sift_cli.hosts import HOSTS
from sift_cli.stash import open_stash
from sift_cli.stats import record

LOG = passes(400) + "1 failed, 400 passed in 2.1s\n"


@pytest.fixture(autouse=True)
def outside_any_host(monkeypatch):
    for variable in [name for names in HOSTS.values() for name in names]:
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def path(home):
    return home / ".sift" / "stats-v1.tsv"


def stats(*args):
    return json.loads(sift("stats", "--json", *args).stdout)


def test_savings_by_day_command_and_type(tmp_path):
    piped = json.loads(view(LOG, "--json"))
    rows = json.dumps([{"id": number, "state": "ok"} for number in range(900)])
    ran = json.loads(sift("run", "--json", "--", "tee", tmp_path / "copy", stdin=rows).stdout)
    report = stats()
    assert report["estimate"] is True
    assert report["total"]["tokens_saved"] == piped["tokens_saved"] + ran["tokens_saved"]
    assert sum(day["outputs"] for day in report["by_day"]) == 2
    saved = {row["command"]: row["tokens_saved"] for row in report["by_command"]}
    assert saved == {"(pipe or file)": piped["tokens_saved"], "tee": ran["tokens_saved"]}
    assert {row["type"] for row in report["by_type"]} == {"log", "json"}
    text = sift("stats").stdout.decode()
    assert "Estimate" in text and f"{ran['tokens_saved']:,}" in text and "█" * 20 in text
    assert b"#" * 20 in sift("stats", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout


def test_retrieved_text_is_no_saving():
    key = key_of(sift("--command", "pytest", stdin=LOG).stdout.decode())
    sift("retrieve", key, "--lines", "1:10")
    assert stats()["total"]["tokens_retrieved"] == tokens.rough(passes(10))
    sift("retrieve", key)
    report = stats()
    assert report["total"]["tokens_saved"] < 0
    (row,) = report["most_retrieved"]
    assert (row["command"], row["retrievals"], row["outputs_retrieved"]) == ("pytest", 2, 1)
    assert "-" * 20 in sift("stats").stdout.decode()


def test_the_api_and_the_tool_count_only_what_they_hand_out():
    key = sift_text(passes(9000)).stash_key
    text = retrieve_lines(key, 1, 10).text + answer_retrieve({"key": key})
    total = stats()["total"]
    assert (total["outputs"], total["retrievals"]) == (1, 2)
    assert total["tokens_retrieved"] == pytest.approx(tokens.estimate(text), rel=0.1)


@pytest.mark.parametrize(("status", "shown"), [(0, 30_000), (1, 10_000)])
def test_what_the_host_would_have_cut_is_no_saving(status, shown, monkeypatch):
    log = passes(9000)
    monkeypatch.setenv("CLAUDECODE", "1")
    sift("run", "--", "sh", "-c", f"grep .; exit {status}", stdin=log, status=status)
    total = stats()["total"]
    assert total["tokens_saved"] + total["tokens_out"] == pytest.approx(tokens.estimate(log[:shown]), rel=0.1)


def test_input_that_passes_through_lowers_the_share(tmp_path):
    view(LOG)
    before = stats()["total"]
    (tmp_path / "log").write_text(LOG)
    sift("run", "--", "cat", tmp_path / "log")
    after = stats()["total"]
    assert (after["tokens_in"], after["tokens_saved"]) == (2 * before["tokens_in"], before["tokens_saved"])


def test_the_record_is_private_and_holds_no_arguments_or_output(path):
    sift("run", "-q", "hush", "--", "env", "TOKEN=hush", "grep", "-v", "hush", stdin=LOG, umask=0o022)
    sift("retrieve", "last", "--grep", "test_cart|hush")
    assert "\tgrep\t" in path.read_text()
    assert "hush" not in path.read_text() and "test_cart" not in path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_what_no_model_reads_or_the_user_turned_off_is_not_recorded(home, path):
    view("\x1b[32mok\x1b[0m\n" * 200, "--lossless")
    view("short\n")
    assert not list(home.iterdir())
    view(LOG, "--explain")
    sift(stdin=LOG, env=os.environ | {"SIFT_STATS": "0"})
    (home / ".sift/config.toml").write_text("stats = false\n")
    view(LOG)
    assert not path.exists()
    done = sift("stats")
    assert b"recording is off" in done.stderr and b"Nothing is recorded" in done.stdout


def test_a_named_stash_keeps_its_own_record(home, tmp_path):
    Sift(tmp_path / "mine").sift_text(LOG)
    assert not list(home.iterdir())
    assert stats("--stash-dir", tmp_path / "mine")["total"]["outputs"] == 1


def test_a_record_that_cannot_be_written_costs_nothing(path):
    path.mkdir(parents=True)
    done = sift(stdin=LOG)
    assert key_of(done.stdout.decode()) and not done.stderr


def test_parallel_runs_lose_no_line(tmp_path):
    (tmp_path / "log").write_text(LOG)
    runs = [subprocess.Popen(["sift", tmp_path / "log"], stdout=subprocess.DEVNULL) for _ in range(12)]
    assert [run.wait() for run in runs] == [0] * 12
    assert stats()["total"]["outputs"] == 12


def test_the_record_is_bounded(path, monkeypatch):
    monkeypatch.setattr(record, "LIMIT", 20_000)
    stash = open_stash()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: record.add_view(stash, "0" * 12, "make", "log", 900, 0, 90), range(3000)))
    sizes = [file.stat().st_size for file in path.parent.glob("stats*")]
    assert len(sizes) == 2 and 20_000 <= sum(sizes) < 50_000
    assert 300 < stats()["total"]["outputs"] < 1000


def test_old_days_damaged_lines_and_odd_names(path):
    view(LOG)
    name = "[bold]x[/y]\x1b[2J\x9b"
    with path.open("a") as file:
        file.write(f"{int(time.time()) - 9 * 86400}\tview\tabc\t{name}\tlog\t5000\t0\t100\n")
        file.write("17\tview\tcut short\n\n99999999999999999999\tretrieval\tabc\t1\n1798\tvi")
    assert len(stats()["by_day"]) == 2
    assert stats("--days", 7)["total"]["outputs"] == 1
    text = on_terminal("stats", env={"NO_COLOR": "1", "TERM": "dumb"})
    assert "[bold]x[/y]\\x9b" in text and "\x1b" not in text
