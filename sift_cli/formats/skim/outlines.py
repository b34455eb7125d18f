"""Rare lines among very varied ones, by their outlines: their capitals and punctuation."""

from __future__ import annotations

import string
from functools import cache

import numpy as np

from sift_cli.formats.skim.loaded import Block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from numpy.typing import NDArray

    Keys = NDArray[np.uint32]

_LOWER_CASE = (string.ascii_lowercase + string.digits + "ABCDEF").encode()
_EITHER_CASE = (string.ascii_letters + string.digits).encode()
_RARE = 20  # lines with one outline
_FEW_OUTLINES = 200
_MOST_REMEMBERED = 100_000
_BLOCKS_WITHOUT_CAPITALS = 8  # before they are tried again
_BASE = 0x9E3779B1  # of the hash; it is odd, and so has an inverse


class Outlines:
    """Only their hashes are kept, in arrays: an object for each line would take three times as long."""

    def __init__(self) -> None:
        self.are_few = False  # in the last block
        self._keys: Keys = np.array([0xFFFFFFFF], np.uint32)  # sorted; no search passes this last one
        self._counts = np.array([_RARE + 1])
        self._without_capitals = 0  # blocks to come

    def rare(self, block: Block, most: int) -> tuple[list[int], list[int]]:
        """The first lines whose outline no other has had so far, and those whose outline few have."""
        self._without_capitals -= 1
        has_capitals = self._without_capitals < 0
        hashes = _hashes(block.data.translate(None, _LOWER_CASE if has_capitals else _EITHER_CASE))
        keys, key_of_line, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        if has_capitals and len(keys) * 2 > len(hashes):  # ids in mixed case
            self._without_capitals = _BLOCKS_WITHOUT_CAPITALS
            return self.rare(block, most)
        self.are_few = len(keys) <= _FEW_OUTLINES
        totals = self._added(keys, counts)[key_of_line]
        alone, rare = np.flatnonzero(totals == 1)[:most], np.flatnonzero(totals <= _RARE)
        return (alone + block.first).tolist(), (rare + block.first).tolist()

    def _added(self, keys: Keys, counts: NDArray[np.intp]) -> NDArray[np.intp]:
        """Returns the count of each so far."""
        if len(self._keys) >= _MOST_REMEMBERED:
            common = self._counts > _RARE
            self._keys, self._counts = self._keys[common], self._counts[common]
        places = self._keys.searchsorted(keys)
        new = self._keys[places] != keys
        totals = counts + np.where(new, 0, self._counts[places])
        self._counts[places[~new]] = totals[~new]
        self._keys = np.insert(self._keys, places[new], keys[new])
        self._counts = np.insert(self._counts, places[new], totals[new])
        return totals


def _hashes(text: bytes) -> Keys:
    """A polynomial of each line's bytes. The inverse powers undo where in the text the line starts."""
    data = np.frombuffer(text, np.uint8)
    starts = np.append(0, np.flatnonzero(data[:-1] == ord("\n")) + 1)
    powers, inverses = _powers(1 << len(data).bit_length())
    hashes: Keys = np.add.reduceat(data * powers[: len(data)], starts, dtype=np.uint32) * inverses[starts]
    return hashes


@cache
def _powers(count: int) -> list[Keys]:
    return [
        np.full(count, base, np.uint32).cumprod(dtype=np.uint32) for base in (_BASE, pow(_BASE, -1, 1 << 32))
    ]
