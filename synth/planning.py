"""Plans: the tools on offer, the calls that the user wants, and the right action at each turn."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from random import Random

from retrieval.index import ToolIndex
from synth.distractors import choose_offers
from synth.perturbations.table import perturb_plan
from synth.phrasing.context import context_of
from synth.plans import Need, Plan, Situation, Step
from synth.seeds.loans import Loans
from synth.settings import PerturbSettings, PlanSettings
from synth.shapes import Catalogue, Composer, Undrawable
from synth.values.arguments import context_parameters, needs_the_user
from toolchat.identity import content_id, seeded
from toolchat.records import Action, Record, Reject, Split, Tool

TWINNED: tuple[Action, ...] = ("ask", "refuse", "confirm")
_FIRST_DAY = date(2026, 1, 5)
_TRIES = 4


class Seed(Record):
    """A case that the model got wrong. Its expansions keep the tool and the action, with new values."""

    dialogue_id: str
    tool: str
    action: Action


class Steering(Record):
    """How one round's failures tilt the next round's plans. A weight that is not listed is 1."""

    tools: dict[str, float] = {}
    actions: dict[Action, float] = {}
    seeds: tuple[Seed, ...] = ()
    expansion_share: float = 0.0


class Planner:
    """Plans come in twos. Where the first asks, refuses or confirms, the second is its twin."""

    def __init__(
        self,
        index: ToolIndex,
        splits: Mapping[Split, Sequence[str]],
        split: Split,
        settings: PlanSettings,
        steering: Steering,
        loans: Loans | None = None,
        perturb: PerturbSettings | None = None,
    ) -> None:
        self.split, self.settings, self.steering = split, settings, steering
        self.loans, self.perturb = loans or Loans(), perturb or PerturbSettings()
        # Held-out dialogues may offer training tools as distractors. The reverse never happens.
        self.index = index.subset(sorted({*splits["train"], *splits[split]}))
        targets = {name: index.tools[name] for name in splits[split]}
        self.catalogue = Catalogue(self.index, targets, context_parameters(index.tools.values()))
        self.eligible = {
            action: suited
            for action, weight in sorted(settings.actions.items())
            if weight
            and (suited := {name: tool for name, tool in targets.items() if self._suits(tool, action)})
        }

    def plan(self, seed: int, round_number: int, number: int) -> Plan | Reject:
        plan_id = content_id(seed, round_number, self.split, number)
        if not self.eligible:
            return Reject(id=plan_id, reason="no_suitable_tool", detail="no tool suits plan.actions")
        plan = self._draw(plan_id, round_number, number)
        if self.settings.twins and number % 2:
            first = self._draw(
                content_id(seed, round_number, self.split, number - 1), round_number, number - 1
            )
            if isinstance(first, Plan) and first.action in TWINNED:
                plan = _twin(first).model_copy(update={"id": plan_id, "number": number, "twin_of": first.id})
        return perturb_plan(plan, self.perturb) if isinstance(plan, Plan) and not plan.situation else plan

    def _draw(self, plan_id: str, round_number: int, number: int) -> Plan | Reject:
        rng = seeded(plan_id)
        action, tool, parent = self._choose_subject(number, rng)
        today = _FIRST_DAY + timedelta(rng.randrange(330))
        for _ in range(_TRIES):
            composer = Composer(self.catalogue, self.settings, self.loans, today, rng)
            with suppress(Undrawable):
                needs = self._needs(composer, action, tool, rng)
                break
        else:
            return Reject(id=plan_id, reason="no_valid_arguments", detail=tool.name)
        offers = choose_offers(self.catalogue, needs, self.settings, rng)
        if not all(offers):
            return Reject(id=plan_id, reason="no_distractors", detail=tool.name)
        needs = [
            need.model_copy(update={"offered": offer}) for need, offer in zip(needs, offers, strict=True)
        ]
        steps = [step for need in needs for step in need.steps]
        is_forward = (
            action == "call" and not parent and self.split == "train" and rng.random() < self.settings.forward
        )
        return Plan(
            id=plan_id,
            number=number,
            round=round_number,
            split=self.split,
            origin="expansions" if parent else "fresh",
            parent=parent,
            tools=tuple(self.index.tools[name].as_offered() for name in dict.fromkeys(sum(offers, ()))),
            targets=tuple({step.tool: self.index.tools[step.tool] for step in steps}.values()),
            needs=tuple(needs),
            today=today,
            context=context_of(steps),
            situation=Situation(
                persona=rng.choice(self.settings.personas), event=rng.choice(self.settings.events)
            )
            if is_forward
            else None,
        )

    def _needs(self, composer: Composer, action: Action, tool: Tool, rng: Random) -> list[Need]:
        needs = [composer.first_need(action, tool)]
        if action == "ask":
            askable = _askable(needs[0].steps[0], tool)
            if not askable:
                raise Undrawable(tool.name)
            needs[0] = needs[0].model_copy(update={"withheld": (rng.choice(askable),)})
        goes_on = action not in ("refuse", "answer")
        while goes_on and len(needs) < self.settings.max_requests and rng.random() < self.settings.follow_ups:
            if not (need := composer.follow_up(needs[-1])):
                break
            needs.append(need)
        return needs

    def _choose_subject(self, number: int, rng: Random) -> tuple[Action, Tool, str | None]:
        steering = self.steering
        weights = {
            action: self.settings.actions[action] * steering.actions.get(action, 1)
            for action in self.eligible
        }
        twinned = sum(weight for action, weight in weights.items() if action in TWINNED)
        if self.settings.twins and 0 < twinned < sum(weights.values()):
            # Only a first plan can have a twin, so it takes the second's share of those actions too.
            weights |= {
                action: 0 if number % 2 else 2 * weights[action] for action in weights if action in TWINNED
            }
        seeds = [
            seed
            for seed in steering.seeds
            if weights.get(seed.action) and seed.tool in self.eligible[seed.action]
        ]
        if seeds and rng.random() < steering.expansion_share:
            seed = rng.choice(seeds)
            return seed.action, self.eligible[seed.action][seed.tool], seed.dialogue_id
        [action] = rng.choices(list(weights), list(weights.values()))
        tools = self.eligible[action]
        [name] = rng.choices(list(tools), [steering.tools.get(name, 1) for name in tools])
        return action, tools[name], None

    def _suits(self, tool: Tool, action: Action) -> bool:
        if action != "ask":
            return action != "confirm" or tool.risk == "destructive"
        # Nobody can be asked for an id that they have never seen.
        unknown = {*self.catalogue.ambient, *self.catalogue.internal_ids(tool)}
        askable = (
            name for name in tool.required if name not in unknown and needs_the_user(tool.properties[name])
        )
        return tool.risk != "destructive" and any(askable)


def _askable(step: Step, tool: Tool) -> list[str]:
    return [name for name in tool.required if name in step.stated and needs_the_user(tool.properties[name])]


def _twin(plan: Plan) -> Plan:
    """The value is given, the user has consented, or the tool is there."""
    if plan.action != "refuse":
        return plan.with_first_need(action="call", withheld=())
    return plan.offering_its_target().with_first_need(action="call")
