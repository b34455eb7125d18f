"""A throw-away home to run commands in, and their timing."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import inputs

HERE = Path(__file__).resolve().parent
SCRIPTS = sysconfig.get_path("scripts")
SIFT = os.path.join(SCRIPTS, "sift")
KB, MB, GB = 10**3, 10**6, 10**9

_HEADROOM_PATIENCE = 12
_OFFLINE = {
    "HEADROOM_OFFLINE": "1",
    "HEADROOM_TELEMETRY": "off",
    "HEADROOM_BEACON": "off",
    "HEADROOM_UPDATE_CHECK": "off",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "DO_NOT_TRACK": "1",
}


@dataclass
class Command:
    """Its output must hold `shows`, so that a quick wrong answer isn't timed. `before` isn't timed either."""

    argv: list
    stdin: Path | str = os.devnull
    piped: bool = False
    env: dict = field(default_factory=dict)
    shows: str = ""
    timeout: int = 120
    before: Callable[[], object] | None = None


@dataclass
class Timing:
    """After a timeout, `seconds` is only a lower bound."""

    seconds: float
    peak: int
    timed_out: bool = False
    problem: str = ""


class Lab:
    def __init__(self, folder, headroom, scale, rounds):
        self.folder = Path(folder)
        self.scale = scale
        self.rounds = rounds
        self.home, self.project = self.folder / "home", self.folder / "project"
        self.stdout, self._stderr = self.folder / "stdout", self.folder / "stderr"
        for place in (self.home, self.project):
            place.mkdir()
        path = os.pathsep.join([SCRIPTS, os.environ["PATH"]])
        self.env = {"PATH": path, "HOME": str(self.home), "TMPDIR": str(folder), "LANG": "C.UTF-8"}
        if cache := os.environ.get("TIKTOKEN_CACHE_DIR"):
            self.env["TIKTOKEN_CACHE_DIR"] = os.path.abspath(cache)
        self._headroom = headroom and [*_without_network(), Path(headroom).absolute() / "bin" / "python"]
        self._stopwatch = subprocess.Popen(
            [sys.executable, "-IS", HERE / "stopwatch.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.project,
        )
        self._written = 0

    def close(self):
        self._stopwatch.communicate()

    def input(self, kind, size):
        """A generated file. Those of a megabyte or more shrink with the scale."""
        size = self.scaled(size)
        path = self.folder / f"{kind}-{size}"
        if not path.exists():
            inputs.write(path, kind, size)
        return path

    def scaled(self, size):
        return size if size < MB else max(50 * KB, int(size * self.scale))

    def file(self, text):
        self._written += 1
        path = self.folder / f"file-{self._written}"
        path.write_text(text, "utf-8")
        return path

    def run(self, *argv, stdin=b""):
        """For set-up, which isn't timed."""
        options = {"env": self.env, "cwd": self.project, "input": stdin}
        return subprocess.check_output(list(map(str, argv)), **options).decode(errors="replace")

    def empty_stash(self):
        """An input that is stored already would not be written again."""
        for entry in (self.home / ".sift" / "stash").glob("*"):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

    def headroom(self, *args, timeout=_HEADROOM_PATIENCE, **options):
        """The command for Headroom, or None if it wasn't asked for."""
        if not self._headroom:
            return None
        argv = [*self._headroom, "-P", HERE / "through_headroom.py", *args]
        return Command(argv, env=_OFFLINE, timeout=timeout, **options)

    def time(self, command, rounds=1):
        return self.compare({"": command}, rounds)[""]

    def compare(self, commands, rounds):
        """Each command's median time and largest peak. They take turns, so that noise hits them alike.

        A list of commands counts as one, and None gives None.
        """
        found = {name: [] for name, command in commands.items() if command}
        for _ in range(rounds):
            for name, timings in found.items():
                if not any(timing.timed_out for timing in timings):
                    steps = commands[name] if isinstance(commands[name], list) else [commands[name]]
                    timings.append(_joined([self._once(step) for step in steps], sum))
        return {name: _joined(found[name], statistics.median) if name in found else None for name in commands}

    def _once(self, command):
        if command.before:
            command.before()
        request = {
            "argv": list(map(str, command.argv)),
            "env": self.env | command.env,
            "stdin": str(command.stdin),
            "piped": command.piped,
            "stdout": str(self.stdout),
            "stderr": str(self._stderr),
            "timeout": command.timeout,
        }
        print(json.dumps(request), file=self._stopwatch.stdin, flush=True)
        seconds, peak, status, timed_out = json.loads(self._stopwatch.stdout.readline())
        problem = ""
        if status and not timed_out:
            problem = f"status {status}: {' '.join(self._stderr.read_text(errors='replace').split())[-120:]}"
        elif command.shows and command.shows.encode() not in self.stdout.read_bytes():
            problem = f"the output lacks {command.shows}"
        return Timing(seconds, peak, timed_out, problem)


def _joined(timings, combine):
    return Timing(
        combine([timing.seconds for timing in timings]),
        max(timing.peak for timing in timings),
        any(timing.timed_out for timing in timings),
        next((timing.problem for timing in timings if timing.problem), ""),
    )


def _without_network():
    """Where Linux allows it, Headroom gets no network at all."""
    prefix = ["unshare", "--map-root-user", "--net"]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if works else []
