"""Pi: one extension shortens results, and another compacts."""

from sift_cli.hosts.host import Host

HOST = Host(
    "pi",
    parts="hooks setup tracking messages routing",
    programs="pi pi-coding-agent",
    keeps=(51_200, 51_200),
    proxy_hint="in models.json, a provider's baseUrl: {url} for Anthropic, else {url}/v1",
    call_in=lambda event: (event.get("toolName"), event.get("input")),
)
