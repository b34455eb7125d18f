"""The one policy for output that nobody asked to have shortened: `run`, hooks and requests."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.calls import tools
from sift_cli.calls.call import ToolCall, values_in
from sift_cli.commandline.launchers import is_interpreter
from sift_cli.commandline.line import Command, expanded, parse
from sift_cli.commandline.roles import READERS
from sift_cli.commandline.steps import is_echo, steps_of
from sift_cli.core import footer
from sift_cli.core.options import NOISE, NOTHING, Options
from sift_cli.core.origin import BY_PRODUCT, PRODUCT, UNKNOWN, Step
from sift_cli.core.patterns import lazy
from sift_cli.settings import Settings

# Kinds of result. The first two are never touched: one is excluded, switched off, for a program or from sift.
EXEMPT, RETRIEVAL = "exempt", "retrieval"
# A tool's own read or edit of a file, and instructions or an agent's report. They lose nothing.
READ, EDIT, MESSAGE = "read", "edit", "message"
OUTPUT = "output"

_SPARES = lazy(r"\bsift\W{0,5}_?retrieve\b|SIFT_OFF=1")
_CALL_CHARS = 300
_QUESTION_CHARS = 1000


def options_for(call: ToolCall, options: Options, settings: Settings) -> Options | None:
    """How to shorten a call's result, or None if it must pass untouched. Ask `passes_whole` too."""
    return described(call, options) if kind_of(call, settings) == OUTPUT else None


def kind_of(call: ToolCall, settings: Settings) -> str:
    """A shell's `cat` is OUTPUT too: `effects` tells which files any call reads or edits."""
    if call.continues == []:
        return EXEMPT  # it may be an excluded command's output
    kinds = [_own_kind(each, settings) for each in (call, *(call.continues or ()))]
    return next((kind for kind in (RETRIEVAL, EXEMPT, READ) if kind in kinds), kinds[0])


def _own_kind(call: ToolCall, settings: Settings) -> str:
    own, script = not call.foreign, call.script
    names = [call.tool, *(script.tools if script else ())]
    if any("".join(tools.tool_words(name)).endswith("siftretrieve") for name in names):
        return RETRIEVAL
    if call.for_program or any(map(settings.excludes_tool, names)):
        return EXEMPT
    if kind := _kind_of_lines(_lines(call) + call.typed, settings.words("exclude.commands")):
        return kind
    if call.is_shell:
        return OUTPUT
    from sift_cli.calls.effects import is_edit

    if is_edit(call):
        return EDIT
    if said := _SPARES.search(call.code):  # in a form that the script's reader doesn't know
        return EXEMPT if said[0] == "SIFT_OFF=1" else RETRIEVAL
    if any(tools.is_read_tool(name, own) for name in names[1:] or names) and not (script and script.shells):
        return READ
    words = tools.tool_words(call.tool)
    opaque = not script and not tools.SCRIPT_RUNNERS.isdisjoint(words)
    return MESSAGE if own and (opaque or not tools.MESSENGERS.isdisjoint(words)) else OUTPUT


def described(call: ToolCall, options: Options) -> Options:
    """The options with all that the call says about its result, whatever its kind."""
    steps = _later_steps([*call.continues, call]) if call.continues else _steps(call)
    speaking = [step for step in steps if not is_echo(step)]
    return options.replace(
        steps=steps,
        guessed_query=_guessed_query(call),
        path=options.path or (steps[0].path if len(steps) == 1 else None),
        program=options.program or _credited(call, speaking) or None,
        may_go=NOTHING if speaking and all(map(_reads_files, speaking)) else NOISE,
    )


def _credited(call: ToolCall, steps: list[Step]) -> str:
    """The program with most to save, for `sift stats`. That records no arguments, nor a script's name."""
    step = min(steps, key=lambda step: (step.role != BY_PRODUCT, step.role != UNKNOWN), default=None)
    if step is None:
        return call.tool
    calls = [call, *(call.continues or ())] if step.role == UNKNOWN else []
    lines = [line for each in calls for line in each.commands + each.typed]
    for command in (command for line in lines for command in expanded(parse(line))):
        if command.argv == step.argv and command.layers[1:] and is_interpreter(command.layers[-2][0]):
            return _program(command.layers[-2])
    return _program(step.argv)


def _reads_files(step: Step) -> bool:
    """Then not even the layout may change, since the reader may quote it in an edit."""
    return step.role == PRODUCT and bool(step.path or _program(step.argv) in READERS)


def _later_steps(calls: list[ToolCall]) -> list[Step]:
    """The output starts anywhere, so no step's border can be found: it counts as that which loses least."""
    steps = [step for call in calls for step in _steps(call)]
    steps += [step for call in calls for line in call.typed for step in steps_of(line)]
    steps = [step for step in steps if not is_echo(step)]
    roles = {step.role for step in steps}
    role = next((role for role in (PRODUCT, UNKNOWN) if role in roles), BY_PRODUCT)
    steps = [step for step in steps if step.role == role]
    return [Step(step.argv, role, path=step.path if len(steps) == 1 else None) for step in steps]


def _steps(call: ToolCall) -> list[Step]:
    if script := call.script:
        steps = [step for line in _lines(call) for step in steps_of(line)]
        complete = len(script.tools) == len(script.shells)
        if script.hides_commands:
            # Any of its strings may be a command. To take one for a product loses nothing.
            steps = [step for step in steps if step.role != UNKNOWN]
            complete = complete and {step.role for step in steps} == {PRODUCT}
        return steps if complete else [*steps, Step([call.tool])]
    if not call.is_shell and tools.is_read_tool(call.tool, not call.foreign):
        from sift_cli.calls.effects import named_files

        files = named_files(call)
        return [Step([call.tool], PRODUCT, path=files[0] if len(files) == 1 else None)]
    if call.command:
        return steps_of(call.command)
    is_product, type = tools.product_of(call.tool)
    return [Step([call.tool], PRODUCT, type=type)] if is_product else []


def _lines(call: ToolCall) -> list[str]:
    """All that may be a shell line."""
    return call.script.strings if call.script and call.script.hides_commands else call.commands


def _kind_of_lines(lines: list[str], excluded: Sequence[str]) -> str | None:
    """`excluded` holds a command's first words, or glob patterns for all of them."""
    if not excluded and not any("sift" in line.lower() for line in lines):
        return None
    from sift_cli.commandline.invocations import invocations, started

    parsed = [parse(line) for line in lines]
    if any(args[:1] == ["retrieve"] for commands in parsed for args in invocations(commands)):
        return RETRIEVAL
    commands = [command for each in parsed for command in started(each)]
    if any("SIFT_OFF=1" in command.words or _is_excluded(command, excluded) for command in commands):
        return EXEMPT
    return EXEMPT if parsed and all(map(_ends_in_sift, parsed)) else None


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


def _ends_in_sift(commands: list[Command]) -> bool:
    """Whether sift has already judged everything that these commands print."""
    printing = [each for each in commands if each.then != "|" and each.program != "cd"]
    return bool(printing) and all(
        "sift" in map(_program, each.layers) or _ends_in_sift(parse(each.script or "")) for each in printing
    )


def _is_excluded(command: Command, excluded: Sequence[str]) -> bool:
    from fnmatch import fnmatchcase

    texts = [" ".join([_program(argv), *argv[1:]]) for argv in command.layers] if excluded else []
    return any(
        fnmatchcase(text, each) or fnmatchcase(text, each + " *") for text in texts for each in excluded
    )


def _program(argv: Sequence[str]) -> str:
    return argv[0].rpartition("/")[2] if argv else ""
