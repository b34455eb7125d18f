"""Codex's rules don't look inside `sift run`, which sift asks the model to use. So sift has them look."""

from __future__ import annotations

import glob
import json
import os
import shlex
import subprocess
from pathlib import Path

from sift_cli.commandline.invocations import with_wrapped, wrapped
from sift_cli.commandline.line import parse


def objection(line: str, cwd: str) -> str | None:
    """Why the line must not run: a rule forbids a command that it wraps, or wants it approved."""
    commands = parse(line)
    # A rule may name a shell, a wrapper such as `sudo`, or what those run.
    inside = [command for group in with_wrapped(commands, line)[1:] for command in group]
    forms = wrapped(commands, line) + [words for each in inside for words in (each.words, each.argv) if words]
    rules = _restricting_rules(cwd) if forms else []
    for command in dict.fromkeys(map(tuple, forms if rules else [])):
        if not _permitted(command, rules):
            return f"Codex's rules may restrict `{shlex.join(command)}`, so it can't go through `sift run`."
    return None


def _restricting_rules(cwd: str) -> list[str]:
    user = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    folders = ["/etc/codex", user, *(str(folder / ".codex") for folder in (Path(cwd), *Path(cwd).parents))]
    files = [file for folder in folders for file in glob.glob(f"{glob.escape(folder)}/rules/*.rules")]
    texts = {file: Path(file).read_bytes() for file in files}
    return [file for file, text in texts.items() if b"forbidden" in text or b"prompt" in text]


def _permitted(command: tuple[str, ...], rules: list[str]) -> bool:
    """Codex itself judges. If it can't be asked, the model can still run the command without sift."""
    check = ["codex", "execpolicy", "check", "--resolve-host-executables"]
    check += [f"--rules={file}" for file in rules]
    try:
        done = subprocess.run([*check, "--", *command], capture_output=True, check=True, timeout=5)
        return json.loads(done.stdout).get("decision") in (None, "allow")
    except (OSError, ValueError, subprocess.SubprocessError):
        return False
