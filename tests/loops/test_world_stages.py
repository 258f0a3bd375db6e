"""The stages that build a run's world and plan in it. Only the slow tests load a model."""

import json
from datetime import date

import pytest

import toolhone
from loops.executors.local import run_locally
from loops.lifecycle import close_stage, open_run
from loops.review.cases import HardCase
from loops.review.queue import ReviewQueue
from loops.run.config_file import load_config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import DIALOGUES, TASKS
from loops.stages import stages_of
from loops.stages.feedback import review_store
from loops.stages.inherit import INHERITED_TASKS
from retrieval.search.embedding import Embedder
from synth.world.folder import read_world
from synth.world.world import World
from tests.synth.world.samples import (
    CHOIR,
    GARDEN,
    GREETING,
    NOTHING_RISKY,
    THIRTY_DAYS,
    WORKSHOP,
    ScriptedWriter,
    build,
    edit,
    files_in,
    save_config,
    writer_at,
)
from toolchat.records import Call


@pytest.fixture(autouse=True)
def few_records_and_no_embedding_model(monkeypatch, index):
    monkeypatch.setattr("loops.stages.describe.RECORDS", 40)
    for method in ("embed_tools", "embed_requests"):
        monkeypatch.setattr(Embedder, method, type(index.embedder).embed_tools)


@pytest.fixture
def set_up(tmp_path):
    """Runs a run's setup up to a stage, and returns that round."""

    def set_up(name, last, **settings):
        folder = RunFolder(tmp_path / name)
        with folder.locked():
            round = Round(open_run(load_config(save_config(tmp_path, **settings)), folder), folder, SETUP)
            for stage in stages_of(round):
                if run_locally(stage, round):
                    close_stage(stage, round)
                if stage.name == last:
                    return round
        raise AssertionError(f"there is no stage {last}")

    return set_up


