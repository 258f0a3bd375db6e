import gc
import hashlib
import json
import os
import subprocess
import sys
import zlib
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings

import toolhone
from loops.run.config_file import load_config
from loops.stages.index import read_configured_catalogue
from retrieval.catalogue.reading import read_catalogue
from retrieval.search.embedding import Embedder
from retrieval.search.index import ToolIndex, tool_text
from retrieval.search.vector_index import VectorIndex
from reward.faults.table import inject_faults
from reward.grading.rules import grade
from reward.pairs.candidates import GradedCase
from reward.pairs.selection import build_pairs
from reward.pairs.settings import PairSettings
from synth.environment.simulation import Simulation, playable_tasks
from synth.sampling_weights import SamplingWeights
from synth.settings import PerturbSettings, PlanSettings
from synth.tasks.planning import Planner
from synth.wording.negatives import Negatives
from synth.world.building import world_of_tools
from synth.writers.writing import WriterContext, write_dialogues
from tests.scripted import ScriptedServer, reading_credulously
from toolchat.formats.openai import pair_row
from toolchat.models.endpoints import endpoint_at
from toolchat.records import Call, GradedReply, Message, Pair, Reject, Reply
from toolchat.text.words import split_words
from toolhone.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")  # Many tests expect a CPU's precision, or two ranks.

EXAMPLES = Path(__file__).parents[1] / "examples"
SLOW_FIXTURES = {"tiny", "embedder", "smoke_run", "cli", "data", "contests"}
COMMAND = [sys.executable, "-P", "-m", "toolhone"]


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def tools():
    return {tool.name: tool for tool in read_catalogue([EXAMPLES / "catalogue.yaml"]).tools}


@pytest.fixture(scope="session")
def embedder():
    return "sentence-transformers/all-MiniLM-L6-v2"


class WordCountEmbedder(Embedder):
    """Stands in for a model in tests that are not about search. Texts are close if they share words."""

    def embed_tools(self, texts):
        counts = np.zeros((len(texts), 512), dtype=np.float32)
        for row, text in enumerate(texts):
            for word in split_words(text):
                counts[row, zlib.crc32(word.encode()) % 512] += len(word) ** 0.5
        return counts / np.linalg.norm(counts, axis=1, keepdims=True).clip(min=1)

    embed_requests = embed_tools


@pytest.fixture(scope="session")
def index_of():
    def index_of(tools):
        tools, embedder = list(tools), WordCountEmbedder("word-counts")
        return ToolIndex(
            tools, VectorIndex.build(embedder.embed_tools(list(map(tool_text, tools)))), embedder
        )

    return index_of


@pytest.fixture(scope="session")
def index(tools, index_of):
    return index_of(tools.values())


@pytest.fixture(scope="session")
def world_for():
    """The world of some tools. It takes seconds to build, so each is built once."""
    built = {}

    def world_for(tools):
        tools = list(tools)
        key = "".join(tool.model_dump_json() for tool in tools)
        if key not in built:
            built[key] = world_of_tools(tools)
        return built[key]

    return world_for


@pytest.fixture(scope="session")
def example_world(tools, world_for):
    return world_for(tools.values())


@pytest.fixture(scope="session")
def planner_for(world_for):
    """A planner that writes nothing need first. By default, every tool is for training."""

    def planner_for(index, steering=None, splits=None, split="train", loans=None, perturb=None, **settings):
        return Planner(
            index,
            splits or {"train": index.names},
            split,
            PlanSettings(forward=0, **settings),
            steering or SamplingWeights(),
            loans,
            perturb or PerturbSettings(intent=True),
            world_for(index.tools.values()),
            covered=index.names if steering and steering != SamplingWeights() else (),
        )

    return planner_for


@pytest.fixture(scope="session")
def plans(index, planner_for):
    planner = planner_for(index)
    planned = (planner.plan(seed=0, round_number=1, number=number) for number in range(200))
    return [task for task in planned if not isinstance(task, Reject)]


@pytest.fixture(scope="session")
def drafts(plans):
    return [
        each for each in write_dialogues(plans, WriterContext("Be brief.")) if not isinstance(each, Reject)
    ]


@pytest.fixture(scope="session")
def cases(drafts):
    return list({case.id: case for draft in drafts for case in draft.dialogue.cases()}.values())


@pytest.fixture(scope="session")
def agent():
    """The config of the support agent, whose policy has each kind of rule but `condition`."""
    return EXAMPLES / "support-agent/toolhone.yaml"


@pytest.fixture(scope="session")
def agent_tools(agent):
    return {tool.name: tool for tool in read_configured_catalogue(load_config(agent)).tools}


@pytest.fixture(scope="session")
def write_under(index_of, planner_for):
    """Plans and writes dialogues for tools that have rules."""

    def write(tools, count, system_prompt="", steering=None, **settings):
        planner = planner_for(index_of(tools), steering, **settings)
        plans = [planner.plan(0, 1, number) for number in range(count)]
        written = write_dialogues(
            [each for each in plans if not isinstance(each, Reject)], WriterContext(system_prompt)
        )
        return [each for each in written if not isinstance(each, Reject)]

    return write


@pytest.fixture(scope="session")
def ruled_drafts(agent, agent_tools, write_under):
    return write_under(agent_tools.values(), 240, load_config(agent).agent_prompt, rules=0.5)


