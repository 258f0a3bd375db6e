"""One rank's training loop, which fits the network to correct the linear score by Bradley-Terry loss."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import softplus
from torch.utils.tensorboard import SummaryWriter
from transformers.pytorch_utils import Conv1D

from reward.features.fitting import POINTWISE
from reward.model import ranks
from reward.model.checkpoints import Checkpoints
from reward.model.engines import ENGINES, Engine, EngineName, Weights, uses_bf16
from reward.model.examples import EncodedExample
from reward.model.matcher import Matcher
from reward.model.network import Network, head_of
from reward.model.scorer import load_network
from reward.model.settings import RewardSettings
from toolchat.errors import WorkError
from toolchat.identity import content_id
from toolchat.models.hardware import on_gpu
from toolchat.progress import console, track
from toolchat.signals import TERMINATED, deferring_term

CENTRING = 0.04
"""The weight of a penalty on the network's squared output, which keeps needless corrections small."""
RATE, EMBEDDER_RATE = 1e-4, 1e-5
"""At the higher one, an embedder learns the training data's wording, and forgets other people's."""
WARM_UP_SHARE = 0.1
FRESH_HEAD_SCALE = 0.1
CHECKPOINTS = "checkpoints"
_LOSSES = "losses"
_DIVERGED = "The training loss is not finite, so no model was saved. Lower reward.learning_rate."


def bradley_terry_loss(chosen: torch.Tensor, rejected: torch.Tensor, margin: Any = 0) -> torch.Tensor:
    return softplus(margin - (chosen - rejected))


@dataclass(frozen=True)
class RewardTrainer:
    start: str
    is_fresh: bool
    """Whether `start` is a backbone, as opposed to an earlier reward model."""
    comparisons: dict[str, float] | None
    steps: list[list[EncodedExample]]
    settings: RewardSettings
    engine: EngineName
    seed: int
    work: Path

    def __call__(self) -> None:
        """Train on this rank from the last checkpoint, and write the final weights to the work folder."""
        if ranks.all_reduce_sum(self._result_path.is_file()):
            return
        settings, is_first = self.settings, ranks.rank() == 0
        if is_first and (parts := ranks.world_size() * settings.accumulation) > 2 * max(map(len, self.steps)):
            console.print(f"Most of a step's {parts} parts will be empty. Raise reward.batch_size.")
        network, _ = self._build_network()
        trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(trained, lr=self._peak_rate, weight_decay=0, fused=True)
        engine = ENGINES[self.engine](network, optimizer, settings)
        checkpoints = Checkpoints(self.work / CHECKPOINTS, self._fingerprint)
        losses = checkpoints.resume(engine)
        log = SummaryWriter(self.work / "logs", purge_step=len(losses) + 1) if is_first else None
        remaining = self.steps[len(losses) :]
        with deferring_term() as is_asked_to_stop, log or nullcontext():
            for step in track(remaining, f"training on {self.engine}") if is_first else remaining:
                rate = self._peak_rate * _rate_factor(len(losses), len(self.steps))
                optimizer.param_groups[0]["lr"] = rate
                losses.append(_train_step(engine, step, settings.accumulation))
                if log:
                    log.add_scalar("loss", losses[-1], len(losses))
                    log.add_scalar("learning_rate", rate, len(losses))
                if len(losses) == len(self.steps):
                    break
                # The signal may reach the ranks in different steps, and they must all stop after one.
                must_stop = ranks.all_reduce_sum(is_asked_to_stop.is_set())
                if must_stop or len(losses) % settings.checkpoint_steps == 0:
                    checkpoints.save(engine, losses)
                if must_stop:
                    raise SystemExit(TERMINATED)
            self._save_result(engine.finish(), losses)

    def load_result(self) -> tuple[Network | Matcher, list[float]]:
        """Return the trained network, with any adapters merged, and each step's loss."""
        weights = load_file(self._result_path)
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise WorkError(_DIVERGED)
        losses, (network, adapters) = weights.pop(_LOSSES).tolist(), self._build_network()
        assert not network.load_state_dict(weights, strict=False).unexpected_keys
        if adapters:
            network.backbone = adapters.merge_and_unload()
        return network, losses

    def _save_result(self, weights: Weights, losses: list[float]) -> None:
        if ranks.rank() == 0:
            self._result_path.parent.mkdir(exist_ok=True)
            unfinished = self._result_path.with_suffix(".tmp")
            save_file(weights | {_LOSSES: torch.tensor(losses)}, unfinished)
            unfinished.replace(self._result_path)

    @property
    def _peak_rate(self) -> float:
        return self.settings.learning_rate or (EMBEDDER_RATE if self.comparisons else RATE)

    @property
    def _result_path(self) -> Path:
        return self.work / CHECKPOINTS / f"{self._fingerprint}.safetensors"

    @cached_property
    def _fingerprint(self) -> str:
        """A hash of the data and settings, which tells this training's checkpoints from others."""
        # Tuples of numbers hash alike in every process.
        examples = [
            hash((*example.rows, *example.evidence, *example.pairs))
            for step in self.steps
            for example in step
        ]
        settings = self.settings.model_dump(exclude={"ranks", "checkpoint_steps", "gradient_checkpointing"})
        return content_id(self.start, self.engine, self.seed, settings, examples)

    def _build_network(self) -> tuple[Network | Matcher, Any]:
        """Return the network ready to train, and PEFT's handle on its LoRA adapters if it has any."""
        torch.manual_seed(self.seed)
        network = load_network(self.start, self.comparisons)
        backbone, head = network.backbone, head_of(network.backbone) if isinstance(network, Network) else None
        if uses_bf16(self.settings) and not on_gpu():
            backbone.set_attn_implementation("eager")  # The fused kernel's backward pass is slow there.
        if self.is_fresh and head:  # The evidence is a good start, which a loud head would drown.
            for parameter in head.parameters():
                parameter.data *= FRESH_HEAD_SCALE
        # Most words are in no pair. If some embeddings moved, the rest would be left behind.
        backbone.get_input_embeddings().requires_grad_(False)
        adapters = _add_lora_adapters(backbone, head, rank) if (rank := self.settings.lora_rank) else None
        if not head and getattr(backbone, "pooler", None):  # An embedder's is never used.
            backbone.pooler.requires_grad_(False)
        if self.settings.gradient_checkpointing:
            backbone.activation_checkpointing_enable({"use_reentrant": False})
        # No dropout, so both sides of a pair are read alike. `eval` would stop checkpointing too.
        for module in backbone.train().modules():
            module.training = hasattr(module, "gradient_checkpointing")
        return network, adapters


