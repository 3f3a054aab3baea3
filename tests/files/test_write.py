import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.errors import InputError
from reclink_core.files.read import read_table
from reclink_core.files.write import safe_csv, write_file

FORMULAS = ["=1+1", "+44 20", "-A1", "@SUM(A1)", "\t=1", " =1", "-1+1", "'=1", "＝1"]


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_no_cell_or_name_can_run_as_a_formula(dtype):
    saved = pd.read_csv(io.BytesIO(safe_csv(pd.DataFrame({"=name": pd.Series(FORMULAS, dtype=dtype), "n": 1}))))
    assert list(saved["'=name"]) == [f"'{text}" for text in FORMULAS]


def test_numbers_stay_numbers_to_the_last_digit():
    frame = pd.DataFrame({"p": [0.1 + 0.2, 1 - 1e-16, -1e-300, np.nan], "n": [-1, 2, 3, 4], "id": "-5"})
    saved = pd.read_csv(io.BytesIO(safe_csv(frame)))
    pd.testing.assert_frame_equal(saved, frame.assign(id=-5), check_exact=True)


def test_plain_tables_are_plain_csv():
    assert safe_csv(pd.DataFrame({"id_a": ["007"], "p": [0.5]})) == b"id_a,p\n007,0.5\n"
    assert safe_csv(pd.DataFrame({"id_a": [], "p": []})) == b"id_a,p\n"
    assert safe_csv(pd.DataFrame({"name": ["Zoë"], "n": [1]})).startswith(b"\xef\xbb\xbf")


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("=+-@'\",; 0a1é").map(str.strip), min_size=1))
def test_ids_join_back(ids):
    frame = pd.DataFrame({"row": map(str, range(len(ids))), "=id": ids})
    pd.testing.assert_frame_equal(read_table(safe_csv(frame)), frame)


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    source, alias = tmp_path / "a.csv", tmp_path / "alias.csv"
    source.write_bytes(b"kept")
    alias.symlink_to(source)
    with pytest.raises(InputError, match="one of the input files"):
        write_file(alias, b"new", inputs=[pd.DataFrame(), str(source)])
    assert source.read_bytes() == b"kept"


def test_a_part_of_an_input_folder_is_never_overwritten(tmp_path):
    part = tmp_path / "part-0.parquet"
    part.write_bytes(b"kept")
    with pytest.raises(InputError, match="one of the input files"):
        write_file(part, b"new", inputs=[tmp_path])
    assert part.read_bytes() == b"kept"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    target = tmp_path / "links.csv"
    write_file(target, b"old")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(InputError, match="No space left"):
        write_file(target, b"new")
    assert list(tmp_path.iterdir()) == [target] and target.read_bytes() == b"old"


@pytest.mark.parametrize(("path", "cause"), [("absent/links.csv", "does not exist"), (".", "not a file")])
def test_an_impossible_destination_is_a_message(tmp_path, path, cause):
    with pytest.raises(InputError, match=cause):
        write_file(tmp_path / path, b"")
