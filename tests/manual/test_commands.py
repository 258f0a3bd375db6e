"""Each page's commands, run in order as they are written, but with tiny models and little data."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path

import pytest
from transformers import AutoModelForCausalLM, AutoTokenizer
from typer.main import get_command

import toolhone
from loops.student import training
from loops.student.sampling import SampledEpisode
from tests.manual.pages import PAGES, ROOT, commands, snippets
from tests.services.commands import serving
from tests.services.hub import as_the_hub
from toolhone.cli import app

pytestmark = pytest.mark.slow

GUIDES = [page for page in PAGES if page.name != "benchmarks.md"]
"""The benchmarks take hours, and data that is not part of the project."""
SERVERS = ("browse", "serve", "env serve")
SMALLER = {
    r"--tasks \d+": "--tasks 2",
    r"--(samples|trials) \d+": r"--\1 2",
    r"ranks=4": "ranks=2",
    r"--nproc-per-node 4": "--standalone --nproc-per-node 2",
    r"--nnodes 2 .* HOST:\d+": "--standalone --nproc-per-node 2",
    "rounds=3": "rounds=2",
    "--site multi-node": "--site cpu",
}


@pytest.fixture(scope="module")
def silent_model(tiny, tmp_path_factory):
    """A tiny model that ends each turn at once. With random weights alone, every reply would be cut off."""
    model, tokenizer = (
        kind.from_pretrained(tiny["decoder"]) for kind in (AutoModelForCausalLM, AutoTokenizer)
    )
    tied_embeddings = model.get_input_embeddings().weight.data
    tied_embeddings[:, 0] = 100
    tied_embeddings[tokenizer.eos_token_id, 0] = 105
    out = tmp_path_factory.mktemp("silent")
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    return out


@pytest.fixture(scope="module")
def light(tiny, silent_model):
    """By command, the overrides that make it quick."""
    run = [
        "dialogues=8",
        "held_out={validation_dialogues: 3, test_dialogues: 3}",
        "writer=null",
        "extra_students=[]",
        f"student.model={silent_model}",
        "student.max_tokens=4",
        "student.exam_share=0.2",
        "evolve={probe_tasks: 1, probe_pairs: 4}",
        "grading.entailment_model=null",
        "verify.audit=0",
        "pairs.limit=20",
        "workers=1",
    ]
    reward = [f"reward.backbone={tiny['encoder']}", "reward.token_budget=2000"]
    return {
        "": [*run, *reward],
        "teach": [*run, "student.train.batch_size=4", "student.train.generations=2"],
        "train": reward,
        "critic train": ["critic.steps=1", "critic.generations=2", "critic.max_tokens=4"],
        "critic eval": ["critic.max_tokens=1"],
    }


@pytest.fixture(scope="module")
def first_run(examples, light, tmp_path_factory):
    out = tmp_path_factory.mktemp("manual") / "first"
    toolhone.run(examples / "smoke.yaml", out, ["rounds=1", *light[""]])
    return out


@pytest.fixture(scope="module")
def tool_index(examples, tmp_path_factory):
    out = tmp_path_factory.mktemp("manual") / "index"
    toolhone.index_tools([examples / "catalogue.yaml"], out)
    return out


@pytest.fixture
def supply(first_run, tool_index, trained, examples, save, tmp_path):
    """Copies in a file that the manual takes its reader to have, unless an earlier command has made it."""
    shutil.copytree(examples, tmp_path / "examples")
    shutil.copy(examples / "catalogue.yaml", tmp_path / "openapi.yaml")
    save("toolhone.yaml", "tools: openapi.yaml")
    save("requests.jsonl", [{"query": "Where is my parcel?"}])
    logs = (examples / "support-agent/logs.jsonl").read_text().splitlines(keepends=True)
    save("logs.jsonl", "".join(logs[:4]))
    sources = {
        "runs/first": first_run,
        "model": trained,
        "index": tool_index,
        "tools.jsonl": first_run / "data/tools.jsonl",
        "replies.jsonl": examples / "replies.jsonl",
        "dialogues.jsonl": first_run / "data/dialogues.jsonl",
        "pairs.jsonl": first_run / "data/pairs.jsonl",
        "test_pairs.jsonl": first_run / "data/test_pairs.jsonl",
    }

    def supply(path):
        for name, source in sources.items():
            if Path(path).is_relative_to(name) and not (tmp_path / name).exists():
                (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / name)

    return supply


@pytest.fixture
def stand_ins(first_run, serve, silent_model):
    dialogue = json.loads((first_run / "data/dialogues.jsonl").read_text().splitlines()[0])
    return SMALLER | {
        r" ID$": f" {dialogue['id']}",
        "OWNER/NAME": "acme/shop",
        "http://localhost:8000/v1": serve(lambda _: "Hello.").url,
        r"Qwen/\S+": str(silent_model),
        "npx -y my-server": f"{sys.executable} {ROOT}/tests/retrieval/catalogue/paged_server.py stdio",
    }


@pytest.fixture
def service_for(needs, monkeypatch, tmp_path):
    """Returns the context in which a command finds its service. Jobs left in Slurm's queue are cancelled."""

    def service_for(name, words):
        if name in ("review push", "review pull"):
            url = needs(os.environ.get("TOOLHONE_TEST_ARGILLA"), "run this under tests/services/argilla")
            monkeypatch.setenv("ARGILLA_API_URL", url)
            monkeypatch.setenv("ARGILLA_API_KEY", "test-key")
        if "--site" in words and "--dry-run" not in words:
            needs(os.environ.get("TOOLHONE_TEST_SLURM"), "run this under tests/services/slurm")
        return as_the_hub() if name == "publish" else nullcontext()

    yield service_for
    if os.environ.get("TOOLHONE_TEST_SLURM"):
        queue = subprocess.check_output(["squeue", "--noheader", "--format=%F %o"], text=True).splitlines()
        if jobs := {job.split()[0] for job in queue if str(tmp_path) in job}:
            subprocess.run(["scancel", *jobs], check=True)


