"""How long a report takes, in each format. Run as `python -m benchmarks.report`."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, command, print_rows, seconds
from reclink_core.planning.identifier_inputs import CATALOGUE
from reclink_core.planning.plan import Plan
from reclink_core.planning.storage import to_json
from reclink_core.presentation.report.render import MEDIA_TYPES, render

TARGET = 3.0
PLANS = {
    "the registry example": Plan(),
    "survival, every identifier": Plan().changed({"design.test": "survival", "identifiers.ticked": tuple(CATALOGUE)}),
}
_runs = count(1)


def _render_anew(plan: Plan, file_format: str) -> bytes:
    """A plan's forecasts are remembered, so each run is for a slightly different registry."""
    return render(
        plan.changed({"identifiers.registry_size": plan.identifiers.registry_size + next(_runs)}), file_format
    )


def rows(folder: Path) -> Iterator[Row]:
    """Each plan in each format, through Python and through the command line."""
    saved = folder / "plan.json"
    for name, plan in PLANS.items():
        saved.write_bytes(to_json(plan))
        for file_format in MEDIA_TYPES:
            feature = f"Report ({file_format})"
            yield Row(feature, "Python", name, seconds(partial(_render_anew, plan, file_format), 3), TARGET)
            run = command("report", saved, "--out", folder / f"report.{file_format}")
            yield Row(feature, "Command line", name, seconds(run, 3), TARGET)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_rows(rows(Path(scratch)))
