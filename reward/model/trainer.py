"""One rank's part in training the network to correct the evidence, by Bradley-Terry."""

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

from reward.features.linear_scorer import POINTWISE
from reward.model import ranks
from reward.model.checkpoints import Checkpoints
from reward.model.engines import ENGINES, Engine, EngineName, Weights, uses_bf16
from reward.model.examples import EncodedExample
from reward.model.network import Network, head_of, load_backbone
from reward.model.settings import RewardSettings
from toolchat.errors import WorkError
from toolchat.identity import content_id
from toolchat.progress import console, track
from toolchat.signals import TERMINATED, deferring_term

CENTRING = 0.04
"""The weight of a penalty on the network's squared output. It keeps quiet where the evidence is enough."""
WARM_UP_SHARE = 0.1
FRESH_HEAD_SCALE = 0.1
CHECKPOINTS = "checkpoints"
_LOSSES = "losses"


def bradley_terry_loss(chosen: torch.Tensor, rejected: torch.Tensor, margin: Any = 0) -> torch.Tensor:
    return softplus(margin - (chosen - rejected))


@dataclass(frozen=True)
class RewardTrainer:
    start: str
    is_fresh: bool
    """Whether `start` is a backbone, as opposed to an earlier reward model."""
    steps: list[list[EncodedExample]]
    settings: RewardSettings
    engine: EngineName
    seed: int
    work: Path

    def __call__(self) -> None:
        if ranks.summed(self._result.is_file()):
            return
        settings, is_first = self.settings, ranks.rank() == 0
        if is_first and (parts := ranks.world_size() * settings.accumulation) > 2 * max(map(len, self.steps)):
            console.print(f"Most of a step's {parts} parts will be empty. Raise reward.batch_size.")
        network, _ = self._network()
        trained = [each for each in network.parameters() if each.requires_grad]
        optimizer = torch.optim.AdamW(trained, lr=settings.learning_rate, weight_decay=0, fused=True)
        engine = ENGINES[self.engine](network, optimizer, settings)
        checkpoints = Checkpoints(self.work / CHECKPOINTS, self._fingerprint)
        losses = checkpoints.resume(engine)
        log = SummaryWriter(self.work / "logs", purge_step=len(losses) + 1) if is_first else None
        remaining = self.steps[len(losses) :]
        with deferring_term() as is_asked_to_stop, log or nullcontext():
            for step in track(remaining, f"training on {self.engine}") if is_first else remaining:
                rate = settings.learning_rate * _rate_factor(len(losses), len(self.steps))
                optimizer.param_groups[0]["lr"] = rate
                losses.append(_learn(engine, step, settings.accumulation))
                if log:
                    log.add_scalar("loss", losses[-1], len(losses))
                    log.add_scalar("learning_rate", rate, len(losses))
                if len(losses) == len(self.steps):
                    break
                # The signal may reach the ranks in different steps, and they must all stop after one.
                must_stop = ranks.summed(is_asked_to_stop.is_set())
                if must_stop or len(losses) % settings.checkpoint_steps == 0:
                    checkpoints.save(engine, losses)
                if must_stop:
                    raise SystemExit(TERMINATED)
            self._save_result(engine.finish(), losses)

    def collect(self) -> tuple[Network, list[float]]:
        """A plain network with the trained weights, and each step's loss."""
        weights = load_file(self._result)
        if not all(each.isfinite().all() for each in weights.values()):
            raise _diverged()
        losses, (network, adapters) = weights.pop(_LOSSES).tolist(), self._network()
        assert not network.load_state_dict(weights, strict=False).unexpected_keys
        return Network(adapters.merge_and_unload()) if adapters else network, losses

    def _save_result(self, weights: Weights, losses: list[float]) -> None:
        if ranks.rank() == 0:
            self._result.parent.mkdir(exist_ok=True)
            unfinished = self._result.with_suffix(".tmp")
            save_file(weights | {_LOSSES: torch.tensor(losses)}, unfinished)
            unfinished.replace(self._result)

    @property
    def _result(self) -> Path:
        return self.work / CHECKPOINTS / f"{self._fingerprint}.safetensors"

    @cached_property
    def _fingerprint(self) -> str:
        # Tuples of numbers hash alike in every process.
        lessons = [
            hash((*each.rows, *each.evidence, *each.contrasts)) for step in self.steps for each in step
        ]
        settings = self.settings.model_dump(exclude={"ranks", "checkpoint_steps", "gradient_checkpointing"})
        return content_id(self.start, self.engine, self.seed, settings, lessons)

    def _network(self) -> tuple[Network, Any]:
        """And PEFT's handle on its adapters, if it has any."""
        torch.manual_seed(self.seed)
        backbone = load_backbone(self.start)
        if uses_bf16(self.settings) and not torch.cuda.is_available():
            backbone.set_attn_implementation("eager")  # The fused kernel's backward pass is slow there.
        if self.is_fresh:  # The evidence is a good start, which a loud head would drown.
            for parameter in head_of(backbone).parameters():
                parameter.data *= FRESH_HEAD_SCALE
        # Most words are in no pair. If some embeddings moved, the rest would be left behind.
        backbone.get_input_embeddings().requires_grad_(False)
        adapters = _with_adapters(backbone, rank) if (rank := self.settings.lora_rank) else None
        if self.settings.gradient_checkpointing:
            backbone.activation_checkpointing_enable({"use_reentrant": False})
        return Network(_without_dropout(backbone.train())), adapters


