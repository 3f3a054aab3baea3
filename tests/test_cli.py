import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import reclink_core as rc
from reclink_core.cli import main
from reclink_core.planning.examples import EXAMPLES, example
from reclink_core.simulation import synthetic


def reclink(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def pair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pair = synthetic.generate(synthetic.named(600, 1_500), seed=1)
    for name in ("a", "b", "truth"):
        getattr(pair, name).to_csv(f"{name}.csv", index=False)
    return pair


def test_link_writes_the_links_of_the_python_call(pair):
    assert reclink("link", "a.csv", "b.csv", "--out", "links.csv", "--id", "id", "--splink", "s.json").exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv("links.csv"), rc.link(pair.a, pair.b).links, check_dtype=False)
    assert "link_type" in pd.read_json("s.json", typ="series")


def test_imported_scores_go_to_review_and_then_into_a_plan_and_a_report(pair):
    reclink("link", "a.csv", "b.csv", "--out", "pairs.csv", "--model", "fellegi-sunter")
    assert reclink("scores", "pairs.csv", "--records", 600).stdout.startswith("id_a,id_b,correct")
    reclink("scores", "pairs.csv", "--records", 600, "--labels", "truth.csv", "--out", "plan.json")
    assert rc.load_plan("plan.json").source == "imported"
    assert reclink("report", "plan.json", "--out", "report.PDF").exit_code == 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_in_the_help_and_loads_back(name, tmp_path):
    assert name in reclink("example", "--help").stdout
    reclink("example", name, "--out", tmp_path / "plan.json")
    assert rc.load_plan(tmp_path / "plan.json") == example(name)


def test_a_simulation_is_fixed_by_its_seed():
    first, again, other = (reclink("simulate", "plan", "--replicates", 50, "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("link a.csv b.csv --out a.csv", "one of the input files"),
        ("link a.csv b.csv --out no/links.csv", "does not exist"),
        ("link a.csv nowhere.csv", "does not exist"),
        ("link a.csv b.csv --id nobody", "nobody"),
        ("link a.csv b.csv --model magic", "one-to-one"),
        ("link a.csv truth.csv", "no shared columns"),
        ("example nothing", "registry"),
        ("report a.csv --out r.pdf", "not a saved plan"),
        ("report plan.json --out r.txt", ".pdf or .docx"),
        ("simulate thresholds --replicates 1000000", "replicates"),
    ],
)
def test_a_mistake_exits_with_one_message(pair, arguments, message):
    reclink("example", "registry", "--out", "plan.json")
    result = reclink(*arguments.split())
    assert result.exit_code != 0 and message in result.stderr and result.stderr.count("Error:") == 1


def test_help_and_import_load_no_heavy_library():
    code = "import sys, reclink_core.cli; print({'numpy', 'pandas', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
