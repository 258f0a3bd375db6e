import os
from unittest.mock import patch

import pytest
import torch

from reward.model import ranks
from toolchat.errors import InputError
from toolchat.models import hardware
from toolchat.models.hardware import device

OLD_DRIVER = (
    "The NVIDIA driver on your system is too old (found version 12060). Please update your GPU driver by "
    "downloading and installing a new version."
)


@pytest.fixture(autouse=True)
def undecided():
    device.cache_clear()
    with patch.dict(os.environ):
        os.environ.pop("CUDA_VISIBLE_DEVICES", None)
        yield
    device.cache_clear()


@pytest.fixture
def install_gpus(monkeypatch):
    """Fake the driver beneath a CUDA 13 build. torch's own code still counts the cards."""

    def install_gpus(count, *, error=None, capability=(9, 0)):
        def start_runtime():
            if error:
                raise RuntimeError(error)

        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
        monkeypatch.setattr(torch._C, "_cuda_getDeviceCount", lambda: 0 if error else count, raising=False)
        monkeypatch.setattr(torch.cuda, "_raw_device_count_nvml", lambda: count)
        monkeypatch.setattr(torch.cuda, "init", start_runtime)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])

    return install_gpus


def act_as_deepspeed():
    """Do what importing DeepSpeed does to torch."""
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"


@pytest.mark.parametrize("is_deepspeed_first", [False, True])
def test_an_old_driver_means_the_cpu_for_every_library(install_gpus, capsys, is_deepspeed_first):
    install_gpus(2, error=OLD_DRIVER)
    if is_deepspeed_first:
        act_as_deepspeed()
        assert torch.cuda.is_available()  # noqa: TID251
    assert device().type == "cpu"
    act_as_deepspeed()
    assert (device().type, torch.cuda.is_available(), torch.cuda.device_count()) == ("cpu", False, 0)  # noqa: TID251
    [line] = capsys.readouterr().err.splitlines()
    assert "too old (found version 12060), and PyTorch is built for CUDA 13.0. Update the driver, or" in line


@pytest.mark.parametrize(("count", "expected"), [(0, "cpu"), (1, "cuda")])
def test_a_working_gpu_or_none_needs_no_word(install_gpus, capsys, count, expected):
    install_gpus(count, capability=(7, 5))
    assert (device().type, capsys.readouterr().err) == (expected, "")


def test_a_gpu_attends_without_cudnn(install_gpus):
    install_gpus(1)
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert device().type == "cuda" and not torch.backends.cuda.cudnn_sdp_enabled()


def test_a_card_older_than_the_build_is_not_used(install_gpus, capsys):
    install_gpus(1, capability=(7, 0))
    assert device().type == "cpu"
    assert "capability is 7.0, and PyTorch is built for CUDA 13.0, which needs 7.5" in capsys.readouterr().err


def test_a_cpu_build_beside_a_gpu_is_named_once_and_not_by_child_processes(monkeypatch, capsys):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    monkeypatch.setattr(hardware.shutil, "which", lambda name: f"/usr/bin/{name}")
    assert device().type == device.__wrapped__().type == "cpu"
    assert capsys.readouterr().err.count("is built without CUDA") == 1


@pytest.fixture
def events(monkeypatch):
    class Finished:
        processes = ()

        def join(self):
            return True

    events = []
    monkeypatch.setattr(torch.cuda, "empty_cache", lambda: events.append("free"))
    monkeypatch.setattr(ranks, "start_processes", lambda *_, **__: events.append("spawn") or Finished())
    return events


def test_cached_gpu_memory_is_freed_before_ranks_start(install_gpus, events):
    install_gpus(2)
    ranks.run_on_ranks(print, 2)
    assert events == ["free", "spawn"]


def test_ranks_cannot_outnumber_usable_gpus(install_gpus, events):
    install_gpus(1)
    with pytest.raises(InputError, match="2 ranks cannot share 1 GPUs"):
        ranks.run_on_ranks(print, 2)


def test_an_unusable_gpu_does_not_limit_cpu_ranks(install_gpus, events):
    install_gpus(1, error=OLD_DRIVER)
    ranks.run_on_ranks(print, 2)
    assert "spawn" in events
