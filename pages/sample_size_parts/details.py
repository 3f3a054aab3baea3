"""The tabs under the power curve."""

import streamlit as st

from pages.common import state
from pages.common.fields import field, fields, rows_editor
from pages.common.layout import chart, download, say, table
from pages.common.sharing import copyable, share_plan
from reclink_core.planning import derived, grid
from reclink_core.planning.bias import bias_of
from reclink_core.planning.cost import compare_costs
from reclink_core.planning.design_inputs import Group
from reclink_core.planning.sizing import size_study
from reclink_core.planning.uncertainty import assure, plausible_range
from reclink_core.presentation import sizing_charts, sizing_words
from reclink_core.presentation.protocol import protocol_paragraph


def results() -> None:
    """Sizes and effects, without and with linkage error."""
    plan = state.plan()
    sizing = size_study(plan)
    left, right = st.columns(2, gap="medium")
    with left:
        table(sizing_words.comparison_table(plan, sizing))
    with right:
        table(sizing_words.effect_table(sizing.actual.effects))
    st.caption(f"{sizing_words.approximation_note(plan, sizing)} {sizing_words.assumptions(plan)}")


def errors_by_group() -> None:
    """Each group's own accuracy, and the bias that follows."""
    plan = state.plan()
    field("accuracy.differs")
    if not plan.accuracy.differs:
        return
    if plan.kind == "contrast":
        rows_editor("design.groups", Group, ["name", "sensitivity", "fpf"], key="errors_")
    elif plan.kind != "known_n":
        fields(*(f"accuracy.{name}_2" for name in plan.accuracy_names))
    bias = bias_of(plan)
    say(sizing_words.bias_answer(plan, bias))
    left, right = st.columns(2, gap="medium")
    for column, title, effects in (
        (left, "With no true effect", bias.null_effects),
        (right, "With the planned effect", bias.effects),
    ):
        with column:
            st.caption(title)
            table(sizing_words.effect_table(effects))


def _review_inputs() -> None:
    plan = state.plan()
    fields("uncertainty.links_reviewed", "uncertainty.false_links")
    if not plan.link_is_outcome:
        st.caption("A review gives the precision. The share linked stays as entered above.")
        return
    fields("uncertainty.non_links_reviewed", "uncertainty.missed_links")
    if plan.uncertainty.non_links_reviewed == 0:
        field("accuracy.ppv_event_rate", key="review_", label="Event rate in the file that was reviewed")
        st.caption("A review of links alone cannot tell the sensitivity, which stays as entered above.")
        return
    field("uncertainty.sampling")
    if plan.uncertainty.sampling == "separately":
        fields("uncertainty.all_links", "uncertainty.all_non_links")


def uncertain_accuracy() -> None:
    """A review's counts or a range, and the sample size that is safe under them."""
    plan = state.plan()
    field("uncertainty.kind", radio=True, horizontal=True)
    if plan.uncertainty.kind == "none":
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        if plan.uncertainty.kind == "review":
            _review_inputs()
        else:
            for name in plan.accuracy_names:
                for column, end, usual in zip(st.columns(2), ("low", "high"), plausible_range(plan, name), strict=True):
                    with column:
                        field(f"uncertainty.{name}_{end}", placeholder=f"{100 * usual:g}")
        field("uncertainty.assurance")
    with right:
        if not plan.is_uncertain:
            st.info("Fill in the review's counts. Until then the plan keeps the accuracy entered above.")
            return
        assurance = assure(plan)
        say(sizing_words.assured_answer(plan, assurance), sizing_words.intervals(plan, size_study(plan), assurance))
        chart(sizing_charts.assurance_chart(plan, assurance), "Assurance against the people enrolled", height=320)


def cost() -> None:
    """Whether better identifiers pay for themselves."""
    plan = state.plan()
    fields("cost.per_person", "cost.price", "cost.price_per_person", *(f"cost.{name}" for name in plan.accuracy_names))
    say(sizing_words.cost_answer(compare_costs(plan)))


def _axis_inputs(name: str, paths: list[str], default: int) -> tuple[str, tuple[float, float]]:
    """Which input an axis shows, and over what range. The range follows the plan until it is typed."""
    choice, *ends = st.columns([2, 1, 1])
    path = choice.selectbox(
        name, paths, default, lambda path: derived.spec(path).title, key=f"grid_{name}", persist_state="session"
    )
    spec, typed = derived.spec(path), []
    for column, label, end in zip(ends, ("From", "To"), grid.default_range(state.plan(), path), strict=True):
        key = f"grid_{name}_{path}_{label}"
        value = column.number_input(
            label, value=None, format="%g", placeholder=f"{end * spec.scale:g}", key=key, persist_state="session"
        )
        typed.append(end if value is None else value / spec.scale)
    return path, (typed[0], typed[1])


def scenarios() -> None:
    """The answer over any two inputs."""
    plan = state.plan()
    sizing, paths = size_study(plan), grid.variable_inputs(plan)
    left, right = st.columns(2, gap="medium")
    with left:
        across = _axis_inputs("Across", paths, 1)
    with right:
        up = _axis_inputs("Up", paths, 0)
    found = grid.scenario_grid(plan, *across, *up)
    with left:
        chart(sizing_charts.grid_chart(plan, sizing, found), "Scenario grid")
    with right:
        chart(sizing_charts.grid_curves(plan, sizing, grid.scenario_curves(plan, found)), "Scenario curves")
    st.caption(
        "By the normal approximation. Blank areas have no answer: the power is out of reach or the test is invalid."
    )
    download("Download the scenarios", lambda: sizing_charts.grid_table(plan, sizing, found), "scenarios.csv")


def protocol() -> None:
    """The paragraph to copy, and the link that restores the plan."""
    copyable(protocol_paragraph(state.plan()), "Copy the paragraph", "protocol")
    share_plan()
