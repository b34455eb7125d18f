"""Read Claude Code's settings, cheaply enough for every command."""

from __future__ import annotations

import os
import sys

MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"


def user_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def layers(flag: str | None, project: str = "") -> list[str]:
    """Where settings come from, the strongest first. `flag` is the value of `--settings`."""
    drop_ins = f"{MANAGED}/managed-settings.d"
    names = sorted(os.listdir(drop_ins), reverse=True) if os.access(drop_ins, os.R_OK) else []
    managed = [*(f"{drop_ins}/{name}" for name in names), f"{MANAGED}/managed-settings.json"]
    project = project or _project_folder()
    files = [f"{project}/.claude/settings.local.json", f"{project}/.claude/settings.json"]
    return [*managed, *filter(None, [flag]), *files, f"{user_folder()}/settings.json"]


def _project_folder() -> str:
    """Where the session started. Hooks are told, but a command's shell may have moved."""
    if folder := os.environ.get("CLAUDE_PROJECT_DIR"):
        return folder
    try:
        return os.readlink(f"/proc/{os.environ['CLAUDE_PID']}/cwd")
    except (KeyError, OSError):
        folder = start = os.getcwd()
    while not os.path.isdir(f"{folder}/.claude") and folder != "/":
        folder = os.path.dirname(folder)
    return start if folder in ("/", os.path.expanduser("~")) else folder


def setting(source: str, *keys: str) -> object:
    """A value from a file, or from JSON text. The host too ignores a file that it can't read."""
    try:
        if source.lstrip().startswith("{"):
            text = os.fsencode(source)
        elif os.path.isfile(source):
            with open(source, "rb", buffering=0) as file:
                text = file.read()
        else:
            return None
        if keys and keys[-1].encode() not in text:
            return None
        import json

        value = json.loads(text)
        for key in keys:
            value = value[key]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value
