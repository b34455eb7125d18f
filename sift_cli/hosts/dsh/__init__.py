"""DeepSeek Harness: a plugin shortens results."""

from __future__ import annotations

from sift_cli.hosts.host import Event, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Json
    from sift_cli.install.setup import Setup


class Dsh(Host):
    name = "dsh"
    keeps = (50_000, 50_000)

    def parse(self, data: Json) -> Event:
        return Event(data, self.tool_call(data["exec"]["name"], data["exec"].get("arguments")))

    def reply(self, event: Event) -> Json | None:
        from sift_cli.hosts.dsh.hooks import reply

        return reply(event)

    def setup(self) -> type[Setup]:
        from sift_cli.hosts.dsh.setup import DshSetup

        return DshSetup


HOST = Dsh()
