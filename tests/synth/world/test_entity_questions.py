"""What a model is asked about an entity that its tools say little of."""

import json

import pytest

from synth.world.building import WorldSources, draft_from
from synth.world.questions.table import ask, subjects_of
from synth.world.world import World
from tests.synth.world.samples import ScriptedWriter, build, call
from toolchat.models.chat import ModelSettings
from toolchat.records import Tool

STRING = {"type": "string"}


def tool(name, risk, **properties):
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return Tool(name=name, risk=risk, parameters=parameters)


@pytest.fixture
def described(serve, tmp_path):
    """Returns the world of some tools, where a question with these words gets this reply."""

    def described(tools, words, reply):
        writer = ScriptedWriter()
        server = serve(
            lambda request: (
                json.dumps(reply) if words in request["messages"][-1]["content"] else writer(request)
            )
        )
        subjects = subjects_of(draft_from(WorldSources(tools, records=40)))
        answers = ask(subjects, ModelSettings(model="scripted", base_url=server.url), None)
        return build(tmp_path / "world", tools, answers={answer.id: answer for answer in answers})

    return described


@pytest.mark.parametrize(
    ("earliest", "latest", "hours"),
    [("6 pm", "10 pm", range(18, 23)), ("10 pm", "6 pm", range(8, 21)), ("soon", "6 pm", range(8, 21))],
)
def test_things_happen_in_the_hours_that_a_model_gives_if_those_make_sense(
    described, earliest, latest, hours
):
    tools = [
        tool("create_recital", "write", start_time=STRING | {"format": "time"}),
        tool("list_recitals", "read"),
    ]
    world = described(tools, "peak hours", {"earliest": earliest, "latest": latest})
    found = {int(recital["start_time"][:2]) for recital in world.records["recital"]}
    assert found <= {*hours} and len(found) > len(hours) / 2


def test_a_part_of_another_record_gets_facts_in_place_of_a_name(described):
    tools = [
        tool("get_kiln", "read", kiln_id=STRING),
        tool("get_kiln_warranty", "read", kiln_id=STRING),
    ]
    offered = ("insurer", "warranty_description", "id_of_owner")
    spec = described(tools, "Name up to", [{"name": name, "type": "string"} for name in offered])
    world = World(spec)
    kiln = spec.records["kiln"][0]
    kiln_id = next(iter(spec.records["kiln_warranty"]))["kiln_id"]
    warranty = world.call(world.start(), call("get_kiln_warranty", kiln_id=kiln_id)).value
    assert warranty.keys() & {"name", *offered} == {"insurer"}
    assert "name" in kiln
