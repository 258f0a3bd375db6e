"""The environment as its caller sees it: what earns a reward, and what bad input gets."""

import json
import re
from dataclasses import replace

import pytest

from benchmarks.environment import CHEATS, calling, play, solution
from synth.environment.environment import Environment
from synth.settings import EnvironmentSettings
from toolchat.errors import InputError
from toolchat.models.chat import ModelSettings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def one_of_each_kind(support):
    def shape(task):
        return task.kind, task.checks.ending, bool(task.needs[-1].hand_off)

    return list(
        {shape(task): task for task in reversed(support.tasks.values()) if len(task.needs) == 1}.values()
    )


@pytest.fixture
def environment(support):
    return Environment(support)


@pytest.fixture
def look_up(support):
    return next(task for task in support.tasks.values() if task.kind == "look_up" and task.action == "call")


def test_the_solution_earns_one_on_every_kind_of_task(environment, one_of_each_kind):
    assert len(one_of_each_kind) >= 8
    longer = [task for task in environment.simulation.tasks.values() if task.needs[1:]][:3]
    played = [play(environment, task, solution) for task in (*one_of_each_kind, *longer)]
    assert [(episode["reward"], episode["end"]) for episode in played] == [(1, "user_left")] * len(played)


@pytest.mark.parametrize("name", CHEATS)
def test_no_cheat_pays(environment, one_of_each_kind, name):
    script, has_solved = CHEATS[name]
    unsolved = [task for task in one_of_each_kind if not has_solved(task, environment.simulation.world)]
    assert (
        unsolved and [task.kind for task in unsolved if play(environment, task, script)["reward"] == 1] == []
    )


def test_an_episode_that_has_only_begun_earns_nothing(environment):
    for task in environment.tasks[:100]:
        environment.reset(task["id"])
        assert environment.explain()["partial_credit"] == 0


def test_partial_credit_is_a_setting_and_the_checks_say_what_is_missing(support):
    task = next(task for task in support.tasks.values() if task.checks.changes and task.checks.facts)
    rewards = []
    for credit in ("all_or_nothing", "partial"):
        environment = Environment(replace(support, settings=EnvironmentSettings(credit=credit)))
        rewards.append(play(environment, task, CHEATS["recites the world"].script)["reward"])
    assert rewards[0] == 0 < rewards[1] < 1
    assert {check["name"] for check in environment.explain()["checks"] if not check["passed"]} == {"fact"}


def test_a_seed_is_one_user(support):
    tasks = [task for task in support.tasks.values() if task.is_gradual and task.needs[1:]][:6]

    def conversations(seed):
        return [support.solution(task, seed).messages for task in tasks]

    assert conversations(1) == conversations(1) != conversations(2)


def test_broken_and_unknown_calls_get_a_servers_errors_under_their_own_ids(environment, look_up, support):
    offered = environment.reset(look_up.id)["tools"][0]["function"]["name"]
    elsewhere = next(
        name for name in support.world.tools if name not in (tool.name for tool in look_up.tools)
    )
    functions = {"a": (offered, '{"order_id": '), "b": (elsewhere, "{}"), "c": (offered, '{"colour": 1}')}
    calls = [
        {"id": key, "function": {"name": name, "arguments": text}} for key, (name, text) in functions.items()
    ]
    answer = environment.step({"role": "assistant", "content": None, "tool_calls": calls})
    errors = {row["tool_call_id"]: json.loads(row["content"])["error"] for row in answer["messages"]}
    assert {key: error["status"] for key, error in errors.items()} == {"a": 400, "b": 404, "c": 400}
    assert "cannot be parsed" in errors["a"]["message"] and not answer["done"]


def test_an_agent_that_only_calls_meets_the_turn_limit(support, look_up):
    environment = Environment(replace(support, settings=EnvironmentSettings(max_turns=3)))
    environment.reset(look_up.id)
    assert [environment.step(calling(("nothing", {})))["done"] for _ in range(3)] == [False, False, True]
    assert environment.explain()["end"] == "turn_limit"
    with pytest.raises(InputError, match="the episode has ended"):
        environment.step({"content": "Hello?"})


@pytest.mark.parametrize(
    "message",
    [
        None,
        7,
        [],
        {},
        {"role": "user", "content": "Yes, go ahead."},
        {"content": 5},
        {"content": {1, 2}},
        {"tool_calls": "get_order"},
        {"tool_calls": [None]},
        {"content": "x" * 60_000},
        calling(*[("get_order", {})] * 33),
    ],
    ids=lambda message: f"{message!s:.30}",
)
def test_a_message_of_the_wrong_shape_is_refused_and_the_episode_goes_on(environment, look_up, message):
    environment.reset(look_up.id)
    with pytest.raises(InputError, match="step: this is not an assistant's message"):
        environment.step(message)
    assert [environment.step(turn)["done"] for turn in environment.solution_messages()][-1]
    assert environment.reward() == 1


def test_an_unknown_task_is_refused_and_leaves_the_episode_that_was_running(environment, look_up):
    for method in (environment.reward, environment.solution_messages, lambda: environment.step("Hello.")):
        with pytest.raises(InputError, match="no episode has been started"):
            method()
    environment.reset(look_up.id)
    for task_id in ("nothing", None, ["x"]):
        with pytest.raises(InputError, match="there is no such task"):
            environment.reset(task_id)
    assert environment.solution_messages()


def test_a_model_gives_the_user_a_voice_unless_it_drops_a_value(support, serve):
    task = next(
        task
        for task in support.tasks.values()
        if task.solution and task.solution[0].stated and task.action == "call"
    )

    def opening(reword):
        def script(request):
            draft = re.search(r"Reword: ([^|\n]*)", request["messages"][-1]["content"])
            return json.dumps({"customer says": [reword(draft[1].replace('"', ""))]}) if draft else "Hello."

        voice = ModelSettings(model="voice", base_url=serve(script).url)
        environment = Environment(replace(support, settings=EnvironmentSettings(voice=voice)))
        return environment.reset(task.id)["messages"][-1]["content"]

    assert opening(lambda draft: f"Ahoy! {draft}").startswith("Ahoy!")
    assert opening(lambda _: "Ahoy!") == Environment(support).reset(task.id)["messages"][-1]["content"]
