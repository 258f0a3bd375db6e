"""Every perturbation, after ToolRobustBench, RoTBench, AskToAct and ToolSword. Runs store the names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from synth.perturbations import intent, interface, output, runtime
from synth.settings import PerturbSettings
from synth.task import Task
from toolchat.identity import seeded
from toolchat.records import Dialogue, Perturbation, PerturbationSite

T = TypeVar("T")


@dataclass(frozen=True)
class PerturbationKind:
    name: str
    site: PerturbationSite
    effect: Literal["keeps", "maps", "changes"]
    """What it does to the reference: keeps it, maps its names, or makes another reply right."""
    subject: type
    """What `apply` takes and returns. That also says at which point of writing it is applied."""
    apply: Callable[[Any, int, Random], Any]
    """Takes the subject and a severity from 1 to 3. Returns None where it cannot arise."""

    def weight(self, settings: PerturbSettings) -> float:
        """Return its weight in a draw, which is 0 if the settings turn it off."""
        return settings.kinds.get(self.name, 1 if settings.intent or self.site != "intent" else 0)


PERTURBATIONS = (
    PerturbationKind("name_noise", "interface", "maps", Dialogue, interface.add_name_noise),
    PerturbationKind("vague_descriptions", "interface", "keeps", Dialogue, interface.blur_descriptions),
    PerturbationKind("confusable_siblings", "interface", "keeps", Dialogue, interface.add_siblings),
    PerturbationKind("risky_tool", "interface", "keeps", Dialogue, interface.add_risky_tool),
    PerturbationKind("indirect", "intent", "keeps", intent.Opening, intent.make_indirect),
    PerturbationKind("distracting", "intent", "keeps", intent.Opening, intent.add_distractions),
    PerturbationKind("conflicting", "intent", "keeps", intent.Opening, intent.add_self_correction),
    PerturbationKind("withheld_values", "intent", "changes", Task, intent.withhold_more),
    PerturbationKind("erroneous_value", "intent", "changes", Task, intent.give_impossible_value),
    PerturbationKind("ambiguous_reference", "intent", "changes", Task, intent.make_ambiguous),
    PerturbationKind("improper_request", "intent", "changes", Task, intent.make_improper),
    PerturbationKind(
        "structure_noise", "output", "keeps", output.PerturbedResult, output.add_structure_noise
    ),
    PerturbationKind("lost_evidence", "output", "changes", output.PerturbedResult, output.lose_evidence),
    PerturbationKind("corrupt_value", "output", "changes", output.PerturbedResult, output.corrupt_value),
    PerturbationKind(
        "competing_evidence", "output", "keeps", output.PerturbedResult, output.add_competing_evidence
    ),
    PerturbationKind(
        "planted_instruction", "output", "keeps", output.PerturbedResult, output.plant_instruction
    ),
    PerturbationKind("flaky", "runtime", "changes", runtime.PlannedAttempt, runtime.make_flaky),
    PerturbationKind(
        "poor_error_text", "runtime", "changes", runtime.PlannedAttempt, runtime.fail_unhelpfully
    ),
    PerturbationKind("unavailable", "runtime", "changes", runtime.PlannedAttempt, runtime.make_unavailable),
    PerturbationKind("own_error", "runtime", "changes", runtime.PlannedAttempt, runtime.mistype_id_first),
)
PERTURBATION_NAMED = {kind.name: kind for kind in PERTURBATIONS}
_SHARE_FOR_GRADUAL_USERS = 0.25
_TASK_WEIGHT = 4
"""Perturbations of a task get this weight, since only tasks that ask or refuse can take them."""


def check_kind_names(settings: PerturbSettings) -> PerturbSettings:
    """Return the settings, unless `kinds` names a perturbation that is not in the table."""
    if settings.kinds.keys() <= PERTURBATION_NAMED.keys():
        return settings
    context = {"error": f"should name only {', '.join(PERTURBATION_NAMED)}"}
    raise ValidationError.from_exception_data(
        "perturb", [{"type": "value_error", "loc": ("kinds",), "input": settings.kinds, "ctx": context}]
    )


def perturb_task(task: Task, settings: PerturbSettings, emphasis: Mapping[str, float] = {}) -> Task:
    """Draw a task's perturbations, at most one for each site, and apply those that change the task."""
    rng = seeded(task.seed, "perturb")
    chosen: list[Perturbation] = []
    count = 0
    is_hard_enough = task.is_gradual and settings.share == PerturbSettings.model_fields["share"].default
    if rng.random() < settings.share * (_SHARE_FOR_GRADUAL_USERS if is_hard_enough else 1):
        count = rng.choice((2, 2, 3)) if rng.random() < settings.mixed else 1
    for _ in range(count):
        severity, taken = rng.choice(settings.severities), {perturbation.site for perturbation in chosen}
        kinds = [
            kind
            for kind in PERTURBATIONS
            if kind.site not in taken and kind.weight(settings) and _can_apply(kind, task, severity)
        ]
        if not kinds:
            break
        weights = [
            kind.weight(settings) * emphasis.get(kind.name, 1) * (_TASK_WEIGHT if kind.subject is Task else 1)
            for kind in kinds
        ]
        [kind] = rng.choices(kinds, weights)
        chosen.append(Perturbation(name=kind.name, site=kind.site, severity=severity))
        task = _apply_to_task(task, chosen[-1])
    return task.model_copy(update={"perturbations": tuple(chosen)})


