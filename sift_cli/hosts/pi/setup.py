"""What `sift install pi` writes."""

from typing import Any

from sift_cli.hosts import checkpoint_tool
from sift_cli.hosts.setups import PluginSetup, script, template
from sift_cli.install.edits import Edit


class PiSetup(PluginSetup):
    folder_variable, usual_folder, project_folder = "PI_CODING_AGENT_DIR", "~/.pi/agent", ".pi"
    plugin_path = "extensions/sift.js"

    def compact_edits(self) -> list[Edit]:
        return [script(self, "extensions/sift-compact.js", template("pi/compact.js"), checkpoint_tool)]

    def event_with(self, text: str) -> dict[str, Any]:
        return {"toolName": "bash", "input": {"command": "make"}, "content": [{"type": "text", "text": text}]}


SETUP = PiSetup
