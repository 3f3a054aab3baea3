"""A study that runs beside the page, so that it can be watched, and stopped without losing its work."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import pandas as pd
import streamlit as st

from reclink_core.simulation.runner import Run

_UNWATCHED_SECONDS = 10  # Leaving the page, or closing it, stops the run after this long.
# Streamlit's own Stop would end the script and leave the page without its answer.
_HIDE_STREAMLIT_STOP = "<style>[data-testid='stStatusWidget'] { display: none; }</style>"


class Job:
    """One run of `study`. `inputs` is everything that its result depends on."""

    def __init__(self, study: Callable[[Run], pd.DataFrame], run: Run, inputs: object) -> None:
        self.inputs, self.asked, self.done = inputs, run.replicates, 0
        self._stopped, self._watched = False, time.monotonic()
        pool = ThreadPoolExecutor(1)
        self._future = pool.submit(study, replace(run, progress=self._advance, stop=self._should_stop))
        pool.shutdown(wait=False)

    def _advance(self, share: float, _: str) -> None:
        self.done = round(share * self.asked)

    def _should_stop(self) -> bool:
        return self._stopped or time.monotonic() - self._watched > _UNWATCHED_SECONDS

    def stop(self) -> None:
        """End the run after the replicates that are under way."""
        self._stopped = True

    def result(self) -> pd.DataFrame:
        """Show progress and a Stop button until the run ends, then return its table or raise its error."""
        if not self._future.done():
            place = st.empty()
            with place.container():
                st.html(_HIDE_STREAMLIT_STOP)
                bar = st.empty()
                st.button("Stop", on_click=self.stop, help="Keeps the replicates that have finished.")
            while not self._future.done():
                self._watched = time.monotonic()
                bar.progress(self.done / self.asked, f"Simulating: {self.done:,} of {self.asked:,} replicates")
                wait([self._future], timeout=0.2)
            place.empty()
        return self._future.result()
