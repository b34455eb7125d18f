"""Claude Code. Hooks tell of the work as it happens; the transcript adds sizes and refused calls."""

from __future__ import annotations

import os

from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.transcript import count, text_of
from sift_cli.conversation.work import brief
from sift_cli.core.patterns import lazy
from sift_cli.hosts.host import Event, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Json

_EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_USAGE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_NOT_THE_USER = ("<task-notification>", "<local-command-", "<command-name>", "<bash-", "[Request interrupted")
_EXIT = lazy(r"(?:Error: )?Exit code (\d{1,3})\n?")
_NOTIFIED_TASK = lazy(r"<task-id>([^<]+)</task-id>")
_NOTIFIED_EXIT = lazy(r"exit code (\d{1,3})\)?</summary>")


def record(recorder: Recorder, event: Event) -> bool:
    work, data = recorder.work, event.data
    if not event.from_subagent:
        work.window = (data.get("context_window") or {}).get("context_window_size") or work.window
    if event.name == "SessionStart" and data.get("source") == "compact":
        recorder.compacted()
    elif event.name == "UserPromptSubmit":
        _prompt(recorder, data["prompt"])
    elif event.name in ("PostToolUse", "PostToolUseFailure"):
        _call_ended(recorder, event, failed=event.name == "PostToolUseFailure")
    elif event.name == "Stop" and "background_tasks" in data:
        started = [task for task in data["background_tasks"] if task["id"] not in work.older_tasks]
        recorder.set_running({task["id"]: brief(task.get("description") or task["id"]) for task in started})
    return event.name in ("SessionStart", "UserPromptSubmit")


def _call_ended(recorder: Recorder, event: Event, failed: bool) -> None:
    if not event.from_subagent:
        recorder.call_ended(event.call_id, failed)
    # The event's own folder is where the command ended, but a subagent's shell stays put.
    folder = event.cwd if event.from_subagent else recorder.work.cwd
    call = {"name": event.call.tool, "input": event.call.arguments, "cwd": folder}
    error = event.data.get("error", "") if failed else None
    _tool_result(recorder, call, event.data.get("tool_response"), error)


def _prompt(recorder: Recorder, text: str) -> None:
    if text.startswith("<task-notification>") and (task := _NOTIFIED_TASK.search(text)):
        recorder.work.running.pop(task[1], None)
        call, status = recorder.work.open_calls.pop(task[1], None), _NOTIFIED_EXIT.search(text)
        if call and status:
            output = _saved_output(call["output"]) if recorder.live else ""
            recorder.ran(call["command"], int(status[1]), output, call["cwd"])
    recorder.prompt("" if text.startswith(_NOT_THE_USER) else text)


def _saved_output(path: str | None) -> str:
    from sift_cli.conversation.evidence import SUMMARY_CHARS
    from sift_cli.core.source import decode

    if not path or not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - SUMMARY_CHARS))
        return decode(file.read())


def _tool_result(recorder: Recorder, call: Json, response: Json | None, error: str | None) -> None:
    name, given, tasks = call["name"], call["input"], recorder.work.tasks
    response = response if isinstance(response, dict) else {}
    if name == "Bash":
        _shell_result(recorder, given["command"], call["cwd"], response, error)
    elif error is not None:
        return
    elif name in _EDIT_TOOLS:
        recorder.edited([given.get("file_path") or given["notebook_path"]])
    elif name == "TodoWrite":
        recorder.set_tasks({todo["content"]: [todo["content"], todo["status"]] for todo in given["todos"]})
    elif name == "TaskCreate":
        recorder.set_tasks(tasks | {response["task"]["id"]: [given["subject"], "pending"]})
    elif name == "TaskUpdate":
        text, status = tasks.get(given["taskId"], [f"task {given['taskId']}", "pending"])
        recorder.set_tasks(
            tasks | {given["taskId"]: [given.get("subject", text), given.get("status", status)]}
        )
    elif name.endswith("sift_checkpoint") and given.get("milestone") and not recorder.live:
        recorder.finish("checkpoint")


def _shell_result(recorder: Recorder, line: str, folder: str, response: Json, error: str | None) -> None:
    if error is not None:
        if status := _EXIT.match(error):  # otherwise it was refused, and never ran
            recorder.ran(line, int(status[1]), error[status.end() :], folder)
    elif task := response.get("backgroundTaskId"):
        recorder.work.running[task] = brief(line)
        recorder.call_started(
            task, {"command": line, "cwd": folder, "output": response.get("backgroundOutputPath")}
        )
    else:
        output = _saved_output(response.get("persistedOutputPath")) if recorder.live else ""
        output = output or "\n".join(filter(None, [response.get("stdout"), response.get("stderr")]))
        # The host calls status 1 a success when the line ends in `grep`, `diff` and their like.
        known = not response.get("interrupted") and not response.get("returnCodeInterpretation")
        recorder.ran(line, 0 if known else None, output, folder)


def read(recorder: Recorder, entry: Json) -> None:
    if entry.get("isSidechain"):
        return
    message = entry.get("message", {})
    blocks = message["content"] if isinstance(message.get("content"), list) else []
    if entry.get("subtype") == "compact_boundary":
        recorder.size_reset() if recorder.live else recorder.compacted()
    elif entry["type"] == "assistant":
        _read_reply(recorder, entry, [block for block in blocks if block["type"] == "tool_use"])
    elif results := [block for block in blocks if block["type"] == "tool_result"]:
        _read_results(recorder, entry, results)
    elif entry["type"] == "user" and not (
        recorder.live or entry.get("isMeta") or entry.get("isCompactSummary")
    ):
        text = text_of(message["content"])
        if not text.startswith(_NOT_THE_USER[1:]):
            _prompt(recorder, text)


def _read_reply(recorder: Recorder, entry: Json, calls: list[Json]) -> None:
    work, message = recorder.work, entry["message"]
    work.model = work.model or message.get("model", "")
    if size := count(message.get("usage", {}), *_USAGE):
        recorder.request(message.get("id") or entry.get("uuid") or str(size), size)
    if not recorder.live:
        for call in calls:
            recorder.call_started(call["id"], call | {"cwd": entry.get("cwd", work.cwd)})


def _read_results(recorder: Recorder, entry: Json, results: list[Json]) -> None:
    for block in results:
        recorder.call_ended(block["tool_use_id"], bool(block.get("is_error")))
        if not recorder.live and (call := recorder.work.open_calls.pop(block["tool_use_id"], None)):
            text = text_of(block.get("content"))
            response = entry.get("toolUseResult") or {"stdout": text}
            _tool_result(recorder, call, response, text if block.get("is_error") else None)


TRACKER = Tracker(record, read, settles_after_stop=True)
