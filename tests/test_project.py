"""Rules that hold for the whole repository."""

import ast
import doctest
import importlib
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = {"planning": 0, "files": 1, "linkage": 2, "identifiers": 3, "simulation": 4, "presentation": 5}
SOURCES = sorted((ROOT / "reclink_core").rglob("*.py"))
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    for path in (ROOT / "reclink_core" / layer).rglob("*.py"):
        for module in imported_by(path):
            package, inner, *_ = [*module.split("."), ""]
            assert package not in ("streamlit", "pages", "benchmarks", "tests"), path
            if package == "reclink_core" and inner in LAYERS and inner != layer:
                assert LAYERS[inner] < LAYERS[layer], (path, module)


@pytest.mark.parametrize(
    "path", [path for path in SOURCES if ">>>" in path.read_text(encoding="utf-8")], ids=lambda path: path.stem
)
def test_docstring_examples(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    assert doctest.testmod(module).failed == 0


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_examples_and_links_in_the_docs(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = path.read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), {}, path.name, str(path), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (path.parent / target).exists(), target


def test_the_dashboard_is_private_however_it_is_started():
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert (config["server"]["address"], config["browser"]["gatherUsageStats"]) == ("127.0.0.1", False)
    assert config["client"]["showErrorDetails"] == "none" and config["client"]["disableDataExport"]
