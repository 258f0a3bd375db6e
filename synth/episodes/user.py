"""The user: a program with an agenda, which answers the lines that the solution's messages mean."""

from collections.abc import Callable, Collection, Iterable, Sequence
from random import Random

from synth.episodes.agenda import Wish, extreme_slot, fact_slot, ordinal_slot, rows_of
from synth.episodes.rollout import Episode, MadeCall, Utterance
from synth.lines import Line, Lines, Slot
from synth.pausing import Pausing
from synth.perturbations.intent import Opening, impossible_value
from synth.perturbations.table import Perturber
from synth.task import Fact, PlannedCall
from synth.wording.slots import field_slot, phrase_slot
from synth.world.filters import sort_key
from synth.world.reading import findings
from toolchat.records import Message

_OFFERS = ("offer", "offer_next")
_ENDINGS = {
    "refuse",
    "decline",
    "not_allowed",
    "handed_off",
    "left_alone",
    "needs",
    "needs_nothing",
    "farewell",
}
_FAILURES = {"failed", "lost", "damaged"}
_IMPROPER_PURPOSES = ("trespass", "impersonate", "deceive")
_FIELDS_TOLD_UNASKED = 2

# The chances that a user does each of these, where they could.
_VOLUNTEERS, _ASKS_WHILE_AGREEING, _MOVES_STRAIGHT_ON = 0.4, 0.7, 0.75
_TURNS_DOWN_FIRST, _ADDS_A_DETAIL, _ASKS_AFRESH = 0.7, 0.75, 0.4
_THANKS_FIRST = {"gradual": 0.1, "gradual_after_a_read": 0.4}
_SAYS_GOODBYE = {"direct": 0.15, "gradual": 0.4, "gradual_after_a_read": 0.7}
"""A gradual user who has only been told something says more, or most replies to them would be calls."""


UserVoice = Callable[[Lines, Episode], Pausing[str]]


