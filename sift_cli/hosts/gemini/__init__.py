"""Gemini CLI, through the proxy alone: its hooks can replace a result only with an error."""

from sift_cli.hosts.host import Host

HOST = Host(
    "gemini",
    parts="routing",
    programs="gemini gemini-cli",
    keeps=(40_000, 40_000),
    proxy_hint='also, in settings.json, security.auth.selectedType: "gemini-api-key"',
)
