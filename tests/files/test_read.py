import datetime
import decimal
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.errors import InputError
from reclink_core.files import limits
from reclink_core.files.columns import find_column
from reclink_core.files.read import read_table, reading, sheet_names
from tests.files import forms

PEOPLE = pd.DataFrame(
    {
        "id": ["007", "A2", "A3", "A4"],
        "surname": ["Null", "NA", "Muñoz", "O'Brien"],
        "street": ["1 High St, Flat 2", "", "Rue de l'Église; 4", "Low Road"],
        "born": ["1980-02-01", "1955-12-31", "", "2001-07-04"],
        "zip": ["02134", "60614", "00501", ""],
    }
)
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def message(source, **options):
    with pytest.raises(InputError) as caught:
        read_table(source, **options)
    return str(caught.value)


@pytest.mark.parametrize("form", forms.SAVED)
def test_every_saved_form_gives_the_same_cells(form):
    pd.testing.assert_frame_equal(read_table(forms.SAVED[form](PEOPLE)), PEOPLE)


@pytest.mark.parametrize("form", [*forms.TYPED, "data frame"])
def test_typed_cells_read_as_a_person_would_type_them(form):
    typed = pd.DataFrame({"n": [2134.0, np.nan, 123456789012.0, -0.25], "born": forms.as_dates(PEOPLE.born)})
    table = read_table(forms.SAVED.get(form, pd.DataFrame)(typed))
    assert table.to_dict("list") == {"n": ["2134", "", "123456789012", "-0.25"], "born": list(PEOPLE.born)}


def test_a_data_frame_of_any_types_is_read_and_left_unchanged():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], dtype="Int64"),
            "when": pd.to_datetime(["1980-02-01 00:00", "1980-02-01 09:30"]).tz_localize("Asia/Tokyo"),
            "group": pd.Categorical(["x", None]),
            "mixed": [decimal.Decimal("1.50"), datetime.date(1980, 2, 1)],
            3: [True, False],
        },
        index=pd.Index(["a", "b"], name="id"),
    )
    before = frame.copy()
    assert read_table(frame).to_numpy().tolist() == [
        ["a", "1", "1980-02-01", "x", "1.50", "True"],
        ["b", "", "1980-02-01 09:30:00", "", "1980-02-01", "False"],
    ]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_value_labels_stand_for_their_codes(write):
    frame = pd.DataFrame({"sex": [1, 2, 3]})
    data = forms.statistical(write, frame, variable_value_labels={"sex": {1: "male", 2: "female"}})
    assert list(read_table(data).sex) == ["male", "female", "3"]


def test_an_early_stata_file_is_known_by_its_name(tmp_path):
    PEOPLE[["id", "zip"]].to_stata(tmp_path / "old.DTA", write_index=False, version=114)
    pd.testing.assert_frame_equal(read_table(tmp_path / "old.DTA"), PEOPLE[["id", "zip"]])


def test_decimal_commas_do_not_pass_for_separators():
    assert read_table(b"id;cost\n1;2,5\n2;3,75\n").to_dict("list") == {"id": ["1", "2"], "cost": ["2,5", "3,75"]}


def test_one_column_and_quoted_line_breaks():
    assert list(read_table(b"id\nA1\nA2\n").id) == ["A1", "A2"]
    assert list(read_table(b'id,note\n1,x\n2,"two\nlines"\n').note) == ["x", "two\nlines"]


def test_blank_and_repeated_names_are_told_apart():
    assert list(read_table(b",name,name,\n0,a,b,\n1,c,d,\n")) == ["column 1", "name", "name (2)"]


def test_years_can_be_column_names():
    assert list(read_table(b"id,2019,2020\n1,1500,1700\n")) == ["id", "2019", "2020"]


def test_columns_are_found_however_they_are_spelled():
    assert find_column(["ID", "Prénom", "Birth Date"], "birth_date") == "Birth Date"
    assert find_column(["ID", "id"], "id") == "id"
    with pytest.raises(InputError, match='no column "zip" in file B'):
        find_column(PEOPLE[["id"]], "zip", "file B")


