import pytest

from loops.evaluation.robustness import rate_of, robustness_of
from loops.evolution.diversity import DiversityTracker, narrowing_warning
from loops.evolution.ledger import perturbations_affecting
from loops.evolution.stopping import best_round, has_plateaued
from loops.settings.evolution import StopSettings
from synth.drafts import with_provenance
from toolchat.records import Perturbation


def test_a_model_replaces_the_best_only_if_it_is_no_worse():
    assert [best_round(dict(enumerate(curve, 1))) for curve in ([], [0.9, 0.8], [0.9, 0.8, 0.9])] == [
        None,
        1,
        3,
    ]


@pytest.mark.parametrize(
    ("curves", "is_flat"),
    [
        ([[0.8, 0.8]], False),
        ([[0.8, 0.801, 0.7]], True),
        ([[0.8, 0.9, 0.7]], False),
        ([[0.8, 0.8, 0.8], [0.2, 0.2, 0.3]], False),
    ],
)
def test_a_plateau_takes_its_patience_and_every_model(curves, is_flat):
    by_round = [dict(enumerate(values, 1)) for values in curves]
    assert has_plateaued(by_round, len(curves[0]), StopSettings(patience=2)) == is_flat
    assert not has_plateaued(by_round, len(curves[0]), StopSettings(patience=None))


def test_data_that_dwells_on_a_few_tools_is_found_narrow(dialogues):
    varied = list(dialogues.values())
    wide, narrow = DiversityTracker().add(varied[:100]), DiversityTracker().add(varied[:5] * 20)
    assert narrowing_warning(wide, DiversityTracker().add(varied[100:])) is None
    assert "effective_tools has fallen" in narrowing_warning(wide, narrow)
    assert narrow.distinct_phrases < wide.distinct_phrases / 4


def test_wilsons_interval_for_eight_of_ten(dialogues):
    rate = rate_of(
        [(dialogue.cases()[0], at < 8) for at, dialogue in enumerate(list(dialogues.values())[:10])]
    )
    assert (rate.share, rate.low, rate.high) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)


def test_the_report_finds_the_site_and_severity_that_hurt(cases, dialogues):
    def survives(case):
        return not any(
            change.site == "intent" and change.severity > 1
            for change in perturbations_affecting(case, dialogues[case.dialogue_id])
        )

    report = robustness_of([(case, survives(case)) for case in cases], dialogues)
    assert {level: rate.share for level, rate in report.sites["intent"].by_severity.items()} == {
        1: 1,
        2: 0,
        3: 0,
    }
    assert {report.sites[site].alone.share for site in ("interface", "output", "runtime")} == {1}
    assert report.sites["output"].clean.count < report.sites["intent"].clean.count
    assert (len(report.sites), len(report.by_action)) == (4, 5)


def test_a_mix_is_set_beside_the_product_of_its_parts(dialogues):
    groups = {(): [1, 1], ("interface",): [1, 0], ("intent",): [1, 0], ("interface", "intent"): [0, 0]}
    marked, credits, unused = {}, [], iter(dialogues.values())
    for sites, own in groups.items():
        for credit, dialogue in zip(own, unused, strict=False):
            perturbations = tuple(Perturbation(name="any", site=site, severity=2) for site in sites)
            marked[dialogue.id] = with_provenance(dialogue, perturbations=perturbations)
            credits.append((dialogue.cases()[0], credit))
    [mixture] = robustness_of(credits, marked).mixed
    assert (mixture.sites, mixture.together.share, mixture.expected) == (("interface", "intent"), 0, 0.25)
