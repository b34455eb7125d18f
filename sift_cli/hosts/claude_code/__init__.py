"""Claude Code: a shell prefix for commands, hooks for other tools, and a mod that compacts."""

from __future__ import annotations

import os

from sift_cli.hosts.host import Event, Host, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sift_cli.hosts.host import Json
    from sift_cli.install.setup import Setup


class ClaudeCode(Host):
    name = "claude-code"
    shell_tool = "Bash"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    keeps = (30_000, 10_000)

    def reply(self, event: Event) -> Json | None:
        from sift_cli.hosts.claude_code.hooks import reply

        return reply(event)

    def setup(self) -> type[Setup]:
        from sift_cli.hosts.claude_code.setup import ClaudeCodeSetup

        return ClaudeCodeSetup

    def tracker(self) -> Tracker:
        from sift_cli.hosts.claude_code.tracking import read, record

        return Tracker(record, read, settles_after_stop=True)

    def view_cap(self, failed: bool) -> int | None:
        from sift_cli.hosts.claude_code.caps import bash_cap, prints_to_prefix

        return bash_cap(failed) if prints_to_prefix() else None

    def shell_prefix(self) -> Callable[[list[str]], int]:
        from sift_cli.hosts.claude_code.prefix import run

        return run

    def sandbox_temp_folders(self, temp: str) -> list[str]:
        roots = {os.environ.get("CLAUDE_CODE_TMPDIR") or temp, "/tmp"}
        return [f"{root}/claude-{os.getuid()}" for root in sorted(roots)]


HOST = ClaudeCode()
