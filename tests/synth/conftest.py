import pytest

from synth.task import PlannedCall, Task, UserRequest


@pytest.fixture(scope="session")
def plan_of():
    def make(tool, arguments, withheld=None, **fields):
        step = PlannedCall(tool=tool.name, arguments=arguments)
        action, missing = ("ask", (withheld,)) if withheld else ("call", ())
        need = UserRequest(action=action, steps=(step,), offered=(tool.name,), withheld=missing)
        plan = Task(id="p", number=0, round=1, split="train", tools=(tool,), targets=(tool,), needs=(need,))
        return plan.model_copy(update=fields)

    return make
