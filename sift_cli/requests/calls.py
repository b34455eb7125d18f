"""What a tool call says about its result: whether to shorten it, and what to look for."""

from __future__ import annotations

import json
from typing import Any

from sift_cli.calls.policy import cautious, is_read_tool, is_view
from sift_cli.commandline import line
from sift_cli.core.options import Options
from sift_cli.engine import retrieve_tool
from sift_cli.requests.shapes import Call, Result, user_texts
from sift_cli.settings import Settings

_LONGEST_ANSWER = retrieve_tool.PAGE_BYTES + 200
_CALL_CHARS = 300
_QUESTION_CHARS = 1000


def options_for(result: Result, options: Options, settings: Settings) -> Options | None:
    """The cautious policy's options for a result, or None if it must stay as it is."""
    call = result.call
    if (
        call.for_program
        or is_read_tool(call.name)
        or settings.excludes_tool(call.name)
        or is_view(result.text)
    ):
        return None
    if result.call_on_server:
        # The call isn't in the body, and may have been a read or a retrieval.
        return options.replace(whole_if_fits=True) if len(result.text) > _LONGEST_ANSWER else None
    arguments = _parsed(call)
    if isinstance(arguments, str) and retrieve_tool.NAME in arguments:
        return None  # a script that calls the tool
    commands = _commands(arguments)
    if not (commands and isinstance(arguments, dict)):
        options = options.replace(command=call.name or None)  # what `sift stats` lists it under
    return cautious(commands, options, settings.words("exclude.commands"))


def query_for(call: Call) -> str:
    question = "\n".join(user_texts(call.question))
    if len(question) > _QUESTION_CHARS:  # the request stands before or after what was pasted
        question = f"{question[: _QUESTION_CHARS // 2]}\n{question[-_QUESTION_CHARS // 2 :]}"
    return f"{question}\n{' '.join(_values(_parsed(call)))[:_CALL_CHARS]}".strip()


def _parsed(call: Call) -> Any:
    if isinstance(call.arguments, str):
        try:
            return json.loads(call.arguments)
        except (ValueError, RecursionError):
            pass  # a custom tool's free text
    return call.arguments


def _commands(arguments: object) -> list[line.Command]:
    if not isinstance(arguments, dict):
        return line.parse(arguments) if isinstance(arguments, str) else []
    command = arguments.get("command") or arguments.get("cmd") or arguments.get("script")
    if isinstance(command, list):
        return line.from_argv([str(word) for word in command])
    return line.parse("\n".join(_values(command or arguments.get("commands"))))


def _values(arguments: object) -> list[str]:
    """The strings and whole numbers in some arguments. Their names say little about the task."""
    if isinstance(arguments, dict):
        arguments = [value for name, value in arguments.items() if "timeout" not in str(name)]
    if isinstance(arguments, list | tuple):
        return [text for value in arguments for text in _values(value)]
    return [str(arguments)] if type(arguments) in (str, int) else []
