"""Time the compaction hooks beside a 100 MB transcript: python tests/bench/compaction_speed.py

Each figure is the whole `sift hook` process, Python's start-up included.
"""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

ROUNDS = 21
TARGET_MS = 50
SIFT = Path(sysconfig.get_path("scripts")) / "sift"
TRANSCRIPTS = Path(__file__).parent.parent / "transcripts"
FAILED = "." * 70 + "\nFAILED test_cart.py::test_total - assert -1 == 3\n1 failed, 70 passed in 1.02s\n"
COMMIT = "git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m next"


def shell_event(command, output=""):
    return {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}} | {
        "tool_response": {"stdout": output}
    }


CASES = [
    ("claude-code", "first sight of the transcript", {"hook_event_name": "SessionStart"}),
    ("claude-code", "a prompt", {"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}),
    ("claude-code", "a command", shell_event("ls -l | wc -l")),
    ("claude-code", "red tests", shell_event("pytest | tail", FAILED)),
    ("claude-code", "green tests", shell_event("pytest", "71 passed in 1.02s\n")),
    ("claude-code", "a commit", shell_event(COMMIT)),
    ("claude-code", "deciding", {"hook_event_name": "Stop"}),
    ("codex", "first sight of the transcript", {"hook_event_name": "SessionStart"}),
    ("codex", "deciding", {"hook_event_name": "Stop"}),
]


def main(folder):
    project = folder / "project"
    project.mkdir()
    for number in range(500):
        (project / f"module_{number}.py").write_text(f"value = {number}\n")
    place = {"cwd": project, "env": {"HOME": str(folder), "PATH": os.environ["PATH"], "SIFT_DEBUG": "1"}}
    subprocess.run(f"git init -q && git add -A && {COMMIT}", shell=True, check=True, **place)
    time.sleep(1)  # git rereads files that are as new as its index
    subprocess.run(["git", "update-index", "--refresh"], check=True, **place)
    met = True
    for host, what, event in CASES:
        story, path = (TRANSCRIPTS / f"{host}.jsonl").read_bytes(), folder / f"{host}.jsonl"
        if not path.exists():
            path.write_bytes(story * (100_000_000 // len(story) + 1))
        times = []
        for number in range(ROUNDS):
            session = f"{host}-{number if what.startswith('first') else 0}"
            details = {"session_id": session, "cwd": str(project), "transcript_path": str(path)}
            with path.open("ab") as file:
                file.writelines(story.splitlines(keepends=True)[-8:])
            if what == "a commit":
                subprocess.run(COMMIT.split(), check=True, **place)
            start = time.perf_counter()
            stdin = json.dumps(event | details).encode()
            subprocess.run([SIFT, "hook", host, "--events"], input=stdin, check=True, **place)
            times.append((time.perf_counter() - start) * 1000)
        median = statistics.median(times)
        print(f"{host:12} {what:30} median {median:5.1f} ms, best {min(times):5.1f}  (target {TARGET_MS})")
        met = met and median < TARGET_MS
    return 0 if met else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
