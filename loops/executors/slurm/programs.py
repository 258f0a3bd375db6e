"""Checks that jobs will find what they run, where the submitting machine can tell."""

import shutil
from collections.abc import Iterable
from importlib.metadata import version

from loops.executors.slurm.site import Resources, SiteProfile
from toolchat.errors import InputError
from toolchat.progress import console


def check_serve_command(site: SiteProfile) -> None:
    """Raise if the server's program is missing. Only warn if its job may bring the program itself."""
    assert site.serve
    program, resources = site.serve.command[0], site.resources("serve")
    if _is_in_container(resources) or shutil.which(program, path=resources.env.get("PATH")):
        return
    if resources.modules or resources.setup:
        console.print(f"{program} is not found here, so the serve job's modules or setup must provide it.")
        return
    remedy = "Install it, give its full path, or set the serve job's modules, setup or container."
    raise InputError("serve.command", f"the program {program} is not found", remedy)


def check_gpu_build(site: SiteProfile, stages: Iterable[str]) -> None:
    """Raise if a stage would hold GPUs with this environment's PyTorch, and that is a CPU build."""
    if not version("torch").endswith("+cpu"):
        return
    for stage in stages:
        resources = site.resources(stage)
        if resources.gpus and not (resources.python or _is_in_container(resources)):
            cause = f"{stage} asks for GPUs, but this environment's PyTorch is built without CUDA"
            remedy = "Delete .venv and run `make install TORCH_INDEX=`, or set `python` in the profile."
            raise InputError("--site", cause, remedy)


def _is_in_container(resources: Resources) -> bool:
    uses_pyxis = any(option.startswith("--container") for option in resources.srun + resources.sbatch)
    return bool(resources.container) or uses_pyxis
