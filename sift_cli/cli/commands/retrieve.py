"""`sift retrieve`."""

from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.cli.recovery import print_original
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
    pointer: Annotated[
        str | None, typer.Option("--pointer", metavar="/a/0", help="Only this value of a JSON original.")
    ] = None,
    stash_dir: opt.StashDir = None,
) -> int:
    """Print an original, or part of it.

    Lines are counted as in a view's gaps. The status is 1 for an unknown key, or when nothing matches.
    """
    if context and grep is None:
        raise SiftError("--context needs --grep")
    return print_original(
        key, lines=lines, pattern=grep, context=context, pointer=pointer, stash_dir=stash_dir
    )
