"""Batch scripts. Every path and value in one is quoted, for bash or for sbatch, and stays text."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from huggingface_hub import constants as hub
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from loops.executors.slurm.environment import exports
from loops.executors.slurm.queue import job_name
from loops.executors.slurm.site import SHIPPED, Resources, SiteProfile
from loops.executors.slurm.steps import JobStep, ServerJob
from loops.executors.worker import stage_command
from loops.run.config import Config
from loops.run.folder import RunFolder
from toolchat.errors import InputError
from toolchat.secrets.finding import in_environment

_MIN_KEY_LENGTH = 12


def script_of(folder: RunFolder, name: str) -> Path:
    return folder.slurm / f"{name}.sbatch"


def address_of(folder: RunFolder, server: ServerJob) -> Path:
    return folder.slurm.resolve() / f"{server.name}.url"


def log_of(folder: RunFolder, name: str, task_id: str) -> Path:
    return folder.slurm / "logs" / f"{name}.{task_id}.log"


def array_option(shards: Sequence[int], throttle: int | None) -> str:
    is_range = len(shards) > 1 and shards[-1] - shards[0] == len(shards) - 1
    listed = f"{shards[0]}-{shards[-1]}" if is_range else ",".join(map(str, shards))
    return f"--array={listed}" + (f"%{throttle}" if throttle else "")


def write_scripts(
    steps: Sequence[JobStep], servers: Mapping[str, ServerJob], site: SiteProfile
) -> list[Path]:
    """In the order in which they start."""
    return _write(dict(_scripts(steps, servers, site)), steps[0].round.config, steps[0].round.folder)


def write_teaching_script(
    arguments: Sequence[str], config: Config, folder: RunFolder, site: SiteProfile
) -> Path:
    resources = site.resources("teach")
    command = [resources.interpreter, "-P", "-m", "toolhone", "teach", *arguments]
    ranks = _torchrun_ranks("teach", config, resources)
    text = _rendered(
        "teach.sbatch.jinja",
        folder,
        "teach",
        resources,
        None,
        python=resources.interpreter,
        command=command,
        ranks=ranks,
    )
    return _write({"teach": text}, config, folder)[0]


def check_loggable(folder: RunFolder) -> None:
    if not (path := str(folder.root.resolve())).isprintable() or "\\" in path:
        cause = "Slurm cannot write logs under a path with a backslash or a line break"
        raise InputError(repr(path), cause, "Choose another --out.")


def _write(scripts: Mapping[str, str], config: Config, folder: RunFolder) -> list[Path]:
    keys = {os.environ.get(role.api_key_env, ""): role.api_key_env for role in config.roles.values()}
    for key, variable in (keys | in_environment()).items():
        if len(key) >= _MIN_KEY_LENGTH and any(key in text for text in scripts.values()):
            remedy = "Take it out. Jobs inherit the variable."
            raise InputError("--site", f"the profile holds the value of {variable}", remedy)
    (folder.slurm / "logs").mkdir(parents=True, exist_ok=True)
    for name, text in scripts.items():
        folder.outputs.write_lines(script_of(folder, name), [text])
    return [script_of(folder, name) for name in scripts]


def _scripts(
    steps: Sequence[JobStep], servers: Mapping[str, ServerJob], site: SiteProfile
) -> Iterator[tuple[str, str]]:
    for before, step in zip([None, *steps], steps, strict=False):
        server = servers.get(step.name)
        if server and server.users[0] is step:
            yield server.name, _server_script(server, before, site)
        yield step.name, _step_script(step, before, server, site)


def _step_script(step: JobStep, before: JobStep | None, server: ServerJob | None, site: SiteProfile) -> str:
    round, resources = step.round, site.resources(step.kind)
    command = stage_command(resources.interpreter, round, step.kind)
    if server and site.serve:
        command += [
            f"--server={address_of(round.folder, server)}",
            f"--wait-minutes={site.serve.wait_minutes:g}",
        ]
    return _rendered(
        "stage.sbatch.jinja",
        round.folder,
        step.name,
        resources,
        array=array_option(step.shards, resources.throttle) if step.is_array else None,
        step=step,
        before=before,
        server=server,
        python=resources.interpreter,
        command=command,
        address=server and address_of(round.folder, server),
        ranks=_torchrun_ranks(step.kind, round.config, resources)
        if step.stage and step.stage.follower_work
        else None,
        summary=round.folder.summary.resolve(),
        run_prefix=job_name(round.folder, ""),
    )


def _torchrun_ranks(stage: str, config: Config, resources: Resources) -> int | None:
    """On each node. None if one plain process will do."""
    teaching = config.student.train if config.student and stage == "teach" else None
    ranks = resources.gpus or (teaching or config.reward).ranks
    if resources.nodes * ranks == 1:
        return None
    if teaching:
        teaching.check_ranks(resources.nodes * ranks)
    elif config.reward.engine == "torch":
        cause = "plain torch trains in one process, and train has several nodes, GPUs or ranks"
        raise InputError("reward.engine", cause, "Use DeepSpeed, or give train one of each.")
    return ranks


def _server_script(server: ServerJob, before: JobStep | None, site: SiteProfile) -> str:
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
    return _rendered(
        "serve.sbatch.jinja",
        round.folder,
        server.name,
        resources,
        array=None,
        server=server,
        before=before,
        command=" ".join(
            "".join(places.get(each) or shlex.quote(each) for each in word) or "''" for word in words
        ),
        address=address_of(round.folder, server),
        key_variable=round.config.writer.api_key_env,
        users=",".join(job_name(round.folder, user.name) for user in server.users),
    )


def _rendered(
    template: str, folder: RunFolder, name: str, resources: Resources, array: str | None, **values: object
) -> str:
    gpu = ":".join(filter(None, ["gpu", resources.gpu_type, str(resources.gpus)]))
    unpatterned = RunFolder(Path(str(folder.root.resolve()).replace("%", "%%")))
    options = {
        "job-name": job_name(folder, name),
        "chdir": folder.slurm.resolve(),
        "output": log_of(unpatterned, name, "%A_%a" if array else "%j"),
        "partition": resources.partition,
        "account": resources.account,
        "qos": resources.qos,
        "time": resources.time,
        "nodes": resources.nodes,
        "cpus-per-task": resources.cpus,
        "mem": resources.memory,
        "gres": resources.gpus and gpu,
    }
    directives = [f"--{option}={_for_sbatch([value])}" for option, value in options.items() if value]
    directives += filter(None, [array, _for_sbatch(resources.sbatch)])
    # Jobs look for the snapshots where submitting has put them.
    caches = {"HF_HUB_CACHE": hub.HF_HUB_CACHE, "HF_ASSETS_CACHE": hub.HF_ASSETS_CACHE}
    env = {
        "HF_HUB_OFFLINE": "1",
        **resources.env,
        **{key: str(Path(path).resolve()) for key, path in caches.items()},
    }
    return _TEMPLATES.get_template(template).render(
        values, directives=directives, resources=resources, exports=exports(env), is_array=bool(array)
    )


def _for_sbatch(words: Iterable[object]) -> str:
    """sbatch has quoting rules of its own: a backslash escapes in any quotes, and nothing is expanded."""
    return " ".join(
        word if re.fullmatch(r"[\w%/.,:=+@-]+", word) else '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'
        for word in map(str, words)
    )


_TEMPLATES = Environment(
    loader=FileSystemLoader(SHIPPED), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters |= {"quoted": lambda value: shlex.quote(str(value)), "words": shlex.join}
