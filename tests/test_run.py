"""`sift run`, signals and live output."""

import json
import os
import pty
import re
import resource
import select
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
from support import FIXTURES, gaps, key_of, passes, sift, view

NOISE = 'i=0; while [ $i -lt 300 ]; do echo "tests/t.py::test_$i PASSED"; i=$((i+1)); done'


def run(script, *options, **more):
    return sift("run", *options, "--", "sh", "-c", script, **more).stdout.decode()


@pytest.fixture
def start():
    started = []

    def start(*args):
        started.append(
            subprocess.Popen(["sift", *args], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        )
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.wait()


def read_until(descriptor, end):
    """The timeout only keeps a broken sift from hanging the tests."""
    data = b""
    while end not in data:
        assert select.select([descriptor], [], [], 30)[0], data
        chunk = os.read(descriptor, 65536)
        assert chunk, data
        data += chunk
    return data.decode()


def true_gap(text, first_line):
    """Whether the one gap in a view of NOISE, which starts at that line, names the lines that it hides."""
    ((first, last),) = gaps(text)
    shown = {first_line + int(number) for number in re.findall(r"test_(\d+) PASSED", text)}
    return sorted([*shown, *range(first, last + 1)]) == list(range(first_line, first_line + 300))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("script", "status"), [("exit 7", 7), ("true", 0), ("kill -KILL $$", 137)])
def test_exit_status(script, status):
    assert run("echo out; " + script, status=status) == "out\n"


def test_commands_that_cannot_run(tmp_path):
    (tmp_path / "data").write_text("echo hi\n")
    assert b"not found" in sift("run", "--", "no-such-program", status=127).stderr
    assert b"denied" in sift("run", "--", tmp_path / "data", status=126).stderr
    (tmp_path / "data").chmod(0o755)
    assert sift("run", "--", tmp_path / "data").stdout == b"hi\n"


def test_arguments_environment_and_stdin_arrive_exactly():
    args = ["--json", "a b", "$HOME", "*", "", "--"]
    assert sift("run", "-b", "900", "--", "printf", "<%s>", *args).stdout.decode() == "".join(
        f"<{arg}>" for arg in args
    )
    assert sift("run", "--", "cat", stdin="typed\n").stdout == b"typed\n"
    bare = {"PATH": os.environ["PATH"]}
    assert sift("run", "--", "env", env=bare).stdout.decode() == f"PATH={bare['PATH']}\n"


def test_stdout_and_stderr_keep_their_order():
    assert run("echo 1; echo 2 >&2; echo 3; echo 4 >&2") == "1\n2\n3\n4\n"
    assert "error: boom" in run(f"({NOISE}; echo error: boom) >&2")


def test_child_gets_the_default_sigpipe():
    assert run("yes | head -1") == "y\n"


@pytest.mark.parametrize("name", ["pytest-verbose-many", "gcc-make-errors", "go-test-green"])
def test_run_keeps_every_line_that_the_pipe_keeps(name):
    data = (FIXTURES / "log" / f"{name}.log").read_bytes()
    piped = {line for line in view(data).splitlines() if not line.startswith("[... ")}
    shown = run("tee; exit 1", stdin=data, status=1)
    assert gaps(shown) and piped <= set(shown.splitlines())


@pytest.mark.parametrize(
    "command", ["cat f", "sed -n 1,400p f", "cd . && head -n 400 f | tail -n 350", "cat <f"]
)
def test_deliberate_read_passes_whole_while_it_fits(command, tmp_path):
    (tmp_path / "f").write_text(passes(300))
    assert run(command, cwd=tmp_path) == passes(300)
    assert gaps(run(command, "-b", "500", cwd=tmp_path))


def test_tail_of_a_command_is_not_a_read():
    assert gaps(run(f"{NOISE} | tail -n 250"))


def test_retrieved_text_is_not_shortened_again():
    key = key_of(view(passes(5000)))
    assert sift("run", "--", "sift", "retrieve", key).stdout.decode() == passes(5000)
    assert run(f"cd . && sift retrieve {key} --lines 1:4000") == passes(4000)


