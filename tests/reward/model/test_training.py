import json
import math
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import count

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import toolhone
from reward.features.context import Context
from reward.model import trainer, training
from reward.model.evaluation import evaluate, score_pairs
from reward.model.settings import RewardSettings, deepspeed_is_installed
from reward.model.trainer import bradley_terry_loss
from reward.preferences import Preference, preferences_of
from reward.reading import RewardData
from toolchat.errors import WorkError
from toolchat.records import Message

COMMAND = [sys.executable, "-P", "-m", "toolhone"]
needs_deepspeed = pytest.mark.skipif(not deepspeed_is_installed(), reason="DeepSpeed is not installed")


@pytest.fixture
def train(tiny, pairs, tmp_path):
    def train(kind="encoder", count=24, **changes):
        fields = {
            "backbone": str(tiny.get(kind, kind)),
            "max_length": 128,
            "batch_size": 6,
            "engine": "torch",
        }
        settings = RewardSettings(**fields | {"precision": "fp32", "learning_rate": 1e-3} | changes)
        return training.train(RewardData(preferences_of(pairs[:count])), settings, 0, tmp_path)

    return train


def logged_losses(model):
    events = EventAccumulator(f"{model}.training/logs").Reload()
    return [event.value for event in events.Scalars("loss")]


def test_equal_rewards_cost_log_two_and_a_margin_costs_more():
    zero = torch.zeros(())
    assert bradley_terry_loss(zero, zero).item() == pytest.approx(math.log(2))
    assert bradley_terry_loss(zero + 1, zero, 1).item() == pytest.approx(math.log(2))


@pytest.mark.parametrize("kind", ["encoder", "decoder"])
@pytest.mark.parametrize("lora_rank", [None, 4])
def test_the_network_learns_what_the_evidence_cannot_tell(tiny, pairs, tmp_path, kind, lora_rank):
    liked, disliked = (Message(role="assistant", content=f"It is {colour}.") for colour in ("green", "brown"))
    tastes = [
        replace(preference, chosen=liked, rejected=disliked) for preference in preferences_of(pairs[:24])
    ]
    fields = {"max_length": 128, "batch_size": 6, "engine": "torch", "precision": "fp32", "epochs": 24}
    settings = RewardSettings(backbone=str(tiny[kind]), lora_rank=lora_rank, learning_rate=3e-3, **fields)
    done = training.train(RewardData(tastes), settings, 0, tmp_path)
    found = evaluate(done.trained, score_pairs(done.model, done.trained)).scorers
    assert found["evidence"].overall.accuracy == 0.5
    assert found["reward_model"].overall.accuracy >= 0.95
    assert not any("lora" in name for name in done.model.network.state_dict())


@pytest.mark.parametrize("kind", ["encoder", "decoder"])
@pytest.mark.parametrize("change", [{"accumulation": 4}, {"gradient_checkpointing": True}])
def test_saving_memory_changes_no_loss(train, kind, change):
    assert train(kind, **change).losses == pytest.approx(train(kind).losses, abs=1e-4)


@needs_deepspeed
@pytest.mark.parametrize("change", [{"lora_rank": 4}, {"zero_stage": 3, "accumulation": 2}])
def test_an_embedder_learns_through_its_comparisons(train, embedder, change):
    losses = train(
        embedder, count=6, batch_size=9, epochs=4, engine="deepspeed", learning_rate=3e-5, **change
    ).losses
    assert losses[-1] < losses[0]


def test_where_the_embedder_always_abstains_the_evidence_is_still_fitted(embedder, talk, tools, tmp_path):
    request, right = talk("注文 ORD-48213 を見せてください", ("get_order", {"order_id": "ORD-48213"}))
    [wrong] = talk(("get_order", {"order_id": "ORD-11111"}))
    pair = Preference("p", Context([tools["get_order"]], [request]), right, wrong, "g", "", "call", "logged")
    done = training.train(RewardData([pair]), RewardSettings(backbone=embedder, engine="torch"), 0, tmp_path)
    [(good, bad)] = score_pairs(done.model, [pair])
    assert (done.facts.steps, good.score > bad.score) == (0, True)


def test_a_finished_training_is_not_repeated_if_saving_failed(train, monkeypatch):
    losses = train().losses
    monkeypatch.delattr("reward.model.trainer._train_step")
    assert train().losses == losses


def test_term_saves_the_step_under_way_and_training_resumes_after_it(train, monkeypatch, capsys, tmp_path):
    whole, learn, steps = train().losses, trainer._train_step, count(1)
    training.discard_checkpoints(tmp_path)

    def interrupted(*arguments):
        if next(steps) == 2:
            signal.raise_signal(signal.SIGTERM)
        return learn(*arguments)

    monkeypatch.setattr(trainer, "_train_step", interrupted)
    with pytest.raises(SystemExit):
        train()
    assert train().losses == whole
    assert "Resuming after step 2." in capsys.readouterr().err


def test_a_margin_raises_the_loss(train):
    assert train(margin=3).losses[0] > train().losses[0]


def test_every_pair_is_accounted_for_under_a_budget(train):
    done = train(count=500, token_budget=2000)
    assert len(done.trained) + len(done.rejects) == 500
    assert done.facts.network_pairs + sum(done.facts.left_out.values()) == len(done.trained) < 500
    assert 2000 <= done.facts.tokens < 2000 + 2 * 128


