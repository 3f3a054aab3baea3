"""Dependence between fields as sentences, charts and tables."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.linkage.dependence.bahadur import patterns
from reclink_core.linkage.dependence.independence import LEVEL
from reclink_core.linkage.dependence.person import PersonRates, per_person
from reclink_core.linkage.dependence.rates import ErrorRates, PairRates
from reclink_core.linkage.dependence.setting import AMONG, Among, Setting
from reclink_core.linkage.dependence.survey import Finding, Kind
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import with_accuracy
from reclink_core.planning.sizing import people_needed
from reclink_core.presentation.figures import BLUE, GREY, ORANGE, axis, figure, line, points
from reclink_core.presentation.words import MISSING, capitalised, number, one_in, people, percent

MILLION = 1e6
_MOST_NAMED, _MOST_PATTERNS = 2, 256
_ADVICE: dict[Kind, str] = {
    "matches": "These fields go wrong together, as when people move, so more matches can be missed than "
    "the model expects. Join them into one field, or measure the sensitivity with a review.",
    "non-matches": "Strangers who share one tend to share the other, so adding their weights counts the same "
    "evidence twice. The one-to-one model allows for the strongest such pairs; for a rule or another tool "
    "that assumes independence, drop one of the two or join them.",
    "unlabelled pairs": "Without labels the test cannot tell whether matches or non-matches are at fault. "
    "Join or drop one of these fields, or check the fit against a truth file or a reviewed sample.",
}
_APART = (
    "They agree together less often than independence predicts, which usually makes the stated error rates "
    "cautious rather than hopeful. There is no need to change these fields."
)
_T_NAMES = {False: "T", True: "T, on the nearest feasible correlations"}


def _chance(rate: float) -> str:
    return one_in(rate) if rate > 0 else "none"


def _needed(plan: Plan, person: PersonRates) -> float:
    accuracy = (getattr(person, name) for name in plan.accuracy_names)
    return float(people_needed(plan, with_accuracy(plan, *accuracy)))


def _per_person(setting: Setting, rates: ErrorRates) -> list[PersonRates]:
    both = setting.rates(independent=True), rates
    return [per_person(one, setting.candidates, setting.overlap) for one in both]


def _rather(true: str, assumed: str) -> str:
    return "" if assumed in (true, MISSING) else f" rather than {assumed}"


def dependence_answer(plan: Plan, setting: Setting, rates: ErrorRates) -> str:
    """What the correlations do to the rates per pair, and so to the plan's sample size."""
    assumed, true = (people(_needed(plan, person)) for person in _per_person(setting, rates))
    missed = percent(rates.false_non_match), percent(rates.nominal_false_non_match)
    false = _chance(rates.false_match), _chance(rates.nominal_false_match)
    correlated = rates.matched.correlation.any() or rates.unmatched.correlation.any()
    needs = f"a study linked by this rule needs {true} people{_rather(true, assumed)}"
    return (
        f"With {'these correlations' if correlated else 'no correlation'}, {missed[0]} of matching pairs are "
        f"rejected{_rather(*missed)}, and {false[0]} of the other pairs linked{_rather(*false)}; with "
        f"{people(setting.candidates)} candidates a person, "
        f"{'no sample size suits the plan' if true == MISSING else needs}."
    )


