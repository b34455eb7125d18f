"""A skim that runs on another core while its input still arrives."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from sift_cli.core.aside import Aside
from sift_cli.core.source import BLOCK, Source


class Ahead:
    """It reads an intake's spool file, in the blocks that a later skim would, and so loads the same."""

    def __init__(self, spool: int, skim: Callable[[Iterator[bytes]], Source]) -> None:
        self._spool = spool
        self._told = 0
        self.earlier: Aside | None = None  # reads the output that this one is compared with
        self._hearing, telling = os.pipe()  # a byte for each block that may be read
        self._telling = os.fdopen(telling, "wb", buffering=0)
        self._aside = Aside(lambda: skim(self._blocks()), (spool, self._hearing))

    def _blocks(self) -> Iterator[bytes]:
        at = 0
        while True:
            if not self._telling.closed:
                os.read(self._hearing, 1)
            if not (block := os.pread(self._spool, BLOCK, at)):
                return
            yield block
            at += BLOCK

    def advance(self, spooled: int) -> None:
        if blocks := spooled // BLOCK - self._told:
            self._told += self._telling.write(bytes(blocks))

    def source(self, meanwhile: Callable[[], object]) -> Source:
        """Nothing may be added to the spool until this returns."""
        # The last block, and the empty one after it. Closing isn't enough where a parent holds the pipe too.
        self._telling.write(bytes(2))
        self._telling.close()
        meanwhile()
        source: Source = self._aside.result()
        return source

    def close(self) -> None:
        for aside in filter(None, (self._aside, self.earlier)):
            aside.close()
        self._telling.close()
        os.close(self._hearing)
