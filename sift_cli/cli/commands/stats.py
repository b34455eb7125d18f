"""`sift stats`."""

import json
from datetime import date
from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.core.errors import SiftError
from sift_cli.process.output import emit, warn
from sift_cli.settings import Settings
from sift_cli.stash import open_stash
from sift_cli.stash.local import LocalStash


def stats(
    days: Annotated[
        int | None, typer.Option("--days", metavar="N", min=1, help="Only the last N days, today included.")
    ] = None,
    stash_dir: opt.StashDir = None,
    as_json: opt.Json = False,
) -> None:
    """Estimate the tokens saved, by day, command and type.

    The figures are net of what was retrieved afterwards, and of what the agent's host would have cut anyway.
    For requests through the proxy, it also shows the usage and cache misses that providers reported.
    """
    from sift_cli.stats.summary import Summary

    stash = open_stash(stash_dir)
    if not isinstance(stash, LocalStash):
        raise SiftError("no statistics are kept for a bucket")
    if not Settings().flag("stats", True):
        warn("recording is off, by SIFT_STATS or `stats` in ~/.sift/config.toml")
    summary = Summary(stash, date.fromordinal(max(1, date.today().toordinal() + 1 - days if days else 1)))
    if as_json:
        emit(json.dumps(summary.as_dict()).encode() + b"\n")
    elif summary.by_day or summary.reported.requests:
        from sift_cli.cli.stats_tables import show

        show(summary)
    else:
        emit(b"Nothing is recorded yet. Try: sift run -- make\n")


def register(app: typer.Typer) -> None:
    app.command()(stats)
