"""Plans: the tools on offer, the calls that the user wants, and the right action at each turn."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from retrieval.search.index import ToolIndex
from synth.perturbations.table import apply_inherited_perturbations, perturb_plan
from synth.phrasing.context import context_of
from synth.plans import Plan, Situation, UserRequest
from synth.sampling_weights import SamplingWeights, Seed
from synth.seeds.examples import SeedExamples
from synth.settings import PerturbSettings, PlanSettings
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.compliance import make_compliant
from synth.tasks.distractors import choose_offers
from synth.tasks.expansion import difficulty_of, expansion_tools, settings_for_difficulty
from synth.tasks.policy_contrast_pairs import sample_rule_twins
from synth.tasks.shapes import Composer, Undrawable
from synth.values.arguments import askable_arguments, context_parameters
from toolchat.identity import content_id, seeded
from toolchat.records import Action, Reject, Rule, Split, Tool

TWINNED: tuple[Action, ...] = ("ask", "refuse", "confirm")
_FIRST_DAY = date(2026, 1, 5)
_TRIES = 4


class _Subject(NamedTuple):
    action: Action
    tools: Sequence[Tool]
    """To try, in order."""
    seed: Seed | None = None


class Planner:
    """Plans come in twos. Where the first asks, refuses or confirms, the second is its twin."""

    def __init__(
        self,
        index: ToolIndex,
        splits: Mapping[Split, Sequence[str]],
        split: Split,
        settings: PlanSettings,
        sampling_weights: SamplingWeights,
        seed_examples: SeedExamples | None = None,
        perturb: PerturbSettings | None = None,
    ) -> None:
        self.split, self.settings, self.sampling_weights = split, settings, sampling_weights
        self.seed_examples, self.perturb = seed_examples or SeedExamples(), perturb or PerturbSettings()
        # Held-out dialogues may offer training tools as distractors. The reverse never happens.
        self.index = index.subset(sorted({*splits["train"], *splits[split]}))
        self.rules = {rule.name: rule for name in splits[split] for rule in index.tools[name].rules}
        targets = {name: index.tools[name] for name in splits[split] if not index.tools[name].is_barred}
        self.catalogue = PlannerCatalogue(
            self.index, targets, context_parameters(index.tools.values()), sampling_weights
        )
        self.eligible = {
            action: suited
            for action, weight in sorted(settings.actions.items())
            if weight
            and (
                suited := {
                    name: tool for name, tool in targets.items() if self._supports_action(tool, action)
                }
            )
        }

    def plan(self, seed: int, round_number: int, number: int) -> Plan | Reject:
        """Return the plan with this number in a round, or a reject. The same inputs give the same plan."""
        plan_id = content_id(seed, round_number, self.split, number)
        first_id = content_id(seed, round_number, self.split, number - number % 2)
        if rule := self._rule_at(round_number, number):
            plan = self._sample_rule_twin(rule, plan_id, first_id, round_number, number)
        elif not self.eligible:
            return Reject(id=plan_id, reason="no_suitable_tool", detail="no tool suits plan.actions")
        else:
            plan = self._sample_plan(plan_id, round_number, number)
        if not rule and self.settings.twins and number % 2:
            first = self._sample_plan(first_id, round_number, number - 1)
            if isinstance(first, Plan) and first.action in TWINNED:
                # Calling is right in the twin, since the tool, the value or the consent is there.
                if first.action == "refuse":
                    twin = first.with_target_offered().with_first_request(action="call")
                else:
                    twin = first.with_first_request(action="call", withheld=())
                plan = twin.model_copy(update={"id": plan_id, "number": number, "twin_of": first.id})
        if isinstance(plan, Reject) or plan.situation:
            return plan
        if plan.parent:
            return apply_inherited_perturbations(plan)
        return perturb_plan(plan, self.perturb, self.sampling_weights.perturbations)

    def plan_call(self, tool: str, plan_id: str, round_number: int, number: int) -> Plan | Reject:
        """Return a plan for one request to this tool, with no twin or perturbation."""
        return self._sample_plan(
            plan_id, round_number, number, _Subject("call", [self.index.tools[tool]] * _TRIES)
        )

    def _sample_plan(
        self, plan_id: str, round_number: int, number: int, subject: _Subject | None = None
    ) -> Plan | Reject:
        """Sample a plan's requests and offered tools, before any twin or perturbation is made."""
        rng = seeded(plan_id)
        subject = subject or self._choose_subject(number, rng)
        action, (tool, *_), seed = subject
        today = _sample_dialogue_date(rng)
        if not (needs := self._best_requests(subject, today, rng)):
            return Reject(id=plan_id, reason="no_valid_arguments", detail=tool.name)
        offers = choose_offers(self.catalogue, needs, self.settings, rng)
        if not all(offers):
            return Reject(id=plan_id, reason="no_distractors", detail=tool.name)
        is_forward = (
            action == "call" and not seed and self.split == "train" and rng.random() < self.settings.forward
        )
        plan = self._build_plan(plan_id, round_number, number, needs, offers, today, seed)
        if not is_forward:
            return plan
        situation = Situation(
            persona=rng.choice(self.settings.personas), event=rng.choice(self.settings.events)
        )
        return plan.model_copy(update={"situation": situation})

    def _rule_at(self, round_number: int, number: int) -> Rule | None:
        """Return the policy rule that this plan tests, or None. Rules go round-robin, or follow a seed."""
        if seed := self._seed_at(number):
            return self.rules.get(seed.rule or "")
        before, after = (int(couple * self.settings.rules) for couple in (number // 2, number // 2 + 1))
        if not self.rules or before == after:
            return None
        shuffled = seeded(round_number, "rules").sample([*self.rules.values()], len(self.rules))
        return shuffled[before % len(shuffled)]

    def _sample_rule_twin(
        self, rule: Rule, plan_id: str, first_id: str, round_number: int, number: int
    ) -> Plan | Reject:
        """Return one of two twin plans that test a rule: the even number is bound by it, and the odd not."""
        rng = seeded(first_id)
        today = _sample_dialogue_date(rng)
        for _ in range(_TRIES):
            with suppress(Undrawable):
                sides = sample_rule_twins(
                    rule, Composer(self.catalogue, self.settings, self.seed_examples, today, rng)
                )
                break
        else:
            return Reject(id=plan_id, reason="no_valid_arguments", detail=rule.name)
        steps = tuple(step for side in sides for need in side for step in (*need.steps, *need.prerequisites))
        [offer] = choose_offers(
            self.catalogue, [sides.bound[0].model_copy(update={"steps": steps})], self.settings, rng
        )
        needs = sides[number % 2]
        plan = self._build_plan(
            plan_id, round_number, number, needs, [offer] * len(needs), today, self._seed_at(number)
        )
        return plan.model_copy(
            update={"twin_of": first_id if number % 2 else None, "context": context_of(steps)}
        )

    def _build_plan(
        self,
        plan_id: str,
        round_number: int,
        number: int,
        needs: Sequence[UserRequest],
        offers: Sequence[tuple[str, ...]],
        today: date,
        seed: Seed | None,
    ) -> Plan:
        steps = [step for need in needs for step in (*need.steps, *need.prerequisites)]
        hand_offs = (need.barred_by.to for need in needs if need.barred_by and need.barred_by.to)
        return Plan(
            id=plan_id,
            number=number,
            round=round_number,
            split=self.split,
            origin="expansions" if seed else "fresh",
            parent=seed.dialogue_id if seed else None,
            perturbations=seed.perturbations if seed else (),
            tools=tuple(self.index.tools[name].as_offered() for name in dict.fromkeys(sum(offers, ()))),
            targets=tuple(
                self.index.tools[name] for name in dict.fromkeys([*(step.tool for step in steps), *hand_offs])
            ),
            needs=tuple(
                need.model_copy(update={"offered": offer}) for need, offer in zip(needs, offers, strict=True)
            ),
            today=today,
            context=context_of(steps),
            has_one_voice=self.settings.one_voice,
        )

    def _best_requests(self, subject: _Subject, today: date, rng: Random) -> list[UserRequest]:
        """Return the first requests that can be sampled or, for a seed, the nearest in difficulty."""
        aim = subject.seed.difficulty if subject.seed else None
        settings = settings_for_difficulty(aim, self.settings) if aim else self.settings
        drawn: list[list[UserRequest]] = []
        for tool in subject.tools:
            composer = Composer(self.catalogue, settings, self.seed_examples, today, rng)
            with suppress(Undrawable):
                cheaper_name = self.sampling_weights.routes.get(tool.name, "")
                cheapest = self.eligible.get(subject.action, {}).get(cheaper_name, tool)
                drawn.append(self._sample_requests(composer, subject.action, cheapest, rng))
                if aim is None or difficulty_of(drawn[-1]) == aim:
                    return drawn[-1]
        return min(drawn, key=lambda needs: difficulty_of(needs).distance(aim)) if aim and drawn else []

    def _sample_requests(
        self, composer: Composer, action: Action, tool: Tool, rng: Random
    ) -> list[UserRequest]:
        """Sample a first request for this tool and action, and any follow-ups, within the policy."""
        needs = [composer.first_need(action, tool)]
        if action == "ask":
            askable = askable_arguments(tool, needs[0].steps[0].stated)
            if not askable:
                raise Undrawable(tool.name)
            needs[0] = needs[0].model_copy(update={"withheld": (rng.choice(askable),)})
        goes_on, settings = action not in ("refuse", "answer"), composer.settings
        while goes_on and len(needs) < settings.max_requests and rng.random() < settings.follow_ups:
            if not (need := composer.follow_up(needs[-1])):
                break
            needs.append(need)
        return make_compliant(needs, composer)

    def _seed_at(self, number: int) -> Seed | None:
        """Return the failure that the plan with this number expands, or None if it is a fresh plan."""
        seeds = self.sampling_weights.seeds
        return seeds[number // 2 % len(seeds)] if number < self.sampling_weights.expansions else None

    def _choose_subject(self, number: int, rng: Random) -> _Subject:
        """Sample a plan's action, and the tools to try for it."""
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
            # Only a first plan can have a twin, so it takes the second's share of those actions too.
            weights |= {
                action: 0 if number % 2 else 2 * weights[action] for action in weights if action in TWINNED
            }
        [action] = rng.choices(list(weights), list(weights.values()))
        tools = self.eligible[action]
        learnt, traffic = sampling_weights.tools, sampling_weights.traffic
        [name] = rng.choices(list(tools), [learnt.get(name, 1) * traffic.get(name, 1) for name in tools])
        return _Subject(action, [tools[name]] * _TRIES)

    def _supports_action(self, tool: Tool, action: Action) -> bool:
        """Whether a plan for this tool can open with this action. `confirm` needs a guarded tool."""
        if action == "refuse":  # Its twin gains one tool, and could not keep to rules that need others.
            return not tool.companions
        if action != "ask":
            return action != "confirm" or tool.needs_consent
        # Nobody can be asked for an id that they have never seen.
        unknown = {*self.catalogue.ambient, *self.catalogue.internal_ids(tool)}
        return not tool.needs_consent and any(askable_arguments(tool, set(tool.required) - unknown))


def _sample_dialogue_date(rng: Random) -> date:
    return _FIRST_DAY + timedelta(rng.randrange(330))
