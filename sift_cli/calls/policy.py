"""The one policy for output that nobody asked to have shortened: `run`, hooks and requests."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from sift_cli.calls.call import ToolCall, values_in
from sift_cli.commandline.invocations import invocations, with_wrapped
from sift_cli.commandline.line import Command, parse
from sift_cli.core import footer
from sift_cli.core.options import Options
from sift_cli.core.patterns import lazy
from sift_cli.settings import Settings

_READERS = frozenset("cat head tail sed nl bat batcat less more awk tac".split())
_TAKES_SCRIPT = frozenset({"sed", "awk"})
_READ_VERBS = frozenset("read get view open cat".split())
# The end of a tool's name, in lower case without separators. A server's name may stand before it.
_READ_TOOL = lazy(
    r"(?:(?:read|view|open|get)(?:text|many|multiple)?files?(?:range|lines|contents?)?|file(?:read|view)(?:er)?"
    r"|(?:fs|notebook)read|read(?:mcp)?resource|texteditor|strreplace.*|siftretrieve)(?:tool)?$"
)
# A host's own tools that change files, run scripts, or carry instructions and agents' reports.
_LEFT_ALONE = frozenset(
    "edit editor multiedit write patch code codemode skill task agent agents subagent "
    "todo todowrite todoread question ask plan goal workflow ralph message".split()
)
_CALL_CHARS = 300
_QUESTION_CHARS = 1000


def options_for(call: ToolCall, options: Options, settings: Settings) -> Options | None:
    """How to shorten a call's result, or None if it must pass untouched. Ask `passes_whole` too."""
    own = not call.foreign
    if call.for_program or settings.excludes_tool(call.tool) or is_read_tool(call.tool, own):
        return None
    if own and not _LEFT_ALONE.isdisjoint(tool_words(call.tool)):
        return None
    if isinstance(call.arguments, str) and "sift_retrieve" in call.arguments:
        return None  # a script that calls the tool
    options = options.replace(careful=True, guessed_query=_guessed_query(call))
    if call.command is None or not isinstance(call.arguments, dict):
        options = options.replace(program=call.tool or None)
    return _for_commands(parse(call.command or ""), options, settings.words("exclude.commands"))


def passes_whole(text: str) -> bool:
    """A view's gaps would no longer be the original's, and a host may show a data URI as a picture."""
    return text[:200].lstrip().startswith("data:image/") or _holds_view(text)


def _guessed_query(call: ToolCall) -> str | None:
    question = call.question
    if len(question) > _QUESTION_CHARS:  # the request stands before or after what was pasted
        question = f"{question[: _QUESTION_CHARS // 2]}\n{question[-_QUESTION_CHARS // 2 :]}"
    arguments = call.arguments
    if not question:
        arguments = arguments.get("description") if isinstance(arguments, dict) else None
    return f"{question}\n{' '.join(values_in(arguments))[:_CALL_CHARS]}".strip() or None


def tool_words(name: str) -> list[str]:
    """The words of a tool's name in lower case, without an MCP server's prefix."""
    name = name[-100:]
    for separator in ("__", ".", "/", ":"):
        name = name.rpartition(separator)[2]
    spaced = "".join([f" {sign}" if sign.isupper() else sign if sign.isalnum() else " " for sign in name])
    return (name.replace("_", " ") if name.isupper() else spaced).lower().split()


def is_read_tool(name: str, hosts_own: bool = False) -> bool:
    """Whether a tool returns a file, instructions or a retrieval, to judge by its name."""
    words = tool_words(name)
    verbs = _READ_VERBS.intersection(words)
    return bool(
        (len(words) == 1 and (verbs or words[0] in ("memory", "skill")))
        or (verbs and {"file", "files"}.intersection(words))
        or (hosts_own and verbs & {"read", "view"})
        or _READ_TOOL.search("".join(words))
    )


def _holds_view(text: str) -> bool:
    """Whether a result is sift's own view, bare or as the bulk of a JSON wrapper."""
    if footer.is_view(text):
        return True
    if "shortened by sift" not in text:
        return False
    import json

    try:
        strings = _strings(json.loads(text))
    except (ValueError, RecursionError):
        return False
    return 2 * sum([len(json.dumps(each)) for each in strings if footer.is_view(each)]) > len(text)


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for each in value for text in _strings(each)]
    return [value] if isinstance(value, str) else []


def _for_commands(commands: list[Command], options: Options, excluded: Sequence[str]) -> Options | None:
    """The options for the output of these commands, or None if it must pass untouched.

    `excluded` holds a command's first words, or glob patterns for all of them.
    """
    groups = with_wrapped(commands)
    commands = groups[0]
    if any(args[:1] == ["retrieve"] for group in groups for args in invocations(group)):
        return None
    if any(_is_excluded(command, excluded) for group in groups for command in group):
        return None
    if any("SIFT_OFF=1" in command.words for command in commands) or _ends_in_sift(commands):
        return None
    programs = [command.program for command in commands if command.program not in ("cd", "export", "")]
    options = options.replace(program=options.program or next(iter(programs), None))
    reads = _printed_files(commands)
    if not reads:
        return options
    alone = len(reads) == 1 and all(command.program in _READERS | {"cd", "git"} for command in commands)
    return options.replace(whole_if_fits=True, path=options.path or (reads[0] if alone else None))


def _printed_files(commands: list[Command]) -> list[str]:
    reads = []
    for at, command in enumerate(commands):
        pipeline = next(end for end in range(at, len(commands) + 1) if not _pipes(commands, end))
        rest = commands[at + 1 : pipeline + 1]
        if all(later.program in _READERS for later in rest) and not _writes_file((rest or [command])[-1]):
            reads += _files_read(command)
            reads += [
                file for group in with_wrapped([command])[1:] for each in group for file in _files_read(each)
            ]
    return reads


def _pipes(commands: list[Command], at: int) -> bool:
    return at < len(commands) - 1 and commands[at].then == "|"


def _ends_in_sift(commands: list[Command]) -> bool:
    """Whether sift has already judged everything that these commands print."""
    printing = [each for at, each in enumerate(commands) if not _pipes(commands, at) and each.program != "cd"]
    return bool(printing) and all(command.program == "sift" for command in printing)


def _is_excluded(command: Command, excluded: Sequence[str]) -> bool:
    text = " ".join([command.program, *command.argv[1:]])
    return any(fnmatchcase(text, pattern) or fnmatchcase(text, pattern + " *") for pattern in excluded)


def _writes_file(command: Command) -> bool:
    return any(operator in (">", ">>", "1>", "&>") for operator, _ in command.redirects)


def _files_read(command: Command) -> list[str]:
    operands = [word for word in command.argv[1:] if word[:1] not in "-+" and not word.isdigit()]
    if command.program == "git":
        return [word.partition(":")[2] for word in operands[1:] if operands[0] == "show" and ":" in word]
    if command.program not in _READERS:
        return []
    redirected = [target for operator, target in command.redirects if operator == "<"]
    return operands[command.program in _TAKES_SCRIPT :] + redirected
