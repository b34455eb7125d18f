"""Codex behind the proxy: `-c` replaces the base URL of the provider that it will use."""

import json
import os
import tomllib
from typing import Any

import tomlkit

from sift_cli.hosts.arguments import flag_value, flag_values
from sift_cli.hosts.child import Child, merged, read_config, value_at
from sift_cli.hosts.codex.rules import user_folder


def route(child: Child) -> None:
    overrides = flag_values(child.args, "-c", "--config")
    config = _config(flag_value(child.args, "-p", "--profile"), list(overrides.values()))
    provider = config.get("model_provider") or "openai"
    if "--remote" in [word.partition("=")[0] for word in child.args]:
        return child.bypassed("--remote", "start the app server through sift instead")
    if "--oss" in child.args:
        return child.bypassed("--oss", "add that server to model_providers")
    if provider == "openai":
        key, earlier = "openai_base_url", config.get("openai_base_url") or _sdks_url(config)
    elif isinstance(value_at(config, "model_providers", provider, "name"), str) and "." not in provider:
        key, earlier = (
            f"model_providers.{provider}.base_url",
            config["model_providers"][provider].get("base_url"),
        )
    else:
        return child.bypassed(f"the provider {provider}", "add its server to model_providers")
    # Beside the user's last `-c`: those of a subcommand replace those before it.
    at = max(overrides, default=-1) + 1
    child.args[at:at] = ["-c", f"{key}={json.dumps(child.url(earlier, '/v1'))}"]
    return None


def _sdks_url(config: dict[str, Any]) -> str | None:
    """Only older versions read this variable. It may be meant for another program, and must get no login."""
    logged_in = "cli_auth_credentials_store" in config or os.path.exists(f"{user_folder()}/auth.json")
    return None if logged_in else os.environ.get("OPENAI_BASE_URL")


def _config(profile: str | None, overrides: list[str]) -> dict[str, Any]:
    """A project's file may not choose the provider."""
    files = ["/etc/codex/config.toml", os.path.join(user_folder(), "config.toml")]
    config = merged(*(read_config(file, _parse) for file in files))
    if profile := profile or config.get("profile"):
        own_file = read_config(os.path.join(user_folder(), f"{profile}.config.toml"), _parse)
        config = merged(config, value_at(config, "profiles", profile) or {}, own_file)
    return merged(config, *map(_override, overrides))


def _parse(text: str) -> dict[str, Any]:
    return tomlkit.parse(text).unwrap()  # unlike tomllib, it reads TOML 1.1


def _override(text: str) -> dict[str, Any]:
    """A value that isn't TOML is a string."""
    key, _, written = text.partition("=")
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except ValueError:
        value = written.strip().strip("\"'")
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return dict(value)
