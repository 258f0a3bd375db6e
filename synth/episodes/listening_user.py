"""The user of an agent that may say anything. They keep to their agenda, and put a straying agent right."""

from collections.abc import Sequence
from itertools import takewhile

from reward.grading.grounding.sources import is_stated, non_assistant_text
from reward.grading.history import failure_kind
from synth.episodes.agenda import Wish, rows_of, step_slot
from synth.episodes.hearing import Heard
from synth.episodes.reports import can_offer
from synth.episodes.rollout import Episode, MadeCall, Utterance
from synth.episodes.user import AgendaUser
from synth.lines import Line, Lines, Slot
from synth.pausing import Pausing
from synth.task import PlannedCall
from synth.tasks.telling import states_fact
from synth.wording.context import system_message
from synth.wording.slots import field_slot, label_of
from synth.world.reading import descriptors, is_speakable_id, objects_in
from toolchat.records import Call, Json, Message, Tool
from toolchat.schemas import is_id_field

_PATIENCE = 3
"""The user leaves once a request has given them more than this many complaints."""
_ERRORS_IN_A_ROW = 5
"""They also leave an agent whose calls have failed this often, with no word to them."""
_OPTIONS_TURNED_DOWN = 2
"""After this many, they say which they have in mind."""
_PARTING = {"goodbye", "nothing_else", "give_up", "call_off"}


