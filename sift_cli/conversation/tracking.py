"""The state of the work, as a request's own history shows it. Tools are known by their arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sift_cli.calls import effects
from sift_cli.calls.call import ToolCall
from sift_cli.conversation import arguments
from sift_cli.conversation.history import Message, Result
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.work import Work
from sift_cli.conversation.wrapped import unwrapped
from sift_cli.core import envelope
from sift_cli.core.patterns import lazy

_JSON_STATUS = lazy(r'\{[^\n]{0,200}?"exit_code": ?(-?\d{1,3})\b')
_UNFINISHED = lazy(r"(?m)^(?:Process|Script|Command) (?:running|timed out|did not|was manually back)")
_HEADER_CHARS = 300
_OPEN_AFTER_AN_EDIT = 0.8  # the share of what was read that further edits may still quote
_RETRIEVED = 2  # what had to be fetched once is likely to be needed again
_TASK_NUMBER = lazy(r"#(\d+)")


class Output(NamedTuple):
    text: str
    status: int | None


def output_of(result: Result) -> Output:
    """A command's output without its tool's header or JSON, and the status that they give."""
    if not result.call.commands:
        return Output(result.text, None)
    if wrapped := unwrapped(result.text, result.call):
        return Output(wrapped.output, wrapped.status)
    status = envelope.status_in(envelope.head_of(result.text))
    if status is None and result.call.script and (found := _JSON_STATUS.match(envelope.inside(result.text))):
        status = int(found[1])
    return Output(envelope.inside(result.text), status)


def is_unfinished(result: Result) -> bool:
    """The tool came back before its command did."""
    head = envelope.head_of(result.text) or result.text[:_HEADER_CHARS].partition("\n")[0]
    return bool(result.call.commands and _UNFINISHED.search(head))


def is_retrieval(call: ToolCall) -> bool:
    return call.tool.endswith("sift_retrieve") or any(
        line.startswith("sift retrieve ") for line in call.commands
    )


def follow(
    recorder: Recorder, messages: Iterable[Message], key_of: Callable[[Result], str] | None = None
) -> None:
    for message in messages:
        for result in message.results:
            before = recorder.work.results[-1:]
            _result(recorder, result)
            for new in recorder.work.results[-1:]:
                if key_of and not new["passed"] and not any(new is old for old in before):
                    new["key"] = key_of(result)
        if message.role == "user" and message.prompt():
            recorder.prompt(message.prompt())


def _result(recorder: Recorder, result: Result) -> None:
    call, (text, status) = result.call, output_of(result)
    failed = result.failed or bool(status)
    recorder.call_ended(f"{call.id} {result.turn}", failed)
    recorder.work.flags_failures |= result.failed and bool(call.commands)
    if len(call.commands) == 1 and not effects.is_edit(call):
        recorder.ran(
            call.commands[0], _flagged_status(recorder.work, result) if status is None else status, text, ""
        )
    if not failed:
        _succeeded(recorder, call, text)


def _flagged_status(work: Work, result: Result) -> int | None:
    """Many agents flag no failure. Only for one that has been seen to does no flag mean success."""
    if result.failed:
        return 1
    return 0 if work.flags_failures and not is_unfinished(result) else None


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
    elif is_retrieval(call):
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
