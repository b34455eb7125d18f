"""What differs between hosts. Each module has `on_event` for its hooks and `read` for its transcript."""

from importlib import import_module
from types import ModuleType

_MODULES = {"claude-code": "claude", "codex": "codex", "pi": "pi"}


def host_module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{_MODULES[name]}")
