"""Typer's commands, with sift's own help."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


def _help(context: Any) -> str:
    from sift_cli.cli.manual.catalogue import catalogue
    from sift_cli.cli.manual.help import help_text

    root = context.find_root().command
    name = context.command_path.partition(" ")[2]
    whole = catalogue(root)
    return help_text(next((page for page in whole.walk() if page.name == name), whole))


class Group(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return _help(ctx)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args:
            typer.echo(_help(ctx), err=True)
            raise typer.Exit(2)
        return super().parse_args(ctx, args)


class Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return _help(ctx)


def adopt(app: typer.Typer) -> None:
    """Give these classes to every command."""
    for command in app.registered_commands:
        command.cls = Command
    for group in app.registered_groups:
        group.cls = Group
        if group.typer_instance:
            adopt(group.typer_instance)
