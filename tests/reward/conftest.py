import json

import pytest

from toolchat.records import Call, Dialogue, Message, Provenance, Turn


@pytest.fixture(scope="session")
def agent_cases(tools):
    """Turns that follow tool results and failures, which planned dialogues do not have."""
    premium = tools["get_order"].model_copy(
        update={"name": "get_order_live", "cost": 5, "equivalents": ("get_order",)}
    )
    offered = (tools["list_customer_orders"], tools["get_order"], premium, tools["cancel_order"])

    def dialogue(request, *steps):
        messages, turns, calls = [Message(role="user", content=request)], [], ()
        for step in steps:
            if isinstance(step, str):
                messages.append(Message(role="assistant", content=step))
                turns.append(Turn(action="answer", wanted=calls))
                continue
            name, arguments, result = step
            calls = (Call(name=name, arguments=arguments),)
            messages += [
                Message(role="assistant", calls=calls),
                Message(role="tool", content=json.dumps(result), answers=0),
            ]
            turns.append(Turn(action="call", wanted=calls))
        provenance = Provenance(round=1, origin="seeds", writer="test")
        return Dialogue(
            id=request,
            split="train",
            tools=offered,
            messages=tuple(messages),
            turns=tuple(turns),
            provenance=provenance,
        )

    orders = [{"order_id": "ORD-48213", "total": 120}, {"order_id": "ORD-77120", "total": 64}]
    timeout = ("get_order", {"order_id": "ORD-48213"}, {"error": "The request timed out."})
    dialogues = [
        dialogue(
            "What did the latest order of CUS-10442 cost?",
            ("list_customer_orders", {"customer_id": "CUS-10442"}, orders),
            ("get_order", {"order_id": "ORD-48213"}, orders[0] | {"status": "shipped"}),
            "It cost 120 euros, and has shipped.",
        ),
        dialogue("Show ORD-48213.", *[timeout] * 4, "Sorry, the order service is down."),
        dialogue(
            "Show order ORD-77120.",
            ("get_order", {"order_id": "ORD-77210"}, {"error": "There is no such order."}),
            ("get_order", {"order_id": "ORD-77120"}, orders[1]),
            "Its total is 64 euros.",
        ),
    ]
    return [case for dialogue in dialogues for case in dialogue.cases()]
