"""The command definitions, from which parsing, help, completions and the man page all come."""

import os
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from sift_cli.cli import COMMANDS
from sift_cli.cli.commands import filter
from sift_cli.core.errors import SiftError

_HELP = ["-h", "--help"]


def _help(context: Any) -> str:
    from sift_cli.cli.catalogue import catalogue
    from sift_cli.cli.help import help_text

    name = context.command_path.partition(" ")[2]
    whole = catalogue(commands())
    return help_text(next((page for page in whole.walk() if page.name == name), whole))


class _Group(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return _help(ctx)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args:
            typer.echo(_help(ctx), err=True)
            raise typer.Exit(2)
        return super().parse_args(ctx, args)


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return _help(ctx)


def _use_own_help(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        group.cls = _Group
        if group.typer_instance:
            _use_own_help(group.typer_instance)


def commands(only_filters: bool = False) -> Any:
    """The root of them all. Defining the others would add a tenth to each short run of the filter."""
    app = typer.Typer(
        cls=_Group, add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": _HELP}
    )
    app.command(filter.NAME, hidden=True)(filter.shorten)
    app.command(context_settings={"allow_interspersed_args": False})(filter.run)
    if not only_filters:
        from sift_cli.cli.commands import agents, compact, proxy, replay, request, retrieve, stash, stats

        app.command()(retrieve.retrieve)
        app.command()(filter.detect)
        request.register(app)
        app.add_typer(stash.app, name="stash")
        for group in (proxy, replay, stats, agents, compact):
            group.register(app)
    _use_own_help(app)
    return typer.main.get_command(app)


def invoke(args: list[str]) -> int:
    if not args and os.isatty(0):
        from sift_cli.cli.catalogue import catalogue
        from sift_cli.cli.help import help_text

        typer.echo(help_text(catalogue(commands()), brief=True))
        return 0
    if args[:1] == ["help"] and not os.path.exists("help"):
        args = [*args[1:], "--help"]
    root = commands(only_filters=(COMMANDS - {"run"}).isdisjoint(args[:1]))
    if COMMANDS.union(_HELP).isdisjoint(args[:1]):
        from sift_cli.cli.suggestions import refuse_with_suggestion

        options = root.commands[filter.NAME].params
        refuse_with_suggestion(args, [flag for item in options if item.metavar for flag in item.opts])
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
        message += "" if message.endswith((".", "?")) else "."
        raise SiftError(f"{message} See `{command} --help`.") from None
    return status if isinstance(status, int) else 0
