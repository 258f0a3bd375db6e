import pytest

import toolhone
from loops.evolution.probing import Trial
from toolchat.records import Reply


@pytest.fixture(scope="session")
def dialogues(drafts):
    return {draft.dialogue.id: draft.dialogue for draft in drafts}


@pytest.fixture(scope="session")
def trial():
    def trial(case, state, message=None, learner="student", faults=(), confidence=None):
        reply = Reply(
            id="r", case_id=case.id, message=message or case.reference, source="student", author="m"
        )
        return Trial(learner, case, reply, faults, state, confidence)

    return trial


@pytest.fixture(scope="session")
def run_lightly(examples, tiny):
    """The smoke example with a tiny reward network and no bank, for tests that are about neither."""

    def run(out, *overrides, config=examples / "smoke.yaml"):
        light = [f"reward.backbone={tiny['encoder']}", "reward.engine=torch", "experience=null"]
        return toolhone.run(config, out, [*light, *overrides])

    return run
