"""Codex's rules don't look inside `sift run`, which sift asks the model to use. So sift has them look."""

from __future__ import annotations

import os


def user_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def objection(argv: list[str]) -> str | None:
    """Why `sift run` must not start a command. Only here is it known, whatever the line looked like."""
    return _first_refusal([argv], os.getcwd())


def objection_to_line(line: str, cwd: str) -> str | None:
    """The same for a hook, which also holds where a line hides from `sift run` that Codex started it."""
    from sift_cli.commandline.invocations import wrapped
    from sift_cli.commandline.line import parse

    return _first_refusal(wrapped(parse(line), line), cwd)


def _first_refusal(argvs: list[list[str]], cwd: str) -> str | None:
    if not argvs or not (rules := _restricting_rules(cwd)):
        return None
    from shlex import join

    from sift_cli.commandline.invocations import started
    from sift_cli.commandline.line import from_argv

    # A rule may name a shell, a wrapper such as `sudo`, or what those run.
    commands = started([from_argv(argv)[0] for argv in argvs])
    for command in dict.fromkeys(
        tuple(argv) for each in commands for argv in (each.words, *each.layers) if argv
    ):
        if not _permitted(command, rules):
            return f"Codex's rules may restrict `{join(command)}`, so it can't go through `sift run`."
    return None


def _restricting_rules(cwd: str) -> list[str]:
    folders, above = ["/etc/codex", user_folder()], os.path.abspath(cwd).rstrip("/").split("/")
    folders += ["/".join([*above[:depth], ".codex"]) for depth in range(len(above), 0, -1)]
    found = []
    for folder in filter(os.path.isdir, dict.fromkeys(f"{folder}/rules" for folder in folders)):
        for entry in os.scandir(folder):
            if entry.name.endswith(".rules") and entry.is_file():
                with open(entry, "rb") as file:
                    text = file.read()
                if b"forbidden" in text or b"prompt" in text:
                    found.append(entry.path)
    return found


def _permitted(command: tuple[str, ...], rules: list[str]) -> bool:
    """Codex itself judges. If it can't be asked, the model can still run the command without sift."""
    import json
    import subprocess

    check = [_program(), "execpolicy", "check", "--resolve-host-executables"]
    check += [f"--rules={file}" for file in rules]
    try:
        done = subprocess.run(
            [*check, "--", *command], stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=20
        )
        return json.loads(done.stdout).get("decision") in (None, "allow")
    except (OSError, ValueError, subprocess.SubprocessError):
        return False


def _program() -> str:
    """The Codex that started this process: its login shell may have a PATH without it."""
    import psutil

    try:
        programs = (str(parent.as_dict(["exe"])["exe"]) for parent in psutil.Process().parents())
        return next((path for path in programs if os.path.basename(path) == "codex"), "codex")
    except (psutil.Error, OSError):
        return "codex"