def test_broken_config_does_not_cost_the_output(home):
    (home / ".sift").mkdir()
    (home / ".sift" / "config.toml").write_text("budget = = 1")
    done = sift("run", "--", "sh", "-c", NOISE + "; exit 3", status=3)
    assert gaps(done.stdout.decode()) and b"config.toml" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_signal_stops_the_whole_family_and_prints_what_came(number, tmp_path):
    os.mkfifo(tmp_path / "pids")
    script = "echo up; sleep 99 & a=$!; b=$(sh -c 'sleep 99 >&2 & echo $!'); echo $$ $a $b >pids; wait"
    process = subprocess.Popen(
        ["sift", "run", "--", "sh", "-c", script],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    process.send_signal(number)
    assert process.communicate(timeout=60)[0] == b"up\n"
    assert process.returncode == 128 + number
    family = pids if sys.platform == "linux" else pids[:2]  # only Linux can find the orphan
    psutil.wait_procs([psutil.Process(pid) for pid in family if is_running(pid)], timeout=2)
    assert not any(map(is_running, family))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_signal_arrives_once_and_the_view_comes_before_the_clean_up_ends(send):
    script = f"trap 'echo stopping; sed 1q; exit 9' TERM; {NOISE}; sleep 0.5; echo up >&$0; sleep 99 & wait"
    ready, signals_ready = os.pipe()
    process = subprocess.Popen(
        ["sift", "run", "--", "bash", "-c", script, str(signals_ready)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[signals_ready],
        start_new_session=True,
    )
    read_until(ready, b"up\n")
    send(process.pid, signal.SIGTERM)
    first = read_until(process.stdout.fileno(), b"A:B]\n")
    shown = first + process.communicate(b"cleaned\n", timeout=60)[0].decode()
    assert gaps(first) and shown.count("stopping") == 1 and shown.endswith("cleaned\n")
    assert process.returncode == 9


def test_output_of_a_helper_that_outlives_the_command_is_kept():
    stamp = 'while read -r line; do echo "[$(basename t)] $line"; done'
    done = sift("run", "--", "bash", "-c", f"exec > >({stamp}); {NOISE}; echo error: last; exit 2", status=2)
    assert "[t] error: last" in done.stdout.decode() and not done.stderr
    assert sift("retrieve", key_of(done.stdout.decode())).stdout.count(b"\n") == 301


def test_json_is_one_value_when_the_stash_is_full(tmp_path):
    (tmp_path / "log").write_text(passes(110_000))
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4096, 4096))
    done = sift("run", "--json", "--", "dd", "status=none", f"if={tmp_path}/log", preexec_fn=full)
    assert json.loads(done.stdout)["text"] == passes(110_000) and done.stderr.count(b"\n") == 1


def test_excluded_command_is_never_spooled_so_it_has_no_limit(home):
    (home / ".sift").mkdir()
    (home / ".sift" / "config.toml").write_text('[exclude]\ncommands = ["head"]')
    assert sift("run", "--", "head", "-c", "6000000", "/dev/zero").stdout == bytes(6_000_000)
    assert os.listdir(home / ".sift") == ["config.toml"]


def test_returns_while_a_daemon_holds_the_pipe_and_the_daemon_lives_on(tmp_path):
    os.mkfifo(tmp_path / "go")
    os.mkfifo(tmp_path / "alive")
    script = "(read _ <go; echo late; echo yes >alive) </dev/null & echo started"
    done = sift("run", "--", "sh", "-c", script, cwd=tmp_path)
    assert done.stdout == b"started\n" and b"still holds" in done.stderr
    (tmp_path / "go").write_text("\n")
    assert read_until(os.open(tmp_path / "alive", os.O_RDWR), b"\n") == "yes\n"


def test_prompt_appears_and_the_final_view_keeps_true_line_numbers(start):
    process = start(
        "run", "--", "sh", "-c", f"printf 'ready\\nname? '; read name; echo $name; {NOISE}; echo end"
    )
    assert read_until(process.stdout.fileno(), b"name? ") == "ready\nname? "
    rest = process.communicate(b"Ada\n")[0].decode()
    assert rest.startswith("Ada\n") and true_gap(rest, 3)
    assert sift("retrieve", key_of(rest), "--lines", ":2").stdout == b"ready\nname? Ada\n"


def test_noisy_start_gets_a_view_when_it_goes_quiet(start):
    process = start("run", "--", "sh", "-c", f"{NOISE}; echo listening; read _; {NOISE}; echo end")
    first = read_until(process.stdout.fileno(), b"A:B]\n")
    rest = process.communicate(b"\n")[0].decode()
    assert "listening" in first and "listening" not in rest
    assert true_gap(rest, 302)


def test_follow_prints_each_burst_and_a_signal_prints_the_rest(start):
    process = start("--follow")
    for word in ("first", "second"):
        process.stdin.write((passes(200) + f"error: {word}\n").encode())
        assert f"error: {word}" in read_until(process.stdout.fileno(), b"A:B]\n")
    process.stdin.write(b"partial")
    process.terminate()
    assert process.stdout.read() == b"partial" and process.wait() == 143


def test_child_reads_the_terminal():
    pid, terminal = pty.fork()
    if not pid:
        os.execvp(
            "sift",
            ["sift", "run", "--", "sh", "-c", "printf 'pin? ' >/dev/tty; read pin </dev/tty; echo got $pin"],
        )
    read_until(terminal, b"pin? ")
    os.write(terminal, b"42\n")
    assert "got 42" in read_until(terminal, b"got 42")
    assert os.waitpid(pid, 0)[1] == 0
