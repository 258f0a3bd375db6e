import json
import random
import shutil
import sys
import time

import pytest

import toolhone
from loops.run.folder import RunFolder
from loops.run.tables import DIALOGUES, DRAFTS
from tests.scripted import copy_the_drafts

pytestmark = pytest.mark.slow
PRODUCTS = [
    "data/dialogues.jsonl",
    "data/pairs.jsonl",
    "data/test_pairs.jsonl",
    "review/queue.jsonl",
    "ledger.txt",
]
WORDING_ONLY = ("writer.values=false", "system_prompt=''")
"""The writer is then asked nothing about the world or the policy."""


def rows(*paths):
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def marker_times(run):
    return {path.relative_to(run): path.stat().st_mtime_ns for path in run.rglob("*.done")}


@pytest.fixture
def copy(smoke_run, tmp_path):
    return shutil.copytree(smoke_run, tmp_path / "copy")


def test_counts_add_up_and_match_the_files(smoke_run):
    summary = json.loads((smoke_run / "summary.json").read_text())
    assert (summary["format_version"], summary["next_stage"], len(summary["rounds"])) == (2, None, 2)
    assert summary["rounds"][1]["counts"].pop("review")["read"] == 0
    for record in summary["rounds"]:
        assert (
            " ".join(record["counts"]) == "plan write verify sample grade pair train evaluate evolve explore"
        )
        assert record["counts"].pop("explore")["read"] == 0
        for stage, counts in record["counts"].items():
            folder = smoke_run / f"rounds/{record['round']:02}" / stage
            assert counts["read"] == counts["kept"] + counts["rejected"]
            assert len(rows(folder / "00000.jsonl")) == counts["kept"] > 0
            assert len(rows(folder / "00000.rejects.jsonl")) == counts["rejected"]
        assert sum(record["mix"].values()) == record["counts"]["verify"]["kept"]
        assert {"reward_model", "length", "schema_only"} <= set(record["metrics"])
    for name, stage in (("dialogues", "verify"), ("pairs", "pair")):
        made = {row["id"] for row in rows(*smoke_run.glob(f"rounds/*/{stage}/00000.jsonl"))}
        assert sorted(row["id"] for row in rows(smoke_run / "data" / f"{name}.jsonl")) == sorted(made)


def test_held_out_tools_are_nowhere_in_the_training_data(smoke_run):
    splits = toolhone.status(smoke_run).tools
    training = "".join((smoke_run / name).read_text() for name in PRODUCTS if "test" not in name)
    assert not [name for name in splits["test"] + splits["validation"] if f'"{name}"' in training]
    noisy = {each.id for each in RunFolder(smoke_run).table(0, DIALOGUES) if each.tools[0].disguises}
    chosen = [
        row["chosen"][0]
        for row in rows(smoke_run / "data/test_pairs.jsonl")
        if row["dialogue_id"] not in noisy
    ]
    called = {call["function"]["name"] for message in chosen for call in message.get("tool_calls", [])}
    assert called
    assert called <= set(splits["test"])


def test_a_round_says_what_it_skipped_and_leaves_a_ledger_and_examples(smoke_run):
    skipped = " ".join(toolhone.status(smoke_run).rounds[0].skipped)
    assert all(each in skipped for each in ("probing the student", "the judge's label check"))
    assert "Reward model, by fault" in (smoke_run / "ledger.txt").read_text()
    banked = next(row["call"] for row in rows(smoke_run / "experience/examples.jsonl") if not row["words"])
    tools = {row["function"]["name"]: row["toolhone"] for row in rows(smoke_run / "data/tools.jsonl")}
    assert banked["arguments"] in tools[banked["name"]]["examples"]


def test_a_run_stops_on_a_plateau(copy, examples):
    overrides = ["rounds=3", "stop={patience: 1, min_gain: 1}"]
    for _ in range(2):
        summary = toolhone.run(examples / "smoke.yaml", copy, overrides)
        assert (summary.has_plateaued, summary.next_stage, len(summary.rounds)) == (True, None, 2)
    assert not (copy / "rounds/03").exists()


