"""Conversations recorded through `sift hook HOST --events`, with real git and real test runs."""

import json
import os
import re
import signal
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import key_of, sift

from sift_cli.conversation.instructions import CUT, excerpts

TESTS = "python -m unittest"
COMMIT = "git add -A && git commit -qm 'Fix the total'"
FIX = "sed -i.bak 's/a - b/a + b/' cart.py && rm cart.py.bak"
SUITE = """\
import unittest
from cart import total

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(1, 2), 3)
    def test_zero(self):
        self.assertEqual(total(0, 0), 0)
"""


class Conversation:
    """Sends what Claude Code sends."""

    numbers = count()

    def __init__(self, folder, session="one"):
        self.folder, self.session = folder, session
        self.transcript = folder.parent / f"{next(self.numbers)}.jsonl"
        self.reply(220_000)

    def reply(self, size, **more):
        message = {"id": f"msg_{next(self.numbers)}", "content": [], "usage": {"input_tokens": size}}
        self.write(json.dumps({"type": "assistant", "message": message, **more}) + "\n")

    def write(self, text):
        with self.transcript.open("a") as file:
            file.write(text)

    def payload(self, name, **details):
        place = {"session_id": self.session, "cwd": str(self.folder), "transcript_path": str(self.transcript)}
        return json.dumps({"hook_event_name": name, **place, **details})

    def send(self, name, **details):
        answer = sift("hook", "claude-code", "--events", stdin=self.payload(name, **details)).stdout
        return json.loads(answer) if answer else None

    def say(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt)

    def tool(self, name, arguments, response=None):
        self.send("PostToolUse", tool_name=name, tool_input=arguments, tool_response=response or {})

    def run(self, *lines):
        for line in lines:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            done = subprocess.run(["bash", "-c", line], cwd=self.folder, **pipes)
            if done.returncode:
                error = f"Exit code {done.returncode}\n{done.stdout}"
                self.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": line}, error=error)
            else:
                self.tool("Bash", {"command": line}, {"stdout": done.stdout})

    def ask(self, action):
        return self.send("command", args=action)["text"]

    def decision(self):
        return re.search(r"Decision +(.*)", self.ask("status"))[1]

    def compact(self):
        return self.send("SessionStart", source="compact")["hookSpecificOutput"]["additionalContext"]

    def cli(self, *args, status=0):
        done = sift("compact", *args, cwd=self.folder, status=status)
        return (done.stdout + done.stderr).decode()


@pytest.fixture
def talk(tmp_path, home, monkeypatch):
    for name in ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
    project = tmp_path / "project"
    project.mkdir()
    (project / "cart.py").write_text("def total(a, b):\n    return a - b\n")
    (project / "test_cart.py").write_text(SUITE)
    subprocess.run("git init -q && git add -A && git commit -qm Start", shell=True, cwd=project, check=True)
    conversation = Conversation(project)
    conversation.say("Fix the cart's total. Don't touch the payment callback.")
    return conversation


def test_only_the_whole_suite_turns_it_green(talk):
    talk.run(TESTS, f"{TESTS} test_cart.Cart.test_zero", "touch new && " + COMMIT)
    assert talk.decision() == f"wait: a test or build is red: {TESTS}"
    assert talk.send("settled") is None
    talk.run(FIX, f"{TESTS} 2>&1 | tail -3")
    assert talk.decision().startswith("compact: tests green")
    talk.run("git add -A")
    assert talk.decision().startswith("compact: tests green")


def test_a_commit_is_head_moving_by_a_commit(talk):
    talk.run("touch new", "git add -A; git commit --dry-run", "git reset -q; git commit -m none; true")
    assert "nothing was finished" in talk.decision()
    talk.run("git add -A && VAR=1 git --no-pager commit -m 'Add a file' | tail -0")
    assert re.fullmatch(r"compact: commit \w+ Add a file", talk.decision())
    talk.run("git checkout -q HEAD~ && git commit -m none; true")
    assert "nothing was finished" in talk.decision()
    talk.run("touch other && git add -A && git -c alias.save=commit save -m Aliased")
    assert talk.decision().endswith("Aliased")


@pytest.mark.parametrize(
    "edit", ["; echo '# x' >> cart.py", "|python -c \"open('cart.py', 'a').write('#')\""]
)
def test_a_shell_edit_undoes_the_milestone(talk, edit):
    talk.run(FIX, *(TESTS + edit).split("|"))
    assert "nothing was finished" in talk.decision()


@pytest.mark.parametrize("milestone", [COMMIT, TESTS])
@pytest.mark.parametrize(
    ("after", "action"),
    [("python -c \"open('cart.py', 'a').write('#')\"", "wait"), ("git status | head", "compact")],
)
def test_an_edit_later_on_the_same_line_undoes_the_milestone(talk, milestone, after, action):
    talk.run(FIX, f"{milestone}; {after}")
    assert talk.decision().startswith(action)


