"""The session's plan, which every page reads and changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from reclink_core.errors import InputError
from reclink_core.planning import editing, storage
from reclink_core.planning.plan import Plan

LINK_PARAMETER = "plan"


def plan() -> Plan:
    """The current plan: the death registry example until it is changed."""
    if "plan" not in st.session_state:
        st.session_state.plan = Plan()
    return st.session_state.plan


def clear_problem() -> None:
    """Forget the last refusal, and the widget that it came from."""
    st.session_state.pop("problem", None)
    st.session_state.pop("refused", None)


@dataclass
class Drawn:
    """What this run has drawn so far, and the bound widgets that the last run left on this page."""

    page: str
    earlier_widgets: set[str]
    widgets: set[str] = field(default_factory=set)
    messages: set[int] = field(default_factory=set)
    has_chart: bool = False


def drawn() -> Drawn:
    """The record of this run."""
    return st.session_state.drawn


def enter_page(name: str) -> None:
    """Start the record of a run. A refusal stays on the page where it happened."""
    last = st.session_state.get("drawn", Drawn(name, set()))
    if last.page != name:
        clear_problem()
    st.session_state.drawn = Drawn(name, last.widgets if last.page == name else set())


def replace(make: Callable[[Plan], Plan]) -> None:
    """Make `make(plan())` the plan. If that is refused, keep the plan and leave the reason for `header`.

    Call this from a widget's callback, which runs before the sidebar and the page are drawn.
    """
    clear_problem()
    try:
        st.session_state.plan = make(plan())
    except InputError as error:
        st.session_state.problem = str(error)


def update(changes: Mapping[str, Any]) -> None:
    """Change the inputs at these dotted paths, with everything that follows from that."""
    replace(lambda current: editing.edit(current, changes))


def open_plan(make: Callable[[], Plan]) -> None:
    """Swap the whole plan for another, keeping the old one for `undo_open`."""
    before = plan()
    replace(lambda _: make())
    if before not in (plan(), Plan()):
        st.session_state.plan_before = before


def undo_open() -> None:
    """Go back to the plan that `open_plan` replaced."""
    st.session_state.plan = st.session_state.pop("plan_before", plan())


def open_link() -> None:
    """Start a new session on the plan in the address. Later addresses are older copies of its own plan."""
    if "drawn" not in st.session_state and LINK_PARAMETER in st.query_params:
        open_plan(lambda: storage.from_token(st.query_params[LINK_PARAMETER]))


def keep_in_address() -> None:
    """Put the plan in the address bar, so that a reload or a bookmark keeps it.

    `st.query_params` would add a step to the browser's history for every edit.
    """
    query = "" if plan() == Plan() else f"?{LINK_PARAMETER}={storage.to_token(plan())}"
    script = f"history.replaceState(history.state, '', location.pathname + '{query}')"
    st.html(f"<script data-page='{drawn().page}'>{script}</script>", unsafe_allow_javascript=True)
