"""Pi behind the proxy: an extension for this one run replaces its providers' base URLs."""

import json
import os

import json5

from sift_cli.hosts.arguments import flag_value
from sift_cli.hosts.child import Child, read_config, value_at
from sift_cli.hosts.pi.setup import PiSetup

_BUILT_IN = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
    "openai-codex": "https://chatgpt.com/backend-api",
    "google": "https://generativelanguage.googleapis.com/v1beta",
}
# What follows the proxy's URL when --upstream replaces a provider's own.
_PATHS = {"anthropic": "", "openai-codex": "/backend-api", "google": "/v1beta"}
_SUBCOMMANDS = ("auth", "config", "install", "list", "mcp", "remove", "uninstall", "update")
_EXTENSION = """\
export default function (pi) {
  for (const [name, baseUrl] of Object.entries(%s)) pi.registerProvider(name, { baseUrl });
}
"""


def route(child: Child) -> None:
    if child.args and child.args[0] in _SUBCOMMANDS:
        return
    folder = PiSetup("pi").user_folder
    providers = read_config(os.path.join(folder, "models.json"), json5.loads).get("providers") or {}
    earlier: dict[str, str | None] = dict(_BUILT_IN)
    # Pi knows this login by the usual URL, and at any other it sends fields that are refused.
    if value_at(read_config(os.path.join(folder, "auth.json")), "openai", "type") == "oauth":
        earlier["openai"] = None
    for name, provider in providers.items():
        usual = value_at(provider, "baseUrl") or earlier.get(name)
        urls = {value_at(model, "baseUrl") or usual for model in value_at(provider, "models") or [{}]}
        # An extension can give a provider only one URL, and a login may depend on it.
        one = len(urls | ({usual} if name in _BUILT_IN else set())) == 1 and not value_at(provider, "oauth")
        earlier[name] = urls.pop() if one else None
    urls_now = {name: child.url(url, _path(name, providers)) for name, url in earlier.items() if url}
    child.args[:0] = ["--extension", child.write("sift-proxy.js", _EXTENSION % json.dumps(urls_now))]
    chosen = _chosen(child.args, folder)
    if chosen and chosen not in urls_now:
        child.bypassed(f"the provider {chosen}", "it needs an API key, and one baseUrl in models.json")


def _path(name: str, providers: object) -> str:
    api = str(value_at(providers, name, "api") or "")
    return _PATHS.get(name, _PATHS.get(api.partition("-")[0], "/v1"))


def _chosen(args: list[str], folder: str) -> str | None:
    provider, slash, _ = (flag_value(args, "--model") or "").partition("/")
    files = (os.path.join(PiSetup.project_folder, "settings.json"), os.path.join(folder, "settings.json"))
    defaults = [read_config(file, json5.loads).get("defaultProvider") for file in files]
    return next(filter(None, [flag_value(args, "--provider"), slash and provider, *defaults]), None)
