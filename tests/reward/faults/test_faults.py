from random import Random
from typing import get_args

import pytest

from retrieval.catalogue.policy import with_rules
from reward.faults.table import FAULTS, inject_faults
from reward.grading.actions import action_taken
from reward.grading.comparison import ReplyComparison
from reward.grading.policy import FAULT_OF
from reward.grading.rules import grade
from reward.grading.settings import GradingSettings
from synth.wording.negatives import Negatives
from toolchat.formats.replies import parse_reply, render_reply
from toolchat.records import Dimension, FaultStage, Rule

DIMENSIONS, FAULT_STAGES = get_args(Dimension), get_args(FaultStage)


@pytest.fixture(scope="module")
def every_case(cases, agent_cases):
    return [*cases, *agent_cases]


@pytest.fixture(scope="module")
def ruled_cases(ruled_drafts, agent_tools, write_under):
    """The support agent's cases, and some more under a condition on an order's state."""
    rule = Rule(
        kind="condition", tool="discount_order", that='order.status != "shipped"', says="Not once shipped."
    )
    tools = [
        agent_tools[name].model_copy(update={"rules": ()}) for name in ("get_order", "track_order", rule.tool)
    ]
    conditioned = write_under(with_rules(tools, [rule]), 12, rules=1)
    return [case for draft in (*ruled_drafts, *conditioned) for case in draft.dialogue.cases()]


def test_a_reference_is_correct_in_any_call_order(every_case):
    assert any(len(case.reference.calls) > 1 for case in every_case)
    for case in every_case:
        calls = tuple(Random(case.id).sample(case.reference.calls, len(case.reference.calls)))
        for order in (calls, calls[::-1]):
            text = render_reply(case.reference.model_copy(update={"calls": order}))
            verdict = grade(case, parse_reply(text, case.tools))
            assert (verdict.correct, verdict.rank, verdict.faults) == (True, (1, 1), ())


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
@pytest.mark.slow
def test_every_injected_fault_scores_lower_and_is_detected_as_itself(every_case, ruled_cases, fault):
    if fault.name in FAULT_OF.values():
        every_case = ruled_cases
    injected = [
        (case, reply)
        for case in every_case
        for seed in range(2)
        for _, reply in inject_faults(case, Negatives(), seed, [fault])
    ]
    assert injected
    for case, reply in injected:
        verdict = grade(case, reply)
        # One call can break several rules.
        named = verdict.faults[:1] + tuple(
            name for name in verdict.faults[1:] if name not in FAULT_OF.values()
        )
        assert (named, verdict.stage) == ((fault.name,), fault.stage), reply
        assert verdict.overall < 1
        assert verdict.correct == fault.is_tolerated
        assert verdict.dimensions[fault.dimension].score < 1
        assert tuple(verdict.dimensions) == DIMENSIONS


def test_the_table_is_in_stage_order_and_has_every_stage():
    stages = [fault.stage for fault in FAULTS]
    assert stages == sorted(stages, key=FAULT_STAGES.index)
    assert set(stages) == set(FAULT_STAGES)


def test_no_reply_passes_with_another_cases_action(every_case):
    """Accuracy above an action's recall would mean that the grader passes the wrong behaviour."""
    rng, passed = Random(0), 0
    for case in every_case:
        for other in rng.sample(every_case, 6):
            seen = ReplyComparison(case, other.reference)
            verdict = grade(case, other.reference, GradingSettings(entailment_model=None))
            if getattr(verdict, "correct", False):
                passed += 1
                assert other.action == case.action == action_taken(seen), other.reference
    assert passed, "one refusal is as good as another"
