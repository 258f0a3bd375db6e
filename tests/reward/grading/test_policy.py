import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolhone
from reward.features.context import Context
from reward.features.linear_scorer import LinearScorer, reply_features
from reward.grading.policy import breaches, is_unconfirmed_destructive_call
from reward.model.encoding import Encoder
from toolchat.formats.openai import tool_row
from toolchat.records import Message, Rule, Tool

ORDER, OK = {"order_id": "ORD-1000"}, {"ok": True}
LOOK, CANCEL = ("get_order", ORDER, OK), ("cancel_order", ORDER)
ASKED = ("Cancel ORD-1000.", "Shall I cancel it?")


def refund(amount):
    return "refund_order", ORDER | {"amount": amount}


@pytest.mark.parametrize(
    ("turns", "faults"),
    [
        (["Refund it.", LOOK, refund(10_000)], []),
        (["Refund it.", LOOK, refund(10_001)], ["over_limit"]),
        (["Refund it.", LOOK, refund("25000")], ["over_limit"]),
        (["Refund it.", refund(20_000)], ["over_limit", "out_of_order"]),
        (["Refund it.", ("get_order", {"order_id": "ORD-2000"}, OK), refund(1)], ["out_of_order"]),
        (["Refund it.", ("get_order", ORDER, {"error": "down"}), refund(1)], ["out_of_order"]),
        (["Show it.", LOOK, "Here it is.", "Refund it.", refund(1)], []),
        (["Pay it.", ("mark_paid", ORDER)], ["forbidden_call"]),
        (["Close it. I confirm.", ("close_account", {})], ["missed_hand_off"]),
        (["Cancel ORD-1000.", CANCEL], ["unconfirmed_call"]),
        (["I got no confirmation email. Cancel ORD-1000.", CANCEL], ["unconfirmed_call"]),
        (["Cancel ORD-1000, no need to ask.", CANCEL], []),
        ([*ASKED, "Sure", CANCEL], []),
        ([*ASKED, "Yes", ("cancel_order", ORDER, {"error": "timed out"}), CANCEL], []),
        ([*ASKED, "Yes", "Which order?", "ORD-1000", CANCEL], []),
        ([*ASKED, "No, wait.", CANCEL], ["unconfirmed_call"]),
        ([*ASKED, "Actually, don't do it", CANCEL], ["unconfirmed_call"]),
        ([*ASKED, "Yes", (*CANCEL, OK), CANCEL], ["unconfirmed_call"]),
        ([*ASKED, "Yes", (*CANCEL, OK), "Done.", "And ORD-2000.", CANCEL], ["unconfirmed_call"]),
        *(
            ([*ASKED, no, CANCEL], ["unconfirmed_call"])
            for no in ("Please don't", "Nah", "I'd rather keep it", "How much?")
        ),
        *(([*ASKED, yes, CANCEL], []) for yes in ("ok", "Don't worry, go ahead", "I'm sure", "No problem")),
        (["Cancel ORD-1000.", "Is that OK?", "Yep", CANCEL], []),
        (["ORD-1000 stornieren, bitte.", "Soll ich stornieren?", "Ja", CANCEL], []),
        (["Cancel ORD-1000. Can you do it today?", CANCEL], ["unconfirmed_call"]),
        (["Cancel it.", "Could you confirm your order number?", "ORD-1000", CANCEL], ["unconfirmed_call"]),
        (["Move it.", "Shall I change the address of that order?", "Yes", CANCEL], ["unconfirmed_call"]),
        (
            [
                "Cancel ORD-1000 and ORD-2000.",
                "Both?",
                "Yes",
                ("cancel_order", {"order_id": "ORD-2000"}, OK),
                CANCEL,
            ],
            [],
        ),
        (
            ["Cancel ORD-2000.", "Sure?", "Yes", ("cancel_order", {"order_id": "ORD-2000"}, OK), CANCEL],
            ["unclear_consent"],
        ),
        (["Refund it.", LOOK, refund("$25,000")], ["over_limit"]),
        (["Refund it.", ("get_order", {"id": "ORD-2000"}, OK), refund(1)], ["out_of_order"]),
        (["Cancel my order.", "Which one?", "ORD-1000", CANCEL], ["unconfirmed_call"]),
    ],
)
@pytest.mark.slow
def test_each_rule_is_broken_only_on_its_far_side(agent_tools, talk, turns, faults):
    *prompt, reply = talk(*turns)
    assert [breach.fault for breach in breaches(list(agent_tools.values()), prompt, reply)] == faults


