"""What needs no Slurm: profiles, the scripts as text, snapshots and logs."""

import json
import os
import shutil
import subprocess
import sys

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolhone
from loops import preflight
from loops.executors.local import run_locally
from loops.executors.serving import with_address
from loops.executors.slurm.logs import failure_cause
from loops.executors.slurm.queue import job_name
from loops.executors.slurm.site import load_site, seconds_in
from loops.run.config_file import load_config
from loops.run.fingerprint import data_settings
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.stages import index
from toolchat.formats.dialogues import sources
from toolchat.models import availability

HOSTILE = st.text(st.sampled_from(list(" '\"$`;&|<>(){}*#%!~=-aÅ")), min_size=1, max_size=12)


@pytest.fixture
def scripts(examples, save, tmp_path):
    def scripts(site, *overrides, config="smoke.yaml", out=tmp_path / "run"):
        profile = site if site in ("cpu", "gpu", "multi-node") else save("site.yaml", site)
        written = toolhone.submit_jobs(examples / config, out, profile, overrides, dry_run=True).scripts
        return {path.stem: path.read_text() for path in written}

    return scripts


@pytest.mark.slow
def test_any_path_or_value_reaches_the_work_as_it_was_written(scripts, save, tmp_path):
    echo = f"#!{sys.executable} -IS\nimport json, os, sys\nprint(json.dumps([os.environ['NOTE'], *sys.argv]))"
    save("bin/srun", echo).chmod(0o755)
    environment = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "SLURM_ARRAY_TASK_ID": "0"}

    @settings(max_examples=15)
    @given(HOSTILE, HOSTILE)
    def check(name, value):
        site = {"defaults": {"env": {"NOTE": value}, "container": [value], "python": value}}
        script = scripts(site, "rounds=1", out=tmp_path / name)["01-write"]
        said = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, check=True).stdout
        note, *words = json.loads(said.splitlines()[-1])
        expected = [
            value,
            value,
            "-P",
            "-m",
            "toolhone",
            "stage",
            str(tmp_path / name),
            "1",
            "write",
            "--shard=0",
        ]
        assert (note, words[-len(expected) :]) == (value, expected)

    check()


def test_a_stage_gets_its_own_resources_over_the_defaults(scripts):
    site = """
        defaults: {account: 1234, qos: normal, time: 1:30:00, throttle: 2, modules: cuda/12 gcc, env: {A: 1}}
        stages:
          train: {partition: gpu, qos: null, gpus: 4, gpu_type: a100, env: {B: x},
                  container: apptainer exec 'my image.sif'}
    """
    written = scripts(site, "shards=5")
    for line in (
        "--account=1234",
        "--qos=normal",
        "--time=1:30:00",
        "--array=0-4%2",
        "module load cuda/12 gcc",
    ):
        assert line in written["01-write"]
    for line in (
        "--partition=gpu",
        "--gres=gpu:a100:4",
        "exec 'my image.sif'",
        "--nproc-per-node=4",
        "A=1",
        "B=x",
    ):
        assert line in written["01-train"]
    assert not [word for word in ("--qos", "--array", sys.executable) if word in written["01-train"]]


