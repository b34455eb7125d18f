"""`sift_checkpoint`: how the model records its goal, decisions and milestones."""

from __future__ import annotations

from collections.abc import Mapping

from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.work import brief
from sift_cli.core.errors import SiftError
from sift_cli.hosts import compact_commands

NAME = "sift_checkpoint"
DESCRIPTION = (
    "Save what you must still know after this conversation is compacted. Call it when the goal becomes "
    "clear or changes, when you make a decision that the code won't show, and when a piece of work is "
    "finished. The user's instructions, changed files, commits and test results are saved without it."
)
PARAMETERS = {
    "type": "object",
    "properties": {
        "goal": {"type": "string", "description": "What the whole task is for. Replaces the earlier goal."},
        "decision": {"type": "string", "description": "What you chose or ruled out, and why."},
        "next": {"type": "string", "description": "The next step. Replaces the earlier one."},
        "milestone": {
            "type": "boolean",
            "description": "A piece of work is finished: a good time to compact.",
        },
    },
}
ANNOTATIONS = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}


def record(recorder: Recorder, arguments: Mapping[str, object]) -> str:
    entries = []
    for kind in ("goal", "decision", "next"):
        given = arguments.get(kind) or []
        for text in given if isinstance(given, list) else [given]:
            if not isinstance(text, str):
                raise SiftError(f"{kind} must be text")
            entries += [[kind, text.strip()]] if text.strip() else []
    milestone = arguments.get("milestone") or False
    if not isinstance(milestone, bool):
        raise SiftError("milestone must be true or false")
    if not entries and not milestone:
        raise SiftError("nothing to record: give a goal, a decision, a next step or a milestone")
    recorder.entries += entries
    if milestone:
        decisions = [text for kind, text in entries if kind == "decision"]
        recorder.finish(": ".join(["checkpoint", *map(brief, decisions[-1:])]))
    return "Saved as a milestone." if milestone else "Saved."


def answer(arguments: Mapping[str, object], meta: Mapping[str, object]) -> str:
    """For the MCP server. A host may name the conversation in each call."""
    thread = meta.get("threadId")
    return compact_commands.perform(
        lambda recorder: record(recorder, arguments), str(thread) if thread else None, create=True
    )
