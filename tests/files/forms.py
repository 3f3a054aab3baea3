"""One table, saved in each of the ways that people save tables."""

import datetime
import io
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat


def csv(frame, encoding="utf-8", before="", after="", **options):
    return (before + frame.to_csv(index=False, **options) + after).encode(encoding)


def rows_of(frame):
    return [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def statistical(write, frame, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        write(frame, path, **options)
        return path.read_bytes()


def with_empty_rows(frame):
    lines = frame.to_csv(index=False).splitlines()
    return "\n".join(["", lines[0], "", lines[1], "," * (frame.shape[1] - 1), "   ", *lines[2:], "", ""]).encode()


def _spaced(frame):
    return "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in rows_of(frame)).encode()


def _padded(text, frame):
    return text + "," * (frame.shape[1] - 1) + "\n"


SAVED = {
    "comma": csv,
    "semicolon": lambda frame: csv(frame, sep=";"),
    "tab": lambda frame: csv(frame, sep="\t"),
    "pipe": lambda frame: csv(frame, sep="|"),
    "all quoted": lambda frame: csv(frame, quoting=1),
    "space after separator": _spaced,
    "CRLF": lambda frame: csv(frame, lineterminator="\r\n"),
    "CR": lambda frame: csv(frame, lineterminator="\r"),
    "no final line end": lambda frame: csv(frame).rstrip(),
    "byte-order mark": lambda frame: csv(frame, "utf-8-sig"),
    "Windows-1252": lambda frame: csv(frame, "cp1252"),
    "UTF-16": lambda frame: csv(frame, "utf-16", sep="\t", lineterminator="\r\n"),
    "sep line": lambda frame: csv(frame, before="sep=;\n", sep=";"),
    "sep line, rare separator": lambda frame: csv(frame, "utf-8-sig", before="sep=~\r\n", sep="~"),
    "title rows": lambda frame: csv(frame, before="Cohort extract, site 3, March\nConfidential\n\n"),
    "padded title": lambda frame: csv(frame, before=_padded("Cohort extract", frame) + _padded("", frame)),
    "metadata rows": lambda frame: csv(frame, before="Exported,2024-03-01\nBy,Registry office\n"),
    "footer": lambda frame: csv(frame, after="\n(3 rows affected)\n"),
    "padded footer": lambda frame: csv(frame, after=_padded("Total", frame) + _padded("End of report", frame)),
    "short total": lambda frame: csv(frame, after="Total,4\n"),
    "two files joined": lambda frame: csv(frame[:2], "utf-8-sig") + csv(frame[2:], "utf-8-sig"),
    "underlined names": lambda frame: csv(frame).replace(b"\n", b"\n--" + b",---" * (frame.shape[1] - 1) + b"\n", 1),
    "text formulas": lambda frame: csv('="' + frame + '"'),
    "empty rows": with_empty_rows,
    "separator ends every line": lambda frame: csv(frame).replace(b"\n", b",\n"),
    "separator ends records": lambda frame: csv(frame).replace(b"\n", b",\n").replace(b",\n", b"\n", 1),
    "stray spaces": lambda frame: csv((" " + frame + "\xa0").rename(columns=" {} ".format)),
    "Excel": lambda frame: workbook(People=rows_of(frame)),
    "Excel, offset under a title": lambda frame: workbook(
        People=[[], [None, "Cohort extract"], [], *([None, *row] for row in rows_of(frame))]
    ),
    "Excel, after a cover sheet": lambda frame: workbook(Notes=[["Read me"], ["first"]], People=rows_of(frame)),
    "Parquet": lambda frame: frame.to_parquet(),
    "Stata": lambda frame: statistical(pyreadstat.write_dta, frame),
    "SPSS": lambda frame: statistical(pyreadstat.write_sav, frame),
    "SPSS, compressed": lambda frame: statistical(pyreadstat.write_sav, frame, compress=True),
    "SAS": lambda frame: statistical(pyreadstat.write_sas7bdat, frame),
    "SAS transport": lambda frame: statistical(pyreadstat.write_xport, frame),
}
TYPED = ["Excel", "Parquet", "Stata", "SPSS", "SAS", "SAS transport"]


def _days_since(origin):
    return lambda date: str((date - datetime.date.fromisoformat(origin)).days)


DATE_SPELLINGS = {
    "ISO": datetime.date.isoformat,
    "ISO with a time": "{:%Y-%m-%d}T00:00:00Z".format,
    "year first with slashes": "{:%Y/%m/%d}".format,
    "US": "{0.month}/{0.day}/{0.year}".format,
    "US with a time": "{:%m/%d/%Y} 12:00:00 AM".format,
    "US, two-digit year": "{:%m/%d/%y}".format,
    "European": "{:%d/%m/%Y}".format,
    "European with dots": "{:%d.%m.%Y}".format,
    "compact": "{:%Y%m%d}".format,
    "compact with .0": "{:%Y%m%d}.0".format,
    "compact, day first": "{:%d%m%Y}".format,
    "compact, month first, zero lost": lambda date: f"{date:%m%d%Y}".lstrip("0"),
    "SAS": lambda date: f"{date:%d%b%Y}".upper(),
    "SAS with a time": lambda date: f"{date:%d%b%Y}:00:00:00".upper(),
    "Oracle": "{:%d-%b-%y}".format,
    "in words": "{0:%A, %B} {0.day}, {0.year}".format,
    "day and month name": "{0.day} {0:%B %Y}".format,
    "Excel day number": _days_since("1899-12-30"),
    "SAS day number": _days_since("1960-01-01"),
    "R day number": _days_since("1970-01-01"),
}


def as_dates(column):
    return pd.Series([datetime.date.fromisoformat(text) if text else None for text in column], dtype=object)
