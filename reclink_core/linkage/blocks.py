"""Rows of two files grouped by the values that they share. Pairs are counted before they are built."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.hints import Array

MOST_PAIRS = 30_000_000


@dataclass(frozen=True)
class Blocks:
    """Rows of each file, and the block, numbered from 0, that each row is in."""

    rows_a: Array
    block_a: Array
    rows_b: Array
    block_b: Array
    n_blocks: int

    @classmethod
    def by(cls, codes_a: Array, codes_b: Array) -> "Blocks":
        """Group both files by a field's codes. Missing values go together."""
        rows_a, rows_b = (np.arange(len(codes), dtype=np.int32) for codes in (codes_a, codes_b))
        return cls(rows_a, codes_a + 1, rows_b, codes_b + 1, int(max(codes_a.max(), codes_b.max())) + 2)

    def split(self, codes_a: Array, codes_b: Array) -> "Blocks":
        """Split every block by another field's codes."""
        own_a, own_b = codes_a.take(self.rows_a) + 1, codes_b.take(self.rows_b) + 1
        width = np.int64(max(own_a.max(initial=0), own_b.max(initial=0))) + 1
        keys, size = [self.block_a * width + own_a, self.block_b * width + own_b], int(self.n_blocks * width)
        if size > len(own_a) + len(own_b):
            # Only the smaller file's keys can make pairs. All other rows go to block 0.
            distinct = pd.Index(pd.unique(min(keys, key=len)))
            keys, size = [distinct.get_indexer(own) + 1 for own in keys], len(distinct) + 1
        return Blocks(self.rows_a, keys[0], self.rows_b, keys[1], size)

    def sizes(self) -> tuple[Array, Array]:
        """Rows of file A, and of file B, in each block."""
        return (np.bincount(self.block_a, minlength=self.n_blocks), np.bincount(self.block_b, minlength=self.n_blocks))

    def only(self, wanted: Array) -> "Blocks":
        """The blocks for which `wanted` is true."""
        number = np.cumsum(wanted) - 1
        in_a, in_b = np.flatnonzero(wanted.take(self.block_a)), np.flatnonzero(wanted.take(self.block_b))
        return Blocks(
            self.rows_a[in_a],
            number[self.block_a[in_a]],
            self.rows_b[in_b],
            number[self.block_b[in_b]],
            int(wanted.sum()),
        )

    def n_pairs(self) -> int:
        """How many pairs `pairs` would give."""
        size_a, size_b = self.sizes()
        return int(size_a @ size_b)

    def pairs(self) -> Array:
        """Every pair within a block, as row of A × 2³² + row of B."""
        size_b = self.sizes()[1]
        partners = size_b[self.block_a]
        require(
            partners.sum() <= MOST_PAIRS,
            f"These fields leave more than {MOST_PAIRS:,} pairs of records that cannot be told apart: "
            "add a field that separates people better.",
        )
        ordered_b = np.sort(self.block_b.astype(np.int64) << 32 | self.rows_b) & 0xFFFFFFFF
        last = np.cumsum(size_b)[self.block_a]
        position = np.arange(partners.sum()) + np.repeat(last - np.cumsum(partners), partners)
        return np.repeat(self.rows_a.astype(np.int64) << 32, partners) | ordered_b[position]
