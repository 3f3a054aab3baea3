"""Speed and accuracy of the multi-level model and the simulations: `python -m benchmarks.simulation`."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row, command, print_rows, print_table, seconds
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.link import link
from reclink_core.linkage.multilevel.gain import RECALLS, false_share
from reclink_core.simulation import multilevel, synthetic
from reclink_core.simulation.population import Design
from reclink_core.simulation.runner import Run
from reclink_core.simulation.studies import STUDIES, run_study

_SEEDS = 5


def _design(scenario: multilevel.Scenario) -> Design:
    sizes_b = np.random.default_rng(0).permutation(scenario.sizes_b).tolist()
    return synthetic.clustered(scenario.sizes_a, sizes_b, hospital_names=False)


def _fit(pair: synthetic.Pair) -> Fit:
    return link(pair.a, pair.b, id="id", cluster="hospital")


def _once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def fitting(scratch: Path) -> Iterator[Row]:
    """Scenarios 1 and 3, and ten times the patients of scenario 3."""
    small, base = (synthetic.generate(_design(multilevel.PUBLISHED[k])) for k in (0, 2))
    paths, size = [scratch / "a.csv", scratch / "b.csv"], "1,000 × 200,000"
    for table, path in zip((base.a, base.b), paths, strict=True):
        table.to_csv(path, index=False)
    run = command("link", *paths, "--cluster", "hospital", "--out", scratch / "links.csv")
    yield Row("Multi-level fit", "Command line", size, seconds(run, repeats=1), 3)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    yield Row("Multi-level fit: memory", "Command line", size, peak, 1_000, unit="MB")
    yield Row("Multi-level fit", "Python", "1,000 × 20,000", seconds(partial(_fit, small), repeats=3), 3)
    taken = seconds(partial(_fit, base), repeats=3)
    yield Row("Multi-level fit", "Python", size, taken, 3)
    large = synthetic.generate(synthetic.clustered((100,) * 100, (2_000,) * 1_000, hospital_names=False))
    yield Row(
        "Multi-level fit", "Python", "10,000 × 2,000,000", _once(partial(_fit, large)), 12 * taken, "12 × the smaller"
    )


def simulating(scratch: Path) -> Iterator[Row]:
    """What the page runs when each study is opened, and the full threshold study on two cores."""
    one_scenario = multilevel.MultilevelSettings(multilevel.PUBLISHED[2:3])
    defaults: dict[str, Callable[[], object]] = {name: partial(run_study, name) for name in STUDIES}
    defaults["multilevel"] = partial(multilevel.study, one_scenario, Run(STUDIES["multilevel"]))
    for name, work in defaults.items():
        yield Row(f"Study: {name}", "Python", f"the page's {STUDIES[name]:,} replicates", _once(work), 10)
    full = command("simulate", "thresholds", "--replicates", 1_000, "--workers", 2, "--out", scratch / "out.csv")
    yield Row("Study: thresholds", "Command line", "1,000 replicates, 2 workers", _once(full), 60)


def accuracy() -> Iterator[list[str]]:
    """Best candidates from `link`: how well they rank, and whether they claim their true precision."""
    designs = {each.name: _design(each) for each in multilevel.PUBLISHED}
    base, local = designs["Scenario 3"], synthetic.crude(3_000, 40_000)
    designs["Scenario 3, half of file A in file B"] = replace(base, n_shared=500)
    designs["Scenario 3, without sex"] = replace(base, fields=base.fields[1:])
    designs["Uneven hospitals, local ZIPs, missing values"] = local
    for name, design in designs.items():
        found = []
        for pair in (synthetic.generate(design, seed) for seed in range(_SEEDS)):
            links = _fit(pair).links
            found.append([links["probability"], pair.correct(links)])
        p, right = np.hstack(found)
        false = false_share(p, np.ones(len(p)), right, _SEEDS * design.n_shared)[RECALLS == 0.9][0]
        yield [
            name,
            "not reached" if np.isnan(false) else f"{false:.1%}",
            f"{p[p > 0.5].mean():.3f}",
            f"{right[p > 0.5].mean():.3f}",
            f"{np.abs(np.bincount((10 * p).clip(max=9).astype(int), p - right)).sum() / len(p):.3f}",
        ]


def main() -> None:
    """Print the timings, then the accuracy."""
    with TemporaryDirectory() as folder:
        print_rows(row for part in (fitting, simulating) for row in part(Path(folder)))
    header = ["Files", "False at 90% recall", "Precision claimed", "True precision", "Calibration error"]
    print_table(header, accuracy())


if __name__ == "__main__":
    main()
