"""What `sift install HOST --compact` adds to a host."""

from __future__ import annotations

import json
from importlib.resources import files

from sift_cli.compaction import checkpoint_tool as tool
from sift_cli.compaction.hosts import host_module
from sift_cli.install.edits import Edit
from sift_cli.install.target import Target

# Claude Code refuses a mod's tools if an MCP server has the mod's name, and sift's server is `sift`.
_MOD = "sift-compact"


def _script(name: str) -> str:
    definition = {"name": tool.NAME, "description": tool.DESCRIPTION, "parameters": tool.PARAMETERS}
    text = (files("sift_cli.compaction.hosts") / name).read_text(encoding="utf-8")
    return text.replace("__TOOL__", json.dumps(definition))


def edits(target: Target) -> list[Edit]:
    if target.host == "pi":
        return [target.script("extensions/sift-compact.js", _script("pi.js"))]
    found: list[Edit] = [target.hook(event, args=("--events",)) for event in host_module(target.host).EVENTS]
    if target.host == "claude-code":
        manifest = {"name": _MOD, "description": "Compact the conversation when work is finished"}
        mod = {
            ".claude-plugin/plugin.json": json.dumps(manifest) + "\n",
            "hooks/hooks.json": json.dumps({"modules": ["./register.js"]}) + "\n",
            "hooks/register.js": _script("claude.js"),
        }
        found += [target.script(f"skills/{_MOD}/{path}", text) for path, text in mod.items()]
    return found
