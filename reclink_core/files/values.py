"""Cleaning identifiers so that two spellings of one value compare equal.

Each function takes a column's distinct values and returns as many, with "" for a missing one.
"""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.files.cells import cell_text, cells_text

# "Na", "Nan" and "Null" are names, so they are missing only among numbers and dates.
PLACEHOLDERS = (
    *("n/a", "#n/a", "<na>", "#value!", "#ref!", "#name?", "#div/0!", "#num!", "#null!", "\\n", "(null)"),
    *("unknown", "not known", "missing", "not stated", "not recorded", "not available", "(blank)"),
    *("-", "--", "---", "?", "??", "???", "*", "xxx", "xxxx", "xxxxx", "99999"),
)
NOT_NUMBERS = ("na", "nan", "nat", "null", "none", "unk")

# Letters that Unicode does not split into a plain letter and an accent.
LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}

_SAMPLE = 500
_NUMBER = r"^[-+(]?\d[\d .,()-]*$"
_GARBLED = r"[Â-ÑØÙáâ][^\x00-\x7f]"
_LONG_CODE = 4
_FILLER = r"^(9{4,}|123456789|1234567890|1{9,}|2{9,}|3{9,}|4{9,}|5{9,}|6{9,}|7{9,}|8{9,})$"


def as_text(values: Any) -> pa.Array:
    """Any sequence of strings as one Arrow array without nulls."""
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = pa.array(values, pa.string(), from_pandas=True)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    return values.cast(pa.string()).fill_null("")


def sample(values: pa.Array) -> pa.Array:
    """A few hundred of the values that are not empty, spread evenly."""
    spread = values[:: len(values) // _SAMPLE + 1]
    return spread.filter(pc.not_equal(spread, ""))


def _raw(text: pa.Array) -> bytes:
    """The array's characters end to end, to learn cheaply that a cleaning step has nothing to do."""
    characters = text.buffers()[2]
    return characters.to_pybytes() if characters else b""


def _ungarbled(text: pa.Array) -> pa.Array:
    """Muñoz for MuÃ±oz, which a spreadsheet or a join of two exports makes of it."""
    suspect = pc.match_substring_regex(text, _GARBLED)
    if not suspect.true_count:
        return text
    from ftfy import fix_encoding

    return pc.replace_with_mask(text, suspect, as_text(list(map(fix_encoding, text.filter(suspect).to_pylist()))))


def _without_accents(text: pa.Array) -> pa.Array:
    text = pc.utf8_lower(pc.utf8_normalize(_ungarbled(text), "NFKD"))
    text = pc.replace_substring_regex(text, r"[\x{300}-\x{36f}\p{Cf}‘’ʼ]", "")
    text = pc.replace_substring_regex(text, r"[\p{Pd}−]", "-")
    present = _raw(text)
    for letter, plain in LETTERS.items():
        if letter.encode() in present:
            text = pc.replace_substring(text, letter, plain)
    return text


def fold(values: Any) -> pa.Array:
    """Lower case, without accents, apostrophes, a final full stop or stray spaces."""
    text = as_text(values)
    present = _raw(text)
    if present.isascii():
        text = pc.ascii_lower(text)
    else:
        accented = pc.invert(pc.string_is_ascii(text))
        text = pc.replace_with_mask(pc.ascii_lower(text), accented, _without_accents(text.filter(accented)))
        present = _raw(text)
    if b"'" in present:
        text = pc.replace_substring(text, "'", "")
    if any(gap in present for gap in (b"  ", b"\t", b"\n", b"\r", b"\0")):
        text = pc.replace_substring_regex(text, r"[\s\x00]+", " ")
    return pc.ascii_ltrim(pc.ascii_rtrim(text, ". "), " ")


def _blank(text: pa.Array, where: pa.Array) -> pa.Array:
    return pc.if_else(where, "", text) if where.true_count else text


def blank_out(text: pa.Array, codes: Iterable[str]) -> pa.Array:
    """`text` with "" in place of each of `codes`."""
    return _blank(text, pc.is_in(text, pa.array(codes, pa.string())))


def declared(missing: Iterable[object]) -> list[str]:
    """The user's missing codes, folded like the values that they are compared with."""
    codes = [cell_text(missing)] if isinstance(missing, str | int | float) else list(missing)
    return fold(cells_text(codes)).to_pylist() if codes else []


def clean_text(values: Any, missing: Iterable[object] = ()) -> pa.Array:
    """Fold case, accents and spaces, and blank placeholders and the declared `missing` codes.

    Examples
    --------
    >>> clean_text([" MUÑOZ ", "O’Brien", "Null", "Unknown", "refused"], missing=["Refused"]).to_pylist()
    ['munoz', 'obrien', 'null', '', '']
    """
    return blank_out(fold(values), [*PLACEHOLDERS, *declared(missing)])


def is_numeric(values: Any) -> bool:
    """Whether most values are written in digits, as ZIP codes, years and record numbers are."""
    text = sample(blank_out(clean_text(sample(as_text(values))), NOT_NUMBERS))
    return 2 * pc.match_substring_regex(text, _NUMBER).true_count > len(text)


def _plain_digits(text: pa.Array) -> pa.Array:
    """Digits without ".0", grouping marks or leading zeros. Other text is kept."""
    marked = pc.and_not(pc.not_equal(text, ""), pc.ascii_is_decimal(text))
    if marked.true_count:
        plain = pc.replace_substring_regex(text.filter(marked), r"^(-?\d+)[.,]0{1,2}$", r"\1")
        if pc.match_substring_regex(sample(text), r"^\d{4,5}(\.0)?$").true_count:
            plain = pc.replace_substring_regex(plain, r"^(\d{5})-\d{4}$", r"\1")  # ZIP+4 beside ZIP
        marks = r"[+(]?\d+([ ()-]+\d+)+"
        if pc.match_substring_regex(sample(text), r"^\d{4,}(\.0)?$").true_count:
            marks += r"|[1-9]\d{0,2}(,\d{3})+"  # 2,134 beside 2134 is no decimal
        grouped = pc.match_substring_regex(plain, f"^({marks})$")
        plain = pc.if_else(grouped, pc.replace_substring_regex(plain, r"\D", ""), plain)
        plain = pc.replace_substring_regex(plain, r"^(-?\d+),(\d+)$", r"\1.\2")
        text = pc.replace_with_mask(text, marked, plain)
    padded = pc.and_(pc.starts_with(text, "0"), pc.ascii_is_decimal(text))
    return pc.if_else(padded, pc.ascii_lpad(pc.ascii_ltrim(text, "0"), 1, "0"), text)


def clean_values(values: Any, missing: Iterable[object] = ()) -> pa.Array:
    """`clean_text`, and for a column of digits also undo what spreadsheets do to codes.

    Pass both files' values together, so that both are treated alike. Leading zeros are dropped,
    because one file may have lost them.

    Examples
    --------
    >>> clean_values(["02134", "2134.0", "02134-1001", "99999", "00000", "NA", "60614"]).to_pylist()
    ['2134', '2134', '2134', '', '', '', '60614']
    """
    text = clean_text(values, missing)
    if not is_numeric(text):
        return text
    text = _plain_digits(text)
    codes = [*NOT_NUMBERS, *_plain_digits(as_text(declared(missing))).to_pylist()]
    lengths = pc.binary_length(sample(text))
    if 2 * pc.greater_equal(lengths, _LONG_CODE).true_count > len(lengths):
        codes.append("0")
    return blank_out(_blank(text, pc.match_substring_regex(text, _FILLER)), codes)
