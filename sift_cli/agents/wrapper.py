"""The script that Claude Code gets as its shell prefix, and the prefix that the user had before."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import psutil
import xxhash

from sift_cli.core.errors import SiftError
from sift_cli.install.edits import MARK, File, lookup
from sift_cli.install.target import Target, shim

VARIABLE = "CLAUDE_CODE_SHELL_PREFIX"
_FOLDER = "sift"


def path(target: Target) -> str:
    """Not in ~/.sift or in a project: if the file goes missing, the agent has no shell."""
    suffix = f"-{xxhash.xxh3_64_hexdigest(os.fsencode(target.project))[:8]}" if target.project else ""
    return os.path.join(target.user_folder, _FOLDER, f"shell{suffix}")


def is_wrapper(file: str) -> bool:
    return re.search(rf"/{_FOLDER}/shell(-[0-9a-f]{{8}})?$", file) is not None


def configured(settings: str) -> str | None:
    try:
        prefix = lookup(json.loads(Path(settings).read_bytes()), ["env", VARIABLE])
    except (OSError, ValueError):
        return None  # install refuses the file that it must change, and the host ignores the others
    return prefix if isinstance(prefix, str) else None


def earlier_prefix(target: Target) -> str | None:
    """The prefix that would be in effect without sift."""
    shared = os.path.join(target.folder, "settings.json")
    found = [
        *map(configured, (target.settings, shared, Target(target.host).settings)),
        os.environ.get(VARIABLE),
    ]
    for prefix in found:
        if prefix is not None and is_wrapper(prefix):
            prefix = _recorded(prefix)
        if prefix is not None:
            return prefix or None
    return None


def _recorded(wrapper: str) -> str | None:
    try:
        prefix: str | None = json.loads(
            re.findall("^# Earlier prefix: (.*)", Path(wrapper).read_text(), re.M)[0]
        )
    except (OSError, ValueError, IndexError):
        return None
    return prefix


def script(target: Target) -> File:
    bash = shutil.which("bash", path=os.defpath) or shutil.which("bash")
    if not bash:
        raise SiftError("the adapter for Claude Code needs bash; install it first")
    if " -" in path(target):
        raise SiftError(
            f"Claude Code would split {path(target)} at ' -'; set CLAUDE_CONFIG_DIR to another folder"
        )
    earlier = earlier_prefix(target)
    values = {
        "BASH": bash,
        "MARK": MARK,
        "EARLIER": json.dumps(earlier),
        "SIFT": shlex.quote(target.sift),
        "PYTHON": shlex.quote(sys.executable),
        "RUNNER": _as_the_host_runs(earlier) if earlier else '"$sift_shell" -c',
    }
    return File(path(target), re.sub("__([A-Z]+)__", lambda name: values[name[1]], shim("claude-code.bash")))


def program(prefix: str) -> str:
    """All before the last ` -` is the program, and the rest is shell text."""
    return prefix.rpartition(" -")[0] or prefix


def _as_the_host_runs(prefix: str) -> str:
    return shlex.quote(program(prefix)) + prefix.removeprefix(program(prefix))


def in_use(target: Target) -> bool:
    """A running session keeps its prefix until it ends. Each has a file named by its process id."""
    ids = [file.stem for file in Path(target.user_folder, "sessions").glob("*.json")]
    running = any(psutil.pid_exists(int(number)) for number in ids if number.isdecimal())
    return running or os.environ.get(VARIABLE) == path(target)


def switched_off(text: str) -> str:
    """The script, made to pass everything on."""
    return re.sub(
        "^sift_program=.*",
        "sift_program= # uninstalled: delete this once Claude Code has restarted",
        text,
        count=1,
        flags=re.M,
    )
