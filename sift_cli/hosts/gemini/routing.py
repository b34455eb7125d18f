"""Gemini CLI behind the proxy. Each kind of login has its own variable for a base URL."""

import os
from pathlib import Path

import json5

from sift_cli.hosts.child import Child, merged, read_config, read_env_file, value_at

_KEY = "gemini-api-key"
_URLS = {
    _KEY: "GOOGLE_GEMINI_BASE_URL",
    "gateway": "GOOGLE_GEMINI_BASE_URL",
    "vertex-ai": "GOOGLE_VERTEX_BASE_URL",
    "oauth-personal": "CODE_ASSIST_ENDPOINT",
    "compute-default-credentials": "CODE_ASSIST_ENDPOINT",
}


def route(child: Child) -> None:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or "/etc/gemini-cli/settings.json"
    files = [home / ".gemini/settings.json", Path(".gemini/settings.json"), Path(system)]
    settings = merged(*(read_config(file, json5.loads) for file in files))
    env_file = _env_file(home)
    variables = {**(read_env_file(env_file) if env_file else {}), **os.environ}

    selected = value_at(settings, "security", "auth", "selectedType")
    login = selected or _login_from(variables)
    name = _URLS.get(login)
    if not name:
        return child.bypassed("a login that Gemini CLI has yet to make", "log in, and start it again")
    if login == "vertex-ai" and not (variables.get(name) or child.upstream_given):
        return child.bypassed("Vertex AI", f"set {name} to your region's endpoint")
    from_project = env_file and env_file.parent not in (home, home / ".gemini") and name not in os.environ
    if from_project and variables.get(name) and not _trusted(home):
        child.refuse_untrusted(env_file)
    child.variables[name] = child.url(variables.get(name))
    if not selected and login == _KEY:
        # With a base URL and no choice, it picks a kind of login that it then refuses.
        child.variables |= {"GEMINI_CLI_AUTH_OVERRIDE": _KEY}
    return None


def _login_from(variables: dict[str, str | None]) -> str:
    if variables.get("GOOGLE_GENAI_USE_GCA") == "true":
        return "oauth-personal"
    if variables.get("GOOGLE_GENAI_USE_VERTEXAI") == "true":
        return "vertex-ai"
    return _KEY if variables.get("GEMINI_API_KEY") or variables.get(_URLS[_KEY]) else ""


def _env_file(home: Path) -> Path | None:
    """It loads only the first that it finds."""
    folders = (Path.cwd(), *Path.cwd().parents, home)
    files = (folder / name for folder in folders for name in (".gemini/.env", ".env"))
    return next(filter(Path.is_file, files), None)


def _trusted(home: Path) -> bool:
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    rules = read_config(home / ".gemini/trustedFolders.json", json5.loads)
    folders = {
        path: Path(path).parent if level == "TRUST_PARENT" else Path(path) for path, level in rules.items()
    }
    nearest = max((path for path in rules if Path.cwd().is_relative_to(folders[path])), key=len, default="")
    return rules.get(nearest) in ("TRUST_FOLDER", "TRUST_PARENT")
