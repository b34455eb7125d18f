"""`sift stash`."""

from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.core.errors import SiftError
from sift_cli.stash import open_stash, reading
from sift_cli.stash.local import LocalStash
from sift_cli.stash.prune import prune as prune_folder

app = typer.Typer(help="Look after the stored originals.", no_args_is_help=True)


@app.command("list")
def list_entries(stash_dir: opt.StashDir = None) -> None:
    """List the entries, newest first."""
    for key, _, size in open_stash(stash_dir).entries():
        print(key, size)


@app.command()
def path(key: Annotated[str, typer.Argument(metavar="KEY")], stash_dir: opt.StashDir = None) -> None:
    """Print where an entry is stored."""
    stash = open_stash(stash_dir)
    print(stash.location(reading.complete_key(stash, key)))


@app.command()
def prune(stash_dir: opt.StashDir = None) -> None:
    """Remove entries unused for 30 days, and the oldest past 5 GiB."""
    stash = open_stash(stash_dir)
    if not isinstance(stash, LocalStash):
        raise SiftError("a bucket is pruned by its own lifecycle rule")
    results = [prune_folder(folder) for folder in stash.folders()]
    print(f"removed {sum(count for count, _ in results)} entries, {sum(size for _, size in results)} bytes")
