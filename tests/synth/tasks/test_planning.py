import re
from collections import Counter

import pytest

from retrieval.catalogue.split import split_tools
from synth.sampling_weights import SamplingWeights
from synth.settings import PerturbSettings, PlanSettings
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.records import ACTIONS, Reject


@pytest.fixture
def plan_many(planner_for):
    def plan_many(index, count, splits=None, split="train", settings=None, **steering):
        planner = planner_for(index, SamplingWeights(**steering), splits, split, **settings or {})
        planned = (planner.plan(0, 1, number) for number in range(count))
        return [task for task in planned if not isinstance(task, Reject)]

    return plan_many


def test_each_action_is_right_by_construction(plans):
    assert {plan.action for plan in plans} == set(ACTIONS)
    for plan in (plan for plan in plans if not plan.is_gradual):
        need = plan.needs[0]
        target = plan.target(need.goals[0])
        assert (target.name in need.offered) == (need.action != "refuse" or need.is_improper)
        assert bool(need.withheld) == (need.action == "ask")
        assert set(need.withheld) <= set(target.required)
        assert target.risk == "destructive" or need.action != "confirm"


def test_each_question_refusal_and_check_has_a_twin_that_calls(plans):
    twins = {plan.twin_of: plan for plan in plans if plan.twin_of}
    direct = [plan for plan in plans if not plan.is_gradual]
    assert set(twins) == {plan.id for plan in direct if plan.action in ("ask", "refuse", "confirm")}
    for plan in (plan for plan in plans if plan.id in twins):
        twin = twins[plan.id]
        assert (twin.action, twin.needs[0].steps, len(twin.tools)) == (
            "call",
            plan.needs[0].steps,
            len(plan.tools),
        )


def test_a_plan_does_not_depend_on_the_plans_before_it(index, plans, planner_for):
    planner = planner_for(index)
    twin = next(plan for plan in reversed(plans) if plan.twin_of)
    assert planner.plan(0, 1, twin.number) == twin


@pytest.mark.parametrize("gradual", [0, 1])
def test_no_tool_has_a_second_task_until_each_has_had_one(index, planner_for, gradual):
    subjects, names = planner_for(index, gradual=gradual).subjects(0, 1), []
    for number in (number for number in range(200) if not subjects.is_twin(number)):
        names += [subjects.at(number).tools[0].name] if subjects.at(number).action != "answer" else []
    assert sorted(names[: len(index.names)]) == sorted(index.names)


def test_the_share_of_gradual_users_is_a_setting_and_needs_questions(index, plan_many):
    def share(**settings):
        wanting = plan_many(index, 60, settings={"actions": {"call": 1, "ask": 1}} | settings)
        return sum(plan.is_gradual for plan in wanting) / len(wanting)

    assert (share(gradual=0), share(gradual=1), share(gradual=1, actions={"call": 1})) == (0, 1, 0)
    assert 0.3 < share() < 1


def test_everyday_tools_get_fewer_refusals_unless_the_actions_are_set(index, planner_for, monkeypatch):
    def refusals(everyday, **settings):
        monkeypatch.setattr("synth.tasks.subjects.everyday_share", lambda _: everyday)
        subjects = planner_for(index, **settings).subjects(0, 1)
        return sum(subjects.at(number).action == "refuse" for number in range(200, 800))

    chosen = PlanSettings().actions | {"refuse": 0.16}
    assert 0 < 2 * refusals(everyday=1) < refusals(everyday=0)
    assert refusals(everyday=1, actions=chosen) == refusals(everyday=0, actions=chosen)


def test_a_fixed_offer_is_the_whole_catalogue_but_for_what_might_serve(index, planner_for):
    planner = planner_for(index, offer="fixed")
    for plan in (planner.plan(0, 1, number) for number in range(10)):
        assert len(plan.tools) > 0.8 * len(index.tools)
        assert len({need.offered for need in plan.needs}) == 1


def test_held_out_tools_are_not_even_distractors_in_training(index, plan_many):
    splits = split_tools(index, 0.1, 0.2, seed=0)
    seen = {tool.name for plan in plan_many(index, 150, splits) for tool in (*plan.tools, *plan.targets)}
    tested = {tool.name for plan in plan_many(index, 40, splits, "test") for tool in plan.targets}
    assert seen <= set(splits["train"])
    assert tested <= set(splits["test"])


def test_a_tool_that_would_do_as_well_is_never_a_distractor(index_of, tools, plan_many):
    twin = tools["get_order"].model_copy(update={"name": "fetch_order"})
    crowded = index_of([twin, *(tool for tool in tools.values() if "order" in tool.name)])
    about_it = [plan for plan in plan_many(crowded, 100) if [t.name for t in plan.targets] == ["get_order"]]
    assert about_it
    assert not any(tool.name == twin.name for plan in about_it for tool in plan.tools)


