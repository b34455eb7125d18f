"""The failures that sift reports in one line. `cli.main` turns them into exit statuses."""


class SiftError(Exception):
    """Bad usage, failed I/O or a limit."""

    status = 2


class NotFoundError(SiftError):
    """An unknown key, or a search without a match."""

    status = 1


class StashError(SiftError):
    """The stash can't be written or reached."""


class MalformedError(Exception):
    """The input isn't what a format took it for, so it gets the line-based view."""