@pytest.fixture
def passing_episodes(monkeypatch):
    """A tiny model passes no task, so it learns from the solutions as if they were its own episodes."""

    def sample(student, simulation, tasks, seed, cache):
        return [
            SampledEpisode(task.id, task.tools, simulation.solution(task, seed).messages) for task in tasks
        ]

    monkeypatch.setattr(training, "sample_episodes", sample)


def name_of(words):
    """Return the command's name, such as `env play`, and whether it takes settings."""
    command, names = get_command(app), []
    for word in words[words.index("toolhone") + 1 :]:
        if hasattr(command, "commands"):
            command = command.commands[word]
            names.append(word)
    name = " ".join(names)
    return name, name != "publish" and any("--set" in parameter.opts for parameter in command.params)


@pytest.mark.usefixtures("passing_episodes")
@pytest.mark.parametrize("page", filter(commands, GUIDES), ids=lambda page: page.name)
def test_commands_run(page, light, supply, stand_ins, service_for, command, tmp_path):
    for line in commands(page):
        for pattern, replacement in stand_ins.items():
            line = re.sub(pattern, replacement, line)
        words = shlex.split(line, comments=True)
        for before, word in pairwise(words):
            if before != "--out":
                supply(word.rpartition("=")[2])
        name, takes_settings = name_of(words)
        if takes_settings:
            words += ["--set", *light.get(name, light[""])]
            words += ["rounds=1"] * (name == "run" and "rounds=" not in line)
        if name in SERVERS:
            words += ["--no-open"] * (name == "browse")
            with serving([sys.executable, "-P", "-m", *words], cwd=tmp_path) as client:
                assert not client.get("/").is_server_error
        elif words[0] == "torchrun":
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run(words, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
        else:
            with service_for(name, words):
                status, _, errors = command(*words[1:])
            assert status == 0, f"{line}\n{errors}"


@pytest.mark.parametrize("page", filter(snippets, PAGES), ids=lambda page: page.name)
def test_snippets_run(page, supply, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for snippet in snippets(page):
        for text in re.findall(r'"([\w./]+)"', snippet):
            supply(text)
        exec(compile(snippet, page.name, "exec"), {"__name__": "__main__"})