@needs_deepspeed
def test_plain_torch_takes_the_same_steps_as_deepspeed_and_says_so(train, monkeypatch, capsys):
    on_deepspeed = train(engine="auto", accumulation=2)
    monkeypatch.setattr(training, "deepspeed_is_installed", lambda: False)
    on_torch = train(engine="auto", accumulation=2)
    assert (on_deepspeed.facts.engine, on_torch.facts.engine) == ("deepspeed", "torch")
    assert len(on_torch.losses) >= 3
    assert on_torch.losses == pytest.approx(on_deepspeed.losses, abs=1e-4)
    assert "plain torch" in capsys.readouterr().err


@needs_deepspeed
@pytest.mark.parametrize("stage", [0, 1, 2, 3])
def test_bf16_trains_nearly_as_fp32_does_and_gives_fp32_weights(train, stage):
    done = train("decoder", engine="deepspeed", precision="bf16", zero_stage=stage)
    assert done.losses == pytest.approx(train("decoder").losses, abs=0.05)
    assert {parameter.dtype for parameter in done.model.network.parameters()} == {torch.float32}


def test_a_loss_that_is_not_finite_leaves_the_last_model(tiny, trained, pairs_file):
    before = (trained / "model.safetensors").read_bytes()
    settings = f"reward={{backbone: {tiny['encoder']}, engine: torch, learning_rate: 1.0e+30, batch_size: 4}}"
    with pytest.raises(WorkError, match="not finite"):
        toolhone.train(pairs_file, trained, overrides=[settings])
    assert (trained / "model.safetensors").read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("backbone", ["HuggingFaceTB/SmolLM2-135M-Instruct", "answerdotai/ModernBERT-base"])
def test_real_backbones_learn_through_lora(train, backbone):
    done = train(
        backbone, count=3, epochs=3, lora_rank=8, engine="auto", precision="auto", learning_rate=3e-4
    )
    assert done.losses[-1] < done.losses[0]


@pytest.fixture(scope="module")
def command(tiny, pairs_file):
    def command(out, kind="encoder", launcher=COMMAND, **changes):
        fields = {"backbone": str(tiny[kind]), "max_length": 128, "batch_size": 4, "precision": "fp32"}
        settings = json.dumps(fields | {"learning_rate": 0.001, "epochs": 3} | changes)
        return [*launcher, "train", str(pairs_file), "--out", str(out), "--set", f"reward={settings}"]

    return command


@pytest.fixture(scope="module")
def alone(command, pairs_file, tmp_path_factory):
    """What one rank makes, with these settings."""
    made = {}

    def alone(kind="encoder", **changes):
        if kind not in made:
            made[kind] = tmp_path_factory.mktemp("alone") / "model"
            toolhone.train(pairs_file, made[kind], overrides=command("", kind, **changes)[-1:])
        return made[kind]

    return alone


@pytest.mark.slow
@needs_deepspeed
class TestSeveralRanks:
    def assert_alike(self, model, other, pairs_file):
        assert logged_losses(model) == pytest.approx(logged_losses(other), abs=1e-3)
        assert all(tensor.numel() for tensor in load_file(model / "model.safetensors").values())
        row = json.loads(pairs_file.read_text().splitlines()[0])
        arguments = (row["tools"], row["prompt"], row["chosen"])
        code = (
            "import sys; sys.modules['deepspeed'] = None; import toolhone;"
            f"print(toolhone.load_scorer({str(model)!r}).score(*{arguments!r}).network)"
        )
        reloaded = float(subprocess.check_output([sys.executable, "-P", "-c", code]))
        assert reloaded == pytest.approx(toolhone.load_scorer(other).score(*arguments).network, abs=5e-3)

    def test_two_ranks_match_one_and_resume_after_a_kill(self, command, alone, pairs_file, tmp_path):
        """Under ZeRO-2. The Slurm tests resume ZeRO-3."""
        model, checkpoints = tmp_path / "model", tmp_path / "model.training" / "checkpoints"
        on = partial(command, model, zero_stage=2, checkpoint_steps=5)
        with subprocess.Popen(on(ranks=2), start_new_session=True) as process:
            while not list(checkpoints.glob("*/progress.json")):
                assert process.poll() is None
                time.sleep(0.01)
            os.killpg(process.pid, signal.SIGKILL)
        whole = max(
            int(progress.parent.name.removeprefix("step-"))
            for progress in checkpoints.glob("*/progress.json")
        )
        (checkpoints / "step-999").mkdir()
        (checkpoints / "step-999" / "mp_rank_00_model_states.pt").write_text("half")
        assert not model.exists()

        refused = subprocess.run(on(ranks=1), capture_output=True, text=True)
        assert (refused.returncode, "split for 2 ranks" in refused.stderr) == (2, True), refused.stderr
        resumed = subprocess.run(on(ranks=2), capture_output=True, text=True)
        assert f"Resuming after step {whole}." in resumed.stderr, resumed.stderr
        assert resumed.returncode == 0, resumed.stderr
        self.assert_alike(model, alone(), pairs_file)

    def test_under_torchrun_a_decoder_trains_through_lora_and_zero_3(
        self, command, alone, pairs_file, tmp_path
    ):
        torchrun = [
            sys.executable,
            "-P",
            "-m",
            "torch.distributed.run",
            "--nproc-per-node=2",
            "--rdzv-backend=c10d",
            "--rdzv-endpoint=127.0.0.1:0",
            "--local-addr=127.0.0.1",
        ]
        settings = {
            "zero_stage": 3,
            "accumulation": 2,
            "gradient_checkpointing": True,
            "lora_rank": 4,
            "epochs": 1,
        }
        launch = command(tmp_path / "model", "decoder", [*torchrun, "-m", "toolhone"], **settings)
        subprocess.run(launch, check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
        self.assert_alike(tmp_path / "model", alone("decoder", lora_rank=4, epochs=1), pairs_file)
