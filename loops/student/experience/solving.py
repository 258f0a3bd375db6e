"""Answer requests with few-shot examples, a vote among samples, and the cheapest adequate tool."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
    few_shot: FewShotIndex | None = None
    reward_model: "RewardModel | None" = None
    catalogue: Mapping[str, Tool] = field(default_factory=dict)
    """For each tool's risk, which a row's own tools seldom state."""

    def solve(self, contexts: Sequence[Context]) -> list[Solution | RequestFailure]:
        """Return the winning reply for each context, or why there is none.

        A look-up that the samples disagree on is skipped if the model answers consistently without tools.
        """
        conversations = [(context.tools, tuple(context.prompt)) for context in contexts]
        prompts = (
            self.few_shot.add_examples(conversations)
            if self.few_shot
            else [prompt for _, prompt in conversations]
        )
        requests = [
            Request(messages=prompt, tools=tuple(context.tools))
            for context, prompt in zip(contexts, prompts, strict=True)
        ]
        results = [
            replies if isinstance(replies, RequestFailure) else self._vote(context, replies)
            for context, replies in zip(contexts, self._sample(requests), strict=True)
        ]
        if not self.settings.own_knowledge:
            return results
        doubtful = [
            index for index, result in enumerate(results) if self._is_doubtful_lookup(contexts[index], result)
        ]
        without_tools = self._sample([Request(messages=conversations[index][1]) for index in doubtful])
        for index, answers in zip(doubtful, without_tools, strict=True):
            if not isinstance(answers, RequestFailure):
                results[index] = self._consistent_answer(conversations[index][1], answers) or results[index]
        return results

    def _sample(self, requests: Sequence[Request]) -> list[list[Message] | RequestFailure]:
        """Return several sampled replies for each request, or its failure."""
        count = self.settings.samples
        seeded = [request.model_copy(update={"seed": seed}) for request in requests for seed in range(count)]
        sampler = self.model.model_copy(update={"temperature": self.settings.temperature})
        results = complete_all(sampler, seeded, None)
        return [_complete_replies(results[start : start + count]) for start in range(0, len(results), count)]

    def _vote(self, context: Context, replies: Sequence[Message]) -> Solution:
        """Return the reply that most samples agree on, ranked with the reward model if there is one.

        The samples first vote on whether to call, or words would beat calls that differ only in a detail.
        """
        valid = [
            reply for reply in replies if fits_schemas(reply, context.tools) and reply_type(reply) != "silent"
        ]
        calling = 2 * sum(reply.attempts_call for reply in replies) >= len(replies)
        side = [reply for reply in valid if reply.attempts_call == calling] or valid or replies
        side = [self._with_cheaper_tools(context, reply) for reply in side]
        vote = Vote(context, side)
        if self.reward_model:
            vote.add_scores(self.reward_model.score([(context, side)])[0])
        winner = vote.ranked()[0]
        return Solution(reply=winner.representative, agreement=round(winner.votes / self.settings.samples, 3))

    def _with_cheaper_tools(self, context: Context, reply: Message) -> Message:
        """Return the reply with each call sent to its preferred tool, if all still fit their schemas."""
        routes = self.few_shot.preferred_tools if self.few_shot else {}
        calls = tuple(
            call.model_copy(update={"name": routes.get(call.name, call.name)}) for call in reply.calls
        )
        routed = reply.model_copy(update={"calls": calls})
        return routed if fits_schemas(routed, context.tools) else reply

    def _is_doubtful_lookup(self, context: Context, result: Solution | RequestFailure) -> bool:
        """Whether the winning reply only reads, and too few samples agree on it.

        Agreement means nothing with under three samples or at temperature 0, so this is then False.
        """
        if isinstance(result, RequestFailure) or self.settings.samples < 3 or not self.settings.temperature:
            return False
        tools = [self.catalogue.get(call.name) or context.tool(call.name) for call in result.reply.calls]
        is_look_up = bool(tools) and all(tool and tool.risk == "read" for tool in tools)
        return is_look_up and result.agreement < self.settings.agreement and context.prompt[-1].role == "user"

    def _consistent_answer(self, prompt: Prompt, answers: Sequence[Message]) -> Solution | None:
        """Return the answer that enough tool-free samples give alike, or None if the model seems to guess."""
        given = {word for message in prompt for word in content_words(message.content)}
        claims = [
            frozenset(content_words(answer.content)) - given
            if reply_type(answer) == "states" and not speech_acts(answer.content).claims_success
            else frozenset()
            for answer in answers
        ]
        for claim, count in Counter(filter(None, claims)).most_common(1):
            if (agreement := count / self.settings.samples) >= self.settings.agreement:
                reply = answers[claims.index(claim)]
                return Solution(reply=reply, agreement=round(agreement, 3), basis="own_knowledge")
        return None


def _complete_replies(samples: Sequence[ChatResult]) -> list[Message] | RequestFailure:
    """Return the samples that were not cut off, or a failure if there is none."""
    if whole := list(filter(None, map(whole_reply, samples))):
        return whole
    if isinstance(samples[0], RequestFailure):
        return samples[0]
    return RequestFailure(reason="max_tokens cut every sample off")
