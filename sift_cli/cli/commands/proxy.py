"""`sift proxy`."""

import signal
import threading
from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.process.output import emit, warn

DEFAULT_PORT = 8787


def proxy(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- CMD [ARG...]", help="An agent to run through the proxy; none, to serve."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            "--port",
            metavar="N",
            min=0,
            max=65535,
            help=f"Default {DEFAULT_PORT}, or with a command any free one, as for 0.",
        ),
    ] = None,
    upstream: Annotated[
        str | None,
        typer.Option("--upstream", metavar="URL", help="Where requests go. Default: each API's provider."),
    ] = None,
    compact: Annotated[
        bool, typer.Option("--compact", help="Replace the history by a digest whenever that will pay.")
    ] = False,
    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where to listen. Default 127.0.0.1.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A name that clients call it by. May be repeated."),
    ] = None,
    budget: opt.Budget = None,
    stash_dir: opt.StashDir = None,
) -> int:
    """Shorten an agent's requests on their way to Anthropic, OpenAI or Google.

    With a command, point that one program at the proxy, and end with it. Without, serve until stopped.
    """
    from sift_cli.proxy.config import THIS_MACHINE, Config
    from sift_cli.proxy.launch import launch, settings_to_use
    from sift_cli.proxy.server import running

    if port is None:
        port = 0 if command else DEFAULT_PORT
    config = Config(upstream, host, port, compact, stash_dir, budget, tuple(allow_host or ()))
    if host not in THIS_MACHINE:
        warn(f"whoever can reach {host} can use the proxy, which has no password")
    if command:
        return launch(command, config)
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: stopped.set())
    with running(config, warn) as url:
        emit(f"sift proxy is listening on {url}\n{settings_to_use(url, compact)}".encode())
        stopped.wait()
    return 0


def register(app: typer.Typer) -> None:
    app.command(context_settings={"allow_interspersed_args": False})(proxy)
