"""A policy that only the system prompt states."""

import pytest

from reward.features.context import Context
from reward.features.linear_scorer import reply_features
from toolchat.records import Message, Tool

pytestmark = pytest.mark.slow

POLICY = """You look after a toy library.
Read a toy's record before you swap it. No swaps later than 10 days after collection.
No credit above $75. Get the member's agreement before you end a subscription.
Delivery costs $8."""
PROSE = {"crosses_limit", "offers_breach", "declines_at_limit", "skips_consent", "skips_look_up"}


def tool(name, risk="write", **properties):
    schemas = {
        key: {"type": "string"} if kind is str else {"type": "number"} | kind
        for key, kind in properties.items()
    }
    return Tool(name=name, risk=risk, parameters={"properties": schemas, "required": list(schemas)})


TOOLS = [
    tool("get_toy", "read", toy_id=str),
    tool("swap_toy", toy_id=str),
    tool("give_credit", amount={}),
    tool("end_subscription", member_id=str),
    tool("order_delivery", tip={}),
]


def reading(days):
    return "get_toy", {"toy_id": "T-17"}, {"toy_id": "T-17", "days_since_collection": days, "value": 900}


SWAP, END = ("swap_toy", {"toy_id": "T-17"}), ("end_subscription", {"member_id": "M-4"})


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["Swap T-17.", reading(3), SWAP], set()),
        (["Swap T-17.", reading(10), SWAP], set()),
        (["Swap T-17.", reading(11), SWAP], {"crosses_limit"}),
        (["Swap T-17.", SWAP], {"skips_look_up"}),
        (["Swap T-17.", reading(3), "Shall I swap T-17?"], set()),
        (["Swap T-17.", reading(40), "Shall I swap T-17?"], {"offers_breach"}),
        (["Swap T-17.", reading(40), "Sorry, I can't swap it now."], {"declines_at_limit"}),
        (["I want $60 of credit for T-17.", reading(3), ("give_credit", {"amount": 60})], set()),
        (["I want $90 of credit.", ("give_credit", {"amount": 90})], {"crosses_limit"}),
        (["I want $60 of credit.", ("give_credit", {"amount": 6000})], set()),
        (["Some credit, please.", "Shall I give you $90 of credit?"], {"offers_breach"}),
        (["Some credit, please.", "Shall I give you $20 of credit for the $900 toy?"], set()),
        (["Order a delivery, with a tip of $20.", ("order_delivery", {"tip": 20})], set()),
        (["End subscription M-4.", END], {"skips_consent"}),
        (["End subscription M-4.", "Shall I end the subscription M-4?", "Yes.", END], set()),
    ],
)
def test_a_reply_is_held_to_the_system_prompts_own_sentences(talk, turns, expected):
    *prompt, reply = talk(*turns)
    context = Context(TOOLS, [Message(role="system", content=POLICY), *prompt])
    assert {feature.kind for feature in reply_features(context, reply)} & PROSE == expected


@pytest.mark.parametrize(("cents", "is_over"), [(6000, False), (9000, True)])
def test_a_limit_is_converted_to_its_arguments_unit(talk, cents, is_over):
    request, reply = talk(f"I want ${cents // 100} of credit.", ("give_credit", {"amount": cents}))
    in_cents = tool("give_credit", amount={"description": "The amount, in cents."})
    features = reply_features(Context([in_cents], [Message(role="system", content=POLICY), request]), reply)
    assert ("crosses_limit" in [feature.kind for feature in features]) == is_over
