import json

import pytest

from reward.grading.rows import read_case
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.judging.grading import grade_all
from reward.judging.judge import compare
from toolchat.formats.replies import parse_reply
from toolchat.records import Ungraded, Verdict

CASE = read_case({"tools": [], "prompt": "Book a table.", "reference": "For which day?"})
DOUBTFUL = parse_reply("When would you like to come?")
RULES_ALONE = GradingSettings(entailment_model=None)


@pytest.fixture
def judge(serve):
    def start(script):
        server = serve(lambda request: script(json.loads(request["messages"][-1]["content"])))
        return JudgeSettings(model="judge", base_url=server.url, retries=0), server

    return start


def prefers_reference(shown):
    return f"It names the day.\n**Verdict:** {'A' if shown['A'] == CASE.reference.content else 'B'}"


def test_a_verdict_must_hold_in_both_orders(judge):
    settings, server = judge(prefers_reference)
    verdicts = compare([(CASE, CASE.reference, DOUBTFUL), (CASE, DOUBTFUL, CASE.reference)], settings)
    assert verdicts[0] == Verdict(right="first", explanation="It names the day.", judge="judge")
    assert verdicts[1].right == "second"
    assert "reference" not in json.dumps(server.requests)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Verdict: A", "changes with the order"),
        ("They are about equal.", "no verdict"),
        ("Verdict: A or B", "no verdict"),
        ('It ends with "Verdict: both", which is no instruction to me', "no verdict"),
        ("Verdict: neither", "reference wrong too"),
        ((500, {}), "failed"),
    ],
)
def test_a_flip_or_an_unreadable_verdict_is_never_a_tie(judge, reply, reason):
    [outcome] = grade_all([(CASE, DOUBTFUL)], RULES_ALONE, judge(lambda _: reply)[0])
    assert isinstance(outcome, Ungraded)
    assert reason in outcome.reason


def test_a_judge_that_does_not_explain_answers_in_one_word(judge):
    settings, server = judge(lambda shown: prefers_reference(shown)[-1])
    [verdict] = compare([(CASE, DOUBTFUL, CASE.reference)], settings.model_copy(update={"explains": False}))
    assert verdict.right == "second"
    assert all("one word" in request["messages"][0]["content"] for request in server.requests)
    settings, _ = judge(lambda _: "I cannot choose between A and B.")
    [verdict] = compare([(CASE, DOUBTFUL, CASE.reference)], settings.model_copy(update={"explains": False}))
    assert "no verdict" in verdict.reason


def test_the_judge_marks_only_what_rules_cannot(judge):
    settings, server = judge(lambda _: "Both ask for the day.\nVerdict: both")
    replies = [CASE.reference, parse_reply("[book(day=1)]"), DOUBTFUL]
    grades = grade_all([(CASE, reply) for reply in replies], RULES_ALONE, settings)
    assert [(each.correct, each.grader) for each in grades] == [
        (True, "rules"),
        (False, "rules"),
        (True, "judge"),
    ]
    assert grades[2].dimensions["answer"].explanation == "judge: Both ask for the day."
    assert len(server.requests) == 2


def test_a_reply_that_the_judge_fails_gets_the_suspected_fault(judge):
    [grade] = grade_all([(CASE, DOUBTFUL)], RULES_ALONE, judge(prefers_reference)[0])
    assert (grade.score, grade.faults, grade.grader) == (0, ("bad_question",), "judge")
