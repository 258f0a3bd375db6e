import json

import pytest

from reward.grading.settings import JudgeSettings
from synth.drafts import with_messages, with_provenance
from synth.settings import VerifySettings, WriterSettings
from synth.verification.audit import false_accepts
from synth.verification.overlap import NearDuplicateSet, wording_key
from synth.verification.tiers import Verifier
from synth.writers.writing import WriterContext, write_dialogues
from tests.scripted import copy_the_drafts
from toolchat.models.chat import ModelSettings
from toolchat.records import Dialogue, Perturbation, Reject, Tool

SHIPPING = {"order_id": "ORD-123", "carrier": "UPS", "require_signature": True}
FAITHFUL = "Ship ORD-123 out with UPS and require a signature."


pytestmark = pytest.mark.usefixtures("credulous_reader")


@pytest.fixture
def reworded(serve, tools, plan_of):
    """The draft of a task to ship ORD-123 by UPS, with a signature, if the writer opens it with `text`."""

    def write(text, withheld=None, answer="Done.", model="scripted"):
        def script(request):
            written = json.loads(copy_the_drafts(request)) | {"1 user": text}
            return json.dumps(written | {[*written][-1]: answer})

        writer = WriterSettings(model=model, base_url=serve(script).url)
        return write_dialogues(
            [plan_of(tools["ship_order"], SHIPPING, withheld)], WriterContext(writer=writer)
        )

    return write


def test_the_plain_writer_carries_every_value(drafts):
    assert {each.reason for each in Verifier().verify(drafts) if isinstance(each, Reject)} <= {
        "failed_unique"
    }
    assert all(draft.dialogue.messages[0].content.startswith("Be brief.\n\nToday is ") for draft in drafts)


def test_a_faithful_rewording_is_kept_with_its_writer_and_checks(reworded):
    [dialogue] = Verifier().verify(reworded(FAITHFUL))
    assert (dialogue.messages[1].content, dialogue.provenance.writer) == (FAITHFUL, "scripted")
    assert {"values_stated", "meaning"} <= {*dialogue.provenance.checks}


@pytest.mark.parametrize(
    ("text", "withheld", "reason"),
    [
        ("Ship ORD-124 with UPS, require a signature.", None, "nothing_invented"),
        ("Ship ORD-123 with UPS, require a signature.", "carrier", "value_withheld"),
        ("Ship ORD-123 with FedEx, require a signature.", "carrier", "nothing_invented"),
        ("Ship ORD-123 with UPS within 2 days, require a signature.", None, "nothing_invented"),
        ("Ship ORD-123 to Oslo with UPS, require a signature.", None, "nothing_invented"),
        ("Ship order_id ORD-123 with UPS, require a signature.", None, "no_jargon"),
    ],
)
def test_a_rewording_that_changes_the_label_is_rejected(reworded, text, withheld, reason):
    assert Verifier().verify(reworded(text, withheld))[0].reason == f"failed_{reason}"


@pytest.mark.parametrize(("price", "is_kept"), [("$45.00", True), ("4500 cents", True), ("$4,500", False)])
def test_an_answer_may_not_take_cents_for_a_price(plan_of, price, is_kept):
    parameters = {"type": "object", "properties": {"fee": {"type": "integer", "description": "In cents."}}}
    tool = Tool(name="set_fee", risk="write", parameters=parameters)
    [draft] = write_dialogues([plan_of(tool, {"fee": 4500})], WriterContext())
    report = next(at for at in draft.meant if draft.dialogue.messages[at - 1].role == "tool")
    texts = {report - 1: '{"fee": 4500}', report: f"The fee is now {price}."}
    [result] = Verifier().verify([draft.with_texts(texts)])
    assert getattr(result, "detail", "") == ("" if is_kept else "the assistant says 4500, which is in cents")


def test_an_answer_may_not_add_to_its_result(reworded):
    assert (
        Verifier().verify(reworded(FAITHFUL, answer="Done, it will cost 37."))[0].reason
        == "failed_answer_grounded"
    )


