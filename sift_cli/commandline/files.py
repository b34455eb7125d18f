"""The files that a command prints or changes, and how much of them."""

from __future__ import annotations

import os

from sift_cli.commandline.line import Command
from sift_cli.commandline.roles import READERS, edits_in_place, has_option, subcommand
from sift_cli.core.patterns import lazy

STDOUT = (">", ">>", ">|", "1>", "1>>", "&>", "&>>")
_SHOWN = ("/dev/stdout", "/dev/stderr", "/dev/tty")
_TAKES_SCRIPT = frozenset({"sed", "awk", "gawk", "perl"})
_VALUED = {
    "head": "-n -c", "tail": "-n -c", "nl": "-b -w -s -v -n", "awk": "-F -v", "gawk": "-F -v",
    "bat": "-r -l --line-range", "batcat": "-r -l --line-range",
}  # fmt: skip
_LINE_COUNT = lazy(r"(?:-n ?|--lines[ =]|-)(\d{1,9})(?: |$)")
_SED_RANGE = lazy(r"(\d{1,9})(?:,(\+?)(\d{1,9}))?p")
_PATCHED = lazy(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n]+)")


def files_printed(command: Command) -> list[str]:
    if command.program == "git":
        words = subcommand(command.argv)
        named = [word.partition(":")[2] for word in words[1:] if ":" in word]
        return named if words[:1] in (["show"], ["cat-file"]) else []
    if command.program not in READERS or edits_in_place(command.argv):
        return []
    return _file_operands(command) + [target for operator, target in command.redirects if operator == "<"]


def files_changed(command: Command) -> list[str]:
    """Those that the command names. Any program may change others."""
    written = [target for operator, target in command.redirects if operator in STDOUT]
    if command.program == "tee" or (command.argv and edits_in_place(command.argv)):
        written += _file_operands(command)
    return [file for file in written if not file.startswith("/dev/")]


def files_patched(patch: str) -> list[str]:
    """The files of a patch in the format of `apply_patch`."""
    return [name.strip() for name in _PATCHED.findall(patch)]


def _file_operands(command: Command) -> list[str]:
    program, words = command.program, command.argv
    gives_script = ("-e", "-f", "--expression") if program in _TAKES_SCRIPT else ()
    valued = (*_VALUED.get(program, "").split(), *gives_script)
    pairs = zip(words, words[1:], strict=False)
    operands = [word for before, word in pairs if word[:1] not in "-+" and before not in valued]
    starts_with_script = gives_script and not any(word in gives_script for word in words)
    return operands[1:] if starts_with_script else operands


def is_hidden(redirects: list[tuple[str, str]]) -> bool:
    """Whether stdout goes to a file. `2>&1 >FILE` shows stderr in its place."""
    for operator, target in redirects:
        if (operator, target) == ("2>&", "1"):
            return False
        if operator in STDOUT and target not in _SHOWN:
            return True
    return False


def picks_lines(argv: list[str]) -> bool:
    """Whether a reader prints only some lines."""
    program = os.path.basename(argv[0])
    return program in ("head", "tail", "awk", "gawk") or (
        program == "sed" and has_option(argv, "n", "--quiet")
    )


def most_lines(command: Command) -> int | None:
    """How many lines `head`, `tail` or `sed -n` lets through."""
    argv, files = command.argv, files_printed(command)
    if len(files) > 1 or any(map(is_pattern, files)):
        return None
    options = [word for word in argv[1:] if word not in files]
    if command.program in ("head", "tail"):
        count = _LINE_COUNT.fullmatch(" ".join(options))
        return int(count[1]) if count else None if options else 10
    if command.program != "sed" or not picks_lines(argv):
        return None
    script = ";".join(word for word in options if word[:1] != "-").replace(" ", "")
    ranges = [_SED_RANGE.fullmatch(part) for part in script.split(";") if part]
    if not ranges or not all(ranges):
        return None
    return sum(_length(*found.groups()) for found in ranges if found)


def _length(first: str, plus: str | None, last: str | None) -> int:
    return 1 + max(0, int(last or first) - (0 if plus else int(first)))


def is_pattern(word: str) -> bool:
    """Whether the shell may make something else of the word."""
    return any(sign in word for sign in "*?$`{")
