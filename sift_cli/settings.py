"""Settings from the environment and `~/.sift/config.toml`. Flags beat both."""

from __future__ import annotations

import os

from sift_cli.core.errors import SiftError
from sift_cli.stash.files import home


def switched_off() -> bool:
    return os.environ.get("SIFT_OFF", "") not in ("", "0")


class Settings:
    """A key such as `compact.allow` is SIFT_COMPACT_ALLOW, or `allow` in the file's `[compact]`."""

    def __init__(self, from_file: bool = True) -> None:
        self.path = home("config.toml")
        self._file: dict[str, object] = {}
        if from_file and os.path.isfile(self.path):
            import tomllib

            from sift_cli.core.source import decode

            try:
                with open(self.path, "rb") as file:
                    self._file = tomllib.loads(decode(file.read()))
            except (OSError, ValueError) as error:
                raise SiftError(f"can't read {self.path}: {error}") from None

    def _find(self, key: str) -> tuple[object, str]:
        variable = "SIFT_" + key.upper().replace(".", "_")
        if os.environ.get(variable):
            return os.environ[variable], variable
        value: object = self._file
        for name in key.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value, f"{key} in {self.path}"

    def number(self, key: str) -> float | None:
        value, origin = self._find(key)
        try:
            if value is None or 0 <= float(str(value)) < float("inf"):
                return None if value is None else float(str(value))
        except ValueError:
            pass
        raise SiftError(f"{origin} must be a number, 0 or more")

    def flag(self, key: str, default: bool) -> bool:
        value, _ = self._find(key)
        return default if value is None else str(value).lower() not in ("0", "false", "no", "off")

    def words(self, key: str) -> list[str]:
        """A list in the file; separated by commas in the environment."""
        value, origin = self._find(key)
        if isinstance(value, str):
            return [word.strip() for word in value.split(",") if word.strip()]
        if value is None or (isinstance(value, list) and all(isinstance(word, str) for word in value)):
            return value or []
        raise SiftError(f"{origin} must be a list of strings")

    def excludes_tool(self, name: str) -> bool:
        if not (patterns := self.words("exclude.tools")):
            return False
        from fnmatch import fnmatchcase

        return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)

    def budget(self, flag: int | None = None) -> int | None:
        budget = self.number("budget") if flag is None else flag
        return None if budget is None else int(budget)
