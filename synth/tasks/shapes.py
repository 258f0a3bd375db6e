"""The calls of one plan: single, parallel or nested, and the follow-ups that build on them."""

from collections.abc import Mapping
from datetime import date
from random import Random

from reward.grading.policy import matching_arguments
from synth.plans import ArgumentLink, PlannedCall, UserRequest
from synth.sampling_weights import feed_edge
from synth.seeds.examples import SeedExamples
from synth.settings import PlanSettings
from synth.tasks.catalogue import PlannerCatalogue
from synth.values.arguments import draw_arguments
from synth.values.drawing import draw
from synth.values.ids import as_internal, is_recitable
from synth.values.kinds import Scene
from toolchat.records import Action, Json, Tool
from toolchat.schemas import is_valid, type_of
from toolchat.text.words import spaced, split_words


class Undrawable(Exception):
    """No valid arguments could be made for this tool."""


class Composer:
    """Its steps share one scene, so places, dates and ids agree through the dialogue."""

    def __init__(
        self,
        catalogue: PlannerCatalogue,
        settings: PlanSettings,
        loans: SeedExamples,
        today: date,
        rng: Random,
    ) -> None:
        self.catalogue, self.settings, self.loans, self.rng = catalogue, settings, loans, rng
        self.scene = Scene(rng, today=today)
        self.ambient = {
            name: as_internal(draw(name, schema, self.scene, required=True), name, schema, rng)
            for name, schema in catalogue.ambient.items()
        }
        self.on_screen: Json = {}
        """Ids that the runtime context holds, by their nouns."""
        self.steps: list[PlannedCall] = []

    def first_need(self, action: Action, tool: Tool) -> UserRequest:
        # Where a question or a refusal is due, it would be unclear whether a look-up comes before it.
        self._add(tool, may_look_up=action in ("call", "confirm"))
        if action == "call" and len(self.steps) == 1:
            self._add_companion(tool)
        return UserRequest(action=action, steps=tuple(self.steps))

    def lone_need(self, tool: Tool) -> UserRequest:
        return UserRequest(action="call", steps=(self._add(tool, may_look_up=False),))

    def prerequisite(self, tool: Tool, goal: PlannedCall) -> PlannedCall:
        """It is about the same things as `goal`, and takes no part in links."""
        self._add(tool, may_look_up=False, is_look_up=True)
        own = self.steps.pop()
        shared = {
            name: other
            for name, other in matching_arguments(tool.name, tool.properties, goal.arguments).items()
            if (name in own.arguments or other in goal.nouns)
            and is_valid(goal.arguments[other], tool.properties[name])
        }
        from_context = [name for name in own.from_context if name not in shared]
        return PlannedCall(
            tool=tool.name,
            arguments=own.arguments | {name: goal.arguments[other] for name, other in shared.items()},
            from_context=(
                *from_context,
                *(name for name, other in shared.items() if other in goal.from_context),
            ),
            nouns=own.nouns
            | {name: goal.nouns[other] for name, other in shared.items() if other in goal.nouns},
        )

    def follow_up(self, earlier: UserRequest) -> UserRequest | None:
        start, last = len(self.steps), self.steps[-1]
        tool = self.catalogue.index.tools[last.tool]
        if len(earlier.goals) > 1 or tool.needs_consent:
            return None
        if tool.risk == "read" and self.rng.random() < 0.5 and (changed := self._change(tool, last)):
            return UserRequest(action="call", steps=(self.steps[-1],), changes=changed)
        if not self._refer_back(tool, last):
            used = {step.tool for step in self.steps}
            others = [other for other in self.catalogue.neighbours(tool) if other.name not in used]
            if not others:
                return None
            self._add(other := self.rng.choice(others), may_look_up=False)
            self._add_companion(other)
        return UserRequest(action="call", steps=tuple(self.steps[start:]))

    def _add(
        self,
        tool: Tool,
        *,
        may_look_up: bool,
        links: Mapping[str, ArgumentLink] = {},
        is_look_up: bool = False,
    ) -> PlannedCall:
        shaped, nouns = self.catalogue.id_formats.fill_in(tool), self.catalogue.nouns(tool)
        arguments = draw_arguments(shaped, self.ambient, self.scene, nouns, only_required=is_look_up)
        if arguments is None:
            raise Undrawable(tool.name)
        arguments = self.loans.sample_values(tool, arguments, [*self.ambient, *nouns], self.rng)
        links, from_context = dict(links), [name for name in arguments if name in self.ambient]
        nouns = {name: noun for name, noun in nouns.items() if name in arguments}
        for name, noun in nouns.items():
            schema = shaped.properties[name]
            if name in links and links[name].argument:
                arguments[name] = self.steps[links[name].step].arguments[links[name].argument]
                continue
            is_public = is_recitable(arguments[name], schema)
            arguments[name] = (
                arguments[name] if is_public else as_internal(arguments[name], noun, schema, self.rng)
            )
            if may_look_up and not links and (link := self._look_up(tool, name, noun)):
                links[name] = link
            elif not (is_public or name in links):
                # Two ids of one kind, as of a source and a destination, go by their arguments' names.
                nouns[name] = (
                    noun if list(nouns.values()).count(noun) == 1 else spaced(name).removesuffix(" id")
                )
                known = self.on_screen.setdefault(nouns[name], arguments[name])
                if not is_valid(known, tool.properties[name]):
                    raise Undrawable(tool.name)
                arguments[name] = known
                from_context.append(name)
        step = PlannedCall(
            tool=tool.name,
            arguments=arguments,
            links=links,
            from_context=tuple(from_context),
            nouns=nouns,
            is_look_up=is_look_up,
        )
        self.steps.append(step)
        return step

    def _look_up(self, tool: Tool, argument: str, noun: str) -> ArgumentLink | None:
        feeds = self.catalogue.look_ups(tool, argument)
        is_plain = type_of(tool.properties[argument]) != "array" and noun not in self.on_screen
        # A look-up returns the thing itself, so to fetch it afterwards would be a needless call.
        is_fetch = tool.risk == "read" and {noun.split()[-1], "id", "info"} & {*split_words(tool.name)[-1:]}
        if is_fetch or not (feeds and is_plain):
            return None
        feed = min(feeds, key=lambda feed: (self.catalogue.callable[feed.producer].cost, len(feed.producer)))
        weight = self.catalogue.sampling_weights.edges.get(feed_edge(feed.producer, tool.name), 1)
        if self.rng.random() >= self.settings.nested * weight:
            return None
        self._add(self.catalogue.callable[feed.producer], may_look_up=False, is_look_up=True)
        return ArgumentLink(step=len(self.steps) - 1, path=feed.field)

    def _add_companion(self, tool: Tool) -> None:
        """A second call for the same turn. Only look-ups are sure not to depend on each other."""
        if tool.risk != "read" or tool.rules or self.rng.random() >= self.settings.parallel:
            return
        first = self.steps[-1]
        others = [
            other for other in self.catalogue.neighbours(tool) if other.risk == "read" and not other.rules
        ]
        # Two tools that list the same things may each be a fair way to do the other's job.
        others = [other for other in others if not self.catalogue.graph.equivalent(other.name)]
        is_repeatable = bool(set(first.stated) & set(tool.required))
        choices = [tool] * (len(others) // 2 + 1) * is_repeatable + others
        if choices and self._add(self.rng.choice(choices), may_look_up=False) == first:
            self.steps.pop()

    def _change(self, tool: Tool, last: PlannedCall) -> str | None:
        """The same read again, with one value replaced."""
        plain = [name for name, value in last.stated.items() if type(value) in (str, int, float)]
        if not plain or last.links:
            return None
        name = self.rng.choice(plain)
        value = draw(
            name, self.catalogue.id_formats.fill_in(tool).properties[name], self.scene, required=True
        )
        if value is None or value in last.arguments.values():
            return None
        self.steps.append(last.model_copy(update={"arguments": last.arguments | {name: value}}))
        return name

    def _refer_back(self, tool: Tool, last: PlannedCall) -> bool:
        """Another call about the one thing that the last was given, or that it created."""
        catalogue, position = self.catalogue, len(self.steps) - 1
        known = {
            noun: ArgumentLink(step=position, argument=name)
            for name, noun in last.nouns.items()
            if name in tool.required
        }
        known = {noun: link for noun, link in known.items() if isinstance(last.arguments[link.argument], str)}
        if tool.risk == "write":
            made = (
                feed
                for feed in catalogue.graph.feeds(tool.name)
                if not feed.field.startswith(f"{feed.argument}.")
            )
            for feed in filter(catalogue.is_own_id, made):
                noun = catalogue.nouns(catalogue.index.tools[feed.consumer])[feed.argument]
                known.setdefault(noun, ArgumentLink(step=position, path=feed.field))
        used = {step.tool for step in self.steps}
        options = [
            (other, name, known[noun])
            for other in catalogue.neighbours(tool)
            for name, noun in catalogue.nouns(other).items()
            if noun in known and name in other.required and other.name not in used
            if type_of(other.properties[name]) == "string"
        ]
        if not options:
            return False
        other, name, link = self.rng.choice(options)
        self._add(other, may_look_up=False, links={name: link})
        return True