def test_the_cluster_recipe_serves_its_writer_around_training_and_never_during_it(scripts, examples):
    written = scripts("multi-node", config="cluster.yaml")
    assert [name for name in written if "serve" in name][:3] == [
        "00-describe-serve",
        "01-evolve-serve",
        "02-phrase-serve",
    ]
    assert "vllm serve Qwen/Qwen3-32B" in written["02-phrase-serve"]
    users = [name for name, text in written.items() if "02-phrase-serve.url" in text]
    assert users == ["02-phrase-serve", "02-phrase", "02-write", "02-verify", "02-grade"]
    assert "--nnodes=2 --nproc-per-node=8" in written["02-train"]

    config = load_config(examples / "cluster.yaml", [f"tools={examples / 'catalogue.yaml'}"])
    served = with_address(config, "http://node:1/v1")
    assert [key for key, role in served.roles.items() if role.base_url] == ["writer", "teacher", "judge"]
    assert data_settings(served) == data_settings(config)
    assert (config.rounds * config.dialogues, config.rounds * config.pairs.limit) == (150_000, 30_000)


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("defaults: {partiton: a}", "Did you mean partition?"),
        ("stages: {training: {}}", "should be one of index, seed"),
        ("stages: {train: {gpu: 1}}", "Did you mean gpus?"),
        ("defaults: {time: 2h}", "should look like 90"),
        ("defaults: {time: 4}", "told to stop as it starts"),
        ("defaults: {nodes: 2}", "Only train and teach can use more than one"),
        ('defaults: {account: "a\\n#SBATCH -N9"}', "should be on one line"),
        ("defaults: {env: {HF_TOKEN: hf_secret_value}}", "export it before you submit"),
        ("defaults: {setup: [curl -u hf_secret_value]}", "holds the value of HF_TOKEN"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(scripts, site, message, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_TOKEN", "hf_secret_value")
    with pytest.raises(toolhone.InputError, match=message) as refusal:
        scripts(site)
    assert "hf_secret_value" not in str(refusal.value)
    assert not list(tmp_path.glob("run/slurm/*"))


def test_a_shipped_profile_goes_by_its_name_or_its_path(examples):
    assert load_site("cpu") == load_site("cpu.yaml") == load_site(examples.parent / "slurm/sites/cpu.yaml")
    with pytest.raises(toolhone.InputError, match="one of cpu, gpu, multi-node"):
        load_site("gpus")


def test_times_are_read_as_slurm_reads_them():
    times = {"90": 5400, "2:30": 150, "1:00:01": 3601, "1-2": 93_600, "1-0:5": 86_700, "0-0:0:7": 7}
    assert {text: seconds_in(text) for text in times} == times


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("toolhone failed: No pairs.\nChildFailedError:\n====\nsrun: error: a: task 0: Exited", "No pairs."),
        ("slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.", "It ran out of memory."),
        (
            "slurmstepd: error: *** JOB 7 ON a CANCELLED AT 10:00 DUE TO TIME LIMIT ***",
            "It reached its time limit.",
        ),
        (
            "slurmstepd: error: Exceeded job memory limit\n*** JOB 7 ON a CANCELLED AT 10:00 ***",
            "It ran out of memory.",
        ),
        ("srun: error: a: task 0: Out Of Memory", "It ran out of memory."),
        ("srun: error: a: task 0: Killed", "A signal ended it: Killed."),
        (
            "toolhone failed: Old.\ntoolhone: job 7 starts on a\nmodule: not found\nsrun: bye",
            "module: not found",
        ),
    ],
)
def test_a_failures_cause_is_found_in_its_last_attempt(save, log, cause):
    assert failure_cause(save("log", f"toolhone: job 7 starts on a\n{log}\n")).startswith(cause)


@pytest.mark.parametrize(
    ("state", "shown"), [("RUNNING", "running"), ("CONFIGURING", "pending"), ("REQUEUE_HOLD", "pending")]
)
def test_a_job_that_has_not_started_is_pending_under_any_of_its_names(
    scripts, save, tmp_path, monkeypatch, state, shown
):
    scripts("cpu", "rounds=1")
    name = job_name(RunFolder(tmp_path / "run"), "00-index")
    for command in ("sbatch", "squeue", "scancel", "scontrol"):
        save(f"bin/{command}", f"#!/bin/sh\necho '7|{name}|{state}|None'").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert toolhone.job_status(tmp_path / "run")[0].state == shown


def test_a_download_that_breaks_off_is_explained(monkeypatch):
    def broken(*_, **__):
        raise httpx2.ReadError("Connection reset")

    monkeypatch.setattr(availability, "is_offline_mode", lambda: False)
    monkeypatch.setattr(availability, "snapshot_download", broken)
    with pytest.raises(toolhone.InputError, match="could not be fetched: Connection reset"):
        availability.fetch_model("team/model", "writer.model")


def test_a_hub_dataset_that_was_fetched_once_is_found_offline(save, tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", tmp_path / "assets")
    downloads = [[save("train.jsonl", [])]]
    monkeypatch.setattr(sources, "_download", lambda _: downloads.pop())
    online = sources.dialogue_files("team/chats")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert sources.dialogue_files("team/chats") == online


@pytest.mark.slow
def test_the_index_is_built_from_a_snapshot_once_its_mcp_server_is_out_of_reach(examples, tmp_path):
    server = shutil.copy(
        examples.parent / "tests/retrieval/catalogue/paged_server.py", tmp_path / "server.py"
    )
    overrides = [f"tools=mcp:{sys.executable} {server} stdio", "split=conversations"]
    setup = Round(load_config(examples / "smoke.yaml", overrides), RunFolder(tmp_path / "run"), SETUP)
    catalogue = preflight.check_sources(setup.config)
    index.save_snapshot(catalogue, setup)
    server.write_text("raise SystemExit(1)")
    run_locally(index.STAGE, setup)
    assert index.tool_splits(setup)["train"] == sorted(tool.name for tool in catalogue.tools)
