"""A plan acted out by the phrasing writer. A script pauses at each call, so that many share a batch."""

from collections.abc import Generator, Sequence
from random import Random
from typing import Any, TypeVar

from reward.grading.policy import matching_arguments
from synth.drafts import PHRASING_WRITER, TEMPLATE_WRITER, DialogueRejected, Draft, Utterance, dialogue_id
from synth.perturbations.intent import open_label
from synth.perturbations.output import PerturbedResult
from synth.perturbations.runtime import PlannedAttempt
from synth.perturbations.table import Perturber
from synth.phrasing import user
from synth.phrasing.answers import report
from synth.phrasing.asides import aside
from synth.phrasing.assistant import OBJECTIONS, AssistantLines
from synth.phrasing.context import found_by, on_screen, system_message
from synth.phrasing.details import Mention, details
from synth.phrasing.policy import HANDED_OFF, reply_in_place_of
from synth.plans import Plan, PlannedCall, UserRequest
from synth.seeds.examples import SeedExamples
from synth.values.results import rows_at
from synth.world.executor import PendingCall
from synth.world.real import RealResult
from synth.world.simulator import ToolSimulator
from synth.writers.requests import word_request
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import seeded
from toolchat.records import Action, Call, Dialogue, Message, Provenance, Rule, Turn
from toolchat.schemas import leaves

T = TypeVar("T")
_Pausing = Generator[list[PendingCall], list[RealResult], T]
"""Yields the calls that it waits for, and is sent their results."""

_ORDINALS = ("first", "second", "third", "fourth")


