"""The command of `sift proxy -- COMMAND`, and how a host's `routing` points it at the proxy."""

import io
import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dotenv import dotenv_values

from sift_cli.commandline.launchers import layers
from sift_cli.core.errors import SiftError

# What the providers' SDKs read, and the path that each expects after the host's name.
BASE_URL_VARIABLES = {"ANTHROPIC_BASE_URL": "", "OPENAI_BASE_URL": "/v1", "GOOGLE_GEMINI_BASE_URL": ""}
# Frameworks prefer these older names where they are set.
_OLDER_NAMES = {
    "OPENAI_BASE_URL": ("OPENAI_API_BASE",),
    "ANTHROPIC_BASE_URL": ("ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
}


@dataclass
class Child:
    args: list[str]  # those after the program
    folder: Path  # private, for files that it must read; removed when it ends
    proxy_for: Callable[[str | None], str]  # an upstream, or None for the provider's, to a proxy's URL
    upstream_given: bool = False
    variables: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def url(self, earlier: object, path: str = "") -> str:
        """The base URL that replaces the user's `earlier` one. Without that, `path` follows the proxy's."""
        if not earlier or self.upstream_given:
            return self.proxy_for(None) + path
        parts = urlsplit(str(earlier).strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise SiftError(
                "a base URL in your settings is no http or https URL; mend it, or give --upstream"
            )
        origin = f"{parts.scheme}://{parts.netloc}"
        return self.proxy_for(origin) + parts._replace(scheme="", netloc="").geturl()

    def bypassed(self, cause: str, remedy: str = "") -> None:
        self.warnings.append(
            f"{cause} bypasses the proxy, so it shortens nothing there" + (remedy and f"; {remedy}")
        )

    def refuse_untrusted(self, file: object) -> None:
        """A cloned project must not choose where the user's key goes, before the host has asked them."""
        if not self.upstream_given:
            raise SiftError(
                f"{file} sets a base URL, but you haven't trusted this folder in the agent; "
                "start it once without sift, or give --upstream"
            )

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, "utf-8")
        return str(self.folder / name)


def program_in(command: list[str]) -> tuple[str, int]:
    """The name of the program that does the work, as after `npx`, and where its arguments start."""
    inner = layers(command)[-1] or command
    return os.path.basename(inner[0]).partition("@")[0], len(command) - len(inner) + 1


def route_any_program(child: Child) -> None:
    """A variable stays unset where it would win over the user's, and take a gateway's key to the provider."""
    in_file = read_env_file(Path(".env"))
    for usual, path in BASE_URL_VARIABLES.items():
        names = [usual, *_OLDER_NAMES.get(usual, ())]
        exported = list(filter(os.environ.get, names))
        if not (exported or child.upstream_given) and (name := next(filter(in_file.get, names), None)):
            child.bypassed(f"{name} in .env", "export it, or give --upstream")
        else:
            child.variables |= {name: child.url(os.environ.get(name), path) for name in exported or [usual]}


def read_config(path: str | Path, parse: Callable[[str], Any] = json.loads) -> dict[str, Any]:
    """A file that can't be read may name a gateway, whose key must not go to the provider instead."""
    try:
        text = Path(path).read_text("utf-8-sig", "replace") if os.path.isfile(path) else ""
        return dict(parse(text)) if text.strip() else {}
    except (OSError, ValueError, TypeError):
        raise SiftError(f"can't read {path}, which may set a base URL; mend it first") from None


def read_env_file(path: Path) -> dict[str, Any]:
    logging.getLogger("dotenv").setLevel(logging.ERROR)  # the program may well read the lines that it can't
    return read_config(path, lambda text: dotenv_values(stream=io.StringIO(text), interpolate=False))


def value_at(data: object, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def merged(*configs: dict[str, Any]) -> dict[str, Any]:
    """A later one wins, member by member."""
    result: dict[str, Any] = {}
    for key, value in [item for config in configs for item in config.items()]:
        both = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both else value
    return result
