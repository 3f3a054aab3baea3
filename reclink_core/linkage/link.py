"""Link two files: the way in to every model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reclink_core.errors import InputError, require
from reclink_core.files.read import Source
from reclink_core.hints import Progress
from reclink_core.linkage.cautions import cautions, is_identified, repeat_notes
from reclink_core.linkage.columns import Reading
from reclink_core.linkage.comparison import compare
from reclink_core.linkage.fellegi_sunter import fit_fellegi_sunter
from reclink_core.linkage.fields import Fields, Suggestion, choose_fields
from reclink_core.linkage.fit import MODELS, Estimate, Fit, Model
from reclink_core.linkage.one_to_one import fit_one_to_one
from reclink_core.linkage.people import find_people
from reclink_core.linkage.records import Records, encode_fields
from reclink_core.linkage.tables import Columns, File, open_files
from reclink_core.linkage.threads import in_parallel
from reclink_core.linkage.user_blocks import BlockOn, block_columns, block_fields
from reclink_core.planning.curve import ThresholdCurve

MOST_FIELDS = 40


def link(
    a: Source,
    b: Source,
    id: Columns | None = None,
    *,
    model: str | None = None,
    cluster: Columns | None = None,
    block_on: BlockOn | None = None,
    fields: Fields | None = None,
    exclude: Iterable[str] = (),
    person_id: Columns | None = None,
    many_to_one: bool = False,
    missing_codes: Sequence[object] = (),
    day_first: bool | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Find each record of file A's best candidate in file B, and the chance that it is right.

    Parameters
    ----------
    a, b
        The study's people and the registry, as data frames, paths or bytes.
    id
        The column that identifies each row, or file A's and file B's. By default it is the column
        called "id", and in a file without one the row's number, from 1.
    model
        "one-to-one" (the default), "fellegi-sunter", or "multilevel", which `cluster` implies.
    cluster
        The column of hospitals, when the two files give them different IDs.
    block_on
        Columns on all of which a link must agree. A list of such lists allows any one of them.
    fields
        What to compare: column names, pairs of names, `Field` objects, or a mapping from a column to
        its kind or to its name in file B. By default, `suggest_fields` decides.
    exclude
        Columns of either file that are never compared, such as the treatment and the outcome.
    person_id
        The column that one person's rows share, in whichever file has it.
    many_to_one
        Let several records of file A link to one of file B.
    missing_codes
        Values that mean "unknown", beside the usual placeholders.
    day_first
        Whether 01/02/1980 is in February. By default the values decide, and a warning says if they cannot.

    Examples
    --------
    >>> from reclink_core.simulation.synthetic import generate, named
    >>> pair = generate(named(n_a=300, n_b=1_000), seed=1)
    >>> fit = link(pair.a, pair.b, id="id")
    >>> fit.status, round(fit.overlap, 1), list(fit.links)
    ('converged', 0.5, ['id_a', 'id_b', 'probability', 'any_match'])
    """
    progress = progress or (lambda share, step: None)
    chosen = _model(model, cluster, block_on is not None or person_id is not None or many_to_one)
    progress(0.0, "Reading the files")
    files = open_files(a, b, id, exclude=exclude, person_id=person_id, cluster=cluster)
    if chosen == "multilevel":
        from reclink_core.linkage.multilevel.hospitals import read_hospitals

        hospitals = [read_hospitals(file.table, file.roles["cluster"], file.side) for file in files]
        for file, own in zip(files, hospitals, strict=True):
            file.reserved.update(dict.fromkeys(own.columns, "it describes the cluster") | file.reserved)

    progress(0.1, "Cleaning the fields")
    blocks = block_columns(block_on)
    needed = [column for block in blocks for column in block]
    suggestion = choose_fields(*files, fields, Reading(missing_codes, day_first), needed)
    _check_count(suggestion)
    records = Records(encode_fields(suggestion), suggestion.set_aside, *(file.position for file in files))
    notes, positions = [*suggestion.notes], block_fields(blocks, records)
    del suggestion

    progress(0.3, "Comparing records")
    if chosen == "multilevel":
        from reclink_core.linkage.multilevel.fit import fit_multilevel

        estimate = fit_multilevel(records, hospitals[0], hospitals[1], progress)
    else:
        estimate = _fit_pairs(chosen, files, records, positions, many_to_one, progress)
    grouped_by = [records.fields[k].name for block in positions for k in block]
    grouped_by += [files[0].roles["cluster"]] if chosen == "multilevel" else []
    fit = _result(chosen, files, records, estimate, notes, tuple(dict.fromkeys(grouped_by)))
    progress(1.0, "Done")
    return fit