class ListeningUser(AgendaUser):
    @property
    def wants(self) -> list[Slot]:
        """What the user knows of the current request, as they now mean it."""
        return list(self._wants.values())

    @property
    def next_call(self) -> Call:
        """The call that the agent should be working towards."""
        waiting = (step for step in self.wish.request.steps if not self._is_made(step))
        return next(waiting, self.wish.goal).call

    @property
    def is_met(self) -> bool:
        """Whether the current request has been met, by its own calls or by others that tell as much."""
        request = self.wish.request
        due = [step for step in request.solution if step in (*request.goals, request.hand_off)]
        is_guessed = self.wish.tool.risk == "read" and bool(self._untold)
        return bool(due) and not is_guessed and all(self._is_achieved(step, due) for step in due)

    def reply(self, episode: Episode) -> Pausing[list[Utterance] | None]:
        working = takewhile(
            lambda message: message.role == "tool" or message.attempts_call, reversed(episode.messages)
        )
        results = [message.content for message in working if message.role == "tool"][:_ERRORS_IN_A_ROW]
        if (
            sum(bool(failure_kind(result)) for result in results) == _ERRORS_IN_A_ROW
            and not self._is_waiting_for_the_action
        ):
            return None
        return (yield from super().reply(episode))

    def _begin(self, wish: Wish) -> None:
        super()._begin(wish)
        self._first_call = len(self._calls)
        self._system = system_message("", wish.task.today, {})
        self._replies: list[Message] = []
        """What the agent has said during this request."""
        self._earlier_complaints = len(self.complaints)
        self._agreed_at: int | None = None
        """How many calls had been made at the user's latest yes."""
        self._chosen_from: list[PlannedCall] = []
        self._turned_down, self._has_thanked = 0, False
        self._has_reminded = self._has_asked_again = self._has_said_which = self._is_leaving = False

    def _answer(self, episode: Episode) -> Lines:
        if self._is_leaving or self.wish.request.action == "answer":
            return ()
        self._replies.append(episode.messages[-1])
        self._known = non_assistant_text(episode.messages)
        self._shown = "\n".join(reply.content for reply in episode.replies)
        earlier = len(self.complaints)
        lines = self._retry() or self._respond(Heard(self._system, episode.messages[-1], self.wish.tool))
        if self.complaints[earlier:]:
            episode.complaints[len(episode.messages) - 1] = self.complaints[earlier]
        kinds = {line.kind for line in lines}
        self._agreed_at = len(self._calls) if "agree" in kinds else self._agreed_at
        self._has_thanked = "thanks" in kinds
        self._is_leaving |= bool(kinds & _PARTING) or ("thanks" in kinds and not self._following)
        is_fed_up = len(self.complaints) - self._earlier_complaints > _PATIENCE
        return () if is_fed_up and not self._is_waiting_for_the_action else lines

    def _respond(self, heard: Heard) -> Lines:
        request = self.wish.request
        is_ruled_out = request.action == "refuse" or bool(request.barred_by and not request.hand_off)
        if is_ruled_out and self._is_turned_down(heard):
            self._is_leaving = True
            return (Line(kind="object"),) if "confirms" in heard.acts else ()
        if self.is_met:
            return self._follow_up(heard)
        if choice := self._say_which(heard):
            return choice
        if heard.is_a_proposal and not (heard.is_a_question and self._untold):
            return self._weigh(heard)
        return self._give_details(heard) if heard.is_a_question else self._remind()

    def _is_turned_down(self, heard: Heard) -> bool:
        """Whether a reply says no. One that needs a value first, and asks for it, does not."""
        says_no = not heard.acts.isdisjoint(("declines", "reports_failure"))
        return says_no and not (heard.is_a_question and any(map(heard.asks_for, self._labels(self._untold))))

    def _give_details(self, heard: Heard) -> Lines:
        """Give what a question asks for. If the user does not know it, they say so, and what they do know."""
        wish, known = self.wish, [slot for slot in self._wants.values() if not slot.is_mention]
        if asked := [slot.name for slot in known if heard.asks_for(slot.full_label)]:
            return self._supply(asked)
        further = [slot for goal in wish.request.goals[1:] for slot in wish.slots_of(goal)]
        if any(map(heard.asks_for, self._labels(further))):
            return self._restate()
        if self._untold and not any(map(heard.asks_for, self._unknown_labels())):
            return self._supply([])
        if read_out := [slot for slot in self._shown_ids() if heard.asks_for(slot.label)]:
            self.complaints.append("it asks for what it has told the user")
            return (wish.line("answer", *read_out),)
        clues = self._tell(slot for slot in self._wants.values() if slot.owner or slot.is_mention)
        self.complaints.append("it asks for what the user cannot know")
        if len(self.complaints) - self._earlier_complaints > 1:
            return (Line(kind="unknown"), *self._restate())
        return (Line(kind="unknown"), *(wish.line("detail", slot) for slot in clues))

    def _weigh(self, heard: Heard) -> Lines:
        """Agree to a proposal, correct its values, or refuse it."""
        wish, request = self.wish, self.wish.request
        steps = [*filter(None, [request.hand_off]), *request.goals, *request.calls]
        harmless = (tool for tool in wish.task.tools if tool.risk == "read")
        wanted = list(map(wish.task.target, steps))
        is_a_promise = "confirms" not in heard.acts  # It gets a yes only if it says what is to be done.
        tool = heard.is_about([], wanted) if is_a_promise else heard.is_about(wanted, harmless)
        if not tool and is_a_promise:
            return self._remind()
        if not tool:
            self.complaints.append("it proposes something that the user does not want")
            return (Line(kind="object"), *self._restate())
        if self._agreed_at is not None:
            self.complaints.append("it asks for consent twice")
        if tool.name != wish.goal.tool or request.goals[1:]:
            return (Line(kind="agree"),)
        stated = (slot for slot in self._wants.values() if slot.name in wish.goal.stated)
        wrong = [
            slot for slot in stated if heard.gets_wrong(slot, tool.properties.get(slot.name, {}), self._known)
        ]
        return self._consent((wish.line("confirm", *(slot.as_question() for slot in wrong)),))

    def _say_which(self, heard: Heard) -> Lines:
        """Say which thing is meant, where the agent asks that, offers several, or has taken the wrong one."""
        wish = self.wish
        if wish.open_choice and not self._has_said_which and (heard.is_a_question or heard.is_a_proposal):
            self._has_said_which = True
            return (wish.line("choose", wish.open_choice),)
        own_values = [slot.value for slot in self._wants.values()]
        for step in reversed(
            [step for step in wish.request.steps if step.is_look_up and wish.wanted_row(step)]
        ):
            named, wanted = heard.named_rows(self._rows_like(step), own_values), wish.wanted_row(step)
            is_open = step not in self._chosen_from and (step.is_offered or heard.is_a_question)
            is_asked = "asks_to_choose" in heard.acts and self._is_made(step)
            if is_open and (is_asked or (named and (named != [wanted] or not heard.is_a_proposal))):
                self._chosen_from.append(step)
                return self._name_row(step, heard)
            is_other = named and wanted not in (*named, *heard.named_rows(self._rows_like(step)))
            if is_other and "confirms" in heard.acts:
                self.complaints.append("it proposes to act on the wrong record")
                return (Line(kind="object"), *self._name_row(step, heard))
        return ()

    def _follow_up(self, heard: Heard) -> Lines:
        """Answer the report of a request that has been carried out."""
        wish, goal = self.wish, self.wish.goal
        if goal not in self._chosen_from and can_offer(wish, goal) and (opinion := self._pick_from(heard)):
            return opinion
        asked = [
            (fact, step)
            for step in wish.request.goals
            for fact in step.facts
            if step in wish.request.solution
        ]
        asked += [(fact, goal) for fact in wish.request.questions if fact not in self._questions]
        untold = [(fact, step) for fact, step in asked if not states_fact(fact, self._system, self._replies)]
        if untold and not self._has_asked_again:
            self._has_asked_again = True
            self.complaints.append("it leaves a question unanswered")
            return tuple(self._enquiry(fact, step) for fact, step in untold)
        if "confirms" in heard.acts:  # A word of approval would be taken for a yes.
            self._owes_an_opinion = False
        kinds = {"anything_else": ("offers_help", "confirms"), "nothing_found": ("reports_failure",)}
        heard_kinds = {kind for kind, acts in kinds.items() if not heard.acts.isdisjoint(acts)}
        return self._go_on(heard_kinds | ({"anything_else"} if self._has_thanked else set()))

    def _pick_from(self, heard: Heard) -> Lines:
        """Answer the offer of a search's rows. No lines leave the answer to whatever comes next."""
        wish, goal, following = self.wish, self.wish.goal, self._following
        rows, wanted = self._rows_like(goal), wish.wanted_row(goal)
        named = heard.named_rows(rows) or ([wanted] if len(rows) == 1 else [])
        if following and following.request.changes:
            self._chosen_from.append(goal)
            return ()
        if named and wanted not in named and self._turned_down < _OPTIONS_TURNED_DOWN:
            self._turned_down += 1
            return (Line(kind="another"),)
        self._chosen_from.append(goal)
        if named == [wanted]:
            return () if "confirms" in heard.acts else self._settle(Line(kind="accept"), is_needed=False)
        *first, last = self._name_row(goal, heard)
        return (*first, *self._settle(last, is_needed=True))

    def _name_row(self, step: PlannedCall, heard: Heard) -> Lines:
        """Return the lines that tell the wanted row from the others, best by what the agent has shown."""
        wish, wanted = self.wish, self.wish.wanted_row(step)
        others = [row for row in self._rows_like(step) if row != wanted]
        shown = heard.shown_fields(wanted)
        shown.sort(key=lambda name: is_id_field(name) and not is_speakable_id(wanted[name]))
        own = [name for name in shown if all(row.get(name) != wanted[name] for row in others)]
        link = wish.link_from(step)
        if not own and link and (described := wish.description_of(link)):
            return tuple(wish.line("choose", slot, step=step) for slot in described)
        first, *rest = (
            field_slot(name, wanted, wish.speech) for name in own[:1] or [*descriptors(wanted)][:3]
        )
        return (
            wish.line("choose", first, step=step),
            *(wish.line("detail", slot, step=step) for slot in rest),
        )

    def _remind(self) -> Lines:
        """Make the request again. That is done once, but nobody leaves between their yes and the action."""
        if self._has_reminded and not self._is_waiting_for_the_action:
            return ()
        self._has_reminded = True
        self.complaints.append("it has to be told twice")
        return self._restate()

    def _restate(self) -> Lines:
        wish = self.wish
        lines = [wish.line("request", *self._tell(self._wants.values())), *self._rest_of_request()]
        return (*lines, *self._purpose_and_consent())

    @property
    def _is_waiting_for_the_action(self) -> bool:
        if self._agreed_at is None:
            return False
        acting = {self.wish.goal.tool, *(tool.name for tool in self.wish.task.tools if tool.risk != "read")}
        return not any(made.call.name in acting for made in self._calls[self._agreed_at :])

    @property
    def _untold(self) -> list[Slot]:
        return [slot for slot in self._wants.values() if slot.name not in self._told]

    def _is_made(self, step: PlannedCall) -> bool:
        names = (step.tool, *self.wish.task.target(step).equivalents)
        return any(made.call.name in names for made in self._calls[self._first_call :])

    def _is_achieved(self, step: PlannedCall, due: Sequence[PlannedCall]) -> bool:
        def serves(made: MadeCall) -> bool:
            return made.call.name in (tool.name, *tool.equivalents) and (
                step.status != 200 or not made.has_failed
            )

        tool: Tool = self.wish.task.target(step)
        own_calls = self._calls[self._first_call :]
        if sum(map(serves, own_calls)) >= sum(other.tool == step.tool for other in due):
            return True
        is_told = step.facts and all(states_fact(fact, self._system, self._replies) for fact in step.facts)
        return bool(is_told and self._calls and tool.risk == "read" and self._is_answer_only())

    def _is_answer_only(self) -> bool:
        """Whether the agent's latest message reports. A question may hold the wanted value by chance."""
        heard = Heard(self._system, self._replies[-1], self.wish.tool)
        return not (heard.is_a_question or heard.is_a_proposal)

    def _rows_like(self, step: PlannedCall) -> list[Json]:
        """Return a step's rows, and the others of their kind that the agent's own calls have found."""
        wanted, rows = self.wish.wanted_row(step), list[Json]()
        found = (row for made in self._calls[self._first_call :] for row in objects_in(made.result))
        for row in (wanted, *rows_of(step), *found):
            rows += [row] if row.keys() == wanted.keys() and row not in rows else []
        return rows

    def _shown_ids(self) -> list[Slot]:
        """Return the goal's ids that had to be looked up, and that the agent has since read out."""
        wish, values = self.wish, self.wish.goal.arguments
        shown = (
            name
            for name in wish.goal.links
            if is_speakable_id(values[name]) and is_stated(values[name], self._shown)
        )
        return [step_slot(wish.tool, wish.goal, name, wish.speech) for name in shown]

    def _unknown_labels(self) -> list[str]:
        """Return what the request's tools take, and the user has no value for."""
        task, steps = self.wish.task, self.wish.request.steps
        return [
            label_of(name, step.nouns.get(name, ""))
            for step in steps
            for name in task.target(step).required
            if name not in step.stated
        ]

    @staticmethod
    def _labels(slots: Sequence[Slot]) -> list[str]:
        return [slot.full_label for slot in slots]
