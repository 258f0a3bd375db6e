"""Any chat model as a critic. It is right on a pair only if it is right in both orders."""

from collections import Counter
from collections.abc import Sequence

from reward.critic.tasks import choice_in, tasks_of
from reward.model.accuracy import Breakdown, break_down
from reward.preferences import Preference
from toolchat.errors import WorkError
from toolchat.models.chat import Failure, ModelSettings, Outcome, Request
from toolchat.models.journal import complete_all
from toolchat.records import Record

_OUTCOMES: dict[tuple[str, ...], str] = {
    ("A", "B"): "right",
    ("B", "A"): "wrong",
    ("A", "A"): "always_first",
    ("B", "B"): "always_second",
}


class CriticEvaluation(Record):
    accuracy: Breakdown
    """A guess scores 25%."""
    outcomes: dict[str, int]


def evaluate_critic(pairs: Sequence[Preference], critic: ModelSettings) -> CriticEvaluation:
    requests = [Request(messages=task.messages) for pair in pairs for task in tasks_of(pair)]
    choices = list(map(_choice, replies := complete_all(critic, requests, None)))
    if isinstance(replies[0], Failure) and set(choices) == {"failed"}:
        raise WorkError(f"The critic gave no reply: {replies[0].reason}.")
    outcomes = [
        _OUTCOMES.get(both) or next(each for each in both if each not in ("A", "B"))
        for both in zip(choices[::2], choices[1::2], strict=True)
    ]
    credits = [float(outcome == "right") for outcome in outcomes]
    return CriticEvaluation(accuracy=break_down(pairs, credits), outcomes=Counter(outcomes))


def _choice(reply: Outcome) -> str:
    """A letter, or why there is none."""
    if isinstance(reply, Failure):
        return "failed"
    return "cut_off" if reply.cut_off else choice_in(reply.message.content) or "no_choice"
