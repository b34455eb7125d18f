"""Codex: hooks for direct tool calls, `sift run` in code mode, and its app server to compact."""

from sift_cli.hosts.host import Host

HOST = Host(
    "codex",
    parts="hooks setup tracking messages routing rules",
    programs="codex",
    keeps=(40_000, 40_000),
    shell_tool="Bash",
    session_variable="CODEX_THREAD_ID",
    proxy_hint='in config.toml, openai_base_url = "{url}/v1"',
)
