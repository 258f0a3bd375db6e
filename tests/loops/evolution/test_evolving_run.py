"""Whole runs in which a student takes part."""

import json

import pytest

from toolchat.formats.openai import tool_row
from toolchat.formats.replies import render_call
from toolchat.records import Call

pytestmark = pytest.mark.slow


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_a_student_and_a_judge_repair_a_logged_label_and_it_seeds_the_next_round(
    serve, run_lightly, save, command, tools, tmp_path
):
    wrong = {
        "role": "assistant",
        "function_call": {"name": "get_order", "arguments": {"order_id": "ORD-777"}},
    }
    log = save("log.jsonl", [[{"role": "user", "content": "Gimme the details of order ORD-123"}, wrong]])

    def student(request):
        is_known = "Gimme" in request["messages"][-1]["content"]
        return render_call(Call(name="get_order", arguments={"order_id": "ORD-123"})) if is_known else "Hmm."

    def judge(request):
        shown = request["messages"][-1]["content"]
        return f"Verdict: {'A' if 'ORD-123' in json.loads(shown)['A'] else 'B'}" if "Gimme" in shown else "?"

    overrides = [
        *(f"seed_dialogues={log}", "split=conversations", "grading.entailment_model=null", "dialogues=20"),
        *("privacy.names_model=null", "plan.gradual=0"),
        f"student={{model: s, base_url: '{serve(student).url}'}}",
        f"judge={{model: j, base_url: '{serve(judge).url}'}}",
    ]
    first, second = run_lightly(tmp_path / "run", *overrides, "experience={tools: 3}").rounds
    assert sum(first.label_checks["label_wrong"].values()) == 1
    assert any("no log-probabilities" in skip for skip in first.skipped)
    assert first.counts["explore"].kept and second.writers["seed"] == 1

    exported = rows(tmp_path / "run/data/dialogues.jsonl")
    [repaired] = [row for row in exported if row["provenance"]["writer"] == "seed"]
    assert "ORD-123" in repaired["messages"][-1]["tool_calls"][0]["function"]["arguments"]
    assert "ORD-777" in repaired["provenance"]["repairs"][0]["old_label"]
    assert repaired["id"] in [row["provenance"]["parent"] for row in exported]
    own = [row for row in rows(tmp_path / "run/data/pairs.jsonl") if "Gimme" in json.dumps(row["prompt"])]
    assert {row["dialogue_id"] for row in own} == {repaired["id"]}

    save(
        "rows.jsonl",
        [{"id": 7, "tools": [tool_row(tools["get_order"])], "prompt": "Gimme ORD-123"}, {"id": 8}],
    )
    assert command("solve", "run", "rows.jsonl", "--out", "out.jsonl")[0] == 0
    solved, unreadable = rows(tmp_path / "out.jsonl")
    assert (solved["id"], solved["agreement"], len(solved["reply"]["tool_calls"])) == (7, 1, 1)
    assert "no `prompt`" in unreadable["error"]


def test_a_round_with_no_failures_is_followed_by_a_fresh_one(run_lightly, tmp_path):
    overrides = ["evolve={probe_pairs: 1, borderline: 0}", "dialogues=12", "plan.gradual=0"]
    first, second = run_lightly(tmp_path, *overrides).rounds
    assert "seeds and expansions: no failure was confirmed" in first.skipped
    assert second.mix["fresh"] == sum(second.mix.values()) > 0


def test_a_real_student_is_trained_and_the_next_round_probes_it(command, run_lightly, tmp_path, monkeypatch):
    # So little training need not earn promotion, and only a promoted student is exported.
    monkeypatch.setattr("loops.student.promotion.ValidationMetrics.is_no_worse_than", lambda *_: True)
    overrides = [
        "student={share: 0.06, exam_share: 0.2, max_tokens: 64, max_prompt_tokens: 900}",
        "plan={nested: 0, follow_ups: 0, gradual: 0, tools_per_dialogue: 2}",  # So that prompts are short.
        "student.train={token_budget: 800, batch_size: 1}",
        "dialogues=24",
        "held_out={validation_dialogues: 2, test_dialogues: 8}",
    ]
    run_lightly(tmp_path / "run", *overrides)
    taught = [
        (tmp_path / f"run/rounds/0{number}/teach/student/model.safetensors").read_bytes() for number in (1, 2)
    ]
    assert taught[0] != taught[1]
    probed = [
        row for row in rows(tmp_path / "run/rounds/02/sample/00000.jsonl") if row["source"] == "student"
    ]
    assert {row["author"] for row in probed} == {"SmolLM2-135M-Instruct@round-1"}
    assert all(row["log_prob"] < 0 for row in probed)
    assert str(tmp_path) not in (tmp_path / "run/summary.json").read_text()
    assert (tmp_path / "run/student/model.safetensors").read_bytes() == taught[1]
    assert "hermes" in (tmp_path / "run/student/README.md").read_text()

    status, shown, _ = command("robustness", "run")
    assert (status, "Student, untrained" in shown, "Reward model" in shown) == (0, True, True)
