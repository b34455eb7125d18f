"""Python strings into the pipeline and back out of it."""

from __future__ import annotations

from sift_cli.core.intake import Intake
from sift_cli.core.pipeline import Outcome
from sift_cli.core.source import encode


def to_intake(text: str) -> Intake:
    """A string from JSON may hold half of a surrogate pair, where a host cut an emoji in two."""
    return Intake(text.encode("utf-8", "surrogatepass"))


def to_text(data: bytes) -> str:
    """The string that `to_intake` was given. The command line may have stored any bytes."""
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "surrogateescape")


def view_text(outcome: Outcome) -> str | None:
    return to_text(encode(outcome.view.text)) if outcome.view else None
