"""The default network: a real sentence embedder, before any training."""

import json

import pytest

from reward.features.context import Context
from reward.model.scorer import RewardModel
from toolchat.errors import InputError
from toolchat.records import Tool


def tool(name, description, *required):
    properties = {argument: {"type": "string"} for argument in required}
    return Tool(
        name=name, description=description, parameters={"properties": properties, "required": [*required]}
    )


PLANTS = tool("search_plants", "Search the nursery's plants.", "kind")
PRINTER = tool("restart_printer", "Restart an office printer.", "floor")


@pytest.fixture(scope="module")
def model(embedder):
    return RewardModel.from_backbone(embedder, 512)


@pytest.fixture
def network(model, talk):
    def network(tools, *turns):
        *prompt, reply = talk(*turns)
        return model.score([(Context(tools, prompt), [reply])])[0][0].network

    return network


def test_a_value_in_other_words_is_nearer_than_a_made_up_one(network):
    meant, made_up = (
        network([PLANTS], "Do you have something prickly for the desert?", ("search_plants", {"kind": kind}))
        for kind in ("cactus", "water lily")
    )
    assert meant > made_up


def test_a_question_beats_a_refusal_only_where_a_tool_suits(network):
    def lead_of_the_question(offered):
        question, refusal = (
            network([offered], "I'd love some flowers for my garden.", reply)
            for reply in ("What kind would you like?", "Sorry, I can't help with that.")
        )
        return question - refusal

    assert lead_of_the_question(PLANTS) > 0 > lead_of_the_question(PRINTER)


def test_it_abstains_in_a_script_that_it_may_not_know(network):
    assert network([PLANTS], "サボテンはありますか", ("search_plants", {"kind": "サボテン"})) == 0


def test_any_length_gets_a_score(network):
    assert (
        abs(network([PLANTS], "Well. " * 9000 + "Find ferns.", ("search_plants", {"kind": "fern " * 9000})))
        < 9
    )


def test_a_score_depends_on_neither_its_company_nor_a_reload(model, talk, tmp_path):
    groups = [
        (Context([PLANTS, PRINTER], messages[:1]), messages[1:])
        for messages in (talk("Ferns?", ("search_plants", {"kind": "fern"})), talk("Help me. " * 50, "How?"))
    ]
    model.save(tmp_path)
    together = [score.score for [score] in RewardModel.load(tmp_path).score(groups)]
    assert together == pytest.approx([model.score([group])[0][0].score for group in groups], abs=1e-4)

    manifest = json.loads((tmp_path / "toolhone.json").read_text())
    (tmp_path / "toolhone.json").write_text(json.dumps(manifest | {"comparisons": {"from_the_future": 1}}))
    with pytest.raises(InputError, match="from_the_future"):
        RewardModel.load(tmp_path)
