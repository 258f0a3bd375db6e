from collections import Counter
from random import Random

from loops.review import candidates
from loops.review.routing import ReviewSelector
from reward.model.evaluation import Margin
from reward.pairs.candidates import make_pair
from toolchat.records import GradedReply, Reply


def of_distinct_dialogues(pairs):
    return list({pair.case.dialogue_id: pair for pair in pairs}.values())


def test_the_most_valuable_go_first_and_no_reason_crowds_out_the_rest(dialogues, pairs):
    some = of_distinct_dialogues(pairs)
    found = {"small_margin": some[:50], "label_overturned": some[50:100], "destructive_call": some[51:52]}
    queued = ReviewSelector(1, dialogues.get, []).hardest(found, 25)
    assert [case.reasons for case in queued[:2]] == [
        ("label_overturned", "destructive_call"),
        ("label_overturned",),
    ]
    assert len(queued) == 25
    assert 0 < Counter(case.reasons for case in queued)["small_margin",] < 8


def test_a_dialogue_is_asked_about_once_in_a_run(dialogues, pairs):
    first = ReviewSelector(1, dialogues.get, []).hardest({"small_margin": pairs}, 40)
    second = ReviewSelector(2, dialogues.get, first).hardest({"small_margin": pairs}, 40)
    assert len({hard.dialogue.id for hard in first + second}) == 80


def test_a_near_duplicate_is_left_out(dialogues, labelled, pairs):
    label = next(pair.chosen for pair in pairs if pair.chosen.calls)
    asked = [
        "Could you get me the details of my order ORD-123 from last week, please?",
        "Could you get me the details of my order ORD-124 from last week, please?",
        "Where is ORD-123?",
    ]
    own = [labelled(label, request=request) for request in asked]
    found = {"small_margin": [make_pair(dialogue.cases()[0], pairs[0].rejected, ()) for dialogue in own]}
    queued = ReviewSelector(1, {dialogue.id: dialogue for dialogue in own}.get, []).hardest(found, 3)
    assert [case.dialogue.messages[0].content for case in queued] == asked[::2]


def test_the_audit_is_a_fair_draw_even_of_turns_that_have_no_pair(dialogues, cases, pairs):
    of_calls = [pair for pair in pairs if pair.case.action == "call"]
    drawn = [
        hard
        for seed in range(40)
        for hard in ReviewSelector(1, dialogues.get, []).audit(cases, of_calls, 10, Random(seed))
    ]
    share, whole = (
        sum(hard.action == "call" for hard in own) / len(own) for own in ([d.case for d in drawn], cases)
    )
    assert abs(share - whole) < 0.06
    assert all(hard.is_audit and hard.rival.message != hard.case.reference for hard in drawn)


def test_margins_point_at_disagreements_close_calls_and_destructive_ones(pairs, tools):
    def is_destructive(pair):
        return any(pair.case.tool(call.name).risk == "destructive" for call in pair.chosen.calls)

    risky, safe = next(filter(is_destructive, pairs)), [pair for pair in pairs if not is_destructive(pair)]
    margins = [Margin(*entry) for entry in zip([*safe[:4], risky], [-1, -3, 0.1, 2, 5], strict=True)]
    assert candidates.from_margins(margins) == {
        "model_disagrees": [safe[1], safe[0]],
        "small_margin": [safe[2]],
        "destructive_call": [risky],
    }


def test_no_reply_was_right_takes_two_tries_that_both_miss(contests):
    contest = next(graded for graded in contests if graded.case.action == "call")
    tries = [
        GradedReply(reply=Reply(**dict(reply.reply) | {"source": "student"}), grade=reply.grade)
        for reply in contest.replies[:2]
    ]
    right = GradedReply(reply=tries[0].reply, grade=tries[0].grade.model_copy(update={"score": 1}))
    found = [
        len(list(candidates.unsolved_pairs([contest.case], replies)))
        for replies in (tries, tries[:1], [*tries, right], contest.replies)
    ]
    assert found == [1, 0, 0, 0]
