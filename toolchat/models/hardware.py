"""The device that models run on in this process, and what it computes fast."""

import os
import shutil
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
import torch

from toolchat.progress import console

_OTHER_BUILD = "install a PyTorch build that suits it, from https://pytorch.org/get-started/locally/"


@cache
def device() -> torch.device:
    """Return the GPU if PyTorch can compute on it, and otherwise the CPU. Say so if a GPU goes unused.

    `torch.cuda.is_available()` cannot decide this. Once DeepSpeed is imported, it only counts the cards.
    """
    if not _has_gpu():
        return torch.device("cpu")
    if problem := _gpu_problem():
        console.print(f"The GPU cannot be used, so models run on the CPU. {problem}")
        # Libraries and child processes look for themselves, and must come to the same answer.
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        return torch.device("cpu")
    # cuDNN plans its attention anew for each length of input, which takes longer than a step does.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


def on_gpu() -> bool:
    return device().type == "cuda"


def has_bf16() -> bool:
    """Whether the GPU, or else the CPU, computes bfloat16 in hardware. Emulated, it is slower than fp32."""
    if on_gpu():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def memory_size() -> int:
    """Return the bytes of memory that the GPU has, or else this machine or container."""
    if on_gpu():
        return int(torch.cuda.get_device_properties().total_memory)
    size = int(psutil.virtual_memory().total)
    with suppress(OSError, ValueError):  # With no limit, the file is absent or says "max".
        size = min(size, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return size


def _has_gpu() -> bool:
    """Whether this process can see a GPU, usable or not."""
    if torch.backends.cuda.is_built():
        return torch.cuda.device_count() > 0
    return bool(shutil.which("nvidia-smi")) and os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")


def _gpu_problem() -> str | None:
    """Return why PyTorch cannot compute on the GPU, with the remedy. It takes no memory there."""
    if not torch.backends.cuda.is_built():
        return f"PyTorch {torch.__version__} is built without CUDA. To use the GPU, {_OTHER_BUILD}"
    build = f"PyTorch is built for CUDA {torch.version.cuda}"
    try:
        with warnings.catch_warnings(action="ignore"):  # They say the same in a paragraph.
            torch.cuda.init()
    except RuntimeError as error:
        cause = " ".join(str(error).split()).partition(". ")[0].rstrip(".")
        return f"{cause}, and {build}. Update the driver, or {_OTHER_BUILD}"
    major, minor = torch.cuda.get_device_capability()
    # Such as sm_75 or sm_90a. AMD's builds name theirs otherwise.
    compiled = [int(name[3:].rstrip("af")) for name in torch.cuda.get_arch_list() if name.startswith("sm_")]
    if 10 * major + minor < min(compiled, default=0):
        cause = f"Its compute capability is {major}.{minor}, and {build}, which needs {min(compiled) / 10}"
        return f"{cause}. To use the GPU, {_OTHER_BUILD}"
    return None
