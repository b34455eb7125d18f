"""Pi: one extension shortens results, and another compacts."""

from __future__ import annotations

from sift_cli.hosts.host import Event, Host, Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.hosts.host import Json
    from sift_cli.install.setup import Setup


class Pi(Host):
    name = "pi"
    keeps = (51_200, 51_200)

    def parse(self, data: Json) -> Event:
        return Event(data, self.tool_call(data.get("toolName"), data.get("input")))

    def reply(self, event: Event) -> Json | None:
        from sift_cli.hosts.pi.hooks import reply

        return reply(event)

    def setup(self) -> type[Setup]:
        from sift_cli.hosts.pi.setup import PiSetup

        return PiSetup

    def tracker(self) -> Tracker:
        from sift_cli.hosts.pi.tracking import read, record

        return Tracker(record, read)


HOST = Pi()
