"""A call's arguments as text: all of them, one line about them, and what an edit wrote and removed."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Iterator

from sift_cli.calls import effects
from sift_cli.calls.call import ToolCall

_PATCH = "*** Begin Patch"
# How a call is run says nothing of what it did.
_INCIDENTAL = ("timeout", "yield", "max_output", "output_mode", "activeform", "replace_all")


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=_for_json)


def _for_json(value: object) -> str:
    """An SDK takes a picture as bytes."""
    return b64encode(value).decode() if isinstance(value, bytes) else repr(value)


def spelled_out(call: ToolCall) -> str:
    """Strings stay as they are, so that their lines can be found and quoted."""
    if not isinstance(call.arguments, dict):
        return "" if call.arguments is None else as_text(call.arguments)
    texts = {name: as_text(value) for name, value in call.arguments.items()}
    return "\n".join(
        f"{name}:\n{text}" if "\n" in text else f"{name}: {text}" for name, text in texts.items()
    )


def gist(call: ToolCall, edited: list[str]) -> str:
    """What tells this call from the tool's others."""
    if edited and (effects.is_edit(call) or _patches(call)):
        return " ".join(dict.fromkeys(edited))
    if call.commands or call.script:
        return "; ".join(call.commands) or spelled_out(call)
    if not isinstance(call.arguments, dict):
        return spelled_out(call)
    named = effects.named_files(call)
    rest = {
        str(name): as_text(value)
        for name, value in call.arguments.items()
        if value not in named and not str(name).lower().startswith(_INCIDENTAL)
    }
    # The short ones first, since the end is cut.
    return " ".join([*named, *sorted((f"{name}={text}" for name, text in rest.items()), key=len)])


def written(call: ToolCall) -> str:
    """The text that an edit left in its files. A patch keeps its marks; a shell line is all there."""
    if patches := _patches(call):
        lines = [line for patch in patches for line in patch.split("\n")]
        return "\n".join(line for line in lines if not line.startswith(("-", _PATCH, "*** End")))
    if not effects.is_edit(call):
        return "\n".join(call.commands)
    named = effects.named_files(call)
    new = [text for name, text in _strings(call.arguments) if not _is_old(name) and text not in named]
    return "\n".join(text for text in new if text != call.command)


def quoted(call: ToolCall) -> list[str]:
    """The lines by which an edit finds its place: those that it replaces, and those around them."""
    if patches := _patches(call):
        return [line[1:] for patch in patches for line in patch.split("\n") if line.startswith(("-", " "))]
    return [line for name, text in _strings(call.arguments) if _is_old(name) for line in text.split("\n")]


def has_anchors(call: ToolCall) -> bool:
    """Whether it edits by a tool or a patch. An agent that does so will quote the text again."""
    return effects.is_edit(call) or bool(_patches(call))


def _is_old(name: str) -> bool:
    return name.lower().startswith(("old", "search"))


def _patches(call: ToolCall) -> list[str]:
    texts = call.script.strings if call.script else [text for _, text in _strings(call.arguments)]
    return [text for text in texts if _PATCH in text]


def _strings(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _strings(each, str(key))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _strings(each, name)
