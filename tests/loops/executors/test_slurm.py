"""Against a real Slurm: tests/services/slurm pytest tests/loops/test_slurm.py"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from safetensors.torch import load_file

import toolhone
from loops.executors.local import run_locally
from loops.executors.slurm.queue import live_tasks
from loops.executors.slurm.steps import steps_of
from loops.lifecycle import open_run
from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.tables import DRAFTS

pytestmark = pytest.mark.slow
AWKWARD = 'it\'s a "run" $HOME `id` %j #1'


@pytest.fixture
def out(needs, tmp_path):
    needs(os.environ.get("TOOLHONE_TEST_SLURM"), "run this under tests/services/slurm")
    yield tmp_path / AWKWARD
    if (tmp_path / AWKWARD / "summary.json").exists():
        toolhone.cancel_jobs(tmp_path / AWKWARD)


@pytest.fixture
def light(examples, tiny):
    return [f"reward.backbone={tiny['encoder']}", "experience=null", "rounds=1"]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def until(condition, out, seconds=400):
    deadline = time.monotonic() + seconds
    while not condition():
        assert live_tasks(RunFolder(out)) or condition(), toolhone.job_status(out)
        assert time.monotonic() < deadline, toolhone.job_status(out)
        time.sleep(0.25)


def jobs_of(out):
    """By step, the ids of its live tasks."""
    tasks = live_tasks(RunFolder(out))
    return {task.step: sorted(each.id for each in tasks if each.step == task.step) for task in tasks}


def log_of(out, step):
    return "".join(path.read_text() for path in sorted(out.glob(f"slurm/logs/{step}.*")))


def hurry_back(job, out):
    """A requeued job would wait for two minutes."""
    until(lambda: slurm("squeue", "--noheader", "--jobs", job, "--format=%T") == "PENDING\n", out)
    time.sleep(2)  # Its node would take a launch in the same second for the one that has ended.
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now")


def run_up_to(name, config, out, overrides):
    """Here, so that only the steps under test wait for Slurm."""
    with (folder := RunFolder(out)).locked():
        for step in steps_of(open_run(load_config(config, overrides), folder), folder):
            if step.name == name:
                return step
            run_locally(step.stage, step.round)
    raise LookupError(name)


def test_the_smoke_run_survives_cancels_and_a_requeue_and_makes_the_local_runs_data(
    out, examples, cli, products, tmp_path, request
):
    # The cache starts empty, so the offline workers have only what submitting has fetched.
    environment = os.environ | {"HF_HOME": str(tmp_path / "hub"), "OPENAI_API_KEY": "sk-not-for-any-file"}
    settings = ["shards=2", "rounds=3", "stop={patience: 1, min_gain: 1}"]

    def submit():
        arguments = [examples / "smoke.yaml", "--out", out, "--site", "cpu", "--set", *settings]
        result = cli("slurm", "submit", *arguments, env=environment)
        assert result.returncode == 0, result.stderr
        return result.stdout

    # Every job starts Python and torch anew, so only one round is left to Slurm.
    toolhone.run(examples / "smoke.yaml", out, [*settings, "rounds=1", "workers=1"])
    submit()
    first = jobs_of(out)
    assert [len(first[step]) for step in ("02-write", "02-verify", "03-export")] == [2, 1, 1]
    with pytest.raises(toolhone.InputError, match="Slurm jobs are working"):
        toolhone.run(out / "config.yaml", out)
    assert "done or queued already" in submit()
    assert jobs_of(out)["03-export"] == first["03-export"]

    slurm("scancel", first["02-sample"][1])
    until(lambda: set(jobs_of(out)) == set(), out)
    assert f"02-sample, job {first['02-sample'][1]}: It left no log" in cli("slurm", "status", out).stdout
    finished = {path: path.stat().st_mtime_ns for path in out.rglob("*.done")}
    assert submit().startswith("02-sample ")
    assert [task.partition("_")[2] for task in jobs_of(out).get("02-sample", ["_1"])] == ["1"]

    [training] = jobs_of(out)["02-train"]
    until(lambda: any(out.glob("rounds/02/train/logs/*")), out)
    slurm("scancel", "--batch", "--signal=USR1", training)
    hurry_back(training, out)

    until(lambda: not jobs_of(out), out)
    assert log_of(out, "02-train").count(f"job {training} starts") == 2
    assert not log_of(out, "03-review")
    assert {step.state for step in toolhone.job_status(out)} == {"done"}
    assert toolhone.status(out).next_stage is None
    assert all(path.stat().st_mtime_ns == then for path, then in finished.items())
    assert products(out) == products(request.getfixturevalue("smoke_run"))
    assert not [path for path in out.rglob("*") if path.is_file() and b"sk-not-for" in path.read_bytes()]
    assert "done or queued already" in submit()


def test_a_student_that_plays_in_two_jobs_aims_the_next_round_as_it_does_here(
    out, examples, light, serve, products, tmp_path
):
    student = f"student={{model: bluffer, base_url: '{serve(lambda _: 'All done!').url}', share: 0}}"
    settings = [
        *light,
        student,
        "dialogues=12",
        "reward.engine=torch",
        "evolve={probe_tasks: 6, episodes: 2}",
    ]
    run_up_to("01-play", examples / "smoke.yaml", out, [*settings, "shards=2"])
    toolhone.submit_jobs(examples / "smoke.yaml", out, "cpu", [*settings, "shards=2"])
    until(lambda: not jobs_of(out), out)
    for folder, shards in ((out, 2), (tmp_path / "here", 1)):
        summary = toolhone.run(
            examples / "smoke.yaml", folder, [*settings, f"shards={shards}", "rounds=2", "workers=1"]
        )
    assert log_of(out, "01-play") and summary.rounds[1].mix["expansions"]
    assert "data/on_policy.jsonl" in products(out) and products(out) == products(tmp_path / "here")


def test_a_task_that_is_lost_from_a_live_array_is_replaced_and_the_chain_behind_it_too(out, examples, save):
    site = save("site.yaml", "defaults: {setup: [sleep 600]}")
    submitted = toolhone.submit_jobs(examples / "smoke.yaml", out, site, ["shards=3", "rounds=1"]).jobs
    before = jobs_of(out)
    slurm("scancel", before["00-write"][1])
    again = toolhone.submit_jobs(examples / "smoke.yaml", out, site, ["shards=3", "rounds=1"]).jobs
    after = jobs_of(out)

    assert list(again) == list(submitted)[3:]
    assert after["00-write"] == sorted([*before["00-write"][::2], f"{again['00-write']}_1"])
    assert {step: len(ids) for step, ids in after.items()} == {step: len(ids) for step, ids in before.items()}
    awaited = slurm("squeue", "--noheader", "--jobs", again["00-verify"], "--format=%E")
    assert re.findall(r"afterok:(\w+?)(?:_\*)?\(", awaited) == [*before["00-write"][::2], again["00-write"]]
    with pytest.raises(toolhone.InputError, match="submitted with other settings"):
        toolhone.submit_jobs(examples / "smoke.yaml", out, site, ["shards=2", "rounds=1"])

    until(lambda: log_of(out, "00-index"), out)
    assert len(toolhone.cancel_jobs(out)) == len(submitted) + 1
    assert not jobs_of(out)
    [failure] = toolhone.job_status(out)[0].failures
    assert (failure.cause, failure.log.exists()) == ("It was cancelled.", True)


def test_a_profile_that_slurm_refuses_leaves_no_job(out, examples, save, monkeypatch):
    monkeypatch.setenv("SBATCH_PARTITION", "main")
    site = save("site.yaml", "stages: {train: {partition: absent}}")
    with pytest.raises(toolhone.InputError, match=r"01-train\.sbatch: sbatch failed: .*partition"):
        toolhone.submit_jobs(examples / "smoke.yaml", out, site)
    assert not jobs_of(out)


def test_two_nodes_train_under_srun_through_a_preemption_as_one_rank_does(out, examples, light, save):
    settings = [*light, "reward.zero_stage=3", "reward.epochs=8", "reward.precision=fp32"]
    step = run_up_to("01-train", examples / "smoke.yaml", out, settings)
    site = save("site.yaml", "stages: {train: {nodes: 2, cpus: 32}, evaluate: {setup: [exit 1]}}")
    training = toolhone.submit_jobs(examples / "smoke.yaml", out, site, settings).jobs["01-train"]
    until(lambda: any(out.glob("rounds/01/train/logs/*")), out)
    slurm("sbatch", "--partition=urgent", "--nodes=2", "--output=/dev/null", "--wrap=true")
    hurry_back(training, out)
    until(lambda: not jobs_of(out), out)

    assert "Resuming after step" in log_of(out, "01-train")
    together = step.stage.read_metrics(step.round).training
    step.stage.folder(step.round).marker_file(0).unlink()
    run_locally(step.stage, step.round)
    alone = step.stage.read_metrics(step.round).training
    assert together == alone | {"mean_loss": pytest.approx(alone["mean_loss"], abs=1e-3)}


def test_a_student_is_trained_on_two_nodes_from_a_file_and_merged(out, tiny, save):
    site = save("site.yaml", "stages: {teach: {nodes: 2}}")
    settings = [f"student={{model: {tiny['decoder']}, train: {{token_budget: 2000}}}}"]
    data = save(
        "data.jsonl",
        [
            {
                "tools": [{"name": "ping"}],
                "query": f"Ping {at}.",
                "answers": [{"name": "ping", "arguments": {}}],
            }
            for at in range(8)
        ],
    )
    job = toolhone.submit_teaching(data, out, site, overrides=settings)
    work = RunFolder(job.script.parents[1])
    with pytest.raises(toolhone.InputError, match=f"job {job.id} is training"):
        toolhone.submit_teaching(data, out, site, overrides=settings)
    deadline = time.monotonic() + 400
    while live_tasks(work) and time.monotonic() < deadline:
        time.sleep(0.25)

    assert "on 2 ranks" in log_of(work.root, "teach")
    before, after = (load_file(each / "model.safetensors") for each in (tiny["decoder"], out))
    assert before.keys() == after.keys() and any((before[name] != after[name]).any() for name in before)


def test_a_served_writer_is_waited_for_through_a_requeue_and_released(
    out, examples, light, tiny, serve, save
):
    writer = str(tiny["decoder"])
    settings = [
        *light,
        f"writer={{model: {writer}, share: 0.1, answers: false, max_tokens: 16, cut_off_limit: null}}",
        *("writer.values=false", "system_prompt=''"),  # So that only wording needs the server.
        "shards=2",
    ]
    stand_in = f"writer.base_url={serve(lambda _: '').url}"
    run_up_to("01-write", examples / "smoke.yaml", out, [*settings, stand_in, "workers=1"])
    server = Path(sys.executable).with_name("transformers")
    profile = {
        "serve": {"command": f"{server} serve {{model}} --host {{host}} --port {{port}}", "gpus": 1},
        "stages": {"verify": {"setup": ["echo The module is gone.", "false"]}},
    }
    jobs = toolhone.submit_jobs(examples / "smoke.yaml", out, save("site.yaml", profile), settings).jobs
    assert list(jobs)[:2] == ["00-phrase-serve", "01-write"]
    until(lambda: log_of(out, "01-write"), out)
    slurm("scontrol", "requeue", jobs["00-phrase-serve"])
    hurry_back(jobs["00-phrase-serve"], out)
    until(lambda: not jobs_of(out), out)

    steps = {step.name: step for step in toolhone.job_status(out)}
    assert [steps[name].state for name in ("00-phrase-serve", "01-write", "01-sample")] == [
        "done",
        "done",
        "not queued",
    ]
    assert steps["01-verify"].failures[0].cause == "The module is gone."
    written = RunFolder(out).table(1, DRAFTS).stage.markers()
    assert (
        0
        < sum(each.usage[writer].requests for each in written)
        <= log_of(out, "00-phrase-serve").count("POST")
    )
    assert "JobState=COMPLETED" in slurm("scontrol", "show", "job", jobs["00-phrase-serve"])
    assert not list(out.glob("slurm/*.url"))


def test_a_server_that_dies_ends_the_jobs_that_wait_for_it(out, examples, save):
    site = save("site.yaml", {"serve": {"command": "sh -c 'echo CUDA is absent.; exit 1'"}})
    settings = ["writer.model=served", "rounds=1"]
    run_up_to("00-describe", examples / "smoke.yaml", out, settings)
    toolhone.submit_jobs(examples / "smoke.yaml", out, site, settings)
    until(lambda: not jobs_of(out), out)
    causes = [failure.cause for step in toolhone.job_status(out) for failure in step.failures]
    assert causes == ["CUDA is absent.", "Its server, 00-describe-serve, has ended."]


@pytest.mark.parametrize("site", ["cpu", "gpu", "multi-node"])
def test_slurm_accepts_every_script_of_the_shipped_profiles(out, examples, site):
    scripts = toolhone.submit_jobs(examples / "cluster.yaml", out, site, ["rounds=1"], dry_run=True).scripts
    assert not jobs_of(out)
    for script in scripts:
        slurm("sbatch", "--test-only", script)
