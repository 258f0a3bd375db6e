"""A teacher as the agent of a dialogue to train on. Each turn gets a label, or ends the episode."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reward.grading.checks import fits_schemas
from synth.drafts import DialogueRejected
from synth.episodes.hearing import Heard
from synth.episodes.listening_user import ListeningUser
from synth.episodes.model_agent import ModelAgent
from synth.episodes.rollout import Episode, Utterance
from synth.execution.executor import WORLD, PendingCall
from synth.execution.real import RealResult
from synth.pausing import Pausing
from synth.task import Task
from synth.world.state import State
from synth.world.world import World
from toolchat.records import Action, Call, Turn


@dataclass
class ExecutedTools:
    """Runs one episode's calls in its own state of the world, or has the executor answer them."""

    world: World
    task: Task
    state: State = field(init=False)

    def __post_init__(self) -> None:
        self.state = self.world.start(self.task.today, self.task.state)

    def run(self, calls: Sequence[Call]) -> Pausing[list[RealResult]]:
        results: list[RealResult] = yield [self._pending(call) for call in calls]
        for call, result in zip(calls, results, strict=True):
            if result.source != WORLD and not result.has_failed:
                self.world.assume(self.state, call, result.value)
        return results

    def _pending(self, call: Call) -> PendingCall:
        result = self.world.call(self.state, call) if self.world.models(call.name) else None
        if result and result.broken:
            raise DialogueRejected("failed_policy", f"{call.name} breaks the rule {result.broken.name}")
        return PendingCall(
            self.world.tools[call.name],
            call,
            result and RealResult(result.value, WORLD),
            dialogue=self.task.id,
        )


@dataclass(frozen=True)
class Teacher:
    agent: ModelAgent
    user: ListeningUser
    """Only for the labels, and the tools of each request. The model sees the conversation and the tools."""

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        wish = self.user.wish
        episode.tools = tuple(tool for tool in wish.task.tools if tool.name in wish.request.offered)
        message = (yield from self.agent.reply(episode)).message
        if message.attempts_call:
            if not fits_schemas(message, episode.tools):
                raise DialogueRejected("bad_call", str(message.malformed or message.calls))
            return Utterance(message, turn=wish.turn("call", message.calls))
        if not message.content.strip():
            raise DialogueRejected("teacher_failed", "its reply was empty")
        has_results = episode.messages[-1].role == "tool"
        return Utterance(
            message, turn=self._label(Heard(episode.messages[0], message, self.user.wish.tool), has_results)
        )

    def _label(self, heard: Heard, has_results: bool) -> Turn:
        user, wish = self.user, self.user.wish
        action: Action = "answer"
        if not (user.is_met or wish.request.action == "answer"):
            signs: dict[Action, bool] = {
                "refuse": "declines" in heard.acts,
                "confirm": "confirms" in heard.acts,
                "ask": heard.is_a_question,
            }
            action = next((action for action, is_shown in signs.items() if is_shown), "answer")
        asked = [slot for slot in user.wants if action == "ask" and heard.asks_for(slot.full_label)]
        barred = wish.goal.call if wish.request.barred_by and action == "refuse" else None
        is_courtesy = action == "answer" and not has_results
        wanted = [] if is_courtesy else [user.next_call]
        return wish.turn(action, wanted, [slot.name.rpartition(".")[2] for slot in asked], barred)
