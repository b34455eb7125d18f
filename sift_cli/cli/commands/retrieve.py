"""`sift retrieve`."""

from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.cli.retrieving import print_original
from sift_cli.core.errors import SiftError


def retrieve(
    key: opt.Key,
    lines: Annotated[
        str | None, typer.Option("--lines", metavar="A:B", help="Only these lines: A:B, A:, :B or A.")
    ] = None,
    grep: Annotated[
        str | None, typer.Option("--grep", metavar="REGEX", help="Only matching lines, with their numbers.")
    ] = None,
    context: Annotated[
        int, typer.Option("--context", "-C", metavar="N", min=0, help="Lines around each --grep match.")
    ] = 0,
    count: Annotated[
        bool, typer.Option("--count", help="Only the number of lines that match --grep.")
    ] = False,
    pointer: Annotated[
        str | None,
        typer.Option("--pointer", metavar="/a/0", help="Only this value of a JSON or XML original."),
    ] = None,
    query: Annotated[
        str | None,
        typer.Option("--query", "-q", metavar="TEXT", help="Print a view of the part, ranked by this."),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(
            "--budget", "-b", metavar="TOKENS", min=0, help="Print a view of the part if it is larger."
        ),
    ] = None,
    stash_dir: opt.StashDir = None,
) -> int:
    """Print an original, or part of it.

    Lines are counted as in a view's gaps, also in a view of a part. The status is 1 for an unknown key,
    or when nothing matches.
    """
    if context and grep is None:
        raise SiftError("--context needs --grep")
    return print_original(
        key,
        stash_dir,
        lines=lines,
        pattern=grep,
        context=context,
        pointer=pointer,
        only_count=count,
        query=query,
        budget=budget,
    )