def growth_chart(setting: Setting, rates: ErrorRates, among: Among) -> go.Figure:
    """One error rate as its correlations grow in proportion, as far as they stay feasible."""
    model, values = setting.model(among), setting.correlations(among)
    now = values[np.argmax(np.abs(values))]
    direction = model.correlation / now if now else 1 - np.eye(len(setting.fields))
    feasible = model.feasible_range(direction)
    x = np.linspace(feasible.lowest if now < 0 else 0, feasible.highest, 25)
    if among == "rho":
        nominal, slopes = rates.nominal_false_non_match, rates.false_non_match_coefficients
        scale, limit, colour = 1.0, setting.max_false_non_match, BLUE
        y_axis = axis("Matching pairs rejected", percent=True, rangemode="tozero")
    else:
        nominal, slopes = rates.nominal_false_match, rates.false_match_coefficients
        scale, limit, colour = MILLION, setting.max_false_match, ORANGE
        y_axis = axis("Other pairs linked, per million", rangemode="tozero")
    slope = (slopes * direction).sum() / 2
    return figure(
        [
            line(x, scale * (nominal + slope * x), "True rate", colour, showlegend=False),
            line(x[[0, -1]], [scale * limit] * 2, "Your limit", GREY, "dot"),
            points([now], [scale * (nominal + slope * now)], "As entered"),
        ],
        axis(f"{'Correlation' if np.ptp(values) == 0 else 'Largest correlation'} among {AMONG[among]}"),
        y_axis,
    )


def rates_tables(plan: Plan, setting: Setting, rates: ErrorRates) -> list[pd.DataFrame]:
    """The rates per pair of records, and apart from them the rates per person."""
    both, persons = (setting.rates(independent=True), rates), _per_person(setting, rates)
    names = {"sensitivity": "Sensitivity", "fpf": "FPF", "share": "Share linked", "precision": "Precision"}
    pair_rows = {
        "False non-match rate, λ": [percent(one.false_non_match, 3) for one in both],
        "False match rate, μ": [_chance(one.false_match) for one in both],
        "Pairs sent to clerical review": [
            _chance(one.share_reviewed(setting.overlap / setting.candidates)) for one in both
        ],
    }
    person_rows = {names[name]: [percent(getattr(one, name), 3) for one in persons] for name in plan.accuracy_names}
    person_rows["People needed"] = [people(_needed(plan, one)) for one in persons]
    return [
        pd.DataFrame([[name, *cells] for name, cells in rows.items()], columns=[title, "Independent", "Correlated"])
        for title, rows in (("Per pair of records", pair_rows), ("Per person", person_rows))
    ]


def rule_answer(rates: ErrorRates) -> str:
    """The three-way rule in words."""
    rule = rates.rule
    links = f"Link at a weight of {number(rule.upper)} bits or more" if rule.link.any() else "Link no pattern"
    rejects = f"reject at {number(rule.lower)} or less" if rule.non_link.any() else "reject none"
    if not rule.review.any():
        others = "reject the rest" if rule.non_link.any() else rejects
        return f"{links} and {others}. One cut-off meets both limits, so nothing goes to clerical review."
    return (
        f"{links}, {rejects}, and review the rest: {percent(rates.matches_reviewed)} of matching pairs and "
        f"{_chance(rates.non_matches_reviewed)} of the others."
    )


def patterns_table(setting: Setting, rates: ErrorRates) -> pd.DataFrame:
    """The likeliest agreement patterns, heaviest first, with their probabilities and decisions."""
    rule, matched, unmatched = rates.rule, rates.matched.probabilities, rates.unmatched.probabilities
    rows = np.argsort(-np.maximum(matched, unmatched))[:_MOST_PATTERNS]
    rows = rows[np.argsort(-rule.weight[rows], kind="stable")]
    agreeing = [np.compress(pattern, setting.fields) for pattern in patterns(len(setting.fields))[rows]]
    return pd.DataFrame(
        {
            "Fields that agree": [", ".join(names) or "None" for names in agreeing],
            "Weight (bits)": rule.weight[rows].round(2),
            "Decision": np.select([rule.link, rule.non_link], ["Link", "Reject"], "Review")[rows],
            "Among matches": [percent(share, 3) for share in matched[rows]],
            "Among non-matches": [percent(share, 3) for share in unmatched[rows]],
        }
    )


