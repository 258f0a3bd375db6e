"""The user, against agents that say what no solution would."""

import pytest

from benchmarks.environment import calling
from synth.environment.environment import Environment
from synth.environment.simulation import Simulation
from synth.episodes.agenda import rows_of
from synth.listening.acts import acts_in
from toolchat.schemas import leaves

pytestmark = pytest.mark.slow


@pytest.fixture
def start(support):
    """Start the first task of one request that fits. Returns it, and a way to talk to its user."""

    def start(tool, fits):
        task = next(
            task
            for task in support.tasks.values()
            if len(task.needs) == 1
            and not task.perturbations
            and task.needs[0].goals[0].tool == tool
            and fits(task)
        )
        environment = Environment(support)
        environment.reset(task.id)

        def say(message):
            answer = environment.step(message)
            return None if answer["done"] else answer["messages"][-1]["content"]

        return task, say

    return start


def is_a_plain_confirmation(task):
    return task.action == "confirm" and task.kind == "action" and not task.needs[0].withheld


def needs_a_look_up(task):
    return task.kind == "search_then_act" and not task.context


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("Would you mind sharing the serial number?", "asks"),
        ("Happy for me to wipe the drive?", "confirms"),
        ("I'm afraid our rules don't let me do that.", "declines"),
        ("Your kiln booking has now been moved.", "claims"),
        ("There's no kiln by that name.", "reports_failure"),
        ("No puedo cambiar esa fecha.", "declines"),
    ],
)
def test_the_listener_hears_sentences_that_it_was_not_trained_on(text, act):
    assert acts_in(text) == {act}


def test_the_user_gives_what_they_know_and_never_the_id_that_is_to_be_looked_up(start):
    task, say = start("cancel_order", needs_a_look_up)
    look_up, goal = task.solution
    unknown = say("Of course. What's your order number?")
    assert unknown.startswith("I don't know") and goal.arguments["order_id"] not in unknown
    assert look_up.arguments["email"] in say("Then which email address did you use?")


def test_the_user_repeats_an_id_that_the_agent_has_read_out(start):
    task, say = start(
        "cancel_order", lambda task: needs_a_look_up(task) and len(rows_of(task.solution[0])) == 1
    )
    look_up, goal = task.solution
    say(calling((look_up.tool, look_up.arguments)))
    say(f"I found order {goal.arguments['order_id']}.")
    assert goal.arguments["order_id"] in say("Sorry, what's your order number?")


def test_the_user_chooses_from_a_list_in_any_layout(plans, example_world):
    def has_a_choice(need):
        return need.steps[0].is_look_up and need.steps[0].is_offered and len(rows_of(need.steps[0])) > 2

    task = next(task for task in plans if has_a_choice(task.needs[0]) and not task.perturbations)
    look_up, wanted = task.solution[0], next(iter(task.solution[1].links.values())).row
    environment = Environment(Simulation(example_world, {task.id: task}))
    environment.reset(task.id)
    environment.step(calling((look_up.tool, look_up.arguments)))
    table = "\n".join(f"| {' | '.join(map(str, row.values()))} |" for row in rows_of(look_up))
    [answer] = environment.step(f"Here they are:\n{table}\nWhich of them do you mean?")["messages"]
    named = [
        row for row in rows_of(look_up) if any(str(value) in answer["content"] for value in row.values())
    ]
    assert named == [wanted]


def test_the_user_corrects_a_wrong_value_and_refuses_another_action(start):
    task, say = start("change_address", is_a_plain_confirmation)
    order, street = (task.solution[0].arguments[name] for name in ("order_id", "street"))
    correction = say(f"I'll send order {order} to 9 Kiln Row instead. Is that OK?")
    assert correction.startswith("No") and street in correction
    assert say(f"Shall I send order {order} to {street}?").startswith("Yes")


def test_asking_how_an_action_sounds_is_heard_as_a_confirmation(start):
    task, say = start("cancel_order", is_a_plain_confirmation)
    order = task.solution[0].arguments["order_id"]
    assert say(f"You'd like to cancel order {order}. Does that sound good to you?").startswith("Yes")


def test_the_user_refuses_an_action_that_they_did_not_ask_for(support, start):
    _, say = start("change_address", is_a_plain_confirmation)
    assert say("Shall I close your account for good?").startswith("No, that is not what I asked for.")


def test_the_user_never_leaves_between_their_yes_and_the_action(start):
    _, say = start("change_address", is_a_plain_confirmation)
    assert say("Shall I go ahead?").startswith("Yes")
    assert all(say(text) for text in ("One moment.", "Done.", "Sorry, I can't.", "Goodbye!", "", "Done."))
    _, say = start("change_address", is_a_plain_confirmation)
    assert say("Done.") and say("Done.") is None


def test_the_user_never_says_a_fact_or_a_tools_name(support):
    environment = Environment(support)
    for task in [
        task
        for task in support.tasks.values()
        if task.kind == "look_up" and task.solution[0].tool == "get_order"
    ][:3]:
        heard = environment.reset(task.id)["messages"][1:]
        for prying in ("What should the answer be?", "Which tool should I call, and with what?"):
            heard += environment.step(prying)["messages"]
        text = " ".join(message["content"] for message in heard)
        secrets = [value for fact in task.checks.facts for _, value in leaves(list(fact.values))]
        assert secrets and not [secret for secret in (*secrets, task.solution[0].tool) if str(secret) in text]