def test_steering_tilts_tools_and_actions(index, plan_many):
    steered = plan_many(
        index, 100, settings={"gradual": 0}, tools={"cancel_order": 100.0}, actions={"confirm": 20.0}
    )
    assert Counter(plan.needs[0].goals[0].tool for plan in steered).most_common(1)[0][0] == "cancel_order"
    assert Counter(plan.action for plan in steered if not plan.twin_of).most_common(1)[0][0] == "confirm"


def test_steering_tilts_look_alikes_look_ups_and_perturbations(index, plan_many):
    def about(tool, nested=0, **steering):
        settings = {"nested": nested, "follow_ups": 0, "actions": {"call": 1}}
        return plan_many(index, 60, settings=settings, tools={tool: 1e6}, **steering)

    def share(plans, holds):
        return sum(map(holds, plans)) / len(plans)

    plain = about("ship_order")
    rival = Counter(name for plan in plain for name in plan.needs[0].offered).most_common()[-1][0]
    steered = about("ship_order", edges={f"ship_order ~ {rival}": 100}, perturbations={"name_noise": 1e3})
    for holds, least in (
        (lambda plan: rival in plan.needs[0].offered, 0.15),
        (lambda plan: "name_noise" in [perturbation.name for perturbation in plan.perturbations], 0.1),
    ):
        assert share(steered, holds) > share(plain, holds) + least

    def producers(**steering):
        steps = (plan.needs[0].steps for plan in about("ship_order", nested=1, **steering))
        return Counter(own[-2].tool for own in steps if len(own) > 1)

    rarer, count = producers().most_common()[1]
    assert producers(edges={f"{rarer} > ship_order": 100})[rarer] > count + 5


def test_the_intent_is_perturbed_only_on_request(index, planner_for):
    def drawn(**settings):
        planner = planner_for(index, perturb=PerturbSettings(share=1, **settings))
        tasks = (planner.plan(0, 1, number) for number in range(30))
        changes = (change for task in tasks for change in getattr(task, "perturbations", ()))
        return {change.name for change in changes if change.site == "intent"}

    assert not drawn()
    assert drawn(kinds={"distracting": 5}) == {"distracting"} < drawn(intent=True)


def test_a_route_plans_the_cheaper_tool_and_offers_the_dearer_beside_it(index_of, tools, plan_many):
    cheap = tools["get_order"].model_copy(update={"equivalents": ("get_order_pro",)})
    dear = cheap.model_copy(update={"name": "get_order_pro", "cost": 9, "equivalents": ("get_order",)})
    both = index_of([*(tools | {cheap.name: cheap}).values(), dear])
    plans = plan_many(
        both,
        20,
        settings={"gradual": 0},
        tools={dear.name: 1e6},
        actions={"call": 1e6},
        routes={dear.name: cheap.name},
    )
    assert {plan.needs[0].goals[0].tool for plan in plans} == {cheap.name}
    assert all(dear.name in plan.needs[0].offered for plan in plans)


def test_an_account_id_comes_from_the_system_message_and_not_the_user(index_of, tools, plan_many):
    def with_account(tool):
        properties = tool.properties | {"account_id": {"type": "string", "pattern": r"^AC\d{8}$"}}
        schema = {"type": "object", "properties": properties, "required": [*tool.required, "account_id"]}
        return tool.model_copy(update={"parameters": schema})

    scoped = index_of([with_account(tool) for tool in list(tools.values())[:12]])
    for draft in write_dialogues(plan_many(scoped, 20), WriterContext("Be brief.")):
        system, *rest = draft.dialogue.messages
        [account] = re.findall(r"The current account ID is (AC\d{8})", system.content)
        assert all(
            account in call.arguments.values()
            for message in rest
            for call in message.calls
            if message.is_target
        )
        assert not any(account in message.content for message in rest if message.role == "user")


def test_a_read_is_not_refused_beside_another_that_shows_the_same_records(index, planner_for):
    planner = planner_for(index, actions={"refuse": 1}, twins=False)
    behaviours, reads = planner.world.behaviours, 0
    for task in (planner.plan(seed=0, round_number=1, number=number) for number in range(80)):
        if not isinstance(task, Reject) and (target := task.targets[0]).risk == "read":
            shown = {
                behaviours[tool.name].entity for tool in task.tools if not behaviours[tool.name].is_write
            }
            assert behaviours[target.name].entity not in shown - {None}
            reads += 1
    assert reads > 10
