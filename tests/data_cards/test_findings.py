from collections import Counter

import pytest

from data_cards.dataset_stats import DatasetStats, labeller_of, writer_of
from data_cards.findings import did_the_loop_help, is_the_data_good
from data_cards.record import (
    Counts,
    Metrics,
    Rate,
    ReviewReport,
    Robustness,
    RoundRecord,
    RunRecord,
    StudentTestMetrics,
)
from reward.model.accuracy import Accuracy
from toolchat.records import Provenance


def near(share):
    return Rate(share=share, low=share - 0.03, high=share + 0.03, count=100)


def round_of(number, reward=0.9, student=None):
    model, baseline = (
        Accuracy(accuracy=share, low=share - 0.03, high=share + 0.03, pairs=100) for share in (reward, 0.6)
    )
    metrics = Metrics(
        **dict.fromkeys(("reward_model", "evidence", "network", "validation"), model),
        **dict.fromkeys(("heuristic", "length", "schema_only"), baseline),
        **{name: {} for name in ("by_action", "by_fault", "by_source")},
    )
    robustness = Robustness(sites={}, mixed=[], by_action={})
    exam = student and StudentTestMetrics(
        correct=near(student), exact_calls=None, no_call=None, validation=None, robustness=robustness
    )
    counts = dict.fromkeys(("write", "verify"), Counts(read=1, kept=1, rejected=0, reasons={}))
    return RoundRecord(round=number, counts=counts, seconds={}, metrics=metrics, exam=exam)


def run_of(rewards, students=(None, None, None), **facts):
    rounds = [round_of(at, reward, students[at]) for at, reward in enumerate(rewards, 1)]
    usual = {"planned_rounds": 2, "next_stage": None, "best_round": len(rounds), "tools": {}}
    return RunRecord(setup=round_of(0, student=students[0]), rounds=rounds, **usual | facts)


@pytest.mark.parametrize(
    ("run", "tone", "words"),
    [
        (run_of([0.8, 0.9]), "good", "the reward model got measurably better"),
        (run_of([0.8, 0.85]), "open", "no measurable gain. The reward model beats"),
        (run_of([0.9, 0.8]), "bad", "the reward model got worse"),
        (run_of([0.8, 0.9], best_round=1), "open", "gave the reward model no measurable gain"),
        (run_of([0.62]), "open", "too few to tell. The reward model does not measurably beat"),
        (run_of([0.8], [0.1, 0.5], best_student=1), "good", "the student got measurably better"),
        (run_of([0.8], [0.1, 0.5]), "open", "too few"),
    ],
)
def test_the_loop_has_helped_only_if_a_kept_model_is_beyond_its_intervals(run, tone, words):
    finding = did_the_loop_help(run)
    assert (finding.tone, words in finding.answer) == (tone, True)


@pytest.mark.parametrize(("errors", "tone"), [(None, "open"), (0.04, "good"), (0.1, "open"), (0.2, "bad")])
def test_only_an_audit_settles_whether_the_data_is_good(errors, tone):
    run = run_of([0.9], review=ReviewReport(audit_errors=errors and near(errors)))
    assert is_the_data_good(run, DatasetStats()).tone == tone


def test_a_request_filled_into_a_seed_s_template_counts_as_worded_by_a_program():
    writers = Counter(
        writer_of({"writer": writer}) for writer in ("phrasing", "seed_template", "log", "org/model")
    )
    assert DatasetStats(writers=writers).plain_share == 0.5


@pytest.mark.parametrize(
    ("fields", "labeller"),
    [
        ({"writer": "some-model", "checks": ["judge"]}, "rules"),
        ({"writer": "some-model", "teacher": "some-model"}, "models"),
        ({"writer": "phrasing", "checks": ["review"]}, "people"),
        ({"writer": "seed"}, "source"),
        ({"writer": "seed", "twin_of": "other"}, "rules"),
        ({"writer": "log", "checks": ["label_checks"]}, "rules"),
        ({"writer": "log", "checks": ["label_checks", "label_agreement"]}, "models"),
    ],
)
def test_a_label_is_credited_to_whoever_had_the_last_word(fields, labeller):
    assert labeller_of(Provenance(round=1, origin="fresh", **fields).model_dump()) == labeller