def _model(name: str | None, cluster: Columns | None, has_pair_options: bool) -> Model:
    name = name or ("one-to-one" if cluster is None else "multilevel")
    model = next((known for known in MODELS if known == name), None)
    if model is None:
        raise InputError(f"There is no model of that name: choose one of {', '.join(MODELS)}.")
    if model == "multilevel":
        require(cluster is not None, "The multi-level model needs a cluster column: name the hospital column.")
        require(
            not has_pair_options,
            "The multi-level model takes no blocking, person ID or many-to-one option: leave them out.",
        )
    else:
        require(
            cluster is None,
            "Only the multi-level model uses a cluster column: choose that model, or leave the column out.",
        )
    return model


def _check_count(suggestion: Suggestion) -> None:
    require(
        suggestion.fields,
        "The files have no shared columns that can be compared, apart from IDs and columns that are empty, "
        "constant or coded differently: give matching columns the same name, or pair them as fields.",
    )
    require(
        len(suggestion.fields) <= MOST_FIELDS,
        f"The files share {len(suggestion.fields):,} columns and at most {MOST_FIELDS} can be compared: "
        "choose as fields those that identify a person.",
    )


def _fit_pairs(
    model: Model,
    files: tuple[File, File],
    records: Records,
    blocks: list[list[int]],
    many_to_one: bool,
    progress: Progress,
) -> Estimate:
    columns = [field.a for field in records.fields], [field.b for field in records.fields]
    people_a, people_b = in_parallel(
        lambda k: find_people(columns[k], files[k].column("person ID")), range(2), min(records.n_a, records.n_b)
    )
    comparison = compare(records, people_a, people_b, blocks)
    progress(0.5, "Measuring chance agreement")
    if model == "fellegi-sunter":
        estimate = fit_fellegi_sunter(comparison)
    else:
        estimate = fit_one_to_one(comparison, many_to_one, progress)
    if not is_identified(estimate, records):
        estimate = replace(estimate, status="not identified")
    return replace(
        estimate, warnings=(*cautions(estimate, records), *estimate.warnings, *repeat_notes(people_a, people_b))
    )


def _result(
    model: Model,
    files: tuple[File, File],
    records: Records,
    estimate: Estimate,
    notes: list[str],
    grouped_by: tuple[str, ...],
) -> Fit:
    a, b = files
    if "ID" not in a.roles:
        estimate = estimate.take(np.argsort(a.position[estimate.row_a]))
    links = pd.DataFrame(
        {
            "id_a": a.ids.array.take(estimate.row_a),
            "id_b": b.ids.array.take(estimate.row_b),
            "probability": estimate.probability,
            "any_match": estimate.any_match,
        }
    )
    curve = ThresholdCurve.from_table(
        estimate.probability,
        n_records=records.n_a,
        any_match=estimate.any_match,
        unlisted_matches=float(np.maximum(estimate.overlap * records.n_a - estimate.any_match.sum(), 0)),
        calibrated=model != "fellegi-sunter" and estimate.status != "not identified",
    )
    unsettled = (
        "The model reached its iteration limit before its estimates settled, so its probabilities may be "
        "off. Check them against a reviewed sample, or add a field."
    )
    return Fit(
        model,
        estimate.status,
        links,
        curve,
        [*[unsettled] * (estimate.status == "not converged"), *notes, *estimate.warnings],
        estimate.overlap,
        estimate.never_compared,
        estimate.n_pairs,
        estimate.blocking,
        estimate.parameters,
        estimate.weights,
        estimate.history,
        a.position[estimate.row_a],
        b.position[estimate.row_b],
        estimate.patterns,
        estimate.clusters,
        grouped_by,
        records,
    )