def recorded(tool, arguments, result):
    made = {"id": "c", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return {
        "messages": [
            {
                "role": "user",
                "content": f"Please {tool.replace('_', ' ')}: {' '.join(map(str, arguments.values()))}",
            },
            {"role": "assistant", "tool_calls": [made]},
            {"role": "tool", "tool_call_id": "c", "content": json.dumps(result)},
            {"role": "assistant", "content": "Here it is."},
        ]
    }


def test_two_shards_describe_the_same_world_as_one(set_up, serve):
    settings = {"system_prompt": f"{GREETING} {THIRTY_DAYS}", "writer": writer_at(serve(ScriptedWriter()))}
    one, two = (set_up(f"in_{count}", "world", shards=count, **settings).folder.world for count in (1, 2))
    assert files_in(one) == files_in(two)
    assert [sentence.kept_by for sentence in read_world(two).settings.policy] == ["not_needed", "rules"]


def test_a_configured_world_is_updated_in_the_run_and_the_original_stays(set_up, tmp_path, capsys):
    build(original := tmp_path / "original")
    edit(original / "entities/repair.yaml", "[10, 400]}", "[50, 60]}  # our real prices")
    files = files_in(original)
    own = set_up("run", "world", tools=[WORKSHOP, CHOIR], world=str(original)).folder.world
    assert files_in(original) == files
    assert "# our real prices" in (own / "entities/repair.yaml").read_text()
    assert {repair["price"] for repair in read_world(own).records["repair"]} <= set(range(50, 61))
    assert read_world(own).behaviours["singers_list"].does == "search"
    assert "Tools added" in capsys.readouterr().err


def test_an_edit_of_a_runs_own_world_is_taken_up_when_it_resumes(set_up):
    own = set_up("run", "world").folder.world
    edit(own / "entities/repair.yaml", "[10, 400]", "[55, 55]")
    set_up("run", "world")
    assert {repair["price"] for repair in read_world(own).records["repair"]} == {55}


@pytest.mark.parametrize("source", ["seeds", "recordings"])
def test_the_records_of_seeds_and_recordings_come_first(set_up, save, source):
    real = {"id": "R-77", "bike_id": "B-5", "part": "gears", "price": 123, "status": "completed"}
    file = str(save("real.jsonl", [recorded("get_repair", {"repair_id": "R-77"}, real)]))
    settings = {"seed_dialogues": [file]} if source == "seeds" else {"execution": {"replay": [file]}}
    world = read_world(set_up("run", "world", **settings).folder.world)
    assert real.items() <= world.records["repair"][0].items()


@pytest.mark.parametrize("fallback", [None, "recording", "model"])
def test_a_tool_that_is_not_modelled_gets_tasks_only_if_something_else_answers_it(
    set_up, save, serve, tmp_path, fallback
):
    original, result = tmp_path / "original", {"hum": "steady"}
    toolhone.build_world(save_config(tmp_path, [GARDEN]), original)
    (original / "tools/frobnicate.yaml").write_text("does: null\nreason: nobody knows what it does\n")
    execution = {
        None: {},
        "recording": {"replay": [str(save("real.jsonl", [recorded("frobnicate", {"gain": 3}, result)]))]},
        "model": {"model": {"model": "scripted", "base_url": serve(lambda _: json.dumps(result)).url}},
    }[fallback]
    plain = {"plan": {"actions": {"call": 1}}, "perturb": {"share": 0}}
    round = set_up("run", "verify", tools=[GARDEN], world=str(original), execution=execution, **plain)
    results = [
        json.loads(answer.content)
        for dialogue in round[DIALOGUES]
        for message, answer in zip(dialogue.messages, dialogue.messages[1:], strict=False)
        if [made.name for made in message.calls] == ["frobnicate"]
    ]
    assert any(step.tool == "frobnicate" for task in round[TASKS] for step in task.solution) == bool(fallback)
    assert results == [result] * len(results) and bool(results) == bool(fallback)


@pytest.mark.slow
def test_a_run_exports_its_tasks_and_a_new_one_keeps_what_still_holds(
    run_lightly, serve, says, tmp_path, capsys
):
    server = serve(ScriptedWriter())
    settings = {
        "system_prompt": f"{THIRTY_DAYS} {NOTHING_RISKY}",
        "writer": writer_at(server, share=0.2, values=False),
        "split": "tools",
        "reward": {"max_length": 64, "token_budget": 2000},
    }
    config = save_config(tmp_path, [WORKSHOP, CHOIR, GARDEN], **settings)
    old, new = RunFolder(tmp_path / "old"), RunFolder(tmp_path / "new")
    first = run_lightly(old.root, config=config)

    world = World(read_world(old.world))
    rows = [json.loads(line) for line in (old.root / "data/tasks.jsonl").read_text().splitlines()]
    assert len({row["id"] for row in rows}) == len(rows) > 30
    assert {row["split"] for row in rows} == {"train", "validation", "test"}
    for row in rows:
        state = world.start(date.fromisoformat(row["today"]), row["state"])
        for made in row["solution"]:
            assert made.keys() == {"name", "arguments"}
            world.call(state, Call(**made))
        assert [change.model_dump() for change in state.changes()] == row["checks"]["changes"]

    cases = [HardCase.model_validate_json(line) for line in old.review_cases.read_bytes().splitlines()]
    ReviewQueue(old.review_queue).record({case.id: [says(case.id, "first")] for case in cases})
    held_out = list(old.table(SETUP, TASKS))
    changed = [
        next(made.name for case in cases for message in case.dialogue.messages for made in message.calls),
        held_out[-1].targets[0].name,
    ]
    overlay = tmp_path / "overlay.yaml"
    overlay.write_text(
        json.dumps(
            {
                "tools": {
                    name: {"description": f"{world.tools[name].description} It is slow."} for name in changed
                }
            }
        )
    )
    before = [json.dumps(request) for request in server.requests]
    server.requests.clear()
    capsys.readouterr()
    second = run_lightly(new.root, f"start_from={old.root}", f"overlay={overlay}", config=config)

    said = " ".join(capsys.readouterr().err.split())
    assert "Tools changed since" in said and all(name in said for name in changed)
    assert second.tools == first.tools
    untouched = [
        task for task in held_out if not {tool.name for tool in (*task.tools, *task.targets)} & {*changed}
    ]
    assert list(new.table(SETUP, INHERITED_TASKS)) == untouched != held_out
    assert untouched and all(task in list(new.table(SETUP, TASKS)) for task in untouched)
    repeated = [request for request in server.requests if json.dumps(request) in before]
    assert all(request["max_tokens"] == 1 for request in repeated)  # The check that the server is there.

    def is_touched(case):
        return any(made.name in changed for message in case.dialogue.messages for made in message.calls)

    kept = review_store(Round(load_config(config), new, 1)).reviews()
    assert {review.hard.id for review in kept} == {case.id for case in cases if not is_touched(case)} != set()


@pytest.mark.slow
def test_a_preview_shows_how_each_sentence_is_kept(command, serve, tiny, tmp_path):
    prose, writer = f"{GREETING} {THIRTY_DAYS} {NOTHING_RISKY}", writer_at(serve(ScriptedWriter()))
    config = save_config(
        tmp_path,
        system_prompt=prose,
        writer=writer,
        reward={"backbone": str(tiny["encoder"]), "engine": "torch"},
    )
    status, out, error = command("preview", config)
    assert status == 0, error
    out = " ".join(out.split())
    assert f"{GREETING} restricts no call" in out and f"{NOTHING_RISKY} no rule could be made" in out
    assert f"{THIRTY_DAYS} rule: create_refund only if days(repair.created_at, today) <= 30" in out
    assert f"{THIRTY_DAYS} unchecked" in " ".join(
        command("preview", config, "--set", "writer=null")[1].split()
    )