class Script:
    def __init__(self, plan: Plan, system_prompt: str, loans: SeedExamples) -> None:
        self.plan, self.loans, self.writer = plan, loans, PHRASING_WRITER
        self.perturb = Perturber(plan.perturbations, plan.seed)
        self.world, self.assistant = ToolSimulator(plan.today, seeded(plan.seed, "world")), AssistantLines()
        self.messages = [
            Message(role="system", content=system_message(system_prompt, plan.today, plan.context))
        ]
        self.turns: list[Turn] = []
        self.lines: list[Utterance] = []
        self.done: list[tuple[Call, Any]] = []
        """One for each step so far."""
        self.sources: set[str] = set()
        self.internal_ids = [str(value) for _, value in leaves(plan.context)]

    def play(self) -> _Pausing[Draft]:
        for position, need in enumerate(self.plan.needs):
            goes_on = yield from self._meet(need, position, seeded(self.plan.seed, "words", position))
            if not goes_on:
                break
        plan = self.plan
        provenance = Provenance(
            round=plan.round,
            origin=plan.origin,
            parent=plan.parent,
            writer=self.writer,
            label_source="plan" if self.writer == PHRASING_WRITER else "seed_worded_plan",
            twin_of=plan.twin_of,
            plan=plan.id,
            results=tuple(sorted(self.sources)),
        )
        dialogue = Dialogue(
            id=dialogue_id(plan.tools, self.messages),
            split=plan.split,
            tools=plan.tools,
            messages=tuple(self.messages),
            turns=tuple(self.turns),
            provenance=provenance,
        )
        return Draft(dialogue=dialogue, lines=tuple(self.lines), internal_ids=tuple(self.internal_ids))

    def _meet(self, need: UserRequest, position: int, rng: Random) -> _Pausing[bool]:
        """Whether the dialogue can go on."""
        # The user describes what a look-up will find, so it runs before the request is worded.
        look_ups = [step.call for step in need.steps if step.is_look_up]
        found = yield from self._execute([step for step in need.steps if step.is_look_up], look_ups)
        bound = [self._bind(step, rng) for step in need.goals]
        calls, mentions = [call for call, _ in bound], bound[0][1]
        step, tool = need.goals[0], self.plan.target(need.goals[0])

        if need.action == "answer":
            request, answer = aside(tool, step.stated, rng, mentions)
            self._hear(request)
            self._say(answer, need, "answer", calls)
            return False
        self._request(need, position, [each for _, each in bound], rng)
        if need.barred_by:
            yield from self._turn_down(need, need.barred_by, calls[0], rng)
            return False
        if look_ups:
            self._call(look_ups, found, need)
        if need.action == "refuse":
            voice = self._voice(rng)
            text = voice.choice(OBJECTIONS) if need.is_improper else self.assistant.refusal(tool, voice)
            self._say(text, need, "refuse", calls)
            return False
        if need.action == "ask":
            self._ask(need, calls[0], rng)
        yield from self._prepare(need, calls[0], rng)
        if need.action == "confirm":
            self._confirm(need, step, calls[0], mentions, rng)
        return (yield from self._carry_out(need, calls, rng))

    def _turn_down(self, need: UserRequest, rule: Rule, call: Call, rng: Random) -> _Pausing[None]:
        to = self.plan.target_named(rule.to) if rule.to else None
        reply = reply_in_place_of(call, self.plan.target_named(call.name), rule, to, self._voice(rng))
        if not to:
            self._say(reply.content, need, "refuse", [call], barred=call)
            return
        results = yield from self._run([PendingCall(self.world, to, reply.calls[0], dialogue=self.plan.id)])
        self._call(reply.calls, results, need, barred=call)
        self._say(self._voice(rng).choice(HANDED_OFF), need, "answer", reply.calls)

    def _prepare(self, need: UserRequest, goal: Call, rng: Random) -> _Pausing[None]:
        """The calls that a policy wants first. They take the ids that the goal has turned out to have."""
        for step in need.prerequisites:
            shared = matching_arguments(step.tool, step.arguments, need.goals[0].links)
            linked = {name: goal.arguments[other] for name, other in shared.items()}
            call, tool = Call(name=step.tool, arguments=step.arguments | linked), self.plan.target(step)
            if tool.needs_consent and need.action != "call":
                self._confirm(need, step, call, on_screen(step), rng)
            results = yield from self._run([PendingCall(self.world, tool, call, dialogue=self.plan.id)])
            self._call([call], results, need, barred=goal)

    def _confirm(
        self, need: UserRequest, step: PlannedCall, call: Call, mentions: dict[str, Mention], rng: Random
    ) -> None:
        question = self.assistant.confirmation(
            self.plan.target(step), call, self._voice(rng), mentions, step.from_context
        )
        self._say(question, need, "confirm", [call])
        self._hear(rng.choice(user.CONSENT))

    def _request(
        self, need: UserRequest, position: int, mentions: Sequence[dict[str, Mention]], rng: Random
    ) -> None:
        request = word_request(self.plan, position, mentions, self.loans, self.perturb, rng)
        if request.is_lent:
            self.writer = TEMPLATE_WRITER
        if not request.is_fixed:
            stated = leaves([step.stated for step in need.goals])
            flags = tuple(name for name, value in stated if isinstance(value, bool))
            self.lines.append(
                Utterance(
                    position=len(self.messages), kind="request", template_text=request.text, flags=flags
                )
            )
        self._hear(request.text)

    def _ask(self, need: UserRequest, call: Call, rng: Random) -> None:
        step, tool = need.goals[0], self.plan.target(need.goals[0])
        if need.gap == "ambiguous":
            [name] = need.withheld
            noun, ids = step.nouns[name], self.plan.context[open_label(step.nouns[name])]
            self._say(f"There are several open. Which {noun} do you mean?", need, "ask", [call])
            self._hear(f"The {_ORDINALS[ids.index(call.arguments[name])]} one.")
            return
        is_wrong = need.gap == "erroneous"
        question = self.assistant.question_about(tool, need.withheld, self._voice(rng), is_wrong=is_wrong)
        self._say(question, need, "ask", [call])
        withheld = {name: call.arguments[name] for name in need.withheld}
        missing = details(tool, withheld, rng, today=self.plan.today)
        self._hear(user.supply(missing, rng))

    def _carry_out(self, need: UserRequest, calls: list[Call], rng: Random) -> _Pausing[bool]:
        tools = [self.plan.target(step) for step in need.goals]
        if len(calls) == 1:
            attempt = self.perturb(PlannedAttempt(tools[0], calls[0]))
            for failure in attempt.failures:
                self._call([failure.call], [failure.result], need, is_mistake=failure.is_mistake)
            if attempt.surrender:
                self._say(attempt.surrender, need, "answer", calls)
                return False
        results = yield from self._execute(need.goals, calls)
        planned = answer = report(list(zip(tools, calls, results, strict=True)), self._voice(rng))
        if len(calls) == 1 and need is self.plan.needs[-1]:
            others = tuple(name for name in need.offered if name != calls[0].name)
            outcome = self.perturb(PerturbedResult(tools[0], calls[0], results[0], answer, others))
            results, answer = [outcome.result], outcome.answer
        self._call(calls, results, need)
        if answer == planned:
            self.lines.append(Utterance(position=len(self.messages), kind="answer", template_text=answer))
        self._say(answer, need, "answer", calls)
        return True

    def _bind(self, step: PlannedCall, rng: Random) -> tuple[Call, dict[str, Mention]]:
        """The call with its links followed, and how the user speaks of its ids."""
        arguments, mentions = dict(step.arguments), on_screen(step)
        steps = [each for need in self.plan.needs for each in need.steps]
        for name, link in step.links.items():
            (earlier, result), source, noun = self.done[link.step], steps[link.step], step.nouns[name]
            rows = rows_at(result, link.path) if link.path else [({}, earlier.arguments[link.argument])]
            if not rows:
                raise DialogueRejected("result_lacks_value", f"{source.tool} returned no {link.path}")
            row, arguments[name] = next((each for each in rows if each[1] == step.arguments[name]), rows[0])
            others = [each for each, _ in rows if each is not row]
            mention = Mention(noun, f"that {noun}") if not others else None
            if source.is_look_up:
                mention = found_by(noun, source, self.plan.target(source), row, others, rng)
            if mention is None:
                raise DialogueRejected(
                    "rows_look_alike", f"nothing in {source.tool}'s result tells one {noun} from another"
                )
            mentions[name] = mention
            self.internal_ids += [str(arguments[name])] if link.path else []
        return Call(name=step.tool, arguments=arguments), mentions

    def _execute(self, steps: Sequence[PlannedCall], calls: Sequence[Call]) -> _Pausing[list[Any]]:
        jobs, planned = [], [step for need in self.plan.needs for step in need.steps]
        for position, (step, call) in enumerate(zip(steps, calls, strict=True), len(self.done)):
            planted = {
                link.path: later.arguments[name]
                for later in planned
                for name, link in later.links.items()
                if link.step == position and link.path
            }
            is_narrow = step.is_look_up and any(name not in step.nouns for name in step.stated)
            tool, rows = self.plan.target(step), 1 if is_narrow else None
            jobs.append(PendingCall(self.world, tool, call, planted, rows, tuple(self.done), self.plan.id))
        results = yield from self._run(jobs)
        self.done += zip(calls, results, strict=True)
        return results

    def _run(self, jobs: list[PendingCall]) -> _Pausing[list[Any]]:
        results = (yield jobs) if jobs else []
        for job, result in zip(jobs, results, strict=True):
            if result.has_failed:
                raise DialogueRejected("tool_failed", f"{job.call.name}: {as_text(result.value)[:200]}")
            self.sources.add(result.source)
        return [result.value for result in results]

    def _voice(self, rng: Random) -> Random:
        """For one line of the assistant's. With one voice, its draws are the same every time."""
        return seeded("voice") if self.plan.has_one_voice else rng

    def _hear(self, text: str) -> None:
        self.messages.append(Message(role="user", content=text))

    def _say(
        self, text: str, need: UserRequest, action: Action, wanted: Sequence[Call], barred: Call | None = None
    ) -> None:
        self.messages.append(Message(role="assistant", content=text))
        self._mark(need, action, wanted, barred)

    def _call(
        self,
        calls: Sequence[Call],
        results: Sequence[Any],
        need: UserRequest,
        *,
        is_mistake: bool = False,
        barred: Call | None = None,
    ) -> None:
        self.messages.append(Message(role="assistant", calls=tuple(calls), weight=0 if is_mistake else None))
        self.messages += [
            Message(role="tool", content=as_text(result), answers=at) for at, result in enumerate(results)
        ]
        if not is_mistake:
            self._mark(need, "call", calls, barred)

    def _mark(self, need: UserRequest, action: Action, wanted: Sequence[Call], barred: Call | None) -> None:
        withheld = " ".join(need.withheld) if action == "ask" else None
        offered = need.offered if len(need.offered) < len(self.plan.tools) else None
        self.turns.append(
            Turn(
                action=action,
                wanted=tuple(wanted),
                withheld=withheld,
                offered=offered,
                barred=barred,
                rule=need.rule,
            )
        )
