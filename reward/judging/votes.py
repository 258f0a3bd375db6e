"""Votes among replies: which of them agree, and which cluster of them leads."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scipy.special import softmax

from reward.features.context import Context
from reward.grading.comparison import is_dictated
from reward.grading.meaning import is_free_text
from reward.grading.prose import content_words, reply_type
from reward.grading.values import same_value
from reward.model.scores import Score
from toolchat.records import Call, Message

VOTE_WEIGHT = 3.0
"""Twice the votes are worth about 2 in score."""
_SENTENCE_WORDS = 6


@dataclass(eq=False)
class ReplyCluster:
    """Replies that make the same calls, or none."""

    replies: list[Message]
    votes: int = 0
    score: Score | None = None
    """The reward model's, for `representative`."""

    @cached_property
    def representative(self) -> Message:
        """Return the reply that stands for the cluster: the first that calls, asks or declines as most do."""
        reply_types = Counter(map(reply_type, self.replies))
        return max(
            self.replies,
            key=lambda reply: (
                bool(content_words(reply.content) or reply.calls),
                reply_types[reply_type(reply)],
            ),
        )

    def logit(self, vote_weight: float = VOTE_WEIGHT) -> float:
        """Return its score plus the weighted log of its votes."""
        return (self.score.score if self.score else 0) + vote_weight * math.log(self.votes or 1)


class Vote:
    """Samples for one prompt, clustered by their calls. Each sample is one vote for its cluster."""

    def __init__(self, context: Context, samples: Sequence[Message]) -> None:
        self._context, self._samples = context, list(samples)
        self.clusters: list[ReplyCluster] = []
        self._cluster_of_sample: list[ReplyCluster] = []
        for sample in samples:
            cluster = self.nominate(sample)
            cluster.replies += [sample] if cluster.votes else []
            cluster.votes += 1
            self._cluster_of_sample.append(cluster)

    @property
    def counts(self) -> list[int]:
        """Return, for each sample, how many samples agree with it, itself included."""
        return [cluster.votes for cluster in self._cluster_of_sample]

    def nominate(self, reply: Message) -> ReplyCluster:
        """Return the cluster that a reply agrees with, adding one with no votes if there is none."""
        for cluster in self.clusters:
            if replies_agree(self._context, reply, cluster.replies[0]):
                return cluster
        self.clusters.append(ReplyCluster([reply]))
        return self.clusters[-1]

    def add_scores(self, scores: Sequence[Score]) -> None:
        """Take one score for each sample, and let each cluster's best-scored sample represent it."""
        for sample, cluster, score in zip(self._samples, self._cluster_of_sample, scores, strict=True):
            if cluster.score is None or score.score > cluster.score.score:
                cluster.representative, cluster.score = sample, score

    def ranked(self, vote_weight: float = VOTE_WEIGHT) -> list[ReplyCluster]:
        """Return the clusters, best first. A tie goes to more votes, and then to the earlier sample."""
        return sorted(self.clusters, key=lambda cluster: (-cluster.logit(vote_weight), -cluster.votes))

    def best_index(self, vote_weight: float = VOTE_WEIGHT) -> int:
        """Return the position of the sample that represents the leading cluster."""
        return self._samples.index(self.ranked(vote_weight)[0].representative)

    def top_probability(self) -> float:
        """Return the probability that the leading cluster is right. "None is right" competes too, at 0."""
        return float(softmax([*(cluster.logit() for cluster in self.ranked()), 0])[0])


def replies_agree(context: Context, first: Message, second: Message) -> bool:
    """Whether two replies make the same calls, in any order, with values that the grader takes for equal."""
    if len(first.calls) != len(second.calls):
        return False
    unmatched = _comparable_calls(context, second)
    for call in _comparable_calls(context, first):
        schema = tool.parameters if (tool := context.tool(call.name)) else None
        for index, other in enumerate(unmatched):
            if call.name == other.name and same_value(call.arguments, other.arguments, schema):
                del unmatched[index]
                break
        else:
            return False
    return sorted(call.raw for call in first.malformed) == sorted(call.raw for call in second.malformed)


def _comparable_calls(context: Context, reply: Message) -> list[Call]:
    """Return a reply's calls with its own sentences blanked, sorted so that equal ones meet early."""
    calls = []
    for call in reply.calls:
        blanked = {name: "" for name in call.arguments if _is_own_sentence(context, call, name)}
        calls.append(Call(name=call.name, arguments=call.arguments | blanked))
    return sorted(calls, key=lambda call: json.dumps([call.name, call.arguments], sort_keys=True).lower())


def _is_own_sentence(context: Context, call: Call, argument: str) -> bool:
    """Whether an argument is a sentence in the assistant's own words, which no two samples word alike."""
    value, tool = call.arguments[argument], context.tool(call.name)
    if not isinstance(value, str) or len(value.split()) < _SENTENCE_WORDS:
        return False
    schema = tool.properties.get(argument, {}) if tool else {}
    return is_free_text(argument, schema, value) and not is_dictated(value, context.value_sources)
