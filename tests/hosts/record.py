"""Record tests/payloads from the real hosts: .ci/hosts -o python_files=record.py

A stand-in for sift saves each event, with the files that it names. Runs of the build's lines become
`<<lines A:B>>` and the scratch folder `<<root>>`, which tests/agent_support.py expands again.
"""

import json
import re
import shutil
import sys

import project
import pytest
from harness import ADAPTED, SCRIPTS, Host
from support import ROOT

STAND_IN = """#!{python}
import json, os, re, sys
text = sys.stdin.read() if sys.argv[1] == "hook" else json.dumps({{"script": sys.argv[1]}})
named = set(re.findall(r"{root}/[\\w./-]*(?:\\.log|\\.txt|tool_\\w+|rollout[\\w-]+\\.jsonl)", text))
files = {{path: open(path).read() for path in named if os.path.isfile(path) and "notes" not in path}}
for path in [path for path in files if path.endswith(".jsonl")]:
    files[path] = "".join(line for line in files[path].splitlines(True) if '"exit_code"' in line)
with open("{root}/events", "a") as events:
    print(json.dumps({{"event": json.loads(text), "files": files}}), file=events)
if sys.argv[1] != "hook":
    os.execv("/bin/bash", ["bash", "-c", sys.argv[1]])
"""


def shrunk(value):
    if isinstance(value, dict):
        return {key: shrunk(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(shrunk, value))
    if not isinstance(value, str):
        return value

    def name_run(run):
        numbers = re.findall(r"module_(\d+)\.c", run[0])
        whole = int(numbers[-1]) - int(numbers[0]) + 1 == len(numbers)
        return f"<<lines {numbers[0]}:{numbers[-1]}>>" if whole else run[0]

    value = re.sub(r"(?:Compiling src/module_\d+\.c -> obj/module_\d+\.o\n){4,}", name_run, value)
    return re.sub(r'"aggregated_output":"(?:[^"\\]|\\.)*+"', '"aggregated_output":""', value)


@pytest.mark.parametrize("name", ADAPTED)
def test_record(name, tmp_path):
    with Host(name, tmp_path) as host:
        project.lay_out(host)
        project.add_server(host)
        host.write(host.project / "build", re.sub(r"\\x1b\[\d+m", "", project.BUILD))
        lines = range(1, 301 if name == "codex" else 41)  # there, more than fits a hook's reply
        host.write(host.project / "notes.log", "".join(map(project.STEP.format, lines)))
        script = shutil.copy(f"{SCRIPTS}/sift", host.write(tmp_path / "bin/sift", ""))
        host.env["PATH"] = f"{tmp_path}/bin:{host.env['PATH']}"
        host.sift("install", name)
        host.write(script, STAND_IN.format(python=sys.executable, root=tmp_path))
        if name == "claude-code":
            hook = [{"hooks": [{"type": "command", "command": f"{script} hook"}]}]
            hooks = {"PreToolUse": hook, "PostToolUse": hook}
            host.merge(".claude/settings.json", hooks=hooks, env={"CLAUDE_CODE_SHELL_PREFIX": str(script)})
        described = {"description": "Build the project"} if name not in ("codex", "pi") else {}
        calls = {
            "passing": host.shell("./build 400 0 2>&1", **described),
            "failing": host.shell("./build 400 2 2>&1"),
            "cut": host.shell(f"./build 9000 {0 if name == 'claude-code' else 2} 2>&1"),
            "read": project.read(host),
            "mcp": project.mcp_call(host, "ci", "logs", {"lines": 100}),
        }
        host.run(list(calls.values()))
    records = [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]
    chosen = {}
    for record in records:
        event = record["event"]
        if "'./build 400 0 2>&1'" in event.get("script", ""):
            chosen["script"] = record
        elif event.get("hook_event_name") == "PreToolUse":
            chosen.setdefault("note", record)
    after = [r for r in records if r["event"].get("hook_event_name", "PostToolUse") == "PostToolUse"]
    labels = [label for label in calls if (name, label) != ("claude-code", "failing")]  # it has no such event
    chosen |= zip(labels, [record for record in after if "script" not in record["event"]], strict=True)
    text = json.dumps(shrunk(chosen), indent=1, ensure_ascii=False).replace(str(tmp_path), "<<root>>")
    flattened = re.sub(r"\W|_", "-", str(tmp_path))  # as in the name of Claude Code's folder for a project
    (ROOT / "tests/payloads").mkdir(exist_ok=True)
    (ROOT / f"tests/payloads/{name}.json").write_text(text.replace(flattened, "-root") + "\n")
