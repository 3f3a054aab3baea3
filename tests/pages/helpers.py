"""Running the dashboard without a browser."""

import json
from pathlib import Path

import plotly.graph_objects as go
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]


def go_to(app, name):
    """Switch to `pages/<name>.py` and run it."""
    return run(app.switch_page(str(ROOT / "pages" / f"{name}.py")))


def new_app(plan=None, **state):
    """The dashboard before its first run, with this plan and session state."""
    app = AppTest.from_string("from app import main\nmain()", default_timeout=120)
    for key, value in (state | ({"plan": plan} if plan else {})).items():
        app.session_state[key] = value
    return app


def open_page(name, plan=None, **state):
    """The dashboard after one run of a page. A tab opens with `<tabs key>_last="Label"`."""
    return go_to(new_app(plan, **state), name)


def run(app_or_widget):
    """Run, and check that nothing crashed and that every chart is valid Plotly with labelled axes."""
    app = app_or_widget.run()
    assert not app.exception, app.exception[0].stack_trace
    for chart in app.get("plotly_chart"):
        spec = json.loads(chart.proto.spec)
        spec["layout"].pop("template", None)
        assert "title" in spec["layout"]["xaxis"] and "title" in spec["layout"]["yaxis"]
        go.Figure(spec)
    return app


def text(app):
    """Everything that the main area says in words."""
    kinds = ("markdown", "caption", "error", "warning", "info", "success", "text", "code")
    return "\n".join(str(element.value) for kind in kinds for element in app.main.get(kind))
