"""Which pairs of records are worth comparing.

A pass groups both files by one field, then splits each group that is still too large by a second
field, and so on. A rare surname is thus enough to bring two records together, while a common one
needs more.
"""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.blocks import Blocks
from reclink_core.linkage.records import EncodedField
from reclink_core.linkage.tables import quoted
from reclink_core.linkage.threads import in_parallel

_FEW_PAIRS, _MOST_USER_PAIRS = 80_000, 2_000_000
_MOST_PASSES, _MOST_LOOSE_PASSES, _NEARLY_ALL = 12, 3, 0.995
_SAMPLE = 2_000


@dataclass(frozen=True)
class Pass:
    """What a pair had to agree on for one pass to find it.

    Attributes
    ----------
    order
        The fields, in the order in which they split the blocks.
    depth
        For each row of the smaller file, on how many of those fields a partner had to agree.
    end
        0 or 1 if only the first or the last characters of values had to agree.
    """

    order: list[int]
    depth: Array
    end: int | None = None


@dataclass(frozen=True)
class Candidates:
    """The rows `a` and `b` of each pair, and the passes that found them; none if all pairs are taken."""

    a: Array
    b: Array
    passes: list[Pass]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _View:
    """The codes that a pass groups each file by."""

    a: list[Array]
    b: list[Array]
    end: int | None = None


def _ends_view(fields: list[EncodedField], end: int) -> _View:
    """Each field's first (0) or last (1) characters, where it has such a thing as a typing slip."""
    a, b = [], []
    for field in fields:
        shortened = field.comparison.shortened(end)
        a.append(field.a if shortened is None else shortened[field.a])
        b.append(field.b if shortened is None else shortened[field.b])
    return _View(a, b, end)


def _automatic(fields: list[EncodedField], whole: _View) -> tuple[list[Pass], list[Array]]:
    """Passes on whole values; then on the ends of values, if too many matches could slip through."""
    n_small, n_large = sorted((len(whole.a[0]), len(whole.b[0])))
    # Pairs grow in step with the files, but small files can afford to look further.
    largest_block = int(min(max(5 * np.sqrt(n_large / n_small), _FEW_PAIRS / n_small), n_large / 4))
    orders, caught = _plan_passes(whole, largest_block, _MOST_PASSES)
    jobs = [(whole, order, largest_block) for order in orders]
    if caught < _NEARLY_ALL and any(field.comparison.has_ends for field in fields):
        for view in in_parallel(lambda end: _ends_view(fields, end), (0, 1), n_large):
            smaller = largest_block // 2
            jobs += [(view, order, smaller) for order in _plan_passes(view, smaller, _MOST_LOOSE_PASSES)[0]]
    n_counted = len(jobs)
    if names := [k for k, field in enumerate(fields) if field.other_b is not None]:
        swapped = _View(whole.a, [field.b if field.other_b is None else field.other_b for field in fields])
        jobs.append((swapped, names + [k for k in orders[0] if k not in names], largest_block))
    results = in_parallel(lambda job: _run_pass(*job), jobs, n_large)
    return [one for one, _ in results[:n_counted]], [pairs for _, pairs in results]


def find_candidates(fields: list[EncodedField], user_blocks: list[list[int]]) -> Candidates:
    """The pairs that automatic passes find, and those that agree on all the fields of a user's block."""
    a, b = [field.a for field in fields], [field.b for field in fields]
    if len(a[0]) * len(b[0]) <= _FEW_PAIRS:
        return _gather([Blocks.by(0 * a[0], 0 * b[0]).pairs()], [])
    passes, found = _automatic(fields, _View(a, b))
    notes = []
    for order in user_blocks:
        blocks = Blocks.by(a[order[0]], b[order[0]])
        for k in order[1:]:
            blocks = blocks.split(a[k], b[k])
        if (n_pairs := blocks.n_pairs()) <= _MOST_USER_PAIRS:
            found.append(blocks.pairs())
            passes.append(Pass(order, np.full(min(len(a[0]), len(b[0])), len(order))))
        else:
            notes.append(
                f"Blocking on {quoted(fields[k].name for k in order)} leaves {n_pairs:,} pairs, so only "
                "those that also agree on other fields were compared."
            )
    return _gather(found, passes, tuple(notes))


