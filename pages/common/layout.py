"""The parts that every page is laid out with. Each shows users' text as text."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.common import state
from reclink_core.errors import InputError

_MARKUP = re.compile(r"[][<>*`~$\\#|&@]|(?<![^\W_])_|_(?![^\W_])|:\S|www\.|--|^[-+]$", re.IGNORECASE)
# Seconds for the browser to start on a page's first chart. Otherwise it first redraws everything that
# follows, and the chart comes a third later.
_HEAD_START = 0.025
_CHART_CONFIG = {"displaylogo": False, "showSendToCloud": False, "modeBarButtons": [["toImage"]]}


def _inert(word: str) -> str:
    if not _MARKUP.search(word):
        return word
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"


def as_typed(text: str) -> str:
    """`text` for a place where Markdown is live: any word that could act as markup goes in a code span."""
    return " ".join(map(_inert, text.split()))


def header(question: str) -> None:
    """The page's title, and the reason if the last change to the plan was refused."""
    st.title(question, anchor=False)
    place = st.empty()  # Always there, so that a refusal does not move and redraw everything below it.
    if problem := st.session_state.get("problem"):
        place.error(as_typed(problem))


def answer(*sentences: str) -> None:
    """The page's one answer."""
    st.container(key="answer").markdown(as_typed(" ".join(sentences)))


def say(*sentences: str) -> None:
    """Plain sentences."""
    st.markdown(as_typed(" ".join(sentences)))


def page_link(name: str, label: str) -> None:
    """A link to `pages/<name>.py` that keeps the session."""
    st.page_link(Path(__file__).parents[1] / f"{name}.py", label=f"{label} →")


@contextmanager
def guard(place: DeltaGenerator | None = None) -> Iterator[None]:
    """Show a user's mistake as one message, in `place` or where it happened, and carry on after the block."""
    try:
        yield
    except InputError as error:
        said = state.drawn().messages
        if hash(str(error)) not in said:  # One cause can stop several parts of a page.
            said.add(hash(str(error)))
            (place or st).error(as_typed(str(error)))


def chart(figure: go.Figure, description: str, *, height: int = 380, **selection: Any) -> None:
    """A chart with a download button. `description` is read out by screen readers and names the file."""
    options = {"filename": re.sub(r"\W+", "-", description.lower()), "scale": 2}
    config = _CHART_CONFIG | {"toImageButtonOptions": options}
    selection.setdefault("key", description)
    st.plotly_chart(figure, height=height, alt=description, config=config, **selection)
    if not state.drawn().has_chart:
        state.drawn().has_chart = True
        time.sleep(_HEAD_START)


def download(label: str, make: Callable[[], pd.DataFrame], file_name: str, **button: Any) -> None:
    """A button that builds a table only when pressed, as a CSV file that is safe in a spreadsheet."""

    def contents() -> bytes:
        from reclink_core.files.write import safe_csv

        return safe_csv(make())

    st.download_button(label, contents, file_name, "text/csv", key=f"download_{file_name}", on_click="ignore", **button)


def table(frame: pd.DataFrame, file_name: str | None = None) -> None:
    """A short table of text, with a download if it has a `file_name`. Long ones belong in `st.dataframe`."""
    shown = [[as_typed(str(cell)) for cell in row] for row in frame.to_numpy(object)]
    st.table(pd.DataFrame(shown, columns=[as_typed(str(name)) for name in frame.columns]), hide_index=True)
    if file_name:
        download("Download this table", lambda: frame, file_name, type="tertiary")


def tabs(key: str, contents: Mapping[str, Callable[[], object]]) -> None:
    """Tabs of which only the open one runs. It stays open across page switches."""
    labels = list(contents)
    last = st.session_state.get(f"{key}_last")
    if key not in st.session_state and last in labels:  # Passing `default` instead would replace the widget.
        st.session_state[key] = last
    shown = st.tabs(labels, key=key, on_change="rerun")
    for tab, (label, draw) in zip(shown, contents.items(), strict=True):
        if tab.open:
            st.session_state[f"{key}_last"] = label
            with tab, guard():
                draw()
