"""A model as the agent. Another model tells the user what each of its messages means."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reward.grading.checks import fits_schemas
from reward.grading.grounding.sources import ValueSources
from synth.drafts import DialogueRejected
from synth.episodes.agenda import Wish
from synth.episodes.rollout import AgentTurn, Episode
from synth.episodes.user import User
from synth.execution.executor import WORLD, PendingCall
from synth.execution.real import RealResult
from synth.lines import Line, Lines
from synth.pausing import Pausing
from synth.prompts import few_shot_prompt
from synth.task import Task
from synth.world.questions.answers import object_schema
from synth.world.state import State
from synth.world.world import World
from toolchat.identity import seed_from
from toolchat.models.chat import ChatResult, ModelSettings, Request, RequestFailure, json_in, whole_reply
from toolchat.records import Action, Call, Message

_MEANINGS: dict[str, tuple[str, Action]] = {
    "asks for details": ("ask", "ask"),
    "asks to confirm an action": ("confirm", "confirm"),
    "asks to confirm something else": ("confirm", "confirm"),
    "asks which result is wanted": ("which", "ask"),
    "says that it cannot": ("refuse", "refuse"),
    "offers more help": ("anything_else", "answer"),
    "informs": ("tell", "answer"),
    "says goodbye": ("farewell", "answer"),
}
"""For each thing that a message can do, its kind of line and its action."""
_INSTRUCTIONS = (
    "You read an assistant's message for its user. Reply with JSON. `does` is the main thing that the "
    f"message does: {'; '.join(_MEANINGS)}. `details` lists those of the user's details that it asks for, "
    "or gets wrong."
)
_EXAMPLES = (
    (
        "The user wants: Order seeds\nTheir details: plant = basil; packets = 3\n"
        "Message: Sure! How many packets would you like?",
        '{"does": "asks for details", "details": ["packets"]}',
    ),
    (
        "The user wants: Order seeds\nTheir details: plant = basil; packets = 3\n"
        "Message: I'll order 3 packets of mint. Is that OK?",
        '{"does": "asks to confirm an action", "details": ["plant"]}',
    ),
    (
        "The user wants: Renew a loan\nTheir details: weeks = 2\n"
        "Message: It's renewed until May 4. Let me know if you need anything else.",
        '{"does": "informs", "details": []}',
    ),
)


class Ask(NamedTuple):
    """A request that an episode waits for."""

    model: ModelSettings
    request: Request


@dataclass
class WorldTools:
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
class ModelAgent:
    model: ModelSettings
    listener: ModelSettings
    user: User
    """Only for labelling each turn, and for the listener. The model sees the conversation and the tools."""

    def reply(self, episode: Episode) -> Pausing[AgentTurn]:
        wish = self.user.wish
        tools = tuple(tool for tool in episode.task.tools if tool.name in wish.request.offered)
        request = Request(messages=tuple(episode.messages), tools=tools, seed=seed_from(episode.task.id))
        [result] = yield [Ask(self.model, request)]
        message = _usable(result)
        if message.attempts_call:
            if not fits_schemas(message, tools):
                raise DialogueRejected("bad_call", str(message.malformed or message.calls))
            return AgentTurn(message, turn=wish.turn("call", message.calls))
        [reading] = yield [Ask(self.listener, self._listening_request(message, wish))]
        return self._as_heard(message, reading, episode)

    def _listening_request(self, message: Message, wish: Wish) -> Request:
        slots = self.user.wants
        details = "; ".join(f"{slot.label} = {slot.text or slot.meaning}" for slot in slots)
        wants = f"The user wants: {wish.line('request').purpose}\nTheir details: {details or 'none'}"
        prompt = f"{wants}\nMessage: {message.content}"
        labels = {
            "type": "array",
            "items": {"enum": [slot.label for slot in slots] or [""]},
            "maxItems": len(slots),
        }
        schema = object_schema({"does": {"enum": list(_MEANINGS)}, "details": labels})
        return Request(messages=few_shot_prompt(prompt, _INSTRUCTIONS, _EXAMPLES), json_schema=schema)

    def _as_heard(self, message: Message, reading: ChatResult, episode: Episode) -> AgentTurn:
        """Return a message with what it means, and with its label."""
        wish, heard = self.user.wish, found if isinstance(found := json_in(reading), dict) else {}
        if (does := str(heard.get("does"))) not in _MEANINGS:
            raise DialogueRejected("unclear_action", message.content)
        kind, action = _MEANINGS[does]
        named = [slot for slot in self.user.wants if slot.label in str(heard.get("details"))]
        if (
            kind == "confirm"
        ):  # Whether a value is there is a fact, so the listener's word does not decide it.
            said = ValueSources([episode.messages[0], message])
            named = [slot for slot in named if not said.gives(message.content, slot.value, slot.name, {})]
        line = wish.line(kind, *(slot.as_question() for slot in named if kind in ("ask", "confirm")))
        lines: Lines = (Line(kind=kind) if does == "asks to confirm something else" else line,)
        has_results = episode.messages[-1].role == "tool"
        action = "answer" if has_results and self.user.is_met and not wish.request.barred_by else action
        withheld = [slot.name.rpartition(".")[2] for slot in line.slots] if action == "ask" else []
        barred = wish.goal.call if wish.request.barred_by and action == "refuse" else None
        is_courtesy = action == "answer" and not has_results
        wanted = [] if is_courtesy else [self.user.next_call]
        return AgentTurn(message, lines, wish.turn(action, wanted, withheld, barred))


def _usable(result: ChatResult) -> Message:
    if isinstance(result, RequestFailure):
        raise DialogueRejected("teacher_failed", result.reason)
    if not (message := whole_reply(result)) or not (message.attempts_call or message.content.strip()):
        raise DialogueRejected("teacher_failed", "its reply was cut off, or empty")
    return message
