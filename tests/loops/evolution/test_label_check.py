import json
from functools import partial
from types import SimpleNamespace

import pytest

import toolhone
from loops.evolution.disputes import check_disputed_labels
from loops.evolution.label_check import Dispute, check_labels
from loops.review.candidates import from_label_check
from loops.review.corrections import Corrections
from loops.review.routing import ReviewSelector
from loops.review.verdicts import Review
from loops.settings.evolution import LabelCheckSettings
from reward.grading import policy
from reward.grading.consent.outcomes import Consent
from reward.grading.settings import JudgeSettings
from reward.model.scorer import RewardModel
from toolchat.formats.openai import pair_row
from toolchat.records import Call, Message, Rule

SETTINGS = LabelCheckSettings()


def getting(**arguments):
    return Message(role="assistant", calls=(Call(name="get_order", arguments=arguments),))


RIGHT, WRONG, OTHER_WRONG = (getting(order_id=each) for each in ("ORD-123", "ORD-777", "ORD-888"))
BROKEN = getting()


@pytest.fixture
def dispute(labelled):
    return lambda label, prediction, **options: Dispute(labelled(label).cases()[0], prediction, **options)


def believing(*probabilities, kind="invented_text", reasons=("one value is made up", "another is")):
    scores = [
        SimpleNamespace(probability=each, suspects=[SimpleNamespace(kind=kind, reason=reason)])
        for each, reason in zip(probabilities, reasons, strict=True)
    ]
    return SimpleNamespace(score=lambda groups: [scores for _ in groups])


@pytest.fixture
def judge(serve):
    """One that finds right the replies which hold one of these texts."""

    def judge(*texts):
        def script(request):
            shown = json.loads(request["messages"][-1]["content"])
            right = [side for side in "AB" if any(text in shown[side] for text in texts)]
            return f"So.\nVerdict: {'both' if len(right) == 2 else ''.join(right) or 'neither'}"

        return JudgeSettings(model="j", base_url=serve(script).url)

    return judge


@pytest.mark.parametrize(
    ("probabilities", "outcome"),
    [
        ((0.9, 0.02), "prediction_wrong"),
        ((0.02, 0.95), "doubted"),
        ((0.02, 0.02), "doubted"),
        ((0.9, 0.95), "unsure"),
    ],
)
def test_the_reward_model_upholds_or_doubts_a_label_and_overturns_none(dispute, probabilities, outcome):
    [result] = check_labels([dispute(RIGHT, WRONG)], SETTINGS, believing(*probabilities))
    assert result[:2] == (outcome, "reward_model")


def test_a_label_in_words_gets_more_benefit_of_the_doubt(dispute):
    declining = Message(role="assistant", content="Sorry, I can't do that.")
    results = check_labels([dispute(declining, WRONG), dispute(RIGHT, WRONG)], SETTINGS, believing(0.3, 0.6))
    assert [each.outcome for each in results] == ["unsure", "doubted"]


@pytest.mark.parametrize("suspects", [{"kind": "network"}, {"reasons": ("a name is unused",) * 2}])
def test_a_low_score_sets_no_label_aside_without_a_fault_of_its_own(dispute, suspects):
    [result] = check_labels([dispute(RIGHT, WRONG)], SETTINGS, believing(0.02, 0.02, **suspects))
    assert result.outcome == "unsure"


@pytest.mark.parametrize(
    ("texts", "outcome"),
    [(["123"], "prediction_wrong"), (["777"], "label_wrong"), ([], "both_wrong"), (["ORD"], "both_right")],
)
def test_the_judge_gives_each_of_the_four_outcomes(dispute, judge, texts, outcome):
    [result] = check_labels([dispute(RIGHT, WRONG)], SETTINGS, believing(0.6, 0.7), judge(*texts))
    assert result[:2] == (outcome, "judge")


def test_a_judge_that_flips_with_the_order_decides_nothing(dispute, serve):
    flipping = JudgeSettings(model="j", base_url=serve(lambda _: "Verdict: A").url)
    [result] = check_labels([dispute(RIGHT, WRONG)], SETTINGS, believing(0.6, 0.7), flipping)
    assert (result.outcome, "changes with the order" in result.explanation) == ("unsure", True)


