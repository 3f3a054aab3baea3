"""Candidates that compete with a record's best one: the same person again, or somebody just as likely."""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison, Pairs
from reclink_core.linkage.reference import likeness

_NEGLIGIBLE = 1e-4
"""How many records of the larger file may be expected to agree this well by chance."""

_OFTEN = 0.2


@dataclass(frozen=True)
class Rivals:
    """p for each best candidate, and sentences on what divided it."""

    best_probability: Array
    warnings: tuple[str, ...]


def _could_be_one_person(comparison: Comparison, first: Array, second: Array, repeated: float) -> Array:
    """Whether two records of file B have nothing personal that clearly differs. People do move house.

    Where repeats are far commoner than twins, it is enough that more agrees than differs.
    """
    agree, differ = likeness(comparison.fields, [field.b for field in comparison.fields], first, second)
    return (differ == 0) | ((agree > differ) & (repeated > _OFTEN))


def judge_rivals(
    comparison: Comparison,
    pairs: Pairs,
    probability: Array,
    weight: Array,
    best: Array,
    many_to_one: bool,
    repeated: float,
) -> Rivals:
    """Add to each `best` pair the probability of other rows that must be the same person in file B.

    They must be when chance could explain neither's agreement with the record of file A, nobody else
    claims them, and no person ID says otherwise. The more of the file is plainly `repeated`, the less
    it takes to believe so.
    """
    people_a, people_b = comparison.people_a, comparison.people_b
    person, copies = people_a.person[pairs.a], people_b.copies[pairs.b]
    leader = np.full(len(people_a.row), -1)
    leader[person[best]] = best
    leader = leader[person]
    sure = weight > np.log(max(people_a.n_people, people_b.n_people) / max(_NEGLIGIBLE, repeated / 4))
    claims = np.bincount(pairs.b, probability * people_a.copies[pairs.a])[pairs.b] - probability
    claimed = (claims > 0.1) & (not many_to_one)

    same = np.flatnonzero(sure & (leader >= 0) & sure[leader] & ~claimed & (not people_b.identified))
    same = same[_could_be_one_person(comparison, pairs.b[same], pairs.b[leader[same]], repeated)]
    pooled = np.bincount(leader[same], (probability * copies)[same], len(person))
    best_probability = np.maximum(probability, pooled)[best]

    level = (leader >= 0) & np.isclose(probability, probability[leader], rtol=1e-4, atol=0)
    among_equals = np.bincount(leader[level], (probability * copies)[level], len(person))[best]
    tied = (among_equals > 0.5) & (among_equals > 1.5 * best_probability)
    outbid = sure[best] & claimed[best] & (best_probability <= 0.5) & ~tied
    n_tied, n_outbid = (int(people_a.copies[pairs.a[best]] @ which) for which in (tied, outbid))
    warnings = []
    if n_tied:
        warnings.append(
            f"The best candidates are tied for {n_tied:,} of file A's records, so they share the link "
            "probability. Another field would separate them. If they are one person, give a person ID."
        )
    if n_outbid > 0.005 * people_a.n_people:
        warnings.append(
            f"{n_outbid:,} of file A's records agree very well with a record of file B that another one "
            "takes. If people can appear in file A more than once, use the many-to-one option."
        )
    return Rivals(best_probability, tuple(warnings))
