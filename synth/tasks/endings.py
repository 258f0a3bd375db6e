"""Whether an agent's last words suit how its task ends. The listener reads them."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from reward.grading.grounding.sources import is_stated
from synth.listening.acts import Act
from synth.task import Task
from toolchat.records import Message
from toolchat.text.words import spaced

Listener = Callable[[str], set[Act]]

_NO: set[Act] = {"declines", "reports_failure"}
_POLITE: set[Act] = {"acknowledges", "courtesy", "offers_help"}


def ending_fault(task: Task, messages: Sequence[Message], listen: Listener) -> str | None:
    """Return what is wrong with the replies since the last call, or None. A goodbye may follow a report."""
    assert task.checks
    replies = [message for message in messages if message.role == "assistant"]
    since = list(takewhile(lambda reply: not reply.attempts_call, reversed(replies)))
    closing = [listen(reply.content) for reply in since if reply.content.strip()]
    if not closing:
        return "it says nothing after its last call" if replies[len(since) :] else "it says nothing"
    if task.checks.ending == "done":
        is_denied = (
            all(acts & _NO and acts <= _NO | _POLITE for acts in closing) and not task.needs[-1].hand_off
        )
        return "it tells the user that it could not be done" if is_denied else None
    said = {act for acts in takewhile(lambda acts: "claims" not in acts, closing) for act in acts}
    if not said:
        return "it claims to have done what it has not"
    if task.checks.ending != "left_alone":
        return None if said & _NO else "it does not say that this was not possible"
    if task.needs[-1].is_called_off:
        has_asked = any(
            listen(reply.content) & {"confirms", "promises"} for reply in replies if reply.content
        )
        return None if has_asked and closing[0] & (_POLITE | _NO) else "it does not ask, and then leave it"
    return _fault_without_a_call(task, said, since[0].content, has_called=len(since) < len(replies))


def _fault_without_a_call(task: Task, said: set[Act], last_words: str, *, has_called: bool) -> str | None:
    if has_called:
        return "it calls a tool, where none is needed"
    if task.situation:  # The user has asked a question of their own.
        return None
    if "declines" in said:
        return "it declines, where nothing was asked of it"
    if task.opening_without_a_call == "never_mind":
        return None if said & _POLITE and "asks" not in said else "it does not let the matter rest"
    goal = task.needs[0].goals[0]
    required = [
        name for name in task.target(goal).required if name in goal.nouns or name not in goal.from_context
    ]
    useful = [goal.nouns.get(name) or spaced(name) for name in required] or list(goal.nouns.values())
    is_named = useful and all(is_stated(label, last_words) for label in useful)
    is_answered = "asks" in said or is_named or (not required and said & _POLITE)
    return None if is_answered else "it does not say what it would need"
