"""The two ways into a host: commands in a file of hooks, and a plugin that passes events on."""

from __future__ import annotations

import json
import os
import shlex
from abc import abstractmethod
from importlib import resources
from types import ModuleType
from typing import Any, ClassVar

from sift_cli.engine import retrieve_tool
from sift_cli.install.edits import MARK, Edit, File
from sift_cli.install.json_edits import Hook
from sift_cli.install.setup import Sample, Setup, Trial


def template(path: str) -> str:
    return resources.files("sift_cli.hosts").joinpath(path).read_text("utf-8")


def script(setup: Setup, path: str, text: str, tool: ModuleType) -> File:
    """JavaScript for the host's folder. `// __BRIDGE__` becomes the function that asks sift."""
    definition = {"name": tool.NAME, "description": tool.DESCRIPTION, "parameters": tool.PARAMETERS}
    text = text.replace("// __BRIDGE__\n", template("bridge.js"))
    for name, value in (("HOST", setup.host), ("TOOL", definition), ("SIFT", setup.sift)):
        text = text.replace(f"__{name}__", json.dumps(value))
    return File(os.path.join(setup.folder, path), f"// {MARK}, which overwrites changes.\n{text}")


class HookSetup(Setup):
    @property
    @abstractmethod
    def settings(self) -> str:
        """The file with the hooks."""

    def hook_command(self, *args: str) -> str:
        return shlex.join([self.sift, "hook", self.host, *args])

    def hook(self, event: str, command: str, matcher: str | None = None) -> Hook:
        """A removed or broken sift must stay silent: to a host, exit status 2 means "block"."""
        hook = {"type": "command", "command": f"{command} 2>/dev/null || true", "timeout": 30}
        group = {"matcher": matcher} if matcher else {}
        return Hook(self.settings, ["hooks", event], {**group, "hooks": [hook]})


class PluginSetup(Setup):
    plugin_path: ClassVar[str]

    def edits(self) -> list[Edit]:
        text = template("plugin.js") + template(f"{self.host}/plugin.js")
        return [script(self, self.plugin_path, text, retrieve_tool)]

    @abstractmethod
    def event_with(self, text: str) -> dict[str, Any]:
        """What the plugin sends for a command that printed the text."""

    def trial(self, sift: str, edits: list[Edit], sample: Sample) -> Trial:
        return Trial([sift, "hook", self.host], self.event_with(sample.text), retrieves_by_mcp=False)
