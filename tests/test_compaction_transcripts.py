"""Transcripts recorded from Claude Code and Codex against a scripted model, without the hosts' own prompts.

Both hold one story. Turn 2 commits while a test is red, turn 3 edits after green tests, turn 4 completes
a task and commits, turn 5 makes six requests, and then the user compacts.
"""

import json

import pytest
from support import ROOT, sift

TRANSCRIPTS = ROOT / "tests" / "transcripts"


def replay(path, *args, status=0):
    done = sift("compact", "report", "--replay", path, *args, status=status)
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize(
    ("host", "size", "ratios"), [("claude-code", 209_001, "1/10/12.5/50"), ("codex", 164_001, "1/10/10/80")]
)
def test_replay_compacts_at_the_first_clean_pause(host, size, ratios, home):
    report = replay(TRANSCRIPTS / f"{host}.jsonl")
    assert f"Would have compacted: 1\n  turn 4, at {size:,} tokens, commit\n" in report
    assert "turn 3, tests green: pytest -q\n  turn 4, task completed: Write the docs" in report
    assert "Compactions recorded: 1" in report
    assert ratios in report
    assert not list(home.iterdir())


def test_replay_counts_a_compaction_that_never_pays(tmp_path):
    whole = (TRANSCRIPTS / "claude-code.jsonl").read_text()
    path = tmp_path / "cut.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + whole[: whole.index("Look around")].replace("\n", "\r\n\r\n").encode())
    cost = (209_001 + 4000 * 50 + 2000 * 10) + 26_001 * 11.5 + 10_000 * 12.5
    assert f"Estimated saving: {-round(cost):,} " in replay(path)


def test_replay_follows_the_settings(monkeypatch):
    assert "turn 2, at 205,001 tokens, past the grace" in replay(
        TRANSCRIPTS / "claude-code.jsonl", "--window", 200_000
    )
    monkeypatch.setenv("SIFT_COMPACT_ALLOW", "500000")
    assert "Would have compacted: 0\nEstimated saving: 0 " in replay(TRANSCRIPTS / "claude-code.jsonl")


def test_replay_refuses_other_files(tmp_path):
    assert "transcript (.jsonl) of claude-code, codex or pi" in replay(ROOT / "pyproject.toml", status=2)
    assert "No such file" in replay(tmp_path / "missing.jsonl", status=2)


def test_codex_statuses_come_from_its_growing_transcript(tmp_path):
    whole = (TRANSCRIPTS / "codex.jsonl").read_text()
    path = tmp_path / "rollout.jsonl"

    def send(name, until, **details):
        path.write_text(whole[: whole.index(until)])
        event = {
            "hook_event_name": name,
            "session_id": "s",
            "cwd": str(tmp_path),
            "transcript_path": str(path),
        }
        answer = sift("hook", "codex", "--events", stdin=json.dumps(event | details)).stdout
        return answer and json.loads(answer)["hookSpecificOutput"]["additionalContext"]

    def status():
        return sift("compact", "status", "--session", "s").stdout.decode()

    assert "sift_checkpoint" in send("SessionStart", "Fix the cart", source="startup")
    send("UserPromptSubmit", "Fix the cart", prompt="Leave the callback alone.")
    send("Stop", "Fix it.")
    assert "160,001 tokens, in a window of 258,400" in status()
    assert "red: pytest -q --tb=no | tail -3" in status()
    send("Stop", "Commit.")
    assert "nothing was finished" in status()
    assert not send("PostCompact", "Thanks.")
    assert "size is unknown" in status()
    # After `exec resume`, the source is not `compact`.
    notes = send("SessionStart", "Thanks.", source="resume")
    assert all(fact in notes for fact in ("Leave the callback alone.", "docs.md", "passed: `pytest -q`"))
    assert not send("UserPromptSubmit", "Thanks.", prompt="Thanks.")