def _with_adapters(backbone: Any, rank: int) -> Any:
    """Beside each linear layer. The head is trained in full."""
    from peft import LoraConfig, LoraModel

    head, kinds = head_of(backbone), (torch.nn.Linear, Conv1D)
    targets = [
        name for name, each in backbone.named_modules() if isinstance(each, kinds) and each is not head
    ]
    adapters = LoraModel(backbone, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), "default")
    head.requires_grad_()
    return adapters


def _without_dropout(backbone: Any) -> Any:
    """It would give the two sides of a pair different noise. `eval` would also turn checkpointing off."""
    for module in backbone.modules():
        module.training = hasattr(module, "gradient_checkpointing")
    return backbone


def _learn(engine: Engine, step: Sequence[EncodedExample], accumulation: int) -> float:
    """One update. Each pair has the same say, however the step is cut into ranks and parts."""
    parts, loss = ranks.world_size() * accumulation, 0.0
    whole = sum(contrast.weight for lesson in step for contrast in lesson.contrasts)
    for part in range(ranks.rank(), parts, ranks.world_size()):
        own = step[part::parts]
        # A rank with nothing to do must still take part in gathering weights and reducing gradients.
        share = _summed_loss(engine, own or step[:1]) * bool(own) / whole
        engine.learn(share * parts)
        loss += float(share.detach())
    if not math.isfinite(loss := ranks.summed(loss)):
        raise _diverged()
    return loss


def _summed_loss(engine: Engine, lessons: Sequence[EncodedExample]) -> torch.Tensor:
    corrections = engine.rewards([row for lesson in lessons for row in lesson.rows])
    rewards = corrections + corrections.new_tensor([each for lesson in lessons for each in lesson.evidence])
    start, sides = 0, []
    for lesson in lessons:
        sides += [(start + each.chosen, start + each.rejected) for each in lesson.contrasts]
        start += len(lesson.rows)
    positions = torch.tensor(sides).T
    chosen, rejected = rewards[positions]
    terms = [(each.margin, each.weight) for lesson in lessons for each in lesson.contrasts]
    margins, weights = rewards.new_tensor(terms).T
    pointwise = (softplus(-chosen) + softplus(rejected)) / 2
    noise = corrections[positions].square().sum(dim=0)
    return torch.dot(
        weights, bradley_terry_loss(chosen, rejected, margins) + POINTWISE * pointwise + CENTRING * noise
    )


def _rate_factor(step: int, steps: int) -> float:
    warm_up = math.ceil(WARM_UP_SHARE * steps)
    return min((step + 1) / warm_up, (steps - step) / (steps - warm_up + 1))


def _diverged() -> WorkError:
    return WorkError("The training loss is not finite, so no model was saved. Lower reward.learning_rate.")
