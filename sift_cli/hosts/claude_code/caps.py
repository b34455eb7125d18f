"""How much Claude Code shows of a command's output, and whether this process writes that output."""

from __future__ import annotations

import os

_CAP = 29_000
_FAILURE_CAP = 9800


def bash_cap(failed: bool) -> int:
    cap = _FAILURE_CAP if failed else _CAP
    limit = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    return min(cap, max(int(limit), 1000)) if limit.isdecimal() else cap


def setting_in(path: str, *keys: str) -> object:
    """The host ignores a file that it can't read, and `install` refuses one that it must change."""
    try:
        with open(path, "rb", buffering=0) as file:
            text = file.read()
        if keys[-1].encode() not in text:
            return None
        import json

        value = json.loads(text)
        for key in keys:
            value = value[key]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value


def prints_to_prefix() -> bool:
    """Whether stdout is the pipe that the shell prefix reads. Only Linux tells."""
    try:
        pipe, process = os.readlink("/proc/self/fd/1"), os.getppid()
        while process and pipe.startswith("pipe:"):
            if b"os._exit(run(sys.argv[1:]))" in _about(process, "cmdline"):
                return any(os.readlink(entry) == pipe for entry in list(os.scandir(f"/proc/{process}/fd")))
            process = int(_about(process, "stat").rpartition(b")")[2].split()[1])
    except OSError:
        pass
    return False


def _about(process: int, name: str) -> bytes:
    with open(f"/proc/{process}/{name}", "rb", buffering=0) as file:
        return file.read()
