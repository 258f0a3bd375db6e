"""The reward model for Python programs, which hold tools, prompts and replies as plain data."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from reward.judging.votes import VOTE_WEIGHT, Vote
from reward.model.scorer import CandidateGroup, RewardModel
from reward.model.scores import RunScore, Score
from reward.reading import read_context, read_run
from toolchat.errors import InputError, Unreadable
from toolchat.formats.openai import message_rows
from toolchat.formats.replies import render_reply
from toolchat.formats.stored_replies import read_stored_reply
from toolchat.records import Json, MalformedCall, Message, Record

_SHAPE = "Give a list of tools, and a list of messages."
_FEEDBACK = (
    "A check of that reply found:\n{findings}\n"
    "Reply again to the last request. If a value is missing, ask for it. If no tool fits, say so."
)


class BestOfN(Record):
    index: int
    scores: tuple[Score, ...]
    votes: tuple[int, ...]


class Scorer:
    """`tools` is any dialect, `prompt` a list of messages, and a reply a message or a model's raw text."""

    def __init__(self, model: RewardModel) -> None:
        self._model = model

    def score(self, tools: Any, prompt: Any, reply: Any) -> Score:
        return self.score_all(tools, prompt, [reply])[0]

    def score_all(self, tools: Any, prompt: Any, replies: Sequence[Any]) -> list[Score]:
        """Return a score for each of several replies to one prompt."""
        return self._model.score([_parse_inputs(tools, prompt, replies)])[0]

    def score_dialogue(self, tools: Any, messages: Any) -> RunScore:
        """Return a whole run's score, with the turn at which it seems to go wrong."""
        try:
            run = read_run(to_jsonable_python({"tools": tools, "messages": messages}))
        except Unreadable as error:
            raise InputError("the dialogue", str(error), _SHAPE) from error
        return self._model.score_runs([run])[0]

    def best_of(
        self, tools: Any, prompt: Any, replies: Sequence[Any], vote_weight: float = VOTE_WEIGHT
    ) -> BestOfN:
        """Pick the best reply by score and by votes. With a `vote_weight` of 0, the score alone decides."""
        if not replies:
            raise InputError("replies", "there are none to choose from", "Give one or more.")
        group = _parse_inputs(tools, prompt, replies)
        vote, [scores] = Vote(*group), self._model.score([group])
        vote.add_scores(scores)
        return BestOfN(index=vote.best_index(vote_weight), scores=tuple(scores), votes=tuple(vote.counts))

    def self_correct(
        self,
        tools: Any,
        prompt: Any,
        generate: Callable[[list[Json]], Any],
        tries: int = 3,
        threshold: float = 0.0,
    ) -> tuple[Any, Score]:
        """Call `generate` with feedback until a reply passes, and return the best reply and its score."""
        context, _ = _parse_inputs(tools, prompt, [])
        shown: list[Message] = []
        attempts: list[tuple[Any, Score]] = []
        while not attempts or (len(attempts) < tries and attempts[-1][1].score < threshold):
            reply = generate(message_rows([*context.prompt, *shown]))
            [message] = _parse_inputs(tools, prompt, [reply])[1]
            [[score]] = self._model.score([(context, [message])])
            attempts.append((reply, score))
            # As text, since servers refuse a call that has no result.
            shown = [Message(role="assistant", content=render_reply(message)), _feedback(score)]
        return max(attempts, key=lambda attempt: attempt[1].score)

    def reward_function(self, tools: Any = None) -> Callable[..., list[float]]:
        """Return a reward function for TRL's `GRPOTrainer`. Without `tools`, it reads a `tools` column."""

        def toolhone_reward(
            prompts: Sequence[Any], completions: Sequence[Any], **columns: Any
        ) -> list[float]:
            if tools is None and "tools" not in columns:
                raise InputError("the data set", "it has no `tools` column", "Add one, or pass the tools.")
            offers = columns.get("tools") or [tools] * len(prompts)
            # The trainer may append results and further turns. The first is the reply to the prompt.
            firsts = [
                completion[:1] if isinstance(completion, list) else completion for completion in completions
            ]
            groups = [
                _parse_completion(offer, prompt, first)
                for offer, prompt, first in zip(offers, prompts, firsts, strict=True)
            ]
            return [score.probability for [score] in self._model.score(groups)]

        return toolhone_reward


def _parse_inputs(tools: Any, prompt: Any, replies: Sequence[Any]) -> CandidateGroup:
    """Parse a caller's tools, prompt and replies, and raise `InputError` if any is unreadable."""
    if isinstance(replies, str | Mapping):
        raise InputError("replies", "this is one reply", "Give a list of them.")
    try:
        context = read_context(to_jsonable_python({"tools": tools, "prompt": prompt}))
    except Unreadable as error:
        raise InputError("the row", str(error), _SHAPE) from error
    try:
        return context, [read_stored_reply(reply, context.tools) for reply in to_jsonable_python(replies)]
    except Unreadable as error:
        raise InputError("the reply", str(error), "Give an assistant message, or a model's text.") from error


def _parse_completion(tools: Any, prompt: Any, completion: Any) -> CandidateGroup:
    """Parse a trainer's sample with its prompt. An unreadable one becomes a malformed call, not an error."""
    context, _ = _parse_inputs(tools, prompt, [])
    try:
        reply = read_stored_reply(to_jsonable_python(completion), context.tools)
    except Unreadable as error:
        reply = Message(role="assistant", malformed=(MalformedCall(raw=str(completion), reason=str(error)),))
    return context, [reply]


def _feedback(score: Score) -> Message:
    """Return a user message that lists what looks wrong with a reply, and asks for another."""
    findings = [
        f"- {'.'.join(filter(None, [suspect.tool, suspect.argument])) or 'the reply'}: {suspect.reason}"
        for suspect in score.suspects
    ]
    return Message(role="user", content=_FEEDBACK.format(findings="\n".join(findings) or "- it looks wrong"))
