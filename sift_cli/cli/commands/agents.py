"""The commands that put sift inside agent hosts."""

import enum
import os
from typing import Annotated

import typer

from sift_cli.hosts import HOSTS, host_named, installable

HostName = enum.Enum("HostName", {name: name for name in HOSTS})  # type: ignore[misc]
Host = Annotated[HostName, typer.Argument(metavar="HOST", help=f"One of: {', '.join(installable())}.")]
Project = Annotated[bool, typer.Option("--project", help="For the project in this folder, not for the user.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")]


def install(
    host: Host,
    project: Project = False,
    dry_run: DryRun = False,
    compact: Annotated[
        bool, typer.Option("--compact", help="Also compact the conversation when some work is finished.")
    ] = False,
) -> None:
    """Make an agent shorten its tool output, and give it sift_retrieve."""
    from sift_cli.install.installer import install

    setup = host_named(host.value).setup()(host.value, os.getcwd() if project else None, compact)
    print(*install(setup, dry_run), sep="\n")


def uninstall(host: Host, project: Project = False, dry_run: DryRun = False) -> None:
    """Remove what `install` added to an agent."""
    from sift_cli.install.installer import uninstall

    setup = host_named(host.value).setup()(host.value, os.getcwd() if project else None)
    print(*uninstall(setup, dry_run), sep="\n")


def doctor() -> int:
    """Send a sample through each installed adapter and the proxy, and say how to mend what is wrong."""
    from sift_cli.install.doctor import examine, fault_report
    from sift_cli.proxy import selfcheck

    os.environ["SIFT_STATS"] = "0"  # the samples save nobody anything
    lines = examine({name: host_named(name).setup() for name in installable()})
    if not lines[0].startswith("problem: "):  # those hold for the proxy too
        lines.append(f"proxy: {selfcheck.report()}")
    print(*lines, *fault_report(), sep="\n")
    return 1 if any("problem: " in line for line in lines) else 0


def hook(
    host: Host,
    events: Annotated[bool, typer.Option("--events", help="The event is for compaction.")] = False,
) -> int:
    """Answer one event of an agent, given as JSON on stdin. The installed adapters call this."""
    from sift_cli.hosts.hook import serve

    return serve(host_named(host.value), events)


def mcp(
    compact: Annotated[bool, typer.Option("--compact", help="Also serve sift_checkpoint.")] = False,
) -> None:
    """Serve sift_retrieve over the Model Context Protocol, on stdin and stdout."""
    from sift_cli.hosts.mcp_server import serve

    serve(compact)


def register(app: typer.Typer) -> None:
    for command in (install, uninstall, doctor, hook, mcp):
        app.command()(command)
