"""The command definitions, from which parsing, help, completions and the man page all come."""

import os
from typing import Any

import typer

from sift_cli.cli.commands import agents, compact, filter, proxy, replay, request, retrieve, stash, stats
from sift_cli.cli.main import COMMANDS
from sift_cli.cli.parsing import Group, adopt
from sift_cli.core.errors import SiftError

_HELP = ["-h", "--help"]

app = typer.Typer(
    cls=Group, add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": _HELP}
)
app.command(filter.NAME, hidden=True)(filter.shorten)
app.command(context_settings={"allow_interspersed_args": False})(filter.run)
app.command()(retrieve.retrieve)
app.command()(filter.detect)
request.register(app)
app.add_typer(stash.app, name="stash")
for group in (proxy, replay, stats, agents, compact):
    group.register(app)
adopt(app)


def invoke(args: list[str]) -> int:
    root: Any = typer.main.get_command(app)
    if not args and os.isatty(0):
        from sift_cli.cli.manual.catalogue import catalogue
        from sift_cli.cli.manual.help import help_text

        typer.echo(help_text(catalogue(root), brief=True))
        return 0
    if args[:1] == ["help"] and not os.path.exists("help"):
        args = [*args[1:], "--help"]
    if COMMANDS.union(_HELP).isdisjoint(args[:1]):
        from sift_cli.cli.mistyped import refuse_slips

        options = root.commands[filter.NAME].params
        refuse_slips(args, [flag for item in options if item.metavar for flag in item.opts])
        args = [filter.NAME, *args]
    # Not `root.main`, which ends with status 1 when a reader such as `head` leaves.
    try:
        with root.make_context("sift", list(args)) as context:
            status = root.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        command = f"sift {args[0]}" if args[0] in COMMANDS else "sift"
        message = error.format_message()
        raise SiftError(f"{message}{'.' * (message[-1] not in '.?')} See `{command} --help`.") from None
    return status if isinstance(status, int) else 0
