import pytest

from loops.evolution.label_check import LabelCheckResult
from loops.evolution.label_decisions import record_decision
from loops.review.agreement import krippendorff_alpha, report_of
from loops.review.annotation_tasks import annotation_task_of
from loops.review.corrections import Corrections
from loops.review.verdicts import majority_review
from reward.pairs.candidates import make_pair
from toolchat.formats.openai import pair_row
from toolchat.records import Call, Message


def getting(order_id):
    return Message(role="assistant", calls=(Call(name="get_order", arguments={"order_id": order_id}),))


RIGHT, WRONG, OTHER_WRONG = map(getting, ("ORD-123", "ORD-777", "ORD-888"))
FIX = 'get_order(order_id="ORD-123")'


@pytest.fixture
def answered(says):
    def answered(hard, *answers, needed=1):
        answers = [each if isinstance(each, tuple) else (each, "") for each in answers]
        responses = [
            says(hard.id, right, str(at), correction=text) for at, (right, text) in enumerate(answers)
        ]
        return annotation_task_of(hard, "d", needed).with_responses(responses)

    return answered


@pytest.fixture
def reviewed(answered):
    return lambda hard, *answers, **options: majority_review(hard, answered(hard, *answers, **options))


@pytest.fixture
def overturned(make_probe):
    """The reward model's decision that the rival should be the label."""

    def overturned(hard):
        result = LabelCheckResult("label_wrong", "reward_model", "")
        return record_decision(make_probe(hard.case, "failed", hard.rival.message), result, hard.dialogue, 1)

    return overturned


def exported(hard, corrections, *carried):
    """The first labels of the dialogues, and the sides of the pairs."""
    dialogues = corrections.dialogues([hard.dialogue, *carried, *corrections.reviewed_dialogues.values()])
    machines = make_pair(hard.case, hard.rival, ("wrong_value",))
    pairs = corrections.pairs([machines, *corrections.reviewed_pairs.values()])
    return [each.messages[1] for each in dialogues], [(each.chosen, each.rejected.message) for each in pairs]


@pytest.mark.parametrize(
    ("answers", "labels", "pairs"),
    [
        (["first"], [WRONG], [(WRONG, OTHER_WRONG)]),
        (["second"], [OTHER_WRONG], [(OTHER_WRONG, WRONG)]),
        (["both"], [WRONG], []),
        (["neither"], [], []),
        ([("neither", FIX)], [RIGHT], [(RIGHT, WRONG), (RIGHT, OTHER_WRONG)]),
        ([("first", FIX)], [RIGHT], [(RIGHT, OTHER_WRONG)]),
        ([("first", 'get_order("ORD-777")')], [WRONG], [(WRONG, OTHER_WRONG)]),
        (["first", "second"], [WRONG], []),
        (["second", "first", "second"], [OTHER_WRONG], [(OTHER_WRONG, WRONG)]),
        (["neither", "neither", ("neither", FIX)], [RIGHT], [(RIGHT, WRONG), (RIGHT, OTHER_WRONG)]),
        (["first", "first", ("first", FIX)], [WRONG], [(WRONG, OTHER_WRONG)]),
        ([("neither", FIX), ("neither", 'get_order(order_id="ORD-999")')], [], []),
    ],
)
def test_what_each_verdict_makes_of_the_data(hard, reviewed, answers, labels, pairs):
    case = hard(WRONG, OTHER_WRONG)
    assert exported(case, Corrections([], [reviewed(case, *answers)])) == (labels, pairs)


def test_a_draft_or_too_few_answers_are_no_verdict(hard, reviewed):
    case = hard(RIGHT, WRONG)
    assert reviewed(case) is reviewed(case, (None, FIX)) is reviewed(case, "first", None, needed=2) is None
    assert reviewed(case, "first", None, "first", needed=2).reviewers == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("it should be ORD-123", "holds no call"),
        ("get_order()", "order_id"),
        ("get_order(order_id=5)", "order_id"),
        ('<tool_call>{"name": "get_ordr", "arguments": {}}</tool_call>', "get_ordr is not on offer"),
        ('<tool_call>{"name": "get_order", "arguments": {</tool_call>', ""),
        ('get_order(order_id="ORD-777")', "marked wrong"),
    ],
)
def test_a_correction_that_cannot_be_a_label_is_reported_and_not_used(hard, answered, text, cause):
    case = hard(WRONG, OTHER_WRONG)
    report = report_of({case.id: case}, [answered(case, ("neither", text))])
    [refusal] = report.refused
    assert (report.verdicts, case.id in refusal, cause in refusal) == ({"dropped": 1}, True, True)


