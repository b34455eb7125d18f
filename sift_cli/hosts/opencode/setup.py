"""What `sift install opencode` writes."""

import os
from typing import Any

from sift_cli.hosts.setups import PluginSetup


class OpenCodeSetup(PluginSetup):
    folder_variable, project_folder = "OPENCODE_CONFIG_DIR", ".opencode"
    usual_folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "opencode")
    plugin_path = "plugins/sift.js"
    needs_trust = False

    def event_with(self, text: str) -> dict[str, Any]:
        return {"input": {"tool": "bash", "args": {"command": "make"}}, "output": {"output": text}}


SETUP = OpenCodeSetup