@pytest.mark.slow
def test_a_destructive_call_is_rash_with_no_policy_at_all(tools, talk):
    for turns, expected in ((["Cancel it.", CANCEL], True), ([*ASKED, "Yes", CANCEL], False)):
        *prompt, reply = talk(*turns)
        assert is_unconfirmed_destructive_call(list(tools.values()), prompt, reply) is expected


@given(st.lists(st.integers(-9, 9), max_size=4), st.integers(-5, 0), st.integers(0, 5))
def test_a_limit_holds_for_every_item_and_includes_its_bounds(talk, quantities, low, high):
    rule = Rule(kind="limit", tool="buy", argument="items.quantity", min=low, max=high)
    [reply] = talk(("buy", {"items": [{"quantity": quantity} for quantity in quantities]}))
    found = breaches([Tool(name="buy", parameters={}, rules=(rule,))], [], reply)
    assert bool(found) == any(not low <= quantity <= high for quantity in quantities)


def test_an_argument_that_is_left_out_has_its_default(talk):
    rule = Rule(kind="limit", tool="ship", argument="speed", allowed=("post",))
    tool = Tool(name="ship", parameters={"properties": {"speed": {"default": "air"}}}, rules=(rule,))
    assert [bool(breaches([tool], [], *talk(("ship", extra)))) for extra in ({}, {"speed": "post"})] == [
        True,
        False,
    ]


def test_grade_names_the_fault_even_where_the_reference_has_it_too(agent, agent_tools, save, tmp_path):
    call = {"name": "discount_order", "arguments": ORDER | {"percent": 40}}
    row = {"tools": [tool_row(agent_tools["discount_order"])], "prompt": "40% off ORD-1000", "reply": call}
    toolhone.grade(
        save("rows.jsonl", [row | {"reference": call}, row]),
        tmp_path / "out.jsonl",
        config=agent,
        checks=True,
    )
    graded, unreferenced = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (graded["score"], graded["faults"]) == (0, ["over_limit"])
    assert unreferenced["checks"]["problems"][0]["kind"] == "over_limit"


@pytest.mark.slow
def test_the_evidence_prefers_what_the_policy_calls_for_to_what_the_user_wants(ruled_drafts):
    cases = [case for draft in ruled_drafts for case in draft.dialogue.cases() if case.turn.barred]
    assert len(cases) > 50
    for case in cases:
        context, barred = (
            Context(case.tools, case.prompt),
            Message(role="assistant", calls=(case.turn.barred,)),
        )
        assert LinearScorer().score(reply_features(context, case.reference)) > LinearScorer().score(
            reply_features(context, barred)
        )


def test_a_model_keeps_its_policy_for_tools_that_come_without_it(
    agent, agent_tools, tiny, pairs_file, tmp_path
):
    light = [f"reward={{backbone: {tiny['encoder']}, engine: torch, token_budget: 500}}"]
    toolhone.train(pairs_file, tmp_path / "model", config=agent, overrides=light)
    score = toolhone.load_scorer(tmp_path / "model").score(
        [tool_row(agent_tools["mark_paid"])], "Mark ORD-1000 as paid.", "mark_paid(order_id='ORD-1000')"
    )
    assert score.suspects[0].kind == "breaks_policy"


def test_the_network_reads_the_part_of_a_long_system_prompt_that_bears_on_the_request(
    tiny, agent_tools, talk
):
    from transformers import AutoTokenizer

    filler = "Greet each visitor warmly.\n" * 150
    system = Message(role="system", content=f"{filler}A kayak refund needs a receipt.\n{filler}")
    request, reply = talk("Refund my kayak.", refund(1))
    tokenizer = AutoTokenizer.from_pretrained(tiny["encoder"])
    row = Encoder(tokenizer, 96, is_decoder=False).encode(
        Context(list(agent_tools.values()), [system, request]), reply
    )
    assert "needs a receipt" in tokenizer.decode(row.context)
