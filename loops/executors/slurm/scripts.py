"""Batch scripts. Every path and value in one is quoted, for bash or for sbatch, and stays text."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from huggingface_hub import constants as hub
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from loops.executors.slurm.environment import export_lines
from loops.executors.slurm.queue import job_name
from loops.executors.slurm.site import SHIPPED, Resources, SiteProfile
from loops.executors.slurm.steps import JobStep, ServerJob
from loops.executors.worker import stage_command
from loops.run.config import Config
from loops.run.folder import RunFolder
from reward.model.settings import RewardSettings
from toolchat.errors import InputError
from toolchat.secrets.finding import in_environment

_MIN_KEY_LENGTH = 12


def script_path(folder: RunFolder, name: str) -> Path:
    return folder.slurm / f"{name}.sbatch"


def address_file(folder: RunFolder, server: ServerJob) -> Path:
    """Return the file in which a server's job writes its URL."""
    return folder.slurm.resolve() / f"{server.name}.url"


def log_path(folder: RunFolder, name: str, task_id: str) -> Path:
    return folder.slurm / "logs" / f"{name}.{task_id}.log"


def array_option(shards: Sequence[int], throttle: int | None) -> str:
    """Return sbatch's `--array` option for these shards, with a limit on how many run at once."""
    is_range = len(shards) > 1 and shards[-1] - shards[0] == len(shards) - 1
    listed = f"{shards[0]}-{shards[-1]}" if is_range else ",".join(map(str, shards))
    return f"--array={listed}" + (f"%{throttle}" if throttle else "")


def write_scripts(
    steps: Sequence[JobStep], servers: Mapping[str, ServerJob], site: SiteProfile
) -> list[Path]:
    """Write a batch script for each step and server, and return their paths in starting order."""
    scripts = {}
    for before, step in zip([None, *steps], steps, strict=False):
        server = servers.get(step.name)
        if server and server.users[0] is step:
            scripts[server.name] = _server_script(server, before, site)
        scripts[step.name] = _step_script(step, before, server, site)
    return _save_scripts(scripts, steps[0].round.config, steps[0].round.folder)


def write_teaching_script(
    arguments: Sequence[str], config: Config, folder: RunFolder, site: SiteProfile
) -> Path:
    resources = site.resources("teach")
    command = [resources.interpreter, "-P", "-m", "toolhone", "teach", *arguments]
    ranks = _torchrun_ranks("teach", config, resources)
    text = _render_script(
        "teach.sbatch.jinja",
        folder,
        "teach",
        resources,
        None,
        command=command,
        ranks=ranks,
    )
    return _save_scripts({"teach": text}, config, folder)[0]


def check_loggable(folder: RunFolder) -> None:
    """Raise if Slurm could not write logs under this folder's path."""
    if not (path := str(folder.root.resolve())).isprintable() or "\\" in path:
        cause = "Slurm cannot write logs under a path with a backslash or a line break"
        raise InputError(repr(path), cause, "Choose another --out.")


def _save_scripts(scripts: Mapping[str, str], config: Config, folder: RunFolder) -> list[Path]:
    """Write scripts to the run's `slurm/` and return their paths. Raise if one holds an API key."""
    keys = {os.environ.get(role.api_key_env, ""): role.api_key_env for role in config.roles.values()}
    for key, variable in (keys | in_environment()).items():
        if len(key) >= _MIN_KEY_LENGTH and any(key in text for text in scripts.values()):
            remedy = "Take it out. Jobs inherit the variable."
            raise InputError("--site", f"the profile holds the value of {variable}", remedy)
    (folder.slurm / "logs").mkdir(parents=True, exist_ok=True)
    for name, text in scripts.items():
        folder.outputs.write_lines(script_path(folder, name), [text])
    return [script_path(folder, name) for name in scripts]


