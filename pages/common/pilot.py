"""The session's pilot linkage, which the Fit files page makes and other pages read.

A fit is handed out only while the files and the settings that made it are still the chosen ones.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from pages.common.uploads import PRIVATE, kept, remove_upload, uploaded
from reclink_core.errors import InputError
from reclink_core.linkage.recalibrate import recalibrate
from reclink_core.linkage.setup import Setup
from reclink_core.planning.stored_curve import PilotSummary

if TYPE_CHECKING:
    from reclink_core.linkage.diagnostics import Truth
    from reclink_core.linkage.fit import Fit
    from reclink_core.planning.curve import ThresholdCurve

OWN = "own"
SOURCES = {
    "crude": "Example without names",
    "named": "Example with names",
    "hospitals": "Example with hospitals",
    OWN: "My own files",
}
SOURCE_KEY = "pilot_source"


@dataclass(frozen=True, eq=False)
class Files:
    """Files A and B. `token` changes whenever either does. Only an example comes with its `truth`."""

    token: str
    a: pd.DataFrame = field(repr=False)
    b: pd.DataFrame = field(repr=False)
    truth: pd.DataFrame | None = field(default=None, repr=False)


@dataclass(eq=False)
class Work:
    """What the user has done with one pair of files. `options` are those that `fit` was made with."""

    source: str
    files: Files
    setup: Setup
    options: dict[str, Any] = field(default_factory=dict)
    fit: Fit | None = None
    up_to_date: bool = False


@dataclass(frozen=True, eq=False)
class Pilot:
    """A finished fit. `fit` is `as_fitted` with its probabilities corrected, if labels were given."""

    work: Work
    as_fitted: Fit
    fit: Fit

    @property
    def registry_size(self) -> int:
        """Records in the real registry: file B's, unless the user has said otherwise."""
        return self.work.setup.registry_size or self.fit.n_b

    @property
    def overlap(self) -> float:
        """The share of file A in the real registry: the fit's, unless the user has said otherwise."""
        percent = self.work.setup.overlap_percent
        return percent / 100 if percent else min(self.fit.overlap, 1)

    @property
    def curve(self) -> ThresholdCurve:
        """The curve for the real registry, which is the one that a plan takes."""
        from reclink_core.linkage.rescale import rescale

        fit, size, overlap = self.fit, self.registry_size, self.overlap
        if size == fit.n_b and not self.work.setup.overlap_percent:
            return fit.curve
        key = f"{self.work.source}_rescaled"
        return kept(key, (fit.curve, size, overlap), lambda: rescale(fit, size, overlap))

    @property
    def summary(self) -> PilotSummary:
        """What a plan may know about where `curve` came from."""
        return PilotSummary(
            model=self.fit.model,
            n_b=self.fit.n_b,
            n_fields=len(self.fit.fields),
            recalibrated=self.fit is not self.as_fitted,
            registry_size=self.registry_size,
            overlap=self.overlap,
        )

    @property
    def true_pairs(self) -> pd.DataFrame | None:
        """The user's truth file or labels, or else an example's own truth."""
        labels = uploaded(f"labels_{self.work.source}")
        return labels.content if labels else self.work.files.truth

    @property
    def truth(self) -> Truth | None:
        """The model's own fit marked against `true_pairs`, if they list every true match."""
        from reclink_core.linkage.diagnostics import mark

        fit, pairs = self.as_fitted, self.true_pairs
        if pairs is not None:
            with suppress(InputError):  # The panel that took the file says what is wrong with it.
                inputs = fit, uploaded(f"labels_{self.work.source}")
                return kept(f"{self.work.source}_truth", inputs, lambda: mark(fit, pairs))
        return None


def source() -> str:
    """The key in `SOURCES` of the chosen files."""
    return st.session_state.get(SOURCE_KEY, next(iter(SOURCES)))


@cache  # Synthetic, so every session may share them.
def _example(name: str) -> Files:
    from reclink_core.simulation import synthetic

    pair = synthetic.generate(synthetic.examples()[name])
    return Files(name, pair.a, pair.b, pair.truth)


def _uploads() -> Files | None:
    a, b = uploaded("a"), uploaded("b")
    return Files(a.token + b.token, a.content, b.content) if a and b else None


def _first_setup(name: str, files: Files) -> Setup:
    setup = Setup().for_files(files.a, files.b)
    if name == OWN:
        return setup
    setup = replace(setup, treatment="treatment", outcome="outcome", covariates=("covariate",))
    hospitals = replace(setup, model="multilevel", cluster_a="hospital", cluster_b="hospital")
    return hospitals if name == "hospitals" else setup


def current_work() -> Work | None:
    """The work on the chosen files, or None until both are uploaded.

    Replacing a file drops its fit and labels, and keeps every setting that the new file can take.
    """
    name = source()
    files, key = _uploads() if name == OWN else _example(name), f"{PRIVATE}work_{name}"
    work = st.session_state.get(key)
    if isinstance(work, Work) and (files is None or files.token != work.files.token):
        work = st.session_state[key] = work.setup
        remove_upload(f"labels_{name}")
        stale = f"{PRIVATE}{name}_", f"{PRIVATE}recalibration_{name}"
        for derived in [one for one in st.session_state if str(one).startswith(stale)]:
            del st.session_state[derived]
    if files is None:
        return None
    if not isinstance(work, Work):
        setup = work.for_files(files.a, files.b) if work else _first_setup(name, files)
        work = st.session_state[key] = Work(name, files, setup)
    return work


def change_setup(**changes: Any) -> None:
    """Change the set-up. If that could change the links, withhold the fit until the Fit page has checked.

    Callbacks go through this rather than hold a `Work`: Streamlit keeps them for the whole session, which
    would keep replaced and forgotten files in memory.
    """
    if work := current_work():
        work.setup = replace(work.setup, **changes)
        work.up_to_date &= changes.keys() <= {"registry_size", "overlap_percent"}


def current_pilot() -> Pilot | None:
    """The fit of the chosen files with the chosen settings, if there is one."""
    work = current_work() if f"{PRIVATE}work_{source()}" in st.session_state else None
    if work is None or work.fit is None or not work.up_to_date:
        return None
    as_fitted = fit = work.fit
    if labels := uploaded(f"labels_{work.source}"):
        with suppress(InputError):  # The panel that took the labels says what is wrong with them.
            key, inputs = f"recalibration_{work.source}", (fit.curve, labels.token)
            corrected = kept(key, inputs, lambda: recalibrate(as_fitted, labels.content))
            fit = replace(fit, links=corrected.links, curve=corrected.curve)
    return Pilot(work, as_fitted, fit)
