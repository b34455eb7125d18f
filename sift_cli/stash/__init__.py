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
    scheme, is_url, _ = place.partition(":/")
    if is_url and len(scheme) > 1 and scheme.isalnum():  # one letter is a Windows drive
        from sift_cli.stash.s3 import S3Stash

        bucket = S3Stash(place)
        bucket.given = given and bucket.url
        return bucket
    folder = os.path.abspath(os.path.expanduser(place))
    stash = LocalStash([folder], named=True)
    stash.given = given and folder
    return stash
