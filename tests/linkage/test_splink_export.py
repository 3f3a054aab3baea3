import json

import pytest

from benchmarks.splink_spark import f1, on_duckdb
from reclink_core.files.scores import read_scores
from reclink_core.linkage.link import link
from reclink_core.linkage.recalibrate import recalibrate
from reclink_core.linkage.splink_export import export_splink
from reclink_core.simulation import synthetic

NAMED = synthetic.generate(synthetic.named(1000, 1500), seed=2)


def run_in_splink(export, a, b, folder):
    for side, frame in (("A", a), ("B", b)):
        frame[list(export.columns[side])].rename(columns=export.columns[side]).to_csv(
            folder / f"{side.lower()}.csv", index=False
        )
    (folder / "settings.json").write_bytes(export.to_json())
    on_duckdb(folder, folder / "settings.json", folder / "pairs.parquet")
    return read_scores(folder / "pairs.parquet", n_records=len(a))


def test_settings_run_unedited_in_splink_and_the_pairs_come_back(tmp_path):
    fit = link(NAMED.a, NAMED.b, id="id")
    export = export_splink(fit)
    scores = run_in_splink(export, NAMED.a, NAMED.b, tmp_path)
    assert f1(scores.links, NAMED.truth) > max(0.97, f1(fit.links, NAMED.truth) - 0.01)
    assert recalibrate(scores, NAMED.truth).curve.has_error_rates


def test_awkward_headers_and_untidy_values_run_too(tmp_path):
    a = NAMED.a.rename(columns={"id": "Study ID", "first_name": "Prénom", "last_name": 'Last name"; --'})
    b = NAMED.b.assign(
        last_name=NAMED.b.last_name.str.upper(), zip=NAMED.b.zip.str.replace(r"(\d)$", r"\1.0", regex=True)
    )
    fields = [("Prénom", "first_name"), ('Last name"; --', "last_name"), "sex", "birth_date", "zip"]
    export = export_splink(link(a, b, id=("Study ID", "id"), fields=fields), missing_codes=["don't know", -9])
    assert 'In file B, rename "first_name" to "Prénom".' in export.notes
    assert f"The prior is for a file B of {len(b):,} records" in export.notes[-1]
    assert f1(run_in_splink(export, a, b, tmp_path).links, NAMED.truth) > 0.97


def test_blocking_that_the_user_asked_for_holds_in_splink(tmp_path):
    pair = synthetic.generate(synthetic.crude(500, 2000, 250, 20), seed=0)
    fit = link(pair.a, pair.b, id="id", block_on=["hospital", "birth_year"])
    links = run_in_splink(export_splink(fit), pair.a, pair.b, tmp_path).links
    hospital_a, hospital_b = (frame.set_index("id").hospital for frame in (pair.a, pair.b))
    assert list(hospital_a[list(links.id_a)]) == list(hospital_b[list(links.id_b)])
    assert f1(links, pair.truth) > f1(fit.links, pair.truth) - 0.05


def test_settings_hold_proper_rates_and_no_values():
    fit = link(NAMED.a, NAMED.b, id="id")
    text = export_splink(fit, registry_size=1_500_000).to_json().decode()
    settings = json.loads(text)
    assert settings["probability_two_random_records_match"] == pytest.approx(0.5 / 1_500_000, rel=0.05)
    for comparison in settings["comparisons"]:
        for rate in ("m_probability", "u_probability"):
            assert sum(level[rate] for level in comparison["comparison_levels"][1:]) == pytest.approx(1, abs=0.01)
    assert not any(value in text for value in {*NAMED.a.birth_date, *NAMED.a.id} - {""})
