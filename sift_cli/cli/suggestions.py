"""Words that plain `sift` would take for missing files, and what the user probably meant by them."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Container

from sift_cli.cli import COMMANDS
from sift_cli.core.errors import SiftError


def refuse_with_suggestion(args: list[str], valued: Container[str]) -> None:
    """`valued` holds the options that take a value."""
    at = 0
    while at < len(args) and args[at].startswith("-") and args[at] != "-":
        at += 2 if args[at] in valued else 1
    if at >= len(args) or os.path.lexists(word := args[at]) or not word.replace("-", "").isalnum():
        return
    before, after = [arg for arg in args[:at] if arg != "--"], args[at + 1 :]
    if word in COMMANDS:
        own_end = after.index("--") if "--" in after else 0 if word == "run" else len(after)
        meant = [word, *after[:own_end], *before, *after[own_end:]]
        raise SiftError(f"options go after the command. Did you mean `sift {shlex.join(meant)}`?")
    from difflib import get_close_matches

    # `stat` is more likely a slip than the program, and `docker` more likely the program.
    is_program = shutil.which(word)
    if close := get_close_matches(word.lower(), [*COMMANDS, "--version"], 1, 0.85 if is_program else 0.65):
        meant = [*close, *after, *before]
    elif is_program:
        meant = ["run", *before, "--", word, *after]
    else:
        return
    raise SiftError(f"{word}: no such file or command. Did you mean `sift {shlex.join(meant)}`?")
