from random import Random

import pytest

from synth.sampling_weights import SamplingWeights
from synth.seeds.examples import SeedExamples
from synth.task import PlannedCall, Task, UserRequest
from synth.tasks import calls
from synth.tasks.arguments import SamplingError
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.walking import Walk


@pytest.fixture(scope="session")
def plan_of():
    """A task of one call, which has succeeded."""

    def make(tool, arguments, withheld=None, **fields):
        step = PlannedCall(tool=tool.name, arguments=arguments, result='{"status": "done"}')
        action, missing = ("ask", (withheld,)) if withheld else ("call", ())
        need = UserRequest(action=action, steps=(step,), offered=(tool.name,), withheld=missing)
        plan = Task(id="p", number=0, round=1, split="train", tools=(tool,), targets=(tool,), needs=(need,))
        return plan.model_copy(update=fields)

    return make


@pytest.fixture(scope="session")
def draft_call():
    """A call that a task could make in a world's first state, or None if this seed leads to none."""

    def draft_call(world, tool, seed):
        catalogue = PlannerCatalogue(world, world.tools, (), SamplingWeights())
        walk = Walk(catalogue, world.start(), 0, SeedExamples(), Random(seed))
        try:
            return calls.draft_call(walk, tool).call
        except SamplingError:
            return None

    return draft_call
