"""Where one install goes: a host, for the user or for one project."""

from __future__ import annotations

import json
import os
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources

from sift_cli.core.errors import SiftError
from sift_cli.install.edits import MARK, File, Hook

# The variable that moves a host's folder, its usual place in the home folder, and its name in a project.
_FOLDERS = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude", ".claude"),
    "codex": ("CODEX_HOME", ".codex", ".codex"),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent", ".pi"),
    "opencode": ("OPENCODE_CONFIG_DIR", ".config/opencode", ".opencode"),
    "dsh": ("DSH_HOME", ".dsh", ".dsh"),
}


def shim(name: str) -> str:
    return (resources.files("sift_cli.agents") / "shims" / name).read_text("utf-8")


@dataclass(frozen=True)
class Target:
    host: str
    project: str | None = None
    compact: bool = False

    @property
    def user_folder(self) -> str:
        variable, usual, _ = _FOLDERS[self.host]
        folder = os.environ.get(variable)
        if not folder and self.host == "opencode" and os.environ.get("XDG_CONFIG_HOME"):
            folder = os.path.join(os.environ["XDG_CONFIG_HOME"], "opencode")
        return os.path.abspath(os.path.expanduser(folder or f"~/{usual}"))

    @property
    def folder(self) -> str:
        return os.path.join(self.project, _FOLDERS[self.host][2]) if self.project else self.user_folder

    @property
    def key(self) -> str:
        return f"{self.host} {self.folder}" + " project" * bool(self.project)

    @property
    def settings(self) -> str:
        """The file with the hooks. A project's shared settings must not get this machine's paths."""
        local = "settings.local.json" if self.project else "settings.json"
        return os.path.join(self.folder, "hooks.json" if self.host == "codex" else local)

    @property
    def sift(self) -> str:
        """The script by its absolute path, since a host's PATH may lack it."""
        for script in (sys.argv[0], os.path.join(sysconfig.get_path("scripts"), "sift")):
            if os.path.basename(script) == "sift" and os.access(script, os.X_OK):
                return os.path.abspath(script)
        raise SiftError("can't find the `sift` script for the host to run; install sift with pip or pipx")

    @property
    def flags(self) -> str:
        """What follows `sift install` to make this install."""
        return self.host + " --project" * bool(self.project) + " --compact" * self.compact

    def hook(
        self, event: str, matcher: str | None = None, args: Sequence[str] = (), timeout: int = 30
    ) -> Hook:
        command = self.hook_command(args)
        if self.project and self.host == "codex":  # it would run the user's hook too, and show both replies
            sign = " ".join(["hook", self.host, *args, "2>"])
            command = f"{shlex.join(['grep', '-qsF', sign, Target(self.host).settings])} || {command}"
        return self.shell_hook(event, matcher, command, timeout)

    def hook_command(self, args: Sequence[str] = ()) -> str:
        return shlex.join([self.sift, "hook", self.host, *args])

    def shell_hook(self, event: str, matcher: str | None, command: str, timeout: int = 30) -> Hook:
        """A removed or broken sift must stay silent: to a host, exit status 2 means "block"."""
        hook = {"type": "command", "command": f"{command} 2>/dev/null || true", "timeout": timeout}
        return Hook(
            self.settings, ["hooks", event], ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
        )

    def script(self, relative_path: str, text: str) -> File:
        """`__SIFT__` becomes the script's path, and `// __BRIDGE__` the function that asks it."""
        text = text.replace("// __BRIDGE__\n", shim("bridge.js")).replace("__SIFT__", json.dumps(self.sift))
        if relative_path.endswith("js"):
            text = f"// {MARK}, which overwrites changes.\n{text}"
        return File(os.path.join(self.folder, relative_path), text)
