"""What `make install` asks pip for, what the dependency ranges leave room for, and what a wheel holds."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.services.commands import serving

ROOT = Path(__file__).parents[1]


@pytest.fixture
def downloads(save, tmp_path):
    """Run the real Makefile on a machine of stub programs, and return the pip commands that may download."""

    def downloads(system, *arguments, has_driver=False, has_wheel=False):
        programs = {
            "bin/uname": f"echo {system}",
            "bin/python3": "",
            "bin/touch": "",
            ".venv/bin/pip": f'case "$*" in *--no-index*) exit {int(not has_wheel)};; *) echo "$*";; esac',
        }
        for name, script in (programs | ({"bin/nvidia-smi": ""} if has_driver else {})).items():
            save(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
        for name in ("Makefile", "pyproject.toml", "constraints.txt"):
            shutil.copy(ROOT / name, tmp_path)
        command = [shutil.which("make"), "--silent", "install", *arguments]
        printed = subprocess.check_output(command, cwd=tmp_path, env={"PATH": tmp_path / "bin"}, text=True)
        return printed.splitlines()

    return downloads


def test_linux_with_no_driver_gets_the_cpu_build_first(downloads):
    torch, project = downloads("Linux")
    assert torch.endswith("/cpu torch") and "--editable" in project


def test_a_user_can_name_the_build(downloads):
    torch, _ = downloads("Linux", "TORCH_INDEX=file:///cu126", has_driver=True)
    assert torch.endswith("--index-url file:///cu126 torch")


@pytest.mark.parametrize(
    ("arguments", "machine"),
    [
        (["Linux"], {"has_driver": True}),
        (["Linux"], {"has_wheel": True}),
        (["Linux", "TORCH_INDEX="], {}),
        (["Darwin"], {}),
    ],
)
def test_otherwise_no_other_index_is_asked(downloads, arguments, machine):
    [project] = downloads(*arguments, **machine)
    assert "--index-url" not in project


@pytest.mark.parametrize(
    "needed",
    [
        # What a resolver picks beside vLLM 0.36.
        {"fastapi": "0.136.3", "numpy": "2.3.5", "torch": "2.14.0", "llguidance": "1.7.6"},
        # The last release with a wheel for macOS 14.
        {"faiss-cpu": "1.15.1"},
    ],
)
def test_the_ranges_admit_vllm_and_macos_14(needed):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ours = [requirement for requirement in map(Requirement, listed) if requirement.name in needed]
    assert ours
    assert [str(wanted) for wanted in ours if needed[wanted.name] not in wanted.specifier] == []


@pytest.fixture
def repository(tmp_path):
    """A git repository of the files that a build reads."""
    folder = tmp_path / "repository"
    built = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    for name in (*built["packages"], "slurm", "examples"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=All"]):
        subprocess.run([*git, *words], cwd=folder, check=True)
    return folder


@pytest.mark.slow
def test_a_wheel_from_a_git_url_works_outside_the_checkout(repository, tiny, tmp_path):
    pip, environment = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "environment"
    subprocess.run([*pip, "wheel", "--no-deps", f"git+{repository.as_uri()}"], cwd=tmp_path, check=True)
    shutil.rmtree(repository)
    venv.create(environment)
    [wheel], [packages] = tmp_path.glob("*.whl"), environment.glob("lib/*/site-packages")
    subprocess.run([*pip, "--python", environment, "install", "--no-deps", wheel], check=True)
    # This lends the dependencies but not the checkout, since the .pth files of such a folder are not read.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    program, variables = environment / "bin/toolhone", os.environ | {"PYTHONPATH": ""}
    small = ["writer=null", "student=null", "extra_students=[]", "grading.entailment_model=null", "rounds=1"]
    small += ["dialogues=8", "held_out={validation_dialogues: 3, test_dialogues: 3}", "pairs.limit=20"]
    small += [f"reward.backbone={tiny['encoder']}", "reward.engine=torch"]
    for words in (
        ["init", "agent"],
        ["run", "agent/toolhone.yaml", "--out", "run", "--set", *small],
        ["slurm", "submit", "run/config.yaml", "--out", "queued", "--site", "cpu", "--dry-run"],
    ):
        subprocess.run([program, *words], cwd=tmp_path, env=variables, check=True)
    with serving([program, "browse", "run", "--no-open"], cwd=tmp_path, env=variables) as client:
        page = client.get("/").raise_for_status()
        assets = re.findall(r'(?:src|href)="([^"]+\.(?:js|css))"', page.text)
        assert {client.get(asset).status_code for asset in assets} == {200}