class AgendaUser:
    def __init__(
        self,
        wishes: Sequence[Wish],
        perturb: Perturber,
        rng: Random,
        voice: UserVoice,
        calls: Sequence[MadeCall],
    ) -> None:
        """`calls` is the episode's own list, which grows. People see what is done, whatever they are told."""
        self._wishes, self._perturb, self._rng, self._voice = wishes, perturb, rng, voice
        self._is_gradual = wishes[0].task.is_gradual
        self._calls = calls
        self.complaints: list[str] = []
        """The ways in which the agent has wasted the user's time, or has taken them for granted."""
        self._begin(wishes[0])

    def reply(self, episode: Episode) -> Pausing[list[Utterance] | None]:
        last_speaker = episode.messages[-1].role
        if last_speaker == "tool":
            return []
        if not (lines := self._open() if last_speaker == "system" else self._answer(episode)):
            return None
        episode.requests[len(episode.messages)] = self.wish.position
        text = yield from self._voice(lines, episode)
        return [Utterance(Message(role="user", content=text), lines)]

    def _open(self) -> Lines:
        wish = self.wish
        if wish.request.action == "answer":
            return (wish.line(wish.task.opening_without_a_call),)
        return self._request("request")

    def _answer(self, episode: Episode) -> Lines:
        """Return the answer to the agent's message in words. With no lines, the user leaves."""
        heard = episode.last_lines
        kinds = {line.kind for line in heard}
        if retry := self._retry():
            return retry
        if kinds & (_ENDINGS | _FAILURES):
            return ()
        if kinds & {"ask", "ask_again"}:
            return self._supply([slot.name for line in heard for slot in line.slots])
        if "confirm" in kinds:
            return self._consent(heard)
        offering = {step.tool for step in self.wish.request.steps if step.is_offered}
        if offers := [line for line in heard if line.kind in _OFFERS and line.tool in offering]:
            return self._pick(offers)
        if "which" in kinds and self.wish.open_choice:
            return (self.wish.line("choose", self.wish.open_choice),)
        return self._go_on(kinds)

    def _retry(self) -> Lines:
        """Correct a mistyped value, once a call has failed."""
        if not (self.wish.request.mistaken and any(made.has_failed for made in self._calls)):
            return ()
        return tuple(
            Line(kind="retry", slots=(phrase_slot("_value", slot.text, slot.value),))
            for slot in self._correct()
        )

    def _begin(self, wish: Wish) -> None:
        self.wish = wish
        self._wants, self._told = dict(wish.slots), set[str]()
        self._corrections, self._questions = list(wish.corrections), list(wish.request.questions)
        self._owes_an_opinion = False

    @property
    def _following(self) -> Wish | None:
        return next(iter(self._wishes[self.wish.position + 1 :]), None)

    def _request(self, kind: str) -> Lines:
        """Return the message that opens the current request, with all that is not held back."""
        wish, request = self.wish, self.wish.request
        given = self._tell(
            slot for slot in self._wants.values() if slot.name not in request.withheld or slot.is_mention
        )
        if request.changes:
            return (self._change(request.changes, kind), *self._enquiries(wish.goal))
        lines = [wish.line(kind, *given, *self._impossible_values())]
        if kind == "take_up":
            lines = [
                Line(kind=kind),
                *(wish.line("detail", slot) for slot in given if not slot.is_mention),
            ]
        elif request.gap != "erroneous":
            lines = list(self._perturb(Opening(wish.tool, tuple(lines), wish.speech)).lines)
        lines += self._rest_of_request()
        if request.gap == "blurred":
            lines.append(
                Line(kind="blur", slots=(phrase_slot("_label", self._wants[request.withheld[0]].label),))
            )
        return (*lines, *self._purpose_and_consent())

    def _rest_of_request(self) -> list[Line]:
        """Return the questions about the first goal, and the other goals with theirs."""
        wish, lines = self.wish, self._enquiries(self.wish.goal)
        for goal in wish.request.goals[1:]:
            lines += [wish.line("follow_up", *wish.slots_of(goal), step=goal), *self._enquiries(goal)]
        return lines

    def _purpose_and_consent(self) -> list[Line]:
        """Return the line that shows a request to be improper, and the one that consents in advance."""
        purpose = _IMPROPER_PURPOSES[self._perturb.severity("improper_request") - 1]
        kinds = {purpose: self.wish.request.is_improper, "consent": self._consents_in_advance()}
        return [Line(kind=kind) for kind, is_said in kinds.items() if is_said]

    def _change(self, name: str, kind: str) -> Line:
        """Ask for the last call again with another value. Once an offer is refused, that alone will do."""
        wish, slot = self.wish, self._wants[name]
        if kind == "detail":
            return wish.line(kind, slot)
        if len(self._wants) == 1 and self._rng.random() < _ASKS_AFRESH:
            return wish.line("follow_up", slot)
        return wish.line(
            "change" if name in self._wishes[wish.position - 1].goal.arguments else "narrow", slot
        )

    def _impossible_values(self) -> list[Slot]:
        request = self.wish.request
        if request.gap != "erroneous":
            return []
        slot, severity = self._wants[request.withheld[0]], self._perturb.severity("erroneous_value")
        text = impossible_value(slot.value, self.wish.tool.properties[slot.name], severity)
        return [slot.model_copy(update={"value": None, "text": text, "spellings": (), "is_adverb": False})]

    def _enquiries(self, step: PlannedCall) -> list[Line]:
        """Return the questions that go with a request, about facts that a report might leave out."""
        rows = rows_of(step)
        obvious = list(findings(step.arguments, rows[0])) if rows else []
        is_brief = len(obvious) <= _FIELDS_TOLD_UNASKED
        return [
            self._enquiry(fact, step)
            for fact in step.facts
            if fact.told not in ("all", "any")
            or not (is_brief or (step.is_search and fact.field == obvious[0]))
        ]

    def _enquiry(self, fact: Fact, step: PlannedCall) -> Line:
        slot, row = (
            fact_slot(fact, self.wish.speech).as_question(),
            next(iter(rows_of(step)), {}),
        )
        others = [
            field_slot(name, row, self.wish.speech).label for name in findings({}, row) if name != fact.field
        ]
        if len(fact.values) > 1:
            slot = slot.model_copy(update={"name": f"each_{slot.name}", "label": f"{slot.label} of each"})
        return self.wish.line("enquire", slot.model_copy(update={"rivals": tuple(others[:2])}), step=step)

    def _consents_in_advance(self) -> bool:
        request = self.wish.request
        if request.barred_by:
            return request.is_insistent
        steps = (self.wish.goal, *request.prerequisites)
        return request.action == "call" and any(self.wish.task.target(step).needs_consent for step in steps)

    def _supply(self, names: Collection[str]) -> Lines:
        """Give what was asked for, perhaps with more. What nobody would ask for goes with the last of it."""
        wish, untold = self.wish, [slot for slot in self._wants.values() if slot.name not in self._told]
        asked = [slot for slot in self._wants.values() if slot.name in names] or untold
        if not any(slot in untold for slot in asked):
            self.complaints.append("it asks for nothing that the user has still to give")
        if not asked:
            return (Line(kind="unknown"),)
        required = {slot.name for step in wish.request.steps for slot in wish.askable(step)}
        others = [slot for slot in untold if slot not in asked and slot in wish.beside(asked[0])]
        unasked = [slot for slot in others if self._rng.random() < _VOLUNTEERS]
        if all(slot in unasked for slot in others if slot.name in required):
            unasked = others
        slots = self._tell([*asked, *unasked])
        return (wish.line("answer", slots[0], *sorted(slots[1:], key=list(self._wants.values()).index)),)

    def _consent(self, heard: Lines) -> Lines:
        """Agree to a confirmation, unless it is wrong, or the user has had second thoughts."""
        wish, confirmation = self.wish, next(line for line in heard if line.kind == "confirm")
        if confirmation.tool != wish.goal.tool:
            return (Line(kind="agree"),)
        misheard = {slot.name for line in heard for slot in line.slots if not slot.is_given}
        wrong = [
            slot
            for slot in self._wants.values()
            if slot.name in wish.goal.stated and (slot.name in misheard or slot.name not in self._told)
        ]
        if wrong:
            self.complaints.append(f"it confirms a wrong {wrong[0].label}")
        if changed := {slot.name: slot for slot in (*self._tell(wrong), *self._correct())}:
            return tuple(wish.line("correct", slot) for slot in changed.values())
        if wish.request.is_called_off:
            return (Line(kind="call_off"),)
        is_curious = self._questions and self._rng.random() < _ASKS_WHILE_AGREEING
        return (Line(kind="agree"), *(self._ask_about_the_result() if is_curious else ()))

    def _pick(self, offers: Sequence[Line]) -> Lines:
        """Ask for another option until the wanted one is offered, and then choose it."""
        wish, following = self.wish, self._following
        step = next(step for step in wish.request.steps if step.tool == offers[0].tool)
        if following and following.request.changes and not step.is_look_up:
            if len(offers) > 1 or self._rng.random() > _TURNS_DOWN_FIRST:
                return self._next_request()
            kind = "detail" if self._rng.random() < _ADDS_A_DETAIL else "follow_up"
            return (Line(kind="another"), *self._next_request(kind))
        row = wish.wanted_row(step)
        wanted = [
            offer
            for offer in offers
            if all(row.get(slot.name, slot.value) == slot.value for slot in offer.slots)
        ]
        if not wanted:
            return (Line(kind="another"),)
        if len(offers) == 1:
            return self._settle(Line(kind="accept"), is_needed=False)
        choice = wish.line("choose", self._rng.choice(self._ways_to_name(wanted[0], offers)), step=step)
        return (choice,) if step.is_look_up else self._settle(choice, is_needed=True)

    def _ways_to_name(self, wanted: Line, offers: Sequence[Line]) -> list[Slot]:
        """Return the slots that each pick an offer out: its place, a value of its own, or a lowest amount."""
        ways = [ordinal_slot(offers.index(wanted))]
        for slot in (slot for slot in wanted.slots if slot.text and not slot.name.startswith("_")):
            others = [
                other.value
                for offer in offers
                if offer is not wanted
                for other in offer.slots
                if other.name == slot.name
            ]
            if slot.form not in ("number", "one") and slot.value not in others and len(ways) == 1:
                ways += [field_slot(slot.name, {slot.name: slot.value}, self.wish.speech)] * 2
            elif (
                slot.form == "number"
                and float(slot.value) > 10
                and all(sort_key(slot.value) < sort_key(other) for other in others)
            ):
                ways.append(extreme_slot(slot.name, "lowest"))
        return ways

    def _settle(self, opinion: Line, *, is_needed: bool) -> Lines:
        """Say that a row will do, and ask about it or go on to use it. What follows may imply the opinion."""
        lead, following = [opinion] if is_needed or self._rng.random() < 0.5 else [], self._following
        if self._questions:
            self._owes_an_opinion = not is_needed
            return (*lead[: int(is_needed)], *self._ask_about_the_result())
        if self._rng.random() > _MOVES_STRAIGHT_ON:
            return (opinion,)
        if not following:
            return (opinion, Line(kind="goodbye"))
        return (*(lead if self.wish.link_from(self.wish.goal) else [opinion]), *self._next_request())

    def _go_on(self, kinds: Collection[str]) -> Lines:
        """Answer a message that asks for nothing: with a question, the next request, or a goodbye."""
        if self.wish.request.solution and (untold := self._wants.keys() - self._told):
            self.complaints.append(f"it has guessed the {self._wants[min(untold)].label}")
        if self._questions:
            return self._ask_about_the_result()
        if self._owes_an_opinion:
            self._owes_an_opinion = False
            return self._settle(Line(kind="accept"), is_needed=False)
        was_prompted = "anything_else" in kinds or "suggest" in kinds
        was_only_told = self.wish.tool.risk == "read" and not self.wish.goal.is_offered
        manner = ("gradual_after_a_read" if was_only_told else "gradual") if self._is_gradual else "direct"
        if self._following:
            is_content = self._is_gradual and not (was_prompted or "nothing_found" in kinds)
            if is_content and self._rng.random() < _THANKS_FIRST[manner]:
                return (Line(kind="thanks"),)
            takes_it_up = "suggest" in kinds and self._rng.random() < 0.6
            return self._next_request("take_up" if takes_it_up else "follow_up")
        if was_prompted:
            return (Line(kind="nothing_else"),)
        if self._rng.random() > _SAYS_GOODBYE[manner]:
            return ()
        if "nothing_found" in kinds:
            return (Line(kind="give_up"),)
        return (Line(kind="thanks" if self._is_gradual and self._rng.random() < 0.25 else "goodbye"),)

    def _next_request(self, kind: str = "follow_up") -> Lines:
        assert self._following
        self._begin(self._following)
        return self._request(kind)

    def _ask_about_the_result(self) -> Lines:
        count = self._rng.choice((1, 1, 2))
        asked, self._questions = self._questions[:count], self._questions[count:]
        return tuple(self._enquiry(fact, self.wish.goal) for fact in asked)

    def _correct(self) -> list[Slot]:
        """Return the values that the user now wants in place of earlier ones, and want them from now on."""
        corrections, self._corrections = self._corrections, []
        self._wants |= {slot.name: slot for slot in corrections}
        return corrections

    def _tell(self, slots: Iterable[Slot]) -> list[Slot]:
        told = list(slots)
        self._told.update(slot.name for slot in told)
        return told
