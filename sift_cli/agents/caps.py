"""How much Claude Code shows of a command's output, and whether this process writes that output."""

from __future__ import annotations

import os

_CAP = 29_000
_FAILURE_CAP = 9800


def bash_cap(failed: bool) -> int:
    cap = _FAILURE_CAP if failed else _CAP
    limit = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    return min(cap, max(int(limit), 1000)) if limit.isdecimal() else cap


def prints_to_prefix() -> bool:
    """Whether stdout is the pipe that the shell prefix reads. Only Linux tells."""
    try:
        pipe, process = os.readlink("/proc/self/fd/1"), os.getppid()
        while process and pipe.startswith("pipe:"):
            if b"from sift_cli.agents.prefix import run" in _about(process, "cmdline"):
                return any(os.readlink(entry) == pipe for entry in list(os.scandir(f"/proc/{process}/fd")))
            process = int(_about(process, "stat").rpartition(b")")[2].split()[1])
    except OSError:
        pass
    return False


def _about(process: int, name: str) -> bytes:
    with open(f"/proc/{process}/{name}", "rb", buffering=0) as file:
        return file.read()
