"""What `sift compact` and the slash command do."""

from __future__ import annotations

import os
from collections.abc import Callable

from sift_cli.conversation import store, transcript
from sift_cli.conversation.notes import notes
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.report import conversation_report, describe_lines
from sift_cli.conversation.rule import NOTHING, lines_for
from sift_cli.core.errors import SiftError
from sift_cli.hosts import host_named, hosts_around
from sift_cli.settings import Settings

Action = Callable[[Recorder], str]

_NONE_HERE = "no conversation is recorded in this folder; `sift install HOST --compact` starts recording"


def current_session() -> str | None:
    """The newest conversation here. In an agent's own shell, that agent's, though another is newer."""
    newest = store.newest_in(os.getcwd())
    for host in hosts_around():
        session = os.environ.get(host.session_variable)
        own = store.load(session) if session else None
        if own and (not newest or own.folder == newest.folder):
            return own.session
    return newest.session if newest else None


def perform(action: Action, session: str | None, create: bool = False) -> str:
    if os.name != "posix":
        raise SiftError("compaction works on Linux and macOS only")
    if session is None:
        session = current_session()
        if session is None:
            raise SiftError(_NONE_HERE)
    elif not (create and session) and store.load(session) is None:
        raise SiftError(f"no conversation is recorded as {session!r}")
    with store.Updating(session, os.getcwd()) as recorder:
        if recorder.work.host:
            transcript.catch_up(recorder, host_named(recorder.work.host).tracker().read)
        return action(recorder)


def status(recorder: Recorder) -> str:
    recorder.look_around()
    work, settings = recorder.work, Settings()
    size = "unknown" if work.size is None else f"{work.size:,} tokens"
    rows = [
        f"Conversation  {work.session}" + (f" ({work.host})" if work.host else ""),
        describe_lines(lines_for(work.window, settings)),
        f"Size now      {size}" + (f", in a window of {work.window:,}" if work.window else ""),
        "Decision      {}: {}".format(*work.decision(settings)),
    ]
    if work.trouble:
        rows.append(f"Last attempt  failed: {work.trouble}")
    return "\n".join(rows)


def status_without_conversation() -> str:
    lines = describe_lines(lines_for(None, Settings()))
    return f"{lines}\nSize now      unknown\nDecision      {NOTHING}: {_NONE_HERE}"


def pause(recorder: Recorder) -> str:
    recorder.work.paused = True
    return f"Paused {recorder.work.session}. The host still compacts by itself, and notes are still kept."


def resume(recorder: Recorder) -> str:
    recorder.work.paused = False
    return f"Resumed {recorder.work.session}."


def report(recorder: Recorder) -> str:
    work = recorder.work
    return conversation_report(work, store.journal(work.session) + recorder.entries, Settings())


ACTIONS: dict[str, Action] = {
    "status": status,
    "notes": notes,
    "report": report,
    "pause": pause,
    "resume": resume,
}
