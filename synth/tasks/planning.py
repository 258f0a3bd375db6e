"""A round's tasks: the tools on offer, what the user wants, and the right action at each turn."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import NamedTuple

from retrieval.search.index import ToolIndex
from synth.perturbations.table import apply_inherited_perturbations, perturb_task
from synth.phrasing.context import context_of
from synth.sampling_weights import SamplingWeights, Seed
from synth.seeds.examples import SeedExamples
from synth.settings import PerturbSettings, PlanSettings
from synth.task import Situation, Task, UserRequest, askable_arguments
from synth.tasks.arguments import SamplingError
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.checks import self_test, with_checks
from synth.tasks.distractors import choose_offers
from synth.tasks.expansion import difficulty_of, expansion_tools, settings_for_difficulty
from synth.tasks.policy_contrast_pairs import sample_rule_twins
from synth.tasks.requests import RequestSampler, sample_stray_writes
from synth.tasks.walking import Walk
from synth.world.building import world_of_tools
from synth.world.world import World
from toolchat.identity import content_id, seeded
from toolchat.records import Action, Call, Reject, Rule, Split, Tool

TWINNED: tuple[Action, ...] = ("ask", "refuse", "confirm")
_FIRST_DAY = date(2026, 1, 5)
_TRIES = 12
_LINKED_ODDS, _MAX_BOOST = 1.5, 4
"""The odds that a task's tool is one that takes a looked-up id, as far as this boost can raise them."""


