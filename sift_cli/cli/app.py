"""The command definitions, from which parsing, help, completions and the man page all come."""

import os

import typer

from sift_cli.cli.commands import agents, compact, filter, request, retrieve, stash, stats
from sift_cli.cli.main import COMMANDS

app = typer.Typer(
    help="Shorten tool output before an LLM reads it. Nothing is lost.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("filter", hidden=True)(filter.shorten)
app.command(context_settings={"allow_interspersed_args": False})(filter.run)
app.command()(retrieve.retrieve)
app.command()(filter.detect)
app.add_typer(stash.app, name="stash")
for group in (request, stats, agents, compact):
    group.register(app)


def invoke(args: list[str]) -> int:
    if not args and os.isatty(0):
        args = ["--help"]
    if COMMANDS.isdisjoint(args[:1]) and args[:1] not in (["-h"], ["--help"]):
        args = ["filter", *args]
    try:
        status = typer.main.get_command(app).main(args, "sift", standalone_mode=False)
    except typer.TyperException as error:
        from sift_cli.core.errors import SiftError

        raise SiftError(f"{error.format_message()} See `sift --help`.") from None
    return status if isinstance(status, int) else 0
