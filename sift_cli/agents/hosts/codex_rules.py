"""Codex's rules don't look inside `sift run`, which sift asks the model to use. So sift has them look."""

from __future__ import annotations

import glob
import json
import os
import shlex
import subprocess
from pathlib import Path

from sift_cli.shell.line import expanded, from_argv, parse


def objection(line: str, cwd: str) -> str | None:
    """Why the line must not run: a rule forbids a command that it wraps, or wants it approved."""
    wrapped = [command for each in expanded(parse(line)) for command in _wrapped(each.argv)]
    rules = _restricting_rules(cwd) if wrapped else []
    for command in dict.fromkeys(map(tuple, wrapped if rules else [])):
        if not _permitted(command, rules):
            return f"Codex's rules may restrict `{shlex.join(command)}`, so it can't go through `sift run`."
    return None


def _wrapped(argv: list[str]) -> list[list[str]]:
    """Each command that this one may run through sift."""
    if argv[1:2] != ["run"] or os.path.basename(argv[0]) != "sift":
        return []
    rest = argv[2:]
    # After options, the command may start at any word up to the one after `--`.
    last = 0 if rest and not rest[0].startswith("-") else rest.index("--") + 1 if "--" in rest else len(rest)
    starts = [rest[at:] for at in range(min(last + 1, len(rest))) if not rest[at].startswith("-")]
    inside = [command for start in starts for command in expanded(from_argv(start))]
    # A rule may name a shell, a wrapper such as `sudo`, or what those run.
    forms = starts + [words for command in inside for words in (command.words, command.argv) if words]
    return forms + [inner for command in inside for inner in _wrapped(command.argv)]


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
