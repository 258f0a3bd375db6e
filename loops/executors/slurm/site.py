"""A site profile: what each stage asks of one cluster. It never shapes the data."""

import re
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from loops.stages import EXPORT, STAGES
from toolchat.errors import InputError
from toolchat.formats.settings import read_settings
from toolchat.secrets import finding
from toolchat.secrets.issuers import issued_keys
from toolchat.settings import Settings

SHIPPED = Path(__file__).with_name("shipped")
"""The repository's `slurm/` folder."""
_EARLY_WARNING_SECONDS = 60
"""Slurm may send a signal this much earlier than it was asked to."""
_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?")


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def _check_one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("should be on one line")
    return text


def _split_words(value: Any) -> Any:
    """Return a string split as a shell would, and any other value as it is."""
    try:
        return shlex.split(value or "") if isinstance(value, str | None) else value
    except ValueError:
        raise ValueError("should close every quote") from None


def _check_variable_name(name: str) -> str:
    """Return the name of an environment variable, unless it is invalid or names a secret."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("should be the name of a variable")
    if re.search(r"(?i)(?:^|_)(?:key|token|secret|password)$", name):
        raise ValueError(
            "should not be written to a script; export it before you submit, and jobs inherit it"
        )
    return name


def _is_path_to_key(value: str) -> bool:
    """Whether a value that looks secret is only the path of a file that holds one."""
    return value.startswith(("/", "~", "./", "../")) or value.endswith((".json", ".pem"))


def _check_no_secret(words: list[str]) -> list[str]:
    """Return words that go into a script as they are, unless they spell out a key."""
    pieces = [piece.strip("\"'") for word in words for piece in word.split()]
    found = (*finding.in_command(words), *finding.in_command(pieces))
    if not all(map(_is_path_to_key, found)) or any(issued_keys(" ".join(words))):
        raise ValueError("should spell out no key; export it before you submit, and jobs inherit it")
    return words


def _check_stage_name(name: str) -> str:
    if name not in (*STAGES, EXPORT):
        raise ValueError(f"should be one of {', '.join(STAGES)} and {EXPORT}")
    return name


def _check_time_limit(text: str) -> str:
    seconds_in(text)
    return text


def seconds_in(time: str) -> int:
    """Return the seconds in a Slurm time: minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S."""
    if not (found := _TIME.fullmatch(time)):
        raise ValueError("should look like 90, 1:30:00 or 2-00:00:00")
    days, *parts = found.groups()
    units = (3600, 60, 1) if days or parts[2] else (60, 1, 0)
    return 86_400 * int(days or 0) + sum(
        unit * int(part or 0) for unit, part in zip(units, parts, strict=True)
    )


Text = Annotated[str, BeforeValidator(_number_as_text), AfterValidator(_check_one_line)]
Words = Annotated[list[Text], BeforeValidator(_split_words), AfterValidator(_check_no_secret)]


class Resources(Settings):
    partition: Text | None = None
    account: Text | None = None
    qos: Text | None = None
    time: Annotated[Text, AfterValidator(_check_time_limit)] | None = None
    nodes: int = Field(1, gt=0)
    cpus: int = Field(1, gt=0)
    memory: Annotated[Text, Field(pattern=r"^\d+[KMGT]?B?$")] | None = None
    gpus: int = Field(0, ge=0)
    """On each node, as are `cpus` and `memory`."""
    gpu_type: Text | None = None
    throttle: int | None = Field(None, gt=0)
    """The most shards that run at once."""
    warning_seconds: int = Field(180, gt=0, lt=2**16)
    """How long before its time limit a job is told to save its work."""
    requeues: int = Field(5, ge=0)
    modules: Words = []
    setup: Annotated[list[str], AfterValidator(_check_no_secret)] = []
    """Lines of bash, which run as they are."""
    env: dict[Annotated[str, AfterValidator(_check_variable_name)], Text] = {}
    container: Words = []
    """The command that the work runs under, such as `apptainer exec --nv image.sif`."""
    python: Text | None = None
    """By default the one that submits or, in a container, `python3`."""
    sbatch: Words = []
    srun: Words = []

    @property
    def interpreter(self) -> str:
        """The Python that jobs run."""
        return self.python or ("python3" if self.container else sys.executable)


class ServeResources(Resources):
    command: Words = Field(
        shlex.split("vllm serve {model} --host {host} --port {port} --tensor-parallel-size {gpus}"),
        min_length=1,
    )
    wait_minutes: float = Field(30, gt=0)
    """How long a job waits for the server's first answer, once its address is there."""


class SiteProfile(Settings):
    defaults: Resources = Resources()
    stages: dict[Annotated[str, AfterValidator(_check_stage_name)], Resources] = {}
    serve: ServeResources | None = None

    def resources(self, stage: str) -> Resources:
        """Return what a stage's jobs ask for: its own settings over the profile's defaults."""
        own = self.serve if stage == "serve" else self.stages.get(stage)
        given = own.model_dump(include=own.model_fields_set & Resources.model_fields.keys()) if own else {}
        return self.defaults.model_copy(update=given | {"env": self.defaults.env | given.get("env", {})})


def load_site(profile: str | Path) -> SiteProfile:
    """Return a checked site profile, from a file or by the name of one that ships with toolhone."""
    shipped = {name: path for path in sorted(SHIPPED.glob("sites/*.yaml")) for name in (path.stem, path.name)}
    path = Path(profile) if Path(profile).is_file() else shipped.get(str(profile))
    if not path:
        names = ", ".join(dict.fromkeys(file.stem for file in shipped.values()))
        raise InputError(profile, "there is no such site profile", f"Name a file, or one of {names}.")
    site = read_settings(SiteProfile, path)
    for stage in (*STAGES, EXPORT, "serve"):
        own = site.resources(stage)
        if own.nodes > 1 and stage not in ("train", "teach"):
            raise InputError(
                path, f"{stage} asks for {own.nodes} nodes", "Only train and teach can use more than one."
            )
        if own.time and 0 < seconds_in(own.time) <= own.warning_seconds + _EARLY_WARNING_SECONDS:
            cause = f"{stage} has a time of {own.time}, so it may be told to stop as it starts"
            raise InputError(path, cause, f"Raise it, or lower warning_seconds from {own.warning_seconds}.")
    return site