class _Subject(NamedTuple):
    action: Action
    tools: Sequence[Tool]
    """To try, in order."""
    seed: Seed | None = None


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
    ) -> None:
        """With no `world`, one is built from the index. Tools that it does not model get no tasks, unless
        they are `answered_elsewhere`: by a language model, or by the real tool."""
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
        targets = {tool.name: tool for tool in own if not tool.is_barred}
        self.catalogue = PlannerCatalogue(self.world, self.tools, targets, sampling_weights, self.index)
        suited = {
            action: {name: tool for name, tool in targets.items() if self._supports_action(tool, action)}
            for action, weight in sorted(settings.actions.items())
            if weight
        }
        self.eligible = {action: tools for action, tools in suited.items() if tools}

    def plan(self, seed: int, round_number: int, number: int) -> Task | Reject:
        """Return the task with this number in a round, or a reject. The same inputs give the same task."""
        task_id = content_id(seed, round_number, self.split, number)
        first_id = content_id(seed, round_number, self.split, number - number % 2)
        if rule := self._rule_at(round_number, number):
            task = self._sample_rule_twin(rule, task_id, first_id, round_number, number)
        elif not self.eligible:
            return Reject(id=task_id, reason="no_suitable_tool", detail="no tool suits plan.actions")
        else:
            twin = self._twin_of(first_id, round_number, number - 1) if number % 2 else None
            task = twin or self._sample_task(task_id, round_number, number)
            task = task.model_copy(update={"id": task_id, "number": number}) if twin else task
        if isinstance(task, Task) and task.parent:
            task = apply_inherited_perturbations(task)
        elif isinstance(task, Task) and not task.situation:
            task = perturb_task(task, self.perturb, self.sampling_weights.perturbations)
        return self._tested(task)

    def plan_call(self, tool: str, task_id: str, round_number: int, number: int) -> Task | Reject:
        """Return a task of one request to this tool, with no twin or perturbation."""
        subject = _Subject("call", [self.tools[tool]] * _TRIES)
        return self._tested(self._sample_task(task_id, round_number, number, subject))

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

    def _twin_of(self, first_id: str, round_number: int, number: int) -> Task | None:
        """Return a task's twin, in which calling is right: the tool, the value or the consent is there."""
        if not self.settings.twins or self._choose_subject(number, seeded(first_id)).action not in TWINNED:
            return None
        if isinstance(first := self._sample_task(first_id, round_number, number), Reject):
            return None
        if any(link.share for step in first.needs[0].steps for link in step.links.values()):
            return None  # Consent in advance cannot cover an amount that is yet to be worked out.
        twin = first.with_target_offered() if first.action == "refuse" else first
        twin = twin.with_first_request(action="call", withheld=(), first_wanted={}, is_called_off=False)
        return twin.model_copy(update={"twin_of": first.id})

    def _sample_task(
        self, task_id: str, round_number: int, number: int, subject: _Subject | None = None
    ) -> Task | Reject:
        """Sample a task's requests and offered tools, before any twin or perturbation is made."""
        rng = seeded(task_id)
        subject = subject or self._choose_subject(number, rng)
        action, (tool, *_), seed = subject
        setting = _Setting(_sample_dialogue_date(rng), task_id)
        if not (needs := self._best_requests(subject, setting, rng)):
            return Reject(id=task_id, reason="no_valid_arguments", detail=tool.name)
        offers = choose_offers(self.catalogue, needs, self.settings, rng)
        if not all(offers):
            return Reject(id=task_id, reason="no_distractors", detail=tool.name)
        is_forward = (
            action == "call" and not seed and self.split == "train" and rng.random() < self.settings.forward
        )
        task = self._build_task(task_id, round_number, number, needs, offers, setting, seed)
        if not is_forward:
            return task
        situation = Situation(
            persona=rng.choice(self.settings.personas), event=rng.choice(self.settings.events)
        )
        return task.model_copy(update={"situation": situation})

    def _rule_at(self, round_number: int, number: int) -> Rule | None:
        """Return the policy rule that this task tests, or None. Rules go round-robin, or follow a seed."""
        if seed := self._seed_at(number):
            return self.rules.get(seed.rule or "")
        before, after = (int(couple * self.settings.rules) for couple in (number // 2, number // 2 + 1))
        if not self.rules or before == after:
            return None
        shuffled = seeded(round_number, "rules").sample([*self.rules.values()], len(self.rules))
        return shuffled[before % len(shuffled)]

    def _sample_rule_twin(
        self, rule: Rule, task_id: str, first_id: str, round_number: int, number: int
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
        steps = tuple(step for side in sides for need in side for step in need.calls)
        [offer] = choose_offers(
            self.catalogue, [sides.bound[-1].model_copy(update={"steps": steps})], self.settings, rng
        )
        needs = sides[number % 2]
        task = self._build_task(
            task_id, round_number, number, needs, [offer] * len(needs), setting, self._seed_at(number)
        )
        return task.model_copy(update={"twin_of": first_id if number % 2 else None})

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

    def _start(self, settings: PlanSettings, setting: _Setting, rng: Random) -> RequestSampler:
        state = self.world.start(setting.today, setting.state)
        return RequestSampler(Walk(self.catalogue, state, settings.nested, self.seed_examples, rng), settings)

    def _best_requests(self, subject: _Subject, setting: _Setting, rng: Random) -> list[UserRequest]:
        """Return the first requests that can be sampled or, for a seed, the nearest in difficulty."""
        aim = subject.seed.difficulty if subject.seed else None
        settings = settings_for_difficulty(aim, self.settings) if aim else self.settings
        drawn: list[list[UserRequest]] = []
        for tool in subject.tools:
            with suppress(SamplingError):
                cheaper_name = self.sampling_weights.routes.get(tool.name, "")
                cheapest = self.eligible.get(subject.action, {}).get(cheaper_name, tool)
                drawn.append(self._start(settings, setting, rng).conversation(subject.action, cheapest))
                if aim is None or difficulty_of(drawn[-1]) == aim:
                    return drawn[-1]
        return min(drawn, key=lambda needs: difficulty_of(needs).distance(aim)) if aim and drawn else []

    def _seed_at(self, number: int) -> Seed | None:
        """Return the failure that the task with this number expands, or None if it is a fresh task."""
        seeds = self.sampling_weights.seeds
        return seeds[number // 2 % len(seeds)] if number < self.sampling_weights.expansions else None

    def _choose_subject(self, number: int, rng: Random) -> _Subject:
        """Sample a task's action, and the tools to try for it."""
        sampling_weights, seed = self.sampling_weights, self._seed_at(number)
        if seed and seed.action in self.eligible:
            return _Subject(
                seed.action, expansion_tools(seed, self.eligible[seed.action], self.index, rng), seed
            )
        weights = {
            action: self.settings.actions[action] * sampling_weights.actions.get(action, 1)
            for action in self.eligible
        }
        twinned = sum(weight for action, weight in weights.items() if action in TWINNED)
        if self.settings.twins and 0 < twinned < sum(weights.values()):
            # Only a first task can have a twin, so it takes the second's share of those actions too.
            weights |= {
                action: 0 if number % 2 else 2 * weights[action] for action in weights if action in TWINNED
            }
        [action] = rng.choices(list(weights), list(weights.values()))
        tools = self.eligible[action]
        [name] = rng.choices(list(tools), cum_weights=self._tool_weights[action])
        return _Subject(action, [tools[name]] * _TRIES)

    @cached_property
    def _tool_weights(self) -> dict[Action, list[float]]:
        """By action, the tools' cumulative weights. Where few take a looked-up id, those count for more."""
        learnt, traffic = self.sampling_weights.tools, self.sampling_weights.traffic
        linked = self.catalogue.linked_tools if self.settings.nested else set()
        others = len(self.catalogue.callable) - len(linked)
        boosts = dict.fromkeys(linked, min(max(_LINKED_ODDS * others / max(len(linked), 1), 1), _MAX_BOOST))
        for name in boosts:  # A look-up that a model has failed to use is planned more often.
            boosts[name] *= self.sampling_weights.strongest_feed(name)
        return {
            action: list(
                accumulate(learnt.get(name, 1) * traffic.get(name, 1) * boosts.get(name, 1) for name in tools)
            )
            for action, tools in self.eligible.items()
        }

    def _supports_action(self, tool: Tool, action: Action) -> bool:
        """Whether a task for this tool can open with this action. `confirm` needs a guarded tool."""
        if action == "refuse":  # Its twin gains one tool, and could not keep to rules that need others.
            return not (tool.companions or any(rule.that for rule in tool.rules))
        if action != "ask":
            return action != "confirm" or tool.needs_consent
        # Nobody can be asked for an id that they have never seen.
        unknown = {*self.catalogue.ambient, *self.catalogue.internal_ids(tool)}
        return not tool.needs_consent and any(askable_arguments(tool, set(tool.required) - unknown))


def _sample_dialogue_date(rng: Random) -> date:
    return _FIRST_DAY + timedelta(rng.randrange(330))
