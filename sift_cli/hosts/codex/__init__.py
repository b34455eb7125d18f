"""Codex: hooks for direct tool calls, `sift run` in code mode, and its app server to compact."""

from __future__ import annotations

from sift_cli.hosts.host import Event, Host, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Json
    from sift_cli.install.setup import Setup

# Codex leaves MCP tools out of the first request.
_GREETING = "Record the goal, decisions and finished milestones with the tool mcp__sift__sift_checkpoint."


class Codex(Host):
    name = "codex"
    shell_tool = "Bash"
    session_variable = "CODEX_THREAD_ID"
    keeps = (40_000, 40_000)

    def reply(self, event: Event) -> Json | None:
        from sift_cli.hosts.codex.hooks import reply

        return reply(event)

    def setup(self) -> type[Setup]:
        from sift_cli.hosts.codex.setup import CodexSetup

        return CodexSetup

    def tracker(self) -> Tracker:
        from sift_cli.hosts.codex.app_server import start
        from sift_cli.hosts.codex.tracking import read, record

        return Tracker(record, read, greeting=_GREETING, compact_later=start)


HOST = Codex()
