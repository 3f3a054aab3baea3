"""The `reclink` command. Each subcommand imports what it needs, so that help is instant."""

import json
import sys
from collections.abc import Iterator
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


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    help="Port for the dashboard. [default: 8501 or the next free one]",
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
    flags = [
        *(["--server.port", str(port)] if port else []),
        *(["--server.headless", "true"] if no_browser else []),
    ]
    streamlit(["run", str(folder / "app.py"), *flags], prog_name="streamlit")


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

    kind = out.suffix.lower().removeprefix(".")
    require(kind in ("pdf", "docx"), "A report is PDF or Word: end its name in .pdf or .docx.")
    _emit(render(load_plan(plan), "pdf" if kind == "pdf" else "docx"), out, plan)


def _emit(data: bytes, out: Path | None, *inputs: Path | None) -> None:
    """Write to standard output, or whole to `out` and never over one of `inputs`."""
    if out is None:
        click.echo(data, nl=False)
    else:
        from reclink_core.files.write import write_file

        write_file(out, data, inputs=inputs)
