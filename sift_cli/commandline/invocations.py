"""Find sift's own invocations in a command line. In doubt, a command counts as one."""

from __future__ import annotations

from sift_cli.commandline.line import Command, expanded, from_argv, parse
from sift_cli.core.patterns import lazy

_NAMES = frozenset({"sift", "sift_cli", "-msift_cli", "sift-cli"})
_SUBSTITUTION = lazy(r"[$<>]\(|`")


def invocations(commands: list[Command], line: str = "") -> list[list[str]]:
    """The arguments of each sift that these commands start, also through `uv run` or inside `$(...)`.

    Words have lost the quotes inside a substitution, so give the commands' `line` where it is known.
    """
    commands = expanded(commands)
    texts = [word for command in commands for word in command.words if "sift" in word]
    texts = [text for text in texts if _SUBSTITUTION.search(text)]
    scripts = [part for text in texts + [line] * bool(texts) for part in _SUBSTITUTION.split(text)[1:]]
    scripts += [" ".join(command.argv[1:]) for command in commands if command.program == "eval"]
    commands += expanded([command for script in scripts if "sift" in script for command in parse(script)])
    return [
        command.argv[at + 1 :]
        for command in commands
        if command.program not in ("echo", "printf")
        for at, word in enumerate(command.argv)
        if word.rpartition("/")[2] in _NAMES
    ]


def wrapped(commands: list[Command], line: str = "") -> list[list[str]]:
    """Each argv that these commands may give to `sift run`."""
    return [argv for args in invocations(commands, line) if args[:1] == ["run"] for argv in _runs(args[1:])]


def with_wrapped(commands: list[Command], line: str = "", depth: int = 4) -> list[list[Command]]:
    """The commands, and then those inside each `sift run`, with their scripts expanded."""
    inside = wrapped(commands, line) if depth else []
    return [expanded(commands)] + [
        group for argv in inside for group in with_wrapped(from_argv(argv), depth=depth - 1)
    ]


def _runs(args: list[str]) -> list[list[str]]:
    """Where the command may start, if any option may or may not take a value."""
    reached, starts = {0}, []
    for at, word in enumerate(args):
        if at not in reached:
            continue
        if word.startswith("-") and word != "--":
            reached |= {at + 1, at + 2}
        else:
            starts.append(args[at + (word == "--") :])
    return [argv for argv in starts if argv and not argv[0].startswith("-")]
