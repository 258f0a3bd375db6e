"""An agent's whole run as the reward model takes it, and the context that each of its turns is read in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reward.features.context import Context
from reward.shortening import PromptShortener
from toolchat.formats.replies import render_reply
from toolchat.records import LabelledEpisode, Message, Tool

WINDOW = 60
"""A turn of a long run is read with this many of the latest messages, and earlier ones that it needs."""


class RunTurn(NamedTuple):
    position: int
    """Among the run's messages."""
    context: Context
    reply: Message


@dataclass(frozen=True, eq=False)
class Run:
    id: str
    tools: Sequence[Tool]
    messages: Sequence[Message]
    reward: float | None = None
    task: str = ""
    """Runs of one task are paired with each other, and are held out together."""
    author: str = ""
    wrong_turn: int | None = None
    """The position of its first mistake, where that is known."""

    @cached_property
    def turns(self) -> list[RunTurn]:
        """The assistant's turns that are judged. A greeting that opens the run is not."""
        shortener = PromptShortener(self.messages, self.tools)
        return [
            RunTurn(at, Context(self.tools, shortener.prompt(at, (), WINDOW)), message)
            for at, message in enumerate(self.messages)
            if message.is_target and at >= self._opening
        ]

    @cached_property
    def length(self) -> int:
        """The characters of its messages, calls included."""
        return sum(len(render_reply(message)) for message in self.messages)

    @cached_property
    def _opening(self) -> int:
        return next((at for at, message in enumerate(self.messages) if message.role == "user"), 1)


@dataclass(frozen=True)
class RunPair:
    id: str
    chosen: Run
    rejected: Run
    group: str
    kind: str
    source: str
    action: str = "run"


def runs_of(episodes: Iterable[LabelledEpisode]) -> list[Run]:
    return [
        Run(each.id, each.tools, each.messages, each.reward, each.task_id, each.author, each.wrong_turn)
        for each in episodes
    ]
