"""A shell line as a tree of parts, each of which knows where and how it runs."""

from __future__ import annotations

import os
from functools import reduce
from itertools import takewhile

from sift_cli.commandline.files import is_hidden
from sift_cli.commandline.launchers import folders_in
from sift_cli.commandline.line import Command, parse

_OPENERS = frozenset("{ if while until for case".split())
_CLOSERS = frozenset("} fi done esac".split())
_PREFIXES = _OPENERS | {"then", "else", "elif", "do", "time", "!"}
_MAX_DEPTH = 20
_MAX_PATH = 4096
_MAX_VARIABLES = 100


class Part:
    """A simple command, or a group of parts. `passed` is None unless the line's status proves it."""

    def __init__(self, command: Command | None = None, conditional: bool = False) -> None:
        self.command = command
        self.argv = command.argv if command else []
        self.parts: list[Part] = []
        self.conditional = conditional  # an `if`, a loop or a `!`: its status is not its last part's
        self.then = ""
        self.options: set[str] = set()  # the shell's, of `errexit` and `pipefail`
        self.own_shell = False  # it inherits none of them
        self.lead: list[str] = []  # the words before `argv`
        self.assignments: list[str] = []  # the variables that the line gives it
        self.readers: list[Part] = []  # the rest of its pipeline
        self.folder = ""
        self.background = False
        self.repeats = False  # it is a loop, or in one
        self.hidden = bool(command and is_hidden(command.redirects))  # its output goes to a file
        self.passed: bool | None = None
        self.suspect = False  # it may be why the line failed

    @property
    def program(self) -> str:
        return os.path.basename(self.argv[0]) if self.argv else ""


def tree_of(line: str, folder: str = "") -> tuple[Part, list[Part]]:
    """The whole line, and its simple commands in order."""
    root = _group(line, 0)
    root.folder = folder
    return root, _simple_parts(root, set())


def _group(line: str, depth: int) -> Part:
    stack = [Part()]
    for command in parse(line):
        prefixes = list(takewhile(_PREFIXES.__contains__, command.words))
        for opener in ["{"] * command.opens + [word for word in prefixes if word in _OPENERS]:
            if len(stack) < _MAX_DEPTH:
                stack[-1].parts.append(Part(conditional=opener != "{" or "!" in prefixes))
                stack.append(stack[-1].parts[-1])
                stack[-1].repeats = opener in ("for", "while", "until")
        closes = command.closes
        if command.words[0] in _CLOSERS and len(stack) > 1:
            closes += 1
            stack[-1].hidden = is_hidden(command.redirects)
        else:
            stack[-1].parts.append(_part(command, depth))
            stack[-1].parts[-1].conditional = "!" in prefixes
        del stack[max(1, len(stack) - closes) :]
        if stack[-1].parts:
            stack[-1].parts[-1].then = command.then
    return stack[0]


def _part(command: Command, depth: int) -> Part:
    if not command.script or depth > 3:
        part = Part(command)
    else:
        part = _group(command.script, depth + 1)
        part.own_shell = True
        part.hidden = is_hidden(command.redirects)
        _set_options(part.options, command.argv[1 : command.argv.index(command.script)])
    part.lead = command.lead
    return part


def _set_options(options: set[str], words: list[str]) -> None:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word[:1] in ("-", "+") and not word.startswith("--"):
            names = [name for letter, name in (("e", "errexit"), ("o", following)) if letter in word]
            (options.update if word[0] == "-" else options.difference_update)(names)


def _simple_parts(group: Part, options: set[str]) -> list[Part]:
    """Flatten the group, telling each part where and how it runs."""
    options = set(group.options if group.own_shell else options)
    folder, exported = group.folder, group.assignments
    found: list[Part] = []
    for chain in split(group.parts, (";", "&", "")):
        for pipeline in split(chain, ("&&", "||")):
            for at, part in enumerate(pipeline, 1):
                part.readers = pipeline[at : at + _MAX_DEPTH] + group.readers
        for part in chain:
            part.folder = reduce(resolved, folders_in(part.lead), folder)
            part.background = group.background or chain[-1].then == "&"
            part.repeats |= group.repeats
            part.hidden |= group.hidden
            part.assignments = exported + [word for word in part.lead if "=" in word]
            found += [part] if part.command else _simple_parts(part, options)
            part.options = set(options)
            if part.program == "set":
                _set_options(options, part.argv[1:])
            elif part.program == "export":
                exported = (exported + part.argv[1:])[-_MAX_VARIABLES:]
            elif part.program in ("cd", "pushd") and part.argv[1:]:
                folder = resolved(folder, part.argv[-1])[-_MAX_PATH:]
    return found


def resolved(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path.replace("\0", ""))))


def split(parts: list[Part], operators: tuple[str, ...]) -> list[list[Part]]:
    runs: list[list[Part]] = [[]]
    for part in parts:
        runs[-1].append(part)
        if part.then in operators:
            runs.append([])
    return [run for run in runs if run]
