import numpy as np
import pytest
from joblib import parallel_config

from reclink_core.errors import InputError
from reclink_core.simulation.runner import Run, estimate, replicate

uniform = np.random.Generator.random


def test_results_depend_on_the_seed_and_not_on_the_workers_or_backend():
    alone = replicate(uniform, Run(50, seed=7), records=1)
    assert len(set(alone)) == 50
    assert replicate(uniform, Run(50, seed=7, workers=2), records=1) == alone
    with parallel_config(backend="threading", n_jobs=3):
        assert replicate(uniform, Run(50, seed=7), records=1_000_000) == alone
    assert not set(replicate(uniform, Run(50, seed=8), records=1)) & set(alone)


def test_progress_rises_to_one():
    shares = []
    replicate(uniform, Run(45, progress=lambda share, step: shares.append(share)), records=1)
    assert len(shares) > 10 and shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stopped_run_keeps_its_first_replicates(workers):
    some = replicate(uniform, Run(1_000, workers=workers, stop=lambda: True), records=1_000_000)
    assert 0 < len(some) < 500
    assert some == replicate(uniform, Run(1_000), records=1)[: len(some)]


def test_monte_carlo_error_is_the_spread_of_the_mean():
    means = estimate(np.random.default_rng(0).normal(size=(25, 4_000)))
    assert means.error.mean() == pytest.approx(means.mean.std(), rel=0.05)


@pytest.mark.parametrize(
    ("run", "records", "message"),
    [
        ({"replicates": 1}, 1, "from 2 to"),
        ({"replicates": 10**6}, 1, "from 2 to"),
        ({"seed": -1}, 1, "seed"),
        ({"workers": 0}, 1, "workers"),
        ({}, 10**8, "smaller study"),
        ({"replicates": 50_000}, 10**6, "at most 5,000 replicates"),
    ],
)
def test_impossible_and_oversized_runs_are_refused_before_any_work(run, records, message):
    with pytest.raises(InputError, match=message):
        replicate(pytest.fail, Run(**run), records=records)
