"""sift inside agent hosts: their hooks and shims, the installer and the MCP server."""

HOSTS = ("claude-code", "codex", "pi", "opencode", "dsh")
