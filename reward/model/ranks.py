"""The processes that train together: this one alone, several that it starts, or those of a torchrun."""

import atexit
import multiprocessing
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import torch.distributed as distributed
from torch.multiprocessing.spawn import ProcessException, start_processes

from toolchat.errors import InputError, WorkError, as_user_error
from toolchat.models.client import unload_chat_model
from toolchat.models.hardware import device, on_gpu
from toolchat.models.memory import release_memory
from toolchat.signals import end_with_parent


def is_launched() -> bool:
    """Whether torchrun started this process. It runs the whole command once for each rank."""
    return {"RANK", "WORLD_SIZE", "MASTER_ADDR"} <= os.environ.keys()


def rank() -> int:
    if distributed.is_initialized():
        return distributed.get_rank()
    return int(os.environ["RANK"]) if is_launched() else 0


def world_size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def planned(count: int) -> int:
    """Return the number of ranks that will train: torchrun's count if it is in use, or else `count`."""
    return int(os.environ["WORLD_SIZE"]) if is_launched() else count


def all_reduce_sum(value: float) -> float:
    """Return the sum of a value over all ranks. It is also a barrier: each rank waits for the others."""
    if world_size() == 1:
        return value
    total = torch.tensor(value, dtype=torch.float64, device=device())
    distributed.all_reduce(total)
    return total.item()


def run_on_ranks(work: Callable[[], None], count: int, key: str = "reward.ranks") -> None:
    """Run `work` on `count` distributed ranks, pickling it if there are several. Errors name `key`."""
    if is_launched():
        _join_process_group(int(os.environ.get("LOCAL_RANK", 0)))
        return work()
    if count == 1:
        with patch.dict(os.environ):  # Or a later trainer in this process would take itself for a rank.
            _join_process_group(0, store=distributed.HashStore(), rank=0, world_size=1)  # type: ignore[attr-defined]
            return work()
    if on_gpu() and torch.cuda.device_count() < count:
        cause = f"{count} ranks cannot share {torch.cuda.device_count()} GPUs"
        raise InputError(key, cause, "Use one for each GPU.")
    # The first rank shares its GPU with this process.
    unload_chat_model()
    release_memory()
    errors = torch.multiprocessing.get_context("spawn").SimpleQueue()
    with tempfile.TemporaryDirectory() as folder:
        started = start_processes(
            _run_spawned_rank, (work, count, Path(folder, "store"), errors), count, join=False
        )
        try:
            while not started.join():
                pass
        except ProcessException as ended:
            # One rank's own error says more than the lost connection that the others report.
            if not errors.empty():
                raise errors.get() from None
            raise WorkError(
                f"{str(ended).strip()}\nThe same command resumes at the last checkpoint."
            ) from None
        finally:
            for process in started.processes:
                process.kill()


def _run_spawned_rank(rank: int, work: Callable[[], None], count: int, store: Path, errors: Any) -> None:
    """Join the process group in a spawned process, run `work`, and report any error to the parent."""
    parent = multiprocessing.parent_process()
    assert parent
    end_with_parent(parent.sentinel)
    torch.set_num_threads(max(torch.get_num_threads() // count, 1))
    # Accelerate reads these, and not the group.
    os.environ.update(RANK=str(rank), WORLD_SIZE=str(count), LOCAL_WORLD_SIZE=str(count))
    _join_process_group(rank, init_method=store.as_uri(), rank=rank, world_size=count)
    try:
        work()
    except Exception as error:
        errors.put(as_user_error(error))
        raise SystemExit(1) from None


def _join_process_group(local_rank: int, /, **rendezvous: Any) -> None:
    """Join the process group until exit. Left to itself, DeepSpeed would listen on every interface."""
    os.environ.update(LOCAL_RANK=str(local_rank), DS_ACCELERATOR=device().type)
    if distributed.is_initialized():
        return
    if rendezvous:
        os.environ.update(GLOO_SOCKET_IFNAME="lo", NCCL_SOCKET_IFNAME="lo")
    if on_gpu():
        torch.cuda.set_device(local_rank)
        rendezvous["device_id"] = local_rank
    distributed.init_process_group("nccl" if on_gpu() else "gloo", **rendezvous)
    atexit.register(distributed.destroy_process_group)
