"""A run's counts and metrics. `summary.json` holds a `RunRecord`."""

from typing import Literal

from pydantic import ConfigDict

from reward.model.accuracy import Accuracy
from toolchat.models.spending import Usage
from toolchat.records import Action, Json, Origin, PerturbationSite, Record, Split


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


class Rate(Record):
    share: float
    low: float
    high: float
    """A 95% interval."""
    count: int


class SiteRates(Record):
    clean: Rate | None
    """On the unperturbed turns that this site could reach."""
    alone: Rate | None
    by_severity: dict[int, Rate]


class Mixture(Record):
    sites: tuple[PerturbationSite, ...]
    together: Rate
    expected: float | None
    """From its parts, if they were independent."""


class Robustness(Record):
    sites: dict[PerturbationSite, SiteRates]
    mixed: list[Mixture]
    by_action: dict[Action, Rate]


class StudentTestMetrics(Record):
    """The student's greedy replies on the test set, unless named otherwise."""

    correct: Rate | None
    exact_calls: Rate | None
    """Where a call is due, the share that match it."""
    no_call: Rate | None
    """Where none is, the share that reply in words."""
    validation: Rate | None
    breaks_policy: Rate | None = None
    """The share of all replies that do. None with no policy."""
    tasks: Rate | None = None
    """The share of the test tasks that it passes, where the loop has it play."""
    robustness: Robustness
    cut_off: int = 0
    """The test and validation replies that the token limit ended. They are in none of the rates."""


class Diversity(Record):
    tools: int
    effective_tools: float
    """As many evenly used tools would have the same entropy."""
    distinct_phrases: float
    """Of the users' runs of three words."""


class FailureGroup(Record):
    """The student's failed episodes that have one cause, such as `tool: get_order`."""

    cause: str
    failed: int
    played: int
    """The episodes in which that cause could have told."""
    example: str | None
    """The id of a typical failure."""


class ReviewReport(Record):
    queued: int = 0
    verdicts: dict[str, int] = {}
    """The answered cases: `confirmed`, `flipped`, `corrected`, `tie`, `dropped` or `split`."""
    reviewers: int = 0
    agreement: Rate | None = None
    """The chance that two reviewers of one case give the same answer."""
    alpha: float | None = None
    """Krippendorff's: 1 if they always agree, and 0 if only by chance."""
    tiers_on_hard_cases: dict[str, Rate] = {}
    """How often each tier agrees with the reviewers. These cases were picked for being doubtful."""
    tiers_on_audit: dict[str, Rate] = {}
    audit_errors: Rate | None = None
    """An estimate of the share of the accepted turns whose label is wrong."""
    refused: list[str] = []
    """Each reply that could not become a label, and why."""
    conversations_queued: int = 0
    conversations: dict[str, int] = {}
    """The answered whole episodes: `passed`, `failed`, `unfair_task`, `absurd_record` or `split`."""

    @property
    def answered(self) -> int:
        return sum(self.verdicts.values())


class RoundRecord(Record):
    """A round's row counts, and every metric that its stages report. One that is not listed here is kept."""

    model_config = ConfigDict(extra="allow")

    round: int
    counts: dict[str, Counts]
    """For each finished stage."""
    seconds: dict[str, float]
    mix: dict[Origin, int] = {}
    actions: dict[Action, int] = {}
    writers: dict[str, int] = {}
    task_kinds: dict[str, int] = {}
    wordings: dict[str, int] = {}
    """Those that the writer added to the phrasebook: `kept` and `rejected`."""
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
    robustness: Robustness | None = None
    """The reward model's."""
    diversity: Diversity | None = None
    probes: dict[str, dict[str, int]] = {}
    """For each model, its probed cases by state."""
    played_tasks: dict[str, int] = {}
    """Those that the student played, by state."""
    failure_groups: list[FailureGroup] = []
    """On the round's new tasks, before the round trained it."""
    on_policy: int = 0
    """The dialogues in states that it reached."""
    label_checks: dict[str, dict[str, int]] = {}
    """For each outcome, the disputes by the tier that decided them."""
    hard_cases: int = 0
    new_verdicts: int = 0
    """Those that this round was the first to follow."""
    experience: dict[str, int] = {}
    teaching: Json = {}
    exam: StudentTestMetrics | None = None
    skipped: list[str] = []
    """What could not be done, and why."""


class RunRecord(Record):
    format_version: Literal[2] = 2
    planned_rounds: int
    next_stage: str | None
    """Where the run would resume, or None once it is complete."""
    has_plateaued: bool = False
    """Whether that ended the run before its planned rounds."""
    best_round: int | None
    best_student: int | None = None
    """The round that trained it. None if no trained student is as good as the untrained one."""
    tools: dict[Split, list[str]]
    setup: RoundRecord
    """The index, and the validation and test sets."""
    rounds: list[RoundRecord]
    usage: dict[str, Usage] = {}
    """Requests, tokens and cost so far, by model."""
    review: ReviewReport = ReviewReport()
