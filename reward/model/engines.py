"""What turns a loss into an update: DeepSpeed where it is installed, plain torch elsewhere."""

import atexit
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from typing import Any, Literal, Protocol

import torch
from torch.optim import Optimizer

MAX_GRADIENT_NORM = 1.0
EngineName = Literal["deepspeed", "torch"]


class Engine(Protocol):
    """The part of DeepSpeed's engine that a training step uses."""

    def __call__(self, **inputs: torch.Tensor) -> Any: ...

    def backward(self, loss: torch.Tensor) -> None: ...

    def step(self) -> None: ...


class _TorchEngine:
    def __init__(self, network: torch.nn.Module, optimizer: Optimizer) -> None:
        self.network, self.optimizer = network, optimizer

    def __call__(self, **inputs: torch.Tensor) -> Any:
        return self.network(**inputs)

    def backward(self, loss: torch.Tensor) -> None:
        loss.backward()

    def step(self) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
        self.optimizer.step()
        self.optimizer.zero_grad()


@contextmanager
def _on_torch(network: torch.nn.Module, optimizer: Optimizer) -> Iterator[Engine]:
    yield _TorchEngine(network, optimizer)


@contextmanager
def _on_deepspeed(network: torch.nn.Module, optimizer: Optimizer) -> Iterator[Engine]:
    _form_group_of_one()
    # DeepSpeed logs to standard output, which is for results.
    with redirect_stdout(sys.__stderr__):
        import deepspeed

    logging.getLogger("DeepSpeed").setLevel(logging.ERROR)
    # Shared memory is no use to one rank, and compiling it takes a minute and needs g++.
    deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
    config = {
        "train_micro_batch_size_per_gpu": 1,
        "gradient_clipping": MAX_GRADIENT_NORM,
        "steps_per_print": sys.maxsize,
    }
    engine, *_ = deepspeed.initialize(model=network, optimizer=optimizer, config=config)
    try:
        yield engine
    finally:
        engine.destroy()


def _form_group_of_one() -> None:
    """DeepSpeed would listen on every interface. It caches the group, so this one lasts until exit."""
    if torch.distributed.is_initialized():
        return
    on_gpu = torch.cuda.is_available()
    os.environ.update(LOCAL_RANK="0", GLOO_SOCKET_IFNAME="lo", DS_ACCELERATOR="cuda" if on_gpu else "cpu")
    store = torch.distributed.HashStore()  # type: ignore[attr-defined]
    torch.distributed.init_process_group("nccl" if on_gpu else "gloo", store=store, rank=0, world_size=1)
    atexit.register(torch.distributed.destroy_process_group)


ENGINES: dict[EngineName, Callable[[torch.nn.Module, Optimizer], AbstractContextManager[Engine]]] = {
    "deepspeed": _on_deepspeed,
    "torch": _on_torch,
}
