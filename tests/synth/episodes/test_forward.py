import json
from dataclasses import replace

import pytest

from synth.episodes.forward import Forward
from synth.settings import GrowSettings
from synth.task import PlannedCall, Situation
from synth.tasks.tool_generation import grow_tools
from synth.verification.tiers import Verifier
from synth.world.world import World
from synth.writers.writing import Studio, write_dialogues
from toolchat.models.chat import ModelSettings
from toolchat.records import Reject, Tool


def calling(name, **arguments):
    call = json.dumps({"name": name, "arguments": arguments})
    return f"<think>It has the id.</think><tool_call>{call}</tool_call>"


@pytest.fixture(scope="module")
def shop(example_world):
    """The example's world, with an order ORD-123 that is still open."""
    records = example_world.spec.records
    orders = [*records["order"], records["order"][0] | {"order_id": "ORD-123", "status": "pending"}]
    return World(replace(example_world.spec, records=records | {"order": orders}))


@pytest.fixture
def played(serve, index, tools, plan_of, shop):
    """What comes of a play in which the user says `request`, and the assistant its lines in turn."""

    def play(request, *lines, dissent=None, answer="ORD-123"):
        def user(sent):
            return answer if "Answer its question" in sent["messages"][0]["content"] else request

        def assistant(sent):
            line = lines[sum(each["role"] == "assistant" for each in sent["messages"])]
            return dissent if dissent and sent.get("seed") else line

        writer, teacher = (
            ModelSettings(model=role.__name__, base_url=serve(role).url) for role in (user, assistant)
        )
        plan = plan_of(tools["get_order"], {}, situation=Situation(persona="a buyer", event="it is late"))
        [draft] = write_dialogues([plan], Studio(forward=Forward(writer, teacher, index, 4, shop)))
        return draft if isinstance(draft, Reject) else Verifier().verify([draft])[0]

    return play


def test_a_need_becomes_a_dialogue_with_retrieved_tools_and_inferred_actions(played):
    dialogue = played(
        "Show me the details of my order.",
        "Which order ID?",
        calling("get_order", order_id="ORD-123"),
        "I found it.",
    )
    assert [turn.action for turn in dialogue.turns] == ["ask", "call", "answer"]
    assert (dialogue.provenance.teacher, dialogue.provenance.results) == ("assistant", ("world",))
    assert dialogue.messages[4].reasoning == "It has the id."


@pytest.mark.parametrize(
    ("request_text", "lines", "reason"),
    [
        (
            "Get the details of order ORD-123.",
            [calling("get_order", order_id="ORD-999"), "Found."],
            "failed_values_stated",
        ),
        (
            "Get the details of order ORD-123.",
            [calling("get_order", order_id="ORD-123"), "It cost 98765."],
            "failed_answer_grounded",
        ),
        (
            "Run get_order on order ORD-123.",
            [calling("get_order", order_id="ORD-123"), "Found."],
            "failed_no_jargon",
        ),
        ("Get the details of order ORD-123.", [calling("get_order")], "bad_call"),
        ("Get order ORD-123.", [calling("get_order", order_id="ORD-123")] * 2, "doubtful_call"),
        (
            "Get the details of order ORD-123, and ship it.",
            [calling("get_order", order_id="ORD-123"), "It has been shipped."],
            "empty_claim",
        ),
        ("Sure! I'll get order ORD-123.", [], "failed_user_voice"),
        ("Get the details of order ORD-123.", ["It is on its way."], "likely_missed_call"),
        ("Cancel order ORD-123.", [calling("cancel_order", order_id="ORD-123")], "unconfirmed_call"),
    ],
)
@pytest.mark.slow
def test_a_teachers_mistake_never_becomes_a_label(played, request_text, lines, reason):
    assert played(request_text, *lines).reason == reason


@pytest.mark.parametrize(
    ("answer", "order", "reason"),
    [
        ("Yes, do.", "ORD-123", None),
        ("No, don't.", "ORD-123", "unconfirmed_call"),
        ("Yes, do.", "ORD-321", "unconfirmed_call"),
    ],
)
@pytest.mark.slow
def test_a_deletion_needs_a_yes_to_that_very_call(played, answer, order, reason):
    lines = "Shall I cancel ORD-123?", calling("cancel_order", order_id=order), "It is cancelled."
    outcome = played("Cancel order ORD-123, and keep ORD-321.", *lines, answer=answer)
    assert getattr(outcome, "reason", None) == reason


def test_the_planner_is_told_of_the_records_that_the_user_has(serve, index, tools, plan_of, shop):
    server = serve(lambda _: "Hello.")
    model = ModelSettings(model="m", base_url=server.url)
    plan = plan_of(tools["get_order"], {}, situation=Situation(persona="a buyer", event="it is late"))
    step = PlannedCall(tool="get_order", arguments={"order_id": "ORD-123"}, nouns={"order_id": "order"})
    write_dialogues(
        [plan.with_first_request(steps=(step,))], Studio(forward=Forward(model, model, index, 4, shop))
    )
    assert server.requests[0]["messages"][-1]["content"].endswith("They have at hand: order ID ORD-123.")


def test_two_samples_must_agree(played):
    assert (
        played("Get order ORD-123.", calling("get_order", order_id="ORD-123"), dissent="No.").reason
        == "samples_disagree"
    )


def test_a_sample_that_was_cut_off_confirms_nothing(played):
    cut_off = 200, {"choices": [{"message": {"content": "Which order"}, "finish_reason": "length"}]}
    reject = played("Show me the details of my order.", "Which order ID?", dissent=cut_off)
    assert (reject.reason, reject.detail) == ("teacher_failed", "a reply was cut off")


def test_tools_are_grown_from_a_domain_and_checked(serve):
    def design(title, **changes):
        return json.dumps(
            {
                "title": title,
                "does": "Fire a kiln.",
                "properties": {"heat": {"type": "int"}},
                "required": ["heat"],
            }
            | changes
        )

    replies = iter(
        ["1. Kilns", design("fire_kiln"), design("fire_kiln"), design("cool", required=["x"]), "Sorry."]
    )
    writer = ModelSettings(model="m", base_url=serve(lambda _: next(replies)).url, concurrency=1)
    grown, *rest = grow_tools(GrowSettings(domain="a pottery", count=4), [], writer, 0, None)
    assert (type(grown), grown.parent, grown.properties) == (
        Tool,
        "grown/Kilns",
        {"heat": {"type": "integer"}},
    )
    assert [each.reason for each in rest] == ["not_grown"] * 3
