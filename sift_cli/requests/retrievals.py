"""Answer a retrieval that failed where the agent runs, as in a container with no sift or another stash."""

from __future__ import annotations

from collections.abc import Sequence, Set

from sift_cli.calls.call import ToolCall
from sift_cli.calls.tools import tool_words
from sift_cli.commandline.invocations import invocations
from sift_cli.commandline.line import Command, expanded, parse
from sift_cli.conversation.history import History, Result, Tool
from sift_cli.core.errors import SiftError
from sift_cli.core.patterns import lazy
from sift_cli.core.storage import Stash
from sift_cli.engine import retrieve_tool
from sift_cli.stash.reading import bare_key

_SHELL_NAMES = frozenset("bash sh zsh shell powershell pwsh terminal exec".split())
_RUN_NAMES = frozenset("run execute command commands cmd".split())
_COMMAND_PARAMETER = lazy(r"(?i)command|cmd|^script$|keystrokes")
_NO_SIFT = lazy(
    r"(?im)sh(?:\.exe)?:(?: eval:)?(?: (?:line )?\d+:)? sift: "
    r"|\bexit\w*[ _](?:with )?(?:code|status)\W{1,3}127\b"
    r"|(?:not found|unknown command):? ['\"]?sift\b"
    r"|\bsift['\"’]?:? (?:command not found|not found|No such file|ENOENT|is not recognized|executable file)"
    r"|^(?:.{0,40}\b)?sift(?:_retrieve failed)?: nothing is stashed under"
)
_SHORT_OPTIONS = {"-C": "context", "-q": "query", "-b": "budget"}
_FLAGS = ("count",)
_NEXT_PAGE = lazy(r'for the next page, repeat this call with "offset": \d+\]\Z')
_LONG_TEXT = 1500
_FENCED = lazy(r"(?s)(<(untrusted\w*)>\n)(.*)(\n</\2>\s*)")
_MOST_ANSWERS = 8
_HEADING = "[sift's proxy answers `sift retrieve {}`. It runs no pipe or redirect: use --lines or --grep]\n"

Arguments = dict[str, object]


def is_possible(history: History) -> bool:
    """Whether the agent is offered a shell or `sift_retrieve`."""
    return any(tool.name.endswith(retrieve_tool.NAME) or _is_shell(tool) for tool in history.tools)


def _is_shell(tool: Tool) -> bool:
    words = set(tool_words(tool.name))
    if not tool.parameters:
        return bool(words & _SHELL_NAMES) or (len(words) > 1 and words <= _RUN_NAMES)
    takes_command = any(_COMMAND_PARAMETER.search(name) for name in tool.parameters)
    return takes_command and (bool(words & _SHELL_NAMES) or words <= _RUN_NAMES)


def is_asked(call: ToolCall) -> bool:
    return bool(_retrievals(call))


def is_alone(call: ToolCall) -> bool:
    """Whether a call does nothing but retrieve once, so that the answer is all of its result."""
    if call.tool.endswith(retrieve_tool.NAME):
        return True
    if not any("retrieve" in line for line in call.commands):
        return False
    commands = [command for command in _commands(call) if command.program != "cd"]
    if len(commands) != 1 or commands[0].argv[1:2] != ["retrieve"]:
        return False
    writes_file = any(operator in (">", ">>", "1>", "&>") for operator, _ in commands[0].redirects)
    return not writes_file and not (call.script and len(call.script.tools) > 1)


class Answers:
    """Gives the text that a result should have had, or None to leave it as it is."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash

    def __call__(self, result: Result, keys: Set[str]) -> str | None:
        asked = [
            arguments | {"key": key}
            for arguments in _retrievals(result.call)
            if (key := _given_key(arguments, keys))
        ]
        # Where sift ran, its output stands. So does a user's refusal to run it.
        if not asked or result.call.for_program or not _NO_SIFT.search(result.text):
            return None
        before, output, after = _without_hosts_words(result.text)
        if is_alone(result.call):
            # A long text is an original that tells of such a failure itself.
            return before + self._answer(asked[0], result.call) + after if len(output) < _LONG_TEXT else None
        answers = [
            _HEADING.format(each["key"]) + self._answer(each, result.call).removesuffix("\n")
            for each in asked[:_MOST_ANSWERS]
        ]
        return "\n".join([before + output.removesuffix("\n"), *answers, after])

    def _answer(self, arguments: Arguments, call: ToolCall) -> str:
        if call.tool.endswith(retrieve_tool.NAME):
            return retrieve_tool.answer(self._stash, arguments)
        try:
            page = retrieve_tool.page(self._stash, arguments)
        except SiftError as error:
            return f"sift: {error}\n"
        return _NEXT_PAGE.sub("ask for the rest with --lines]\n", page) or "(nothing)\n"


def _without_hosts_words(text: str) -> tuple[str, str, str]:
    """A host's fence around tool output, and its reminders, must stand around the answer too."""
    if fenced := _FENCED.fullmatch(text):
        return fenced[1], fenced[3], fenced[4]
    output, opening, reminders = text.partition("\n<system-reminder>")
    return "", output, opening + reminders


def _commands(call: ToolCall) -> list[Command]:
    return [command for line in call.commands for command in expanded(parse(line))]


def _retrievals(call: ToolCall) -> list[Arguments]:
    if call.tool.endswith(retrieve_tool.NAME):
        return [call.arguments] if isinstance(call.arguments, dict) else []
    lines = [line for line in call.commands if "retrieve" in line]
    found = [words for line in lines for words in invocations(parse(line), line)]
    return [_arguments(words[1:]) for words in found if words[:1] == ["retrieve"]]


def _arguments(words: Sequence[str]) -> Arguments:
    """The options of `sift retrieve` are the tool's arguments, by the same names."""
    arguments: Arguments = {}
    rest = iter(words)
    for word in rest:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            arguments[name] = True if name in _FLAGS else value if equals else next(rest, "")
        elif word[:2] in _SHORT_OPTIONS:
            arguments[_SHORT_OPTIONS[word[:2]]] = word[2:] or next(rest, "")
        else:
            arguments.setdefault("key", word)
    return arguments


def _given_key(arguments: Arguments, keys: Set[str]) -> str | None:
    """The command line also takes the start of a key."""
    start = bare_key(str(arguments.get("key", "")))
    matching = [key for key in keys if key.startswith(start)] if start else []
    return matching[0] if len(matching) == 1 else None
