"""A language model as the agent, and the batches in which many episodes ask their models."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from synth.episodes.rollout import Episode, NoReply, Utterance
from synth.pausing import Pausing, run_in_step
from toolchat.models.chat import ChatResult, ModelSettings, Request, RequestFailure
from toolchat.models.client import complete_all
from toolchat.progress import progress_bar
from toolchat.records import Message

T = TypeVar("T")


class Ask(NamedTuple):
    """A request that an episode waits for."""

    model: ModelSettings
    request: Request


@dataclass(frozen=True)
class ModelAgent:
    model: ModelSettings
    seed: int = 0
    wants_log_prob: bool = False

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        request = Request(
            messages=tuple(map(as_sent, episode.messages)),
            tools=episode.tools,
            seed=self.seed + len(episode.replies) * bool(self.model.temperature),
            wants_log_prob=self.wants_log_prob,
        )
        [result] = yield [Ask(self.model, request)]
        episode.usage += result.usage.at(self.model.price)
        if isinstance(result, RequestFailure):
            raise NoReply("refused", result.reason)
        if result.cut_off:
            raise NoReply("cut_off")
        return Utterance(result.message)


def play_all(plays: Sequence[Pausing[T]], agent: ModelSettings, cache: Path | None = None) -> list[T]:
    """Play episodes side by side. In process, one batch at a time keeps its earlier turns cached."""
    is_in_process = not (agent.base_url or agent.distilabel)
    at_once = agent.batch_size if is_in_process else None
    with progress_bar("episodes", len(plays)) as advance:
        return run_in_step(plays, partial(answer_all, cache=cache), at_once, advance)


def answer_all(asks: Sequence[Ask], cache: Path | None = None) -> list[ChatResult]:
    """Return each request's result. Those for one model are one batch, or are in flight together."""
    by_model = defaultdict(list)
    for at, ask in enumerate(asks):
        by_model[ask.model.model_dump_json()].append(at)
    results: dict[int, ChatResult] = {}
    for positions in by_model.values():
        requests = [asks[at].request for at in positions]
        results |= zip(positions, complete_all(asks[positions[0]].model, requests, cache), strict=True)
    return [results[at] for at in range(len(asks))]


def as_sent(message: Message) -> Message:
    """Return the error of a malformed call as the user's. Servers refuse a result that answers no call."""
    is_stray = message.role == "tool" and message.answers is None
    return Message(role="user", content=message.content) if is_stray else message
