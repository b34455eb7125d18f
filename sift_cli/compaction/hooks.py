"""`sift hook HOST --events`: record one event, and answer it.

Besides the host's own events, sift's scripts send these:

    settled     a turn has ended; the reply has the time to wait, if the rule says to compact
    idle        that time has passed; the reply has the instructions for the summary, if it still does
    refused     the host didn't compact
    command     the user's slash command
    checkpoint  the model's tool call
"""

from __future__ import annotations

import os
import time

from sift_cli.compaction.hosts import host_module
from sift_cli.conversation import store, transcript
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.rule import COMPACT
from sift_cli.conversation.work import brief
from sift_cli.core.errors import SiftError
from sift_cli.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.conversation.work import Json

IDLE_SECONDS = 3
_SUMMARY_FOCUS = (
    "Keep the user's instructions and limits in their own words, the decisions made and why, "
    "approaches that failed, and what remains to do. Be brief about finished work and about tool output."
)
# Codex leaves MCP tools out of the first request.
_TOOL_HINT = "Record the goal, decisions and finished milestones with the tool mcp__sift__sift_checkpoint."


def handle(host: str, event: Json) -> Json | None:
    name, session = event["hook_event_name"], event["session_id"]
    # A subagent's work counts, but its prompts, size and compactions are not the conversation's.
    subagent = bool(event.get("agent_id"))
    if subagent and not name.startswith("PostToolUse"):
        return None
    with store.Updating(session, event.get("cwd") or os.getcwd()) as recorder:
        work, module = recorder.work, host_module(host)
        work.host, work.active = host, time.time()
        if subagent:
            module.on_event(recorder, event)
            return None
        work.model = event.get("model") or work.model
        transcript.follow(recorder, event.get("transcript_path") or work.transcript)
        transcript.catch_up(recorder, module.read)
        takes_notes = module.on_event(recorder, event)
        work.cwd = event.get("cwd") or work.cwd
        if name in ("settled", "idle", "Stop"):
            return _turn_ended(recorder, event)
        if name in ("command", "checkpoint"):
            return {"text": _answer(recorder, event)}
        if name == "refused":
            work.asked, work.trouble = "", brief(event["reason"])
        context = ""
        if takes_notes and work.notes_due:
            from sift_cli.conversation.notes import notes

            context, work.notes_due = notes(recorder), False
        elif host == "codex" and name == "SessionStart" and event.get("source") == "startup":
            context = _TOOL_HINT
        return (
            {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}} if context else None
        )


def _turn_ended(recorder: Recorder, event: Json) -> Json | None:
    work, name, settings = recorder.work, event["hook_event_name"], Settings()
    if name == "idle" and (event["turn"] != work.turn or work.asked):
        return None
    work.window = event.get("window") or work.window
    work.host_line = event.get("host_line") or work.host_line
    if event.get("tokens") and (work.size is None or not work.transcript):
        recorder.request(f"turn {work.turn}", event["tokens"])
    work.size = event.get("tokens") or work.size  # the transcript may lag
    if name != "settled" or work.host != "claude-code":  # there, Stop has just looked
        recorder.look_around()
    action, reason = work.decision(settings)
    if action != COMPACT:
        return None
    if name == "idle":
        work.asked = reason
        return {"instructions": _SUMMARY_FOCUS}
    idle = settings.number("compact.idle")
    idle = IDLE_SECONDS if idle is None else idle
    if work.host == "codex":
        from sift_cli.compaction.hosts import codex_server

        work.trouble = codex_server.start(work.session, work.turn, idle)
    return {"wait_ms": idle * 1000, "turn": work.turn} if name == "settled" else None


def _answer(recorder: Recorder, event: Json) -> str:
    from sift_cli.compaction import actions, checkpoint_tool

    try:
        if event["hook_event_name"] == "checkpoint":
            return checkpoint_tool.record(recorder, event["arguments"])
        action = actions.ACTIONS.get(event.get("args", "").strip() or "status")
        return action(recorder) if action else f"Usage: /sift {' | '.join(actions.ACTIONS)}"
    except SiftError as error:
        return f"sift: {error}"
