import pytest

from reward.features.context import Context
from reward.grading import policy
from reward.grading.consent.outcomes import Consent
from reward.judging.flaws import find_flaws
from toolchat.records import Call, MalformedCall, Message, Rule, Tool

PARAMETERS = {
    "type": "object",
    "properties": {"amount": {"type": "integer"}, "speed": {"enum": ["slow", "fast"], "default": "auto"}},
    "required": ["amount"],
}
LIMIT, CONFIRM = Rule(kind="limit", tool="pay", argument="amount", max=100), Rule(kind="confirm", tool="pay")


def context_with(rule):
    return Context(
        [Tool(name="pay", parameters=PARAMETERS, rules=(rule,))], [Message(role="user", content="Pay 5.")]
    )


def paying(*arguments):
    return Message(role="assistant", calls=tuple(Call(name="pay", arguments=one) for one in arguments))


@pytest.mark.parametrize(
    ("reply", "faults"),
    [
        (paying({"amount": 7}), []),
        (paying({"amount": 5, "speed": "auto"}), []),
        (Message(role="assistant", content="To whom?"), []),
        (paying({}), ["missing_argument"]),
        (paying({"amount": 5, "speed": "warp"}), ["wrong_value"]),
        (paying({"amount": 5}, {"amount": 5}), ["duplicate_call"]),
        (paying({"amount": 500, "tip": 1}, {"amount": 600}), ["over_limit", "unknown_argument"]),
        (
            Message(role="assistant", malformed=(MalformedCall(raw="{", reason="it is cut off"),)),
            ["malformed"],
        ),
        (Message(role="assistant", content=" "), ["empty_reply"]),
    ],
)
def test_a_flaw_is_what_no_request_could_make_right(reply, faults):
    flaws = find_flaws(context_with(LIMIT), reply)
    assert [(flaw.fault, flaw.is_certain) for flaw in flaws] == [(fault, True) for fault in faults]


@pytest.mark.parametrize(
    ("status", "expected"),
    [("given", []), ("absent", [("unconfirmed_call", True)]), ("unclear", [("unclear_consent", False)])],
)
def test_unclear_consent_is_a_flaw_until_a_judge_has_cleared_it(monkeypatch, status, expected):
    monkeypatch.setattr(policy, "consent_to", lambda *_: Consent(status, "it is scripted"))
    context, reply = context_with(CONFIRM), paying({"amount": 5})
    assert [(flaw.fault, flaw.is_certain) for flaw in find_flaws(context, reply)] == expected
    assert find_flaws(context, reply, breaches=[]) == []
