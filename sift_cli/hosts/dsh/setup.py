"""What `sift install dsh` writes."""

import os
from typing import Any

from sift_cli.core.errors import SiftError
from sift_cli.hosts.setups import PluginSetup
from sift_cli.install.edits import Edit
from sift_cli.install.yaml_edits import YamlItem


class DshSetup(PluginSetup):
    folder_variable, usual_folder, project_folder = "DSH_HOME", "~/.dsh", ".dsh"
    plugin_path = "sift.mjs"

    def edits(self) -> list[Edit]:
        if self.project:
            raise SiftError("dsh has no settings for one project; leave out --project")
        [plugin] = super().edits()
        entry = {"insert": [{"id": "sift", "name": plugin.path}]}
        return [plugin, YamlItem(os.path.join(self.folder, "cordis.patch.yml"), entry, plugin.path)]

    def event_with(self, text: str) -> dict[str, Any]:
        result = {"content": [{"type": "text", "text": text}]}
        return {"exec": {"name": "bash"}, "result": result, "decision": {"kind": "accept"}}


SETUP = DshSetup
