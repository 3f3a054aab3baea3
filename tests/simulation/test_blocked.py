import numpy as np
import pytest

from reclink_core.errors import InputError
from reclink_core.simulation.blocked import BlockedSettings, study
from reclink_core.simulation.runner import Run


def test_kelleys_example_3():
    table = study(BlockedSettings(), Run(replicates=300))
    assert table["false_non_match"].tolist() == pytest.approx(
        np.array([182, 204, 217, 236, 279, 232, 326]) / 2994, abs=0.015
    )
    assert table["false_match"].tolist() == pytest.approx(
        np.array([240, 240, 317, 317, 462, 235, 458]) / 27006, abs=0.002
    )
    assert table["false_non_match_error"].between(0.0005, 0.002).all()
    assert table["false_non_match_shortcut"][1] == pytest.approx(table["false_non_match"][1], abs=0.005)


def test_the_shortcut_needs_no_independent_row_in_the_settings():
    table = study(BlockedSettings(correlations=((0.1, 0.0),)), Run(replicates=20))
    independent = study(BlockedSettings(correlations=((0.0, 0.0),)), Run(replicates=20))
    added = 0.1 * (0.0964 + 0.0458 + 0.0623)
    assert table["false_non_match_shortcut"].tolist() == pytest.approx(
        [independent["false_non_match"][0] + added], abs=1e-4
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"rows": 7}, "block"), ({"correlations": ((0.9, 0),)}, "infeasible"), ({"blocks": 10**7}, "limit")],
)
def test_impossible_settings_are_explained(changes, message):
    with pytest.raises(InputError, match=message):
        study(BlockedSettings(**changes), Run())
