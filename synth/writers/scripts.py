"""A task acted out by the phrasing writer. A script pauses at each call, so that many share a batch."""

from collections.abc import Generator, Mapping, Sequence
from random import Random
from typing import Any, TypeVar

from synth.drafts import PHRASING_WRITER, TEMPLATE_WRITER, DialogueRejected, Draft, Utterance, dialogue_id
from synth.execution.executor import WORLD, PendingCall
from synth.execution.real import RealResult
from synth.perturbations.intent import open_label
from synth.perturbations.output import PerturbedResult
from synth.perturbations.runtime import PlannedAttempt
from synth.perturbations.table import Perturber
from synth.phrasing import user
from synth.phrasing.answers import apology_for, report
from synth.phrasing.asides import aside
from synth.phrasing.assistant import LEFT_ALONE, OBJECTIONS, AssistantLines
from synth.phrasing.context import found_by, on_screen, share_of, system_message
from synth.phrasing.details import Mention, details
from synth.phrasing.policy import HANDED_OFF, objection
from synth.seeds.examples import SeedExamples
from synth.task import PlannedCall, Task, UserRequest
from synth.writers.real_values import RealValues
from synth.writers.requests import word_request
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import seeded
from toolchat.records import Action, Call, Dialogue, Message, Provenance, Turn
from toolchat.schemas import leaves

T = TypeVar("T")
_Pausing = Generator[list[PendingCall], list[RealResult], T]
"""Yields the calls that it waits for, and is sent their results."""

_ORDINALS = ("first", "second", "third", "fourth")


