import pytest

from synth.checks import WORDING_CHECKS
from synth.settings import VerifySettings, WriterSettings
from synth.verification import verify_drafts, wording_key
from synth.writing import write_dialogues
from toolchat.records import Call, Dialogue, Plan, Reject, Turn


def verified(drafts, known=()):
    return verify_drafts(drafts, known, None, VerifySettings())


@pytest.fixture
def reword(serve, tools):
    """What becomes of a plan to ship ORD-123 by UPS, with a signature, if the writer says `text`."""

    def reword(text, withheld=None):
        tool = tools["ship_order"]
        wanted = (
            Call(
                name=tool.name, arguments={"order_id": "ORD-123", "carrier": "UPS", "require_signature": True}
            ),
        )
        turns = (Turn(action="ask", wanted=wanted, withheld=withheld),) * bool(withheld)
        turns += (Turn(action="call", wanted=wanted),)
        plan = Plan(id="p", number=0, round=1, split="train", tools=(tool,), targets=(tool,), turns=turns)
        writer = WriterSettings(model="scripted", base_url=serve(lambda _: text).url)
        return verified(write_dialogues([plan], "", writer))[0]

    return reword


def test_the_phrasing_writer_carries_every_value(drafts):
    assert {each.reason for each in verified(drafts) if isinstance(each, Reject)} <= {"failed_unique"}
    assert {draft.dialogue.messages[0].content for draft in drafts} == {"Be brief."}


def test_a_faithful_rewording_is_kept_with_its_writer_and_checks(reword):
    dialogue = reword("Send ORD-123 out with UPS and require a signature.")
    assert dialogue.messages[0].content == "Send ORD-123 out with UPS and require a signature."
    assert dialogue.provenance.writer == "scripted"
    assert "values_stated" in dialogue.provenance.checks


@pytest.mark.parametrize(
    ("text", "withheld", "reason"),
    [
        ("Ship ORD-124 with UPS, require a signature.", None, "values_stated"),
        ("Ship ORD-123, require a signature.", None, "values_stated"),
        ("Ship ORD-123 with UPS, require a signature.", "carrier", "value_withheld"),
        ("Ship ORD-123 with DHL, require a signature.", "carrier", "value_withheld"),
        ("Ship ORD-123 with UPS within 2 days, require a signature.", None, "nothing_invented"),
        ("Ship the yellow ORD-123 with UPS, require a signature.", None, "nothing_invented"),
        ("Sure! I'll ship ORD-123 with UPS and require a signature.", None, "user_voice"),
        ("Ship ORD-123 with UPS.", None, "flags_kept"),
        ("Ship ORD-123 with UPS, don't require a signature.", None, "flags_kept"),
    ],
)
def test_a_rewording_that_changes_the_label_is_rejected(reword, text, withheld, reason):
    assert reword(text, withheld).reason == f"failed_{reason}"


def test_a_name_in_the_brief_does_not_excuse_the_assistants_voice(drafts):
    def judged(request):
        draft = drafts[0].model_copy(update={"brief": "Open my 'Your Music' list.", "request": request})
        return WORDING_CHECKS["user_voice"](draft)

    assert judged("Show me 'Your Music'.") is None
    assert judged("Open your 'Your Music' list.") == "the request speaks as the assistant: your"


def test_a_duplicate_is_dropped_within_a_round_and_across_rounds(drafts):
    assert [type(each) for each in verified([drafts[0], drafts[0]])] == [Dialogue, Reject]
    assert verified([drafts[0]], known=[wording_key(drafts[0].dialogue)])[0].reason == "failed_unique"


def test_the_writer_gets_its_share_and_its_failures_cost_one_row_each(serve, plans):
    cut = {"choices": [{"message": {"content": "Ship"}, "finish_reason": "length"}]}
    replies = iter([(400, {}), (200, cut), *["Hello"] * 3])
    writer = WriterSettings(model="m", base_url=serve(lambda _: next(replies)).url, share=0.25, concurrency=1)
    calls = [plan for plan in plans if plan.turns[0].action == "call"][:20]
    results = write_dialogues([p.model_copy(update={"number": n}) for n, p in enumerate(calls)], "", writer)
    outcomes = [
        each.reason if isinstance(each, Reject) else each.dialogue.provenance.writer for each in results
    ]
    assert outcomes[3::4] == ["writer_failed", "cut_off", "m", "m", "m"]
    assert outcomes.count("phrasing") == 15
