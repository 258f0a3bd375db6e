"""Against a real Ollama: tests/services/ollama pytest tests/loops/student/test_served_student.py"""

import json
import os

import httpx
import pytest

from loops.executors.local import run_locally
from loops.executors.slurm.steps import steps_of
from loops.lifecycle import open_run
from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.tables import DIALOGUES, GRADED_REPLIES, REPLIES

pytestmark = pytest.mark.slow


def tool(name, description, result):
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
        "outputSchema": {"type": "object", "properties": {result: {"type": "integer"}}, "required": [result]},
    }


TOOLS = [
    tool("get_postcode", "Get a city's postcode.", "postcode"),
    tool("get_population", "Get a city's current population.", "population"),
]


@pytest.fixture
def relay(needs, serve):
    """Passes each request on to Ollama as it is, and keeps the replies beside the requests."""
    url = needs(os.environ.get("TOOLHONE_TEST_OLLAMA"), "run this under tests/services/ollama")

    def forward(request):
        response = httpx.post(f"{url}/chat/completions", json=request, timeout=300, trust_env=False)
        server.exchanges.append((request, response.json()))
        return response.status_code, response.content

    server = serve(forward)
    server.exchanges = []
    return server


def run_until_graded(config, folder):
    with folder.locked():
        for step in steps_of(open_run(config, folder), folder):
            run_locally(step.stage, step.round)
            if step.name == "01-grade":
                return step.round
    raise LookupError("01-grade")


def test_a_student_on_a_real_server_calls_natively_and_answers_from_results(relay, save, tmp_path):
    student = {"model": "granite", "base_url": relay.url, "max_tokens": 96, "concurrency": 1, "timeout": 300}
    settings = {
        "tools": [str(save("tools.json", TOOLS))],
        "split": "conversations",
        "rounds": 1,
        "workers": 1,
        "dialogues": 3,
        "held_out": {"validation_dialogues": 2, "test_dialogues": 2},
        "plan": {"offer": "fixed", "actions": {"call": 1}, "twins": False}
        | dict.fromkeys(("follow_ups", "parallel", "nested", "no_matches", "errors"), 0),
        "perturb": {"share": 0},
        "grading": {"entailment_model": None},
        "writer": None,
        "student": student | {"exam_share": 0},
    }
    round = run_until_graded(load_config(save("toolhone.yaml", settings)), RunFolder(tmp_path / "run"))

    asked = [(request, reply) for request, reply in relay.exchanges if request["max_tokens"] == 96]
    for request, _ in asked:
        assert {row["function"]["name"] for row in request["tools"]} >= {"get_postcode", "get_population"}
        assert not any("get_postcode" in (message["content"] or "") for message in request["messages"])
    assert any(reply["choices"][0]["message"].get("tool_calls") for _, reply in asked)
    histories = [request["messages"] for request, _ in asked if request["messages"][-1]["role"] == "tool"]
    assert all(result["tool_call_id"] == calling["tool_calls"][0]["id"] for *_, calling, result in histories)

    cases = [case for dialogue in round[DIALOGUES] for case in dialogue.cases()]
    replies = {reply.case_id: reply.message for reply in round[REPLIES] if reply.source == "student"}
    assert replies.keys() == {case.id for case in cases}
    graded = [row for row in round[GRADED_REPLIES] if row.reply.source == "student"]
    right = {row.reply.case_id for row in graded if row.grade.correct}
    after_results = [case for case in cases if case.prompt[-1].role == "tool"]
    assert len(after_results) == len(histories) >= 2
    for case in after_results:
        [value] = json.loads(case.prompt[-1].content).values()
        assert str(value) in replies[case.id].content
    assert any(case.id in right for case in after_results)
    assert any(case.id in right for case in cases if case.action == "call")
