"""`sift stash`."""

import os
from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.core.errors import SiftError
from sift_cli.core.source import encode
from sift_cli.process.output import emit
from sift_cli.process.progress import Progress, byte_size
from sift_cli.stash import open_stash
from sift_cli.stash.local import LocalStash

app = typer.Typer(help="Look after the stored originals.")


@app.command("list")
def list_entries(
    keys: Annotated[bool, typer.Option("--keys", help="Print only the keys.")] = False,
    stash_dir: opt.StashDir = None,
    as_json: opt.Json = False,
) -> None:
    """List each entry's key, age, size, type and first line.

    The age is the time since the entry was stored or last retrieved, and the youngest comes first.
    """
    stash = open_stash(stash_dir)
    if keys:
        return emit("".join(f"{key}\n" for key, _, _ in stash.entries()).encode())
    from sift_cli.cli import stash_list

    return stash_list.print_json(stash) if as_json else stash_list.print_table(stash)


@app.command()
def path(key: opt.Key, stash_dir: opt.StashDir = None) -> None:
    """Print where an entry is stored."""
    from sift_cli.cli.retrieving import full_key

    stash = open_stash(stash_dir)
    emit(encode(stash.location(full_key(stash, key)) + "\n"))


@app.command()
def prune(stash_dir: opt.StashDir = None) -> None:
    """Remove entries unused for 30 days, and the oldest past 5 GiB."""
    from sift_cli.stash.prune import prune as prune_folder

    stash = open_stash(stash_dir)
    if not isinstance(stash, LocalStash):
        raise SiftError("a bucket is pruned by its own lifecycle rule")
    with Progress(lambda: "pruning"):
        results = [prune_folder(folder) for folder in stash.folders()]
        if not (stash_dir or os.environ.get("SIFT_STASH_DIR")):
            from sift_cli.conversation.store import prune as prune_conversations

            prune_conversations()
    count, size = sum(count for count, _ in results), sum(size for _, size in results)
    emit(f"removed {count} {'entry' if count == 1 else 'entries'}, {byte_size(size)}\n".encode())
