"""What the model sees of a result that a hook was given."""

from __future__ import annotations

import os

from sift_cli.core.errors import SiftError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift_cli.calls.call import ToolCall
    from sift_cli.core.intake import Intake
    from sift_cli.core.options import Options

_LONG_MATCH = 4000


class Saved:
    """A file in which the host kept output that it cut."""

    def __init__(self, path: str) -> None:
        self.path = path


def saved_whole(path: object, head: str = "", tail: str = "", from_text: bool = False) -> Saved | None:
    """The file, if it starts and ends with the text that the host shows.

    Otherwise another plugin has changed that text, perhaps to hide a secret. A path `from_text` may have been
    printed by the command, to get at a file outside its sandbox, so there a short match isn't enough.
    """
    if (from_text and len(tail) < _LONG_MATCH) or not isinstance(path, str) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        start = file.read(4 * len(head)).decode(errors="replace")
        file.seek(max(0, os.path.getsize(path) - 4 * len(tail)))
        end = file.read().decode(errors="replace").rstrip()
    # A cut may be inside a character.
    return Saved(path) if start.startswith(head[:-4]) and end.endswith(tail[4:].rstrip()) else None


def text_of(blocks: Any) -> str | None:
    """The text of content blocks, unless they hold anything else, such as an image."""
    if isinstance(blocks, list) and all(block.get("type") == "text" for block in blocks):
        return "\n".join([block["text"] for block in blocks])
    return None


def options_of(call: ToolCall, output: Intake) -> Options | None:
    """How to shorten the call's output, or None if it must pass untouched."""
    from sift_cli.calls.policy import options_for
    from sift_cli.core.options import Options
    from sift_cli.settings import Settings

    settings = Settings()
    return None if holds_view(output) else options_for(call, Options(budget=settings.budget()), settings)


def view_of(
    call: ToolCall,
    *parts: str | Saved,
    cap: int,
    host_keeps: int,
    status: int | None = None,
    ending: str = "",
    keep: str | None = None,
) -> str | None:
    """The view of the output in `parts` and then `ending`, in `cap` bytes. None keeps the host's text.

    `host_keeps` is how much the host shows by itself, and lines that match `keep` are pinned.
    """
    if all(isinstance(part, str) and len(part) < 256 for part in parts):
        return None  # most output, and it needs no further imports
    from sift_cli.core.intake import MIN_BYTES, Intake
    from sift_cli.core.options import user_pattern
    from sift_cli.hosts import stashes
    from sift_cli.stash import latest, open_stash

    stash = open_stash()
    with Intake(spooler=stash.spool) as output:
        for part in parts:
            _take(part, output)
        output.finished = True
        options = options_of(call, output) if output.size >= MIN_BYTES else None
        # A reply may be capped below the host's own result, and a read that fits there stays whole.
        if options is None or (output.size <= host_keeps and _is_read_that_fits(output, options)):
            return None
        from sift_cli.engine.shorten import shorten

        options = options.replace(status=status, host_keeps=host_keeps, max_bytes=cap - len(ending.encode()))
        if keep:
            options.keep = [user_pattern(keep, "keep")]
        outcome = shorten(output, options, stash)
    if outcome.view is None:
        return None
    stashes.remember(stash, outcome.stash_key)
    latest.note(stash, outcome.stash_key, options.program or outcome.type)
    text = outcome.view.text.encode(errors="surrogateescape").decode(errors="replace")
    return text.removesuffix("\n") + "\n" + ending if ending else text


def _take(part: str | Saved, output: Intake) -> None:
    from sift_cli.core.intake import INPUT_LIMIT
    from sift_cli.stash.local import file_chunks

    if isinstance(part, str):
        return output.add(part.encode(errors="replace"))
    if os.path.getsize(part.path) > INPUT_LIMIT:
        raise SiftError(f"{part.path} is over the limit")
    for chunk in file_chunks(part.path):
        output.add(chunk)
    return None


def holds_view(output: Intake) -> bool:
    from sift_cli.calls.policy import passes_whole

    return passes_whole(next(output.chunks(), b"").decode(errors="replace"))


def _is_read_that_fits(output: Intake, options: Options) -> bool:
    from sift_cli.core import tokens

    if not options.is_read:
        return False
    return tokens.rough(b"".join(output.chunks()).decode(errors="replace")) <= options.ceiling
