"""A tool call, as a hook, a request body or `sift run` tells of it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sift_cli.calls.script import Script

_HARMLESS = str.maketrans("-_./=:", "aaaaaa")


class ToolCall:
    """`arguments` are as the model gave them: an object, JSON text or free text.

    `shell` says whether the tool runs a command line. Hosts know; with None the arguments decide.
    """

    def __init__(
        self,
        tool: str,
        arguments: object = None,
        *,
        id: str = "",
        shell: bool | None = None,
        foreign: bool = False,
        question: str = "",
        for_program: bool = False,
    ) -> None:
        self.id = id
        self.tool = tool
        self.arguments = _parsed(arguments)
        self.foreign = foreign or tool.startswith("mcp__")  # the tool of an MCP server
        self.question = question  # the user's message before the call
        self.for_program = for_program  # code reads the result, not the model
        self.is_shell = bool(shell)  # for certain
        # If its result is the later output of a process: the calls that started and fed it, where known.
        self.continues: list[ToolCall] | None = None
        self.script = None if shell else _script(self.code)
        no_line = shell is False or self.script
        self.command = None if no_line else _command(self.arguments) or ("" if shell else None)

    @property
    def code(self) -> str:
        """The program or the keystrokes that a tool other than a shell was given, if any."""
        code = self.arguments
        if isinstance(code, dict):
            code = next(filter(None, map(code.get, ("input", "code", "script", "chars"))), None)
        return code if isinstance(code, str) else ""

    @property
    def commands(self) -> list[str]:
        """The shell lines that it runs, itself or from its script."""
        return self.script.commands if self.script else [self.command] if self.command else []

    @property
    def typed(self) -> list[str]:
        """What it may type into a running process, which may be a shell."""
        if self.script:
            return self.script.strings if "write_stdin" in self.script.tools else []
        return [self.code] if self.tool == "write_stdin" and self.code else []

    @classmethod
    def of_command(cls, command: str | Sequence[str]) -> ToolCall:
        """A shell line, or the words of one command."""
        return cls("shell", {"command": command}, shell=True)


def _parsed(arguments: object) -> object:
    if isinstance(arguments, str):
        import json

        try:
            return json.loads(arguments)
        except (ValueError, RecursionError):
            pass  # a custom tool's free text
    return arguments


def _script(code: str) -> Script | None:
    if not code:
        return None
    from sift_cli.calls.script import script_in

    return script_in(code)


def _command(arguments: object) -> str | None:
    if not isinstance(arguments, dict):
        return arguments if isinstance(arguments, str) else None
    command = arguments.get("command") or arguments.get("cmd") or arguments.get("script")
    if isinstance(command, list | tuple):
        return " ".join([_quoted(str(word)) for word in command])
    return "\n".join(values_in(command or arguments.get("commands"))) or None


def _quoted(word: str) -> str:
    if word.translate(_HARMLESS).isalnum():
        return word  # most words, and `shlex` is slow to load
    from shlex import quote

    return quote(word)


def values_in(arguments: object) -> list[str]:
    """The strings and whole numbers in some arguments. Their names say little about the task."""
    if isinstance(arguments, dict):
        arguments = [value for name, value in arguments.items() if "timeout" not in str(name)]
    if isinstance(arguments, list | tuple):
        return [text for value in arguments for text in values_in(value)]
    return [str(arguments)] if type(arguments) in (str, int) else []