def _add_lora_adapters(backbone: Any, head: torch.nn.Linear | None, rank: int) -> Any:
    """Add LoRA adapters to every linear layer but the head, which is trained in full."""
    from peft import LoraConfig, LoraModel

    kinds = (torch.nn.Linear, Conv1D)
    targets = [
        name for name, module in backbone.named_modules() if isinstance(module, kinds) and module is not head
    ]
    adapters = LoraModel(backbone, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), "default")
    if head:
        head.requires_grad_()
    return adapters


def _train_step(engine: Engine, step: Sequence[EncodedExample], accumulation: int) -> float:
    """Make one update and return its loss, which does not depend on how the step is split up."""
    parts, loss = ranks.world_size() * accumulation, 0.0
    total_weight = sum(pair.weight for example in step for pair in example.pairs)
    for part in range(ranks.rank(), parts, ranks.world_size()):
        own = step[part::parts]
        # A rank with nothing to do must still take part in gathering weights and reducing gradients.
        share = _summed_loss(engine, own or step[:1]) * bool(own) / total_weight
        engine.learn(share * parts)
        loss += float(share.detach())
    if not math.isfinite(loss := ranks.all_reduce_sum(loss)):
        raise WorkError(_DIVERGED)
    return loss


def _summed_loss(engine: Engine, examples: Sequence[EncodedExample]) -> torch.Tensor:
    """Return the weighted sum of the pairs' Bradley-Terry, pointwise and centring losses."""
    corrections = engine.rewards([row for example in examples for row in example.rows])
    rewards = corrections + corrections.new_tensor(
        [score for example in examples for score in example.evidence]
    )
    start, sides = 0, []
    for example in examples:
        sides += [(start + pair.chosen, start + pair.rejected) for pair in example.pairs]
        start += len(example.rows)
    positions = torch.tensor(sides).T
    chosen, rejected = rewards[positions]
    terms = [(pair.margin, pair.weight) for example in examples for pair in example.pairs]
    margins, weights = rewards.new_tensor(terms).T
    pointwise = (softplus(-chosen) + softplus(rejected)) / 2
    squared_corrections = corrections[positions].square().sum(dim=0)
    return torch.dot(
        weights,
        bradley_terry_loss(chosen, rejected, margins)
        + POINTWISE * pointwise
        + CENTRING * squared_corrections,
    )


def _rate_factor(step: int, steps: int) -> float:
    """Return the learning rate's multiplier at this step: a linear warm-up, then a linear decay."""
    warm_up = math.ceil(WARM_UP_SHARE * steps)
    return min((step + 1) / warm_up, (steps - step) / (steps - warm_up + 1))
