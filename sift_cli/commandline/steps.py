"""A shell line as the core wants it: one Step for each pipeline that may print."""

from __future__ import annotations

from sift_cli.commandline import files
from sift_cli.commandline.line import Command
from sift_cli.commandline.programs import SILENT
from sift_cli.commandline.roles import READERS, SEARCHERS, has_option, role_of_command, type_printed
from sift_cli.commandline.tree import Part, tree_of
from sift_cli.core.origin import BY_PRODUCT, PRODUCT, UNKNOWN, Step
from sift_cli.core.patterns import lazy

# They print what they are given, or some of its lines, as they are.
_RELAYS = frozenset("cat tee less more head tail sift".split())
_ONE_LINE = lazy(r"(?:[^$`\\\n]|\$\?)*+")
_ESCAPE = lazy(r"\\[nt\\]")
_ESCAPES = {r"\n": "\n", r"\t": "\t", "\\\\": "\\"}


def steps_of(line: str) -> list[Step]:
    """In the order in which they print. Any of them may not have run, or have printed nothing."""
    steps = [
        step
        for first, readers, repeats in _pipelines(tree_of(line)[1])
        for step in _by_file(first, readers) or [_step(first, readers, repeats)]
    ]
    if all(map(is_echo, steps)):
        for step in steps:
            step.role = (
                UNKNOWN  # beside other commands they are headings; alone, a script that may print anything
            )
    return steps


def is_echo(step: Step) -> bool:
    return step.argv[0] in ("echo", "printf")


def _pipelines(parts: list[Part]) -> list[tuple[Command, list[Command], bool]]:
    """For each pipeline that prints: its first command, the others, and whether it is in a loop."""
    piped = {reader for part in parts for reader in part.readers}
    found = []
    for part in parts:
        commands = [each.command for each in (part, *part.readers) if each.command]
        if part in piped or len(commands) <= len(part.readers):
            continue  # where a group reads the pipe, its own commands print
        last = [part, *part.readers][-1]
        if not last.hidden and role_of_command(last.argv) != SILENT and role_of_command(part.argv) != SILENT:
            found.append((commands[0], commands[1:], part.repeats))
    return found


def _by_file(first: Command, readers: list[Command]) -> list[Step]:
    """`cat a.py b.py` is two steps, so that each file's name can tell what it holds."""
    paths = files.files_printed(first) if first.program == "cat" and not readers else []
    if len(paths) < 2 or any(map(files.is_pattern, paths)):
        return []
    return [Step(first.argv, PRODUCT, path=path) for path in paths]


def _step(first: Command, readers: list[Command], repeats: bool) -> Step:
    step = _alone(first)
    for reader in readers:
        step = _piped(step, reader)
    if repeats:
        step.text = step.most_lines = None
    return step


def _alone(command: Command) -> Step:
    step = Step(command.argv, role_of_command(command.argv))
    if step.role != PRODUCT:
        return step
    printed = files.files_printed(command)
    if command.program in READERS and not printed:
        step.role = UNKNOWN  # it prints its input, or text of its own making
    if len(printed) == 1 and not files.is_pattern(printed[0]):
        step.path = printed[0]
    step.type = type_printed(command.argv)
    step.narrowed = files.picks_lines(command.argv)
    step.most_lines = files.most_lines(command)
    step.text = _literal_text(command)
    if command.program == "echo" and step.text is None and _ONE_LINE.fullmatch(" ".join(command.argv[1:])):
        step.most_lines = 1
    return step


def _piped(step: Step, reader: Command) -> Step:
    """The step, once its output has gone through `reader`."""
    program, argv = reader.program, reader.argv
    step.text = None
    if program in _RELAYS or (program == "sed" and files.most_lines(reader)):
        step.narrowed |= files.picks_lines(argv)
        step.most_lines = min(filter(None, (step.most_lines, files.most_lines(reader))), default=None)
        return step
    if program in SEARCHERS:
        step.narrowed = True
        step.of_log |= step.role == BY_PRODUCT
        if step.role != BY_PRODUCT or not has_option(argv, "v", "--invert-match"):
            step.role = PRODUCT  # whatever matches was asked for, passing tests too
        step.type = step.type if step.type in ("listing", "search") and len(argv) == 2 else None
        step.path = step.most_lines = None
        return step
    if program == "sort" and step.type == "listing":
        return step
    if program in READERS and not files.picks_lines(argv):  # as in `| nl` or `| sed s/a/b/`
        step.type = None
        return step
    role = role_of_command(argv)
    if role != PRODUCT:
        return Step(argv, role)
    narrowed = step.narrowed or program in READERS or program in ("jq", "yq")
    return Step(step.argv, role, narrowed=narrowed, of_log=step.of_log or step.role == BY_PRODUCT)


def _literal_text(command: Command) -> str | None:
    """All that an `echo` or a `printf` prints, unless the shell fills something in."""
    words = command.argv[1:]
    if command.program not in ("echo", "printf") or any(map(_is_expanded, words)):
        return None
    if command.program == "printf":
        return _printf(words)
    options = words.pop(0) if words[:1] in (["-n"], ["-e"], ["-ne"], ["-en"]) else ""
    text = " ".join(words) + ("" if "n" in options else "\n")
    if "\\" not in text:
        return text
    return _unescaped(text) if "e" in options else None  # without it, shells differ


def _is_expanded(word: str) -> bool:
    return (
        "$" in word or "`" in word or (files.is_pattern(word) and " " not in word and bool(word.strip("*")))
    )


def _printf(words: list[str]) -> str | None:
    form, *values = words[1:] if words[:1] == ["--"] and words[1:] else words or [""]
    pieces = (_unescaped(form) or "%").split("%s")
    if any("%" in piece for piece in pieces):
        return None
    if len(pieces) == 2:
        return "".join(value.join(pieces) for value in values or [""])
    return pieces[0] if len(pieces) == 1 else None


def _unescaped(text: str) -> str | None:
    if "\\" in _ESCAPE.sub("", text):
        return None
    return _ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)
