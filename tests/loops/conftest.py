import shutil

import pytest

import toolhone
from loops.evolution.probing import ProbeResult
from loops.review.annotation_tasks import ReviewerResponse, choice_meanings
from loops.review.cases import HardCase
from reward.pairs.candidates import pair_id
from synth.drafts import with_messages
from toolchat.records import Dialogue, Message, Provenance, Reply, Turn


@pytest.fixture(scope="session")
def dialogues(drafts):
    return {draft.dialogue.id: draft.dialogue for draft in drafts}


@pytest.fixture(scope="session")
def make_probe():
    def make_probe(case, state, message=None, learner="student", faults=(), confidence=None):
        reply = Reply(
            id="r", case_id=case.id, message=message or case.reference, source="student", author="m"
        )
        return ProbeResult(learner, case, reply, faults, state, confidence)

    return make_probe


@pytest.fixture
def labelled(tools):
    def labelled(label, writer="some-model", request="Get the details of order ORD-123."):
        messages = [
            Message(role="user", content=request),
            label,
            Message(role="tool", content='{"status": "shipped"}', answers=0),
            Message(role="assistant", content="It has shipped."),
        ]
        dialogue = Dialogue(
            id="",
            split="train",
            tools=(tools["get_order"].as_offered(),),
            messages=(),
            turns=tuple(Turn(action=action, wanted=label.calls) for action in ("call", "answer")),
            provenance=Provenance(round=1, origin="fresh", writer=writer),
        )
        return with_messages(dialogue, messages)

    return labelled


@pytest.fixture
def hard(labelled):
    def hard(label, rival, *, request="Get the details of order ORD-123.", **fields):
        dialogue = labelled(label, request=request)
        case = dialogue.cases()[0]
        reply = Reply(id="r", case_id=case.id, message=rival, source="student", author="m")
        usual = {"round": 1, "reasons": ["label_unsure"], "dialogue": dialogue, "turn": 0, "rival": reply}
        return HardCase(id=pair_id(case, rival), **usual | fields)

    return hard


@pytest.fixture(scope="session")
def says():
    """The response that finds the label (`first`), its rival (`second`), `both` or `neither` right."""

    def says(case_id, right, reviewer="one", **fields):
        choice = next((choice for choice, meant in choice_meanings(case_id).items() if meant == right), None)
        return ReviewerResponse(reviewer=reviewer, choice=choice, **fields)

    return says


@pytest.fixture(scope="session")
def first_round(run_lightly, tmp_path_factory):
    out = tmp_path_factory.mktemp("first_round") / "run"
    run_lightly(out, "rounds=1")
    return out


@pytest.fixture
def reviewable(first_round, tmp_path):
    """A run of one round, whose cases nobody has answered."""
    return shutil.copytree(first_round, tmp_path / "run")


@pytest.fixture(scope="session")
def run_lightly(examples, tiny):
    """The smoke example with a tiny reward network, no few-shot index and no episodes."""

    def run(out, *overrides, config=examples / "smoke.yaml"):
        light = [f"reward.backbone={tiny['encoder']}", "reward.engine=torch", "experience=null"]
        light += ["evolve.probe_tasks=0"]
        return toolhone.run(config, out, [*light, *overrides])

    return run
