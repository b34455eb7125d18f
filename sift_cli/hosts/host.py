"""The contract between sift and a host's package."""

from __future__ import annotations

from sift_cli.calls.call import ToolCall
from sift_cli.core.errors import SiftError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sift_cli.conversation.recorder import Recorder
    from sift_cli.hosts.child import Child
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


def _usual_call(event: Json) -> tuple[str | None, object]:
    return event.get("tool_name"), event.get("tool_input")


class Host:
    """A package's `HOST`. `parts` names the modules that it has, of those that the methods below use.

    Each is imported only when it is needed, since a hook starts for every tool call.
    """

    def __init__(
        self,
        name: str,
        *,
        parts: str,
        programs: str,
        keeps: tuple[int, int],
        shell_tool: str = "bash",
        session_variable: str = "",
        proxy_hint: str = "",
        call_in: Callable[[Json], tuple[str | None, object]] = _usual_call,
    ) -> None:
        self.name = name
        self.parts = parts.split()
        self.programs = programs.split()  # what starts it: commands, and packages for `npx`
        self.keeps = keeps  # the bytes that it shows of a command that succeeds, and of one that fails
        self.shell_tool = shell_tool
        self.session_variable = session_variable  # names the conversation to a shell command
        self.proxy_hint = proxy_hint  # its setting for a proxy at {url}, if no usual variable does
        self._call_in = call_in  # an event's tool and arguments

    def part(self, name: str) -> Any:
        if name not in self.parts:
            raise SiftError(
                f"sift has no adapter of this kind for {self.name}; start it through `sift proxy`"
            )
        return __import__(f"{__package__}.{self.name.replace('-', '_')}.{name}", fromlist=[name])

    def parse(self, data: Json) -> Event:
        tool, arguments = self._call_in(data)
        return Event(data, ToolCall(tool or "", arguments, shell=tool == self.shell_tool))

    def reply(self, event: Event) -> Json | None:
        """The answer to `sift hook`, or None to change nothing."""
        reply: Json | None = self.part("hooks").reply(event)
        return reply

    def setup(self) -> type[Setup]:
        setup: type[Setup] = self.part("setup").SETUP
        return setup

    def tracker(self) -> Tracker:
        tracker: Tracker = self.part("tracking").TRACKER
        return tracker

    def route(self, child: Child) -> None:
        """Point one process at the proxy, without changing a file of the user's."""
        self.part("routing").route(child)

    def objection(self, argv: list[str]) -> str | None:
        """Why `sift run` must not start a command, which the host's own rules can't see there."""
        return self.part("rules").objection(argv) if "rules" in self.parts else None

    def view_cap(self, failed: bool) -> int | None:
        """The most bytes that a view may have, if this process is known to print straight to the model."""
        return self.part("shell").view_cap(failed) if "shell" in self.parts else None

    def sandbox_temp_folders(self, temp: str) -> list[str]:
        """What takes the place of the temp folder in its sandbox, where the stash then goes."""
        return self.part("shell").sandbox_temp_folders(temp) if "shell" in self.parts else []

    def shell_prefix(self) -> Callable[[list[str]], int]:
        """What runs a command, for a host that starts each through a script of sift's."""
        run: Callable[[list[str]], int] = self.part("prefix").run
        return run
