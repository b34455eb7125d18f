"""The contract between sift and a host's package."""

from __future__ import annotations

from sift_cli.calls.call import ToolCall
from sift_cli.core.errors import SiftError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sift_cli.conversation.recorder import Recorder
    from sift_cli.install.setup import Setup

    Json = dict[str, Any]


class Event:
    """What a hook was sent. `data` has the fields that only some hosts know."""

    def __init__(self, data: Json, call: ToolCall | None = None) -> None:
        self.data = data
        self.call = call or ToolCall("")
        self.name: str = data.get("hook_event_name", "")
        self.session: str = data.get("session_id", "")
        self.cwd: str = data.get("cwd") or ""
        self.transcript: str = data.get("transcript_path") or ""
        self.call_id: str = data.get("tool_use_id") or data.get("toolCallId") or ""
        self.from_subagent = bool(data.get("agent_id"))

    def answer(self, **fields: object) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.name, **fields}}


class Tracker:
    """How sift follows a conversation's work, in order to compact it."""

    def __init__(
        self,
        record: Callable[[Recorder, Event], bool],
        read: Callable[[Recorder, Json], None],
        *,
        greeting: str = "",
        settles_after_stop: bool = False,
        compact_later: Callable[[str, int, float], str] | None = None,
    ) -> None:
        self.record = record  # an event; returns whether its reply can carry the notes
        self.read = read  # a line of the transcript
        self.greeting = greeting  # for the model, when a conversation starts
        self.settles_after_stop = settles_after_stop  # so a turn's end is told twice
        # For a host that has no script of sift's to wait out the idle time. Returns what stands in the way.
        self.compact_later = compact_later


class Host:
    """A package's `HOST`. Its methods import what they need, since a hook starts for every tool call."""

    name = ""
    installable = True  # or it is reached only through the proxy
    shell_tool = "bash"
    session_variable = ""  # names the conversation to a shell command
    keeps = (0, 0)  # the bytes that it shows of a command that succeeds, and of one that fails

    def parse(self, data: Json) -> Event:
        return Event(data, self.tool_call(data.get("tool_name"), data.get("tool_input")))

    def tool_call(self, tool: str | None, arguments: object, foreign: bool = False) -> ToolCall:
        return ToolCall(tool or "", arguments, shell=tool == self.shell_tool, foreign=foreign)

    def reply(self, event: Event) -> Json | None:
        """The answer to `sift hook`, or None to change nothing."""
        return None

    def setup(self) -> type[Setup]:
        raise SiftError(f"sift has no adapter for {self.name}; start it through `sift proxy`")

    def tracker(self) -> Tracker:
        raise SiftError(f"sift can't follow the work of {self.name}")

    def view_cap(self, failed: bool) -> int | None:
        """The most bytes that a view may have, if this process is known to print straight to the model."""
        return None

    def objection(self, argv: list[str]) -> str | None:
        """Why `sift run` must not start a command: the host's rules can't see it there."""
        return None

    def shell_prefix(self) -> Callable[[list[str]], int]:
        """What runs a command for a host that starts each through a script of sift's."""
        raise SiftError(f"{self.name} has no shell prefix")

    def sandbox_temp_folders(self, temp: str) -> list[str]:
        """What takes the place of the temp folder in its sandbox, where the stash then goes."""
        return []
