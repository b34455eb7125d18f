"""What a shell line's one exit status says about each command in it."""

from __future__ import annotations

import os
from functools import reduce
from itertools import takewhile

from sift_cli.commandline.files import is_hidden
from sift_cli.commandline.launchers import folders_in, launched, lead_of
from sift_cli.commandline.line import Command, parse

_OPENERS = frozenset("{ if while until for case".split())
_CLOSERS = frozenset("} fi done esac".split())
_PREFIXES = _OPENERS | {"then", "else", "elif", "do", "time", "!"}
# When a line fails, these are not why.
_RELIABLE = frozenset(
    "cd pushd popd export unset set source . echo printf true : mkdir sleep tail tee cat".split()
)
_MAX_DEPTH = 20
_MAX_VARIABLES = 100


class Step:
    """A simple command, or a group of steps. `passed` is None unless the line's status proves it."""

    def __init__(self, command: Command | None = None, conditional: bool = False) -> None:
        self.command = command
        self.argv = command.argv if command else []
        self.steps: list[Step] = []
        self.conditional = conditional  # an `if`, a loop or a `!`: its status is not its last step's
        self.then = ""
        self.options: set[str] = set()  # the shell's, of `errexit` and `pipefail`
        self.own_shell = False  # it inherits none of them
        self.lead: list[str] = []  # the words before `argv`
        self.assignments: list[str] = []  # the variables that the line gives it
        self.readers: list[Step] = []  # the rest of its pipeline
        self.folder = ""
        self.background = False
        self.repeats = False  # it is a loop, or in one
        self.hidden = bool(command and is_hidden(command.redirects))  # its output goes to a file
        self.passed: bool | None = None
        self.suspect = False  # it may be why the line failed

    @property
    def program(self) -> str:
        return os.path.basename(self.argv[0]) if self.argv else ""


def judge(line: str, status: int | None, folder: str) -> list[Step]:
    """The line's simple commands, in order."""
    root = _group(line, 0)
    root.folder = folder
    steps = _simple_steps(root, set())
    deciders = _deciders(root, failed=bool(status)) if status is not None else []
    suspects = [step for step in deciders if step.argv and step.program not in _RELIABLE]
    for step in suspects if status else deciders:
        step.suspect = bool(status)
        step.passed = True if not status else False if len(suspects) == 1 else None
    return steps


def _group(line: str, depth: int) -> Step:
    stack = [Step()]
    for command in parse(line):
        prefixes = list(takewhile(_PREFIXES.__contains__, command.words))
        for opener in ["{"] * command.opens + [word for word in prefixes if word in _OPENERS]:
            if len(stack) < _MAX_DEPTH:
                stack[-1].steps.append(Step(conditional=opener != "{" or "!" in prefixes))
                stack.append(stack[-1].steps[-1])
                stack[-1].repeats = opener in ("for", "while", "until")
        closes = command.closes
        if command.words[0] in _CLOSERS and len(stack) > 1:
            closes += 1
            stack[-1].hidden = is_hidden(command.redirects)
        else:
            stack[-1].steps.append(_step(command, depth))
            stack[-1].steps[-1].conditional = "!" in prefixes
        del stack[max(1, len(stack) - closes) :]
        if stack[-1].steps:
            stack[-1].steps[-1].then = command.then
    return stack[0]


def _step(command: Command, depth: int) -> Step:
    inner = launched(command)
    if not inner.script or depth > 3:
        step = Step(inner)
    else:
        step = _group(inner.script, depth + 1)
        step.own_shell = True
        step.hidden = is_hidden(inner.redirects)
        _set_options(step.options, inner.argv[1 : inner.argv.index(inner.script)])
    step.lead = lead_of(command, inner)
    return step


def _set_options(options: set[str], words: list[str]) -> None:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word[:1] in ("-", "+") and not word.startswith("--"):
            names = ["errexit"] * ("e" in word) + [following] * word.endswith("o")
            (options.update if word[0] == "-" else options.difference_update)(names)


def _simple_steps(group: Step, options: set[str]) -> list[Step]:
    """Flatten the group, telling each step where and how it runs."""
    options = set(group.options if group.own_shell else options)
    folder, exported = group.folder, group.assignments
    found: list[Step] = []
    for chain in _split(group.steps, (";", "&", "")):
        for pipeline in _split(chain, ("&&", "||")):
            for at, step in enumerate(pipeline, 1):
                step.readers = pipeline[at : at + _MAX_DEPTH] + group.readers
        for step in chain:
            step.folder = reduce(resolved, folders_in(step.lead), folder)
            step.background = group.background or chain[-1].then == "&"
            step.repeats |= group.repeats
            step.hidden |= group.hidden
            step.assignments = exported + [word for word in step.lead if "=" in word]
            found += [step] if step.command else _simple_steps(step, options)
            step.options = set(options)
            if step.program == "set":
                _set_options(options, step.argv[1:])
            elif step.program == "export":
                exported = (exported + step.argv[1:])[-_MAX_VARIABLES:]
            elif step.program in ("cd", "pushd") and step.argv[1:]:
                folder = resolved(folder, step.argv[-1])
    return found


def resolved(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path.replace("\0", ""))))


def _split(steps: list[Step], operators: tuple[str, ...]) -> list[list[Step]]:
    parts: list[list[Step]] = [[]]
    for step in steps:
        parts[-1].append(step)
        if step.then in operators:
            parts.append([])
    return [part for part in parts if part]


def _deciders(step: Step, failed: bool) -> list[Step]:
    """The commands that must all have passed if `step` passed, and one of which failed if it failed."""
    if step.conditional or step.background:
        return []
    if step.command:
        return [step]
    chains = _split(step.steps, (";", "&", ""))
    if len(chains) > 1 and [last.argv for last in chains[-1]] in ([["exit"]], [["exit", "$?"]]):
        chains.pop()
    found = []
    for chain in chains:
        pipelines = _split(chain, ("&&", "||"))
        guarded = len(pipelines) > 1 and pipelines[-2][-1].then == "||" and _fails_the_line(chain[-1])
        if guarded:
            pipelines.pop()
        elif any(link.program == "exit" for link in chain):
            return []
        if guarded or chain is chains[-1]:
            deciding = _after_alternatives(pipelines, failed)
        else:
            deciding = pipelines if len(pipelines) == 1 and "errexit" in chain[0].options else []
        for pipeline in deciding:
            if not pipeline[0].conditional:
                members = pipeline if "pipefail" in pipeline[0].options else pipeline[-1:]
                found += [decider for member in members for decider in _deciders(member, failed)]
    return found


def _fails_the_line(step: Step) -> bool:
    if step.steps:
        return _fails_the_line(step.steps[-1]) and not step.conditional
    return step.program == "exit" and step.argv[1:] != ["0"]


def _after_alternatives(pipelines: list[list[Step]], failed: bool) -> list[list[Step]]:
    """In `a || b && c`, success proves only `c`, since `b` may not have run."""
    alternatives = [at + 1 for at, pipeline in enumerate(pipelines[:-1]) if pipeline[-1].then == "||"]
    return pipelines[alternatives[-1] + (not failed) :] if alternatives else pipelines