def test_a_hard_case_with_a_certain_label_is_queued_and_kept(smoke_run):
    queue = rows(smoke_run / "review/queue.jsonl")
    disputed = {case["id"] for case in queue if "model_disagrees" in case["filters"]["reason"]}
    assert disputed
    assert disputed <= {row["id"] for row in rows(smoke_run / "data/pairs.jsonl")}


def test_the_exports_load_in_datasets(smoke_run, tmp_path):
    from datasets import Dataset

    pairs = Dataset.from_json(str(smoke_run / "data/pairs.jsonl"), cache_dir=str(tmp_path))
    assert list(pairs["id"]) == [row["id"] for row in rows(smoke_run / "data/pairs.jsonl")]


def test_a_finished_run_does_nothing_even_when_moved_or_asked_for_fewer_rounds(copy):
    before = marker_times(copy)
    assert len(toolhone.run(copy / "config.yaml", copy, ["rounds=1"]).rounds) == 2
    assert marker_times(copy) == before


def test_raising_rounds_continues(reviewable, run_lightly):
    before, pairs = marker_times(reviewable), (reviewable / "data/pairs.jsonl").read_bytes()
    (reviewable / "data/dialogues.jsonl").write_text("mine")
    summary = run_lightly(reviewable, "rounds=2")
    assert [path.read_text() for path in reviewable.glob("edited/*/*/*")] == ["mine"]
    assert before.items() < marker_times(reviewable).items()
    assert (reviewable / "data/pairs.jsonl").read_bytes().startswith(pairs + b"{")
    best = max(summary.rounds, key=lambda record: (record.metrics.validation.accuracy, record.round)).round
    weights = (reviewable / f"rounds/{best:02}/train/model/model.safetensors").read_bytes()
    assert (reviewable / "model/model.safetensors").read_bytes() == weights


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed=1", "seed is 1, but finished data was made with 0"),
        ("reward.epochs=2", "reward.epochs is 2"),
        ("writer.share=0", "writer has been turned on"),
    ],
)
def test_a_changed_setting_is_refused_by_name(smoke_run, examples, override, message):
    with pytest.raises(toolhone.InputError, match=message):
        toolhone.run(examples / "smoke.yaml", smoke_run, [override])


def test_an_edited_catalogue_is_refused(smoke_run, examples, tmp_path):
    (tmp_path / "c.yaml").write_text((examples / "catalogue.yaml").read_text().replace("Ship an", "Send an"))
    with pytest.raises(toolhone.InputError, match="catalogue that differs"):
        toolhone.run(examples / "smoke.yaml", smoke_run, [f"tools={tmp_path / 'c.yaml'}"])


def test_two_runs_cannot_write_one_folder(copy, examples):
    with RunFolder(copy).locked(), pytest.raises(toolhone.InputError, match="another run"):
        assert RunFolder(copy).is_running()
        toolhone.run(examples / "smoke.yaml", copy)
    assert not RunFolder(copy).is_running()


def test_a_writer_that_ruins_every_row_ends_the_run_with_true_counts(serve, examples, tmp_path):
    writer = f"writer={{model: m, base_url: '{serve(lambda _: '').url}'}}"
    with pytest.raises(toolhone.WorkError, match="No validation pairs"):
        toolhone.run(
            examples / "smoke.yaml",
            tmp_path,
            [writer, "plan={actions: {call: 1}, nested: 0}", "perturb.share=0"],
        )
    counts = toolhone.status(tmp_path).setup.counts["write"]
    assert (counts.read, counts.kept, counts.rejected) == (20, 0, 20)


