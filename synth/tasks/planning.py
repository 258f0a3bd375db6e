"""A round's tasks: the tools on offer, what the user wants, and the right action at each turn."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from random import Random
from typing import NamedTuple

from retrieval.search.index import ToolIndex
from synth.perturbations.table import apply_inherited_perturbations, perturb_task
from synth.sampling_weights import SamplingWeights, Seed
from synth.seeds.examples import SeedExamples
from synth.settings import PerturbSettings, PlanSettings
from synth.task import Situation, Task, UserRequest
from synth.tasks.arguments import SamplingError
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.checks import self_test, with_checks
from synth.tasks.distractors import choose_offers
from synth.tasks.expansion import distance_from, settings_for
from synth.tasks.policy_contrast_pairs import sample_rule_twins
from synth.tasks.requests import RequestSampler, sample_stray_writes
from synth.tasks.subjects import TRIES, Subject, Subjects
from synth.tasks.walking import Walk
from synth.wording.context import context_of
from synth.world.building import world_of_tools
from synth.world.world import World
from toolchat.identity import content_id, seeded
from toolchat.records import Call, Reject, Rule, Split

_FIRST_DAY, _DAYS = date(2016, 1, 1), 20 * 365
"""Dialogues are spread over many years, so that a student reads the date and does not learn it."""


class _Setting(NamedTuple):
    """The state of the world in which a task is set."""

    today: date
    state: str


class Planner:
    """Tasks come in twos. Where the first asks, refuses or confirms, the second is its twin."""

    def __init__(
        self,
        index: ToolIndex,
        splits: Mapping[Split, Sequence[str]],
        split: Split,
        settings: PlanSettings,
        sampling_weights: SamplingWeights,
        seed_examples: SeedExamples | None = None,
        perturb: PerturbSettings | None = None,
        world: World | None = None,
        answered_elsewhere: Collection[str] = (),
        covered: Collection[str] = (),
    ) -> None:
        """With no `world`, one is built from the index. Tools that it does not model get no tasks, unless
        they are `answered_elsewhere`: by a language model, or by the real tool. The `covered` tools have
        dialogues already, so the others go first."""
        self.split, self.settings, self.sampling_weights = split, settings, sampling_weights
        self.seed_examples, self.perturb = seed_examples or SeedExamples(), perturb or PerturbSettings()
        self.world = world or world_of_tools(list(index.tools.values()))
        # Held-out dialogues may offer training tools as distractors. The reverse never happens.
        self.index = index.subset(sorted({*splits["train"], *splits[split]}))
        self.tools = {name: self.world.with_rules(tool) for name, tool in self.index.tools.items()}
        own = [
            self.tools[name]
            for name in splits[split]
            if self.world.models(name) or name in answered_elsewhere
        ]
        own = [tool for tool in own if self.tools.keys() >= {*tool.companions}]
        self.rules = {rule.name: rule for tool in own for rule in tool.rules}
        targets = [tool.name for tool in own if not tool.is_barred]
        self.catalogue = PlannerCatalogue(self.world, self.tools, targets, sampling_weights, self.index)
        self._covered, self._subjects = covered, dict[str, Subjects]()

    def plan(self, seed: int, round_number: int, number: int) -> Task | Reject:
        """Return the task with this number in a round, or a reject. The same inputs give the same task."""
        subjects = self.subjects(seed, round_number)
        task_id = content_id(seed, round_number, self.split, number)
        first_id = content_id(seed, round_number, self.split, number - number % 2)
        if rule := subjects.rule_at(number):
            task = self._sample_rule_twin(
                rule, task_id, first_id, round_number, number, subjects.seed_at(number)
            )
        elif not subjects.eligible:
            return Reject(id=task_id, reason="no_suitable_tool", detail="no tool suits plan.actions")
        elif subjects.is_twin(number) and (
            twin := _twin_of(self._sample_task(first_id, round_number, number - 1, subjects.at(number - 1)))
        ):
            task = twin.model_copy(update={"id": task_id, "number": number})
        else:
            task = self._sample_task(task_id, round_number, number, subjects.at(number))
        if isinstance(task, Task) and task.parent:
            task = apply_inherited_perturbations(task)
        elif isinstance(task, Task) and not task.situation:
            task = perturb_task(task, self.perturb, self.sampling_weights.perturbations)
        return self._tested(task)

    def plan_call(self, tool: str, task_id: str, round_number: int, number: int) -> Task | Reject:
        """Return a task of one request to this tool, with no twin or perturbation."""
        subject = Subject("call", [self.tools[tool]] * TRIES)
        return self._tested(self._sample_task(task_id, round_number, number, subject))

    def subjects(self, seed: int, round_number: int) -> Subjects:
        if (key := content_id(seed, round_number, self.split)) not in self._subjects:
            self._subjects[key] = Subjects(self.catalogue, self.rules, self.settings, self._covered, key)
        return self._subjects[key]

    def _tested(self, task: Task | Reject) -> Task | Reject:
        """Return a task with its checks, or a reject if it fails its self-test."""
        if isinstance(task, Reject):
            return task
        task = with_checks(task, self.world)
        problem = self_test(task, self.world, self._stray_writes, seeded(task.id, "self-test"))
        return (
            Reject(id=task.id, reason="failed_self_test", detail=f"{task.targets[0].name}: {problem}")
            if problem
            else task
        )

    @cached_property
    def _stray_writes(self) -> list[Call]:
        return sample_stray_writes(self.world)

    def _sample_task(self, task_id: str, round_number: int, number: int, subject: Subject) -> Task | Reject:
        """Sample a task's requests and offered tools, before any twin or perturbation is made."""
        rng, name = seeded(task_id), subject.tools[0].name
        setting = _Setting(_sample_dialogue_date(rng), task_id)
        if not (needs := self._best_requests(subject, setting, rng)):
            return Reject(id=task_id, reason="no_valid_arguments", detail=name)
        if subject.is_gradual:  # The assistant may suggest the next step, so it has that tool from the start.
            offers = [self._one_offer(needs, rng)] * len(needs)
        else:
            offers = choose_offers(self.catalogue, needs, self.settings, rng)
        if not all(offers):
            return Reject(id=task_id, reason="no_distractors", detail=name)
        task = self._build_task(task_id, round_number, number, needs, offers, setting, subject.seed)
        is_need_first = not subject.seed and self.split == "train" and rng.random() < self.settings.forward
        situation = Situation(
            persona=rng.choice(self.settings.personas), event=rng.choice(self.settings.events)
        )
        changes = {"is_gradual": subject.is_gradual, "situation": situation if is_need_first else None}
        return task.model_copy(update=changes)

    def _sample_rule_twin(
        self, rule: Rule, task_id: str, first_id: str, round_number: int, number: int, seed: Seed | None
    ) -> Task | Reject:
        """Return one of two twin tasks that test a rule: the even number is bound by it, and the odd not."""
        rng = seeded(first_id)
        setting = _Setting(_sample_dialogue_date(rng), first_id)
        try:
            sides = sample_rule_twins(
                rule,
                self.tools[rule.tool],
                lambda draw: self._start(self.settings, setting, seeded(first_id, draw)),
            )
        except SamplingError as error:
            return Reject(id=task_id, reason="no_valid_arguments", detail=f"{rule.name}: {error}")
        offer, needs = self._one_offer([*sides.free, *sides.bound], rng), sides[number % 2]
        task = self._build_task(task_id, round_number, number, needs, [offer] * len(needs), setting, seed)
        return task.model_copy(update={"twin_of": first_id if number % 2 else None})

    def _one_offer(self, needs: Sequence[UserRequest], rng: Random) -> tuple[str, ...]:
        """Return one list of tools that serves all these requests."""
        steps = tuple(step for need in needs for step in need.calls)
        [offer] = choose_offers(
            self.catalogue, [needs[-1].model_copy(update={"steps": steps})], self.settings, rng
        )
        return offer

    def _build_task(
        self,
        task_id: str,
        round_number: int,
        number: int,
        needs: Sequence[UserRequest],
        offers: Sequence[tuple[str, ...]],
        setting: _Setting,
        seed: Seed | None,
    ) -> Task:
        steps = [step for need in needs for step in need.calls]
        return Task(
            id=task_id,
            number=number,
            round=round_number,
            split=self.split,
            origin="expansions" if seed else "fresh",
            parent=seed.dialogue_id if seed else None,
            perturbations=seed.perturbations if seed else (),
            tools=tuple(self.tools[name].as_offered() for name in dict.fromkeys(sum(offers, ()))),
            targets=tuple(
                self.tools[name] for name in dict.fromkeys(step.tool for step in (needs[0].goals[0], *steps))
            ),
            needs=tuple(
                need.model_copy(update={"offered": offer}) for need, offer in zip(needs, offers, strict=True)
            ),
            today=setting.today,
            state=setting.state,
            context=context_of(steps),
            has_one_voice=self.settings.one_voice,
        )

    def _start(
        self, settings: PlanSettings, setting: _Setting, rng: Random, *, is_gradual: bool = False
    ) -> RequestSampler:
        state = self.world.start(setting.today, setting.state)
        walk = Walk(self.catalogue, state, settings.nested, self.seed_examples, rng, is_gradual=is_gradual)
        return RequestSampler(walk, settings)

    def _best_requests(self, subject: Subject, setting: _Setting, rng: Random) -> list[UserRequest]:
        """Return the first requests that can be sampled or, for a seed, those that come nearest to it."""
        seed = subject.seed
        settings = settings_for(seed, self.settings) if seed else self.settings
        drawn: list[list[UserRequest]] = []
        for tool in subject.tools:
            with suppress(SamplingError):
                cheaper = self.catalogue.callable.get(self.sampling_weights.routes.get(tool.name, ""))
                cheapest = cheaper if cheaper and cheaper.needs_consent == tool.needs_consent else tool
                sampler = self._start(settings, setting, rng, is_gradual=subject.is_gradual)
                drawn.append(sampler.conversation(subject.action, cheapest))
                if seed is None or not distance_from(seed, drawn[-1], self.tools):
                    return drawn[-1]
        return min(drawn, key=lambda needs: distance_from(seed, needs, self.tools)) if seed and drawn else []


def _twin_of(first: Task | Reject) -> Task | None:
    """Return a task's twin, in which calling is right: the tool, the value or the consent is there."""
    if isinstance(first, Reject):
        return None
    if any(link.share for step in first.needs[0].steps for link in step.links.values()):
        return None  # Consent in advance cannot cover an amount that is yet to be worked out.
    twin = first.with_target_offered() if first.action == "refuse" else first
    twin = twin.with_first_request(action="call", withheld=(), first_wanted={}, is_called_off=False)
    return twin.model_copy(update={"twin_of": first.id})


def _sample_dialogue_date(rng: Random) -> date:
    return _FIRST_DAY + timedelta(rng.randrange(_DAYS))
