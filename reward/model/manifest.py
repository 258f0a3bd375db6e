"""What a reward model's folder holds beside its network. Reading it needs no torch."""

from typing import Literal

from reward.features.linear_scorer import LinearScorer
from reward.model.calibration import Calibration
from toolchat.records import Record, Rule

MANIFEST = "toolhone.json"


class RewardModelManifest(Record):
    format_version: Literal[1] = 1
    max_length: int
    ranker: LinearScorer
    calibration: Calibration
    bf16: bool
    policy: tuple[Rule, ...] = ()
