import json
import re
from datetime import date

import pytest

from reward.grading.checks import fits_schemas
from reward.grading.grounding.sources import is_stated
from synth.perturbations.table import PERTURBATIONS, perturb_task
from synth.settings import PerturbSettings
from synth.verification.tiers import Verifier
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.records import Dialogue, Perturbation, Reject


def said(dialogue):
    return " ".join(message.content for message in dialogue.messages if message.role == "user")


def test_an_id_from_a_look_up_is_in_its_result_and_not_in_the_request(plans):
    nested = [plan for plan in plans if plan.needs[0].steps[0].is_look_up and plan.action == "call"]
    nested = [plan for plan in nested if not plan.perturbations]
    dialogues = [
        each.dialogue for each in write_dialogues(nested, WriterContext()) if not isinstance(each, Reject)
    ]
    assert len(dialogues) > 5
    for dialogue in dialogues:
        found = next(message.content for message in dialogue.messages if message.role == "tool")
        call = [message for message in dialogue.messages if message.calls][1].calls[0]
        assert any(
            is_stated(value, found) > is_stated(value, said(dialogue)) for value in call.arguments.values()
        )


def test_follow_ups_refer_back_or_change_or_add_one_value(plans):
    later = [
        (before, need) for plan in plans for before, need in zip(plan.needs, plan.needs[1:], strict=False)
    ]
    assert any(need.steps[0].links for _, need in later)
    changes = [(before.steps[-1].arguments, need) for before, need in later if need.changes]
    assert {need.changes in before for before, need in changes} == {True, False}
    for before, need in changes:
        assert [name for name, value in need.steps[0].arguments.items() if value != before.get(name)] == [
            need.changes
        ]


def test_nobody_recites_an_id_that_has_no_readable_shape(index_of, tools, planner_for):
    def bare(tool):
        shapeless = re.sub(
            r', "(?:pattern": "[^"]*"|examples": \[[^\]]*\])',
            "",
            tool.model_dump_json(indent=None).replace(',"', ', "').replace('":', '": '),
        )
        return tool.model_validate_json(shapeless)

    keyed = index_of(bare(tool) for tool in tools.values() if "order" in tool.name)
    planner = planner_for(keyed)
    planned = (planner.plan(0, 1, number) for number in range(40))
    drafts = write_dialogues([task for task in planned if not isinstance(task, Reject)], WriterContext())
    keys = [
        (key, draft)
        for draft in drafts
        for key in re.findall(r"ord_\w{8}", draft.dialogue.messages[0].content)
    ]
    assert keys
    assert not any(key in said(draft.dialogue) for key, draft in keys)


def test_a_value_may_be_implied(tools, plan_of):
    arguments = {"origin": "OSL", "destination": "JFK", "date": "2026-03-05"}
    plans = [
        plan_of(tools["search_flights"], arguments, id=str(n), today=date(2026, 3, 4)) for n in range(10)
    ]
    results = [Verifier().verify([draft])[0] for draft in write_dialogues(plans, WriterContext())]
    assert all(isinstance(each, Dialogue) for each in results)
    assert {"tomorrow" in said(each) for each in results} == {True, False}


@pytest.fixture(scope="module")
def plain_plans(index, planner_for):
    """Among them, some in which the runtime knows the order's id."""
    planner = planner_for(index, perturb=PerturbSettings(share=0), gradual=0.3)
    planned = (planner.plan(1, 1, number) for number in range(240))
    plans = [task for task in planned if not isinstance(task, Reject)]
    asking = next(
        plan
        for plan in plans
        if plan.action == "ask"
        and not plan.is_gradual
        and len(plan.needs) == 1
        and set(plan.needs[0].steps[0].nouns) - set(plan.needs[0].withheld)
    )
    step = asking.needs[0].steps[0]
    name = min(set(step.nouns) - set(asking.needs[0].withheld))
    on_screen = asking.with_first_request(steps=(step.model_copy(update={"from_context": (name,)}),))
    return [
        on_screen.model_copy(update={"context": {f"current {step.nouns[name]} ID": step.arguments[name]}}),
        *plans,
    ]


@pytest.mark.parametrize("severity", [1, 2, 3])
@pytest.mark.parametrize("kind", PERTURBATIONS, ids=lambda kind: kind.name)
def test_a_perturbation_has_the_effect_that_it_declares(plain_plans, kind, severity):
    settings = PerturbSettings(
        share=1,
        mixed=0,
        severities=[severity],
        kinds={each.name: float(each is kind) for each in PERTURBATIONS},
    )
    applied, seen = (Perturbation(name=kind.name, site=kind.site, severity=severity),), 0
    for plan in plain_plans:
        if not (changed := perturb_task(plan, settings)).perturbations:
            continue
        before, after = write_dialogues([plan, changed], WriterContext())
        if isinstance(after, Reject) or after.dialogue.provenance.perturbations != applied:
            continue
        [dialogue] = Verifier().verify([after])
        assert isinstance(dialogue, Dialogue), dialogue.detail
        assert all(fits_schemas(message, dialogue.tools) for message in dialogue.messages)
        assert (dialogue.tools, dialogue.messages) != (before.dialogue.tools, before.dialogue.messages)
        ours, theirs = (
            [call for case in each.cases() for call in case.reference.calls]
            for each in (dialogue, before.dialogue)
        )
        if kind.effect == "keeps":
            assert ours == theirs
        if kind.effect == "maps":
            assert json.dumps([[*each.arguments.values()] for each in ours]) == json.dumps(
                [[*each.arguments.values()] for each in theirs]
            )
        if (seen := seen + 1) == 3:
            break
    assert seen


def test_perturbations_mix_across_sites(plans):
    sites = [[each.site for each in plan.perturbations] for plan in plans]
    assert max(map(len, sites)) > 1
    assert all(len(set(each)) == len(each) for each in sites)


def test_only_a_user_who_volunteers_it_finds_a_record_through_another_that_links_to_it(index, planner_for):
    def indirect_look_ups(gradual):
        planner = planner_for(index, gradual=gradual, nested=1, actions={"call": 1, "ask": 0.01})
        tasks = (planner.plan(0, 1, number) for number in range(80))
        goals = (task.needs[0].goals[0] for task in tasks if not isinstance(task, Reject))
        return [
            goal for goal in goals for name, link in goal.links.items() if link.noun != goal.nouns.get(name)
        ]

    assert indirect_look_ups(gradual=0) and not indirect_look_ups(gradual=1)
