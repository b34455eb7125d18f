"""Run the rule over a saved transcript, without touching git, the stash or any stored state."""

from __future__ import annotations

import copy
from collections.abc import Iterator

from sift_cli.conversation import tracking, transcript
from sift_cli.conversation.cost import Comparison
from sift_cli.conversation.history import History
from sift_cli.conversation.prices import prices_for
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.report import compaction_row, describe_lines, milestone_rows, saving_rows
from sift_cli.conversation.rule import COMPACT, lines_for
from sift_cli.conversation.saved import Saved
from sift_cli.conversation.work import Work
from sift_cli.core.errors import SiftError
from sift_cli.replay import transcripts
from sift_cli.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.conversation.work import Entry


class _Replay(Recorder):
    """Notes the state at the end of each turn, for the rule to judge once the sizes are known."""

    def __init__(self) -> None:
        super().__init__(Work("replay", "/"), live=False)
        self._requests_before = ""

    def prompt(self, text: str) -> None:
        self.end_turn()
        super().prompt(text)

    def compacted(self) -> None:
        # The other conversation isn't compacted here, so a milestone still stands in it.
        finished = self.work.finished
        super().compacted()
        self.work.finished = finished

    def end_turn(self) -> None:
        if self.work.last_request != self._requests_before:
            self._requests_before = self.work.last_request
            state = copy.copy(self.work)
            state.calls, state.running = dict(state.calls), dict(state.running)
            self.entries.append(["end", state])


def _read(path: str) -> _Replay:
    recorder = _Replay()
    host, lines = transcripts.opened(path)
    if host:
        recorder.work.host, read = host.name, host.tracker().read
        entries = list(lines)
        for _, entry in entries:
            transcript.apply(read, recorder, entry)
        if not recorder.work.turn:  # this host's work is followed by its events, which no transcript has
            recorder = _from_messages(transcripts.conversation(host, iter(entries)), host.name)
        recorder.end_turn()
    if not recorder.work.last_request:
        raise SiftError(
            f"{path} has no model requests; give a transcript (.jsonl) of {transcripts.host_names()}"
        )
    return recorder


def _from_messages(saved: Saved, host: str) -> _Replay:
    recorder, history = _Replay(), History()
    recorder.work.host, recorder.work.flags_failures = host, True
    for item in saved.items:
        message = history.add_message("assistant" if item.kind == "reply" else "user")
        for call in item.calls:
            history.add_call(*call)
        if item.carried:
            continue
        if item.kind == "reset":
            recorder.compacted()
        elif item.kind == "prompt":
            message.texts.append(item.text)
        elif item.kind == "result":
            history.add_result(item.call_id, item.text, item.failed)
        elif item.input_tokens:
            recorder.work.model = item.model
            recorder.request(f"line {item.line}", item.input_tokens)
        tracking.follow(recorder, [message])
    return recorder


def _compactions(
    journal: list[Entry], comparison: Comparison, window: int | None, settings: Settings
) -> Iterator[str]:
    milestone_is_new = False
    for kind, *values in journal:
        if kind == "request":
            comparison.request(values[0])
        elif kind == "milestone":
            milestone_is_new = True
        elif kind == "compaction":
            milestone_is_new = milestone_is_new and comparison.differs
            comparison.compact_recorded("host")
        elif kind == "end" and (state := values[0]).size is not None:
            state.size, state.kept, state.window = comparison.other_size, comparison.kept, window
            state.finished = state.finished if milestone_is_new else ""
            action, reason = state.decision(settings)
            if action == COMPACT:
                yield compaction_row(state.turn, state.size, reason)
                comparison.compact_other()
                milestone_is_new = False
    comparison.close()


def replay(path: str, window: int | None, settings: Settings) -> str:
    recorder = _read(path)
    work, journal = recorder.work, recorder.entries
    window = window or work.window
    lines, prices = lines_for(window, settings), prices_for(work.model, settings)
    sizes = [entry[1] for entry in journal if entry[0] == "request"]
    comparison = Comparison(prices, work.expected_size(lines), host_line=max(sizes))
    compactions = list(_compactions(journal, comparison, window, settings))
    return "\n".join(
        [
            f"Transcript    {work.host}, {work.turn} turns, {len(sizes)} requests",
            f"Largest size  {max(sizes):,} tokens",
            f"Window        {window:,} tokens" if window else "Window        not recorded; --window sets it",
            describe_lines(lines),
            *milestone_rows(journal),
            f"Compactions recorded: {sum(entry[0] == 'compaction' for entry in journal)}",
            f"Would have compacted: {len(compactions)}",
            *compactions,
            *saving_rows(comparison.recorded, comparison.other, prices),
        ]
    )
