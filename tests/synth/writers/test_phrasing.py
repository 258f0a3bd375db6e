import json
import re
from random import Random

import pytest

from reward.faults.table import FAULT_NAMED, inject_faults
from synth.drafts import Draft
from synth.lines import Line, Slot
from synth.settings import WriterSettings
from synth.verification.tiers import Verifier
from synth.wording.kinds import KINDS
from synth.wording.negatives import Negatives
from synth.wording.phrasebook import Phrasebook
from synth.wording.slots import argument_slot, line_about, objection
from synth.wording.spoken import Speech
from synth.wording.templates import Misworded
from synth.writers.demand import LineUses
from synth.writers.phrasing import as_wording, extend_phrasebook
from synth.writers.prompts import brief_of
from synth.writers.writing import WriterContext, lines_said, write_dialogues
from toolchat.records import Dialogue, Rule, Tool

pytestmark = pytest.mark.usefixtures("credulous_reader")
MARKS = ["ah", "oh", "eh", "uh", "ahh", "ohh", "ehh", "uhh"]


def listing_the_values(request):
    """A scripted writer, whose wordings are a brief's values and their labels, behind a grunt or two."""
    if "response_format" not in request:
        return "Hello."
    values = re.findall(r'"((?:[^"]|"(?=[^ .]))*)"(?= |\.|$)', request["messages"][-1]["content"])
    values += re.findall(r'(\w+) is "', request["messages"][-1]["content"])
    grunts = [f"{MARKS[request['seed'] % 8]} {MARKS[request['seed'] // 8 % 8]} {mark}" for mark in MARKS[:3]]
    [key] = request["response_format"]["json_schema"]["schema"]["properties"]
    return json.dumps({key: [" , ".join([grunt, *values]) for grunt in grunts]})


@pytest.fixture
def phrased(serve, plans, tools):
    """The context in which the first 60 tasks have a phrasebook, and the server that wrote it."""
    server = serve(listing_the_values)
    context = WriterContext(writer=WriterSettings(model="m", base_url=server.url, whole=False, wordings=20))
    list(extend_phrasebook(context.phrasebook, lines_said(plans[:60], context), tools, context.writer, None))
    return context, server


def test_a_phrasebook_words_every_message_and_is_not_asked_for_twice(phrased, plans, tools):
    context, server = phrased
    asked, drafts = len(server.requests), write_dialogues(plans[:60], context)
    kept = [
        result
        for result in Verifier().verify([each for each in drafts if isinstance(each, Draft)])
        if isinstance(result, Dialogue)
    ]
    assert len(kept) > 45
    for dialogue in kept:
        assert (dialogue.provenance.writer, "meaning" in dialogue.provenance.checks) == ("m", True)
        spoken = [
            each.content for each in dialogue.messages if each.role in ("user", "assistant") and each.content
        ]
        assert all(text.split()[0].lower() in MARKS for text in spoken)
    assert not list(
        extend_phrasebook(context.phrasebook, lines_said(plans[:60], context), tools, context.writer, None)
    )
    assert len(server.requests) == asked


def test_a_lines_first_wordings_are_the_likeliest_and_later_ones_are_sampled(serve):
    server, said = serve(listing_the_values), LineUses()
    said.add(Line(kind="thanks"), "English", count=18)
    list(extend_phrasebook(Phrasebook(), said, {}, WriterSettings(model="m", base_url=server.url), None))
    asked = [request["temperature"] for request in server.requests if "response_format" in request]
    assert asked == [0, 0.7, 0.7]


def test_the_default_writer_is_not_asked_for_the_lines_that_suit_any_catalogue(serve, tmp_path):
    server, said, book = serve(listing_the_values), LineUses(), Phrasebook()
    for kind in (name for name, kind in KINDS.items() if kind.scope == "any" and "{" not in kind.draft):
        said.add(Line(kind=kind), "English")
    list(extend_phrasebook(book, said, {}, WriterSettings(base_url=server.url), None))
    assert not server.requests and all(map(book.wordings_of, said.counts))
    book.write(tmp_path)
    assert len(Phrasebook.read(tmp_path).wordings) == len(book.wordings)


