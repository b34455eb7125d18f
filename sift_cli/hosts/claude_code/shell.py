"""What Claude Code does to a command: how much of its output it shows, and where its sandbox can write."""

from __future__ import annotations

import os

from sift_cli.hosts.arguments import flag_value
from sift_cli.hosts.claude_code.settings import layers, setting

_CAP = 29_000
_FAILURE_CAP = 9800
_LOWEST_SETTING = 4000  # the host raises a lower one to this
_MARGIN = 100


def bash_cap(failed: bool) -> int:
    """A setting can only lower it: which files a session reads is a guess, and a cut view loses its key."""
    cap = _FAILURE_CAP if failed else _CAP
    given = next(filter(None, [flag_value(words, "--settings") for _, words in _ancestors()[::-1]]), None)
    for source in layers(given):
        if type(limit := setting(source, "bashOutputMaxChars")) is int:
            return min(cap, max(limit, _LOWEST_SETTING) - _MARGIN)
    window = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    return min(cap, max(int(window), 1000)) if window.isdecimal() else cap


def view_cap(failed: bool) -> int | None:
    """The cap, if stdout is the pipe that the shell prefix reads."""
    try:
        pipe = os.readlink("/proc/self/fd/1")
        for process, words in _ancestors() if pipe.startswith("pipe:") else ():
            if any(word.endswith("os._exit(run(sys.argv[1:]))") for word in words):
                held = [os.readlink(entry) for entry in list(os.scandir(f"/proc/{process}/fd"))]
                return bash_cap(failed) if pipe in held else None
    except OSError:
        pass
    return None


def sandbox_temp_folders(temp: str) -> list[str]:
    roots = {os.environ.get("CLAUDE_CODE_TMPDIR") or temp, "/tmp"}
    return [f"{root}/claude-{os.getuid()}" for root in sorted(roots)]


def _ancestors() -> list[tuple[int, list[str]]]:
    """Each one's id and command line, up to the host's. Only Linux tells."""
    found, process = [], os.getppid()
    try:
        while process:
            words = os.fsdecode(_about(process, "cmdline")).split("\0")
            found.append((process, words))
            if str(process) == os.environ.get("CLAUDE_PID"):
                break
            process = int(_about(process, "stat").rpartition(b")")[2].split()[1])
    except OSError:
        pass
    return found


def _about(process: int, name: str) -> bytes:
    with open(f"/proc/{process}/{name}", "rb", buffering=0) as file:
        return file.read()
