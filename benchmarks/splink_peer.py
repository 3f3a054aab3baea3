"""Splink 5 on DuckDB, set up by hand for each labelled pair, as the baseline for `benchmarks.linking`.

The comparisons follow Splink's own examples where it has one for the data. For the survey, the training
passes are the best of four designs, chosen with the truth in hand.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink import comparison_library as library


@dataclass(frozen=True)
class SetUp:
    """What Splink has to be told. A rule is SQL if it holds "=", and otherwise columns joined by "+".

    `certain` rules, which are thought to find a share `recall` of the matches, give the prior.
    """

    comparisons: Sequence[Any]
    blocking: Sequence[str]
    certain: Sequence[str]
    recall: float
    training: Sequence[str]
    columns: str = "*"
    hold_prior: bool = False


def _rule(text: str) -> Any:
    return text if "=" in text else block_on(*text.split("+"))


def _by_frequency(*comparisons: Any) -> list[Any]:
    return [comparison.configure(term_frequency_adjustments=True) for comparison in comparisons]


def _exact(*columns: str) -> list[Any]:
    return _by_frequency(*map(library.ExactMatch, columns))


def _names(*columns: str) -> list[Any]:
    return list(map(library.NameComparison, columns))


def _birth_date(column: str, layout: str | None = None) -> Any:
    return library.DateOfBirthComparison(column, input_is_string=True, datetime_format=layout)


_edits = library.DamerauLevenshteinAtThresholds
_SURVEY = "sex+birth_year+birth_region+region+town_size+education+household_role+job_grade+sector"

SET_UPS = {
    "febrl4": SetUp(
        [
            *_names("given_name", "surname"),
            _birth_date("date_of_birth", "%Y%m%d"),
            _edits("soc_sec_id", [1, 2]),
            *_exact("street_number"),
            *_by_frequency(_edits("postcode", [1, 2])),
        ],
        blocking=[
            *("given_name+surname", "date_of_birth", "soc_sec_id", "postcode", "state+address_1"),
            *("street_number+address_1", "l.given_name = r.surname and l.surname = r.given_name"),
        ],
        certain=["soc_sec_id", "given_name+surname+date_of_birth"],
        recall=0.8,
        training=["date_of_birth", "postcode"],
    ),
    "febrl4_crude": SetUp(
        [*_by_frequency(_edits("postcode", [1])), *_exact("state", "birth_year", "birth_month")],
        blocking=["postcode", "birth_year"],
        certain=["postcode+state+birth_year+birth_month"],
        recall=0.7,
        training=["postcode", "birth_year"],
    ),
    "fake_1000": SetUp(
        [*_names("first_name", "surname"), _birth_date("dob"), *_exact("city"), library.EmailComparison("email")],
        blocking=["1=1"],
        certain=["first_name+surname", "email"],
        recall=0.7,
        training=["first_name+surname", "dob"],
    ),
    "historical": SetUp(
        [
            library.ForenameSurnameComparison("first_name", "surname", forename_surname_concat_col_name="whole"),
            _birth_date("dob"),
            library.PostcodeComparison("postcode"),
            *_exact("birth_place", "occupation"),
        ],
        blocking=[
            *("surname", "dob", "birth_place", "substr(postcode,1,3)"),
            "substr(first_name,1,2)+substr(surname,1,2)",
        ],
        certain=["first_name+surname+dob", "dob+postcode", "substr(first_name,1,2)+surname+substr(postcode,1,2)"],
        recall=0.6,
        training=["first_name+surname", "dob"],
        columns="*, first_name || ' ' || surname as whole",
    ),
    "shiw_italy": SetUp(
        _exact(*_SURVEY.split("+")),
        blocking=["birth_year+sex", "birth_year+region"],
        certain=[_SURVEY],
        recall=0.7,
        training=["birth_year+sex", "region+birth_region+town_size"],
        hold_prior=True,
    ),
    "synthetic": SetUp(
        [*_names("first_name", "last_name"), _birth_date("birth_date"), *_exact("sex", "zip")],
        blocking=["first_name+last_name", "birth_date", "zip"],
        certain=["first_name+last_name+birth_date"],
        recall=0.65,
        training=["first_name+last_name", "birth_date"],
    ),
}


def splink_pairs(folder: Path, set_up: SetUp) -> pd.DataFrame:
    """Train on a.csv and b.csv, and give id_a, id_b and probability for every pair above 0.001."""
    with duckdb.connect() as connection:
        database, tables = DuckDBAPI(connection), []
        for side in "ab":
            rows = connection.read_csv(str(folder / f"{side}.csv"), header=True, all_varchar=True)
            rows.project(set_up.columns).to_table(f"file_{side}")
            tables.append(database.register(f"file_{side}", dataset_display_name=side))
        settings = SettingsCreator(
            link_type="link_only",
            unique_id_column_name="id",
            comparisons=list(set_up.comparisons),
            blocking_rules_to_generate_predictions=list(map(_rule, set_up.blocking)),
            retain_matching_columns=False,
        )
        linker = Linker(tables, settings, log_level="ERROR")
        linker.training.estimate_probability_two_random_records_match(
            list(map(_rule, set_up.certain)), recall=set_up.recall
        )
        linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
        for rule in set_up.training:
            linker.training.estimate_parameters_using_expectation_maximisation(
                _rule(rule),
                estimate_without_term_frequencies=True,
                fix_probability_two_random_records_match=set_up.hold_prior,
            )
        pairs = linker.inference.predict(threshold_match_probability=0.001).as_duckdbpyrelation().df()
    a_first = pairs["source_dataset_l"] == "a"
    return pd.DataFrame(
        {
            "id_a": pairs["id_l"].where(a_first, pairs["id_r"]),
            "id_b": pairs["id_r"].where(a_first, pairs["id_l"]),
            "probability": pairs["match_probability"],
        }
    )
