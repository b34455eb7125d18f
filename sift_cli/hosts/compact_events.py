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

from sift_cli.conversation import store, transcript
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.rule import COMPACT
from sift_cli.conversation.work import brief
from sift_cli.core.errors import SiftError
from sift_cli.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Event, Host, Json, Tracker

IDLE_SECONDS = 3
_SUMMARY_FOCUS = (
    "Keep the user's instructions and limits in their own words, the decisions made and why, "
    "approaches that failed, and what remains to do. Be brief about finished work and about tool output."
)


def handle(host: Host, event: Event) -> Json | None:
    # A subagent's work counts, but its prompts, size and compactions are not the conversation's.
    if not event.session or (event.from_subagent and not event.call.tool):
        return None
    tracker = host.tracker()
    with store.Updating(event.session, event.cwd or os.getcwd()) as recorder:
        work = recorder.work
        work.host, work.active = host.name, time.time()
        if event.from_subagent:
            tracker.record(recorder, event)
            return None
        work.model = event.data.get("model") or work.model
        transcript.follow(recorder, event.transcript or work.transcript)
        transcript.catch_up(recorder, tracker.read)
        takes_notes = tracker.record(recorder, event)
        work.cwd = event.cwd or work.cwd
        return _reply(recorder, tracker, event, takes_notes)


def _reply(recorder: Recorder, tracker: Tracker, event: Event, takes_notes: bool) -> Json | None:
    work = recorder.work
    if event.name in ("settled", "idle", "Stop"):
        return _turn_ended(recorder, tracker, event)
    if event.name in ("command", "checkpoint"):
        return {"text": _answer(recorder, event)}
    if event.name == "refused":
        work.asked, work.trouble = "", brief(event.data["reason"])
    if takes_notes and work.notes_due:
        from sift_cli.conversation.notes import notes

        context, work.notes_due = notes(recorder), False
    else:
        starts = event.name == "SessionStart" and event.data.get("source") == "startup"
        context = tracker.greeting if starts else ""
    return event.answer(additionalContext=context) if context else None


def _turn_ended(recorder: Recorder, tracker: Tracker, event: Event) -> Json | None:
    work, settings = recorder.work, Settings()
    if event.name == "idle" and (event.data["turn"] != work.turn or work.asked):
        return None
    _take_sizes(recorder, event.data)
    if not (event.name == "settled" and tracker.settles_after_stop):
        recorder.look_around()
    action, reason = work.decision(settings)
    if action != COMPACT or not settings.flag("compact.hooks", True):  # off where the proxy compacts
        return None
    if event.name == "idle":
        work.asked = reason
        return {"instructions": _SUMMARY_FOCUS}
    idle = settings.number("compact.idle")
    idle = IDLE_SECONDS if idle is None else idle
    if tracker.compact_later:
        work.trouble = tracker.compact_later(work.session, work.turn, idle)
    return {"wait_ms": idle * 1000, "turn": work.turn} if event.name == "settled" else None


def _take_sizes(recorder: Recorder, told: Json) -> None:
    work = recorder.work
    work.window = told.get("window") or work.window
    work.host_line = told.get("host_line") or work.host_line
    if told.get("tokens") and (work.size is None or not work.transcript):
        recorder.request(f"turn {work.turn}", told["tokens"])
    work.size = told.get("tokens") or work.size  # the transcript may lag


def _answer(recorder: Recorder, event: Event) -> str:
    from sift_cli.hosts import checkpoint_tool
    from sift_cli.hosts.compact_commands import ACTIONS

    try:
        if event.name == "checkpoint":
            return checkpoint_tool.record(recorder, event.data["arguments"])
        action = ACTIONS.get(event.data.get("args", "").strip() or "status")
        return action(recorder) if action else f"Usage: /sift {' | '.join(ACTIONS)}"
    except SiftError as error:
        return f"sift: {error}"
