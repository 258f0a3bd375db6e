from collections import Counter

from reward.model.evaluation import Margin, accuracy, baseline_margins
from reward.pairs.selection import PairSettings, build_pairs
from toolchat.records import Grade, GradedReply, Pair


def test_no_case_or_fault_dominates(pairs):
    assert max(Counter(pair.case.id for pair in pairs).values()) == 3
    assert max(Counter(pair.rejected.author for pair in pairs).values()) < 0.25 * len(pairs)


def test_a_students_mistake_goes_first_and_its_right_answer_is_never_rejected(cases, graded):
    case = next(case for case in cases if case.action == "call")
    replies = [each for each in graded if each.reply.case_id == case.id]
    wrong = replies[-1].reply.model_copy(update={"id": "wrong", "source": "student"})
    right = wrong.model_copy(update={"id": "right", "message": case.reference})
    replies += [
        GradedReply(reply=right, grade=Grade(score=1)),
        GradedReply(reply=wrong, grade=replies[-1].grade),
    ]

    results = list(build_pairs([case], replies, PairSettings(per_case=1), 0))
    assert len(results) == len(replies)
    assert [each.rejected.id for each in results if isinstance(each, Pair)] == ["wrong"]


def test_a_tie_earns_half(pairs):
    margins = [
        Margin(pair, value) for pair, value in zip(pairs[::10], [1.0, 0.0, 0.0, -1.0, 2.0], strict=False)
    ]
    result = accuracy(margins)
    assert result.low < result.accuracy == 0.6 < result.high


def test_the_baselines_see_what_they_should(pairs):
    def score(baseline, fault):
        return accuracy(baseline_margins(baseline, [p for p in pairs if p.rejected.author == fault])).accuracy

    assert (score("schema_only", "wrong_type"), score("schema_only", "wrong_value")) == (1.0, 0.5)
    assert (score("length", "missing_argument"), score("length", "duplicate_call")) == (1.0, 0.0)
