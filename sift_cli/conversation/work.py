"""The state of one conversation's work. Its attributes are the stored format, so they are plain JSON."""

from __future__ import annotations

from itertools import takewhile

from sift_cli.conversation.rule import Decision, Facts, Lines, decide, lines_for
from sift_cli.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
    # A line of the journal: a kind, then its values.
    Entry = list[Any]

# Until a compaction has been measured: what its summary and the notes add, and the most that it keeps.
SUMMARY_TOKENS = 4_000
NOTES_TOKENS = 2_000
_MOST_KEPT = 40_000


class Work:
    def __init__(self, session: str, folder: str) -> None:
        self.session = session
        self.host = ""
        self.model = ""
        self.folder = folder  # where the conversation started
        self.cwd = folder
        self.active = 0.0  # the time of the host's last event
        self.paused = False

        self.transcript = ""
        self.offset = 0
        self.open_calls: dict[str, Json] = {}  # tool calls whose result is yet to come
        self.last_request = ""
        self.size: int | None = None
        self.window: int | None = None
        self.host_line: int | None = None  # where the host compacts by itself
        self.first_size: int | None = None
        self.kept: int | None = None  # the size of the first request after the last compaction
        self.measuring = False
        self.summarising = False  # the next usage is that of the request for a summary

        self.turn = 0
        self.turn_started = 0.0
        self.calls: dict[str, bool] = {}  # whether each of the last tool calls failed
        self.running: dict[str, str] = {}  # background tasks started in this turn
        self.older_tasks: list[str] = []
        self.results: list[Json] = []  # every red test or build, and the last green ones
        self.finished = ""  # the milestone that no edit has followed
        self.tasks: dict[str, list[str]] = {}  # text and status
        self.flags_failures = False  # in requests: a failed command has come with an error flag
        self.open_reads = 0  # characters read of files, as far as the next edits may quote them
        self.files: dict[str, None] = {}
        self.heads: dict[str, str] = {}  # by repository
        self.trees: dict[str, dict[str, str]] = {}

        self.asked = ""  # why sift has asked for a compaction
        self.trouble = ""  # why the host didn't make it
        self.notes_due = False

    @property
    def red(self) -> list[Json]:
        return [result for result in self.results if not result["passed"]]

    def expected_size(self, lines: Lines) -> int:
        """The size after compacting."""
        guess = (self.first_size or _MOST_KEPT) + SUMMARY_TOKENS + NOTES_TOKENS
        return self.kept or min(guess, _MOST_KEPT, lines.allow // 3)

    def decision(self, settings: Settings) -> Decision:
        lines = lines_for(self.window, settings)
        return decide(self.facts(self.size, self.expected_size(lines)), lines)

    def facts(self, size: int | None, kept: int) -> Facts:
        return Facts(
            size=size,
            kept=kept,
            paused=self.paused,
            red=self.red[-1]["command"] if self.red else "",
            failures=len(list(takewhile(bool, reversed(self.calls.values())))),
            running=next(iter(self.running.values()), ""),
            finished=self.finished,
        )


def brief(text: str, limit: int = 120) -> str:
    text = " ".join(text[: limit * 4].split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
