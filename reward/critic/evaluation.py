"""Any chat model as a critic. It is right on a pair only if it is right in both orders."""

from collections import Counter
from collections.abc import Sequence

from reward.critic.tasks import choice_in, tasks_of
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
    requests = [Request(messages=task.messages) for pair in pairs for task in tasks_of(pair)]
    replies = complete_all(critic, requests, None)
    choices = list(map(_choice, replies))
    outcomes = list(map(_outcome, zip(choices[::2], choices[1::2], strict=True)))
    answered = [at for at, outcome in enumerate(outcomes) if outcome != _FAILED]
    if not answered:
        reason = next(reply.reason for reply in replies if isinstance(reply, RequestFailure))
        raise WorkError(f"The critic gave no reply: {reason}.")
    accuracy = break_down([pairs[at] for at in answered], [float(outcomes[at] == "right") for at in answered])
    return CriticEvaluation(accuracy=accuracy, outcomes=Counter(outcomes))


def _outcome(choices: tuple[str, str]) -> str:
    if _FAILED in choices:
        return _FAILED
    return _OUTCOMES.get(choices) or next(choice for choice in choices if choice not in ("A", "B"))


def _choice(reply: ChatResult) -> str:
    """A letter, or why there is none."""
    if isinstance(reply, RequestFailure):
        return _FAILED
    return "cut_off" if reply.cut_off else choice_in(reply.message.content) or "no_choice"
