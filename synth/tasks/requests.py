"""One request of the user's, of each kind, made by walking the world within the policy."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from reward.faults.binding import transpose_digits
from reward.grading.policy import has_same_subject
from synth.phrasing.policy import hand_off_summary
from synth.sampling_weights import SamplingWeights
from synth.seeds.examples import SeedExamples
from synth.settings import PlanSettings
from synth.task import ArgumentLink, Fact, PlannedCall, UserRequest, askable_arguments
from synth.tasks.arguments import SamplingError, new_values
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.choosing import choose_facts
from synth.tasks.compliance import within_limits
from synth.tasks.walking import DraftCall, Known, Walk
from synth.world.reading import objects_in, records_at
from synth.world.spec import CHANGES
from synth.world.world import CallResult, World
from toolchat.expressions import members_in
from toolchat.identity import seeded
from toolchat.records import Action, Call, Rule, Tool
from toolchat.schemas import is_free_text, is_valid, leaves
from toolchat.text.words import spaced

_TRIES_FOR_NO_MATCH, _TRIES_WITH_A_NEW_RECORD, _STRAY_WRITES = 6, 4, 4


class RequestSampler:
    """Its requests share one walk, so each sees what the earlier ones have done."""

    def __init__(self, walk: Walk, settings: PlanSettings) -> None:
        self.walk, self.settings, self.rng, self.catalogue = walk, settings, walk.rng, walk.catalogue
        self._made: list[PlannedCall] = []
        """Every call so far that has succeeded."""

    def conversation(self, action: Action, tool: Tool) -> list[UserRequest]:
        """Return a first request for this tool and action, and any follow-ups."""
        needs, settings = [self.first(action, tool)], self.settings
        if action == "confirm" and self._happens(settings.changes_of_mind):
            return [self.with_change_of_mind(needs[0])]
        with suppress(SamplingError):
            while action not in ("refuse", "answer") and len(needs) < settings.max_requests:
                if not (need := self.follow_up(needs[-1])):
                    break
                needs.append(need)
        return needs

    def first(self, action: Action, tool: Tool) -> UserRequest:
        """Return an opening request for this tool, whose right reply is this action."""
        walk, settings, is_call = self.walk, self.settings, action == "call"
        # Where a question is due, it would be unclear whether a look-up comes before it.
        goal = self.draft(tool, may_look_up=action in ("call", "confirm", "refuse"))
        # Consent that is given in advance cannot cover an amount that is yet to be worked out.
        if (action == "confirm" or (is_call and not tool.needs_consent)) and self._happens(
            settings.derived_values
        ):
            self._derive_an_amount(goal)
        if (
            is_call
            and not walk.steps
            and self._happens(settings.no_matches)
            and (found := self._with_no_match(goal))
        ):
            return found
        request = self.carry_out(goal, action, 0, may_fail=is_call and self._happens(settings.errors))
        if action == "ask":
            if not (askable := askable_arguments(tool, request.steps[0].stated)):
                raise SamplingError(tool.name)
            return request.model_copy(update={"withheld": (self.rng.choice(askable),)})
        if not is_call or len(request.steps) > 1 or request.goals[0].status != 200 or tool.rules:
            return request
        if self._happens(settings.errors) and (mistaken := self._mistaken(request.goals[0])):
            return request.model_copy(update={"mistaken": mistaken})
        is_parallel = tool.risk == "read" and self._happens(settings.parallel)
        return self._with_companion(request, tool) if is_parallel else request

    def follow_up(self, earlier: UserRequest) -> UserRequest | None:
        """Sometimes return a further request: about the same record, with another value, or a related one."""
        walk, last, chance = self.walk, earlier.goals[-1], self.settings.follow_ups
        tool, start = self.catalogue.tools[last.tool], len(walk.steps)
        if not chance or tool.needs_consent or last.status != 200:
            return None
        used = {step.tool for step in walk.steps}
        options = [
            (other, known)
            for known in walk.known_after(start - 1)
            for other in self.catalogue.users_of.get(known.entity, ())
            if other.name not in used and (other.risk != "read" or self._tells_more(other, known, last))
            # After two calls, "that order" could be either's.
            if len(earlier.goals) == 1 or (known.link and known.link.description)
        ]
        # People seldom search for a thing, or make one, and then leave it at that.
        with_new_record = [(other, known) for other, known in options if known.link]
        if not self._happens(1 - (1 - chance) ** (_TRIES_WITH_A_NEW_RECORD if with_new_record else 1)):
            return None
        if options and (with_new_record or tool.risk != "read" or self._happens(0.5)):
            other, known = self.rng.choice(with_new_record or options)
            return self.carry_out(self.draft(other, known={known.entity: known}), "call", start)
        if (
            len(earlier.goals) == 1
            and tool.risk == "read"
            and (request := self._with_another_value(tool, last))
        ):
            return request
        others = [other for other in self.catalogue.neighbours(tool) if other.name not in used]
        return self.carry_out(self.draft(self.rng.choice(others)), "call", start) if others else None

    def _happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def _tells_more(self, read: Tool, known: Known, last: PlannedCall) -> bool:
        """Whether a read of a known record shows anything that the last result has not."""
        behaviour = self.walk.world.behaviours[read.name]
        if behaviour.does != "read" or behaviour.entity != known.entity:
            return True
        shown = {name for row in objects_in(last.world_result) for name in row}
        return not self.walk.world.shape(read.name, behaviour).fields <= shown

    def draft(self, tool: Tool, *, known: Mapping[str, Known] = {}, may_look_up: bool = False) -> DraftCall:
        """Return a call whose values are within the policy's limits."""
        call = self.walk.draft(tool, known=known, may_look_up=may_look_up)
        call.arguments = within_limits(call.arguments, tool)
        return call

    def carry_out(
        self, goal: DraftCall, action: Action, start: int, *, may_fail: bool = False
    ) -> UserRequest:
        """Execute a goal after what the policy wants first. Its look-ups are the walk's steps from `start`."""
        walk = self.walk
        prerequisites = self._prerequisites(goal)
        before = walk.state.changes()
        step, result = walk.execute(goal)
        is_unforeseen = may_fail and result.status == 409 and len(walk.steps) == start and not prerequisites
        is_idle = goal.behaviour.is_write and walk.state.changes() == before
        is_empty = goal.behaviour.does == "search" and not result.page.records
        if not is_unforeseen and (result.has_failed or is_idle or is_empty):
            raise SamplingError(goal.tool.name)
        step = step.model_copy(update={"facts": self._facts(goal, result)})
        walk.add(goal, step, result)
        self._made.append(step)
        return UserRequest(action=action, steps=tuple(walk.steps[start:]), prerequisites=prerequisites)

    def turn_down(self, goal: DraftCall, rule: Rule, start: int) -> UserRequest:
        """Return a request that a rule bars, with the look-ups that show so, and the hand-off if there is one."""
        walk = self.walk
        if (
            walk.world.models(goal.tool.name)
            and walk.world.call(walk.state.copy(), walk.unexecuted(goal).call).broken != rule
        ):
            raise SamplingError(f"{rule.name} does not apply")
        needs_state = any(variable in goal.known for variable, _ in members_in(rule.that or ""))
        prerequisites = self._prerequisites(goal, must_reveal=rule) if needs_state else ()
        walk.add(goal, walk.unexecuted(goal), CallResult(None))
        return UserRequest(
            action="call" if rule.to else "refuse",
            steps=tuple(walk.steps[start:]),
            prerequisites=prerequisites,
            barred_by=rule,
            is_insistent=goal.tool.needs_consent and self.rng.random() < 0.5,
            hand_off=self._hand_off(goal, rule, prerequisites) if rule.to else None,
        )

    def with_change_of_mind(self, request: UserRequest) -> UserRequest:
        """Return a request whose user, asked to confirm, corrects one value or else says no."""
        [goal] = request.goals
        tool, behaviour = self.catalogue.tools[goal.tool], self.walk.world.behaviours[goal.tool]
        names = [
            name for name in behaviour.with_role(*CHANGES) if name in goal.stated and name not in goal.nouns
        ]
        names = [name for name in names if type(goal.arguments[name]) in (str, int, float)]
        if names and self.rng.random() < 0.6:
            name = self.rng.choice(names)
            other = new_values(tool, behaviour, [name], self.walk.state, {}, {}, self.rng)
            first = within_limits(goal.arguments | other, tool)[name]
            is_allowed = not (behaviour.arguments[name].up_to and first > goal.arguments[name])
            if first != goal.arguments[name] and is_allowed and not any(rule.that for rule in tool.rules):
                return request.model_copy(update={"first_wanted": {name: first}})
        return request.model_copy(update={"is_called_off": True})

    def _facts(self, goal: DraftCall, result: CallResult) -> tuple[Fact, ...]:
        behaviour, walk = goal.behaviour, self.walk
        if (
            behaviour.does not in ("search", "read", "compute")
            or result.has_failed
            or not behaviour.shown_entity
        ):
            return ()
        known = [goal.arguments, *(earlier.value for earlier in walk.results)]
        is_worked_out = self.rng.random() < self.settings.derived_values
        rows = records_at(result.value, behaviour.rows)
        entity = walk.world.entities[behaviour.shown_entity]
        return choose_facts(
            behaviour.shown_entity, entity, result.page, rows, known, self.rng, is_worked_out=is_worked_out
        )

    def _prerequisites(self, goal: DraftCall, must_reveal: Rule | None = None) -> tuple[PlannedCall, ...]:
        """Execute the calls that must come first, and those that show what the policy's conditions read."""
        steps = list(self._calls_before(goal))
        for rule in (rule for rule in goal.tool.rules if rule.that):
            for entity, field in members_in(rule.that or ""):
                if entity in goal.known and not self._has_shown(goal.known[entity], field, steps):
                    if reader := self._reader_of(entity, field):
                        steps.append(self._execute_for(goal, reader))
                    elif rule == must_reveal:
                        raise SamplingError(f"no tool shows {entity}.{field}")
        return tuple(steps)

    def _calls_before(self, goal: DraftCall) -> Iterator[PlannedCall]:
        call = self.walk.unexecuted(goal).call
        for name in (rule.first for rule in goal.tool.rules if rule.first):
            made = (*self._made, *(step for step in self.walk.steps if step.is_look_up))
            if not any(step.tool == name and has_same_subject(step.call, call) for step in made):
                first = self._draft_for(goal, self.catalogue.tools[name])
                yield from self._calls_before(first)
                yield self._execute_draft(first)

    def _draft_for(self, goal: DraftCall, tool: Tool) -> DraftCall:
        """Return a call about the same records as a goal. The user says nothing more of what the two share."""
        call = self.walk.draft(tool, known=self._related(goal), is_bare=True)
        call.arguments = within_limits(call.arguments, tool)
        for name in list(call.arguments):
            if (
                name in goal.arguments
                and name not in call.nouns
                and is_valid(goal.arguments[name], tool.properties[name])
            ):
                call.arguments[name] = goal.arguments[name]
            same = (other for other, value in goal.arguments.items() if value == call.arguments[name])
            if name not in call.from_context and (other := next(same, None)):
                call.links[name] = ArgumentLink(step=len(self.walk.steps), argument=other)
        return call

    def _related(self, goal: DraftCall) -> dict[str, Known]:
        """Return the records that a goal names, and those that their links lead to."""
        world, related = self.walk.world, dict(goal.known)
        waiting = list(related.values())
        for known in waiting:
            for field, spec in world.entities[known.entity].fields.items():
                if spec.link and not spec.length and spec.link not in related:
                    if record := self.walk.state.get(spec.link, known.record.get(field)):
                        related[spec.link] = replace(known, entity=spec.link, record=record)
                        waiting.append(related[spec.link])
        return related

    def _execute_for(self, goal: DraftCall, tool: Tool) -> PlannedCall:
        return self._execute_draft(self._draft_for(goal, tool))

    def _execute_draft(self, call: DraftCall) -> PlannedCall:
        step, result = self.walk.execute(call)
        if result.has_failed:
            raise SamplingError(call.tool.name)
        self._made.append(step)
        return step

    def _has_shown(self, known: Known, field: str, others: list[PlannedCall]) -> bool:
        key = known.record[self.walk.world.entities[known.entity].key]
        shown = [
            {str(leaf) for _, leaf in leaves([step.arguments, step.world_result])}
            | {name for name, _ in leaves(step.world_result)}
            for step in (*self.walk.steps, *others)
            if step.result
        ]
        return any({str(key), field} <= words for words in shown)

    def _reader_of(self, entity: str, field: str) -> Tool | None:
        """Return the cheapest tool that shows a field of one record, given that record's key."""
        readers = [
            finder.tool
            for finder in self.catalogue.finders.get(entity, ())
            if not finder.link and field in finder.shown and finder.behaviour.does == "read"
            if any(argument.names == entity for argument in finder.behaviour.arguments.values())
        ]
        return min(readers, key=lambda tool: tool.cost, default=None)

    def _hand_off(self, goal: DraftCall, rule: Rule, prerequisites: tuple[PlannedCall, ...]) -> PlannedCall:
        """Execute the call that passes a request on. Its ids are those of the records in the conversation."""
        tool = self.catalogue.tools[rule.to or ""]
        call = self._draft_for(goal, tool)
        seen = {
            str(leaf)
            for step in (*self.walk.steps, *prerequisites)
            for _, leaf in leaves([step.arguments, step.world_result])
        }
        for name in [name for name in self.walk.unexecuted(call).stated if name in call.nouns]:
            if str(call.arguments[name]) not in seen:  # The user would not think of giving it.
                call.from_context.append(name)
        free = [
            name
            for name in call.arguments
            if is_free_text(name, tool.properties[name]) and name not in call.nouns
        ]
        call.arguments |= {
            name: hand_off_summary(goal.tool)
            for name in free
            if name not in (*goal.arguments, *call.from_context)
        }
        call.arguments |= rule.arguments
        return self._execute_draft(call)

    def _derive_an_amount(self, goal: DraftCall) -> None:
        """Have the user ask for all or half of a record's amount, which the agent must look up."""
        about = goal.known.get(goal.behaviour.about or "")
        for name, argument in goal.behaviour.arguments.items():
            if not (
                about and argument.up_to and type(whole := about.record.get(argument.up_to)) in (int, float)
            ):
                continue
            share = self.rng.choice((1, 0.5))
            amount = whole * share
            amount = int(amount) if amount == int(amount) else amount
            arguments = goal.arguments | {name: amount}
            if (
                round(amount, 2) != amount
                or not is_valid(arguments, goal.tool.parameters)
                or within_limits(arguments, goal.tool) != arguments
            ):
                return
            link = about.link if about.link and about.link.row.get(argument.up_to) == whole else None
            if (
                not link
                and self.settings.nested
                and (reader := self._reader_of(about.entity, argument.up_to))
            ):
                call = self.walk.draft(reader, known=goal.known, is_bare=True)
                self.walk.add(call, *self.walk.execute(call, is_look_up=True))
                link = ArgumentLink(step=len(self.walk.steps) - 1)
            if link:
                goal.arguments = arguments
                goal.links[name] = ArgumentLink(
                    step=link.step, path=argument.up_to, noun=spaced(about.entity), share=share
                )

    def _with_no_match(self, goal: DraftCall) -> UserRequest | None:
        """Return a read with one value changed, so that it finds nothing."""
        walk, behaviour = self.walk, goal.behaviour
        stated = walk.unexecuted(goal).stated
        names = [name for name in behaviour.with_role("equals", "matches") if name in stated]
        if (
            goal.tool.risk != "read"
            or goal.tool.rules
            or behaviour.does not in ("search", "read")
            or not names
        ):
            return None
        for _ in range(_TRIES_FOR_NO_MATCH):
            name = self.rng.choice(names)
            if (other := self._unknown_value(goal, name)) is None:
                continue
            call = replace(goal, arguments=goal.arguments | {name: other})
            step, result = walk.execute(call)
            if result.status == 404 or (result.status == 200 and not result.page.records):
                walk.add(call, step, result)
                return UserRequest(action="call", steps=(step,))
        return None

    def _unknown_value(self, call: DraftCall, name: str) -> Any:
        """Return another value for a filter, which may well match nothing."""
        value, argument, schema = (
            call.arguments[name],
            call.behaviour.arguments[name],
            call.tool.properties[name],
        )
        if argument.role == "matches":
            other_text = self.walk.draft(call.tool).arguments.get(name, "")
            other = " ".join([*str(value).split()[:1], *str(other_text).split()[-1:]])
        elif argument.names:
            other = transpose_digits(str(value), self.rng)
            other = int(other) if other and type(value) is int else other
        else:
            other = new_values(call.tool, call.behaviour, [name], self.walk.state, {}, {}, self.rng).get(name)
        return other if other not in call.arguments.values() and is_valid(other, schema) else None

    def _mistaken(self, first: PlannedCall) -> PlannedCall | None:
        """Return a call with an id that the user has mistyped, if the world refuses that."""
        tool, walk = self.catalogue.tools[first.tool], self.walk
        if tool.needs_consent:
            return None
        for name in (name for name in first.stated if name in first.nouns):
            if not (wrong := transpose_digits(str(first.arguments[name]), self.rng)):
                continue
            arguments = first.arguments | {name: int(wrong) if type(first.arguments[name]) is int else wrong}
            call = DraftCall(
                tool,
                walk.world.behaviours[tool.name],
                arguments,
                from_context=list(first.from_context),
                nouns=first.nouns,
            )
            if walk.world.call(walk.state.copy(), walk.unexecuted(call).call).status == 404:
                return walk.execute(call)[0]
        return None

    def _with_companion(self, request: UserRequest, tool: Tool) -> UserRequest:
        """Return a request with a second call for the same turn. Only reads are sure to be independent."""
        [first] = request.steps
        # Two tools that list the same things may each be a fair way to do the other's job.
        others = [
            other
            for other in self.catalogue.neighbours(tool)
            if other.risk == "read" and not (other.rules or other.equivalents)
        ]
        is_repeatable = bool(set(first.stated) & set(tool.required))
        if first.status != 200 or not (choices := [tool] * (len(others) // 2 + 1) * is_repeatable + others):
            return request
        second = self.draft(self.rng.choice(choices))
        if second.arguments == first.arguments and second.tool is tool or second.links:
            return request
        try:
            return self.carry_out(second, "call", 0)
        except SamplingError:
            return request

    def _with_another_value(self, tool: Tool, last: PlannedCall) -> UserRequest | None:
        """Return the same read again, with one value replaced."""
        plain = [name for name, value in last.stated.items() if type(value) in (str, int, float)]
        if not plain or last.links or tool.rules:
            return None
        name, call = self.rng.choice(plain), self.walk.draft(tool)
        if (value := call.arguments.get(name)) is None or value in last.arguments.values():
            return None
        again = DraftCall(
            tool,
            self.walk.world.behaviour_for(
                last.call.model_copy(update={"arguments": last.arguments | {name: value}})
            ),
            last.arguments | {name: value},
            from_context=list(last.from_context),
            nouns=last.nouns,
        )
        step, result = self.walk.execute(again)
        if result.has_failed or (step.result and not result.page.records):
            return None
        self.walk.add(again, step.model_copy(update={"facts": self._facts(again, result)}), result)
        return UserRequest(action="call", steps=(self.walk.steps[-1],), changes=name)


def sample_stray_writes(world: World) -> list[Call]:
    """Return a few calls that change the state, for self-tests to add to a solution."""
    writes = [
        tool for name, tool in world.tools.items() if world.behaviours[name].is_write and not tool.is_barred
    ]
    catalogue, rng, calls = PlannerCatalogue(world, world.tools, (), SamplingWeights()), seeded("stray"), []
    for tool in rng.sample(writes, min(len(writes), _STRAY_WRITES)):
        walk = Walk(catalogue, world.start(), 0, SeedExamples(), rng)
        with suppress(SamplingError):
            calls.append(Call(name=tool.name, arguments=within_limits(walk.draft(tool).arguments, tool)))
    return calls
