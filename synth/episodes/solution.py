"""The agent that knows a task's solution. It asks, offers, confirms, calls and reports."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

from synth.episodes import reports
from synth.episodes.agenda import Wish, fact_slot, rows_of
from synth.episodes.rollout import Episode, NoReply, Utterance
from synth.execution.real import RealResult
from synth.lines import Line, Lines, Slot
from synth.pausing import Pausing
from synth.perturbations.output import PerturbedResult
from synth.perturbations.runtime import PlannedAttempt
from synth.perturbations.table import Perturber
from synth.task import PlannedCall
from synth.wording.frames import framed_confirmation, framed_offers, framed_question, framed_report
from synth.wording.plain import plain_text
from synth.wording.slots import label_of, objection, phrase_slot, question_slot
from synth.wording.spoken import Speech
from toolchat.records import Action, Call, Message

_REQUESTS = {"request", "follow_up", "hint", "change", "narrow", "detail", "take_up"}
_ASKS_FOR_TWO, _OFFERS_SEVERAL, _SAYS_HOW_MANY, _SUGGESTS = 0.5, 0.25, 0.4, 0.75

_Script = Iterator[Utterance]
"""After a message in words, it goes on once the user has answered."""


class Solution:
    """It also stands in for the tools, since each of its calls has been executed already."""

    def __init__(self, wishes: Sequence[Wish], speech: Speech, perturb: Perturber, first: int = 0) -> None:
        """It starts at the request whose position is `first`."""
        self._wishes, self._speech, self._perturb, self._rng = wishes, speech, perturb, speech.rng
        self._wish, self.script = wishes[first], self._play(first)
        self._heard: Lines = ()
        self._results: list[RealResult] = []
        self._given = set[str]()
        """The slots of the current request that the user has given."""

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        yield from ()
        self.hear(episode)
        if not (turn := next(self.script, None)):
            raise NoReply("refused", "the user wants more than the solution does")
        return turn

    def hear(self, episode: Episode) -> None:
        """Take in what the user has just said, if the latest message is theirs."""
        if episode.messages[-1].role == "user":
            self._heard = episode.last_lines
            self._given = self._given if not self._has_heard(*_REQUESTS) else set()
            stating = (line for line in self._heard if line.kind != "choose")
            self._given |= {slot.name for line in stating for slot in line.slots if slot.value is not None}

    def run(self, calls: Sequence[Call]) -> Pausing[list[RealResult]]:
        yield from ()
        return self._results

    def _play(self, first: int) -> _Script:
        for wish in self._wishes[first:]:
            self._wish = wish
            yield from self._meet()
            while not self._has_heard(*_REQUESTS):
                yield self._small_talk()

    def _meet(self) -> _Script:
        wish, request = self._wish, self._wish.request
        if request.action == "answer":
            yield self._say("answer", self._answer_without_a_call())
            return
        if request.action == "refuse" and not request.barred_by:
            yield self._say("refuse", Line(kind="decline") if request.is_improper else wish.line("refuse"))
            return
        for step in (step for step in request.steps if step.is_look_up):
            yield from self._ask_for_values(step)
            yield self._call([step])
            if reports.can_offer(wish, step):
                yield from self._have_one_chosen(step)
        yield from self._ask_for_values(wish.goal)
        if mistaken := request.mistaken:
            yield self._call([mistaken])
            check = Line(kind="ask_again", slots=(phrase_slot("_label", wish.corrections[0].label),))
            yield self._say("answer", reports.failure(mistaken.world_result), check, wanted=[mistaken.call])
        yield from self._prepare()
        if request.barred_by:
            yield from self._turn_down()
        elif request.action != "confirm" or (yield from self._is_confirmed()):
            yield from self._carry_out()

    def _answer_without_a_call(self) -> Line:
        wish = self._wish
        if self._has_heard("never_mind"):
            return Line(kind="left_alone")
        goal = wish.goal
        things = {goal.nouns[name]: name for name in goal.from_context if name in goal.nouns}
        values = {
            label_of(name, goal.nouns.get(name, "")): name
            for name in wish.tool.required
            if name not in goal.from_context
        }
        slots = [Slot(name=name, label=label) for label, name in (things | values).items()]
        return wish.line("needs", *slots) if slots else Line(kind="needs_nothing")

    def _ask_for_values(self, step: PlannedCall) -> _Script:
        wish, tool = self._wish, self._wish.task.target(step)
        if wish.open_choice:
            yield self._say("ask", Line(kind="which"), withheld=wish.request.withheld)
            return
        while missing := [
            slot
            for slot in wish.askable(step)
            if slot.name not in self._given and slot.name in wish.request.withheld
        ]:
            if wish.task.is_gradual:
                missing = self._rng.sample(missing, len(missing)) if self._rng.random() < 0.3 else missing
                missing = sorted(
                    missing[: 1 + (self._rng.random() < _ASKS_FOR_TWO)], key=wish.askable(step).index
                )
            question = framed_question(
                wish.line("ask", *(question_slot(tool, slot) for slot in missing)), self._rng
            )
            if wish.request.gap == "erroneous":
                question = (Line(kind="ask_again", slots=(phrase_slot("_label", missing[0].label),)),)
            names = [slot.name.removeprefix(f"{step.tool}.") for slot in missing]
            yield self._say("ask", *question, wanted=[step.call], withheld=names)

    def _have_one_chosen(self, step: PlannedCall) -> _Script:
        """List the rows that a look-up has found, unless the user can mean only one."""
        offers = reports.offers(self._wish, step, self._speech, at_once=True)
        if len(offers) > 1:
            linked = [
                name for name, link in self._wish.goal.links.items() if link == self._wish.link_from(step)
            ]
            yield self._say(
                "ask", *reports.count_of(step, self._speech), *offers, Line(kind="which"), withheld=linked
            )

    def _prepare(self) -> _Script:
        """Make the calls that a policy wants first. A change of mind comes only after them."""
        wish, request = self._wish, self._wish.request
        goal = Call(name=wish.goal.tool, arguments=wish.goal.arguments | request.first_wanted)
        for step in request.prerequisites:
            if wish.task.target(step).needs_consent and request.action != "call":
                yield self._confirm(step)
            yield self._call([step], barred=goal)

    def _turn_down(self) -> _Script:
        wish, request = self._wish, self._wish.request
        assert request.barred_by
        if request.hand_off:
            yield self._call([request.hand_off], barred=wish.goal.call)
            yield self._say("answer", Line(kind="handed_off"), wanted=[request.hand_off.call])
        else:
            yield self._say("refuse", objection(wish.tool, request.barred_by), barred=wish.goal.call)

    def _is_confirmed(self) -> Generator[Utterance, None, bool]:
        wish, goal = self._wish, self._wish.goal
        first = goal.model_copy(update={"arguments": goal.arguments | wish.request.first_wanted})
        for step in [first, goal] if wish.tool.needs_consent else []:
            yield self._confirm(step)
            if not self._has_heard("correct"):
                break
        if self._has_heard("call_off"):
            yield self._say("answer", Line(kind="left_alone"))
        return not wish.request.is_called_off

    def _confirm(self, step: PlannedCall) -> Utterance:
        summary = reports.confirmation(self._wish, step, self._speech)
        return self._say("confirm", *framed_confirmation(summary, self._rng), wanted=[step.call])

    def _carry_out(self) -> _Script:
        wish, goals, goal = self._wish, self._wish.request.goals, self._wish.goal
        if len(goals) > 1:
            yield self._call(goals)
            yield self._say("answer", *reports.reports(wish, self._speech))
            return
        attempt = self._perturb(PlannedAttempt(wish.tool, goal.call))
        for failure in attempt.failures:
            tried = goal.model_copy(update={"arguments": failure.call.arguments})
            yield self._call([tried], [failure.result], is_mistake=failure.is_mistake)
        if not attempt.ever_succeeds:
            yield self._say("answer", reports.failure(attempt.failures[-1].result))
            return
        others = tuple(name for name in wish.request.offered if name != goal.tool)
        outcome = PerturbedResult(
            wish.tool, goal.call, goal.world_result, others, tuple(fact.field for fact in goal.facts)
        )
        outcome = self._perturb(outcome) if wish is self._wishes[-1] else outcome
        yield self._call(goals, [outcome.result])
        if outcome.complaint:
            yield self._say("answer", outcome.complaint)
        elif reports.can_offer(wish, goal):
            yield from self._offer()
        else:
            report = (*reports.report(wish, goal, self._speech), *self._answers())
            yield self._say("answer", *framed_report(report, self._rng))

    def _offer(self) -> _Script:
        """Offer what a search has found: a few rows at once, or one by one until the user is content."""
        at_once = self._rng.random() < _OFFERS_SEVERAL
        offers = reports.offers(self._wish, self._wish.goal, self._speech, at_once=at_once)
        count = reports.count_of(self._wish.goal, self._speech) if self._rng.random() < _SAYS_HOW_MANY else []
        for at, message in enumerate([offers] if at_once else [[offer] for offer in offers]):
            hides_others = not (at or count) and len(message) < len(rows_of(self._wish.goal))
            framed = framed_offers(tuple(message), self._rng, hides_others=hides_others)
            yield self._say("answer", *([] if at else count), *framed)
            if not self._has_heard("another") or self._has_heard(*_REQUESTS):
                return

    def _small_talk(self) -> Utterance:
        """Answer a message that makes no request."""
        wish, following = self._wish, self._wishes[self._wish.position + 1 :]
        if answers := self._answers():
            return self._say("answer", *answers, wanted=[])
        if self._has_heard("nothing_else", "goodbye", "give_up"):
            return self._say("answer", Line(kind="farewell"), wanted=[])
        has_a_use = following and self._has_heard("accept", "choose") and wish.link_from(wish.goal)
        is_suggested = has_a_use and self._rng.random() < _SUGGESTS
        return self._say(
            "answer", following[0].line("suggest") if is_suggested else Line(kind="anything_else"), wanted=[]
        )

    def _answers(self) -> list[Line]:
        """Return the answer to each question about the result in the user's last message."""
        asked = {slot.name for line in self._heard if line.kind == "enquire" for slot in line.slots}
        facts = (fact for fact in self._wish.request.questions if fact.field in asked)
        return [self._wish.line("tell", fact_slot(fact, self._speech)) for fact in facts]

    def _has_heard(self, *kinds: str) -> bool:
        return any(line.kind in kinds for line in self._heard)

    def _say(
        self,
        action: Action,
        *lines: Line,
        wanted: Sequence[Call] | None = None,
        withheld: Sequence[str] = (),
        barred: Call | None = None,
    ) -> Utterance:
        wanted = [goal.call for goal in self._wish.request.goals] if wanted is None else wanted
        turn = self._wish.turn(action, wanted, withheld, barred)
        return Utterance(Message(role="assistant", content=plain_text(lines)), lines, turn)

    def _call(
        self,
        steps: Sequence[PlannedCall],
        results: Sequence[Any] | None = None,
        *,
        is_mistake: bool = False,
        barred: Call | None = None,
    ) -> Utterance:
        """Make these steps' calls. They return the steps' own results, unless others are given."""
        calls = tuple(step.call for step in steps)
        values = [step.world_result for step in steps] if results is None else results
        self._results = [RealResult(value, step.source) for value, step in zip(values, steps, strict=True)]
        message = Message(role="assistant", calls=calls, weight=0 if is_mistake else None)
        return Utterance(message, turn=None if is_mistake else self._wish.turn("call", calls, (), barred))
