"""The solution takes over an agent's episode, which gives the right turns in a state that the agent reached.

After DAgger. A takeover counts only if it passes the task's checks, so its labels have been executed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from synth.drafts import PLAIN_WRITER, Draft
from synth.environment.mistakes import is_same_call
from synth.environment.simulation import Simulation
from synth.episodes.drafting import as_draft
from synth.episodes.rollout import Episode, NoReply, Utterance
from synth.episodes.solution import Solution
from synth.pausing import Pausing
from synth.task import Task
from synth.verification.meaning import MEANING_CHECK
from synth.wording.phrasebook import Voice
from synth.writers.voices import stored_text
from toolchat.records import Message, Turn

_MAX_TURNS_SKIPPED = 6


@dataclass(frozen=True)
class TakenOver:
    due: Turn | None
    """The label of the solution's first turn. None if it could not follow the agent that far."""
    draft: Draft | None
    """The episode up to its last turn to learn, with the others at `weight: 0`. None if it does not pass."""
    turn: int = 0
    """The position of the solution's first message."""


def take_over(
    simulation: Simulation, task: Task, seed: int, replies: Sequence[Message]
) -> Pausing[TakenOver]:
    """Play an agent's replies again to the user of this seed, and then have the solution go on."""
    agent = _FollowingSolution(simulation, task, list(replies), simulation.voice_of_solution(task, seed))
    episode = yield from simulation.play(task, agent, seed)
    if agent.first is None:
        return TakenOver(None, None)
    is_smooth = episode.end == "user_left" and all(turn < agent.first for turn in episode.complaints)
    # Later reports and goodbyes would be most of the loss, and would drown the turn that it got wrong.
    lessons = {at: turn for at, turn in agent.labels.items() if at == agent.first or turn.action != "answer"}
    has_lesson = any(at >= agent.first for at in lessons)
    is_right = is_smooth and has_lesson and simulation.score(task, episode).has_passed
    return TakenOver(agent.due, _as_draft(task, episode, agent, lessons) if is_right else None, agent.first)


@dataclass
class _FollowingSolution:
    """Gives an agent's replies, and keeps the solution in step with them. Then it gives the solution's."""

    simulation: Simulation
    task: Task
    replies: list[Message]
    voice: Voice
    labels: dict[int, Turn] = field(default_factory=dict)
    """By position, for the turns to learn: the solution's own, and the agent's calls that were due."""
    first: int | None = None
    due: Turn | None = None
    _request: int = -1
    _solution: Solution = field(init=False)
    _waiting: Utterance | None = None
    """The solution's next turn, while the agent does other things."""

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        yield from ()
        position = len(episode.messages)
        if self.first is None and (request := episode.request_at(position)) != self._request:
            self._request, self._waiting = request, None
            self._solution = self.simulation.solution_agent(self.task, request)
        self._solution.hear(episode)
        due, self._waiting = self._waiting or next(self._solution.script, None), None
        if self.replies:
            return Utterance(self._follow(self.replies.pop(0), due, position))
        if not due:
            raise NoReply("refused", "the solution has nothing more to say")
        if self.first is None:
            self.first, self.due = position, due.turn
        return self._worded(due, position)

    def _follow(self, reply: Message, due: Utterance | None, position: int) -> Message:
        """Move the solution past the agent's reply, if that does what is due now or soon."""
        if not due or not (reply.attempts_call or due.message.calls):
            return reply
        if due.turn and reply.calls == due.message.calls and not (reply.content or reply.malformed):
            self.labels[position] = due.turn
        elif not self._does(reply, due):
            self._waiting = due
            if self._is_a_shortcut(reply, due):
                self._waiting = None
                any(self._does(reply, turn) for turn in islice(self._solution.script, _MAX_TURNS_SKIPPED))
        return reply

    def _is_a_shortcut(self, reply: Message, due: Utterance) -> bool:
        """Whether the agent makes a right call at once, where the solution would first offer a choice."""
        steps = self.task.needs[self._request].solution
        is_planned = any(is_same_call(step.call, call) for step in steps for call in reply.calls)
        return is_planned and not due.message.calls

    @staticmethod
    def _does(reply: Message, turn: Utterance) -> bool:
        wanted = turn.message.calls
        return bool(wanted) and all(any(is_same_call(call, own) for own in reply.calls) for call in wanted)

    def _worded(self, due: Utterance, position: int) -> Utterance:
        """Return the solution's turn in the phrasebook's words. One that it lacks is not for learning."""
        text = self.voice.say(due.lines) if due.lines else ""
        if due.turn and (text is not None or not self.voice.book.wordings):
            self.labels[position] = due.turn
        text = stored_text(self.voice, due.lines) if text is None else text
        return Utterance(Message(role="assistant", content=text, calls=due.message.calls), due.lines)


def _as_draft(task: Task, episode: Episode, agent: _FollowingSolution, lessons: dict[int, Turn]) -> Draft:
    messages = [
        message.model_copy(update={"weight": 0})
        if message.role == "assistant" and at not in lessons
        else message
        for at, message in enumerate(episode.messages[: max(lessons) + 1])
    ]
    turns = [turn.model_copy(update={"offered": None}) for turn in lessons.values()]
    meant = {at: lines for at, lines in episode.meant.items() if at < len(messages)}
    labelled = replace(episode, messages=messages, turns=turns, meant=meant)
    if not (wordings := agent.voice.book.wordings):
        return as_draft(task, labelled, writer=PLAIN_WRITER, label_source="plan")
    provenance = {"writer": wordings[0].model, "language": agent.voice.language, "checks": (MEANING_CHECK,)}
    return as_draft(task, labelled, label_source="model_worded_plan", **provenance)
