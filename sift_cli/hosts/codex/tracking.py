"""Codex. Only its transcript has exit statuses, so hooks mostly say when to read it."""

from __future__ import annotations

import json

from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.transcript import count, text_of
from sift_cli.conversation.work import brief
from sift_cli.core.patterns import lazy
from sift_cli.hosts.codex import app_server
from sift_cli.hosts.host import Event, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift_cli.hosts.host import Json

# Codex leaves MCP tools out of the first request.
_GREETING = "Record the goal, decisions and finished milestones with the tool mcp__sift__sift_checkpoint."
_PATCHED = lazy(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)")
_EXIT = lazy(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,3})$")
_RUNNING = lazy(r"(?m)^Process running with session ID (\d+)$")
_SESSIONS = lazy(r"<command_sessions>[^<]*?running ([\d, ]+)")


def record(recorder: Recorder, event: Event) -> bool:
    call = event.call
    if event.name == "PostCompact":
        recorder.compacted()
    elif event.name == "UserPromptSubmit":
        recorder.prompt(event.data["prompt"])
    elif call.tool == "update_plan":
        _plan(recorder, call.arguments)
    elif event.call_id not in recorder.work.calls:  # there is no transcript, or it lags
        if call.tool == "Bash":
            recorder.ran(call.command or "", None, text_of(event.data["tool_response"]), event.cwd)
        elif call.tool == "apply_patch":
            recorder.edited(_PATCHED.findall(event.data["tool_input"]["command"]))
    return event.name in ("SessionStart", "UserPromptSubmit")


def _plan(recorder: Recorder, given: Any) -> None:
    recorder.set_tasks({step["step"]: [step["step"], step["status"]] for step in given["plan"]})


def read(recorder: Recorder, entry: Json) -> None:
    work, payload = recorder.work, entry["payload"]
    kind = payload.get("type") or entry["type"]
    if kind == "compacted":
        recorder.size_reset() if recorder.live else recorder.compacted()
    elif (entry.get("metadata") or {}).get("compaction_output"):
        work.summarising = True
    elif kind == "token_count":
        _usage(recorder, payload.get("info"))
    elif kind == "item_completed":
        _item(recorder, payload["item"])
    elif kind in ("function_call", "custom_tool_call"):
        _call(recorder, payload)
    elif kind in ("function_call_output", "custom_tool_call_output"):
        _output(recorder, payload["call_id"], text_of(payload["output"]))
    elif kind == "message" and payload["role"] == "developer":
        _left_running(recorder, text_of(payload["content"]))
    elif not recorder.live:
        if kind in ("session_meta", "turn_context"):
            work.cwd, work.model = payload.get("cwd", work.cwd), payload.get("model", work.model)
        elif kind == "user_message":
            recorder.prompt(payload["message"])


def _usage(recorder: Recorder, info: Any) -> None:
    work = recorder.work
    if work.summarising:
        work.summarising = False
        return
    work.window = count(info, "model_context_window") or work.window
    # After a compaction there is only an estimate, without input tokens.
    if count(usage := info["last_token_usage"], "input_tokens"):
        size = count(usage, "total_tokens")
        recorder.request(f"{size} of {info.get('total_token_usage', {}).get('total_tokens')}", size)


def _left_running(recorder: Recorder, message: str) -> None:
    """In code mode nothing else says that a command was left running."""
    if sessions := _SESSIONS.match(message):
        for process in sessions[1].replace(",", " ").split():
            if process not in recorder.work.older_tasks:
                recorder.work.running.setdefault(process, f"session {process}")


def _item(recorder: Recorder, item: Json) -> None:
    kind, failed = item["type"], item.get("status") in ("failed", "declined")
    if kind == "UserMessage" and not recorder.live:
        recorder.prompt(text_of(item["content"]))
    if kind not in ("CommandExecution", "FileChange", "McpToolCall"):
        return
    recorder.work.open_calls.pop(item["id"], None)
    recorder.call_ended(item["id"], failed)
    if kind == "CommandExecution":
        recorder.work.running.pop(item.get("process_id", ""), None)
        folder = item.get("cwd", recorder.work.cwd).removeprefix("file://")
        if "%" in folder:
            from urllib.parse import unquote

            folder = unquote(folder)
        if item.get("status") != "declined":
            recorder.ran(
                item["command"][-1], item.get("exit_code"), item.get("aggregated_output") or "", folder
            )
    elif kind == "FileChange" and not failed:
        recorder.edited(list(item["changes"]))
    elif item.get("tool") == "sift_checkpoint" and item["arguments"].get("milestone") and not recorder.live:
        recorder.finish("checkpoint")


def _call(recorder: Recorder, call: Json) -> None:
    if call["name"] == "apply_patch":
        recorder.call_started(call["call_id"], {"paths": _PATCHED.findall(call["input"])})
    elif call["name"] == "exec_command":
        given = json.loads(call["arguments"])
        recorder.call_started(call["call_id"], {"command": given["cmd"], "cwd": given.get("workdir")})
    elif call["name"] == "update_plan" and not recorder.live:
        _plan(recorder, json.loads(call["arguments"]))


def _output(recorder: Recorder, name: str, text: str) -> None:
    """The result of a call that no item has reported: it was refused, or is still running."""
    work, (head, _, output) = recorder.work, text.partition("\nOutput:\n")
    call = work.open_calls.pop(name, None)
    if call is None:
        return
    if "command" in call and (process := _RUNNING.search(head)):
        work.running[process[1]] = brief(call["command"])
        return
    status = _EXIT.search(head)
    recorder.call_ended(name, failed=not status or status[1] != "0")
    if status and "command" in call:
        recorder.ran(call["command"], int(status[1]), output, call["cwd"] or work.cwd)
    elif status and status[1] == "0":
        recorder.edited(call["paths"])


TRACKER = Tracker(record, read, greeting=_GREETING, compact_later=app_server.start)
