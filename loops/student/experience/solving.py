"""A model with the run's experience: solved examples, several samples, and the cheapest adequate tool."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from loops.settings.experience import SolveSettings
from loops.student.experience.few_shot_index import FewShotIndex, Prompt
from reward.features.context import Context
from reward.grading.checks import fits_schemas
from reward.grading.prose import content_words, reply_type, speech_acts
from reward.judging.votes import Vote
from toolchat.models.chat import ChatResult, ModelSettings, Request, RequestFailure, whole_reply
from toolchat.models.client import complete_all
from toolchat.records import Message, Record, Tool

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel


class Solution(Record):
    reply: Message
    agreement: float
    """The share of the samples that say the same."""
    basis: Literal["votes", "own_knowledge"] = "votes"


@dataclass(frozen=True)
class Solver:
    model: ModelSettings
    settings: SolveSettings
    bank: FewShotIndex | None = None
    reward_model: "RewardModel | None" = None
    catalogue: Mapping[str, Tool] = field(default_factory=dict)
    """It knows each tool's risk, which a row seldom tells."""
    journal: Path | None = None

    def solve(self, contexts: Sequence[Context]) -> list[Solution | RequestFailure]:
        asked = [(each.tools, tuple(each.prompt)) for each in contexts]
        prompts = self.bank.add_examples(asked) if self.bank else [prompt for _, prompt in asked]
        drawn = self._sample(
            [
                Request(messages=prompt, tools=tuple(each.tools))
                for each, prompt in zip(contexts, prompts, strict=True)
            ]
        )
        results = [
            replies if isinstance(replies, RequestFailure) else self._vote(context, replies)
            for context, replies in zip(contexts, drawn, strict=True)
        ]
        doubtful = [at for at, each in enumerate(results) if self._may_be_needless(contexts[at], each)]
        unaided = self._sample([Request(messages=asked[at][1]) for at in doubtful])
        for at, answers in zip(doubtful, unaided, strict=True):
            if not isinstance(answers, RequestFailure):
                results[at] = self._known_answer(asked[at][1], answers) or results[at]
        return results

    def _sample(self, requests: Sequence[Request]) -> list[list[Message] | RequestFailure]:
        count = self.settings.samples
        seeded = [each.model_copy(update={"seed": seed}) for each in requests for seed in range(count)]
        sampler = self.model.model_copy(update={"temperature": self.settings.temperature})
        outcomes = complete_all(sampler, seeded, self.journal)
        return [_whole_replies(outcomes[start : start + count]) for start in range(0, len(outcomes), count)]

    def _vote(self, context: Context, replies: Sequence[Message]) -> Solution:
        """First on whether to call, or words would beat calls that differ only in a detail."""
        sound = [
            each for each in replies if fits_schemas(each, context.tools) and reply_type(each) != "silent"
        ]
        calling = 2 * sum(each.attempts_call for each in replies) >= len(replies)
        side = [each for each in sound if each.attempts_call == calling] or sound or replies
        side = [self._routed(context, each) for each in side]
        vote = Vote(context, side)
        if self.reward_model:
            vote.add_scores(self.reward_model.score([(context, side)])[0])
        winner = vote.ranked()[0]
        return Solution(reply=winner.representative, agreement=round(winner.votes / self.settings.samples, 3))

    def _routed(self, context: Context, reply: Message) -> Message:
        routes = self.bank.preferred_tools if self.bank else {}
        calls = tuple(
            call.model_copy(update={"name": routes.get(call.name, call.name)}) for call in reply.calls
        )
        routed = reply.model_copy(update={"calls": calls})
        return routed if fits_schemas(routed, context.tools) else reply

    def _may_be_needless(self, context: Context, result: Solution | RequestFailure) -> bool:
        """Only a look-up can be replaced by knowing, and only samples that are free to differ can agree."""
        if isinstance(result, RequestFailure) or self.settings.samples < 3 or not self.settings.temperature:
            return False
        tools = [self.catalogue.get(call.name) or context.tool(call.name) for call in result.reply.calls]
        is_look_up = bool(tools) and all(tool and tool.risk == "read" for tool in tools)
        return is_look_up and result.agreement < self.settings.agreement and context.prompt[-1].role == "user"

    def _known_answer(self, prompt: Prompt, answers: Sequence[Message]) -> Solution | None:
        """A model that knows says the same thing each time. One that guesses does not."""
        given = {word for message in prompt for word in content_words(message.content)}
        claims = [
            frozenset(content_words(each.content)) - given
            if reply_type(each) == "states" and not speech_acts(each.content).claims_success
            else frozenset()
            for each in answers
        ]
        for claim, count in Counter(filter(None, claims)).most_common(1):
            if (agreement := count / self.settings.samples) >= self.settings.agreement:
                reply = answers[claims.index(claim)]
                return Solution(reply=reply, agreement=round(agreement, 3), basis="own_knowledge")
        return None


def _whole_replies(samples: Sequence[ChatResult]) -> list[Message] | RequestFailure:
    if whole := list(filter(None, map(whole_reply, samples))):
        return whole
    first = samples[0]
    return (
        first
        if isinstance(first, RequestFailure)
        else RequestFailure(reason="max_tokens cut every sample off")
    )
