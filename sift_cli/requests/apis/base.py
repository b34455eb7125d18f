"""What a module must tell about its API, and the helpers for reading a body."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from sift_cli.conversation.history import History, Message, Place, Result, Role
from sift_cli.requests import RequestFormat

Json = dict[str, Any]

_ROLES: dict[str, Role] = {
    "assistant": "assistant",
    "model": "assistant",
    "system": "system",
    "developer": "system",
}
_LIFETIMES = {"5m": 300, "30m": 1800, "1h": 3600, "12h": 43200, "24h": 86400}


class Api(ABC):
    name: RequestFormat
    key = "messages"  # of the body's list
    # A system message inside the list may only follow a user's message.
    system_follows_user = False

    @abstractmethod
    def recognises(self, body: Json) -> bool:
        """Asked in the registry's order."""

    @abstractmethod
    def read_settings(self, body: Json, history: History) -> None:
        """All but the messages: the model, tools, and whether the provider holds state."""

    @abstractmethod
    def read_message(self, entry: Any, place: Place, history: History) -> None:
        """Add exactly one message."""

    @abstractmethod
    def user_message(self, parts: Sequence[Any], breakpoint: Any) -> Json:
        """A message of texts and attachments, which ends in this cache mark unless it is None."""

    @abstractmethod
    def tool_definition(self, name: str, description: str, schema: Json) -> Json:
        """An entry for a body's tools."""

    def kept_in_force(self, message: Message) -> Json | None:
        """What must stand in for a message that a digest replaces."""
        return None

    def failure_flag(self, result: Result, history: History) -> Place | None:
        """Where a flag that is true says that this result failed."""
        return None


def field(node: object, name: str) -> Any:
    """Callers put an SDK's reply objects into their history, next to plain dicts."""
    return node.get(name) if isinstance(node, dict) else getattr(node, name, None)


def items(node: object, name: str) -> Sequence[Any]:
    value = field(node, name)
    return value if isinstance(value, (list, tuple)) else ()


def string(node: object, name: str) -> str:
    value = field(node, name)
    return value if isinstance(value, str) else ""


def as_text(value: object) -> str:
    """A result that is no string, for a digest to quote and store."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: object) -> object:
    return vars(value) if hasattr(value, "__dict__") else str(value)


def role_of(entry: object) -> Role:
    return _ROLES.get(string(entry, "role"), "user")


def parameter_names(schema: object) -> tuple[str, ...]:
    properties = field(schema, "properties")
    return tuple(properties) if isinstance(properties, dict) else ()


def lifetime(ttl: object) -> int | None:
    return _LIFETIMES.get(ttl) if isinstance(ttl, str) else None