def test_a_later_tier_is_not_asked_what_an_earlier_one_has_settled(dispute, serve):
    server = serve(lambda _: "Verdict: both")
    disputes = [
        dispute(RIGHT, WRONG, is_certain=True),
        dispute(RIGHT, WRONG),
    ]
    results = check_labels(
        disputes, SETTINGS, believing(0.9, 0.01), JudgeSettings(model="j", base_url=server.url)
    )
    assert ([each.tier for each in results], server.requests) == (["rules", "reward_model"], [])


def test_no_model_overturns_a_certain_label_or_makes_a_broken_call_one(dispute, judge):
    disputes = [dispute(RIGHT, WRONG, is_certain=True, differs=False), dispute(RIGHT, BROKEN)]
    results = check_labels(disputes, SETTINGS, believing(0.6, 0.99), judge("777", "{}"))
    assert [each.outcome for each in results] == ["unsure", "prediction_wrong"]


def test_the_reward_model_is_not_asked_about_its_own_prediction(dispute):
    [result] = check_labels([dispute(RIGHT, WRONG, is_reward_models=True)], SETTINGS, believing(0.01, 0.99))
    assert result.outcome == "unsure"


def test_an_executed_label_is_set_aside_only_for_a_trusted_prediction(dispute):
    executed = [dispute(RIGHT, WRONG, is_executed=True)]
    outcomes = [check_labels(executed, SETTINGS, believing(0.01, each))[0].outcome for each in (0.6, 0.99)]
    assert outcomes == ["prediction_wrong", "doubted"]


def test_not_even_a_judge_overturns_an_executed_label(dispute, judge):
    own = [dispute(RIGHT, WRONG, is_reward_models=True, is_executed=True)]
    outcomes = [check_labels(own, SETTINGS, None, each)[0].outcome for each in (None, judge("777"))]
    assert outcomes == ["prediction_wrong", "doubted"]


def test_a_judge_can_save_a_label_from_the_reward_model(dispute, judge):
    [result] = check_labels([dispute(RIGHT, WRONG)], SETTINGS, believing(0.01, 0.01), judge("123"))
    assert result[:2] == ("prediction_wrong", "judge")


def test_a_real_reward_model_sides_with_the_request(dispute, pairs, tiny, save, tmp_path):
    with_wrong_values = [
        pair for pair in pairs if pair.case.action == "call" and "wrong_value" in pair.faults
    ]
    file, trained = (
        save("pairs.jsonl", [*map(pair_row, [*with_wrong_values[:60], *pairs[:60]])]),
        tmp_path / "model",
    )
    toolhone.train(file, trained, overrides=[f"reward={{backbone: {tiny['encoder']}, engine: torch}}"])
    disputes = [dispute(RIGHT, WRONG), dispute(WRONG, RIGHT), dispute(WRONG, OTHER_WRONG)]
    results = check_labels(disputes, LabelCheckSettings(doubt=0.3, trust=0.6), RewardModel.load(trained))
    assert [each.outcome for each in results] == ["prediction_wrong", "doubted", "doubted"]


@pytest.fixture
def checked(make_probe):
    def checked(dialogue, prediction, model=None, judge=None, settled=()):
        first, last = dialogue.cases()
        probes = [
            make_probe(first, "failed", prediction, faults=("wrong_value",)),
            make_probe(last, "mastered"),
        ]
        check = partial(check_labels, settings=SETTINGS, model=model, judge=judge)
        kept, decisions = check_disputed_labels(probes, {dialogue.id: dialogue}, check, 1, settled)
        router = ReviewSelector(1, lambda _: dialogue, [])
        return kept, decisions, router.hardest(from_label_check(probes, decisions), 5)

    return checked


