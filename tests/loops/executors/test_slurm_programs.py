import pytest

import toolhone
from loops import preflight
from loops.executors.slurm import programs
from toolchat.errors import InputError


class Passed(Exception):
    """The submission got as far as checking its sources."""


@pytest.fixture
def submit(examples, save, tmp_path, monkeypatch):
    for name in ("sbatch", "squeue", "scancel", "scontrol"):
        save(f"bin/{name}", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    def stop(_config):
        raise Passed

    def submit(site, *, torch="2.13.0", writer="{model: served}"):
        monkeypatch.setattr(preflight, "check_sources", stop)
        monkeypatch.setattr(programs, "version", lambda _: torch)
        profile = save("site.yaml", site)
        toolhone.submit_jobs(examples / "smoke.yaml", tmp_path / "run", profile, [f"writer={writer}"])

    return submit


def test_a_missing_vllm_is_refused_before_anything_is_queued(submit, save, tmp_path):
    with pytest.raises(InputError, match=r"serve\.command: the program vllm is not found\. Install it"):
        submit({"serve": {"gpus": 1}})
    assert not (tmp_path / "run").exists()
    with pytest.raises(Passed):
        submit({"serve": {"gpus": 1}}, writer="null")
    save("own/vllm", "").chmod(0o755)
    with pytest.raises(Passed):
        submit({"serve": {"env": {"PATH": str(tmp_path / "own")}}})


@pytest.mark.parametrize(
    ("site", "is_warned"),
    [
        ({"serve": {"container": "apptainer exec vllm.sif"}}, False),
        ({"serve": {"srun": "--container-image=vllm"}}, False),
        ({"serve": {"setup": ["source vllm/bin/activate"]}}, True),
        ({"serve": {}, "defaults": {"modules": "vllm"}}, True),
    ],
)
def test_a_job_may_bring_its_own_vllm(submit, capsys, site, is_warned):
    with pytest.raises(Passed):
        submit(site)
    assert ("vllm is not found here" in capsys.readouterr().err) == is_warned


def test_gpus_are_refused_only_for_this_environments_cpu_build(submit):
    with pytest.raises(InputError, match=r"train asks for GPUs, but .* TORCH_INDEX="):
        submit({"stages": {"train": {"gpus": 2}}}, torch="2.13.0+cpu")
    for own, torch in [({}, "2.13.0+cu126"), ({"python": "/opt/gpu/bin/python"}, "2.13.0+cpu")]:
        with pytest.raises(Passed):
            submit({"stages": {"train": {"gpus": 2, **own}}}, torch=torch)
