import pytest

from reclink_core.errors import InputError
from reclink_core.planning.plan import Plan
from reclink_core.simulation.studies import STUDIES, run_study


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_runs_by_name_with_monte_carlo_error(name):
    table = run_study(name, replicates=2)
    assert len(table) and table.filter(like="_error").notna().any(axis=1).all()


def test_mistakes_are_refused():
    with pytest.raises(InputError, match="choose one of thresholds"):
        run_study("threshold")
    with pytest.raises(InputError, match="uses a plan"):
        run_study("blocked", plan=Plan())
