"""The `reclink` command. Each subcommand imports what it needs, so that help is instant."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reclink_core import __version__
from reclink_core.errors import InputError, require

if TYPE_CHECKING:
    from reclink_core.hints import Progress

_INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, path_type=Path)


class _Commands(click.Group):
    """Turns a user's mistake into one message and a non-zero exit."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@contextmanager
def _progress_bar() -> Iterator["Progress | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=1.0, leave=False, bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}") as bar:

        def show(done: float, step: str) -> None:
            bar.n = done
            bar.set_description_str(step)

        yield show


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--port", type=click.IntRange(1, 65535), help="Port for the dashboard. [default: 8501 or the next free one]"
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(__version__, prog_name="RecLink Planner")
@click.pass_context
def main(ctx: click.Context, port: int | None, no_browser: bool) -> None:
    """Plan studies that rely on record linkage. With no command, start the dashboard on this machine."""
    if ctx.invoked_subcommand:
        return
    from streamlit.web.cli import main as streamlit

    package = Path(__file__).parent
    folder = package / "_app" if (package / "_app").is_dir() else package.parent  # A wheel, or a checkout.
    flags = [*(["--server.port", str(port)] if port else []), *(["--server.headless", "true"] if no_browser else [])]
    streamlit(["run", str(folder / "app.py"), *flags], prog_name="streamlit")


@main.command()
@click.argument("a", type=_INPUT)
@click.argument("b", type=_INPUT)
@click.option("--out", type=_OUTPUT, help="Where to write the links as CSV. [default: standard output]")
@click.option("--id", metavar="COLUMN", help='Identifies each row. [default: "id", or else the row number]')
@click.option("--model", metavar="NAME", help="one-to-one (the default), fellegi-sunter or multilevel.")
@click.option("--cluster", metavar="COLUMN", help="Hospitals whose IDs differ between the files; implies multilevel.")
@click.option("--block-on", metavar="COLUMN", multiple=True, help="Link only records that agree on it. Repeatable.")
@click.option("--exclude", metavar="COLUMN", multiple=True, help="Never compare it, as for an outcome. Repeatable.")
@click.option("--person-id", metavar="COLUMN", help="Shared by one person's rows within a file.")
@click.option("--many-to-one", is_flag=True, help="Let several records of A link to one of B.")
@click.option("--missing", "missing_codes", metavar="VALUE", multiple=True, help="Means unknown. Repeatable.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/1980 when the values cannot tell.")
@click.option("--sheet-a", metavar="NAME", help="The sheet, if A is a workbook.")
@click.option("--sheet-b", metavar="NAME", help="The sheet, if B is a workbook.")
@click.option("--splink", type=_OUTPUT, help="Also write the fit as Splink settings (JSON).")
@click.option("--registry-size", type=click.IntRange(1), help="Records in the full file B, for --splink.")
def link(
    a: Path,
    b: Path,
    out: Path | None,
    sheet_a: str | None,
    sheet_b: str | None,
    splink: Path | None,
    registry_size: int | None,
    **options: Any,
) -> None:
    """Link file A (the study's people) to file B (the registry).

    Writes each record of A's best candidate with its probability. Keep the rows above a threshold.
    """
    from reclink_core.files.read import read_table
    from reclink_core.files.write import safe_csv
    from reclink_core.linkage.link import link
    from reclink_core.presentation.fit import links_answer

    _check_outputs([out, splink], a, b)
    sources = [read_table(path, sheet=sheet) if sheet else path for path, sheet in ((a, sheet_a), (b, sheet_b))]
    options["block_on"] = list(options["block_on"]) or None
    with _progress_bar() as progress:
        fit = link(sources[0], sources[1], **options, progress=progress)
    _emit(safe_csv(fit.links), out, a, b)
    if len(fit.links):
        click.echo(links_answer(fit, fit.curve.choose("p50")), err=True)
    _warn(fit.warnings)
    if splink:
        from reclink_core.linkage.splink_export import export_splink

        export = export_splink(fit, registry_size=registry_size, missing_codes=options["missing_codes"])
        _emit(export.to_json(), splink, a, b)
        _warn(export.notes)


