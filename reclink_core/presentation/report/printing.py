"""Draw a Plotly figure for print with matplotlib, so that no chart is written twice and no browser is needed.

It knows the parts of Plotly that the report's charts use: lines, markers, bars, guides and annotations.
"""

import html
from io import BytesIO
from typing import Any, Literal

import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from reclink_core.presentation.words import number

WIDTH = 6.5
"""Inches between the page's margins."""

_POINTS = 0.62  # for each of Plotly's pixels
_TEXT: dict[str, Any] = {"fontsize": 8.5, "parse_math": False}
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_MARKERS = {
    "circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "triangle-down": "v", "cross": "P",
    "triangle-right": ">", "x": "X", "star": "*",
}  # fmt: skip
_OFFSETS = {"top": 6, "bottom": -6, "left": -6, "right": 6, "center": 0, "middle": 0}
_OPPOSITE = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}


def draw(chart: go.Figure, height: float, image_format: Literal["svg", "png"]) -> bytes:
    """`chart` as an image `WIDTH` by `height` inches."""
    layout = chart.layout.to_plotly_json()
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    axes = figure.add_subplot()
    legend = {}
    for trace in (each.to_plotly_json() for each in chart.data):
        artist = (_bars if trace["type"] == "bar" else _scatter)(axes, trace)
        if trace.get("showlegend", True):
            legend[_plain(trace["name"])] = artist
    for shape in layout.get("shapes", ()):
        across = shape.get("xref") == "paper"
        (axes.axhline if across else axes.axvline)(shape["y0" if across else "x0"], **_stroke(shape["line"]))
    for note in layout.get("annotations", ()):
        _annotation(axes, note)
    _frame(axes, layout)
    if legend:
        style: dict[str, Any] = {
            "frameon": False,
            "fontsize": _TEXT["fontsize"],
            "columnspacing": 1.2,
            "handletextpad": 0.4,
        }
        figure.legend(legend.values(), legend, loc="outside upper center", ncols=len(legend), **style)
    image = BytesIO()
    figure.savefig(image, format=image_format, dpi=200)
    return image.getvalue()


def _plain(text: str) -> str:
    return html.unescape(text.replace("<br>", "\n"))


def _stroke(line: dict[str, Any]) -> dict[str, Any]:
    return {"color": line["color"], "linestyle": _DASHES[line["dash"]], "linewidth": line["width"] * _POINTS}


def _bars(axes: Axes, trace: dict[str, Any]) -> Any:
    return axes.barh(trace["y"], trace["x"], trace["width"], color=trace["marker"]["color"])


def _scatter(axes: Axes, trace: dict[str, Any]) -> Any:
    if "lines" in trace["mode"]:
        steps = "steps-post" if trace["line"]["shape"] == "hv" else "default"
        return axes.plot(trace["x"], trace["y"], drawstyle=steps, **_stroke(trace["line"]))[0]
    marker = trace["marker"]
    shape, hollow, _ = marker["symbol"].partition("-open")
    fill, edge = ("none", marker["color"]) if hollow else (marker["color"], marker["line"]["color"])
    style = {
        "markersize": marker["size"] * _POINTS,
        "mfc": fill,
        "mec": edge,
        "mew": marker["line"]["width"] * _POINTS,
        "clip_on": False,
    }
    for text, *at in zip(trace.get("text", ()), trace["x"], trace["y"], strict=False):
        up, along = trace["textposition"].split()
        anchor: dict[str, Any] = {"ha": _OPPOSITE.get(along, "center"), "va": _OPPOSITE.get(up, "center")}
        offset = _OFFSETS[along], _OFFSETS[up]
        axes.annotate(_plain(text), tuple(at), offset, textcoords="offset points", **anchor, **_TEXT)
    return axes.plot(trace["x"], trace["y"], _MARKERS[shape], zorder=3, **style)[0]


def _annotation(axes: Axes, note: dict[str, Any]) -> None:
    """Text, perhaps in a box, or an arrow from (`ax`, `ay`) in the data's units."""
    at = note["x"], note["y"]
    if note["showarrow"]:
        axes.annotate("", at, (note["ax"], note["ay"]), arrowprops={"arrowstyle": "-|>", "color": note["arrowcolor"]})
        return
    box = {"boxstyle": "square,pad=0.6", "fc": "white", "ec": note["bordercolor"]} if "bordercolor" in note else None
    place = {"textcoords": "offset points", "ha": note.get("xanchor", "center"), "va": "center", "bbox": box}
    axes.annotate(_plain(note["text"]), at, (note.get("xshift", 0), 0), **place, **_TEXT)


def _frame(axes: Axes, layout: dict[str, Any]) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.tick_params(labelsize=_TEXT["fontsize"])
    for name, drawn, limits in (("xaxis", axes.xaxis, axes.set_xlim), ("yaxis", axes.yaxis, axes.set_ylim)):
        axis = layout[name]
        if "range" in axis:
            limits(*axis["range"])
        elif axis.get("rangemode") == "tozero":
            limits(0, 1.05 * drawn.get_data_interval()[1])
        if not axis.get("visible", True):
            axes.set_axis_off()
        drawn.set_label_text(_plain(axis["title"]["text"]), **_TEXT)
        if axis.get("showgrid", True):
            drawn.grid(color="0.9", linewidth=0.6)
        if "ticktext" in axis:
            drawn.set_ticks(axis["tickvals"], map(_plain, axis["ticktext"]), **_TEXT)
        else:
            drawn.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            drawn.set_major_formatter(FuncFormatter(_percent if axis["tickformat"].endswith("p") else _number))


def _percent(value: float, _position: int) -> str:
    return f"{number(100 * value, 4)}%"


def _number(value: float, _position: int) -> str:
    return number(value, 6)
