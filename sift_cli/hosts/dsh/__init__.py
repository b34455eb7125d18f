"""DeepSeek Harness: a plugin shortens results."""

from sift_cli.hosts.host import Host

HOST = Host(
    "dsh",
    parts="hooks setup routing",
    programs="dsh",
    keeps=(50_000, 50_000),
    proxy_hint="DEEPSEEK_BASE_URL={url}/v1, and give sift that provider as --upstream",
    call_in=lambda event: (event["exec"]["name"], event["exec"].get("arguments")),
)