@pytest.fixture(scope="session")
def talk():
    """Messages from turns. Texts alternate from the user on, and a call is its name, arguments and result."""

    def talk(*turns):
        messages, speakers = [], cycle(["user", "assistant"])
        for turn in turns:
            if isinstance(turn, str):
                messages.append(Message(role=next(speakers), content=turn))
                continue
            name, arguments, *result = turn
            messages.append(Message(role="assistant", calls=(Call(name=name, arguments=arguments),)))
            messages += [Message(role="tool", content=json.dumps(each), answers=0) for each in result]
        return messages

    return talk


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, **options):
        return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def smoke_run(cli, tmp_path_factory):
    """A finished run of the smoke example. Tests that change it work on a copy."""
    own = tmp_path_factory.getbasetemp()
    out = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "smoke"  # One for all processes.
    with FileLock(f"{out}.lock"):
        if not out.exists():
            result = cli("run", EXAMPLES / "smoke.yaml", "--out", out)
            assert result.returncode == 0, result.stderr
    return out


@pytest.fixture(scope="session")
def products():
    """A digest of each thing that a run is for."""

    def products(run):
        files = [*run.glob("data/*"), *run.glob("model/*"), run / "review/queue.jsonl", run / "ledger.txt"]
        return {str(path.relative_to(run)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    return products


@pytest.fixture
def credulous_reader():
    with reading_credulously():
        yield


@pytest.fixture(scope="module")
def serve():
    servers = []

    def start(script):
        servers.append(ScriptedServer(script))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
    endpoint_at.cache_clear()  # Another server may get one of their ports.


def pytest_addoption(parser):
    default = EXAMPLES.parents[1] / "shared" / "data"
    parser.addoption("--data", type=Path, default=default, help="the folder of public data sets")
    parser.addoption("--require-services", action="store_true", help="fail a test whose service is absent")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting imports torch and its like. Searching their million objects for garbage takes a second."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # As the command line does.
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not SLOW_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def needs(request):
    def needs(found, reason):
        if not found:
            (pytest.fail if request.config.getoption("--require-services") else pytest.skip)(reason)
        return found

    return needs


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("--data")
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; name their folder with --data")
    return folder


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """The command line in this process, run in `tmp_path`. It returns the exit status, stdout and stderr."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(os, "environ", os.environ.copy())
        monkeypatch.setattr(sys, "argv", ["toolhone", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def save(tmp_path):
    """Writes text as it is, and anything else as JSON: a row to a line, if the name ends in .jsonl."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str):
            content = "".join(
                f"{json.dumps(row)}\n" for row in (content if path.suffix == ".jsonl" else [content])
            )
        path.write_text(content, encoding="utf-8", newline="")
        return path

    return save


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of a small encoder and a small decoder, with random weights and real tokenizers."""
    import torch
    from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer

    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    kinds = {
        "encoder": ("cross-encoder/ms-marco-MiniLM-L6-v2", AutoModel, {}),
        "decoder": (
            "HuggingFaceTB/SmolLM2-135M-Instruct",
            AutoModelForCausalLM,
            {"num_key_value_heads": 2, "head_dim": 16},
        ),
    }
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in kinds}
    torch.manual_seed(0)
    for kind, (name, family, own) in kinds.items():
        config = AutoConfig.from_pretrained(name, initializer_range=0.2, **sizes, **own)
        family.from_config(config, dtype=torch.float32).save_pretrained(folders[kind])
        AutoTokenizer.from_pretrained(name).save_pretrained(folders[kind])
    return folders


@pytest.fixture
def two_visible_gpus(monkeypatch):
    """Have transformers count two GPUs for a lone rank, but train on the CPU."""
    from transformers import TrainingArguments

    set_up = TrainingArguments.__post_init__

    def count_two(arguments):
        set_up(arguments)
        arguments._n_gpu = 2

    monkeypatch.setattr(TrainingArguments, "__post_init__", count_two)


@pytest.fixture(scope="session")
def contests(cases):
    def graded(case):
        for at, (fault, wrong) in enumerate(inject_faults(case, Negatives(), 0)):
            reply = Reply(
                id=f"{case.id}-{at}", case_id=case.id, message=wrong, source="injected", author=fault.name
            )
            yield GradedReply(reply=reply, grade=grade(case, wrong))

    return [GradedCase(case, list(graded(case))) for case in cases]


@pytest.fixture(scope="session")
def pairs(contests):
    return [each for each in build_pairs(lambda: contests, PairSettings(), 0) if isinstance(each, Pair)]


@pytest.fixture(scope="session")
def pairs_file(pairs, tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs") / "pairs.jsonl"
    some = sorted(pairs, key=lambda pair: pair.case.id)[:60]
    path.write_text("".join(f"{json.dumps(pair_row(pair))}\n" for pair in some))
    return path


@pytest.fixture(scope="session")
def trained(tiny, pairs_file, tmp_path_factory):
    """The folder of a reward model whose evidence does the work."""
    out = tmp_path_factory.mktemp("trained") / "model"
    toolhone.train(pairs_file, out, overrides=[f"reward={{backbone: {tiny['encoder']}, engine: torch}}"])
    return out


@pytest.fixture(scope="session")
def support(agent, agent_tools, index_of, planner_for):
    """The support agent's environment, with training tasks of every kind, and plain wording."""
    planner = planner_for(index_of(agent_tools.values()), nested=0.5, follow_ups=0.1, gradual=0.3)
    planned = (planner.plan(0, 1, number) for number in range(400))
    tasks = playable_tasks([task for task in planned if not isinstance(task, Reject)], planner.world)
    return Simulation(planner.world, tasks, load_config(agent).agent_prompt)
