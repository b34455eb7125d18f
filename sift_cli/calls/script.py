"""Read the script of a tool that calls other tools, as in `await tools.exec_command({cmd: "make"})`."""

from __future__ import annotations

from functools import cached_property

from sift_cli.core.patterns import lazy

_CALL = lazy(r"\btools\.(\w+)\s*\(")
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_LITERAL = lazy(
    rf"""\\.|(?P<key>(?:\b(?:cmd|command)|["'](?:cmd|command)["'])\s*:\s*)?(?P<text>{_STRING})""", 16
)
_ESCAPE = lazy(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", 16)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_SHELL_TOOLS = frozenset("exec_command shell shell_command bash exec".split())


class Script:
    """It is read only when asked, since a request holds many calls and few new results."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def tools(self) -> list[str]:
        return _CALL.findall(self._text)

    @cached_property
    def strings(self) -> list[str]:
        return [_value(text) for _, text in _LITERAL.findall(self._text) if text]

    @cached_property
    def commands(self) -> list[str]:
        """The lines that it gives a shell as literals."""
        return [_value(text) for key, text in _LITERAL.findall(self._text) if key] if self.shells else []

    @cached_property
    def shells(self) -> list[str]:
        return [tool for tool in self.tools if tool.lower() in _SHELL_TOOLS]

    @property
    def hides_commands(self) -> bool:
        """Whether it takes some from a list or a variable."""
        return len(self.shells) > len(self.commands)


def script_in(text: str) -> Script | None:
    return Script(text) if "await" in text and _CALL.search(text) else None


def _value(literal: str) -> str:
    text = _ESCAPE.sub(
        lambda found: _ESCAPES.get(found[3], found[3]) if found[3] else chr(int(found[1] or found[2], 16)),
        literal[1:-1],
    )
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")  # joins the pairs
