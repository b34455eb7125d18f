"""Time what each adapter adds to one command: python tests/bench/adapter_speed.py

The unit is `python -c pass`. Every process that the host starts for sift is counted.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from agent_support import HOSTS, changed, recorded, steps
from support import sift

RUNS = 40
OUTPUTS = {"small": steps(1, 3), "20 KB log": steps(1, 400)}


def process(argv, stdin=None, **variables):
    data, env = json.dumps(stdin).encode(), os.environ | variables
    return lambda: subprocess.run(argv, input=data, env=env, stdout=subprocess.PIPE, check=True).stdout


def hooks(settings, event):
    groups = json.loads(settings.read_text())["hooks"][event]
    return [group["hooks"][0]["command"] for group in groups if group["matcher"].startswith(("Bash", "*"))]


def processes(host, output, home):
    """What runs with sift, and what runs without it."""
    after = changed(recorded(host, "passing", home), steps(1, 400), output)
    if host == "codex":
        before = {"hook_event_name": "PreToolUse", "tool_input": after["tool_input"]}
        events = {"PreToolUse": before, "PostToolUse": after}
        lines = [
            (line, event)
            for name, event in events.items()
            for line in hooks(home / ".codex/hooks.json", name)
        ]
        return [process(["sh", "-c", line], event) for line, event in lines], []
    if host != "claude-code":
        return [process(["sift", "hook", host], after)], []
    prefix, before = str(home / ".claude/sift/shell"), recorded(host, "note", home)
    script = recorded(host, "script", home)["script"]
    (home / "build").write_text(f"#!/bin/sh\ncat <<'END'\n{output}END\n")
    (home / "build").chmod(0o755)
    env = {
        "CLAUDE_CODE_SHELL_PREFIX": prefix,
        "CLAUDE_CODE_SESSION_ID": before["session_id"],
        "SHELL": "/bin/bash",
    }
    [note], [fallback] = (
        hooks(home / ".claude/settings.json", name) for name in ("PreToolUse", "PostToolUse")
    )
    with_sift = [
        process([prefix, note], before, AI_AGENT="host_harness", **env),
        process([prefix, script], AI_AGENT="host_agent", **env),
        process([prefix, fallback], after, AI_AGENT="host_harness", **env),
    ]
    return with_sift, [process(["bash", "-c", script])]


def fastest(*groups):
    """Each group's time. They take turns, so that they meet the same load."""
    best = {run: float("inf") for group in groups for run in group}
    for _ in range(RUNS):
        for run in best:
            start = time.perf_counter()
            run()
            best[run] = min(best[run], time.perf_counter() - start)
    return [sum(best[run] for run in group) for group in groups]


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = sysconfig.get_path("scripts") + os.pathsep + os.defpath
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=path, LANG="C.UTF-8")
        os.chdir(folder)
        os.mkdir("tmp")
        for host in HOSTS:
            sift("install", host)
            for name, output in OUTPUTS.items():
                with_sift, without = processes(host, output, Path(folder))
                assert any(b"stash:" in run() for run in with_sift) == (name != "small")
                total, bare, python = fastest(with_sift, without, [process([sys.executable, "-c", "pass"])])
                print(f"{host:12} {name:10} {(total - bare) * 1000:5.1f} ms  {(total - bare) / python:.1f}x")


if __name__ == "__main__":
    main()
