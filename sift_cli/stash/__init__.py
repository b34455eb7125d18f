"""Where originals are kept."""

from __future__ import annotations

import os

from sift_cli.core.errors import SiftError
from sift_cli.core.storage import Stash
from sift_cli.stash.local import LocalStash, default_folders


def open_stash(given: str | None = None) -> Stash:
    """The stash that the user named, by option or in the environment, or else the default one."""
    if given == "":
        raise SiftError("the stash directory is empty; name one, or leave the option out")
    place = given or os.environ.get("SIFT_STASH_DIR")
    if not place:
        return LocalStash(default_folders(), named=False)
    folder = os.path.abspath(os.path.expanduser(place))
    stash = LocalStash([folder], named=True)
    stash.given = given and folder
    return stash
