"""The files that a call reads and edits, as far as it names them."""

from __future__ import annotations

import os

from sift_cli.calls import tools
from sift_cli.calls.call import ToolCall
from sift_cli.commandline.files import files_changed, files_patched, files_printed
from sift_cli.commandline.roles import READERS
from sift_cli.commandline.tree import Part, tree_of

_PATH_ARGUMENTS = (
    "file_path filePath path absolute_path notebook_path target_file filename file paths".split()
)
_EDITOR_COMMANDS = ("create", "str_replace", "insert", "undo_edit")


def files_read(call: ToolCall) -> list[str]:
    """Those whose text is in the result. Each is joined to the call's folder, where the call gives one."""
    if tools.is_read_tool(call.tool, not call.foreign):
        return [] if is_edit(call) else named_files(call)
    shown = [
        part
        for part in _parts(call)
        if not [part, *part.readers][-1].hidden and all(each.program in READERS for each in part.readers)
    ]
    return [_joined(part, file) for part in shown if part.command for file in files_printed(part.command)]


def files_edited(call: ToolCall) -> list[str]:
    """By an editor tool, a patch, `sed -i`, `tee` or a redirect, whether or not it succeeded."""
    if call.script:
        texts = call.script.strings
    else:
        values = call.arguments.values() if isinstance(call.arguments, dict) else [call.arguments]
        texts = [value for value in values if isinstance(value, str)]
    patched = [file for text in texts if "*** Begin Patch" in text for file in files_patched(text)]
    if is_edit(call):
        return named_files(call) or patched
    parts = _parts(call)
    return patched + [
        _joined(part, file) for part in parts if part.command for file in files_changed(part.command)
    ]


def is_edit(call: ToolCall) -> bool:
    """Whether the tool's own job is to change a file."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    if call.script:
        return all(map(tools.is_editor, call.script.tools))
    if arguments.get("command") in ("view", *_EDITOR_COMMANDS):
        return arguments["command"] != "view" and bool(named_files(call))
    return tools.is_editor(call.tool) and (not call.foreign or "file" in tools.tool_words(call.tool))


def named_files(call: ToolCall) -> list[str]:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    named: object = next(filter(None, map(arguments.get, _PATH_ARGUMENTS)), [])
    return [path for path in (named if isinstance(named, list) else [named]) if isinstance(path, str)]


def _parts(call: ToolCall) -> list[Part]:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    folder = arguments.get("workdir") or arguments.get("cwd")
    return [
        part for line in call.commands for part in tree_of(line, folder if isinstance(folder, str) else "")[1]
    ]


def _joined(part: Part, file: str) -> str:
    return os.path.normpath(os.path.join(part.folder, file))