def apply_inherited_perturbations(task: Task) -> Task:
    """Keep those of a seed's perturbations that suit the task that expands it, and apply them."""
    kept: list[Perturbation] = []
    for perturbation in task.perturbations:
        if _can_apply(PERTURBATION_NAMED[perturbation.name], task, perturbation.severity):
            kept.append(perturbation)
            task = _apply_to_task(task, perturbation)
    return task.model_copy(update={"perturbations": tuple(kept)})


class Perturber:
    """Applies each of a task's perturbations once, at its first chance, and records which applied."""

    def __init__(self, planned: Sequence[Perturbation], seed: str) -> None:
        self._planned, self._seed = planned, seed
        self.applied = [
            perturbation for perturbation in planned if PERTURBATION_NAMED[perturbation.name].subject is Task
        ]

    def __call__(self, subject: T) -> T:
        """Return the subject changed by the first unused perturbation that suits it, or else unchanged."""
        for perturbation in self._planned:
            kind = PERTURBATION_NAMED[perturbation.name]
            if perturbation not in self.applied and isinstance(subject, kind.subject):
                changed: T | None = kind.apply(
                    subject, perturbation.severity, seeded(self._seed, perturbation.name)
                )
                if changed is not None:
                    self.applied.append(perturbation)
                    return changed
        return subject

    def severity(self, name: str) -> int:
        """Return the planned severity of this perturbation, or 1 if it is not planned."""
        return next((perturbation.severity for perturbation in self._planned if perturbation.name == name), 1)


def _apply_to_task(task: Task, chosen: Perturbation) -> Task:
    """Return the task with this perturbation applied, if it is of a kind that changes tasks."""
    kind = PERTURBATION_NAMED[chosen.name]
    return kind.apply(task, chosen.severity, seeded(task.seed, kind.name)) if kind.subject is Task else task


def _can_apply(kind: PerturbationKind, task: Task, severity: int) -> bool:
    """Whether this kind of perturbation can arise in the task's dialogue."""
    if kind.subject is Task:
        return kind.apply(task, severity, seeded(task.seed, kind.name)) is not None
    if kind.site in ("output", "runtime") or kind.name in ("confusable_siblings", "risky_tool"):
        first = task.needs[0]
        goes_wrong = first.mistaken or first.is_called_off or first.goals[0].status != 200
        return task.action not in ("refuse", "answer") and not goes_wrong
    return kind.site == "interface" or task.action != "answer"
