"""The cautious policy for output that nobody asked to have shortened: `run`, hooks and requests."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from sift_cli.core.options import Options
from sift_cli.shell.line import Command, expanded

_READERS = frozenset("cat head tail sed nl bat batcat less more awk tac".split())
_TAKES_SCRIPT = frozenset({"sed", "awk"})


def cautious(commands: list[Command], options: Options, excluded: Sequence[str] = ()) -> Options | None:
    """The options for the output of these commands, or None if it must pass untouched.

    `excluded` holds a command's first words, or glob patterns for all of them.
    """
    commands = expanded(commands)
    if any(_retrieves(command) or _is_excluded(command, excluded) for command in commands):
        return None
    if any("SIFT_OFF=1" in command.words for command in commands) or _ends_in_sift(commands):
        return None
    programs = [command.program for command in commands if command.program not in ("cd", "export", "")]
    options = options.replace(command=options.command or next(iter(programs), None))
    reads = []
    for at, command in enumerate(commands):
        pipeline = next(end for end in range(at, len(commands) + 1) if not _pipes(commands, end))
        rest = commands[at + 1 : pipeline + 1]
        if all(later.program in _READERS for later in rest) and not _writes_file((rest or [command])[-1]):
            reads += _files_read(command)
    if not reads:
        return options
    alone = len(reads) == 1 and all(command.program in _READERS | {"cd", "git"} for command in commands)
    return options.replace(whole_if_fits=True, path=options.path or (reads[0] if alone else None))


def _pipes(commands: list[Command], at: int) -> bool:
    return at < len(commands) - 1 and commands[at].then == "|"


def _retrieves(command: Command) -> bool:
    names = [word.rpartition("/")[2] for word in command.argv]
    return any(
        name in ("sift", "sift_cli") and names[at + 1 : at + 2] == ["retrieve"]
        for at, name in enumerate(names)
    )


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
