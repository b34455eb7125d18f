"""DeepSeek Harness behind the proxy."""

import os

from sift_cli.hosts.child import Child

_URL = "DEEPSEEK_BASE_URL"


def route(child: Child) -> None:
    child.variables[_URL] = child.url(os.environ.get(_URL) or "https://api.deepseek.com", "/v1")
