"""The Python API. Import these names from `sift_cli`."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypedDict, TypeVar, Unpack

from sift_cli.calls.call import ToolCall
from sift_cli.calls.policy import options_for
from sift_cli.core.detect import SAMPLE
from sift_cli.core.errors import NotFoundError, SiftError, StashError
from sift_cli.core.options import NOTHING, Options
from sift_cli.engine import recover, retrieve_tool
from sift_cli.engine.shorten import shorten
from sift_cli.engine.since import Since, remember_run
from sift_cli.engine.strings import to_intake, to_text, view_text
from sift_cli.formats import FORMATS
from sift_cli.requests import RequestFormat
from sift_cli.settings import Settings, switched_off
from sift_cli.stash import latest, open_stash, reading

MAX_LINES = 1000
_UNTOUCHED = Options(may_go=NOTHING, budget=0)

StrPath = str | os.PathLike[str]
Body = TypeVar("Body", dict[str, Any], str, bytes)


class UsageError(SiftError, ValueError):
    """An argument, a setting or a request body that sift can't use."""


class ViewOptions(TypedDict, total=False):
    """The command line's options of the same names."""

    budget: int | None
    keep: str | Sequence[str] | None
    tokenizer: str | None


class TextOptions(ViewOptions, total=False):
    type: str | None
    path: StrPath | None
    command: str | None
    lossless: bool
    file_hints: bool
    since: StrPath | None


class RequestOptions(ViewOptions, total=False):
    all_turns: bool
    keep_recent: int
    compact: bool


@dataclass(frozen=True)
class TextResult:
    """`text` is the view, or the input itself. When `lossy`, `stash_key` retrieves the original."""

    text: str
    type: str
    changed: bool
    lossy: bool
    stash_key: str | None
    tokens_in: int
    tokens_out: int
    tokens_saved: int


@dataclass(frozen=True)
class RequestResult(Generic[Body]):
    """`body` has the type that was given. A block is one text in a tool result."""

    body: Body
    changed: bool
    blocks_examined: int
    blocks_compressed: int
    blocks_reverted: int
    frozen_messages: int
    stash_stored: int
    tokens_saved: int
    compacted: bool


@dataclass(frozen=True)
class Lines:
    """`line_count` lines of an original, with their line ends."""

    text: str
    start_line: int
    line_count: int
    total_lines: int
    has_more: bool


