"""What a reward model's folder holds beside its network. Reading it needs no torch."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError, field_validator

from reward.features.fitting import refuse_unknown_names
from reward.features.linear_scorer import LinearScorer
from reward.model.calibration import Calibration
from reward.model.comparisons import COMPARISONS
from reward.model.run_scorer import BY_WEAKEST_TURN, RunScorer
from toolchat.errors import InputError
from toolchat.records import Record, Rule

MANIFEST = "toolhone.json"
REMEDY = "Name a folder that `toolhone train` or a run wrote, or upgrade toolhone."


class RewardModelManifest(Record):
    format_version: Literal[1, 2] = 2
    max_length: int
    ranker: LinearScorer
    """The linear scorer, under the key that stored models have for it."""
    calibration: Calibration
    bf16: bool
    policy: tuple[Rule, ...] = ()
    # Format 1 lacks the rest, and these defaults score as it did.
    mix: float = 1.0
    comparisons: dict[str, float] | None = None
    """The weight of each, if the network is an embedder."""
    runs: RunScorer = BY_WEAKEST_TURN

    @field_validator("comparisons")
    @classmethod
    def _refuse_unknown_comparisons(cls, weights: dict[str, float] | None) -> dict[str, float] | None:
        return weights and refuse_unknown_names(weights, COMPARISONS)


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
