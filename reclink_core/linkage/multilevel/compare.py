"""Compare each record of file A with the patients of every hospital that may be its own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.multilevel.counts import pattern_of
from reclink_core.linkage.multilevel.model import Mixture

MOST_PAIRS = 500_000_000
"""The most record pairs inside matching hospitals."""
RIVALS = 10
_DOUBTFUL_PAIRS, _DOUBTFUL_VISITS, _LEAST_LOG_ODDS = 10_000_000, 100_000, -12.0
_BLOCK_PAIRS = 500_000


@dataclass(frozen=True, eq=False)
class Visits:
    """Comparisons of one record of file A with one whole hospital of file B.

    A candidate's share is one over its hospital's size, times the rarity of the values that agree.

    Attributes
    ----------
    row_a, hospital_pair
        Each visit's record and pair of hospitals.
    by_pattern
        Each visit's candidates' shares, summed by pattern.
    rival_visit, rival_b, rival_pattern, rival_share
        The strongest few candidates of each record.
    """

    row_a: Array
    hospital_pair: Array
    by_pattern: sparse.csr_array
    rival_visit: Array
    rival_b: Array
    rival_pattern: Array
    rival_share: Array


def compare(mixture: Mixture) -> Visits:
    """Visit the matching hospitals, and as many of the next likeliest as a budget allows."""
    parts = zip(*(vars(block).values() for block in _blocks(mixture)), strict=True)
    return Visits(*((sparse.vstack if sparse.issparse(p[0]) else np.concatenate)(p) for p in parts))


def _worth_comparing(mixture: Mixture) -> Array:
    pairs, log_odds = mixture.pairs, mixture.log_odds
    likeliest = np.argsort(-log_odds, kind="stable")[: max(1, np.sum(log_odds > _LEAST_LOG_ODDS))]
    work = (pairs.larger * pairs.smaller)[likeliest].cumsum()
    visits = pairs.a.sizes[likeliest // len(pairs.b.sizes)].cumsum()
    last_sure = max(int(np.sum(log_odds > 0)) - 1, 0)
    require(
        work[last_sure] <= MOST_PAIRS,
        f"The matching hospitals hold {work[last_sure]:,} record pairs and the limit is {MOST_PAIRS:,}: "
        "link a part of the files at a time, or use the one-to-one model.",
    )
    affordable = (work <= work[last_sure] + _DOUBTFUL_PAIRS) & (visits <= visits[last_sure] + _DOUBTFUL_VISITS)
    kept = np.zeros(len(log_odds), bool)
    kept[likeliest[affordable]] = True
    return kept.reshape(len(pairs.a.sizes), -1)


def _rarity(mixture: Mixture, field: int) -> Array:
    """How much more than the average agreement it says to agree with each record of file B."""
    pairs, m, u = mixture.pairs, mixture.m[field], mixture.u[field]
    redrawn = min((1 - m) / (1 - u), 1)
    rarity = np.ones(len(pairs.b.hospital))
    rarity[pairs.b.codes[field] >= 0] = (redrawn + (1 - redrawn) / pairs.common[field].frequency) * u / m
    return rarity


def _blocks(mixture: Mixture) -> Iterator[Visits]:
    a, b = mixture.pairs.a, mixture.pairs.b
    members_a, members_b = (
        np.split(np.argsort(file.hospital, kind="stable"), file.sizes.cumsum()[:-1]) for file in (a, b)
    )
    rarities = [_rarity(mixture, field) for field in range(len(b.codes))]
    kept, n_patterns, n_visits = _worth_comparing(mixture), len(mixture.ratio), 0
    for own in np.flatnonzero(kept.any(axis=1)):
        theirs = np.flatnonzero(kept[own])
        hospital_pairs = own * len(b.sizes) + theirs
        rows_b = np.concatenate([members_b[hospital] for hospital in theirs])
        which = np.repeat(np.arange(len(theirs)), b.sizes[theirs])
        per_record = max(len(rows_b), len(theirs) * n_patterns)
        for rows_a in np.array_split(members_a[own], min(a.sizes[own], 1 + a.sizes[own] * per_record // _BLOCK_PAIRS)):
            pattern = pattern_of(a, rows_a[:, None], b, rows_b)
            share = np.tile(1 / b.sizes[theirs][which], (len(rows_a), 1))
            for codes_a, codes_b, rarity in zip(a.codes, b.codes, rarities, strict=True):
                np.multiply(share, rarity[rows_b], out=share, where=codes_a[rows_a, None] == codes_b[rows_b])
            visit = np.arange(len(rows_a))[:, None] * len(theirs) + which
            size = len(rows_a) * len(theirs)
            by_pattern = np.bincount((visit * n_patterns + pattern).ravel(), share.ravel(), size * n_patterns)
            top = _strongest(share * mixture.ratio[pattern] * expit(mixture.log_odds[hospital_pairs])[which])
            yield Visits(
                np.repeat(rows_a, len(theirs)),
                np.tile(hospital_pairs, len(rows_a)),
                sparse.csr_array(by_pattern.reshape(size, n_patterns)),
                n_visits + visit[top],
                rows_b[top[1]],
                pattern[top],
                share[top],
            )
            n_visits += size


def _strongest(support: Array) -> tuple[Array, Array]:
    """An index of each row's largest values."""
    count = min(RIVALS, support.shape[1])
    top = np.sort(np.argpartition(-support, count - 1, axis=1)[:, :count], axis=1)
    return np.arange(top.size) // count, top.ravel()
