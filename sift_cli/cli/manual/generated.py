"""The files that are made from the command definitions."""

from sift_cli.cli.app import commands
from sift_cli.cli.catalogue import catalogue
from sift_cli.cli.manual import bash, fish, roff, zsh


def generated_files() -> dict[str, str]:
    """Their text, by their path in the source tree."""
    root = catalogue(commands())
    return {
        "man/sift.1": roff.man_page(root),
        "completions/sift.bash": bash.script(root),
        "completions/_sift": zsh.script(root),
        "completions/sift.fish": fish.script(root),
    }
