"""Invented text for synthetic files: names, dates, hospital names and slips of the keyboard."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from string import ascii_lowercase

import numpy as np

_FIRST_NAMES = (
    "James Mary John Patricia Robert Linda Michael Barbara William Susan David Maria Richard Margaret "
    "Joseph Dorothy Thomas Nancy Charles Karen Daniel Helen Paul Sandra Mark Carol George Ruth José Anna"
)
_SURNAMES = (
    "Smith Johnson Williams Brown Jones García Miller Davis Rodriguez Martinez Wilson Anderson Taylor "
    "Thomas Moore Jackson Martin Lee Thompson White Harris Clark Lewis Nguyen Walker Young O'Brien Patel"
)
_STARTS = (
    "ab al an ar bal bar bel ber bran cal car chan col cor dal dan del dor ed el er far fer fin gal gar "
    "gil gor hal han har hol im is jan jor kal kar kim kor lan lar lin lor mac mal mar mor nak nel nor ol "
    "or pal par pet quin ram ros rud sal san shel stan tal tor tur ul val ver wal wes win yam yor zan zel"
)
_MIDDLES = "a e i o u an en in on ar er or el il ol am em ash es is at et it ad ed ak ik av ov ing and end ick ow ub eg"
_SURNAME_ENDS = (
    "son sen ton man ley ford berg stein ski ez ini etti wood field well worth er s o a ian ov escu oglu "
    "by ham land more ridge shaw wick ard ot ura moto dez ney lin croft dale gate hart quist"
)
_FIRST_NAME_ENDS = "a o ia ie y en on el ette ina us ard ine ita as ey"
_PLACE_ENDS = "ton ville field burg wood ford dale port mont bury haven view land brook ridge side"
_DEDICATIONS = (
    "Saint Mary,Saint Joseph,Saint Luke,Saint Francis,Saint Vincent,Mount Hope,Mercy,Baptist,Methodist,"
    "Memorial,University,Providence,Good Samaritan,Sacred Heart,Lutheran,Presbyterian,Veterans,Valley"
)
_KINDS = ("Hospital", "Medical Center", "Regional Medical Center", "General Hospital", "Health System")
_SHORT_FORMS = {"Saint": "St.", "Mount": "Mt", "University": "Univ", "Medical Center": "Med Ctr"}
# How often a second file words a hospital's name alike, adds a campus, or knows it by another.
_NAME_FATES = (0.72, 0.15, 0.13)


def _invented(common: str, parts: Sequence[Sequence[str]], count: int) -> list[str]:
    """The common words, then words built from one of each part, in a fixed shuffled order."""
    built = sorted({"".join(pieces).title() for pieces in product(*parts)} - set(common.split()))
    return (common.split() + [built[i] for i in np.random.default_rng(0).permutation(len(built))])[:count]


@cache
def first_names(count: int) -> list[str]:
    """Up to 10,000 first names, commonest first."""
    return _invented(_FIRST_NAMES, [_STARTS.split(), ["", *"dlmnrstv"], _FIRST_NAME_ENDS.split()], count)


@cache
def surnames(count: int) -> list[str]:
    """Up to 100,000 surnames, commonest first."""
    return _invented(_SURNAMES, [_STARTS.split(), ["", *_MIDDLES.split()], _SURNAME_ENDS.split()], count)


def sexes(count: int) -> list[str]:
    """F, then M."""
    return ["F", "M"][:count]


def numbers(count: int, first: int = 1) -> list[str]:
    """Whole numbers from `first`."""
    return [str(number) for number in range(first, first + count)]


def dates(count: int, first: str) -> list[str]:
    """Consecutive days from `first`, as year-month-day."""
    return (np.datetime64(first) + np.arange(count)).astype(str).tolist()


def zip_codes(count: int) -> list[str]:
    """Five-digit codes, some with a leading zero."""
    return [f"{number:05d}" for number in range(1000, 1000 + count)]


def mistype(words: Sequence[str], rng: np.random.Generator) -> list[str]:
    """Each word with one letter dropped, added, replaced, or swapped with the next."""
    slips = []
    for word, (where, how, which) in zip(words, rng.random((len(words), 3)).tolist(), strict=True):
        at, letter = int(where * len(word)), ascii_lowercase[int(which * 26)]
        head, here, after, tail = word[:at], word[at : at + 1], word[at + 1 : at + 2], word[at + 2 :]
        middle = (after, here + letter + after, letter + after, after + here)[int(how * 4)]
        slips.append(head + middle + tail if word else word)
    return slips


def hospital_names(count: int, rng: np.random.Generator) -> list[str]:
    """Names such as "Saint Luke Halford Medical Center". Some hospitals share a town."""
    towns = _invented("", [_STARTS.split(), _PLACE_ENDS.split()], 2 * count)
    dedications = _DEDICATIONS.split(",")
    parts = (rng.choice(words, count) for words in (dedications + [""] * 9, towns, _KINDS))
    return [" ".join(words).strip() for words in zip(*parts, strict=True)]


def reworded(names: Sequence[str], rng: np.random.Generator) -> list[str]:
    """The same hospitals as another file names them: abbreviated, with a campus, or renamed."""
    others = hospital_names(len(names), rng)
    fates = rng.choice(3, len(names), p=_NAME_FATES)
    result = []
    for name, other, fate in zip(names, others, fates, strict=True):
        wording = (name, f"{name} - {rng.choice(['North', 'South', 'East', 'West'])}", other)[fate]
        for long, short in _SHORT_FORMS.items():
            wording = wording.replace(long, short)
        result.append(wording.upper())
    return result