def test_a_broken_reply_does_not_become_a_label_by_being_picked(hard, answered):
    case = hard(WRONG, getting(5))
    report = report_of({case.id: case}, [answered(case, "second")])
    assert (report.verdicts, len(report.refused)) == ({"dropped": 1}, 1)


def test_a_flip_carries_its_provenance(hard, reviewed):
    review = reviewed(case := hard(WRONG, RIGHT), "second", "second")
    [repair], [row] = review.dialogue.provenance.repairs, map(pair_row, review.pairs())
    assert (repair.decided_by, repair.author, repair.dialogue_id) == ("review", "m", case.dialogue.id)
    assert "review" in review.dialogue.provenance.checks
    assert [row[key] for key in ("decided_by", "reviewers", "source", "author", "faults")] == [
        *("review", 2, "label", "some-model", ["wrong_value"])
    ]


def test_people_outrank_a_machines_repair_even_in_a_later_round(hard, reviewed, overturned):
    decision = overturned(case := hard(RIGHT, WRONG))
    assert exported(case, Corrections([decision]), decision.repaired) == ([WRONG], [])
    for answers, expected in [
        (["first"], ([RIGHT], [(RIGHT, WRONG)])),
        (["second"], ([WRONG], [(WRONG, RIGHT)])),
        (["neither"], ([], [])),
        (["first", "second"], ([WRONG], [])),
    ]:
        assert (
            exported(case, Corrections([decision], [reviewed(case, *answers)]), decision.repaired) == expected
        )


def test_a_reviewer_can_take_a_verdict_back_after_a_round_was_built_on_it(hard, reviewed):
    slip = reviewed(case := hard(RIGHT, WRONG), "second")
    for now in ([], [reviewed(case, "first")]):
        corrections = Corrections([], now, past=[slip])
        assert exported(case, corrections, slip.dialogue) == ([RIGHT], [(RIGHT, WRONG)])
        assert list(corrections.pairs(slip.pairs())) == []


def test_alpha_matches_krippendorffs_worked_example():
    """From "Computing Krippendorff's Alpha-Reliability" (2011): four observers, with gaps."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11"]
    assert krippendorff_alpha(units) == pytest.approx(0.743, abs=5e-4)
    assert krippendorff_alpha(["11", "11"]) is None


def test_the_report_keeps_the_audit_apart_from_the_hard_cases(hard, answered):
    opinions = {"rules": "first", "reward_model": "second"}
    plan = [("audit", ["first", "first"])] * 8 + [("audit", ["neither"])] * 2
    plan += [("small_margin", ["second"])] * 3 + [("small_margin", ["first", "both"]), ("audit", [])]
    cases = [
        hard(RIGHT, WRONG, request=f"Get ORD-123, try {at}.", reasons=[reason], opinions=opinions)
        for at, (reason, _) in enumerate(plan)
    ]
    tasks = [answered(case, *answers) for case, (_, answers) in zip(cases, plan, strict=True)]
    report = report_of({case.id: case for case in cases}, tasks)
    assert (report.queued, report.verdicts) == (15, {"confirmed": 8, "flipped": 3, "dropped": 2, "split": 1})
    errors = report.audit_errors
    assert (errors.share, errors.low, errors.high) == pytest.approx((0.2, 0.0567, 0.5098), abs=1e-3)
    assert (report.reviewers, report.agreement.share) == (2, pytest.approx(8 / 9, abs=1e-3))
    rates = (report.tiers_on_audit, report.tiers_on_hard_cases)
    assert [{tier: (rate.share, rate.count) for tier, rate in each.items()} for each in rates] == [
        {"rules": (0.8, 10), "reward_model": (0, 8)},
        {"rules": (0, 3), "reward_model": (1, 3)},
    ]
