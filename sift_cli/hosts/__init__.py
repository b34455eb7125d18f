"""sift inside agents. Each has a package here, and no other code knows their names."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Host

# Each host's name, and the variables that it sets for its shell commands: they spare `run` the imports.
HOSTS = {
    "claude-code": ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    "codex": ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    "pi": ("PI_CODING_AGENT",),
    "opencode": ("OPENCODE",),
    "dsh": ("DSH_SHELL",),
    "gemini": ("GEMINI_CLI",),
}


def host_named(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["HOST"]).HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in HOSTS]


def hosts_around() -> list[Host]:
    """Those in whose shell this process runs. One agent may have started another."""
    return [host_named(name) for name, variables in HOSTS.items() if any(map(os.environ.get, variables))]


def installable() -> list[str]:
    return [host.name for host in all_hosts() if "setup" in host.parts]
