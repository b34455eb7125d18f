"""Compaction's hooks, as whole processes, beside recorded transcripts in a repository of 500 files."""

import json
import os
import shlex
from itertools import count

import inputs
from lab import HERE, KB, MB, SIFT, Command
from tables import Table, duration, peak_of, size_of

_COMMIT = "git -c user.name=dev -c user.email=dev@example.org commit -q --allow-empty -m next"
_FIRST, _COMMITTED, _DECISION = "the first that sift sees", "a commit", "the decision"


def _shell(command, output=""):
    given = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}
    return {"hook_event_name": "PostToolUse", **given}


def _events(host):
    events = {_FIRST: {"hook_event_name": "SessionStart"}, "the end of a turn": {"hook_event_name": "Stop"}}
    if host == "codex":  # its commands are read from the transcript
        return events
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "module_0.py"}}
    return events | {
        "a prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Don't touch the tariffs."},
        "an edit": {"hook_event_name": "PostToolUse", **edit},
        "a small command": _shell("ls -l | wc -l", "501\n"),
        "red tests, 20 KB": _shell("pytest -v | tail -n 400", inputs.text("test log", 20 * KB)),
        "green tests": _shell("pytest", "71 passed in 1.02s\n"),
        _COMMITTED: _shell(_COMMIT),
        # Past the grace line, so the answer must be to compact.
        _DECISION: {"hook_event_name": "settled", "window": 1_000_000, "tokens": 400_000},
    }


def compaction(lab):
    """Recording an event and deciding, with transcripts of 10 and 100 MB."""
    table = Table("Compaction", "Transcript", "Event", "Time", "Peak memory", judged=lab.scale == 1)
    for number in range(500):
        module = lab.project / f"module_{number}.py"
        module.write_text(f"value = {number}\n")
        os.utime(module, (10**9, 10**9))  # git rereads files that are as new as its index
    lab.run("sh", "-c", f"git init -q && git add . && {_COMMIT}")
    for host in ("claude-code", "codex"):
        for size in (10 * MB, 100 * MB):
            _conversation(lab, table, host, lab.scaled(size))


def _conversation(lab, table, host, size):
    story = (HERE.parent / "transcripts" / f"{host}.jsonl").read_text("utf-8")
    transcript, stdin = lab.file(story * (size // len(story) + 1)), lab.file("")
    name, sessions = f"{size_of(transcript)}, {host}", count()

    def hook(what, event):
        def before():
            with transcript.open("a", encoding="utf-8") as file:
                file.writelines(story.splitlines(keepends=True)[-8:])
            if what == _COMMITTED:
                lab.run(*shlex.split(_COMMIT))
            session = f"{transcript.name}-{next(sessions) if what == _FIRST else 0}"
            place = {"session_id": session, "cwd": str(lab.project), "transcript_path": str(transcript)}
            stdin.write_text(json.dumps(event | place))

        # Without SIFT_DEBUG, a hook hides its own failure.
        checks = {"env": {"SIFT_DEBUG": "1"}, "shows": "wait_ms" * (what == _DECISION)}
        return Command([SIFT, "hook", host, "--events"], stdin, before=before, **checks)

    timings = lab.compare({what: hook(what, event) for what, event in _events(host).items()}, lab.rounds)
    for what, timing in timings.items():
        targets = {"< 50 ms": timing.seconds < 0.05}
        table.row(name, what, duration(timing.seconds), peak_of(timing), targets=targets, timing=timing)
    transcript.unlink()
