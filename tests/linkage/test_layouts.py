import numpy as np
import pandas as pd

import reclink_core as rc
from reclink_core.linkage.analysis import prepare
from reclink_core.linkage.fields import suggest_fields
from reclink_core.linkage.rescale import rescale
from reclink_core.linkage.setup import Setup
from reclink_core.simulation import synthetic

PAIR = synthetic.generate(synthetic.named(400, 1_000), seed=2)
STUDY = {"treatment": "treatment", "outcome": "outcome"}


def with_blank_rows(table):
    return table.set_axis(np.arange(len(table)) * 11 // 10 + 1).reindex(range(len(table) * 11 // 10))


def test_blank_rows_in_a_data_frame_change_nothing_and_positions_still_hold():
    a, b = with_blank_rows(PAIR.a), with_blank_rows(PAIR.b)
    clean, fit = rc.link(PAIR.a, PAIR.b, exclude=STUDY), rc.link(a, b, exclude=STUDY)
    pd.testing.assert_frame_equal(fit.links, clean.links)
    assert fit.n_a == 400 and list(a["id"].iloc[fit.row_a]) == list(fit.links["id_a"])
    assert prepare(fit, a, b, **STUDY).analyse("npp") == prepare(clean, PAIR.a, PAIR.b, **STUDY).analyse("npp")
    assert rescale(fit, 10**6, 0.5).choose("npp") == rescale(clean, 10**6, 0.5).choose("npp")


def test_the_pairing_table_compares_a_full_name_with_both_of_its_parts():
    a = PAIR.a.assign(name=PAIR.a["first_name"] + " " + PAIR.a["last_name"]).drop(columns=["first_name", "last_name"])
    setup = Setup().for_files(a, PAIR.b)
    options = setup.link_options(setup.pairings(a, suggest_fields(a, PAIR.b)))
    fit = rc.link(a, PAIR.b, **options)
    assert {field.column_b for field in fit.fields if field.column_a == "name"} == {"first_name", "last_name"}
