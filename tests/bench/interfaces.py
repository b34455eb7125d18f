"""Each way that a command's output reaches sift, as a command to time."""

import json
import re
import shlex
import shutil

from lab import MB, SIFT, Command

_TOOL_INPUT = {"command": "make check", "description": "Run the checks"}
_BASH_CALL = {"tool_name": "Bash", "tool_input": _TOOL_INPUT}
_BASH = shutil.which("bash")


def direct(lab, path, shows, *options):
    common = {"shows": shows, "before": lab.empty_stash}
    return {
        "pipe": Command([SIFT, *options], path, piped=True, **common),
        "file": Command([SIFT, *options, path], **common),
        "run": Command([SIFT, "run", *options, "--", *_printer(path)], **common),
    }


def _printer(path):
    """Not `cat FILE`, which `run` and the hooks take for a deliberate read."""
    return ["dd", f"if={path}", "bs=65536", "status=none"]


def hooks(lab, path, shows):
    """Each host's hooks for one command. Of a long output, Claude Code hands over a file."""
    large = path.stat().st_size > MB
    with path.open(encoding="utf-8", newline="") as file:
        text = file.read(30_000 if large else None)
    common = {"piped": True, "shows": shows, "before": lab.empty_stash}

    def hook(host, event):
        return {f"hook {host}": Command([SIFT, "hook", host], lab.file(json.dumps(event)), **common)}

    response = {"stdout": text, "stderr": ""} | ({"persistedOutputPath": str(path)} if large else {})
    found = hook("claude-code", _BASH_CALL | {"hook_event_name": "PostToolUse", "tool_response": response})
    if large:
        return found
    content = {"content": [{"type": "text", "text": text}]}
    call = {"name": "bash", "arguments": _TOOL_INPUT}
    return (
        found
        | {"hooks of codex": _codex_call(lab, text, common)}
        | hook("pi", {"toolName": "bash", "input": _TOOL_INPUT} | content)
        | hook("opencode", {"input": {"tool": "bash", "args": _TOOL_INPUT}, "output": {"output": text}})
        | hook("dsh", {"exec": call, "result": content, "decision": {"kind": "accept"}})
    )


def _installed(lab, host, name):
    """The host's settings, in the throw-away home."""
    if not (lab.home / name).exists():
        lab.run(SIFT, "install", host)
    return json.loads((lab.home / name).read_text())


def _bash_hooks(settings, event):
    groups = settings["hooks"][event]
    matching = [group for group in groups if group["matcher"] == "*" or re.search(group["matcher"], "Bash")]
    return [hook["command"] for group in matching for hook in group["hooks"]]


def _codex_call(lab, text, checks):
    settings = _installed(lab, "codex", ".codex/hooks.json")
    transcript = lab.file(json.dumps({"payload": {"item": {"id": "1", "exit_code": 0}}}))
    call = _BASH_CALL | {"tool_use_id": "1", "cwd": str(lab.project), "transcript_path": str(transcript)}
    stages = [("PreToolUse", {}, {"piped": True}), ("PostToolUse", {"tool_response": text}, checks)]
    return [
        Command(["sh", "-c", line], lab.file(json.dumps(call | {"hook_event_name": event} | more)), **options)
        for event, more, options in stages
        for line in _bash_hooks(settings, event)
    ]


def claude_code_call(lab, path, shows):
    """All that Claude Code starts for a Bash call once sift is installed, and the same call without sift."""
    settings = _installed(lab, "claude-code", ".claude/settings.json")
    prefix = settings["env"]["CLAUDE_CODE_SHELL_PREFIX"]
    env = settings["env"] | {"SHELL": _BASH, "CLAUDE_CODE_SESSION_ID": "bench"}
    line = shlex.join(_printer(path))
    script = f"true && eval {shlex.quote(line)} < /dev/null && pwd -P >| /dev/null"
    event = lab.file(
        json.dumps(_BASH_CALL | {"session_id": "bench", "tool_input": _TOOL_INPUT | {"command": line}})
    )
    before, after = (
        [
            Command([prefix, hook], event, env=env | {"AI_AGENT": "host_harness"})
            for hook in _bash_hooks(settings, name)
        ]
        for name in ("PreToolUse", "PostToolUse")
    )
    call = Command(
        [prefix, script], env=env | {"AI_AGENT": "host_agent"}, shows=shows, before=lab.empty_stash
    )
    return [*before, call, *after], Command([_BASH, "-c", script])


def tail(path):
    return Command(["tail", "-n", "200"], path, piped=True)
