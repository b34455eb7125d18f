"""What OpenAI's two APIs share: tool declarations, a call's arguments, and the cache's settings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sift_cli.conversation.history import History, Tool
from sift_cli.requests.apis.base import Json, field, items, lifetime, parameter_names, string

_BUILT_IN_SHELLS = ("shell", "local_shell")


def read_settings(body: Json, history: History) -> None:
    history.model = string(body, "model")
    ttl = field(body.get("prompt_cache_options"), "ttl") or body.get("prompt_cache_retention")
    history.cache_seconds = lifetime(ttl)
    read_tools([*items(body, "tools"), *items(body, "functions")], history)


def read_tools(tools: Sequence[Any], history: History) -> None:
    for tool in tools:
        kind = string(tool, "type")
        if kind == "namespace":
            read_tools(items(tool, "tools"), history)
        elif kind in _BUILT_IN_SHELLS:
            history.add_tool(Tool("shell", ("command",)))
        else:
            inner = field(tool, "function") or field(tool, "custom") or tool
            parameters, typed = parameter_names(field(inner, "parameters")), field(inner, "output_schema")
            history.add_tool(Tool(string(inner, "name") or kind, parameters, kind == "custom", bool(typed)))


def arguments(call: object) -> Any:
    return field(call, "arguments") or field(call, "input")
