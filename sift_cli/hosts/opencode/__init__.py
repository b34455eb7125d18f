"""OpenCode: a plugin shortens results."""

from sift_cli.hosts.host import Host

HOST = Host(
    "opencode",
    parts="hooks setup routing",
    programs="opencode opencode-ai",
    keeps=(51_200, 51_200),
    proxy_hint="in opencode.json, a provider's options.baseURL: {url}/v1",
    call_in=lambda event: (event["input"]["tool"], event["input"].get("args")),
)
