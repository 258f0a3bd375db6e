import pytest

from reward.grading.faults import inject_faults
from reward.grading.rules import grade
from reward.pairs.selection import PairSettings, build_pairs
from synth.phrasing.assistant import AssistantLines
from toolchat.records import GradedReply, Pair, Reply


@pytest.fixture(scope="session")
def graded(cases):
    return [
        GradedReply(
            reply=Reply(
                id=case.id + fault.name, case_id=case.id, message=wrong, source="injected", author=fault.name
            ),
            grade=grade(case, wrong),
        )
        for case in cases
        for fault, wrong in inject_faults(case, AssistantLines(), 0)
    ]


@pytest.fixture(scope="session")
def pairs(cases, graded):
    return [each for each in build_pairs(cases, graded, PairSettings(), 0) if isinstance(each, Pair)]
