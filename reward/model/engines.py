"""Training engines that turn a loss into an update: DeepSpeed where it is installed, or plain torch."""

import logging
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal, Protocol

import torch
from torch.optim import Optimizer

from reward.model.scorer import Row
from reward.model.settings import RewardSettings
from toolchat.models.hardware import device, has_bf16

MAX_GRADIENT_NORM = 1.0
EngineName = Literal["deepspeed", "torch"]
Weights = dict[str, torch.Tensor]


class Engine(Protocol):
    def rewards(self, rows: Sequence[Row]) -> torch.Tensor:
        """Run the network forward, and return one reward for each row."""

    def learn(self, loss: torch.Tensor) -> None:
        """Backpropagate one micro-batch's loss. After a step's last one, update the weights."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...

    def finish(self) -> Weights:
        """Return the trained weights, gathered from all ranks."""


def uses_bf16(settings: RewardSettings) -> bool:
    return settings.precision == "bf16" or (settings.precision == "auto" and has_bf16())


class _Torch:
    def __init__(self, network: torch.nn.Module, optimizer: Optimizer, settings: RewardSettings) -> None:
        self.network, self.optimizer, self.settings = network.to(device()), optimizer, settings
        self.parts = 0

    def rewards(self, rows: Sequence[Row]) -> torch.Tensor:
        with torch.autocast(device().type, torch.bfloat16, enabled=uses_bf16(self.settings)):
            return torch.as_tensor(self.network(rows))

    def learn(self, loss: torch.Tensor) -> None:
        (loss / self.settings.accumulation).backward()
        self.parts += 1
        if self.parts % self.settings.accumulation == 0:
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
            self.optimizer.step()
            self.optimizer.zero_grad()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        torch.save([self.finish(), self.optimizer.state_dict()], folder / "state.pt")

    def load(self, folder: Path) -> None:
        weights, optimizer = torch.load(folder / "state.pt", weights_only=True)
        self.network.load_state_dict(weights, strict=False)
        self.optimizer.load_state_dict(optimizer)

    def finish(self) -> Weights:
        return {
            name: parameter.detach().cpu()
            for name, parameter in self.network.named_parameters()
            if parameter.requires_grad
        }


class _DeepSpeed:
    def __init__(self, network: torch.nn.Module, optimizer: Optimizer, settings: RewardSettings) -> None:
        deepspeed = import_deepspeed()
        # ZeRO's buckets are 2 GB each by default, whatever the model's size.
        size = min(sum(parameter.numel() for parameter in network.parameters()), 2 * 10**8) // 2 * 2
        buckets = {"reduce_bucket_size": size, "allgather_bucket_size": size}
        config = {
            "train_micro_batch_size_per_gpu": 1,
            "gradient_accumulation_steps": settings.accumulation,
            "gradient_clipping": MAX_GRADIENT_NORM,
            "bf16": {"enabled": uses_bf16(settings)},
            "zero_optimization": {"stage": settings.zero_stage, **buckets},
            "steps_per_print": sys.maxsize,
        }
        self.engine, *_ = deepspeed.initialize(model=network, optimizer=optimizer, config=config)

    def rewards(self, rows: Sequence[Row]) -> torch.Tensor:
        return torch.as_tensor(self.engine(rows))

    def learn(self, loss: torch.Tensor) -> None:
        self.engine.backward(loss)
        self.engine.step()

    def save(self, folder: Path) -> None:
        self.engine.save_checkpoint(str(folder.parent), folder.name, save_latest=False)

    def load(self, folder: Path) -> None:
        self.engine.load_checkpoint(str(folder.parent), folder.name)

    def finish(self) -> Weights:
        weights = trained_weights(self.engine.module)
        self.engine.destroy()
        return weights


def import_deepspeed() -> Any:
    """Import and return DeepSpeed, with its logging and its slow compiled op turned off."""
    with redirect_stdout(sys.__stderr__):  # It logs to standard output, which is for results.
        import deepspeed

    warnings.filterwarnings("ignore", category=FutureWarning, module="torch.distributed")  # At every step.
    logging.getLogger("DeepSpeed").setLevel(logging.ERROR)
    # Compiling this takes a minute and needs g++. Gloo serves as well.
    deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
    return deepspeed


def trained_weights(module: torch.nn.Module) -> Weights:
    """Gather the trained weights in fp32 on the first rank. Every rank must call this."""
    from deepspeed.utils import safe_get_full_fp32_param

    weights = {}
    for name, parameter in module.named_parameters():
        if parameter.requires_grad:
            master = safe_get_full_fp32_param(parameter)
            if torch.distributed.get_rank() == 0:
                weights[name] = (parameter if master is None else master).detach().float().cpu().clone()
    return weights


ENGINES: dict[EngineName, Callable[[torch.nn.Module, Optimizer, RewardSettings], Engine]] = {
    "deepspeed": _DeepSpeed,
    "torch": _Torch,
}
