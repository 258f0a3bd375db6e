import pytest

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
