"""Each record's best pair, from more pairs than fit in memory."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.hints import Array

_PARTS = 16
_FEWEST_WAITING = 50_000


def _best(pairs: pa.Table) -> pa.Table:
    """The highest `score` of each `id_a`. A tie goes to the lowest `id_b`, whatever the order of rows."""
    ids = pc.dictionary_encode(pairs["id_a"].combine_chunks())
    record, score = ids.indices.to_numpy(), pairs["score"].to_numpy()
    highest = np.full(len(ids.dictionary), -np.inf)
    np.maximum.at(highest, record, score)
    top = np.flatnonzero(score == highest[record])
    if len(top) > len(highest):
        tied = np.bincount(record[top])[record[top]] > 1
        rivals = top[tied][pc.sort_indices(pairs["id_b"].take(top[tied])).to_numpy()]
        top = np.concatenate([top[~tied], rivals[np.unique(record[rivals], return_index=True)[1]]])
    return pairs.take(top)


def _part_of(ids: pa.Array) -> Array:
    """A part for each ID, from the sum of its bytes. No ID is empty."""
    starts = np.frombuffer(ids.buffers()[1], np.int32)[ids.offset : ids.offset + len(ids) + 1]
    characters = np.frombuffer(ids.buffers()[2], np.uint8)[: starts[-1]]
    return np.add.reduceat(characters, starts[:-1], dtype=np.uint8) % _PARTS


def best_pairs(batches: Iterable[pa.RecordBatch]) -> list[pa.Table]:
    """Reduce batches with columns `id_a`, `id_b` and `score` to one row per `id_a`, in several tables.

    The records are split into parts that are reduced separately, and only when half as many rows
    again are waiting. So time grows with the pairs, and memory with the records.
    """
    parts: list[list[pa.Table]] = [[] for _ in range(_PARTS)]
    for batch in batches:
        if not batch.num_rows:
            continue
        part_of = _part_of(batch["id_a"])
        for number, part in enumerate(parts):
            part.append(pa.table(batch.take(np.flatnonzero(part_of == number))))
            if sum(map(len, part[1:])) > max(len(part[0]) // 2, _FEWEST_WAITING):
                part[:] = [_best(pa.concat_tables(part))]
    for part in filter(None, parts):
        part[:] = [_best(pa.concat_tables(part))]
    return [table for part in parts for table in part if table.num_rows]
