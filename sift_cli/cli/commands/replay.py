"""`sift replay`."""

from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt


def replay(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", show_default=False, help="Transcripts, or folders of them."),
    ],
    as_json: opt.Json = False,
) -> None:
    """Estimate what sift would have saved on an agent's saved conversations.

    It reports the bill without sift, with it and with compaction, the tools that cost most, and each place
    where the agent used text that sift would have hidden. It writes nothing and calls no model.
    """
    from sift_cli.cli.replayed import show

    show(paths, as_json)


def register(app: typer.Typer) -> None:
    app.command()(replay)