def test_real_models_write_and_reply_on_a_small_list_of_functions(tools, run_lightly, tmp_path):
    from toolchat.formats.openai import tool_row

    (tmp_path / "tools.json").write_text(json.dumps([tool_row(tool) for tool in list(tools.values())[18:22]]))
    overrides = [
        *(f"tools={tmp_path / 'tools.json'}", "split=conversations", "rounds=1", "dialogues=16"),
        "held_out={validation_dialogues: 2, test_dialogues: 2}",
        "plan={nested: 0, follow_ups: 0, gradual: 0}",  # So small a writer spoils most longer dialogues.
        *(
            "writer={model: HuggingFaceTB/SmolLM2-360M-Instruct, whole: true, share: 0.25, temperature: 0}",
            "student={share: 0.3, exam_share: 0.01, max_tokens: 64, max_prompt_tokens: 900}",
        ),
        *WORDING_ONLY,
    ]
    run_lightly(tmp_path / "run", *overrides)
    writers = {draft.dialogue.provenance.writer for draft in RunFolder(tmp_path / "run").table(1, DRAFTS)}
    assert writers == {"phrasing", "HuggingFaceTB/SmolLM2-360M-Instruct"}
    assert "student" in {row["source"] for row in rows(tmp_path / "run/data/pairs.jsonl")}


def test_seeds_and_an_overlay_shape_a_run_that_resumes_without_its_server(
    run_lightly, examples, save, tmp_path
):
    server = shutil.copy(
        examples.parent / "tests/retrieval/catalogue/paged_server.py", tmp_path / "server.py"
    )
    save(
        "overlay.yaml",
        "tools: {step_0: {name: read_file, description: Read a file., parameters: {path: {name: file}}}}",
    )
    calls = [
        {"role": "assistant", "function_call": {"name": "step.0", "arguments": {"path": f"f{n}.txt"}}}
        for n in range(3)
    ]
    save(
        "log.jsonl", [[{"role": "user", "content": f"Gimme f{n}.txt"}, call] for n, call in enumerate(calls)]
    )
    sources = (
        f'tools: "mcp:{sys.executable} server.py stdio"\noverlay: overlay.yaml\nseed_dialogues: log.jsonl'
    )
    config = save("c.yaml", (examples / "smoke.yaml").read_text().replace("tools: [catalogue.yaml]", sources))
    overrides = [
        "split=conversations",
        "seeds={per_round: 2, lend: 1}",
        "privacy.names_model=null",
        "evolve.mix={seeds: 0, borderline: 0}",
    ]
    run_lightly(tmp_path / "run", *overrides, "rounds=1", config=config)
    server.write_text("raise SystemExit(1)")
    summary = run_lightly(tmp_path / "run", *overrides, config=config)

    assert [record.writers["seed"] for record in summary.rounds] == [2, 1]
    assert rows(tmp_path / "run/data/tools.jsonl")[0]["toolhone"]["wire"] == {"file": "argument:path"}
    seeds = [
        row for row in rows(tmp_path / "run/data/dialogues.jsonl") if row["provenance"]["writer"] == "seed"
    ]
    assert {row["messages"][-1]["tool_calls"][0]["function"]["name"] for row in seeds} == {"read_file"}
    assert "Gimme" not in (tmp_path / "run/data/test_pairs.jsonl").read_text()
    save("log.jsonl", [])
    with pytest.raises(toolhone.InputError, match="seed_dialogues names a set of dialogues that differs"):
        run_lightly(tmp_path / "run", *overrides, config=config)


@pytest.mark.usefixtures("credulous_reader")
def test_a_fifth_of_faulty_replies_costs_no_row(serve, run_lightly, tmp_path):
    rng, faults = random.Random(0), [(429, {}), (500, {}), (200, b'{"choices": [{"mess'), "late"]

    def script(request):
        fault = rng.choice(faults) if request["max_tokens"] > 1 and rng.random() < 0.2 else None
        time.sleep(1.5 if fault == "late" else 0)
        return fault or copy_the_drafts(request)

    writer = f"writer={{model: m, base_url: '{serve(script).url}', timeout: 1, retries: 2, answers: false}}"
    [record] = run_lightly(
        tmp_path, writer, "writer.values=false", "rounds=1", "dialogues=60", "evolve.probe_pairs=9"
    ).rounds
    stages = ("plan", "write", "verify")
    rejects = rows(*(tmp_path / f"rounds/01/{stage}/00000.rejects.jsonl" for stage in stages))
    assert len(rejects) + len(rows(tmp_path / "data/dialogues.jsonl")) == 60
    assert all(reject["reason"] and reject["detail"] for reject in rejects)
    assert "writer_failed" not in record.counts["write"].reasons


