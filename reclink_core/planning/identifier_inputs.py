"""The part of a plan that says which identifiers are asked for, and what is assumed about them."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from reclink_core.errors import require
from reclink_core.planning.inputs import Input, Section

Tier = Literal["safe_harbor", "limited", "direct"]
TIERS: tuple[Tier, ...] = get_args(Tier)
TIER_NAMES: dict[Tier, str] = {
    "safe_harbor": "Safe Harbor",
    "limited": "Limited data set",
    "direct": "Direct identifiers",
}

CATALOGUE = {
    "sex": "sex",
    "birth_year": "birth year",
    "birth_month": "birth month and year",
    "birth_date": "birth date",
    "state": "state",
    "zip3": "three-digit ZIP",
    "county": "county",
    "zip5": "five-digit ZIP",
    "initials": "initials",
    "first_name": "first name",
    "surname": "surname",
    "ssn4": "last four of SSN",
    "ssn": "full SSN",
    "hospital": "hospital",
    "admission_date": "admission date",
}
"""The built-in identifiers: the key that a plan stores, and the name in a sentence."""

MOST_OWN, MOST_COMPARISONS, LARGEST_REGISTRY = 4, 3, 10**10
_MOST = len(CATALOGUE) + MOST_OWN
_RATE: dict[str, Any] = {"low": 0.0, "high": 1.0, "step": 0.005, "percent": True}
_AGE: dict[str, Any] = {"low": 0, "high": 110, "step": 1}


class FrequencyBin(Section):
    """A share of people, and the frequency of each of their values."""

    share: float = Field(gt=0, le=1)
    frequency: float = Field(ge=1e-15, le=1)


class OwnIdentifier(Section):
    """An identifier that the catalogue lacks. Its name is its key."""

    name: str = Input("", "Name", max_length=40)
    tier: Tier = Input("direct", "HIPAA tier", options=TIER_NAMES)


class Edit(Section):
    """What replaces one identifier's defaults. None keeps a default."""

    identifier: str
    error: float | None = Input(None, "Wrong", "The share of records in each file with a wrong value.", **_RATE)
    missing: float | None = Input(None, "Missing", "The share of record pairs that lack it.", **_RATE)
    one_in: float | None = Input(
        None, "Shared by 1 in", "How often two different people have the same value.", low=1.0, high=1e12
    )
    pilot: tuple[FrequencyBin, ...] = Field(default=(), max_length=20)


class IdentifierInputs(Section):
    """The requested identifiers, the sets to compare them with, and the population that they describe."""

    ticked: tuple[str, ...] = Input(
        ("sex", "birth_date", "zip5", "first_name", "surname"), "Identifiers requested", max_length=_MOST
    )
    comparisons: tuple[Annotated[tuple[str, ...], Field(max_length=_MOST)], ...] = Input(
        (), "Sets to compare with", "Empty: chosen from the request.", max_length=MOST_COMPARISONS
    )
    registry_size: int = Input(
        10_000_000,
        "Records in the registry",
        "The records of file B that are searched: those for the study's area, ages and years.",
        low=1,
        high=LARGEST_REGISTRY,
        step=100_000,
    )
    overlap: float = Input(
        0.9,
        "Share of the study's people in the registry",
        "When a link is the outcome, this is the event rate and is taken from the study's design.",
        **{**_RATE, "low": 0.001, "step": 0.05},
    )
    area: Literal["nation", "state", "county"] = Input(
        "nation",
        "Where the people live",
        options={"nation": "Across the United States", "state": "In one state", "county": "In one county or city"},
    )
    residents: int = Input(
        5_000_000, "Residents of that area", "Everyone, of any age.", low=1_000, high=10**8, step=100_000
    )
    youngest: int = Input(65, "Youngest age", **_AGE)
    oldest: int = Input(89, "Oldest age", **_AGE)
    poor_records: float = Input(
        0.1,
        "People with poor records",
        "The pessimistic case: on these people's records, every error is ten times as likely.",
        **{**_RATE, "step": 0.05},
    )
    in_report: bool = Input(True, "Include the identifier comparison")
    own: tuple[OwnIdentifier, ...] = Input((), "Your own identifiers", max_length=MOST_OWN)
    edits: tuple[Edit, ...] = Input((), "Changed defaults", max_length=_MOST)

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        own = [each.name for each in self.own]
        folded = {name.strip().lower() for name in own}
        require(
            len(folded - {"", *CATALOGUE, *CATALOGUE.values()}) == len(own) and "".join(own).isprintable(),
            "Give each of your own identifiers a name that no other identifier has.",
        )
        used = set(self.ticked).union(*self.comparisons, (edit.identifier for edit in self.edits))
        require(
            used <= {*CATALOGUE, *own},
            f"An identifier is neither your own nor in the catalogue, which has {', '.join(CATALOGUE)}.",
        )
        return self