def test_with_no_writer_a_stored_phrasebook_serves_the_dialogues_that_it_covers(phrased, plans):
    drafts = write_dialogues(plans, WriterContext(phrasebook=phrased[0].phrasebook))
    assert {draft.dialogue.provenance.writer for draft in drafts} == {"m", "phrasing"}


def test_wrong_replies_are_worded_from_the_same_phrasebook(phrased, plans, example_world):
    context, _ = phrased
    negatives, faults = (
        Negatives(example_world, context.phrasebook),
        [FAULT_NAMED["missed_call"], FAULT_NAMED["needless_question"]],
    )
    cases = [
        case
        for draft in write_dialogues(plans[:20], context)
        if isinstance(draft, Draft)
        for case in draft.dialogue.cases()
    ]
    wrong = [reply.content for case in cases for _, reply in inject_faults(case, negatives, 0, faults)]
    assert len(wrong) > 10 and all(text.split()[0].lower() in MARKS for text in wrong)


def test_a_writer_that_gives_nothing_usable_is_soon_left_alone_and_costs_its_dialogues(serve, plans, tools):
    server = serve(lambda _: "Hello!")
    context = WriterContext(
        writer=WriterSettings(model="m", base_url=server.url, whole=False), phrasebook=Phrasebook()
    )
    passes = list(
        extend_phrasebook(context.phrasebook, lines_said(plans[:4], context), tools, context.writer, None)
    )
    assert 2 <= len(passes) < 8 and all(wording.rejected for wordings in passes for wording in wordings)
    assert {result.reason for result in write_dialogues(plans[:4], context)} == {"no_wording"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Ship ORD-1 by Friday.", "adds"),
        ("Ship ORD-1 tomorrow.", "adds a day"),
        ("Ship ORD-1 and two more.", "adds 2"),
        ("Ship ORD-1 with FedEx.", "adds FedEx"),
        ("Run ship_order on ORD-1.", "adds"),
        ("Ship ORD-1 to [address].", "adds"),
        ("Order ID: ORD-1", "recites"),
        ("Ship it.", "lacks the order ID"),
    ],
)
def test_rules_reject_a_wording_that_adds_or_loses_a_value(tools, text, problem):
    line = Line(kind="request", slots=(Slot(name="order_id", label="order ID", text="ORD-1", form="text"),))
    brief, tool = 'Goal: ship an order | order ID: "ORD-1"', tools["ship_order"]
    assert (
        as_wording("Send ORD-1 out, please.", line, brief, tool, "English") == "Send {order_id} out, please."
    )
    with pytest.raises(Misworded, match=problem):
        as_wording(text, line, brief, tool, "English")


def test_no_part_of_the_written_value_stays_in_a_wording():
    line = Line(kind="tell", slots=(Slot(name="name", label="name", text="Sky Hawk 80", form="text"),))
    with pytest.raises(Misworded, match="adds 80"):
        as_wording("It's the Sky Hawk 80, an 80 mm one.", line, 'name: "Sky Hawk 80"', None, "English")


def test_a_summary_for_consent_may_not_ask_for_more(tools):
    line = line_about("confirm", tools["cancel_order"])
    assert as_wording("You want to cancel it.", line, "Goal: cancel an order", None, "English")
    with pytest.raises(Misworded, match="asks a question"):
        as_wording("I'll cancel it. Which order is it?", line, "Goal: cancel an order", None, "English")


def test_the_writer_gets_a_draft_wherever_it_would_have_to_guess_what_a_value_is_for():
    def brief(name, schema):
        tool = Tool(name="book_kiln", description="Book a kiln.", parameters={"properties": {name: schema}})
        slot = argument_slot(tool, name, "Bo", Speech(Random(0)))
        return brief_of(line_about("request", tool, slot), "book a kiln")

    described = {"type": "string", "description": "Who fires it"}
    assert brief("potter", described).startswith("Goal: book a kiln")
    assert brief("potter", {"type": "string"}) == 'Reword: I want to book a kiln. The potter is "Bo".'
    assert brief("potter_id", described).startswith("Reword: ")