@main.command()
@click.argument("pairs", type=click.Path(exists=True, path_type=Path))
@click.option("--records", type=click.IntRange(1), required=True, help="All records in file A.")
@click.option("--swap", is_flag=True, help="File A is on the right of each pair.")
@click.option("--labels", type=_INPUT, help="The reviewed sample or a truth file.")
@click.option("--plan", type=_INPUT, help="The plan that takes the accuracy. [default: the registry example]")
@click.option("--out", type=_OUTPUT, help="The review sample or, with --labels, the plan. [default: standard output]")
def scores(pairs: Path, records: int, swap: bool, labels: Path | None, plan: Path | None, out: Path | None) -> None:
    """Import another tool's scored PAIRS, of any size.

    Without --labels it writes a sample to review. With them it writes a plan whose accuracy comes from
    the recalibrated scores.
    """
    from reclink_core.files.labels import review_sample
    from reclink_core.files.scores import read_scores
    from reclink_core.files.write import safe_csv
    from reclink_core.linkage.recalibrate import recalibrate
    from reclink_core.planning import adopt, storage
    from reclink_core.planning.plan import Plan
    from reclink_core.presentation.recalibration import HOW_TO_REVIEW
    from reclink_core.presentation.sizing_words import accuracy_line

    _check_outputs([out], pairs, labels, plan)
    study = storage.load_plan(plan) if plan else Plan()
    scored = read_scores(pairs, n_records=records, swap=swap)
    if labels is None:
        require(not (out and out.exists()), f"{out} exists and may hold a finished review: choose another name.")
        _emit(safe_csv(review_sample(scored.links)), out, pairs)
        click.echo(f"{HOW_TO_REVIEW} Then pass it as --labels.", err=True)
        return
    corrected = recalibrate(scored, labels)
    _warn(corrected.notes)
    study = adopt.adopt(study, corrected.curve, source="imported")
    _emit(storage.to_json(study), out, pairs, labels, plan)
    click.echo(accuracy_line(study), err=True)
    if plan is None:
        _warn(["The rest of this plan is the registry example: pass --plan, or edit it in the dashboard."])


@main.command()
@click.argument("study")
@click.option("--replicates", type=int, help="[default: the study's own]")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--workers", type=int, help="Processes to use; the result is the same. [default: 1]")
@click.option("--plan", type=_INPUT, help="The plan that the plan study checks. [default: the registry example]")
@click.option("--out", type=_OUTPUT, help="Where to write the results as CSV. [default: standard output]")
def simulate(
    study: str, replicates: int | None, seed: int, workers: int | None, plan: Path | None, out: Path | None
) -> None:
    """Run a seeded STUDY on its published settings: thresholds, multilevel, blocked or plan."""
    from reclink_core.files.write import safe_csv
    from reclink_core.planning.storage import load_plan
    from reclink_core.simulation.studies import run_study

    _check_outputs([out], plan)
    with _progress_bar() as progress:
        table = run_study(study, replicates, seed, workers, progress=progress, plan=load_plan(plan) if plan else None)
    _emit(safe_csv(table), out, plan)


@main.command()
@click.argument("name")
@click.option("--out", type=_OUTPUT, help="Where to write the plan. [default: standard output]")
def example(name: str, out: Path | None) -> None:
    """Write a built-in example plan: registry, cancer, survival or claims."""
    from reclink_core.planning import examples, storage

    _emit(storage.to_json(examples.example(name)), out)


@main.command()
@click.argument("plan", type=_INPUT)
@click.option("--out", type=_OUTPUT, required=True, help="The report, ending in .pdf or .docx.")
def report(plan: Path, out: Path) -> None:
    """Write the report for a saved PLAN."""
    from reclink_core.planning.storage import load_plan
    from reclink_core.presentation.report.render import render

    _emit(render(load_plan(plan), out.suffix.lower().removeprefix(".")), out, plan)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


def _check_outputs(outputs: list[Path | None], *inputs: Path | None) -> None:
    """Refuse a destination before the work rather than after it."""
    from reclink_core.files.write import check_destination

    paths = [path for path in outputs if path]
    require(len({path.resolve() for path in paths}) == len(paths), "Two outputs have one name: change one of them.")
    for path in paths:
        check_destination(path, inputs)


def _emit(data: bytes, out: Path | None, *inputs: Path | None) -> None:
    """Write to standard output, or whole to `out` and never over one of `inputs`."""
    if out is None:
        click.echo(data, nl=False)
    else:
        from reclink_core.files.write import write_file

        write_file(out, data, inputs=inputs)
