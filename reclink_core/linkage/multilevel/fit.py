"""Link two files whose hospitals have no shared ID."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.hints import Array, Progress
from reclink_core.linkage.fit import Estimate, Status, parameter_table
from reclink_core.linkage.multilevel.candidates import Best, best_candidates, no_candidates
from reclink_core.linkage.multilevel.counts import Clustered, pattern_of
from reclink_core.linkage.multilevel.gain import RECALLS, false_share, fellegi_sunter_false_share
from reclink_core.linkage.multilevel.hospitals import FileHospitals
from reclink_core.linkage.multilevel.model import Mixture, Pairs, fit_mixture
from reclink_core.linkage.multilevel.names import LEVELS, name_levels
from reclink_core.linkage.multilevel.result import HospitalMatches
from reclink_core.linkage.records import EncodedField, Records

MOST_FIELDS = 6
MOST_CELLS = 40_000_000
"""The most that hospital pairs × 2 to the power of the fields may be."""
_LEAST_EVIDENCE = 15.0  # In log-likelihood. Files that share nobody stay far below it.
_LEAST_SHOWN = 0.01
_STATES = np.array(["equal", "different", "missing"])


def fit_multilevel(
    records: Records, in_a: FileHospitals, in_b: FileHospitals, progress: Progress | None = None
) -> Estimate:
    """Match hospitals by their patients and names, then patients within the matching hospitals."""
    progress = progress or (lambda share, step: None)
    fields = _strongest_fields(records.fields, len(in_a.ids) * len(in_b.ids))
    pairs = Pairs(
        Clustered(in_a.of_record, [field.a for field in fields]),
        Clustered(in_b.of_record, [field.b for field in fields]),
    )
    levels = name_levels(list(in_a.names), list(in_b.names))
    names = levels if np.ptp(levels) else None  # Codes such as H001 tell no hospitals apart.
    progress(0.3, "Matching hospitals")
    mixture = fit_mixture(pairs, names)
    progress(0.7, "Matching patients")
    overlaps = mixture.evidence >= _LEAST_EVIDENCE
    best = best_candidates(mixture) if overlaps else no_candidates(mixture)

    problem = _why_not_identified(pairs)
    status: Status = "converged" if mixture.converged and best.converged else "not converged"
    status = "not identified" if problem else status if overlaps else "no evidence of overlap"
    field_names = [field.name for field in fields]
    bits = np.log2([best.m / mixture.u, (1 - best.m) / (1 - mixture.u), np.ones(len(fields))])
    states = pairs.patterns[pattern_of(pairs.a, best.row_a, pairs.b, best.row_b)]
    patterns = pd.DataFrame(_STATES[pairs.patterns], columns=field_names)
    return Estimate(
        best.row_a,
        best.row_b,
        best.probability,
        best.any_match,
        parameters=parameter_table(
            field_names,
            [("equal", "different")] * len(fields),
            *([np.array([rate, 1 - rate]) for rate in rates] for rates in (best.m, mixture.u)),
        ),
        weights=pd.DataFrame(np.take_along_axis(bits, states, axis=0), columns=field_names),
        history=mixture.history,
        status=status,
        overlap=float(best.any_match.sum() / records.n_a),
        n_pairs=records.n_a * records.n_b,
        patterns=patterns.assign(pairs=pairs.totals.astype(int), matches=best.matches).query("pairs > 0"),
        clusters=HospitalMatches(
            _hospital_table(best, in_a, in_b, names), _gain(mixture, best, names), len(in_a.ids), len(in_b.ids)
        ),
        warnings=tuple(filter(None, [problem, *_cautions(records, fields, in_a, in_b, overlaps)])),
    )


def _strongest_fields(fields: Sequence[EncodedField], hospital_pairs: int) -> list[EncodedField]:
    """As many fields as can be enumerated, keeping those that tell the most people apart."""
    affordable = min(int(np.log2(MOST_CELLS / hospital_pairs)), MOST_FIELDS)
    require(
        affordable >= 3,
        f"The cluster column gives {hospital_pairs:,} pairs of hospitals and the limit is "
        f"{MOST_CELLS // 8:,}: check that it holds hospitals rather than people, or link a region at a time.",
    )

    def bits(field: EncodedField) -> float:
        share = np.bincount(field.b + 1, minlength=field.n_values + 1)[field.a + 1] / len(field.b)
        return float(-np.log2(share[(field.a >= 0) & (share > 0)]).sum() * np.mean(field.b >= 0))

    kept = sorted(fields, key=bits, reverse=True)[:affordable]
    return [field for field in fields if field in kept]


def _why_not_identified(pairs: Pairs) -> str | None:
    if len(pairs.a.codes) < 2:
        cause, remedy = "one field", "add a second field that describes the patient"
    elif np.mean(pairs.larger * pairs.smaller >= 3) < 0.5:
        cause, remedy = "fewer than three record pairs in most pairs of hospitals", "check the cluster column"
    else:
        return None
    return (
        f"The multi-level model is not identified with {cause}, so its probabilities cannot set a "
        f"sample size: {remedy}."
    )


def _cautions(
    records: Records, used: list[EncodedField], in_a: FileHospitals, in_b: FileHospitals, overlaps: bool
) -> list[str]:
    cautions = []
    if not overlaps:
        cautions.append(
            "No pair of hospitals shares more look-alike patients than chance would give, so nothing was "
            "linked: check that the cluster column means the same in both files, or link without it."
        )
    if unused := [f'"{field.name}"' for field in records.fields if field not in used]:
        cautions.append(
            f"The multi-level model can enumerate {len(used)} fields here, so the weakest were left out: "
            f"{', '.join(unused)}. The one-to-one model uses every field."
        )
    for side, n_blank, result in (("A", in_a.n_blank, "less surely"), ("B", in_b.n_blank, "rarely")):
        if n_blank:
            cautions.append(f"File {side} has records without a hospital, which are linked {result}.")
    return cautions


def _hospital_table(best: Best, in_a: FileHospitals, in_b: FileHospitals, names: Array | None) -> pd.DataFrame:
    probability = best.hospital_probability
    shown = probability > 0.5
    shown[np.arange(len(shown)), probability.argmax(axis=1)] = True
    own, theirs = np.nonzero(shown)
    matches = np.zeros(shown.shape)
    np.add.at(matches, (in_a.of_record[best.row_a], in_b.of_record[best.row_b]), best.probability)
    plausible = probability[shown] >= _LEAST_SHOWN
    columns = {
        "hospital_a": in_a.ids[own],
        "hospital_b": np.where(plausible, in_b.ids[theirs], ""),
        "probability": probability[shown],
        "records_a": np.bincount(in_a.of_record)[own],
        "records_b": np.bincount(in_b.of_record)[theirs] * plausible,
        "matches": matches[shown],
    }
    if names is not None:
        columns["name_a"] = in_a.names[own]
        columns["name_b"] = np.where(plausible, in_b.names[theirs], "")
        columns["names"] = np.where(plausible, np.array(LEVELS)[names[shown]], "")
    return pd.DataFrame(columns, index=own)


def _gain(mixture: Mixture, best: Best, names: Array | None) -> pd.DataFrame:
    pairs, expected = mixture.pairs, best.matches.sum()
    plain = np.full(len(RECALLS), np.nan)
    if expected and len(pairs.a.codes) + (names is not None) >= 3:
        shared = best.hospital_probability.ravel() * pairs.smaller
        by_level = np.eye(len(LEVELS))[-1] if names is None else np.bincount(names.ravel(), shared, len(LEVELS))
        plain = fellegi_sunter_false_share(pairs, names, np.outer(best.matches, by_level / by_level.sum()))
    own = false_share(best.probability, np.ones(len(best.row_a)), best.probability, expected)
    return pd.DataFrame({"recall": RECALLS, "multilevel": own, "fellegi_sunter": plain})