def _gather(found: list[Array], passes: list[Pass], notes: tuple[str, ...] = ()) -> Candidates:
    pairs = np.concatenate(found)
    pairs.sort()
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return Candidates(pairs >> 32, pairs & 0xFFFFFFFF, passes, notes)


def _run_pass(view: _View, order: list[int], largest_block: int) -> tuple[Pass, Array]:
    """Split blocks along `order` until each has at most `largest_block` rows of the larger file."""
    a, b = view.a, view.b
    n_a, n_b = len(a[0]), len(b[0])
    blocks, depth, found = Blocks.by(a[order[0]], b[order[0]]), np.zeros(min(n_a, n_b), np.int16), []
    for field in order:
        depth[blocks.rows_a if n_a <= n_b else blocks.rows_b] += 1
        if field != order[0]:
            blocks = blocks.split(a[field], b[field])
        size_a, size_b = blocks.sizes()
        shared = (size_a > 0) & (size_b > 0)
        small = ((size_b if n_a <= n_b else size_a) <= largest_block) | (field == order[-1])
        found.append(blocks.only(shared & small).pairs())
        blocks = blocks.only(shared & ~small)
        if not blocks.n_blocks:
            break
    return Pass(order, depth, view.end), np.concatenate(found)


def _plan_passes(view: _View, largest_block: int, most: int) -> tuple[list[list[int]], float]:
    """Orders of fields that between them find nearly every match that agrees on enough to be found.

    Matches are imagined by letting each field of a sampled record agree three times in four. Each
    pass is then built, field by field, to catch as many as it can of those not yet caught. The share of
    them all that the passes catch is returned too.
    """
    small, large = sorted((view.a, view.b), key=lambda columns: len(columns[0]))
    rng = np.random.default_rng(0)
    rows = rng.integers(len(small[0]), size=_SAMPLE)
    n_large = len(large[0])
    bits, agrees = np.empty((2, len(small), _SAMPLE))
    for k, (own, other) in enumerate(zip(small, large, strict=True)):
        share = np.bincount(other + 1, minlength=own.max() + 2) / n_large
        bits[k] = -np.log2(share[own[rows] + 1] + 0.5 / n_large)
        chance = np.where(own[rows] < 0, share[0], 0.75 * (1 - share[0]))
        agrees[k] = rng.random(_SAMPLE) < chance
    gains = np.maximum(bits, 0) * agrees
    needed = np.log2(n_large / largest_block)
    strongest_first = np.argsort(-gains.sum(axis=1), kind="stable").tolist()
    uncaught = np.flatnonzero(gains.sum(axis=0) >= needed)
    orders: list[list[int]] = []
    n_findable = len(uncaught)
    while len(uncaught) > _SAMPLE // 1_000 and len(orders) < most:
        order, caught = _best_order(gains, agrees, uncaught, needed)
        orders.append(order + [k for k in strongest_first if k not in order])
        uncaught = np.setdiff1d(uncaught, caught, assume_unique=True)
    distinct = dict.fromkeys(map(tuple, orders or [strongest_first]))
    return list(map(list, distinct)), (n_findable - len(uncaught)) / _SAMPLE


def _best_order(gains: Array, agrees: Array, live: Array, needed: float) -> tuple[list[int], Array]:
    """Take next the field that gives the most bits for the matches it loses."""
    order: list[int] = []
    caught, lacking = [], np.full(len(live), needed)
    while len(live) and len(order) < len(gains):
        kept = agrees[:, live].mean(axis=1)
        progress = np.minimum(gains[:, live] / lacking, 1).mean(axis=1)
        merit = progress / (1.05 - kept)
        merit[order] = -1
        order.append(int(merit.argmax()))
        lacking = lacking - gains[order[-1], live]
        caught.append(live[lacking <= 0])
        going_on = (lacking > 0) & (agrees[order[-1], live] > 0)
        live, lacking = live[going_on], lacking[going_on]
    return order, np.concatenate(caught)