def field_pairs_table(setting: Setting) -> pd.DataFrame:
    """Each pair of fields: its two correlations, and the coefficients that they multiply."""
    rates, upper = setting.rates(independent=True), np.triu_indices(len(setting.fields), 1)
    return pd.DataFrame(
        {
            "fields": [f"{first} and {second}" for first, second in setting.field_pairs],
            "rho": setting.correlations("rho"),
            "rho_coefficient": rates.false_non_match_coefficients[upper],
            "psi": setting.correlations("psi"),
            "psi_coefficient": rates.false_match_coefficients[upper],
        }
    )


def feasibility_table(setting: Setting) -> pd.DataFrame:
    """Whether each set of correlations is possible, exactly and by Bahadur's condition."""
    rows = []
    for among, name in AMONG.items():
        model = setting.model(among)
        rows.append(
            {
                "Among": capitalised(name),
                "Feasible": "Yes" if model.feasible else "No",
                "Range of a common correlation": str(model.feasible_range()),
                "Bahadur's sufficient condition": "Met" if model.meets_sufficient_condition else "Not met",
            }
        )
    return pd.DataFrame(rows)


def blocked_answer(blocked: PairRates) -> str:
    """The result of Kelley's shortcut."""
    return (
        f"With these correlations, the blocked linkage rejects about {percent(blocked.false_non_match)} of "
        f"matching pairs and links about {_chance(blocked.false_match)} of the others."
    )


def _named(found: Finding) -> str:
    assert found.test is not None
    pairs = found.test.responsible
    named = [f"{pair.first} with {pair.second}" for pair in pairs.head(_MOST_NAMED).itertuples()]
    return "; ".join(named + [f"and {len(pairs) - _MOST_NAMED} more"] * (len(pairs) > _MOST_NAMED))


def findings_answer(findings: list[Finding]) -> str:
    """Which fields the tests found to be dependent."""
    tested = [found for found in findings if found.test]
    if not tested:
        return "These pairs could not be tested: see the Tests tab."
    parts = [
        f"{found.kind} ({_named(found) or 'no one pair of fields stands out'})"
        for found in tested
        if found.test and (found.test.bootstrap_p <= LEVEL or _named(found))
    ]
    if not parts:
        return f"The tests find no dependence among {' or '.join(found.kind for found in tested)}."
    return f"Fields are dependent among {' and among '.join(parts)}."


def advice(findings: list[Finding]) -> list[str]:
    """For each sample, what to do about its dependent fields, or why it was not tested."""
    sentences = []
    for found in findings:
        if not found.test:
            sentences.append(f"{capitalised(found.kind)} were not tested. {found.obstacle}")
        elif named := _named(found):
            together = found.test.responsible["correlation"].max() > 0
            sentences.append(f"Among {found.kind}: {named}. {_ADVICE[found.kind] if together else _APART}")
    return sentences


def named_pairs_table(findings: list[Finding]) -> pd.DataFrame:
    """Every pair of fields that a test names."""
    return pd.DataFrame(
        {
            "Sample": capitalised(found.kind),
            "Fields": f"{pair.first} and {pair.second}",
            "Unexplained correlation": number(pair.correlation, 2),
            "Bootstrap p": number(pair.p_value, 2),
        }
        for found in findings
        if found.test
        for pair in found.test.responsible.itertuples()
    )


def findings_table(findings: list[Finding]) -> pd.DataFrame:
    """Each test's statistic and p-values."""
    return pd.DataFrame(
        {
            "Sample": capitalised(found.kind),
            "Pairs": people(test.n_pairs),
            "Test": "Mixture χ²"
            if found.kind == "unlabelled pairs"
            else "T, on the nearest feasible correlations"
            if test.projected
            else "T",
            "Statistic": number(test.statistic),
            "Degrees of freedom": people(test.degrees_of_freedom),
            "χ² p": "under 0.001" if test.chi_square_p < 0.001 else number(test.chi_square_p, 2),
            "Bootstrap p": number(test.bootstrap_p, 2),
        }
        for found in findings
        if (test := found.test)
    )
