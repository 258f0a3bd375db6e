from random import Random

import pytest

from retrieval.catalogue.overlay import Overlay
from reward.faults.table import inject_faults
from reward.grading.rules import grade
from synth.drafts import Draft
from synth.sampling_weights import SamplingWeights
from synth.seeds.adoption import TranscriptImporter
from synth.seeds.examples import collect_seed_examples
from synth.settings import PerturbSettings, WriterSettings
from synth.tasks.seed_twins import make_seed_twins
from synth.verification.tiers import Verifier
from synth.wording.negatives import Negatives
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.records import Call, Message, Tool, Transcript

STRING = {"type": "string"}
WEATHER = Tool(
    name="get_weather",
    description="Get the weather.",
    risk="read",
    parameters={"type": "object", "properties": {"city": STRING, "units": STRING}, "required": ["city"]},
)
WIPE = Tool(name="wipe_disk", risk="destructive", parameters={"type": "object", "properties": {}})


def calling(name="get_weather", **arguments):
    return Message(role="assistant", calls=(Call(name=name, arguments=arguments),))


def chat(*lines, tools=(WEATHER, WIPE)):
    """A line is a message, or text that starts with U, A or T for its speaker."""
    roles = {"U": "user", "A": "assistant", "T": "tool"}
    messages = [
        line if isinstance(line, Message) else Message(role=roles[line[0]], content=line[2:])
        for line in lines
    ]
    return Transcript(tools=tools, messages=messages)


def adopt(transcript, catalogue=(), trained=()):
    return TranscriptImporter(catalogue, trained, "Be brief.").to_dialogue(transcript, "line 1")


LONG = chat(
    *("U Rain?", "A Where?", "U Oslo.", calling(city="Oslo", units="metric"), "T dry", "A It is dry."),
    *("U Order a pizza.", "A I can't do that.", "U Wipe it.", "A Sure?", "U Yes.", calling("wipe_disk")),
    *("T done", "A Done.", "U Thanks.", "A Any time."),
)


def test_each_turns_action_is_inferred():
    dialogue = adopt(LONG)
    assert (
        " ".join(turn.action for turn in dialogue.turns)
        == "ask call answer refuse confirm call answer answer"
    )
    assert (dialogue.turns[0].withheld, dialogue.messages[0].content) == ("city", "Be brief.")


def test_a_seeds_cases_get_wrong_replies_that_are_really_wrong():
    for case in adopt(LONG).cases():
        injected = [wrong for seed in range(5) for wrong in inject_faults(case, Negatives(), seed)]
        assert injected or case.prompt[-1].role == "tool", "a report with no figure may have nothing to spoil"
        assert grade(case, case.reference).correct
        assert all(fault.name in grade(case, reply).faults for fault, reply in injected)
        assert "dropped_argument" not in {fault.name for fault, _ in injected}, (
            "nobody asked for metric units"
        )


def test_a_turn_whose_action_is_unclear_stays_as_context():
    dialogue = adopt(chat("U Rain in Oslo?", "A Shall I look?", "U Yes.", calling(city="Oslo")))
    assert ([case.action for case in dialogue.cases()], dialogue.messages[2].weight) == (["call"], 0)


@pytest.mark.parametrize(
    ("transcript", "reason"),
    [
        (chat("U Rain?", calling(city=7)), "bad_call"),
        (chat("U Rain?", calling("absent")), "bad_call"),
        (chat("U Hi", "A Hello.", tools=()), "no_tools"),
        (chat("U Hi"), "no_clear_turn"),
    ],
)
def test_an_unfit_seed_is_rejected_with_its_place(transcript, reason):
    assert (adopt(transcript).reason, adopt(transcript).id) == (reason, "line 1")


def test_a_held_out_tool_is_neither_called_nor_offered():
    split = {"catalogue": [WEATHER, WIPE], "trained": [WEATHER.name]}
    assert adopt(LONG, **split).reason == "held_out_tool"
    assert adopt(chat("U Oslo?", calling(city="Oslo")), **split).tools == (WEATHER,)


def test_a_seed_follows_the_overlay():
    edit = {"name": "forecast", "parameters": {"city": {"name": "place"}, "units": {"hide": True}}}
    [(ours, _)] = Overlay.model_validate({"tools": {"get_weather": edit}}).apply([WEATHER])
    dialogue = adopt(chat("U Oslo?", calling(city="Oslo", units="metric")), [ours], ["forecast"])
    assert dialogue.turns[0].wanted == (Call(name="forecast", arguments={"place": "Oslo"}),)
    assert dialogue.tools[0] == ours.as_offered()


@pytest.fixture(scope="module")
def loans():
    requests = {
        "Tromsø": "Hey, could you kindly check if Tromsø is soggy?",
        "Bergen": "I fly at 9. Is Bergen wet?",
        "Ålesund": "Is it raining at home?",
    }
    return collect_seed_examples(
        [adopt(chat(f"U {text}", calling(city=city))) for city, text in requests.items()], 1
    )


def test_only_stated_values_and_requests_that_cannot_go_stale_are_lent(loans):
    assert loans.values == {"city": ["Tromsø", "Bergen"]}
    assert "Is it raining at home?" in loans.requests
    requests = {loans.sample_request(WEATHER, {"city": "Rome"}, Random(seed)) for seed in range(9)}
    assert requests == {"Hey, could you kindly check if Rome is soggy?"}
    assert loans.sample_request(WEATHER, {"city": "Rome", "units": "metric"}, Random(0)) is None


def test_other_tools_borrow_values(loans, index_of, planner_for):
    moving = Tool(
        name="create_office", description="Open an office.", risk="write", parameters=WEATHER.parameters
    )
    index = index_of([moving, WEATHER.model_copy(update={"risk": "read"})])
    steering, unperturbed = SamplingWeights(tools={moving.name: 1e9}), PerturbSettings(share=0)
    planner = planner_for(index, steering, loans=loans, perturb=unperturbed, actions={"call": 1})
    [draft] = write_dialogues([planner.plan(0, 1, 0)], WriterContext(seeds=loans))
    assert draft.dialogue.turns[0].wanted[0].arguments["city"] in ("Tromsø", "Bergen")


def test_a_model_is_shown_the_seeds_wording_and_may_not_copy_their_values(loans, serve, plan_of):
    server = serve(lambda _: '{"1 user": "Is Rome as soggy as Bergen?", "2 assistant": "Done."}')
    writer = WriterSettings(model="m", base_url=server.url, answers=False)
    drafts = write_dialogues([plan_of(WEATHER, {"city": "Rome"})], WriterContext(writer=writer, seeds=loans))
    assert sum(request in server.requests[0]["messages"][-1]["content"] for request in loans.requests) == 2
    assert Verifier().verify(drafts)[0].reason == "failed_nothing_invented"


def test_a_seeds_twins_call_among_look_alikes_and_refuse_without_the_tool(index, tools):
    transcript = chat(
        "U Where is ORD-12345?", calling("get_order", order_id="ORD-12345"), tools=(tools["get_order"],)
    )
    seed = TranscriptImporter([], [], "").to_dialogue(transcript, "here")
    calls, refuses = twins = list(make_seed_twins([seed], index, 4, 0))
    assert [[turn.action for turn in twin.turns] for twin in twins] == [["call"], ["refuse"]]
    assert (len(calls.tools), calls.messages) == (4, seed.messages)
    assert "get_order" not in [tool.name for tool in refuses.tools]
    assert (
        Verifier().verify([Draft(dialogue=variant) for variant in (seed, *twins)])[1].provenance.twin_of
        == seed.id
    )
