"""OpenCode behind the proxy: OPENCODE_CONFIG_CONTENT, which is merged last, replaces base URLs."""

import json
import os
import re
from pathlib import Path
from typing import Any

import json5

from sift_cli.hosts.arguments import flag_value
from sift_cli.hosts.child import Child, merged, read_config, value_at

_CONTENT = "OPENCODE_CONFIG_CONTENT"
_NAMES = ("opencode.json", "opencode.jsonc")
# Each one's path, and the variables with its URL and key. To name one without a key would enable it.
_BUILT_IN = {
    "anthropic": ("/v1", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "openai": ("/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "google": ("/v1beta", "", "GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY GOOGLE_API_KEY"),
}


def route(child: Child) -> None:
    content = read_config(child.write("content", os.environ.get(_CONTENT, "")), json5.loads)
    config = merged(*(read_config(file, _parse) for file in [*_files(child.args), child.folder / "content"]))
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    logins = {
        name: value_at(login, "type") for name, login in read_config(f"{data}/opencode/auth.json").items()
    }
    routed = {}
    for name in dict.fromkeys([*_BUILT_IN, *(config.get("provider") or {})]):
        if url := _url(child, name, value_at(config, "provider", name), logins):
            routed[name] = {"options": {"baseURL": url}}
    child.variables[_CONTENT] = json.dumps(merged(content, {"provider": routed}))

    chosen = (flag_value(child.args, "-m", "--model") or str(config.get("model") or "")).partition("/")[0]
    if logins.get("openai") == "oauth" and chosen in ("", "openai"):
        child.bypassed("OpenCode's ChatGPT login", "use an API key, or `sift install opencode`")
    elif chosen not in routed and (chosen or not routed):
        child.bypassed(f"the provider {chosen or 'opencode'}", "set its options.baseURL in opencode.json")


def _url(child: Child, name: str, provider: object, logins: dict[str, Any]) -> str | None:
    path, variable, keys = _BUILT_IN.get(name, ("/v1", "", ""))
    earlier = value_at(provider, "options", "baseURL") or value_at(provider, "api")
    if not earlier:
        usable = provider is not None or name in logins or any(map(os.environ.get, keys.split()))
        # An organisation's config comes from its server, and may name a gateway.
        if name not in _BUILT_IN or not usable or "wellknown" in logins.values():
            return None
        earlier = os.environ.get(variable)
    return None if "{" in str(earlier) else child.url(earlier, path)


def _parse(text: str) -> Any:
    return json5.loads(re.sub(r"\{env:([^}]+)\}", lambda name: os.environ.get(name[1], ""), text))


def _files(args: list[str]) -> list[Path]:
    """The weakest first."""
    user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")
    named = [flag_value(args, "--dir") or "", *([] if "run" in args else args), "."]
    project = Path(next(filter(os.path.isdir, named))).resolve()
    above = []
    for folder in () if os.environ.get("OPENCODE_DISABLE_PROJECT_CONFIG") else (project, *project.parents):
        above.append(folder)
        if (folder / ".git").exists():
            break
    hidden = [folder / ".opencode" for folder in (*above, Path.home())]
    later = [*reversed(above), *hidden, *map(Path, filter(None, [os.environ.get("OPENCODE_CONFIG_DIR")]))]
    return [
        *(user / name for name in ("config.json", *_NAMES)),
        *map(Path, filter(None, [os.environ.get("OPENCODE_CONFIG")])),
        *(folder / name for folder in later for name in _NAMES),
    ]
