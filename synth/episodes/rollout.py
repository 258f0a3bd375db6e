"""The one function that plays an episode, whoever the user and the agent are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from synth.execution.real import RealResult
from synth.lines import Lines
from synth.pausing import Pausing
from toolchat.formats.dialogues.conversation import as_text
from toolchat.models.spending import Usage
from toolchat.records import Call, Message, Tool, Turn

MAX_AGENT_TURNS = 40

End = Literal["user_left", "turn_limit", "cut_off", "refused"]
"""After the last two, the agent has no reply: a token limit cut it off, or a server refused it."""


class Utterance(NamedTuple):
    message: Message
    lines: Lines = ()
    """What a message in words means, where the program has chosen it."""
    turn: Turn | None = None
    """The label of an agent's turn. None for a mistake that is kept as context."""


class MadeCall(NamedTuple):
    call: Call
    result: Any
    has_failed: bool


class NoReply(Exception):
    """An agent raises this to end its episode."""

    def __init__(self, end: End, detail: str = "") -> None:
        super().__init__(detail)
        self.end = end


@dataclass
class Episode:
    tools: tuple[Tool, ...]
    """Those on offer now."""
    messages: list[Message]
    meant: dict[int, Lines] = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)
    calls: list[MadeCall] = field(default_factory=list)
    requests: dict[int, int] = field(default_factory=dict)
    """Which of the task's requests each of the user's messages is about, by its position."""
    complaints: dict[int, str] = field(default_factory=dict)
    """What the user holds against a message of the agent's, by its position."""
    sources: set[str] = field(default_factory=set)
    usage: Usage = field(default_factory=Usage)
    """The agent's."""
    end: End | None = None
    refusal: str = ""
    """The server's words, where that is the end."""

    @property
    def last_lines(self) -> Lines:
        """What the latest message in words means."""
        return self.meant[max(self.meant)]

    @property
    def replies(self) -> list[Message]:
        return [message for message in self.messages if message.role == "assistant"]

    def request_at(self, position: int) -> int:
        """Return which of the task's requests the user had last spoken of, before this position."""
        return max((request for at, request in self.requests.items() if at < position), default=0)

    def add(self, said: Utterance) -> None:
        self.meant |= {len(self.messages): said.lines} if said.lines else {}
        self.turns += [said.turn] if said.turn else []
        self.messages.append(said.message)


class User(Protocol):
    def reply(self, episode: Episode) -> Pausing[Sequence[Utterance] | None]:
        """Return what the user says before the agent's next turn, which may be nothing, or None to leave."""


class Agent(Protocol):
    def reply(self, episode: Episode) -> Pausing[Utterance]: ...


class Tools(Protocol):
    def run(self, calls: Sequence[Call]) -> Pausing[list[RealResult]]: ...


def play(
    episode: Episode, user: User, agent: Agent, tools: Tools, max_turns: int = MAX_AGENT_TURNS
) -> Pausing[Episode]:
    """Let the user and the agent take turns, and return the episode once it has ended."""
    turns = 0
    while (said := (yield from user.reply(episode))) is not None and turns < max_turns:
        for utterance in said:
            episode.add(utterance)
        try:
            reply = yield from agent.reply(episode)
        except NoReply as stop:
            episode.end, episode.refusal = stop.end, str(stop)
            return episode
        episode.add(reply)
        turns += 1
        if reply.message.attempts_call:
            yield from _answer_calls(episode, reply.message, tools)
    episode.end = "user_left" if said is None else "turn_limit"
    return episode


def _answer_calls(episode: Episode, message: Message, tools: Tools) -> Pausing[None]:
    """Add each call's result, and then an error for each call that cannot be read."""
    results = yield from tools.run(message.calls)
    for at, (call, result) in enumerate(zip(message.calls, results, strict=True)):
        episode.messages.append(Message(role="tool", content=as_text(result.value), answers=at))
        episode.calls.append(MadeCall(call, result.value, result.has_failed))
        episode.sources.add(result.source)
    for attempt in message.malformed:
        error = {"error": {"status": 400, "message": f"The call cannot be parsed: {attempt.reason}."}}
        episode.messages.append(Message(role="tool", content=as_text(error)))
