"""The commands that read input: the filter itself, `run` and `detect`."""

import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.cli.filtering import Filter
from sift_cli.core import tokens
from sift_cli.core.errors import SiftError
from sift_cli.core.options import Options
from sift_cli.core.source import BLOCK, encode
from sift_cli.process.output import emit, warn

NAME = "filter"  # of the hidden command that plain `sift` stands for


def _filter(
    query: opt.Query = None,
    type: opt.Type = None,
    path: opt.Path = None,
    budget: opt.Budget = None,
    keep: opt.Keep = None,
    since: opt.Since = None,
    lossless: opt.Lossless = False,
    file_hints: opt.FileHints = False,
    follow: opt.Follow = False,
    stash_dir: opt.StashDir = None,
    stats: opt.Stats = False,
    tokenizer: opt.Tokenizer = None,
    as_json: opt.Json = False,
    explain: opt.Explain = False,
) -> Filter:
    """Every mistake is found here, before any input is consumed or a command has run."""
    if type is not None and type not in opt.TYPES:
        raise SiftError(f"unknown type {type!r}; choose from {', '.join(opt.TYPES)}")
    if explain and as_json:
        raise SiftError("--explain is for people and --json for programs; choose one")
    if tokenizer:
        tokens.exact(tokenizer)
    options = Options(
        query=query,
        type=type,
        path=path,
        budget=budget,
        keep=keep or (),
        lossless=lossless,
        file_hints=file_hints,
        tokenizer=tokenizer,
    )
    return Filter(
        options,
        stash_dir=stash_dir,
        since=since,
        follow=follow,
        stats=stats,
        as_json=as_json,
        explain=explain,
    )


def _with_filter_options(command: Callable[..., int]) -> Callable[..., int]:
    """Show typer the parameters of `_filter` in the place of the command's `**options`."""
    operand, *own, _ = inspect.signature(command).parameters.values()
    shared = inspect.signature(_filter).parameters.values()
    vars(command)["__signature__"] = inspect.Signature([operand, *shared, *own])
    return command


@_with_filter_options
def shorten(
    files: opt.Files = None,
    command: Annotated[
        str | None,
        typer.Option(
            "--command", metavar="LINE", help="The shell line that printed the input; view as by run."
        ),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
    **options: Any,
) -> int:
    """Shorten tool output before an LLM reads it. Nothing is lost.

    sift reads stdin or files, and prints a view that keeps what a reader needs. Each omission is marked
    where it happens, as in [... 2:214 omitted: 208 passed]. The original is stored first, and the view's
    last line gives the command that gets any of it back. A file named like a command is ./run.
    """
    if version:
        from importlib import metadata

        emit(f"sift {metadata.version('sift-cli')}\n".encode())
        return 0
    return _filter(**options).files(files or [], command)


@_with_filter_options
def run(
    command: Annotated[
        list[str], typer.Argument(metavar="-- CMD [ARG...]", help="The command, run exactly as given.")
    ],
    **options: Any,
) -> int:
    """Run a command, shorten its stdout and stderr, and exit with its status.

    What the command was run to show, such as a file, hits or a diff, stays whole while it fits the budget.
    """
    return _filter(**options).run(list(command))


def detect(files: opt.Files = None, path: opt.Path = None, as_json: opt.Json = False) -> int:
    """Print the content type of stdin or of each file."""
    from sift_cli.cli.stash_list import type_and_text

    names, status = files or ["-"], 0
    for name in names:
        try:
            with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
                found = type_and_text(file.read(BLOCK), path or name)[0]
        except OSError as error:
            warn(f"{name}: {error.strerror}")
            status = 2
            continue
        line = f"{name}: {found}" if len(names) > 1 else found
        emit(encode((json.dumps({"name": name, "type": found}) if as_json else line) + "\n"))
    return status
