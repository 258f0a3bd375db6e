"""An agent's whole run as the reward model takes it, and the context that each of its turns is read in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from reward.features.context import Context
from reward.grading.facts import facts_of, format_fact
from reward.grading.grounding.sources import MAX_VALUES
from toolchat.formats.replies import render_reply
from toolchat.records import LabelledEpisode, Message, Tool
from toolchat.schemas import leaves

WINDOW = 60
"""A turn is read with this many of the latest messages. Without a limit, time would be quadratic."""
_RECALLED, _RECALL_WINDOW = 8, 2000
"""It also gets this many earlier ones that hold its values, from this far back."""
_MIN_VALUE_LENGTH = 3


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
        return [
            RunTurn(at, Context(self.tools, _prompt_before(self.messages, at)), message)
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


def _prompt_before(messages: Sequence[Message], end: int) -> Sequence[Message]:
    """Return the first message, the latest ones before `end`, and earlier ones that bear on that turn."""
    start = _with_its_call(messages, max(end - WINDOW, 1))
    if start == 1:
        return messages[:end]
    recalled = set[int]()
    for value in _values_of(messages[end])[:_RECALLED]:
        earlier = reversed(range(max(start - _RECALL_WINDOW, 1), start))
        holding = (at for at in earlier if messages[at].role != "assistant" and value in messages[at].content)
        for at in islice(holding, 1):
            recalled.update(range(_with_its_call(messages, at), at + 1))
    return (messages[0], *(messages[at] for at in sorted(recalled)), *messages[start:end])


def _with_its_call(messages: Sequence[Message], start: int) -> int:
    """Move a position back until it parts no result from its call."""
    while start > 1 and messages[start].role == "tool":
        start -= 1
    return start


def _values_of(reply: Message) -> list[str]:
    sent = (str(value) for call in reply.calls for _, value in islice(leaves(call.arguments), MAX_VALUES))
    values = dict.fromkeys([*sent, *map(format_fact, facts_of(reply.content))])
    return [value for value in values if len(value) >= _MIN_VALUE_LENGTH]
