"""What each host needs, as a list of edits. A file comes before the setting that names it."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable

from sift_cli.agents import wrapper
from sift_cli.core.errors import SiftError
from sift_cli.engine import retrieve_tool
from sift_cli.install.edits import Edit, File, JsonItem, JsonValue, TomlValue, YamlItem
from sift_cli.install.target import Target, shim

COMPACTING = ("claude-code", "codex", "pi")


def edits(target: Target) -> list[Edit]:
    found = _SETUPS[target.host](target)
    if target.compact:
        if target.host not in COMPACTING:
            raise SiftError(f"--compact works with {', '.join(COMPACTING)}, but not with {target.host}")
        from sift_cli.compaction import setup

        found += setup.edits(target)
    return found


def next_steps(target: Target) -> list[str]:
    """What is left for the user to do or know."""
    steps = [f"Restart {target.host} to load sift, and check it with `sift doctor`."]
    if target.host == "claude-code" and (earlier := wrapper.earlier_prefix(target)):
        steps += [f"Everything still runs through your earlier shell prefix, {earlier}."]
    if target.host == "codex":
        steps += [
            "Trust sift's hooks in Codex's /hooks, or it skips them without a word.",
            "In code mode Codex ignores a hook's result, so there only `sift run -- CMD` shortens output. "
            "The model is told to use it.",
        ]
    if target.project:
        steps += ["These files name paths on this machine, so keep them out of version control."]
    if target.project and target.host != "opencode":
        steps += [f"{target.host} loads them only in a project that you trust."]
    return steps


def _claude_code(target: Target) -> list[Edit]:
    script = wrapper.script(target)
    if target.project:
        servers = os.path.join(target.project, ".mcp.json")
    else:
        servers = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or "~", ".claude.json")
    server = {"type": "stdio", "command": target.sift, "args": ["mcp"]}
    unless_prefixed = f"case ${wrapper.VARIABLE} in */sift/shell*) ;; *) {target.hook_command()} ;; esac"
    return [
        script,
        JsonValue(target.settings, ["env", wrapper.VARIABLE], script.path),
        target.shell_hook("PreToolUse", "Bash|Monitor", shlex.join([script.path, "--note"])),
        target.hook("PostToolUse", "^(Grep|mcp__.*)$"),
        target.shell_hook("PostToolUse", "Bash", unless_prefixed),
        JsonItem(target.settings, ["permissions", "allow"], f"mcp__sift__{retrieve_tool.NAME}"),
        JsonValue(os.path.abspath(os.path.expanduser(servers)), ["mcpServers", "sift"], server),
    ]


def _codex(target: Target) -> list[Edit]:
    # Python starts only for a command that may hold `sift run`.
    check = 'IFS= read -r -d "" -t 2 event; [[ $event != *\\"command\\"*sift*run* ]] || "$@" <<<"$event"'
    server = {"command": target.sift, "args": ["mcp"] + ["--compact"] * target.compact}
    return [
        target.hook("SessionStart"),
        target.shell_hook(
            "PreToolUse", "Bash", f"bash -p -c {shlex.quote(check)} bash {target.hook_command()}"
        ),
        target.hook("PostToolUse", "*"),
        TomlValue(
            os.path.join(target.folder, "config.toml"),
            ["mcp_servers", "sift"],
            server | {"env_vars": ["SIFT_STASH_DIR"]},
        ),
    ]


def _plugin(target: Target, relative_path: str) -> File:
    tool = {"name": retrieve_tool.NAME, "description": retrieve_tool.DESCRIPTION}
    common = shim("adapter.js").replace("__HOST__", json.dumps(target.host))
    common = common.replace("__TOOL__", json.dumps(tool | {"parameters": retrieve_tool.PARAMETERS}))
    return target.script(relative_path, common + shim(f"{target.host}.js"))


def _dsh(target: Target) -> list[Edit]:
    if target.project:
        raise SiftError("dsh has no settings for one project; leave out --project")
    plugin = _plugin(target, "sift.mjs")
    entry = {"insert": [{"id": "sift", "name": plugin.path}]}
    return [plugin, YamlItem(os.path.join(target.folder, "cordis.patch.yml"), entry, plugin.path)]


_SETUPS: dict[str, Callable[[Target], list[Edit]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "pi": lambda target: [_plugin(target, "extensions/sift.js")],
    "opencode": lambda target: [_plugin(target, "plugins/sift.js")],
    "dsh": _dsh,
}