@pytest.mark.usefixtures("credulous_reader")
def test_a_run_stops_at_its_budget_and_resumes_with_a_larger_one(serve, run_lightly, tmp_path):
    server = serve(copy_the_drafts)
    overrides = [
        f"writer={{model: m, base_url: '{server.url}', concurrency: 2, answers: false}}",
        "rounds=1",
        "held_out={validation_dialogues: 4, test_dialogues: 4}",
        *WORDING_ONLY,
    ]
    for _ in range(2):
        with pytest.raises(toolhone.WorkError, match=r"budget\.tokens"):
            run_lightly(tmp_path, *overrides, "budget.tokens=10000")
        stopped = toolhone.status(tmp_path)
        assert stopped.next_stage == "round 1, write"
        assert 10_000 <= stopped.usage["m"].tokens < 13_000
        assert rows(tmp_path / "data/test_pairs.jsonl")
    summary = run_lightly(tmp_path, *overrides, "budget.tokens=100000")
    paid = [json.dumps(request) for request in server.requests if request["max_tokens"] > 1]
    assert summary.usage["m"].requests == len(paid) == len(set(paid))


def test_a_distilabel_llm_can_be_the_writer(run_lightly, tmp_path):
    llm = {
        "llm": "TransformersLLM",
        "init": {"model": "HuggingFaceTB/SmolLM2-360M-Instruct", "torch_dtype": "float32"},
        "generate": {"max_new_tokens": 64, "do_sample": False, "repetition_penalty": 1.0},
    }
    writer = {"model": "through-distilabel", "share": 0.05, "distilabel": llm}
    summary = run_lightly(tmp_path, f"writer={json.dumps(writer)}", "rounds=1", *WORDING_ONLY)
    used, unusable = (
        summary.usage["through-distilabel"],
        rows(tmp_path / "rounds/01/write/00000.rejects.jsonl"),
    )
    assert used.requests == 2 and used.output_tokens
    assert len(unusable) == 2 and all(reject["detail"] for reject in unusable), (
        "its few tokens are no dialogue"
    )
    with pytest.raises(toolhone.InputError, match="NoSuchLLM is not a distilabel LLM"):
        run_lightly(tmp_path / "other", "writer.distilabel.llm=NoSuchLLM")


@pytest.mark.usefixtures("credulous_reader")
def test_a_preview_shows_dialogues_and_estimates_what_the_run_takes(
    command, serve, examples, run_lightly, tmp_path
):
    writer = f"writer={{model: m, base_url: '{serve(copy_the_drafts).url}', price: {{input: 1, output: 2}}}}"
    overrides = [writer, "writer.values=false", "rounds=1"]
    preview = toolhone.preview(examples / "smoke.yaml", overrides, count=20)
    used = run_lightly(tmp_path / "run", *overrides).usage["m"]
    assert preview.estimate["m"].cost == pytest.approx(used.cost, rel=0.3)
    assert {"the world", "writing", "the reward model"} <= {
        step.step for step in preview.steps if step.seconds
    }
    status, shown, _ = command("preview", examples / "smoke.yaml", "-n", 2)
    assert status == 0
    assert all(text in shown for text in ("assistant ", "reward model", "give an amount its unit"))


def test_a_dialogues_own_words_are_wrong_replies_where_a_call_is_due(smoke_run):
    misplaced = [row for row in rows(smoke_run / "data/pairs.jsonl") if row["author"] == "misplaced_line"]
    said = {each["content"] for row in rows(smoke_run / "data/dialogues.jsonl") for each in row["messages"]}
    assert misplaced
    assert all(row["action"] == "call" and row["rejected"][0]["content"] in said for row in misplaced)