@pytest.mark.parametrize(("failed", "reason"), [(False, "nothing was finished"), (True, "red: pytest")])
def test_a_conversation_joined_late_has_red_runs_but_no_milestones(talk, failed, reason):
    item = {"type": "CommandExecution", "id": "a", "command": ["pytest"], "exit_code": int(failed)}
    late = Conversation(talk.folder, "late")
    late.write("{}\n" * 30_000 + json.dumps({"payload": {"type": "item_completed", "item": item}}) + "\n")
    sift("hook", "codex", "--events", stdin=late.payload("Stop", tokens=220_000))
    assert reason in late.cli("status", "--session", "late")


def test_works_outside_a_repository(talk):
    talk.run("rm -rf .git", FIX, TESTS)
    assert talk.decision().startswith("compact")
    talk.tool("Edit", {"file_path": str(talk.folder / "cart.py")})
    assert "nothing was finished" in talk.decision()


def test_tasks_failures_and_background_work(talk):
    todos = [{"content": "Fix it", "status": "completed"}, {"content": "Write docs", "status": "pending"}]
    talk.tool("TodoWrite", {"todos": todos})
    assert talk.decision() == "compact: task completed: Fix it"
    talk.run("false", "false")
    # No hook fires for a refused edit.
    refused = {"type": "tool_result", "tool_use_id": "edit", "is_error": True}
    talk.write(json.dumps({"type": "user", "message": {"content": [refused]}}) + "\n")
    assert talk.decision() == "wait: the last 3 tool calls failed"
    talk.tool("Bash", {"command": "pytest"}, {"backgroundTaskId": "b1"})
    talk.send("Stop", background_tasks=[{"id": "b1", "description": "pytest"}])
    assert talk.decision() == "wait: a background task is still running: pytest"
    talk.say("Meanwhile, a question.")
    talk.send("Stop", background_tasks=[{"id": "b1", "description": "pytest"}])
    assert talk.decision().startswith("compact")
    talk.say("<task-notification>\n<task-id>b1</task-id>\n<summary>failed with exit code 1</summary>")
    assert talk.decision() == "wait: a test or build is red: pytest"
    assert "Write docs (pending)" in talk.ask("notes")
    assert "task-notification" not in talk.ask("notes")


def test_idle_time_is_cancelled_by_a_prompt_or_a_pause(talk, monkeypatch):
    monkeypatch.setenv("SIFT_COMPACT_IDLE", "7")
    talk.cli("checkpoint", "--milestone")
    answer = talk.send("settled")
    assert answer["wait_ms"] == 7000
    talk.cli("pause")
    assert talk.send("idle", turn=answer["turn"]) is None
    talk.cli("resume")
    assert "instructions" in talk.send("idle", turn=answer["turn"])
    assert talk.send("idle", turn=answer["turn"]) is None  # a second install must not compact twice
    talk.say("Wait, one more thing.")
    assert talk.send("idle", turn=answer["turn"]) is None


def test_a_compaction_that_frees_little_is_not_repeated(talk):
    talk.compact()
    assert talk.decision() == "nothing: the size is unknown"
    talk.reply(250_000)
    talk.reply(270_000)
    assert talk.decision().startswith("wait: compacting would free about 20,000")


def test_notes_come_once_and_point_to_the_failing_output(talk):
    talk.run("touch naïve.py && " + COMMIT, TESTS)
    talk.cli("checkpoint", "--goal", "Ship [b]2.0", "--decision", "Use cents", "--next", "Round half up")
    notes = talk.compact()
    for fact in (
        "payment callback.",
        "Ship [b]2.0",
        "Use cents",
        "Round half up",
        "naïve.py",
        "Fix the total",
    ):
        assert fact in notes
    assert "failing: test_total" in notes
    assert b"-1 != 3" in sift("retrieve", re.search(r"sift retrieve (\w+)", notes)[1]).stdout
    assert talk.cli("notes") == notes + "\n"
    assert talk.say("Go on.") is None


def test_long_notes_keep_the_rules_and_stash_the_rest(talk):
    log = "".join(f"worker {n}: retrying the request\n" for n in range(3000))
    talk.say(f"Look at this.\n{log}Never log card numbers.")
    for n in range(12):
        talk.say(
            f"Now part {n}. "
            + f"It is about the item {n} of the list. " * 20
            + "Do not add Redis. " * (n == 6)
        )
    decisions = [word for n in range(60) for word in ("--decision", f"Decision {n} was made for a reason")]
    talk.cli("checkpoint", "--goal", "g" * 9000, *decisions)
    talk.run("touch file_{1..300}.py")
    notes = talk.compact()
    assert 5000 < len(notes) <= 6000
    for fact in (
        "Don't touch the payment callback.",
        "Never log card numbers.",
        "Do not add Redis.",
        "Decision 59",
    ):
        assert fact in notes
    whole = sift("retrieve", key_of(notes)).stdout.decode()
    assert log in whole
    assert "Decision 0 " in whole


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.randoms(use_true_random=True))
def test_excerpts_are_verbatim_and_fit(random):
    words = ["never", "use", "a", "word" * 40, "end.", "\n", "\n" * 9, "é", "v1.2", "?"]
    lengths = [random.choice([1, 20, 900]) for _ in range(random.randint(1, 12))]
    prompts = [" ".join(["Say", *random.choices(words, k=length), "so"]) for length in lengths]
    room = random.randint(0, 5000)
    kept = excerpts(prompts, room)
    assert sum(len(f"\n- {text}") for text in kept) <= room
    for text in kept:
        assert any(all(part.strip() in prompt for part in text.split(CUT)) for prompt in prompts)


