"""Whether an agent can ask for omitted text, and what a call of its asks for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sift_cli.calls.call import ToolCall
from sift_cli.calls.tools import tool_words
from sift_cli.commandline.invocations import invocations
from sift_cli.commandline.line import Command, expanded, parse
from sift_cli.conversation.history import History, Tool
from sift_cli.core.patterns import lazy
from sift_cli.engine import retrieve_tool

if TYPE_CHECKING:
    from sift_cli.requests.pipes import Filter

_SHELL_NAMES = frozenset("bash sh zsh shell powershell pwsh terminal exec".split())
_RUN_NAMES = frozenset("run execute command commands cmd".split())
_COMMAND_PARAMETER = lazy(r"(?i)command|cmd|^script$|keystrokes")
_SHORT_OPTIONS = {"-C": "context", "-q": "query", "-b": "budget"}
_FLAGS = ("count", "help")


class Asked(NamedTuple):
    """One retrieval."""

    arguments: dict[str, object]
    filters: Sequence[Filter] = ()  # that its output is piped through
    exact: bool = True  # false if the line does more with the output than that


def is_possible(history: History) -> bool:
    """Whether the agent is offered a shell or `sift_retrieve`."""
    return any(tool.name.endswith(retrieve_tool.NAME) or _is_shell(tool) for tool in history.tools)


def _is_shell(tool: Tool) -> bool:
    words = set(tool_words(tool.name))
    if not tool.parameters:
        return bool(words & _SHELL_NAMES) or (len(words) > 1 and words <= _RUN_NAMES)
    if words & _SHELL_NAMES - {"exec"} and words <= _SHELL_NAMES | _RUN_NAMES:
        return True
    takes_command = any(_COMMAND_PARAMETER.search(name) for name in tool.parameters)
    return takes_command and (bool(words & _SHELL_NAMES) or words <= _RUN_NAMES)


def retrievals(call: ToolCall) -> list[Asked]:
    if call.tool.endswith(retrieve_tool.NAME):
        return [Asked(call.arguments)] if isinstance(call.arguments, dict) else []
    return [asked for line in call.commands if "retrieve" in line for asked in _in_line(line)]


def is_alone(call: ToolCall) -> bool:
    """Whether a call does nothing but retrieve once, so that the answer is all of its result."""
    asked = retrievals(call)
    if len(asked) != 1 or not asked[0].exact or (call.script and len(call.script.tools) > 1):
        return False
    others = [each for line in call.commands for each in _pipelines(line) if each[0].program != "cd"]
    return len(others) <= 1


def _in_line(line: str) -> Iterator[Asked]:
    indirect: set[tuple[str, ...]] = set()  # a substitution is found more than once
    direct = [each for each in _pipelines(line) if each[0].argv[1:2] == ["retrieve"]]
    for words in invocations(parse(line), line):
        if words[:1] == ["retrieve"]:
            pipeline = next((each for each in direct if each[0].argv[1:] == words), None)
            if pipeline:
                direct.remove(pipeline)
            elif tuple(words) in indirect:
                continue
            indirect.add(tuple(words))
            filters = _filters(pipeline) if pipeline else None
            yield Asked(_arguments(words[1:]), filters or (), exact=filters is not None)


def _pipelines(line: str) -> list[list[Command]]:
    found: list[list[Command]] = []
    for command in expanded(parse(line)):
        if found and found[-1][-1].then == "|":
            found[-1].append(command)
        else:
            found.append([command])
    return found


def _filters(pipeline: list[Command]) -> list[Filter] | None:
    """None if the output goes to a file, or to a program whose work sift can't do."""
    from sift_cli.requests.pipes import filter_for

    if any(not operator.startswith("2") for each in pipeline for operator, _ in each.redirects):
        return None
    filters = list(filter(None, [filter_for(command.words) for command in pipeline[1:]]))
    return filters if len(filters) == len(pipeline) - 1 else None


def _arguments(words: Sequence[str]) -> dict[str, object]:
    """The options of `sift retrieve` are the tool's arguments, by the same names."""
    arguments: dict[str, object] = {}
    rest = iter(words)
    for word in rest:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            arguments[name] = True if name in _FLAGS else value if equals else next(rest, "")
        elif word[:2] in _SHORT_OPTIONS:
            arguments[_SHORT_OPTIONS[word[:2]]] = word[2:] or next(rest, "")
        elif word.startswith("-"):
            arguments[word] = True
        else:
            arguments.setdefault("key", word)
    return arguments
