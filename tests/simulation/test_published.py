"""Quick versions of `python -m benchmarks.published`. Short runs get three Monte Carlo errors of room."""

from benchmarks import published
from reclink_core.simulation.runner import Run


def test_kelleys_examples_1_and_2():
    assert not published.kelley_example_1().misses()
    assert not published.kelley_example_2().misses()


def test_kelleys_example_3():
    table = published.kelley_example_3(Run(100))
    assert len(table.rows) == 7 and not table.misses(errors=3)


def test_tables_2_2_to_2_4():
    table = published.threshold_tables(Run(100))
    assert len(table.rows) == 54 and not table.misses(errors=3)


def test_table_4_1():
    table = published.multilevel_table(Run(4))
    assert len(table.rows) == 16 and not table.misses(errors=3)


def test_a_figure_outside_its_tolerance_is_a_miss():
    table = published.Table("", "", [], [["row", published.Figure(0.5, 0.6, tolerance=0.05, error=0.02)]])
    assert table.misses() and not table.misses(errors=3)
    assert "MISS" in str(table.rows[0][1])
