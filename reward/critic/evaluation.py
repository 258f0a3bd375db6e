"""Evaluate a chat model as a critic. A pair counts as right only if it is right in both orders."""

from collections import Counter
from collections.abc import Sequence

from reward.critic.tasks import critique_tasks, parse_choice
from reward.model.accuracy import Breakdown, break_down
from reward.preferences import Preference
from toolchat.errors import WorkError
from toolchat.models.chat import ChatResult, ModelSettings, Request, RequestFailure
from toolchat.models.client import complete_all
from toolchat.records import Record

_FAILED = "failed"
_OUTCOMES: dict[tuple[str, ...], str] = {
    ("A", "B"): "right",
    ("B", "A"): "wrong",
    ("A", "A"): "always_first",
    ("B", "B"): "always_second",
}


class CriticEvaluation(Record):
    accuracy: Breakdown
    """A guess scores 25%. A pair whose request was refused is left out."""
    outcomes: dict[str, int]


def evaluate_critic(pairs: Sequence[Preference], critic: ModelSettings) -> CriticEvaluation:
    requests = [Request(messages=task.messages) for pair in pairs for task in critique_tasks(pair)]
    replies = complete_all(critic, requests, None)
    choices = list(map(_chosen_letter, replies))
    outcomes = list(map(_pair_outcome, zip(choices[::2], choices[1::2], strict=True)))
    answered = [at for at, outcome in enumerate(outcomes) if outcome != _FAILED]
    if not answered:
        reason = next(reply.reason for reply in replies if isinstance(reply, RequestFailure))
        raise WorkError(f"The critic gave no reply: {reason}.")
    accuracy = break_down([pairs[at] for at in answered], [float(outcomes[at] == "right") for at in answered])
    return CriticEvaluation(accuracy=accuracy, outcomes=Counter(outcomes))


def _pair_outcome(choices: tuple[str, str]) -> str:
    """Return "right", "wrong" or another outcome for the critic's choices in a pair's two orders."""
    if _FAILED in choices:
        return _FAILED
    return _OUTCOMES.get(choices) or next(choice for choice in choices if choice not in ("A", "B"))


def _chosen_letter(reply: ChatResult) -> str:
    """Return the letter that the critic chose, or the reason that it chose none."""
    if isinstance(reply, RequestFailure):
        return _FAILED
    return "cut_off" if reply.cut_off else parse_choice(reply.message.content) or "no_choice"
