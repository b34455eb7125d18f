"""The commands that read input: the filter itself, `run` and `detect`."""

import json
from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.cli.filtering import Filter
from sift_cli.core import tokens
from sift_cli.core.options import Options
from sift_cli.core.source import BLOCK, decoded, encode
from sift_cli.formats import FORMATS
from sift_cli.shell.output import emit


def shorten(
    context: typer.Context,
    args: opt.Files = None,
    query: opt.Query = None,
    type: opt.Type = None,
    path: opt.Path = None,
    budget: opt.Budget = None,
    keep: opt.Keep = None,
    lossless: opt.Lossless = False,
    file_hints: opt.FileHints = False,
    follow: opt.Follow = False,
    stash_dir: opt.StashDir = None,
    stats: opt.Stats = False,
    tokenizer: opt.Tokenizer = None,
    as_json: opt.Json = False,
) -> int:
    """Shorten stdin or files. This is what plain `sift` does."""
    return _filter(context).files(args or [])


def run(
    context: typer.Context,
    command: Annotated[
        list[str], typer.Argument(metavar="-- CMD [ARG...]", help="The command, run exactly as given.")
    ],
    query: opt.Query = None,
    type: opt.Type = None,
    path: opt.Path = None,
    budget: opt.Budget = None,
    keep: opt.Keep = None,
    lossless: opt.Lossless = False,
    file_hints: opt.FileHints = False,
    follow: opt.Follow = False,
    stash_dir: opt.StashDir = None,
    stats: opt.Stats = False,
    tokenizer: opt.Tokenizer = None,
    as_json: opt.Json = False,
) -> int:
    """Run a command, shorten its stdout and stderr, and exit with its status."""
    return _filter(context).run(command)


def _filter(context: typer.Context) -> Filter:
    given = context.params
    if given["tokenizer"]:
        tokens.exact(given["tokenizer"])  # fail before any input is consumed
    names = ("query", "type", "path", "budget", "lossless", "file_hints", "tokenizer")
    options = Options(keep=given["keep"] or (), **{name: given[name] for name in names})
    return Filter(options, **{name: given[name] for name in ("stash_dir", "follow", "stats", "as_json")})


def detect(files: opt.Files = None, path: opt.Path = None, as_json: opt.Json = False) -> None:
    """Print the content type of stdin or of each file."""
    names = files or ["-"]
    for name in names:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            head = file.read(BLOCK)
        try:
            found = FORMATS.detect(next(decoded([head]), ""), path or name)
        except UnicodeDecodeError:
            found = "binary"
        line = f"{name}: {found}" if len(names) > 1 else found
        emit(encode((json.dumps({"name": name, "type": found}) if as_json else line) + "\n"))
