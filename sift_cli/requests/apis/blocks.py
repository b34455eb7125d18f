"""Content as Anthropic and OpenAI both write it: a string, or a list of blocks that each have a type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sift_cli.conversation.history import History, Place
from sift_cli.requests.apis.base import Json, as_text, field, items, lifetime, string

TEXTS = ("text", "input_text", "output_text")
# Gateways take Anthropic's mark in OpenAI's formats.
_MARKS = ("cache_control", "prompt_cache_breakpoint")
# Those that a user's message can hold too.
_RESULT_ATTACHMENTS = ("image", "document", "search_result", "image_url", "input_image", "input_file")


def has_typed_messages(body: Json) -> bool:
    messages = body.get("messages")
    if not isinstance(messages, (list, tuple)):
        return False
    if messages and not any(field(message, "role") for message in messages):
        return False
    if any(field(block, "type") for message in messages for block in items(message, "content")):
        return True
    return not any(items(message, "content") for message in messages)


def read_mark(node: object, history: History) -> None:
    """Only messages and their blocks count: a call's arguments may use the same words."""
    if not isinstance(node, dict):
        return
    for name in _MARKS:
        if (mark := node.get(name)) is not None:
            history.add_breakpoint({name: mark})
            history.cache_seconds = lifetime(field(mark, "ttl")) or history.cache_seconds


def read_block(block: object, history: History) -> None:
    """A text or an attachment."""
    message, kind = history.messages[-1], string(block, "type")
    if kind in TEXTS:
        message.texts.append(string(block, "text"))
    elif kind and message.role == "user":
        message.attachments.append(_unmarked(block))


def read_content(entry: object, history: History) -> None:
    if text := string(entry, "content"):
        history.messages[-1].texts.append(text)
    for block in items(entry, "content"):
        read_block(block, history)
        read_mark(block, history)


def read_result(
    node: object, place: Place, key: str, call_id: str, history: History, failed: bool = False
) -> None:
    """The texts and attachments under `key`."""
    content = field(node, key)
    texts: list[tuple[str, Place | None]] = [(content, (*place, key))] if isinstance(content, str) else []
    for index, block in enumerate(items(node, key)):
        kind = string(block, "type")
        read_mark(block, history)
        if kind in TEXTS and isinstance(text := field(block, "text"), str):
            texts.append((text, (*place, key, index, "text") if isinstance(block, dict) else None))
        elif kind in _RESULT_ATTACHMENTS:
            history.messages[-1].result_attachments.append(_unmarked(block))
        elif kind:
            texts.append((as_text(_unmarked(block)), None))
    # An SDK's object is the provider's own result, of a tool that it ran.
    ours = isinstance(node, dict)
    tool, for_program = string(node, "name"), has_program_caller(node)
    for text, where in texts or [("", None)]:
        history.add_result(call_id, text, failed, where if ours else None, tool=tool, for_program=for_program)


def has_program_caller(node: object) -> bool:
    caller = field(node, "caller")
    return caller is not None and field(caller, "type") not in (None, "direct")


def user_message(parts: Sequence[Any], breakpoint: Json | None, text_type: str) -> Json:
    blocks = [{"type": text_type, "text": part} if isinstance(part, str) else part for part in parts]
    if breakpoint and isinstance(blocks[-1], dict):
        blocks[-1] = blocks[-1] | breakpoint
    return {"role": "user", "content": blocks}


def _unmarked(block: object) -> object:
    if isinstance(block, dict):
        return {name: value for name, value in block.items() if name not in _MARKS}
    return block
