"""Find all that a line may start, and sift's own invocations among it. In doubt, a command counts."""

from __future__ import annotations

from sift_cli.commandline.launchers import commands_of_run
from sift_cli.commandline.line import Command, from_argv, parse
from sift_cli.core.patterns import lazy

_NAMES = frozenset({"sift", "sift_cli", "-msift_cli", "sift-cli"})
_SUBSTITUTION = lazy(r"[$<>]\(|`")
_MAX_DEPTH = 4
_MOST_READINGS = 12


def started(commands: list[Command], depth: int = _MAX_DEPTH) -> list[Command]:
    """The commands, and those that they give to `sh -c`, `eval` or `sift run`. Each has its `layers`."""
    found = list(commands)
    for command in commands if depth else []:
        # The layers follow one reading of the options of `sift run`. These are the others.
        readings = [argv for args in _own_arguments(command) for argv in _run_by(args)[-_MOST_READINGS:]]
        others = [from_argv(argv)[0] for argv in readings if argv not in command.layers]
        scripts = {_script(each) for each in (command, *others)}
        found += others + started([inner for script in sorted(scripts) for inner in parse(script)], depth - 1)
    return found


def _script(command: Command) -> str:
    return " ".join(command.argv[1:]) if command.program == "eval" else command.script or ""


def invocations(commands: list[Command], line: str = "") -> list[list[str]]:
    """The arguments of each sift that these commands start, also through `uv run` or inside `$(...)`.

    Words have lost the quotes inside a substitution, so give the commands' `line` where it is known.
    """
    commands = started(commands)
    texts = [
        word for each in commands for word in each.words if "sift" in word and _SUBSTITUTION.search(word)
    ]
    scripts = [part for text in [*texts, line] for part in _SUBSTITUTION.split(text)[1:]] if texts else []
    commands += started([command for script in scripts if "sift" in script for command in parse(script)])
    return [args for command in commands for args in _own_arguments(command)]


def wrapped(commands: list[Command], line: str = "") -> list[list[str]]:
    """Each argv that these commands may give to `sift run`."""
    return [argv for args in invocations(commands, line) for argv in _run_by(args)]


def _own_arguments(command: Command) -> list[list[str]]:
    if command.program in ("echo", "printf") and "sift" not in command.lead:
        return []
    words = command.layers[0]
    return [words[at + 1 :] for at, word in enumerate(words) if word.rpartition("/")[2] in _NAMES][
        :_MAX_DEPTH
    ]


def _run_by(args: list[str]) -> list[list[str]]:
    return commands_of_run(args[1:]) if args[:1] == ["run"] else []
