"""Plans: the tools on offer, the calls that the user wants, and the right action at each turn."""

from collections.abc import Mapping, Sequence
from random import Random

from retrieval.index import ToolIndex
from synth.distractors import choose_distractors
from synth.id_formats import IdFormats
from synth.seeds.loans import Loans
from synth.settings import PlanSettings
from synth.values.arguments import context_parameters, draw_arguments
from synth.values.drawing import draw, listed_options
from synth.values.kinds import Scene
from toolchat.identity import content_id, seeded
from toolchat.records import Action, Call, Json, Plan, Record, Reject, Split, Tool, Turn
from toolchat.schemas import type_of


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
    def __init__(
        self,
        index: ToolIndex,
        splits: Mapping[Split, Sequence[str]],
        split: Split,
        settings: PlanSettings,
        steering: Steering,
        loans: Loans | None = None,
    ) -> None:
        self.split, self.settings, self.steering = split, settings, steering
        self.loans = loans or Loans()
        # Held-out dialogues may offer training tools as distractors. The reverse never happens.
        self.index = index.subset(sorted({*splits["train"], *splits[split]}))
        self.context = context_parameters(index.tools.values())
        self.id_formats = IdFormats(self.index.tools.values())
        targets = {name: index.tools[name] for name in splits[split]}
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
        rng = seeded(plan_id)
        action, tool, parent = self._choose_subject(rng)
        context = {
            name: draw(name, schema, Scene(rng), required=True) for name, schema in self.context.items()
        }
        targets = [tool, *self._companion(tool, action, rng)]
        wanted = []
        for target in targets:
            arguments = draw_arguments(self.id_formats.lend_to(target), context, rng)
            if arguments is None:
                return Reject(id=plan_id, reason="no_valid_arguments", detail=target.name)
            arguments = self.loans.lend_values(target, arguments, context, seeded(plan_id, target.name))
            wanted.append(Call(name=target.name, arguments=arguments))

        turns = self._turns(action, tool, tuple(wanted), rng)
        offered = [] if action == "refuse" else targets
        room = self.settings.tools_per_dialogue - len(offered)
        offered = [*offered, *choose_distractors(self.index, turns[0], context, room, rng)]
        if not offered:
            return Reject(id=plan_id, reason="no_distractors", detail=tool.name)
        return Plan(
            id=plan_id,
            number=number,
            round=round_number,
            split=self.split,
            origin="expansions" if parent else "fresh",
            parent=parent,
            tools=tuple(tool.as_offered() for tool in rng.sample(offered, len(offered))),
            targets=tuple(tool.as_offered() for tool in targets),
            turns=turns,
            context=context,
        )

    def _choose_subject(self, rng: Random) -> tuple[Action, Tool, str | None]:
        steering = self.steering
        if steering.seeds and rng.random() < steering.expansion_share:
            seed = rng.choice(steering.seeds)
            if tool := self.eligible.get(seed.action, {}).get(seed.tool):
                return seed.action, tool, seed.dialogue_id
        weights = [
            self.settings.actions[action] * steering.actions.get(action, 1) for action in self.eligible
        ]
        [action] = rng.choices(list(self.eligible), weights)
        tools = self.eligible[action]
        [name] = rng.choices(list(tools), [steering.tools.get(name, 1) for name in tools])
        return action, tools[name], None

    def _companion(self, tool: Tool, action: Action, rng: Random) -> list[Tool]:
        """A second call for the same turn. Only look-ups are sure not to depend on each other."""
        if action != "call" or tool.risk != "read" or rng.random() >= self.settings.parallel:
            return []
        nearby = [other for other, _ in self.index.neighbours(tool.name, 12) if other.risk == "read"]
        usable = [other for other in nearby if other.name in self.eligible["call"]]
        return rng.sample(usable, 1) if usable else []

    def _turns(self, action: Action, tool: Tool, wanted: tuple[Call, ...], rng: Random) -> tuple[Turn, ...]:
        withheld = rng.choice(self._askable(tool)) if action == "ask" else None
        first = Turn(action=action, wanted=wanted, withheld=withheld)
        # Once the user has answered, the call is due: each question has its twin in the same dialogue.
        return (first, Turn(action="call", wanted=wanted)) if action in ("ask", "confirm") else (first,)

    def _suits(self, tool: Tool, action: Action) -> bool:
        if action == "ask":
            return tool.risk != "destructive" and bool(self._askable(tool))
        return action != "confirm" or tool.risk == "destructive"

    def _askable(self, tool: Tool) -> list[str]:
        properties = tool.properties
        return [
            name for name in tool.required if name not in self.context and _needs_the_user(properties[name])
        ]


def _needs_the_user(schema: Json) -> bool:
    return "default" not in schema and len(listed_options(schema)) != 1 and type_of(schema) != "boolean"
