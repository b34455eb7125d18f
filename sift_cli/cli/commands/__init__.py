"""Typer commands, one module for each group. `cli.app` puts them together."""
