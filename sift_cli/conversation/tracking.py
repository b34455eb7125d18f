"""The state of the work, as a request's own history shows it. Tools are known by their arguments."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sift_cli.calls import effects
from sift_cli.calls.call import ToolCall
from sift_cli.conversation import arguments
from sift_cli.conversation.history import Message, Result
from sift_cli.conversation.recorder import Recorder
from sift_cli.core.patterns import lazy

_STATUS = lazy(
    r"(?m)^(?:(?:Error: )?(?:Process exited with code|Exit [Cc]ode:?) |<returncode>"
    r'|\{[^\n]{0,200}?"exit_code": ?)(-?\d{1,3})\b'
)
_HEADER_CHARS = 300
_OPEN_AFTER_AN_EDIT = 0.8  # the share of what was read that further edits may still quote
_RETRIEVED = 2  # what had to be fetched once is likely to be needed again
_TASK_NUMBER = lazy(r"#(\d+)")


def exit_status(result: Result) -> int | None:
    """As the tool's header gives it. Many agents flag no failure, so no flag proves no success."""
    found = _STATUS.search(result.text, 0, _HEADER_CHARS) if result.call.commands else None
    return int(found[1]) if found else None


def follow(recorder: Recorder, messages: Iterable[Message]) -> None:
    for message in messages:
        for result in message.results:
            _result(recorder, result)
        if message.role == "user" and message.prompt():
            recorder.prompt(message.prompt())


def _result(recorder: Recorder, result: Result) -> None:
    call, status = result.call, exit_status(result)
    failed = result.failed or bool(status)
    recorder.call_ended(f"{call.id} {result.turn}", failed)
    if len(call.commands) == 1 and not effects.is_edit(call):
        recorder.ran(call.commands[0], 1 if status is None and failed else status, result.text, "")
    if not failed:
        _succeeded(recorder, result.call, result.text)


def _succeeded(recorder: Recorder, call: ToolCall, text: str) -> None:
    work = recorder.work
    if files := effects.files_edited(call):
        finished = work.finished
        recorder.edited(files)
        work.open_reads = int(work.open_reads * _OPEN_AFTER_AN_EDIT)
        if len(call.commands) == 1 and not arguments.has_anchors(call):
            work.finished = finished  # `ran` has taken the line's commands in their order
    elif effects.files_read(call):
        work.open_reads += len(text)
    elif call.tool.endswith("sift_retrieve") or any("sift retrieve " in line for line in call.commands):
        work.open_reads += _RETRIEVED * len(text)
    elif isinstance(call.arguments, dict):
        _tasks(recorder, call.arguments, text)
        if call.tool.endswith("sift_checkpoint"):
            _checkpoint(recorder, call.arguments)


def _tasks(recorder: Recorder, given: dict[str, Any], answer: str) -> None:
    tasks = recorder.work.tasks
    listed = given.get("todos") or given.get("plan")
    if isinstance(listed, list):
        items = [item for item in listed if isinstance(item, dict)]
        texts = [str(item.get("content") or item.get("step") or item.get("description")) for item in items]
        recorder.set_tasks({t: [t, str(item.get("status"))] for t, item in zip(texts, items, strict=True)})
    elif "taskId" in given and "status" in given:
        name = str(given["taskId"])
        recorder.set_tasks(tasks | {name: [tasks.get(name, [f"#{name}"])[0], str(given["status"])]})
    elif {"subject", "description"} <= given.keys() and (number := _TASK_NUMBER.search(answer, 0, 40)):
        recorder.set_tasks(tasks | {number[1]: [f"{number[0]} {given['subject']}", "pending"]})


def _checkpoint(recorder: Recorder, given: dict[str, Any]) -> None:
    kinds = [kind for kind in ("goal", "decision", "next") if isinstance(given.get(kind), str)]
    recorder.entries += [[kind, given[kind]] for kind in kinds]
    if given.get("milestone"):
        recorder.finish("checkpoint")