def _step_script(step: JobStep, before: JobStep | None, server: ServerJob | None, site: SiteProfile) -> str:
    round, resources = step.round, site.resources(step.kind)
    command = stage_command(resources.interpreter, round, step.kind)
    if server and site.serve:
        command += [
            f"--server={address_file(round.folder, server)}",
            f"--wait-minutes={site.serve.wait_minutes:g}",
        ]
    return _render_script(
        "stage.sbatch.jinja",
        round.folder,
        step.name,
        resources,
        array=array_option(step.shards, resources.throttle) if step.is_array else None,
        step=step,
        before=before,
        server=server,
        command=command,
        address=server and address_file(round.folder, server),
        ranks=_torchrun_ranks(step.kind, round.config, resources)
        if step.stage and step.stage.follower_work
        else None,
        summary=round.folder.summary.resolve(),
        run_prefix=job_name(round.folder, ""),
    )


def _torchrun_ranks(stage: str, config: Config, resources: Resources) -> int | None:
    """Return how many ranks train on each node, or None if one plain process will do."""
    teaching = config.student.train if config.student and stage == "teach" else None
    reward = config.reward or RewardSettings()
    ranks = resources.gpus or (teaching or reward).ranks
    if resources.nodes * ranks == 1:
        return None
    if teaching:
        teaching.check_ranks(resources.nodes * ranks)
    elif reward.engine == "torch":
        cause = "plain torch trains in one process, and train has several nodes, GPUs or ranks"
        raise InputError("reward.engine", cause, "Use DeepSpeed, or give train one of each.")
    return ranks


def _server_script(server: ServerJob, before: JobStep | None, site: SiteProfile) -> str:
    """Return the text of the batch script that serves the writer's model."""
    round, resources = server.users[0].round, site.resources("serve")
    assert site.serve and round.config.writer
    places = {
        "{model}": shlex.quote(round.config.writer.model),
        "{gpus}": str(resources.gpus or 1),
        "{host}": '"$host"',
        "{port}": '"$port"',
    }
    pattern = f"({'|'.join(map(re.escape, places))})"
    words = (filter(None, re.split(pattern, word)) for word in site.serve.command)
    return _render_script(
        "serve.sbatch.jinja",
        round.folder,
        server.name,
        resources,
        array=None,
        server=server,
        before=before,
        command=" ".join(
            "".join(places.get(part) or shlex.quote(part) for part in word) or "''" for word in words
        ),
        address=address_file(round.folder, server),
        key_variable=round.config.writer.api_key_env,
        users=",".join(job_name(round.folder, user.name) for user in server.users),
    )


def _render_script(
    template: str, folder: RunFolder, name: str, resources: Resources, array: str | None, **values: object
) -> str:
    """Return a script from its template, with the `#SBATCH` lines and exports for these resources."""
    gpu = ":".join(filter(None, ["gpu", resources.gpu_type, str(resources.gpus)]))
    unpatterned = RunFolder(Path(str(folder.root.resolve()).replace("%", "%%")))
    options = {
        "job-name": job_name(folder, name),
        "chdir": folder.slurm.resolve(),
        "output": log_path(unpatterned, name, "%A_%a" if array else "%j"),
        "partition": resources.partition,
        "account": resources.account,
        "qos": resources.qos,
        "time": resources.time,
        "nodes": resources.nodes,
        "cpus-per-task": resources.cpus,
        "mem": resources.memory,
        "gres": resources.gpus and gpu,
    }
    directives = [f"--{option}={_quote_for_sbatch([value])}" for option, value in options.items() if value]
    directives += filter(None, [array, _quote_for_sbatch(resources.sbatch)])
    # Jobs look for the snapshots where submitting has put them.
    caches = {"HF_HUB_CACHE": hub.HF_HUB_CACHE, "HF_ASSETS_CACHE": hub.HF_ASSETS_CACHE}
    env = {
        "HF_HUB_OFFLINE": "1",
        **resources.env,
        **{key: str(Path(path).resolve()) for key, path in caches.items()},
    }
    return _TEMPLATES.get_template(template).render(
        values, directives=directives, resources=resources, exports=export_lines(env), is_array=bool(array)
    )


def _quote_for_sbatch(words: Iterable[object]) -> str:
    """Return words quoted by sbatch's rules: a backslash escapes in any quotes, and nothing expands."""
    return " ".join(
        word if re.fullmatch(r"[\w%/.,:=+@-]+", word) else '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'
        for word in map(str, words)
    )


_TEMPLATES = Environment(
    loader=FileSystemLoader(SHIPPED), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters |= {"quoted": lambda value: shlex.quote(str(value)), "words": shlex.join}
