"""What each task of a round is about: a rule of the policy, or an action and the tools to try it on."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from synth.sampling_weights import Seed
from synth.settings import PlanSettings
from synth.task import askable_arguments
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.expansion import expansion_tools
from synth.tasks.pacing import everyday_share
from toolchat.identity import seeded
from toolchat.records import Action, Rule, Tool

TWINNED: tuple[Action, ...] = ("ask", "refuse", "confirm")
TRIES = 12
_WITHOUT_A_CALL: tuple[Action, ...] = ("refuse", "answer")
_GRADUAL_SHARE = {"technical": 0.4, "everyday": 0.95}
_WEIGHT_WITHOUT_A_CALL = {"technical": 1, "everyday": 0.125}
_LINKED_ODDS, _MAX_BOOST = 1.5, 4
"""The odds that a task's tool is one that takes a looked-up id, as far as this boost can raise them."""


class Subject(NamedTuple):
    action: Action
    tools: Sequence[Tool]
    """To try, in order."""
    seed: Seed | None = None
    is_gradual: bool = False


class Subjects:
    """Those of one round and split. Tasks come in twos, and the second may be the first's twin."""

    def __init__(
        self,
        catalogue: PlannerCatalogue,
        rules: Mapping[str, Rule],
        settings: PlanSettings,
        covered: Collection[str],
        seed: str,
    ) -> None:
        """Until every tool but the `covered` ones has a task, none gets a second."""
        self._catalogue, self._rules, self._settings = catalogue, rules, settings
        self._weights, self._covered, self._seed = catalogue.sampling_weights, covered, seed
        suited = {
            action: {name: tool for name, tool in catalogue.callable.items() if self._supports(tool, action)}
            for action, weight in sorted(settings.actions.items())
            if weight
        }
        self.eligible = {action: tools for action, tools in suited.items() if tools}

    def rule_at(self, number: int) -> Rule | None:
        """Return the policy rule that this task tests, or None. Rules go round-robin, or follow a seed."""
        if seed := self.seed_at(number):
            return self._rules.get(seed.rule or "")
        before, after = (int(couple * self._settings.rules) for couple in (number // 2, number // 2 + 1))
        if not self._rules or before == after:
            return None
        shuffled = seeded(self._seed, "rules").sample([*self._rules.values()], len(self._rules))
        return shuffled[before % len(shuffled)]

    def seed_at(self, number: int) -> Seed | None:
        """Return the failure that the task with this number expands, or None if it is a fresh task."""
        seeds = self._weights.seeds
        return seeds[number // 2 % len(seeds)] if number < self._weights.expansions else None

    def is_twin(self, number: int) -> bool:
        """Whether this task is the one before it again, changed so that calling is right."""
        if not (self._settings.twins and number % 2):
            return False
        first = self.at(number - 1)
        return first.action in TWINNED and not first.is_gradual

    def at(self, number: int) -> Subject:
        return self._first_tasks.get(number) or self._draw(number)

    @cached_property
    def _first_tasks(self) -> dict[int, Subject]:
        """By number, the subjects that give each tool its first task."""
        callable_by_some = {
            name for action in ("call", "ask", "confirm") for name in self.eligible.get(action, ())
        }
        waiting = dict.fromkeys(sorted(callable_by_some - {*self._covered}, key=self._rank))
        subjects: dict[int, Subject] = {}
        number, has_twin = self._weights.expansions, False
        while waiting and not (self._rules and self._settings.rules == 1):
            drawn = self._draw(number)
            is_called = drawn.action != "answer" and (drawn.action != "refuse" or self._settings.twins)
            if is_called and not (has_twin or self.rule_at(number)):
                subjects[number] = drawn = self._for_one_of(waiting, drawn)
                del waiting[drawn.tools[0].name]
            is_first = not number % 2
            has_twin = is_first and self._settings.twins and drawn.action in TWINNED and not drawn.is_gradual
            number += 1
        return subjects

    def _for_one_of(self, names: Collection[str], drawn: Subject) -> Subject:
        """Return a subject for the first of these tools that suits its action, or else another action."""
        action, name = next(
            (action, name)
            for action in (drawn.action, "call", "confirm", "ask")
            for name in names
            if name in self.eligible.get(action, ())
        )
        return drawn._replace(action=action, tools=[self.eligible[action][name]] * TRIES)

    def _rank(self, name: str) -> float:
        return seeded(self._seed, "order", name).random()

    def _draw(self, number: int) -> Subject:
        rng, seed = seeded(self._seed, number), self.seed_at(number)
        if seed and seed.action in self.eligible and self._catalogue.index:
            tools = expansion_tools(seed, self.eligible[seed.action], self._catalogue.index, rng)
            return Subject(seed.action, tools, seed, seed.is_gradual and "call" in self.eligible)
        is_gradual = self._is_gradual(number - number % 2)
        action = "call" if is_gradual else self._action(number)
        [name] = rng.choices(list(self.eligible[action]), cum_weights=self._tool_weights[action])
        return Subject(action, [self.eligible[action][name]] * TRIES, is_gradual=is_gradual)

    def _is_gradual(self, first: int) -> bool:
        """Whether two tasks have gradual users. They take the place of others who want something done."""
        wants_a_call = self._action(first) in ("call", "ask", "confirm")
        return wants_a_call and seeded(self._seed, first, "gradual").random() < self._gradual_share

    @cached_property
    def _gradual_share(self) -> float:
        if not (self._settings.actions.get("ask") and "call" in self.eligible):
            return 0
        return self._suited(**_GRADUAL_SHARE) if self._settings.gradual is None else self._settings.gradual

    @cached_property
    def _action_weights(self) -> dict[Action, float]:
        """The setting's. By default, the public seldom asks for what is not on offer, or for nothing."""
        weights = self._settings.actions
        if weights != PlanSettings().actions:
            return weights
        factor = self._suited(**_WEIGHT_WITHOUT_A_CALL)
        return weights | {action: weights[action] * factor for action in _WITHOUT_A_CALL}

    def _suited(self, technical: float, everyday: float) -> float:
        """Return a default, between that for a technical catalogue and that for an everyday one."""
        return technical + (everyday - technical) * self._everyday_share

    @cached_property
    def _everyday_share(self) -> float:
        return everyday_share(self._catalogue)

    def _action(self, number: int) -> Action:
        weights = {
            action: self._action_weights[action] * self._weights.actions.get(action, 1)
            for action in self.eligible
        }
        twinned = sum(weight for action, weight in weights.items() if action in TWINNED)
        if self._settings.twins and 0 < twinned < sum(weights.values()):
            # Only a first task can have a twin, so it takes the second's share of those actions too.
            weights |= {
                action: 0 if number % 2 else 2 * weights[action] for action in weights if action in TWINNED
            }
        [action] = seeded(self._seed, number, "action").choices(list(weights), list(weights.values()))
        return action

    @cached_property
    def _tool_weights(self) -> dict[Action, list[float]]:
        """By action, the tools' cumulative weights. Where few take a looked-up id, those count for more."""
        learnt, traffic = self._weights.tools, self._weights.traffic
        catalogue = self._catalogue
        linked = catalogue.linked_tools if self._settings.nested else set()
        linked = {name for name in linked if catalogue.ids_of(catalogue.tools[name])}
        others = len(self._catalogue.callable) - len(linked)
        boosts = dict.fromkeys(linked, min(max(_LINKED_ODDS * others / max(len(linked), 1), 1), _MAX_BOOST))
        for name in boosts:  # A look-up that a model has failed to use is planned more often.
            boosts[name] *= self._weights.strongest_feed(name)
        return {
            action: list(
                accumulate(learnt.get(name, 1) * traffic.get(name, 1) * boosts.get(name, 1) for name in tools)
            )
            for action, tools in self.eligible.items()
        }

    def _supports(self, tool: Tool, action: Action) -> bool:
        """Whether a task for this tool can open with this action. `confirm` needs a guarded tool."""
        if action == "refuse":  # Its twin gains one tool, and could not keep to rules that need others.
            return not (tool.companions or any(rule.that for rule in tool.rules))
        if action != "ask":
            return action != "confirm" or tool.needs_consent
        # Nobody can be asked for an id that they have never seen.
        unknown = {*self._catalogue.ambient, *self._catalogue.internal_ids(tool)}
        return not tool.needs_consent and any(askable_arguments(tool, set(tool.required) - unknown))
