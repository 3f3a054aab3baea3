"""The sample that goes out for review, and the labels that come back from it or from a truth file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.errors import InputError, require
from reclink_core.files.cells import series_text
from reclink_core.files.columns import first_column
from reclink_core.files.numbers import NO, YES, parse_numbers
from reclink_core.files.scores import PROBABILITY, chances, id_columns
from reclink_core.files.values import as_text, clean_text
from reclink_core.hints import Array

BANDS = np.array([0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.9999])
"""The lower ends of the bands of probability by which the review sample is stratified."""

REVIEW_SIZE = 400
WITHOUT_IDS = (
    'These scores have no IDs, so their labels need the columns "probability" and "correct", '
    'with "reviewed" if the rows are counts.'
)

_CORRECT = ("correct", "is_match", "match", "label", "clerical_match_score", "true_match", "same_person")
_UNSURE = ("", "unsure", "maybe", "na")


@dataclass(frozen=True, eq=False)
class Labels:
    """What is known of some best candidates.

    Attributes
    ----------
    probability
        The score of each labelled candidate, or group of them.
    reviewed, correct
        How many there are, and how many of those are right.
    row, has_match
        Where IDs are known: each one's row in the links, and whether its record has any match in
        file B (1 or 0, nan if unknown).
    unlisted_matches
        From a truth file: records with a match but no candidate.
    n_unused
        Reviewed pairs that are not among the links.
    """

    probability: Array
    reviewed: Array
    correct: Array
    row: Array | None = None
    has_match: Array | None = None
    unlisted_matches: int | None = None
    n_unused: int = 0


def band_of(probability: Array) -> Array:
    """The position in `BANDS` of each probability."""
    return np.searchsorted(BANDS, probability, side="right") - 1


def review_sample(links: pd.DataFrame, size: int = REVIEW_SIZE, seed: int = 0) -> pd.DataFrame:
    """Best candidates for a person to review, with empty columns `correct` and `has_match`.

    Each band of probability gets a share in proportion to the square root of its size, so that thin
    bands are seen too. Rows are shuffled and scores left out, so as not to sway the reviewer. The
    index is that of `links`. A larger sample with the same seed contains the smaller.
    """
    require("id_a" in links, f"No sample can be drawn. {WITHOUT_IDS}")
    require(size >= 1, "The review sample needs at least one pair.")
    rng = np.random.default_rng(seed)
    band = band_of(links["probability"].to_numpy())
    bands = [rng.permutation(np.flatnonzero(band == number)) for number in range(len(BANDS))]
    turn = np.concatenate([(np.arange(min(len(rows), size)) + 0.5) / np.sqrt(len(rows)) for rows in bands])
    chosen = np.concatenate([rows[:size] for rows in bands])[np.argsort(turn, kind="stable")[:size]]
    return links[["id_a", "id_b"]].iloc[rng.permutation(chosen)].assign(correct="", has_match="")


def with_records(sample: pd.DataFrame, a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """`sample` followed by its records, with each column of `a` beside the column of `b` in its place.

    `a` and `b` have a row for each row of `sample`, in the same order.
    """
    shown = {
        f"{name} ({side})": table[name].to_numpy()
        for names in zip(a.columns, b.columns, strict=True)
        for side, table, name in zip("AB", (a, b), names, strict=True)
    }
    return sample.assign(**shown)


def _comparable(*columns: pd.Series) -> list[pa.Array]:
    """Two columns of IDs, both without leading zeros or ".0" if one has been treated as numbers."""
    ids = [as_text(series_text(column)) for column in columns]
    if sum(pc.ends_with(own, ".0").true_count > 0 for own in ids) == 1:
        ids = [pc.replace_substring_regex(own, r"^(\d+)\.0$", r"\1") for own in ids]
    padded = [pc.match_substring_regex(own, r"^0\d+$") for own in ids]
    if sum(mask.true_count > 0 for mask in padded) == 1:
        return [pc.replace_substring_regex(own, r"^0+(\d+)$", r"\1") for own in ids]
    return ids


def _answers(table: pd.DataFrame, name: str) -> Array:
    """A column of yes and no as 1 and 0, with nan where it was left open."""
    text = clean_text(table[name])
    answers = parse_numbers(text, name=f'column "{name}"')
    understood = np.isin(answers, (0, 1)) | pc.is_in(text, pa.array(_UNSURE)).to_numpy(zero_copy_only=False)
    require(
        understood.all(),
        f'Row {np.argmin(understood) + 1:,} of column "{name}" is neither yes nor no: write 1 or 0, or leave it empty.',
    )
    return answers


def _from_scores(table: pd.DataFrame, otherwise: str) -> Labels:
    """Labels that carry their own scores: probability, correct and perhaps reviewed."""
    score, correct = first_column(table, *PROBABILITY), first_column(table, *_CORRECT)
    if score is None or correct is None:
        raise InputError(otherwise)
    if counted := first_column(table, "reviewed"):
        reviewed, right = (parse_numbers(table[name], name=f'column "{name}"') for name in (counted, correct))
    else:
        reviewed, right = np.ones(len(table)), _answers(table, correct)
    done = (reviewed > 0) & ~np.isnan(right)
    require(
        np.all((right >= 0) & (right <= reviewed) | ~done),
        "The number correct must be between 0 and the number reviewed.",
    )
    return Labels(chances(as_text(table[score]), score)[done], reviewed[done], right[done])


def _check_is_truth(others: pd.DataFrame) -> None:
    """Refuse to take every pair for true when a column beside the IDs may say that some are not."""
    for name in others:
        answers = set(clean_text(others[name].unique()).to_pylist()) - set(_UNSURE)
        require(
            not first_column([name], "has_match", "match_weight", *PROBABILITY)
            and not (answers & set(NO) and answers <= {*YES, *NO}),
            f'The labels have a column "{name}" but none named "correct". If they are a reviewed sample, '
            'put its answers under "correct". If they list all the true pairs, keep only the two IDs.',
        )


def _from_truth(probability: Array, row: Array, is_best: Array, n_matched: int) -> Labels:
    correct, has_match = np.zeros((2, len(probability)))
    correct[row[is_best]], has_match[row[row >= 0]] = 1, 1
    everyone = np.arange(len(probability))
    return Labels(probability, np.ones(len(everyone)), correct, everyone, has_match, n_matched - int(has_match.sum()))


def _from_review(probability: Array, row: Array, is_best: Array, table: pd.DataFrame, column: str) -> Labels:
    correct = _answers(table, column)
    other = first_column(table, "has_match")
    has_match = np.where(correct == 1, 1, _answers(table, other) if other else np.nan)
    answered = ~np.isnan(correct)
    require(answered.any(), f'Column "{column}" is empty: write 1 for each right pair and 0 for each wrong one.')
    # A list of true pairs read as a sample would show no false link at any score.
    require(
        (correct == 0).any() or (first_column([column], "correct") and is_best[answered].all()),
        f'Column "{column}" says that every pair is right. If the file lists all the true pairs, delete that '
        'column. If it is a reviewed sample, name the column "correct" and keep only best candidates.',
    )
    usable = np.flatnonzero(answered & is_best)
    _, first, repeat = np.unique(row[usable], return_index=True, return_inverse=True)
    require(
        np.array_equal(correct[usable][first][repeat], correct[usable]),
        "A pair is labelled both right and wrong: keep one row for each pair.",
    )
    used = usable[first]
    n_unused = int(np.count_nonzero(answered & ~is_best))
    return Labels(probability[row[used]], np.ones(len(used)), correct[used], row[used], has_match[used], None, n_unused)


def match_labels(links: pd.DataFrame, table: pd.DataFrame) -> Labels:
    """Attach to `links` a reviewed sample (with a column `correct`) or a list of all the true pairs."""
    ids, correct = id_columns(list(table.columns)), first_column(table, *_CORRECT)
    if not ids and not correct and table.shape[1] == 2:
        ids = list(table.columns)
    if "id_a" not in links:
        return _from_scores(table, WITHOUT_IDS)
    if not ids:
        return _from_scores(
            table, 'Labels need columns "id_a" and "id_b", as in the review sample or a list of true pairs.'
        )
    if correct is None:
        _check_is_truth(table.drop(columns=ids))
        table = table[(table[ids] != "").all(axis="columns")]
    (own_a, their_a), (own_b, their_b) = (
        _comparable(links[own], table[their]) for own, their in zip(("id_a", "id_b"), ids, strict=True)
    )
    found = pc.index_in(their_a, own_a)
    is_best = pc.equal(own_b.take(found), their_b).fill_null(False).to_numpy(zero_copy_only=False)
    require(
        is_best.any(),
        "None of the labelled pairs is among the best candidates: check that the labels are for these "
        "files, and that the first ID is from file A in both.",
    )
    probability, row = links["probability"].to_numpy(), found.fill_null(-1).to_numpy()
    if correct is None:
        return _from_truth(probability, row, is_best, len(their_a.unique()))
    return _from_review(probability, row, is_best, table, correct)
