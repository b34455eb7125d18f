"""A command's output inside a JSON object, as script tools and MCP servers return it."""

from __future__ import annotations

import json
from typing import NamedTuple

from sift_cli.calls.call import ToolCall
from sift_cli.core import envelope
from sift_cli.core.json_members import members

_OUTPUT_KEYS = ("output", "stdout", "aggregated_output", "text", "content", "result")
_STATUS_KEYS = ("exit_code", "exitCode", "returncode")
_LONGEST_REST = 600


class Wrapped(NamedTuple):
    head: str  # all but the output, as it was written
    output: str
    status: int | None


def unwrapped(text: str, call: ToolCall) -> Wrapped | None:
    before = envelope.head_of(text)
    inner = text[len(before) :].strip()
    if inner[:1] + inner[-1:] != "{}" or "\\n" not in inner:
        return None
    try:
        value = json.loads(inner)
    except (ValueError, RecursionError):
        return None
    key = next((key for key in _OUTPUT_KEYS if isinstance(value.get(key), str) and "\n" in value[key]), None)
    holders = [value, *(member for member in value.values() if isinstance(member, dict))]
    status = next(
        (each[name] for each in holders for name in _STATUS_KEYS if type(each.get(name)) is int), None
    )
    # Without a status, it may be JSON that a plain command printed.
    if key is None or (call.command and status is None):
        return None
    member = [member for member in members(inner, 0)[0] if member.key == key][-1]
    rest = f"{inner[: member.value_start]}[... the lines below]{inner[member.end :]}"
    return Wrapped(f"{before}{rest}\n", value[key], status) if len(rest) <= _LONGEST_REST else None