def test_the_sheet_is_asked_for_when_several_hold_a_table():
    data = forms.workbook(Cohort=forms.rows_of(PEOPLE), Registry=forms.rows_of(PEOPLE.head(2)))
    assert sheet_names(data) == ["Cohort", "Registry"]
    assert len(read_table(data, sheet="Registry")) == 2
    assert 'choose one of "Cohort", "Registry"' in message(data)
    assert 'no sheet "Other"' in message(data, sheet="Other")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"id,name\n", "no records"),
        (b"id,name\n,\n", "no records"),
        (b"id,name\n1,Secret\n2,Secret,Jr\n3,Secret\n", "Row 2 below the column names has 3 cells"),
        (b'id,name\n1,"Secret\n2,Secret\n3,Secret\n', "not closed"),
        (b'id,name,town\n1,"Secret,x\n2,Secret,y\n3,"Secret",z\n4,Secret,z\n', "not closed"),
        (b"1,Secret,1980-02-01\n2,Secret,1975-03-04\n", "not column names"),
        (b"A0001,Secret,2530,09\nA0002,Secret,3165,08\n", "not column names"),
        (b"id,name\n" + b"1,Secret\n" * 70 + b"2;Secret\n" * 9, "Row 71"),
        (b'[{"id":1,"name":"Secret"},\n{"id":2,"name":"Secret"}]', "not a table"),
        (b"<html><table>\n<tr><td>Secret</td></tr></table></html>", "not a table"),
        (b"%PDF-1.7 Secret", "not a table"),
        (bytes(range(256)) * 4, "not a table"),
        (forms.SAVED["Excel"](PEOPLE)[:900], "cannot be read as Excel"),
        (forms.SAVED["Parquet"](PEOPLE)[:-9], "cannot be read as Parquet"),
        (forms.SAVED["SPSS"](PEOPLE)[:200], "cannot be read as SPSS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault_and_no_cell(data, cause):
    text = message(data, name="cohort")
    assert text.startswith("cohort: ") and cause in text and "Secret" not in text


def test_a_library_panic_is_a_message_but_an_interrupt_is_not():
    with pytest.raises(InputError, match="damaged"), reading("old.xls"):
        raise type("PanicException", (BaseException,), {})
    with pytest.raises(KeyboardInterrupt), reading("old.xls"):
        raise KeyboardInterrupt


def test_a_wrong_path_is_a_message(tmp_path):
    assert "cannot be opened" in message(tmp_path / "absent.csv")
    assert "cannot be opened" in message(tmp_path)


def test_the_limits_are_at_least_those_promised():
    assert read_table(b"id,x\n" + b"1,2\n" * 1_000_000).shape == (1_000_000, 2)
    wide = pd.DataFrame([["x"] * limits.MAX_COLUMNS]).add_prefix("c")
    assert read_table(forms.csv(wide)).shape == wide.shape


@pytest.mark.parametrize("form", ["comma", *forms.TYPED])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
def test_a_file_past_a_limit_is_pointed_to_splink(form, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    assert "Splink" in message(forms.SAVED[form](PEOPLE))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(100 * limits.MAX_BYTES)
    assert "limit of 500 MB" in message(tmp_path / "huge.csv")


@pytest.mark.parametrize("form", ["Excel", "Parquet"])
def test_the_unpacked_size_is_capped(form, monkeypatch):
    data = forms.SAVED[form](pd.DataFrame({"id": range(500), "note": "x" * 1000}))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 * len(data))
    assert "once unpacked" in message(data)


@pytest.mark.parametrize("cell", ["XFD1048576", "ALL1000000", "BZ1000000"])
def test_a_stray_far_cell_is_refused_before_the_grid_is_laid_out(cell):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active[cell] = "id", "stray"
    book.save(saved)
    assert "over the limit" in message(saved.getvalue())


def test_a_zip_archive_is_not_taken_for_a_workbook():
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("people.csv", forms.csv(PEOPLE))
    assert "unpack it" in message(saved.getvalue())


def assert_table_or_message(data):
    try:
        table = read_table(data)
    except InputError as error:
        # The catch-all message is for libraries' refusals of binary formats, not for faults in our own code.
        assert "as CSV data" not in str(error)
    else:
        assert len(table) and table.columns.is_unique and (table.dtypes == "str").all()
        assert not table.isna().to_numpy().any()


@seeded
@given(st.binary() | st.text(",;\t|\"\r\n '=a1é\0").map(str.encode))
def test_any_bytes_give_a_table_or_a_message(data):
    assert_table_or_message(data)


@pytest.mark.parametrize("form", ["comma", "UTF-16", *forms.TYPED])
def test_a_damaged_file_gives_a_table_or_a_message(form):
    whole, rng = forms.SAVED[form](PEOPLE), np.random.default_rng(0)
    for position in rng.integers(len(whole), size=25):
        assert_table_or_message(whole[:position])
        assert_table_or_message(whole[:position] + rng.bytes(1) + whole[position + 1 :])


@seeded
@given(
    st.lists(st.text(st.characters(categories=["L", "N", "P", "Zs"], exclude_characters="'")), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(cells, separator):
    frame = pd.DataFrame({"id": map(str, range(len(cells))), "text": cells, "site": "x"})
    assert list(read_table(forms.csv(frame, sep=separator)).text) == [cell.strip() for cell in cells]
