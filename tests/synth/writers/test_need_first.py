import json
import re
from dataclasses import replace

import jsonschema
import pytest

from synth.settings import WriterSettings
from synth.task import PlannedCall, Situation
from synth.tasks.checks import with_checks
from synth.verification.tiers import Verifier
from synth.world.world import World
from synth.writers.need_first import NeedFirst
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.models.chat import ModelSettings
from toolchat.records import Reject

SHIPPING = {"order_id": "ORD-123", "carrier": "UPS"}

pytestmark = pytest.mark.slow


def calling(name="ship_order", **arguments):
    call = json.dumps({"name": name, "arguments": arguments})
    return f"<think>It has the id.</think><tool_call>{call}</tool_call>"


def writer(request):
    """As a real server does, it keeps to the schema that it is sent."""
    reply = wording(request)
    if wanted := request.get("response_format"):
        jsonschema.validate(json.loads(reply), wanted["json_schema"]["schema"])
    return reply


def wording(request):
    """Says each draft as it is."""
    prompt = request["messages"][-1]["content"]
    if draft := re.search(r"Reword: ([^|]*)", prompt):
        return json.dumps({"customer says": [draft[1].replace('"', "")]})
    return "How do I get a stain out of a rug?"


@pytest.fixture(scope="module")
def shop(example_world):
    """The example's world, with an order ORD-123 that is still open."""
    records = example_world.spec.records
    orders = [*records["order"], records["order"][0] | {"order_id": "ORD-123", "status": "pending"}]
    return World(replace(example_world.spec, records=records | {"order": orders}))


@pytest.fixture
def played(serve, tools, plan_of, shop):
    """What comes of an episode in which the teacher says these lines in turn, and then only goodbye."""

    def play(*lines, tool="ship_order", arguments=SHIPPING, withheld="carrier", **request):
        def teacher(sent):
            return [*lines, *["Goodbye."] * 9][sum(each["role"] == "assistant" for each in sent["messages"])]

        task = plan_of(
            tools[tool], arguments, withheld, situation=Situation(persona="a buyer", event="it is late")
        )
        task = task.with_first_request(steps=(PlannedCall(tool=tool, arguments=arguments),), **request)
        roles = (
            WriterSettings(model="w", base_url=serve(writer).url),
            ModelSettings(model="t", base_url=serve(teacher).url),
        )
        [draft] = write_dialogues(
            [with_checks(task, shop)], WriterContext(writer=roles[0], need_first=NeedFirst(*roles, shop))
        )
        return draft if isinstance(draft, Reject) else Verifier().verify([draft])[0]

    return play


def test_a_teacher_that_does_the_task_gives_a_dialogue_of_several_turns(played):
    dialogue = played("Which carrier?", calling(**SHIPPING), "It is on its way.")
    assert [(turn.action, turn.withheld) for turn in dialogue.turns][:3] == [
        ("ask", "carrier"),
        ("call", None),
        ("answer", None),
    ]
    assert "UPS" in dialogue.messages[3].content and "UPS" not in dialogue.messages[1].content
    assert (dialogue.provenance.teacher, dialogue.provenance.results) == ("t", ("world",))
    assert dialogue.messages[4].reasoning == "It has the id."


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([calling(order_id="ORD-123", carrier="DHL"), "Shipped."], "failed_task"),
        ([calling(**SHIPPING), "Shipped."], "needless_turn"),
        (["Which carrier?", "It has been shipped.", "It has been shipped."], "failed_task"),
        (["Which carrier?", "It is done.", calling(**SHIPPING), "Shipped."], "needless_turn"),
        (["Which order ID?", "Which carrier?", calling(**SHIPPING), "Shipped."], "needless_turn"),
        (["Which carrier?", calling(**SHIPPING), "It cost 98765."], "failed_answer_grounded"),
        (["Which carrier?", calling(order_id="ORD-123")], "bad_call"),
        (["Sorry, I can't."], "failed_task"),
        (["Which carrier?"] * 41, "failed_task"),
        ([calling(order_id="ORD-0", carrier="UPS")] * 41, "failed_task"),
        ([calling("ship_order", **SHIPPING), *["Which carrier?"] * 41], "needless_turn"),
        (
            [(200, {"choices": [{"message": {"content": "Which"}, "finish_reason": "length"}]})],
            "teacher_failed",
        ),
    ],
)
def test_a_teachers_mistake_never_becomes_a_label(played, lines, reason):
    assert played(*lines).reason == reason


def test_a_cancellation_is_kept_only_after_the_users_yes(played):
    cancel = {
        "tool": "cancel_order",
        "arguments": {"order_id": "ORD-123"},
        "withheld": None,
        "action": "confirm",
    }
    call = calling("cancel_order", order_id="ORD-123")
    assert (
        played("Shall I cancel order ORD-123?", call, "It is cancelled.", **cancel).turns[0].action
        == "confirm"
    )
    assert played(call, "It is cancelled.", **cancel).reason == "failed_task"


def test_a_need_that_no_tool_meets_gets_a_plain_answer_and_no_call(played):
    dialogue = played("Blot it with cold water.", action="answer")
    assert (dialogue.messages[1].content, dialogue.turns[0].action) == (
        "How do I get a stain out of a rug?",
        "answer",
    )
    assert played(calling(**SHIPPING), "Shipped.", action="answer").reason == "failed_task"
