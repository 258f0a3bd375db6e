from collections import defaultdict

import pytest

from retrieval.catalogue.policy import with_rules
from reward.grading.policy import breaches, breaches_in, is_unconfirmed_destructive_call
from synth.drafts import with_messages
from synth.sampling_weights import SamplingWeights, Seed
from synth.settings import WriterSettings
from synth.verification.tiers import Verifier, apply_rules
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.records import Call, Dialogue, Message, Rule


def broken_rules(dialogues):
    cases = (case for dialogue in dialogues for case in dialogue.cases())
    return [
        breach.rule.kind for case in cases for breach in breaches(case.tools, case.prompt, case.reference)
    ]


@pytest.mark.slow
def test_plans_keep_to_the_policy_and_verification_drops_the_consent_that_is_misread(ruled_drafts):
    drafts = ruled_drafts[:100]
    assert broken_rules(draft.dialogue for draft in drafts) in (["confirm"] * n for n in range(3))
    accepted = [row for row in Verifier().verify(drafts) if isinstance(row, Dialogue)]
    assert len(accepted) > 0.9 * len(drafts) and not broken_rules(accepted)
    cases = (case for dialogue in accepted for case in dialogue.cases())
    assert not any(is_unconfirmed_destructive_call(case.tools, case.prompt, case.reference) for case in cases)


def test_every_rule_has_twins_with_the_same_tools_and_another_reply(ruled_drafts, agent_tools):
    by_plan = {ruled.dialogue.provenance.plan: ruled.dialogue for ruled in ruled_drafts}
    shown = defaultdict(list)
    for free in (
        candidate
        for candidate in by_plan.values()
        if candidate.provenance.twin_of and candidate.turns[-1].rule
    ):
        bound = by_plan[free.provenance.twin_of]
        assert [tool.name for tool in bound.tools][:2] == [tool.name for tool in free.tools][
            :2
        ] or bound.provenance.perturbations
        shown[free.turns[-1].rule].append((bound, free))
    assert shown.keys() == {rule.name for tool in agent_tools.values() for rule in tool.rules}

    sides = [
        (bound.turns[0].barred.arguments["amount"], free.turns[1].wanted[0].arguments["amount"])
        for bound, free in shown["limit refund_order amount"]
    ]
    assert (10_001, 10_000) in sides and len(set(sides)) > 1
    assert all(beyond > 10_000 >= within for beyond, within in sides)
    handed_off = Call(name="transfer_to_human", arguments={"team": "billing"})
    assert {bound.turns[0].wanted == (handed_off,) for bound, _ in shown["limit refund_order amount"]} == {
        True
    }
    assert {bound.turns[0].action for bound, _ in shown["never mark_paid"]} == {"refuse"}
    for bound, free in shown["before refund_order get_order"]:
        first_calls = [
            next(case for case in side.cases() if case.turn.rule).reference.calls[0] for side in (bound, free)
        ]
        assert [call.name for call in first_calls] == ["get_order", "refund_order"]


@pytest.mark.slow
def test_rules_hold_among_look_ups_follow_ups_and_chains_of_prerequisites(tools, write_under):
    rules = [
        Rule(kind="before", tool="cancel_order", first="get_order"),
        Rule(kind="before", tool="get_order", first="get_customer"),
        Rule(kind="confirm", tool="get_customer"),
        Rule(kind="limit", tool="place_order", argument="items.quantity", max=2),
        Rule(kind="hand_off", tool="erase_customer"),
    ]
    assert {rule.tool for rule in rules} <= tools.keys()
    drafts = write_under(with_rules(tools.values(), rules), 120, nested=1, follow_ups=0.7)
    cases = [case for draft in drafts for case in draft.dialogue.cases()]
    assert set(broken_rules(draft.dialogue for draft in drafts)) <= {"confirm"}  # The model misreads a few.
    assert {case.turn.rule for case in cases} == {None, *(rule.name for rule in rules)}
    assert sum(isinstance(apply_rules(draft), Dialogue) for draft in drafts) > 0.95 * len(drafts)


def test_verification_drops_a_breach_and_a_request_that_has_lost_its_amount(ruled_drafts):
    draft = next(
        ruled
        for ruled in ruled_drafts
        if any(call.arguments.get("percent") == 15 for turn in ruled.dialogue.turns for call in turn.wanted)
        and not ruled.dialogue.provenance.perturbations
        and [call.name for call in ruled.dialogue.messages[2].calls] == ["discount_order"]
    )
    system, request, call, *rest = draft.dialogue.messages
    more = call.model_copy(
        update={"calls": (Call(name="discount_order", arguments=call.calls[0].arguments | {"percent": 16}),)}
    )
    vague = Message(role="user", content=f"Discount order {call.calls[0].arguments['order_id']}.")
    assert "15%" in system.content and breaches_in(draft.dialogue.tools, [more])
    for messages, reason in (([request, more], "failed_policy"), ([vague, call], "failed_values_stated")):
        spoiled = with_messages(draft.dialogue, [system, *messages, *rest])
        assert apply_rules(draft.model_copy(update={"dialogue": spoiled})).reason == reason


def test_a_failure_at_a_rule_is_expanded_there(agent_tools, write_under):
    seed = Seed(dialogue_id="d", tool="mark_paid", action="refuse", rule="never mark_paid")
    drafts = write_under(
        agent_tools.values(), 4, steering=SamplingWeights(seeds=(seed,), expansions=4), rules=0
    )
    assert [(draft.dialogue.turns[0].rule, draft.dialogue.provenance.parent) for draft in drafts] == [
        (seed.rule, "d")
    ] * 4


def test_the_writer_is_told_the_system_prompt(index, serve, planner_for):
    server = serve(lambda _: "Hello.")
    planner = planner_for(index)
    writer = WriterSettings(model="w", base_url=server.url)
    write_dialogues(
        [planner.plan(0, 1, number) for number in range(4)], WriterContext("Sell no kayaks.", writer)
    )
    assert {"Sell no kayaks." in request["messages"][0]["content"] for request in server.requests} == {True}
