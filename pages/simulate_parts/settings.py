"""Each study's inputs. They open on the published values."""

from typing import Any

import streamlit as st

from reclink_core.simulation import multilevel
from reclink_core.simulation.blocked import BlockedSettings
from reclink_core.simulation.runner import MOST_RECORDS
from reclink_core.simulation.thresholds import ThresholdSettings

_OWN = "My own sizes"


def kept(key: str) -> dict[str, Any]:
    """Keywords that keep a widget's value across page switches."""
    return {"key": f"simulate_{key}", "persist_state": "session"}


def count(label: str, key: str, value: int, least: int = 1, most: int = MOST_RECORDS) -> int:
    """A whole number."""
    return st.number_input(label, least, most, value, **kept(key))


def share(label: str, key: str, value: float) -> float:
    """A proportion, entered as a percentage."""
    return round(st.number_input(f"{label} (%)", 0.0, 100.0, round(100.0 * value, 6), 1.0, "%g", **kept(key)) / 100, 9)


def _real(label: str, key: str, value: float, limit: float, step: float) -> float:
    return st.number_input(label, -limit, limit, float(value), step, "%g", **kept(key))


def threshold_settings() -> ThresholdSettings:
    """The two files and one analysis."""
    usual = ThresholdSettings()
    return ThresholdSettings(
        n_a=count("Records in file A", "n_a", usual.n_a),
        n_b=count("Records in file B", "n_b", usual.n_b),
        n_shared=count("People in both files", "n_shared", usual.n_shared, least=0),
        n_hospitals=count("Hospitals", "n_hospitals", usual.n_hospitals),
        sex_accuracy=share("Sex recorded correctly", "sex", usual.sex_accuracy),
        birth_day_accuracy=share("Birth day recorded correctly", "day", usual.birth_day_accuracy),
        zip_accuracy=share("ZIP recorded correctly", "zip", usual.zip_accuracy),
        birth_day_missing=share("Birth day missing in file B", "day_missing", usual.birth_day_missing),
        zip_missing=share("ZIP missing in file B", "zip_missing", usual.zip_missing),
        effect=_real("Treatment effect, in standard deviations", "effect", usual.effect, 100.0, 0.05),
        correlations=(_real("Correlation of treatment and covariate", "a", usual.correlations[0], 0.99, 0.1),),
        ratios=(_real("Covariate's effect over the treatment's", "ratio", usual.ratios[0], 1000.0, 1.0),),
    )


def multilevel_settings() -> multilevel.MultilevelSettings:
    """One scenario, at every recall."""
    scenarios = {each.name: each for each in multilevel.PUBLISHED}

    def described(name: str) -> str:
        return f"{name}: {sum(scenarios[name].sizes_b):,} in file B" if name in scenarios else name

    name = st.selectbox("Scenario", [*scenarios, _OWN], index=2, format_func=described, **kept("scenario"))
    scenario = scenarios.get(name) or multilevel.Scenario(
        name,
        count("Hospitals in file A", "hospitals_a", 100, 2, 10_000) * (count("Records in each", "each_a", 10),),
        count("Hospitals in file B", "hospitals_b", 1_000, 2, 10_000) * (count("Records in each", "each_b", 200),),
        share("Share of file A that is in file B", "overlap", 1.0),
    )
    return multilevel.MultilevelSettings((scenario,), multilevel.ALL_RECALLS)


def blocked_settings() -> BlockedSettings:
    """Fields, error limits, blocks, and the two sizes of correlation that Kelley's seven rows combine."""
    usual = BlockedSettings()
    m, u = [], []
    for k in range(count("Fields", "fields", len(usual.m), 2, 10)):
        m.append(share(f"Field {k + 1} agrees among matches", f"m{k}", (*usual.m, *[0.9] * k)[k]))
        u.append(share(f"Field {k + 1} agrees among non-matches", f"u{k}", (*usual.u, *[0.1] * k)[k]))
    sizes = sorted({rho for rho, _ in usual.correlations} - {0})
    own = {0.0: 0.0} | {
        size: _real(f"{word} correlation", word, size, 1.0, 0.01)
        for word, size in zip(("Smaller", "Larger"), sizes, strict=True)
    }
    return BlockedSettings(
        tuple(m),
        tuple(u),
        share("Limit on the false non-match rate", "lambda", usual.max_false_non_match),
        share("Limit on the false match rate", "mu", usual.max_false_match),
        tuple(dict.fromkeys((own[rho], own[psi]) for rho, psi in usual.correlations)),
        rows=count("Records of file A in a block", "rows", usual.rows, most=100),
        columns=count("Records of file B in a block", "columns", usual.columns, 2, 100),
        match_chance=share("Chance that a record's match is in its block", "chance", usual.match_chance),
    )
