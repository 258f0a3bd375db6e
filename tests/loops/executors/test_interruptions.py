"""A run that is killed, starved of disk or budget, or worked on out of turn."""

import os
import shutil
import subprocess
import sys
from itertools import count, dropwhile

import pytest

import toolhone
from loops.executors import serving, worker
from loops.executors.local import run_locally
from loops.executors.slurm.steps import steps_of, work_left
from loops.exports import record_stop
from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import DRAFTS, REPLIES
from loops.stages import sample, stages_of, write
from tests.scripted import copy_the_drafts

pytestmark = pytest.mark.slow


def test_a_sharded_run_survives_kill_term_and_int(examples, tmp_path):
    chaos = [sys.executable, "-P", examples.parent / "benchmarks/chaos.py", "--short", "--out", tmp_path]
    result = subprocess.run(chaos, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("| True |") == 3


@pytest.mark.skipif(sys.platform != "linux", reason="it writes to /dev/full")
def test_a_full_disk_is_named_and_the_run_resumes(reviewable, first_round, run_lightly, products, command):
    stage = reviewable / "rounds/01/grade"
    (stage / "00000.done").unlink()
    (stage / ".00000.jsonl.tmp").symlink_to("/dev/full")
    with pytest.raises(toolhone.WorkError, match="the disk is full"):
        run_lightly(reviewable, "rounds=1")
    assert "Stopped at round 1, grade" in command("status", reviewable)[1]
    run_lightly(reviewable, "rounds=1")
    assert products(reviewable) == products(first_round)


def test_a_cut_shard_is_rebuilt_for_a_local_run_and_for_slurm(reviewable, first_round, run_lightly, products):
    shard = reviewable / "rounds/01/verify/00000.jsonl"
    shard.write_bytes(shard.read_bytes()[:-9])
    steps = steps_of(load_config(reviewable / "config.yaml"), RunFolder(reviewable))
    left = [step.name for step, _ in work_left(steps)]
    assert (left[0], left[-1]) == ("01-verify", "01-export")
    run_lightly(reviewable, "rounds=1")
    assert products(reviewable) == products(first_round)


@pytest.mark.parametrize(
    ("script", "budget", "is_exported"),
    [(lambda _: (503, {}), "{}", False), (lambda _: "Done.", "{tokens: 1}", True)],
    ids=["outage", "budget"],
)
def test_a_stopped_stage_is_not_marked_and_only_the_budget_exports(
    serve, reviewable, first_round, script, budget, is_exported
):
    student = f"student={{model: m, base_url: '{serve(script).url}', retries: 0, share: 1}}"
    config = load_config(reviewable / "config.yaml", [student, f"budget={budget}"])
    round = Round(config, RunFolder(reviewable), 1)
    for stage in dropwhile(lambda stage: stage is not sample.STAGE, stages_of(round)):
        shutil.rmtree(stage.folder(round).path)
    shutil.rmtree(round.folder.data)
    with pytest.raises(toolhone.WorkError) as stop:
        run_locally(sample.STAGE, round)
    record_stop(sample.STAGE, round, stop.value)
    assert not round[REPLIES].stage.markers()
    exported = {path.name: path.read_bytes() for path in reviewable.glob("data/*")}
    finished = {path.name: path.read_bytes() for path in first_round.glob("data/*")}
    del finished["pairs.jsonl"]
    assert exported == (finished if is_exported else {})


def test_a_run_is_not_complete_until_it_is_exported(reviewable, first_round, products, command):
    for path in ("rounds/01/evolve/00000.done", "data/pairs.jsonl"):
        (reviewable / path).unlink()
    status, _, error = command("stage", reviewable, 1, "export")
    assert (status, "round 1, evolve is not done" in error) == (2, True)
    assert command("stage", reviewable, 1, "evolve")[0] == 0
    assert toolhone.status(reviewable).next_stage == "round 1, export"
    assert command("stage", reviewable, 1, "export")[0] == 0
    assert (toolhone.status(reviewable).next_stage, products(reviewable)) == (None, products(first_round))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((2, "plan"), "there is no round 2"),
        ((0, "train"), "setup has no stage train"),
        ((1, "plan", "--shard", 1), "plan has no shard 1"),
    ],
)
def test_the_stage_command_names_what_is_wrong(first_round, command, arguments, message):
    status, _, error = command("stage", first_round, *arguments)
    assert (status, message in error) == (2, True)


def test_parallel_shards_draw_on_one_budget(serve, run_lightly, tmp_path):
    writer = f"writer={{model: m, base_url: '{serve(lambda _: 'Hello').url}', concurrency: 1, share: 1}}"
    sizes = ["held_out.test_dialogues=300", "shards=2", "workers=2"]
    with pytest.raises(toolhone.WorkError, match=r"budget\.tokens"):
        run_lightly(
            tmp_path, writer, *sizes, "writer.values=false", "system_prompt=''", "budget.tokens=20000"
        )
    assert 20_000 <= toolhone.status(tmp_path).usage["m"].tokens < 30_000


def test_rows_that_fail_as_a_served_writer_goes_are_written_once_it_is_back(
    serve, reviewable, save, monkeypatch
):
    asked, outage = count(), range(4, 60)

    def script(request):
        broken_off = {"choices": [{"message": {"content": "Please"}, "finish_reason": "abort"}]}
        return (200, broken_off) if next(asked) in outage else copy_the_drafts(request)

    config = load_config(reviewable / "config.yaml", ["writer={model: m, retries: 0, answers: false}"])
    shard = write.STAGE.shards(Round(config, RunFolder(reviewable), 1))[0]
    (reviewable / "rounds/01/write/00000.done").unlink()
    monkeypatch.setattr(serving, "_POLL_SECONDS", 0)
    monkeypatch.setattr(os, "environ", {"http_proxy": serve(lambda _: (503, {})).url})
    worker._run_with_server(shard, serving.AwaitedServer(save("address", serve(script).url), minutes=0.5))
    marker = shard.round[DRAFTS].stage.marker(0)
    assert (marker.kept, next(asked) > outage.stop) == (marker.read, True)
