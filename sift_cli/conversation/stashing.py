"""Stash keys for what the notes point to."""

from __future__ import annotations

from sift_cli.core.errors import SiftError
from sift_cli.core.footer import last_key
from sift_cli.core.intake import Intake
from sift_cli.stash import open_stash


def stashed(text: str) -> str:
    """The text's key, or nothing if it can't be stored."""
    try:
        return open_stash().put(Intake(text.encode("utf-8", "replace")))
    except SiftError:
        return ""


def key_of_output(output: str, store: bool) -> str:
    """The original's key, if sift shortened this output. Otherwise its own, if it is to be stored."""
    if key := last_key(output):
        return key
    return stashed(output) if store and output.strip() else ""
