"""The one function that plays an episode, whoever the agent is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from synth.drafts import DialogueRejected, Draft, dialogue_id
from synth.episodes.user import MadeCall, User
from synth.execution.real import RealResult
from synth.lines import Lines
from synth.pausing import Pausing
from synth.task import Task
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Call, Dialogue, Message, Provenance, Turn
from toolchat.schemas import leaves

MAX_AGENT_TURNS = 40


class AgentTurn(NamedTuple):
    message: Message
    lines: Lines = ()
    """What a message in words means. The user reads nothing else."""
    turn: Turn | None = None
    """Its label. None for a mistake that is kept as context."""


@dataclass
class Episode:
    task: Task
    messages: list[Message]
    meant: dict[int, Lines] = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)
    calls: list[MadeCall] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)

    @property
    def last_lines(self) -> Lines:
        """What the latest message in words means."""
        return self.meant[max(self.meant)]

    def add(self, message: Message, lines: Lines = ()) -> None:
        self.meant |= {len(self.messages): lines} if lines else {}
        self.messages.append(message)

    def as_draft(self, **provenance: object) -> Draft:
        """Return the episode for verification. `provenance` says who wrote and who labelled it."""
        task, steps = self.task, [step for need in self.task.needs for step in need.steps]
        origin = {"round": task.round, "origin": task.origin, "parent": task.parent, "twin_of": task.twin_of}
        dialogue = Dialogue(
            id=dialogue_id(task.tools, self.messages),
            split=task.split,
            tools=task.tools,
            messages=tuple(self.messages),
            turns=tuple(self.turns),
            provenance=Provenance.model_validate(
                origin | {"plan": task.id, "results": sorted(self.sources)} | provenance
            ),
        )
        links = [(step.arguments[name], link) for step in steps for name, link in step.links.items()]
        found = [value for value, link in links if link.path and link.noun and not link.share]
        slots = [slot for lines in self.meant.values() for line in lines for slot in line.slots]
        said = {str(leaf) for slot in slots if slot.text for _, leaf in leaves(slot.value)}
        totals = [fact.values[0] for step in steps for fact in step.facts if fact.told == "total"]
        counts = [slot.value for slot in slots if slot.name == "_count"]
        return Draft(
            dialogue=dialogue,
            meant=self.meant,
            internal_ids=tuple(
                str(value) for _, value in leaves([task.context, found]) if str(value) not in said
            ),
            worked_out=(*(value for value, link in links if link.share), *totals, *counts),
        )


class Agent(Protocol):
    def reply(self, episode: Episode) -> Pausing[AgentTurn]: ...


class Tools(Protocol):
    def run(self, calls: Sequence[Call]) -> Pausing[list[RealResult]]: ...


UserVoice = Callable[[Lines, Episode], Pausing[str]]


def play(episode: Episode, user: User, voice: UserVoice, agent: Agent, tools: Tools) -> Pausing[Episode]:
    """Let the user and the agent take turns until the user leaves, and return the episode."""
    lines = user.open()
    for _ in range(MAX_AGENT_TURNS):
        if lines:
            episode.add(Message(role="user", content=(yield from voice(lines, episode))), lines)
        message, meant, turn = yield from agent.reply(episode)
        episode.add(message, meant)
        episode.turns += [turn] if turn else []
        if not message.calls:
            if not (lines := user.reply(meant)):
                return episode
            continue
        lines, results = (), (yield from tools.run(message.calls))
        for at, (call, result) in enumerate(zip(message.calls, results, strict=True)):
            episode.add(Message(role="tool", content=as_text(result.value), answers=at))
            episode.calls.append(MadeCall(call, result.has_failed))
            episode.sources.add(result.source)
    raise DialogueRejected("never_finished", f"the user had not left after {MAX_AGENT_TURNS} turns")