def test_a_question_is_written_from_its_arguments_description_even_beside_an_id():
    properties = {"tour_id": {"description": "The tour."}, "people": {"description": "How many are going."}}
    tool = Tool(name="join_tour", parameters={"type": "object", "properties": properties})
    tour, people = (
        brief_of(line_about("ask", tool, argument_slot(tool, name, 4, Speech(Random(0))).as_question()), "")
        for name in properties
    )
    assert (tour, people) == ("Reword: Can you tell me the tour ID?", "people (How many are going)?")


@pytest.mark.parametrize(
    ("bounds", "is_too_much"), [({"max": 6}, True), ({"min": 2, "max": 6}, False), ({"allowed": (3,)}, False)]
)
def test_only_a_value_over_a_ceiling_is_declined_as_too_much(bounds, is_too_much):
    tool = Tool(name="split", parameters={})
    line = objection(tool, Rule(kind="limit", tool="split", argument="parts", **bounds))
    assert ("more than" in line.slots[0].meaning) == is_too_much


def test_a_question_for_several_things_names_each():
    line = Line(kind="ask", slots=(Slot(name="glaze", label="glaze"), Slot(name="date", label="date")))
    assert as_wording("Which glaze, and what date?", line, "glaze? | date?", None, "English")
    with pytest.raises(Misworded, match="does not ask for the date"):
        as_wording("Which glaze would you like?", line, "glaze? | date?", None, "English")


def test_a_reworded_fact_keeps_what_its_value_is():
    line = Line(kind="detail", slots=(Slot(name="glazes", label="glazes", text="ash", form="text"),))
    assert as_wording("Use the ash glaze.", line, "", None, "English") == "Use the {glazes} glaze."
    with pytest.raises(Misworded, match="does not say which"):
        as_wording("The pot is called ash.", line, "", None, "English")


def test_a_request_points_at_the_thing_on_screen():
    line = Line(kind="request", slots=(Slot(name="kiln_id", label="kiln", meaning="this kiln"),))
    assert as_wording("Fire this kiln.", line, "", None, "English")
    with pytest.raises(Misworded, match="does not point at this kiln"):
        as_wording("Fire some kilns.", line, "", None, "English")


@pytest.mark.parametrize(
    ("description", "risk", "brief"),
    [
        ("Track a kiln.", "read", "Reword: I want to track a kiln."),
        ("Get a kiln.", "read", "Reword: I want to see a kiln."),
        ("Get a kiln.", "write", "Reword: I want to get a kiln."),
        ("Get Kiln Details", "read", "kiln: Get Kiln Details"),
    ],
)
def test_a_technical_tools_short_sentence_is_its_goal(serve, description, risk, brief):
    parameters = {"type": "object", "properties": {"kiln_id": {"type": "string"}}}
    tool = Tool(name="kiln", description=description, risk=risk, parameters=parameters)
    server, said = serve(listing_the_values), LineUses()
    said.add_spoken(line_about("request", tool), "English")
    writer = WriterSettings(model="m", base_url=server.url)
    next(extend_phrasebook(Phrasebook(), said, {"kiln": tool}, writer, None))
    asked = [request for request in server.requests if "response_format" in request]
    assert [request["messages"][-1]["content"] for request in asked] == [brief]


def test_a_name_beyond_ascii_is_no_addition():
    street = Slot(name="street", label="street", text="4 Elm Road", form="text")
    line, brief = Line(kind="answer", slots=(street,)), "It is in Gießen."
    assert as_wording("It is 4 Elm Road, in Gießen.", line, brief, None, "English")
    with pytest.raises(Misworded, match="adds Zürich"):
        as_wording("It is 4 Elm Road, in Zürich.", line, brief, None, "English")


def test_a_wording_does_not_deny_the_value_that_it_gives():
    line = Line(kind="narrow", slots=(Slot(name="finish", label="finish", text="matte", form="option"),))
    assert as_wording("Only the matte ones.", line, "", None, "English") == "Only the {finish} ones."
    with pytest.raises(Misworded, match="may deny"):
        as_wording("I need one that's not matte.", line, "", None, "English")
