"""Choose the models of a comparison: a run's or a config's own, and any others by name."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from loops.run.config import Config
from loops.run.files import digest, write_lines
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.secret_settings import value_without_secret
from loops.run.tables import EXAM_REPLIES, REPLIES
from loops.settings.student import StudentSettings, TrainedStudent
from toolchat.errors import InputError
from toolchat.models.chat import ModelSettings
from toolchat.models.response_cache import unpaid_lines

_ROLES = ("base", "tuned", "teacher")
_AT_A_SERVER = re.compile(r"(.+?)@(https?://.+)")


class _ServedModelSettings(ModelSettings):
    address: str
    """The response cache ignores `base_url`. This keeps apart two servers' models of the same name."""


def models_to_compare(
    config: Config, run: RunFolder | None, named: Sequence[str]
) -> dict[str, ModelSettings]:
    """Return the named models by display name or, with none, the base student, the tuned one and the teacher.

    The first is the baseline for the differences.
    """
    models: dict[str, ModelSettings | None] = {"base": config.student}
    if run and config.student:
        summary = run.read_summary()
        trained_in = (record.round for record in summary.rounds if record.teaching)
        if number := summary.best_student or max(trained_in, default=0):
            name = "tuned" if summary.best_student else "tuned, not promoted"
            models[name] = Round(config, run, number).student
    models |= {"teacher": config.teacher, **{extra.model: extra for extra in config.extra_students}}
    own = {name: model for name, model in models.items() if model}
    if not (named or own):
        raise InputError("--model", "there is no student or teacher to compare", "Name a model.")
    chosen: dict[str, ModelSettings] = {}
    for name in named:
        if known := next((key for key in own if key.partition(",")[0] == name), None):
            chosen[known] = own[known]
        elif name in _ROLES and not Path(name).is_dir():
            raise InputError(f"--model {name}", "this run or config has no such model", "Name another.")
        else:
            chosen[_display_name(name)] = _settings_for(name, config)
    return chosen or own


def comparison_cache(folder: Path, run: RunFolder | None) -> Path:
    """Return a comparison's response cache. A new one starts with the run's own evaluation replies."""
    cache = folder / "models.journal"
    if run and not cache.exists():
        exams = (run.table(number, EXAM_REPLIES).stage for number in range(1, run.last_round_begun() + 1))
        stages = (run.table(SETUP, REPLIES).stage, *exams)
        earlier = (stage.cache_file(shard) for stage in stages for shard in stage.finished_shards())
        write_lines(cache, unpaid_lines(earlier))
    return cache


def as_trained(folder: Path, student: StudentSettings) -> TrainedStudent:
    """Return the student's settings, pointed at the weights in `folder`.

    The response cache knows it by a digest of those weights, which may change under the same name.
    """
    changes = {
        "model": folder.name,
        "folder": str(folder),
        "digest": digest([folder]),
        "base_url": None,
        "distilabel": None,
    }
    return TrainedStudent.model_validate(dict(student) | changes)


def _display_name(name: str) -> str:
    served = _AT_A_SERVER.fullmatch(name)
    return f"{served[1]}@{value_without_secret(served[2])}" if served else name


def _settings_for(name: str, config: Config) -> ModelSettings:
    """Return the settings for a `--model`, which is a folder, a Hub id or MODEL@URL."""
    served, student = _AT_A_SERVER.fullmatch(name), config.student or StudentSettings()
    limits = config.compare.model_dump() | student.model_dump(include={"batch_size", "bf16"})
    if not served and Path(name).is_dir():
        return as_trained(Path(name).resolve(), student.model_copy(update=limits))
    if name.startswith(("http://", "https://")):
        raise InputError("--model", "this is a server, and names no model", "Write it as MODEL@URL.")
    try:
        if served:
            return _ServedModelSettings(model=served[1], base_url=served[2], address=served[2], **limits)
        return ModelSettings(model=name, **limits)
    except ValidationError as error:
        raise InputError(
            "--model", "this is not usable", "Write it like my-model@http://localhost:8000/v1."
        ) from error
