"""`sift proxy -- COMMAND`: point one program at the proxy, and end with it."""

from __future__ import annotations

import os
import subprocess

from sift_cli.proxy.config import Config
from sift_cli.proxy.server import running


def _variables(url: str) -> dict[str, str]:
    return {"ANTHROPIC_BASE_URL": url, "OPENAI_BASE_URL": f"{url}/v1", "GOOGLE_GEMINI_BASE_URL": url}


def settings_to_use(url: str) -> str:
    return "".join([f"  export {name}={value}\n" for name, value in _variables(url).items()])


def launch(command: list[str], config: Config) -> int:
    with running(config) as url:
        return subprocess.call(command, env=os.environ | _variables(url))
