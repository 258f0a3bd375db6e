"""A user's requests, each made by walking the world within the policy."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from synth.sampling_weights import SamplingWeights
from synth.seeds.examples import SeedExamples
from synth.settings import PlanSettings
from synth.task import UserRequest, askable_arguments
from synth.tasks import twists
from synth.tasks.arguments import SamplingError
from synth.tasks.calls import draft_call
from synth.tasks.catalogue import PlannerCatalogue, needed_entities
from synth.tasks.choosing import choose_facts
from synth.tasks.pacing import told_gradually
from synth.tasks.prerequisites import execute_hand_off, execute_prerequisites
from synth.tasks.related import draft_related
from synth.tasks.walking import DraftCall, ExecutedCall, KnownRecord, Walk
from synth.world.reading import objects_in, records_at
from synth.world.spec import FILTERS
from synth.world.world import CallResult, World
from toolchat.expressions import members_in
from toolchat.identity import seeded
from toolchat.records import Action, Call, Rule, Tool

_CHANCES_WITH_A_NEW_RECORD = {"direct": 4, "gradual": 8}
"""People seldom search for a thing, or make one, and then leave it at that."""
_CHANCE_OF_ANOTHER_VALUE, _TRIES_FOR_ANOTHER_VALUE = 0.55, 6
_MAX_REPEATS = {"direct": 1, "gradual": 2}
_CHANCE_OF_NAMING = 0.6
"""That a user names a thing which goes by its name, and needs no search for it."""
_STRAY_WRITES = 4


class RequestSampler:
    """Its requests share one walk, so each sees what the earlier ones have done."""

    def __init__(self, walk: Walk, settings: PlanSettings) -> None:
        self.walk, self.settings, self.rng, self.catalogue = walk, settings, walk.rng, walk.catalogue

    def conversation(self, action: Action, tool: Tool) -> list[UserRequest]:
        """Return a first request for this tool and action, and any follow-ups."""
        if self.walk.is_gradual:
            action = "confirm" if tool.needs_consent else "call"
        needs = [self._with_second_thoughts(self.first(action, tool))]
        with suppress(SamplingError):
            while action not in ("refuse", "answer") and len(needs) < self.settings.max_requests:
                if not (need := self.follow_up(needs[-1])):
                    break
                needs.append(self._with_second_thoughts(need))
        return told_gradually(needs, self.walk) if self.walk.is_gradual else needs

    def first(self, action: Action, tool: Tool) -> UserRequest:
        """Return an opening request for this tool, whose right reply is this action."""
        walk, settings, is_call = self.walk, self.settings, action == "call"
        finds_nothing = is_call and tool.risk == "read" and walk.happens(settings.no_matches)
        knows_its_name = (
            self.walk.is_gradual and not self.catalogue.ids_of(tool) and walk.happens(_CHANCE_OF_NAMING)
        )
        # Where a question is due, it would be unclear whether a look-up comes before it.
        goal = self.draft(
            tool,
            may_look_up=action in ("call", "confirm", "refuse") and not (finds_nothing or knows_its_name),
        )
        # Consent that is given in advance cannot cover an amount that is yet to be worked out.
        may_derive = action == "confirm" or (is_call and not tool.needs_consent)
        if may_derive and walk.happens(settings.derived_values):
            twists.derive_an_amount(walk, goal)
        is_direct = is_call and not walk.calls
        if is_direct and finds_nothing and (found := twists.with_no_match(walk, goal)):
            return found
        request = self.carry_out(goal, action, 0, may_fail=is_direct and walk.happens(settings.errors))
        if action == "ask":
            if not (askable := askable_arguments(tool, request.steps[0].stated)):
                raise SamplingError(tool.name)
            return request.model_copy(update={"withheld": (self.rng.choice(askable),)})
        if not is_direct or request.goals[0].status != 200 or tool.rules or tool.needs_consent:
            return request
        if walk.happens(settings.errors) and (mistaken := twists.with_a_typo(walk, goal)):
            return request.model_copy(update={"mistaken": mistaken})
        is_parallel = tool.risk == "read" and not self.walk.is_gradual and walk.happens(settings.parallel)
        return (self._with_companion(goal) if is_parallel else None) or request

    def follow_up(self, earlier: UserRequest) -> UserRequest | None:
        """Sometimes return a further request: about the same record, with another value, or a related one."""
        walk, last, chance = self.walk, self.walk.calls[-1], self.settings.follow_ups
        tool, is_single = last.draft.tool, len(earlier.goals) == 1
        if not chance or earlier.is_called_off or last.result.has_failed:
            return None
        if tool.needs_consent:
            return self._related() if self.walk.is_gradual and walk.happens(chance) else None
        used = {step.tool for step in (*walk.steps, *walk.prerequisites)}
        options = [
            (other, known)
            for known in self._records_in(last)
            if is_single or (known.link and known.link.description)  # "That order" could be either call's.
            for other in self.catalogue.users_of.get(known.entity, ())
            if other.name not in used and self._has_a_point(other, known, last)
        ]
        with_new_record = [(other, known) for other, known in options if known.link]
        is_likely = with_new_record or (self.walk.is_gradual and tool.risk == "read")
        chances = _CHANCES_WITH_A_NEW_RECORD[walk.pace] if is_likely else 1
        if not walk.happens(1 - (1 - chance) ** chances):
            return None
        tries_again = walk.happens(_CHANCE_OF_ANOTHER_VALUE if with_new_record else 0.5) or not options
        repeats = [step.tool for step in walk.steps].count(tool.name) - 1
        can_try_again = is_single and tool.risk == "read" and repeats < _MAX_REPEATS[walk.pace]
        if tries_again and can_try_again and (request := self._with_another_value(last)):
            return request
        if options:
            other, known = self.rng.choice(with_new_record or options)
            start = len(walk.calls)
            return self._further(self.draft(other, known={known.entity: known}, may_look_up=True), start)
        others = [other for other in self.catalogue.neighbours(tool) if other.name not in used]
        return self._related() or (self._further(self.draft(self.rng.choice(others))) if others else None)

    def draft(
        self, tool: Tool, *, known: Mapping[str, KnownRecord] = {}, may_look_up: bool = False
    ) -> DraftCall:
        return draft_call(self.walk, tool, known=known, may_look_up=may_look_up)

    def carry_out(
        self, goal: DraftCall, action: Action, start: int, *, may_fail: bool = False
    ) -> UserRequest:
        """Execute a goal after what the policy wants first. Its look-ups are the walk's steps from `start`.

        If it `may_fail`, its record may turn out to be in a state that rules it out.
        """
        walk = self.walk
        prerequisites = execute_prerequisites(walk, goal)
        before, executed = walk.state.changes(), walk.execute(goal)
        result = executed.result
        is_unforeseen = may_fail and result.status == 409 and not prerequisites
        is_idle = goal.behaviour.is_write and walk.state.changes() == before
        is_empty = goal.behaviour.does == "search" and not result.page.records
        if not is_unforeseen and (result.has_failed or is_idle or is_empty):
            raise SamplingError(goal.tool.name)
        walk.calls.append(self._with_facts(executed))
        return UserRequest(action=action, steps=tuple(walk.steps[start:]), prerequisites=prerequisites)

    def turn_down(self, goal: DraftCall, rule: Rule, start: int) -> UserRequest:
        """Return a request that a rule bars, with the look-ups that show so, and any hand-off."""
        walk = self.walk
        if walk.world.models(goal.tool.name) and walk.world.call(walk.state.copy(), goal.call).broken != rule:
            raise SamplingError(f"{rule.name} does not apply")
        needs_state = any(variable in goal.known for variable, _ in members_in(rule.that or ""))
        prerequisites = execute_prerequisites(walk, goal, rule) if needs_state else ()
        hand_off = execute_hand_off(walk, goal, rule) if rule.to else None
        walk.calls.append(ExecutedCall(goal, goal.planned, CallResult(None)))
        return UserRequest(
            action="call" if hand_off else "refuse",
            steps=tuple(walk.steps[start:]),
            prerequisites=prerequisites,
            barred_by=rule,
            is_insistent=goal.tool.needs_consent and walk.happens(0.5),
            hand_off=hand_off,
        )

    def _further(self, goal: DraftCall, start: int | None = None) -> UserRequest:
        """Return a later request. Few users give their consent before they are asked for it."""
        is_asked = goal.tool.needs_consent and bool(self.settings.actions.get("confirm"))
        return self.carry_out(goal, "confirm" if is_asked else "call", start or len(self.walk.calls))

    def _related(self) -> UserRequest | None:
        return self._further(goal) if (goal := draft_related(self.walk)) else None

    def _with_second_thoughts(self, request: UserRequest) -> UserRequest:
        has_them = request.action == "confirm" and self.walk.happens(self.settings.changes_of_mind)
        return twists.with_a_change_of_mind(self.walk, request) if has_them else request

    def _with_facts(self, executed: ExecutedCall) -> ExecutedCall:
        """Return a read with what the user asks to be told of its result."""
        walk, behaviour, result = self.walk, executed.draft.behaviour, executed.result
        if behaviour.is_write or result.has_failed or not (name := behaviour.shown_entity):
            return executed
        known = [executed.step.arguments, *(earlier.result.value for earlier in walk.calls)]
        rows, entity = records_at(result.value, behaviour.rows), walk.world.entities[name]
        is_worked_out = walk.happens(self.settings.derived_values)
        facts = choose_facts(
            name,
            entity,
            result.page,
            rows,
            known,
            self.rng,
            is_search=behaviour.does == "search",
            is_worked_out=is_worked_out,
        )
        return executed.changed(facts=facts)

    def _records_in(self, executed: ExecutedCall) -> Iterator[KnownRecord]:
        """Yield the records that the last step has named, and then one that it has returned."""
        walk, call = self.walk, executed.draft
        named = needed_entities(call.tool, call.behaviour)
        for entity in (entity for entity in named if entity in call.known):
            if record := walk.state.get(entity, walk.key_of(entity, call.known[entity].record)):
                yield KnownRecord(entity, record)
        shown = call.behaviour.shown_entity
        if shown and shown not in named and call.behaviour.does in ("search", "read", "create"):
            yield from filter(None, [walk.choose_row(len(walk.calls) - 1, shown)])

    def _has_a_point(self, tool: Tool, known: KnownRecord, last: ExecutedCall) -> bool:
        """Whether a call about a known record is any more than a read of what the last result has shown."""
        behaviour = self.walk.world.behaviours[tool.name]
        if behaviour.does != "read" or behaviour.entity != known.entity:
            return True
        shown = {name for row in objects_in(last.result.value) for name in row}
        return not self.walk.world.shape(tool.name, behaviour).fields <= shown

    def _with_companion(self, first: DraftCall) -> UserRequest | None:
        """Return a request with a second call for the same turn. Only reads are sure to be independent."""
        similar = self.catalogue.neighbours(first.tool)
        # Two tools that list the same things may each be a fair way to do the other's job.
        others = [
            other for other in similar if other.risk == "read" and not (other.rules or other.equivalents)
        ]
        is_repeatable = bool(set(first.planned.stated) & set(first.tool.required))
        if choices := [first.tool] * (len(others) // 2 + 1) * is_repeatable + others:
            with suppress(SamplingError):
                second = self.draft(self.rng.choice(choices))
                if second.call != first.call and not second.links:
                    return self.carry_out(second, "call", 0)
        return None

    def _with_another_value(self, last: ExecutedCall) -> UserRequest | None:
        """Return the same read again, with one value replaced, or with one more filter."""
        call, stated, shown = last.draft, last.step.stated, last.result.page.records
        unused = call.behaviour.with_role(*FILTERS).items() if len(shown) > 1 else ()
        new = [
            name
            for name, argument in unused
            if name not in call.arguments and argument.given == "sometimes" and not argument.names
        ]
        given = [name for name in stated if type(stated[name]) in (str, int, float)]
        names = [
            name
            for name in (*given, *new)
            if name not in call.behaviour.with_role("page_size")
            if not self.catalogue.is_personal(call.tool, name)
        ]
        if not names or call.links or call.tool.rules or call.behaviour.choices:
            return None
        said = [
            value
            for step in self.walk.steps
            if step.tool == call.tool.name
            for value in step.arguments.values()
        ]
        for name in self.rng.choices(names, k=_TRIES_FOR_ANOTHER_VALUE):
            wanted = self.rng.choice(shown[1:]) if name in new else None
            value = draft_call(self.walk, call.tool, wanted=wanted, giving=[name]).arguments.get(name)
            is_no_news = name in new and value == shown[0].get(call.behaviour.arguments[name].field or "")
            if value is None or value in said or is_no_news:
                continue
            with suppress(SamplingError):
                changed = call.arguments | {name: value}
                in_order = {name: changed[name] for name in call.tool.properties if name in changed}
                again = replace(call, arguments=in_order, known={})
                return self._further(again).model_copy(update={"changes": name})
        return None


def sample_stray_writes(world: World) -> list[Call]:
    """Return a few calls that change the state, for self-tests to add to a solution."""
    writes = [
        tool for name, tool in world.tools.items() if world.behaviours[name].is_write and not tool.is_barred
    ]
    catalogue, rng, calls = PlannerCatalogue(world, world.tools, (), SamplingWeights()), seeded("stray"), []
    for tool in rng.sample(writes, min(len(writes), _STRAY_WRITES)):
        with suppress(SamplingError):
            calls.append(draft_call(Walk(catalogue, world.start(), 0, SeedExamples(), rng), tool).call)
    return calls
