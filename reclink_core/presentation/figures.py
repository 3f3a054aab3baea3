"""The parts that every chart is built from.

Traces are plain dictionaries in Plotly's schema. Figures skip Plotly's validation, which costs more
than a page's statistics; the tests validate them instead.
"""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

Trace = dict[str, Any]

# Okabe and Ito's colour-blind-safe set, less the colours that vanish on white or on black.
BLUE, ORANGE, GREEN, RED, PINK = "#1f83c4", "#e69f00", "#009e73", "#d55e00", "#cc79a7"
COLOURS = BLUE, ORANGE, GREEN, RED, PINK, "#56b4e9"
GREY = "#8a8f98"
SYMBOLS = "circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x"
SCALE = [[0, "#440154"], [0.25, "#3b528b"], [0.5, "#21918c"], [0.75, "#5ec962"], [1, "#fde725"]]  # Viridis.


def label(text: str) -> str:
    """A user's text, made safe for a Plotly name, label or title."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def axis(title: str, *, percent: bool = False, log: bool = False, **more: Any) -> dict[str, Any]:
    """A labelled axis. With `percent`, values are shares. A `range` is in the data's units."""
    formats = {"tickformat": ",.4~p" if percent else ",.6~r", "hoverformat": ".3~p" if percent else ",.5~r"}
    if log:
        more.setdefault("dtick", 1)
        more["type"] = "log"
        if "range" in more:
            more["range"] = np.log10(more["range"]).tolist()
    return {"title": {"text": title}, "automargin": True, "zeroline": False, "fixedrange": True, **formats, **more}


def line(x: ArrayLike, y: ArrayLike, name: str, colour: str = BLUE, dash: str = "solid", **more: Any) -> Trace:
    """A line. Pass `shape="hv"` for steps."""
    style = {"color": colour, "dash": dash, "width": 2.5, "shape": more.pop("shape", "linear")}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style, **more}


def points(
    x: ArrayLike, y: ArrayLike, name: str, colour: str = RED, symbol: str = "circle", size: int = 12, **more: Any
) -> Trace:
    """Markers. Pass `text=[...]` to label them."""
    marker = {"color": colour, "symbol": symbol, "size": size, "line": {"color": "white", "width": 1.5}}
    mode = {"mode": "markers+text", "textposition": "top center"} if "text" in more else {"mode": "markers"}
    return {"type": "scatter", "x": x, "y": y, "name": name, "marker": marker, "cliponaxis": False, **mode, **more}


def bars(x: ArrayLike, y: ArrayLike, name: str, colour: str | Sequence[str] = BLUE, **more: Any) -> Trace:
    """Bars. Pass `orientation="h"` for horizontal ones."""
    return {"type": "bar", "x": x, "y": y, "name": name, "marker": {"color": colour}, **more}


def heatmap(x: ArrayLike, y: ArrayLike, z: ArrayLike, name: str, *, percent: bool = False, **more: Any) -> Trace:
    """A heatmap with labelled contours. `z[i, j]` is at `y[i]` and `x[j]`."""
    number_format = ".3~p" if percent else ",.4~r"
    contours = {"coloring": "heatmap", "showlabels": True, "labelformat": number_format}
    contours["labelfont"] = {"color": "black", "size": 13, "shadow": "0 0 2px white, 0 0 2px white, 0 0 3px white"}
    return {
        "type": "contour",
        "x": x,
        "y": y,
        "z": np.asarray(z, dtype=np.float32),
        "name": name,
        "colorscale": SCALE,
        "connectgaps": False,
        "contours": contours | more.pop("contours", {}),
        "line": {"color": "rgba(0,0,0,0.45)", "width": 1},
        "colorbar": {"title": {"text": name, "side": "right"}, "tickformat": number_format, "thickness": 14},
        "zhoverformat": number_format,
        **more,
    }


def guide(*, x: float | None = None, y: float | None = None) -> dict[str, Any]:
    """A dotted line across the chart, for `figure(shapes=[...])`."""
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    down = {"yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
    return {"type": "line", "line": {"color": GREY, "dash": "dot", "width": 1.5}, **(across if x is None else down)}


def figure(traces: Iterable[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> go.Figure:
    """A chart with its legend on top. Keywords are Plotly layout settings, spelt as nested dictionaries."""
    defaults = {
        "margin": {"l": 10, "r": 16, "t": 30, "b": 10},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.01, "x": 0},
        "font": {"size": 13},
        "dragmode": False,
        "template": {"layout": {"font": {}}},  # Copying a full template takes longer than drawing the chart.
    }
    return go.Figure({"data": list(traces), "layout": {"xaxis": x, "yaxis": y, **defaults, **layout}}, _validate=False)