def test_a_subagent_adds_results_but_no_instructions(talk):
    talk.send("UserPromptSubmit", prompt="Search the tree.", agent_id="a")
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "Exit code 1"}
    talk.send("PostToolUseFailure", **call, agent_id="a")
    assert talk.send("SessionStart", source="compact", agent_id="a") is None
    assert "red: pytest" in talk.decision()
    assert "Search the tree." not in talk.ask("notes")


def test_size_comes_from_whole_lines_of_the_main_conversation(talk):
    talk.write('not json\n[1]\n{"type": "new"}\n{"type": "assistant", "message": 3}\n')
    talk.reply(5, isSidechain=True)
    talk.reply(float("inf"))
    talk.write('{"type": "assistant", "message": {"id": "x", "usage": {"input_tokens": 1, ')
    assert "220,000 tokens" in talk.ask("status")
    talk.write('"cache_read_input_tokens": 230000}}}\n')
    assert "230,001 tokens" in talk.ask("status")
    talk.transcript.write_text("")
    talk.reply(1234)
    assert "1,234 tokens" in talk.ask("status")


def test_commands_mean_the_newest_conversation_here(talk, monkeypatch, tmp_path):
    Conversation(talk.folder, "../two").say("Hello.")
    assert "../two" in talk.cli("status")
    assert "Paused one" in talk.cli("pause", "--session", "one")
    (talk.folder / "sub").mkdir()
    assert b"../two" in sift("compact", "status", cwd=talk.folder / "sub").stdout
    assert b"no conversation" in sift("compact", "notes", cwd=tmp_path, status=2).stderr
    assert b"200,000" in sift("compact", "status", cwd=tmp_path).stdout
    assert "no conversation" in talk.cli("notes", "--session", "three", status=2)
    assert "nothing to record" in talk.cli("checkpoint", status=2)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    assert "nothing: paused" in talk.cli("status")


def test_report_is_net_of_what_compacting_costs(talk, monkeypatch):
    talk.cli("checkpoint", "--milestone")
    talk.send("idle", turn=1, window=1_000_000)
    talk.compact()
    for _ in range(10):
        talk.reply(30_000)
    saved = 10 * (220_000 - 30_000 - 10_000)
    spent = (220_000 + 4000 * 50 + 2000 * 10) + 30_000 * 11.5 + 10_000 * 12.5
    report = talk.cli("report")
    assert "turn 1, at 220,000 tokens, by sift: checkpoint" in report
    assert f"Estimated saving: {round(saved - spent):,} cached-token" in report
    monkeypatch.setenv("SIFT_COMPACT_PRICE_OUTPUT", "60")
    assert f"Estimated saving: {round(saved - spent - 40_000):,} " in talk.cli("report")


def test_the_hosts_own_compaction_is_no_saving(talk):
    talk.compact()
    talk.reply(30_000)
    assert "Estimated saving: 0 " in talk.ask("report")


def test_state_is_private_and_survives_parallel_hooks_and_kills(talk, home):
    def killed(delay):
        with subprocess.Popen(["sift", "hook", "claude-code", "--events"], stdin=subprocess.PIPE) as hook:
            hook.stdin.write(talk.payload("UserPromptSubmit", prompt="ok").encode())
            hook.stdin.close()
            time.sleep(delay)
            hook.send_signal(signal.SIGKILL)

    folder = home / ".sift/compact/one"
    with (folder / "journal.jsonl").open("a") as journal:
        journal.write('\n["prompt", "cut sh')
    with ThreadPoolExecutor(12) as pool:
        kills = pool.map(killed, [n / 50 for n in range(6)])
        list(pool.map(lambda n: talk.tool("Write", {"file_path": f"file_{n}.py"}), range(12)))
        list(kills)
    talk.say("After the kill.")
    notes = talk.ask("notes")
    assert all(f"file_{n}.py" in notes for n in range(12))
    assert "After the kill." in notes
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}


def test_damaged_later_and_old_states(talk, home):
    state = home / ".sift/compact/one/state.json"
    state.write_text("{")
    assert "payment callback" in talk.ask("notes")
    state.write_text('{"version": 2}')
    assert "later sift" in talk.cli("status", "--session", "one", status=2)
    assert state.read_text() == '{"version": 2}'
    os.utime(state, (0, time.time() - 31 * 86400))
    Conversation(talk.folder, "two").say("Hello.")
    assert os.listdir(home / ".sift/compact") == ["two"]