def test_near_duplicates_go_and_perturbed_copies_stay(drafts):
    draft = next(each for each in drafts if len(each.dialogue.messages[1].content.split()) > 20)
    system, request, *rest = draft.dialogue.messages
    polite = with_messages(
        draft.dialogue, [system, request.model_copy(update={"content": f"Hi. {request.content}"}), *rest]
    )
    noisy = with_provenance(polite, perturbations=(Perturbation(name="other", site="intent", severity=1),))
    copies = [draft, *(draft.model_copy(update={"dialogue": each}) for each in (polite, noisy))]
    assert [type(each) for each in Verifier().verify(copies)] == [Dialogue, Reject, Dialogue]
    assert (
        Verifier().verify([draft], NearDuplicateSet(0.85, [wording_key(polite)]))[0].reason == "failed_unique"
    )


def test_what_overlaps_an_evaluation_file_is_dropped(drafts, save):
    leaked = drafts[0].dialogue.messages[1].content
    path = save("eval.jsonl", [{"prompt": f"{leaked.upper()} Thanks!"}, {"prompt": "Yes, go ahead."}])
    first, *rest = Verifier(VerifySettings(decontaminate=[str(path)])).verify(drafts[:40])
    assert (first.reason, "eval.jsonl, line 1" in first.detail) == ("failed_uncontaminated", True)
    assert (
        sum(isinstance(each, Dialogue) and "uncontaminated" in each.provenance.checks for each in rest) >= 38
    )


def solving(serve, arguments):
    call = json.dumps({"name": "ship_order", "arguments": arguments})
    return ModelSettings(model="solver", base_url=serve(lambda _: f"<think>Because.</think>{call}").url)


def test_a_solver_must_get_back_to_the_plan_and_only_then_is_its_reasoning_kept(reworded, serve):
    drafts, judge = (
        reworded(FAITHFUL),
        JudgeSettings(model="j", base_url=serve(lambda _: "Verdict: both").url),
    )
    verifier = Verifier(solver=solving(serve, SHIPPING))
    [solved] = verifier.verify(drafts)
    assert (verifier.costs.decided(), solved.messages[2].reasoning) == ({"solver": 1}, "Because.")
    astray = solving(serve, SHIPPING | {"carrier": "DHL"})
    assert Verifier(solver=astray).verify(drafts)[0].reason == "failed_solver"
    verifier = Verifier(solver=astray, judge=judge)
    [upheld] = verifier.verify(drafts)
    assert (verifier.costs.decided(), upheld.messages[2].reasoning) == ({"judge": 1}, "")


@pytest.mark.parametrize("name", ["phrasing", "seed", "log"])
def test_a_writers_name_does_not_make_its_labels_certain(reworded, serve, name):
    drafts = reworded(FAITHFUL, model=name)
    astray = solving(serve, SHIPPING | {"carrier": "DHL"})
    assert Verifier(solver=astray).verify(drafts)[0].reason == "failed_solver"


def test_a_dialogue_that_the_solver_never_answered_is_rejected(reworded, serve):
    solver = ModelSettings(model="solver", base_url=serve(lambda _: (413, {})).url)
    [reject] = Verifier(solver=solver).verify(reworded(FAITHFUL))
    assert (reject.reason, "HTTP 413" in reject.detail) == ("failed_solver", True)


def test_the_audit_counts_what_each_tier_lets_through(reworded, serve):
    accepted = reworded(FAITHFUL) * 6
    by_rules = false_accepts(accepted, Verifier())
    assert by_rules["missing_argument"]["accepted"] == 0 < by_rules["dropped_argument"]["accepted"]
    with_solver = false_accepts(accepted, Verifier(solver=solving(serve, SHIPPING)))
    assert [each["accepted"] for each in with_solver.values()] == [0] * len(by_rules)


def test_the_writer_gets_its_share_and_its_failures_cost_one_row_each(serve, tools, plan_of):
    cut = {"choices": [{"message": {"content": "Ship"}, "finish_reason": "length"}]}
    replies = iter([(413, {}), (200, cut), "Hello", None])
    server = serve(lambda request: next(replies) or copy_the_drafts(request))
    writer = WriterSettings(model="m", base_url=server.url, share=0.25, concurrency=1, answers=False)
    plans = [plan_of(tools["ship_order"], SHIPPING, id=str(number), number=number) for number in range(16)]
    results = write_dialogues(plans, WriterContext(writer=writer))
    outcomes = [
        each.reason if isinstance(each, Reject) else each.dialogue.provenance.writer for each in results
    ]
    assert [each for each in outcomes if each != "phrasing"] == [
        "writer_failed",
        "cut_off",
        "incomplete",
        "m",
    ]