def test_a_repaired_label_keeps_its_history_and_is_no_failure_of_the_student(labelled, checked, judge):
    dialogue = labelled(WRONG, "seed")
    kept, decisions, [queued] = checked(dialogue, RIGHT, believing(0.01, 0.99), judge("123"))
    [repaired] = Corrections(decisions).dialogues([dialogue, dialogue])
    [repair] = repaired.provenance.repairs
    assert [case.reference for case in repaired.cases()] == [RIGHT]
    assert (repair.dialogue_id, repair.author, repair.decided_by) == (dialogue.id, "m", "judge")
    assert "ORD-777" in repair.old_label
    assert (kept, queued.reasons) == ([], ("label_overturned",))


def test_a_doubted_label_is_set_aside_until_a_person_upholds_it(labelled, checked):
    dialogue = labelled(RIGHT, "seed")
    kept, decisions, [queued] = checked(dialogue, WRONG, believing(0.01, 0.99))
    waiting, upheld = (
        Corrections(decisions),
        Corrections(decisions, [Review(hard=queued, right="first", reviewers=1)]),
    )
    assert (kept, queued.reasons) == ([], ("label_doubted",))
    assert (list(waiting.dialogues([dialogue])), list(waiting.doubts)) == ([], [dialogue.id])
    assert ([each.messages for each in upheld.dialogues([dialogue])], upheld.doubts) == (
        [dialogue.messages],
        {},
    )


def test_where_both_are_wrong_the_dialogue_and_its_pairs_go(labelled, checked, pairs, judge):
    dialogue = labelled(WRONG, "seed")
    corrections = Corrections(checked(dialogue, OTHER_WRONG, judge=judge())[1])
    own = pairs[0].model_copy(update={"case": dialogue.cases()[1]})
    assert (list(corrections.dialogues([dialogue])), list(corrections.pairs([own, pairs[1]]))) == (
        [],
        pairs[1:2],
    )


def test_where_both_are_right_the_student_has_not_failed_and_the_pair_is_withdrawn(labelled, checked, judge):
    kept, decisions, _ = checked(labelled(RIGHT), WRONG, judge=judge("ORD"))
    assert [each.state for each in kept] == ["mastered", "mastered"]
    assert Corrections(decisions).withdrawn_pairs == {decisions[0].id}


def test_what_stays_unsure_goes_to_review_and_seeds_nothing(labelled, checked):
    kept, decisions, [queued] = checked(dialogue := labelled(RIGHT), WRONG)
    assert ([each.state for each in kept], queued.reasons) == (["mastered"], ("label_unsure",))
    assert list(Corrections(decisions).dialogues([dialogue])) == [dialogue]
    assert checked(labelled(RIGHT, "phrasing"), WRONG)[0][0].state == "failed"


def test_a_judge_that_always_picks_the_first_reply_sends_its_case_to_review(labelled, checked, serve):
    judge = JudgeSettings(model="j", base_url=serve(lambda _: "Verdict: A").url)
    [queued] = checked(labelled(RIGHT), WRONG, judge=judge)[2]
    assert queued.reasons == ("label_unsure", "judge_flips")


def test_no_machine_overturns_a_label_that_people_have_settled(labelled, checked):
    dialogue = labelled(RIGHT)
    [decision] = checked(dialogue, WRONG, believing(0.01, 0.99), settled={dialogue.cases()[0].id})[1]
    assert decision.outcome == "prediction_wrong"


def test_unclear_consent_neither_stays_nor_becomes_a_label_whatever_the_judge_says(
    labelled, judge, monkeypatch
):
    monkeypatch.setattr(policy, "consent_to", lambda *_: Consent("unclear", "it is scripted"))
    asking = Message(role="assistant", content="Shall I get ORD-123?")
    disputes = []
    for label, prediction in ((RIGHT, asking), (asking, RIGHT)):
        case = labelled(label).cases()[0]
        guarded = case.tools[0].model_copy(update={"rules": (Rule(kind="confirm", tool="get_order"),)})
        disputes.append(Dispute(case.model_copy(update={"tools": (guarded,)}), prediction))
    results = check_labels(disputes, SETTINGS, None, judge("get_order"))
    assert [result.outcome for result in results] == ["doubted", "prediction_wrong"]
