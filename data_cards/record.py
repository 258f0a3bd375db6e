"""The facts of a run. `summary.json` is this record."""

from typing import Literal

from reward.model.accuracy import Accuracy
from toolchat.models.spending import Usage
from toolchat.records import Action, Json, Origin, Record, Split


class Counts(Record):
    """`read` is `kept` plus `rejected`, and `reasons` adds up to `rejected`."""

    read: int
    kept: int
    rejected: int
    reasons: dict[str, int]


class Metrics(Record):
    """Pairwise accuracy on the test set, unless named otherwise."""

    reward_model: Accuracy
    evidence: Accuracy
    network: Accuracy
    heuristic: Accuracy
    length: Accuracy
    schema_only: Accuracy
    validation: Accuracy
    by_action: dict[str, Accuracy]
    by_fault: dict[str, Accuracy]
    by_source: dict[str, Accuracy]


class RoundRecord(Record):
    round: int
    counts: dict[str, Counts]
    """For each finished stage."""
    seconds: dict[str, float]
    mix: dict[Origin, int] = {}
    actions: dict[Action, int] = {}
    writers: dict[str, int] = {}
    directions: dict[str, int] = {}
    """The plans that were written backward, and forward."""
    shapes: dict[str, int] = {}
    perturbations: dict[str, int] = {}
    tiers: dict[str, int] = {}
    """Drafts, by the tier that accepted or rejected them."""
    false_accepts: dict[str, dict[str, int]] = {}
    student: dict[str, int] = {}
    graders: dict[str, int] = {}
    faults: dict[str, int] = {}
    """Pairs, by their rejected reply's earliest fault."""
    win_rates: dict[str, float | None] = {}
    training: Json = {}
    metrics: Metrics | None = None
    hard_cases: int = 0


class RunRecord(Record):
    format_version: Literal[1] = 1
    planned_rounds: int
    next_stage: str | None
    """Where the run would resume, or None once it is complete."""
    best_round: int | None
    tools: dict[Split, list[str]]
    setup: RoundRecord
    """The index, and the validation and test sets."""
    rounds: list[RoundRecord]
    usage: dict[str, Usage] = {}
    """Requests, tokens and cost so far, by model."""
