import json
import pickle
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


def test_the_example_pipeline_makes_the_same_dialogues_as_the_loop(index, examples, tmp_path):
    from synth.drafts import Draft
    from synth.sampling_weights import SamplingWeights
    from synth.settings import PlanSettings
    from synth.tasks.planning import Planner
    from synth.verification.tiers import Verifier
    from synth.writers.writing import WriterContext, write_dialogues
    from toolchat.formats.openai import dialogue_row

    index.save(tmp_path)
    command = [sys.executable, "-P", examples / "pipeline.py", ".", "out.jsonl"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=300)
    planner = Planner(index, {"train": list(index.tools)}, "train", PlanSettings(), SamplingWeights())
    drafts = write_dialogues([planner.plan(0, 1, number) for number in range(20)], WriterContext("Be brief."))
    expected = [
        json.dumps(dialogue_row(each))
        for each in Verifier().verify([each for each in drafts if isinstance(each, Draft)])
    ]
    assert (tmp_path / "out.jsonl").read_text().splitlines() == expected


def test_importing_the_steps_leaves_out_distilabels_hook_which_would_print_keys():
    code = "import sys, synth.steps; assert sys.excepthook is sys.__excepthook__"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_our_client_serves_a_distilabel_task_and_keeps_its_calls(serve, tools):
    from synth.llm import ToolhoneLLM
    from toolchat.formats.openai import tool_row
    from toolchat.models.chat import ModelSettings

    from distilabel.steps.tasks import TextGeneration  # isort: skip

    def script(request):
        if request["messages"][-1]["content"] == "Fail.":
            return 400, {}
        function = {"name": "get_order", "arguments": '{"order_id": "ORD-1"}'}
        return 200, {"choices": [{"message": {"tool_calls": [{"function": function}]}}]}

    server = serve(script)
    options = {"tools": [tool_row(tools["get_order"])], "seed": 7}
    llm = ToolhoneLLM(settings=ModelSettings(model="m", base_url=server.url), generation_kwargs=options)
    task = TextGeneration(llm=llm)
    task.load()
    called, failed = next(task.process([{"instruction": "Get ORD-1."}, {"instruction": "Fail."}]))
    assert '{"name": "get_order", "arguments": {"order_id": "ORD-1"}}' in called["generation"]
    assert failed["generation"] is None
    assert (server.requests[-1]["seed"], server.requests[-1]["tools"]) == (7, options["tools"])
    task.unload()
    assert pickle.loads(pickle.dumps(llm)).settings == llm.settings


def test_a_reject_passes_through_the_steps_and_a_repeat_is_dropped(plans):
    from synth.steps import VerifyDialogues, WriteDialogues
    from toolchat.records import Dialogue, Reject

    plan = {"plan": plans[0].model_dump_json(), "reject": ""}
    unplanned = {"plan": "", "reject": Reject(id="1", reason="no_tool").model_dump_json()}
    kept, passed, repeated = next(
        VerifyDialogues().process(next(WriteDialogues().process([plan, unplanned, plan])))
    )
    assert Dialogue.model_validate_json(kept["dialogue"]).provenance.plan == plans[0].id
    assert passed == unplanned | {"draft": "", "dialogue": ""}
    assert Reject.model_validate_json(repeated["reject"]).reason == "failed_unique"


def test_the_planning_step_refuses_an_unknown_perturbation():
    from synth.settings import PerturbSettings
    from synth.steps import PlanDialogues

    with pytest.raises(ValueError, match="should name only name_noise"):
        PlanDialogues(index="unread", stop=1, perturb=PerturbSettings(kinds={"typo": 1}))
