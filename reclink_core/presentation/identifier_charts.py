"""Charts of what identifiers buy, and of what they reveal."""

import math
import textwrap
from typing import Any

import plotly.graph_objects as go

from reclink_core.identifiers.appraisal import Appraisal, Appraiser
from reclink_core.identifiers.comparison import Compared
from reclink_core.identifiers.search import Search
from reclink_core.planning.identifier_inputs import TIER_NAMES, TIERS
from reclink_core.presentation.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SYMBOLS,
    Trace,
    axis,
    bars,
    figure,
    guide,
    label,
    points,
)
from reclink_core.presentation.identifier_words import names_of, needed, set_name
from reclink_core.presentation.words import capitalised, people

_LONGEST_BAR = 5  # times the people available, or the fewest needed; longer bars would flatten the others


def people_chart(appraiser: Appraiser, rows: list[Compared]) -> go.Figure:
    """The people that each set needs, against the people available."""
    available = appraiser.plan.design.n
    sizes = [case.needed for row in rows for case in (row.expected, row.pessimistic) if math.isfinite(case.needed)]
    limit = _LONGEST_BAR * max(available, min(sizes, default=0))
    edge = 1.18 * max([available, *(size for size in sizes if size <= limit)])
    traces: list[Trace] = []
    for enough, name, colour in ((True, "Enough", BLUE), (False, "Too few", ORANGE)):
        if chosen := [at for at, row in enumerate(rows) if row.expected.enough == enough]:
            lengths = [min(rows[at].expected.needed, edge) for at in chosen]
            traces.append(bars(lengths, chosen, name, colour, orientation="h", width=0.5, hoverinfo="skip"))
    if beyond := [at for at, row in enumerate(rows) if row.expected.needed > edge]:
        arrows = points(
            [edge] * len(beyond),
            beyond,
            "Off the chart",
            ORANGE,
            "triangle-right",
            38,
            showlegend=False,
            hoverinfo="skip",
        )
        arrows["marker"]["line"]["width"] = 0
        traces.append(arrows)
    if worse := {at: row.pessimistic for at, row in enumerate(rows) if at not in beyond}:
        traces.append(
            points(
                [min(case.needed, edge) for case in worse.values()],
                list(worse),
                "Pessimistic case",
                GREY,
                "diamond",
                text=[f"{needed(case)} →" if case.needed > edge else "" for case in worse.values()],
                hovertext=list(map(needed, worse.values())),
                hoverinfo="text",
            )
        )

    def caption(at: int, found: Appraisal) -> str:
        name = label(set_name(appraiser, found.keys, at))
        return f"{name}<br>{needed(found)}{' people' if math.isfinite(found.needed) else ''}"

    ticks: dict[str, Any] = {
        "tickvals": list(range(len(rows))),
        "ticktext": [caption(at, row.expected) for at, row in enumerate(rows)],
    }
    mark = {"x": available, "y": -0.6, "text": f"{people(available)} available", "showarrow": False}
    side = {"xanchor": "left", "xshift": 4} if available < edge / 2 else {"xanchor": "right", "xshift": -4}
    return figure(
        traces,
        axis("People needed", range=[0, 1.12 * edge], nticks=6),
        axis("", range=[len(rows) - 0.5, -0.8], showgrid=False, tickfont={"size": 14}, **ticks),
        shapes=[guide(x=available) | {"line": {"color": RED, "dash": "dash", "width": 2.5}}],
        annotations=[mark | side],
        barmode="overlay",
        showlegend=True,
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.01, "xanchor": "right", "x": 1},
    )


def _marks(sets: list[Appraisal], name: str, colour: str, symbol: str, size: int, **more: object) -> Trace:
    hover = [
        "<br>".join(
            [*map(label, textwrap.wrap(capitalised(names_of(each.keys)), 50)), f"People needed: {needed(each)}"]
        )
        for each in sets
    ]
    x, y = [each.unique for each in sets], [each.efficiency for each in sets]
    trace = points(x, y, name, colour, symbol, size, hovertext=hover, hoverinfo="text", **more)
    trace["marker"]["line"]["width"] = 1
    return trace


def privacy_chart(found: Search) -> go.Figure:
    """Efficiency against the share of people who are unique, for every set that was searched."""
    traces = []
    for tier, colour, symbol in zip(TIERS[::-1], (PINK, BLUE, GREEN), SYMBOLS, strict=False):
        named = False
        for enough in (True, False):
            if sets := [each for each in found.sets if (each.tier, each.enough) == (tier, enough)]:
                shape, size = (symbol, 10) if enough else (f"{symbol}-open", 7)
                traces.append(
                    _marks(sets, TIER_NAMES[tier], colour, shape, size, legendgroup=tier, showlegend=not named)
                )
                named = True
    traces.append(_marks([found.requested], "Requested", GREY, "x", 14))
    if found.least:
        traces.append(_marks([found.least], "Least identifying", ORANGE, "star", 22))
    x, y = (axis(title, percent=True, range=[-0.02, 1.03]) for title in ("People who are unique", "Efficiency"))
    return figure(traces, x, y)
