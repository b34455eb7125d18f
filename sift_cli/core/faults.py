"""A bug must not cost the user their output, and must not go unseen: `sift doctor` shows this record."""

from __future__ import annotations

import os
import time

_MOST_BYTES = 64 << 10


def path() -> str:
    return os.path.join(os.path.expanduser("~"), ".sift", "faults.log")


def tolerate(error: BaseException) -> None:
    """Record the error's class and place, but not its message, which may quote the input.

    SIFT_DEBUG=1 raises it instead.
    """
    if os.environ.get("SIFT_DEBUG") == "1":
        raise error
    place, frame = "an unknown place", error.__traceback__
    while frame:
        module = frame.tb_frame.f_globals.get("__name__", "")
        if module.startswith("sift_cli"):
            place = f"{module}.{frame.tb_frame.f_code.co_name}, line {frame.tb_lineno}"
        frame = frame.tb_next
    line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {type(error).__name__} in {place}\n"
    try:
        os.makedirs(os.path.dirname(path()), 0o700, exist_ok=True)
        with open(path(), "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if file.tell() > _MOST_BYTES:
                file.truncate(0)
            file.write(line)
    except OSError:
        pass  # there is nowhere left to say it


def recorded() -> list[str]:
    """One line for each fault, oldest first: the local date and time, the error's class and its place."""
    try:
        with open(path(), errors="replace") as file:
            return file.read().splitlines()
    except OSError:
        return []