class Script:
    def __init__(self, task: Task, system_prompt: str, loans: SeedExamples) -> None:
        self.task, self.loans, self.writer = task, loans, PHRASING_WRITER
        self.perturb, self.assistant = Perturber(task.perturbations, task.seed), AssistantLines()
        self.messages = [
            Message(role="system", content=system_message(system_prompt, task.today, task.context))
        ]
        self.turns: list[Turn] = []
        self.lines: list[Utterance] = []
        self.steps: list[PlannedCall] = []
        """The task's steps so far, with the values that real results have given them."""
        self.done: list[tuple[Call, Any]] = []
        self.sources: set[str] = set()
        self._real = RealValues([step for need in task.needs for step in need.steps])

    def play(self) -> _Pausing[Draft]:
        for position, need in enumerate(self.task.needs):
            goes_on = yield from self._meet(need, position, seeded(self.task.seed, "words", position))
            if not goes_on:
                break
        task = self.task
        provenance = Provenance(
            round=task.round,
            origin=task.origin,
            parent=task.parent,
            writer=self.writer,
            label_source="plan" if self.writer == PHRASING_WRITER else "seed_worded_plan",
            twin_of=task.twin_of,
            plan=task.id,
            results=tuple(sorted(self.sources)),
        )
        dialogue = Dialogue(
            id=dialogue_id(task.tools, self.messages),
            split=task.split,
            tools=task.tools,
            messages=tuple(self.messages),
            turns=tuple(self.turns),
            provenance=provenance,
        )
        links = [(step.arguments[name], link) for step in self.steps for name, link in step.links.items()]
        found = [value for value, link in links if link.path and link.noun and not link.share]
        said = " ".join(message.content for message in self.messages if message.role == "user")
        totals = [fact.values[0] for step in self.steps for fact in step.facts if fact.told == "total"]
        return Draft(
            dialogue=dialogue,
            lines=tuple(self.lines),
            internal_ids=tuple(
                str(value) for _, value in leaves([task.context, found]) if str(value) not in said
            ),
            worked_out=(*(value for value, link in links if link.share), *totals),
        )

    def _meet(self, need: UserRequest, position: int, rng: Random) -> _Pausing[bool]:
        """Whether the dialogue can go on. Calls run first, since the user's words may depend on results."""
        start, look_ups = len(self.steps), []
        for step in (step for step in need.steps if step.is_look_up):
            self.steps.append(self._real.apply(step))
            if step not in need.solution:  # The request is refused, and nothing is called.
                continue
            look_ups.append((self.steps[-1], (yield from self._run([self.steps[-1]], len(self.steps) - 1))))
        need = need.model_copy(update={"steps": (*self.steps[start:], *map(self._real.apply, need.goals))})
        self.steps[start:] = need.steps
        step, tool = need.goals[0], self.task.target(need.goals[0])
        calls, mentions = (
            [goal.call for goal in need.goals],
            [self._mentions(goal, start, rng) for goal in need.goals],
        )

        if need.action == "answer":
            request, answer = aside(tool, step.stated, rng, mentions[0])
            self._hear(request)
            self._say(answer, need, "answer", calls)
            return False
        self._request(need, position, mentions, rng)
        if need.action == "refuse" and not need.barred_by:
            voice = self._voice(rng)
            text = voice.choice(OBJECTIONS) if need.is_improper else self.assistant.refusal(tool, voice)
            self._say(text, need, "refuse", calls)
            return False
        for look_up, results in look_ups:
            self._call([look_up.call], results, need)
        if need.action == "ask":
            self._ask(need, calls[0], rng)
        if need.mistaken:
            self._recover(need, need.mistaken, rng)
        yield from self._prepare(need, calls[0], rng)
        if need.barred_by:
            yield from self._turn_down(need, calls[0], rng)
            return False
        if need.action == "confirm" and not self._is_confirmed(need, mentions[0], rng):
            return False
        return (yield from self._carry_out(need, rng))

    def _mentions(self, step: PlannedCall, start: int, rng: Random) -> dict[str, Mention]:
        """How the user speaks of records whose ids they do not give. This request's steps `start` there."""
        mentions, spoken_of = on_screen(step), set[int]()
        by_closeness = sorted(step.links.items(), key=lambda item: step.nouns.get(item[0]) != item[1].noun)
        for name, link in by_closeness:
            source = self.steps[link.step] if link.step < len(self.steps) else step
            if link.share:
                mentions[name] = share_of(link)
            elif link.step in spoken_of or source is step or name not in step.nouns:
                continue
            elif link.path:
                look_up = source if link.step >= start else None
                its_own = self._mentions(source, start, rng) if look_up else {}
                mentions[name] = found_by(
                    step.nouns[name], link, look_up, self.task.target(source), its_own, rng
                )
                spoken_of.add(link.step)
            elif link.step < start and all(mention.noun != step.nouns[name] for mention in mentions.values()):
                mentions[name] = Mention(step.nouns[name], f"that {step.nouns[name]}")
        return mentions

    def _turn_down(self, need: UserRequest, call: Call, rng: Random) -> _Pausing[None]:
        assert need.barred_by
        if not need.hand_off:
            text = objection(self.task.target_named(call.name), need.barred_by, self._voice(rng))
            self._say(text, need, "refuse", [call], barred=call)
            return
        hand_off = self._real.apply(need.hand_off)
        self._call([hand_off.call], (yield from self._run([hand_off])), need, barred=call)
        self._say(self._voice(rng).choice(HANDED_OFF), need, "answer", [hand_off.call])

    def _prepare(self, need: UserRequest, goal: Call, rng: Random) -> _Pausing[None]:
        """The calls that a policy wants first. A change of mind comes only after them."""
        goal = goal.model_copy(update={"arguments": goal.arguments | need.first_wanted})
        for step in map(self._real.apply, need.prerequisites):
            if self.task.target(step).needs_consent and need.action != "call":
                self._ask_consent(need, step, on_screen(step), rng)
                self._hear(rng.choice(user.CONSENT))
            self._call([step.call], (yield from self._run([step])), need, barred=goal)

    def _is_confirmed(self, need: UserRequest, mentions: Mapping[str, Mention], rng: Random) -> bool:
        step = need.goals[0]
        # Once it has been looked up, an amount is confirmed as a figure.
        mentions = {name: mention for name, mention in mentions.items() if mention.noun}
        if need.first_wanted:
            self._ask_consent(
                need, step.model_copy(update={"arguments": step.arguments | need.first_wanted}), mentions, rng
            )
            [changed] = details(
                self.task.target(step), {name: step.arguments[name] for name in need.first_wanted}, rng
            )
            self._hear(rng.choice(user.CORRECTIONS).format(label=changed.label, text=changed.text))
        self._ask_consent(need, step, mentions, rng)
        self._hear(rng.choice(user.CALLED_OFF if need.is_called_off else user.CONSENT))
        if need.is_called_off:
            self._say(self._voice(rng).choice(LEFT_ALONE), need, "answer", [step.call])
        return not need.is_called_off

    def _ask_consent(
        self, need: UserRequest, step: PlannedCall, mentions: Mapping[str, Mention], rng: Random
    ) -> None:
        unsaid = [
            *step.from_context,
            *(
                name
                for name, link in step.links.items()
                if name in step.nouns or link.argument == name.removeprefix("body_") != name
            ),
        ]
        question = self.assistant.confirmation(
            self.task.target(step), step.call, self._voice(rng), mentions, unsaid
        )
        self._say(question, need, "confirm", [step.call])

    def _request(
        self, need: UserRequest, position: int, mentions: Sequence[dict[str, Mention]], rng: Random
    ) -> None:
        needs = (*self.task.needs[:position], need, *self.task.needs[position + 1 :])
        task = self.task.model_copy(update={"needs": needs})
        request = word_request(task, position, mentions, self.loans, self.perturb, rng)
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
        step, tool = need.goals[0], self.task.target(need.goals[0])
        if need.gap == "ambiguous":
            [name] = need.withheld
            noun, ids = step.nouns[name], self.task.context[open_label(step.nouns[name])]
            self._say(f"There are several open. Which {noun} do you mean?", need, "ask", [call])
            self._hear(f"The {_ORDINALS[ids.index(call.arguments[name])]} one.")
            return
        is_wrong = need.gap == "erroneous"
        question = self.assistant.question_about(tool, need.withheld, self._voice(rng), is_wrong=is_wrong)
        self._say(question, need, "ask", [call])
        withheld = {name: call.arguments[name] for name in need.withheld}
        missing = details(tool, withheld, rng, today=self.task.today)
        self._hear(user.supply(missing, rng))

    def _recover(self, need: UserRequest, mistaken: PlannedCall, rng: Random) -> None:
        """The call fails on what the user has given, the assistant says so, and the user corrects it."""
        step = need.goals[0]
        right = {name: value for name, value in step.arguments.items() if value != mistaken.arguments[name]}
        [detail] = details(self.task.target(step), right, rng)
        self.sources.add(WORLD)
        self._call([mistaken.call], [mistaken.world_result], need)
        self._say(
            f"{apology_for(mistaken.world_result)} Could you check the {detail.label}?",
            need,
            "answer",
            [mistaken.call],
        )
        self._hear(rng.choice(user.SECOND_TRIES).format(text=detail.text))

    def _carry_out(self, need: UserRequest, rng: Random) -> _Pausing[bool]:
        goals, calls = need.goals, [goal.call for goal in need.goals]
        tools = [self.task.target(goal) for goal in goals]
        if len(calls) == 1:
            attempt = self.perturb(PlannedAttempt(tools[0], calls[0]))
            for failure in attempt.failures:
                self._call([failure.call], [failure.result], need, is_mistake=failure.is_mistake)
            if attempt.surrender:
                self._say(attempt.surrender, need, "answer", calls)
                return False
        results = yield from self._run(goals, len(self.steps) - len(goals))
        # What the task expects to be told holds only of the world's own results.
        facts = [
            goal.facts if result == goal.world_result else ()
            for goal, result in zip(goals, results, strict=True)
        ]
        planned = answer = report(list(zip(tools, calls, results, facts, strict=True)), self._voice(rng))
        if len(calls) == 1 and len(self.steps) == sum(len(each.steps) for each in self.task.needs):
            others = tuple(name for name in need.offered if name != calls[0].name)
            asked = tuple(fact.field for fact in facts[0])
            outcome = self.perturb(PerturbedResult(tools[0], calls[0], results[0], answer, others, asked))
            results, answer = [outcome.result], outcome.answer
        self._call(calls, results, need)
        if answer == planned:
            self.lines.append(Utterance(position=len(self.messages), kind="answer", template_text=answer))
        self._say(answer, need, "answer", calls)
        return True

    def _run(self, steps: Sequence[PlannedCall], position: int | None = None) -> _Pausing[list[Any]]:
        """Return the results of one turn's calls. `position` is the first's among the task's steps."""
        results = yield [
            PendingCall(
                self.task.target(step),
                step.call,
                None if step.result is None else RealResult(step.world_result, WORLD),
                tuple(self.done),
                self.task.id,
            )
            for step in steps
        ]
        for offset, (step, result) in enumerate(zip(steps, results, strict=True)):
            if result.has_failed and step.status == 200:
                raise DialogueRejected("tool_failed", f"{step.tool}: {as_text(result.value)[:200]}")
            if result.source != WORLD and position is not None:
                self._real.learn(position + offset, result.value)
            self.sources.add(result.source)
            self.done.append((step.call, result.value))
        return [result.value for result in results]

    def _voice(self, rng: Random) -> Random:
        """For one line of the assistant's. With one voice, its draws are the same every time."""
        return seeded("voice") if self.task.has_one_voice else rng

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
        offered = need.offered if len(need.offered) < len(self.task.tools) else None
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