class Sift:
    """The API, bound to one stash: a directory, `s3://bucket/prefix`, or by default the command line's.

    The place is fixed at construction. An instance may be shared between threads.
    """

    def __init__(self, stash_dir: StrPath | None = None) -> None:
        with _usage_errors():
            self._stash = open_stash(None if stash_dir is None else os.fspath(stash_dir))

    def sift_text(
        self,
        text: str,
        query: str | None = None,
        source_path: StrPath | None = None,
        **options: Unpack[TextOptions],
    ) -> TextResult:
        """Shorten text, as `sift` does. `query` ranks what is kept; `source_path` hints at the type.

        With the `command` line that printed it, the view is the one that `sift run` would give.
        """
        _check_keywords(options, TextOptions)
        _check_text(text)
        name = source_path or options.get("path")
        given: dict[str, Any] = {**options, "query": query, "path": name and os.fspath(name)}
        with _usage_errors():
            command, since, settings = given.pop("command", None), given.pop("since", None), Settings()
            chosen = _options(settings, given)
            if command is not None and not switched_off():
                chosen = options_for(ToolCall.of_command(command), chosen, settings) or _UNTOUCHED
            intake, compares = to_intake(text), since is not None and chosen is not _UNTOUCHED
            outcome = shorten(
                intake, Since(since, self._stash).applied(chosen) if compares else chosen, self._stash
            )
            if compares or (outcome.stash_key and chosen.careful):
                remember_run(chosen, self._stash, outcome.stash_key or intake)
        latest.note(self._stash, outcome.stash_key, chosen.program or outcome.type)
        _report(outcome.problem)
        return TextResult(
            text=view_text(outcome) or text,
            type=outcome.type,
            changed=outcome.changed,
            lossy=outcome.lossy,
            stash_key=outcome.stash_key,
            tokens_in=outcome.tokens_in,
            tokens_out=outcome.tokens_out,
            tokens_saved=outcome.tokens_saved,
        )

    def sift_request(
        self, body: Body, query: str | None = None, **options: Unpack[RequestOptions]
    ) -> RequestResult[Body]:
        """Shorten the tool results in a request body, given as a dict or as JSON. `body` isn't modified.

        What went out once goes out the same again. An older result that sift never saw stays whole before
        signed reasoning, and up to the last cache breakpoint unless `all_turns`. With `compact`, a digest
        replaces the history whenever that will pay.
        """
        from sift_cli.requests import apis
        from sift_cli.requests.editing import Document
        from sift_cli.requests.rewrite import Mode
        from sift_cli.requests.shortening import plan_request, planned_body

        _check_keywords(options, RequestOptions)
        given: dict[str, Any] = {**options, "query": query}
        mode = Mode(
            all_turns=bool(given.pop("all_turns", False)),
            keep_recent=given.pop("keep_recent", 0) or 0,
            compact=bool(given.pop("compact", False)),
        )
        if mode.keep_recent < 0:
            raise UsageError("keep_recent can't be negative")
        with _usage_errors():
            document, settings = Document(body), Settings()
            history = apis.read(document.value)
            plan = plan_request(history, self._stash, _options(settings, given), settings, mode)
            edited = planned_body(document, history, plan, mode)
        _report(plan.problem)
        return RequestResult(
            body=edited,
            changed=plan.changes,
            blocks_examined=sum(made.examined for made in plan.decisions),
            blocks_compressed=sum(made.view.text is not None for made in plan.decisions),
            blocks_reverted=sum(made.reverted for made in plan.decisions),
            frozen_messages=plan.frozen_messages,
            stash_stored=sum(made.stored for made in plan.decisions),
            tokens_saved=plan.tokens_saved,
            compacted=plan.compacted,
        )

    def retrieve(self, key: str) -> str | None:
        """The original under a full key or a `«stash:KEY»` marker, or None."""
        try:
            return to_text(b"".join(reading.as_utf8(recover.retrieve(self._stash, key))))
        except NotFoundError:
            return None

    def retrieve_lines(self, key: str, start_line: int = 1, line_count: int = MAX_LINES) -> Lines | None:
        """At most 1,000 lines of an original, counted from 1 as gaps are, or None for an unknown key."""
        if start_line < 1 or line_count < 1:
            raise UsageError("start_line and line_count must be 1 or more")
        try:
            chunks = reading.LineCounter(reading.as_utf8(recover.retrieve(self._stash, key, counted=False)))
        except NotFoundError:
            return None
        last = start_line + min(line_count, MAX_LINES) - 1
        try:
            text = to_text(b"".join(reading.line_range(chunks, (start_line, last))))
        except StashError:
            raise
        except SiftError:  # past the end
            text = ""
        total = chunks.total()
        recover.count(self._stash, key, text)
        return Lines(text, start_line, max(0, min(last, total) - start_line + 1), total, last < total)

    def answer_retrieve(self, arguments: Mapping[str, object] | str) -> str:
        """The result of a model's `sift_retrieve` call: one page, or what was wrong with the call."""
        try:
            parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
        except (ValueError, RecursionError):
            return retrieve_tool.complaint(SiftError("the arguments are not JSON"))
        return retrieve_tool.answer(self._stash, parsed)

    @staticmethod
    def detect_content_type(text: str, source_path: StrPath | None = None) -> str:
        """The type that `sift detect` would print."""
        _check_text(text)
        head = text[: SAMPLE + 2].removeprefix("\ufeff")
        return FORMATS.detect(head, None if source_path is None else os.fspath(source_path))

    @staticmethod
    def detect_request_format(body: object) -> RequestFormat | None:
        """The format of a body, given as a dict or as JSON, or None if it is in no known format."""
        from sift_cli.requests import apis
        from sift_cli.requests.editing import Document

        try:
            return apis.detect(Document(body).value)
        except (SiftError, RecursionError):
            return None

    @staticmethod
    def retrieve_tool_definition(format: RequestFormat) -> dict[str, Any]:
        """The `sift_retrieve` tool, ready for the `tools` of a request in this format."""
        from sift_cli.requests import apis

        with _usage_errors():
            return apis.retrieve_tool_definition(format)


detect_content_type = Sift.detect_content_type
detect_request_format = Sift.detect_request_format
retrieve_tool_definition = Sift.retrieve_tool_definition


def sift_text(
    text: str,
    query: str | None = None,
    source_path: StrPath | None = None,
    *,
    stash_dir: StrPath | None = None,
    **options: Unpack[TextOptions],
) -> TextResult:
    """Shorten text, as `sift` does. See `Sift.sift_text`."""
    return Sift(stash_dir).sift_text(text, query, source_path, **options)


def sift_request(
    body: Body,
    query: str | None = None,
    *,
    stash_dir: StrPath | None = None,
    **options: Unpack[RequestOptions],
) -> RequestResult[Body]:
    """Shorten the tool results in a request body. See `Sift.sift_request`."""
    return Sift(stash_dir).sift_request(body, query, **options)


def retrieve(key: str, *, stash_dir: StrPath | None = None) -> str | None:
    """The original under a full key, or None."""
    return Sift(stash_dir).retrieve(key)


def retrieve_lines(
    key: str, start_line: int = 1, line_count: int = MAX_LINES, *, stash_dir: StrPath | None = None
) -> Lines | None:
    """At most 1,000 lines of an original, counted from 1, or None for an unknown key."""
    return Sift(stash_dir).retrieve_lines(key, start_line, line_count)


def answer_retrieve(arguments: Mapping[str, object] | str, *, stash_dir: StrPath | None = None) -> str:
    """The result of a model's `sift_retrieve` call, a page at a time."""
    return Sift(stash_dir).answer_retrieve(arguments)


def _options(settings: Settings, given: dict[str, Any]) -> Options:
    if switched_off():
        return _UNTOUCHED
    given = {name: value for name, value in given.items() if value is not None}
    return Options(**given).replace(budget=settings.budget(given.get("budget")))


def _check_keywords(options: Mapping[str, object], known: type) -> None:
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}; choose from {', '.join(known.__annotations__)}")


def _check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")


def _report(problem: str | None) -> None:
    """One line on stderr, unless the program has set up logging."""
    if problem:
        logging.getLogger("sift_cli").warning("sift: %s; passing the input through", problem)


@contextmanager
def _usage_errors() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise UsageError("the input is nested too deeply") from None
    except SiftError as error:
        raise UsageError(str(error)) from None
