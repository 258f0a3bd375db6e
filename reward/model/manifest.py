"""What a reward model's folder holds beside its network. Reading it needs no torch."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from reward.features.linear_scorer import LinearScorer
from reward.model.calibration import Calibration
from toolchat.errors import InputError
from toolchat.records import Record, Rule

MANIFEST = "toolhone.json"
REMEDY = "Name a folder that `toolhone train` or a run wrote, or upgrade toolhone."


class RewardModelManifest(Record):
    format_version: Literal[1] = 1
    max_length: int
    ranker: LinearScorer
    """The linear scorer, under the key that stored models have for it."""
    calibration: Calibration
    bf16: bool
    policy: tuple[Rule, ...] = ()


def read_manifest(folder: Path) -> RewardModelManifest:
    """Return a model folder's manifest, or raise `InputError` if this version cannot use all of it."""
    cause = "this is not a reward model that this version can read"
    try:
        return RewardModelManifest.model_validate_json((folder / MANIFEST).read_bytes())
    except OSError as error:
        raise InputError(folder, cause, REMEDY) from error
    except ValidationError as error:
        refusal = error.errors()[0].get("ctx", {}).get("error")
        raise InputError(folder, f"{cause}: {refusal}" if refusal else cause, REMEDY) from error
