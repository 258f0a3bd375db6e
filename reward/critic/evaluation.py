"""Any chat model as a critic. It is right on a pair only if it is right in both orders."""

from collections import Counter
from collections.abc import Sequence

from reward.critic.tasks import choice_in, tasks_of
from reward.model.accuracy import Breakdown, break_down
from reward.preferences import Preference
from toolchat.models.chat import Completion, ModelSettings, Request
from toolchat.models.journal import complete_all
from toolchat.records import Record

_OUTCOMES: dict[tuple[str | None, ...], str] = {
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
    choices = [
        choice_in(each.message.content) if isinstance(each, Completion) and not each.cut_off else None
        for each in complete_all(critic, requests, None)
    ]
    outcomes = [_OUTCOMES.get(both, "no_choice") for both in zip(choices[::2], choices[1::2], strict=True)]
    credits = [float(outcome == "right") for outcome in outcomes]
    return CriticEvaluation(accuracy=break_down(pairs, credits), outcomes=Counter(outcomes))
