"""Claude Code behind the proxy. Its settings beat the environment, and `--settings` beats the user's."""

import json
import os
from pathlib import Path

from sift_cli.hosts.arguments import flag_value, flag_values
from sift_cli.hosts.child import Child, merged, read_config, value_at
from sift_cli.hosts.claude_code.settings import MANAGED, layers, setting, user_folder

_URL = "ANTHROPIC_BASE_URL"
_CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS")


def route(child: Child) -> None:
    flag = flag_value(child.args, "--settings")
    own = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    sources = [*_loaded(child, flag), own]

    def variable(name: str) -> tuple[object, str]:
        found = ((value, source) for source in sources if (value := setting(source, "env", name)) is not None)
        return next(found, (os.environ.get(name), ""))

    for name in [f"CLAUDE_CODE_USE_{cloud}" for cloud in _CLOUDS]:
        if str(variable(name)[0]).lower() in ("1", "true", "yes", "on"):
            return child.bypassed(name)
    earlier, source = variable(_URL)
    if source.startswith(MANAGED):
        return child.bypassed(f"the base URL in {source}")
    if source in _project_files() and not _trusted(child, own):
        child.refuse_untrusted(source)
    child.variables[_URL] = child.url(earlier)
    if source:
        _override(child, flag)
    return None


def _project_files() -> list[str]:
    files = [f"{os.getcwd()}/.claude/settings.local.json", f"{os.getcwd()}/.claude/settings.json"]
    return [file for file in files if file != f"{user_folder()}/settings.json"]


def _loaded(child: Child, flag: str | None) -> list[str]:
    *stronger, local, shared, user = layers(flag, os.getcwd())
    named = {"local": local, "project": shared, "user": user}
    chosen = flag_value(child.args, "--setting-sources")
    return stronger + [path for name, path in named.items() if chosen is None or name in chosen]


def _trusted(child: Child, own_file: str) -> bool:
    """Without a terminal interface, the host doesn't ask."""
    projects = read_config(own_file).get("projects")
    folders = map(str, (Path.cwd(), *Path.cwd().parents))
    asked = any(value_at(projects, folder, "hasTrustDialogAccepted") for folder in folders)
    return asked or not {"-p", "--print"}.isdisjoint(child.args)


def _override(child: Child, flag: str | None) -> None:
    """Only the last `--settings` counts. It becomes a file, since the user's may hold a key."""
    given = setting(flag) if flag else None
    settings = merged(given if isinstance(given, dict) else {}, {"env": {_URL: child.variables[_URL]}})
    path = child.write("settings.json", json.dumps(settings))
    if not flag:
        child.args[:0] = ["--settings", path]
    elif isinstance(given, dict):  # otherwise the host will say what is wrong with it
        at = max(flag_values(child.args, "--settings"))
        child.args[at] = child.args[at].removesuffix(flag) + path
