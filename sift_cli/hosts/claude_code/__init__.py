"""Claude Code: a shell prefix for commands, hooks for other tools, and a mod that compacts."""

from sift_cli.hosts.host import Host

HOST = Host(
    "claude-code",
    parts="hooks setup tracking messages routing shell prefix",
    programs="claude claude-code",
    keeps=(30_000, 10_000),
    shell_tool="Bash",
    session_variable="CLAUDE_CODE_SESSION_ID",
)
