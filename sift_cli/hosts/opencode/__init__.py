"""OpenCode: a plugin shortens results."""

from __future__ import annotations

from sift_cli.hosts.host import Event, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Json
    from sift_cli.install.setup import Setup


class OpenCode(Host):
    name = "opencode"
    keeps = (51_200, 51_200)

    def parse(self, data: Json) -> Event:
        given, from_server = data["input"], "output" not in data["output"]
        return Event(data, self.tool_call(given["tool"], given.get("args"), foreign=from_server))

    def reply(self, event: Event) -> Json | None:
        from sift_cli.hosts.opencode.hooks import reply

        return reply(event)

    def setup(self) -> type[Setup]:
        from sift_cli.hosts.opencode.setup import OpenCodeSetup

        return OpenCodeSetup


HOST = OpenCode()
