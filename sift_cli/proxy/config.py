"""What the user can choose about the proxy."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import urlsplit

from sift_cli.core.errors import SiftError

MOST_BODY_BYTES = 64 << 20
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Config:
    """Without an `upstream`, each request goes to its API's own provider. Port 0 is any free one."""

    upstream: str | None = None
    host: str = "127.0.0.1"
    port: int = 0
    compact: bool = False
    stash_dir: str | None = None
    budget: int | None = None
    allowed_names: tuple[str, ...] = ()  # by which clients may call this machine

    def __post_init__(self) -> None:
        if not self.host:
            raise SiftError("--host is empty; 0.0.0.0 listens on every address")
        if self.upstream is None:
            return
        # No message quotes the URL, which may hold a credential.
        try:
            url = urlsplit(self.upstream)
            valid = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise SiftError("the upstream must be a URL such as https://gateway.example/v1")
