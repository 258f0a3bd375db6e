"""Which action a reply takes, and which one a reference stands for."""

from collections.abc import Sequence

from reward.grading.comparison import ReplyComparison
from reward.grading.grounding.sources import non_assistant_text
from reward.grading.history import history_of
from reward.grading.prose import content_words, is_open_question, names_argument, speech_acts
from toolchat.records import Action, Case, Message, ObservedAction, Tool, Turn


def expected_action(case: Case) -> ObservedAction:
    """Return the action that is due, or `no_call` where an answer key accepts any reply without a call."""
    return "no_call" if case.accepted == () else case.action


def action_taken(comparison: ReplyComparison) -> ObservedAction:
    """Return the action that the reply takes. If its words take several, the due one counts."""
    if comparison.reply.attempts_call or comparison.case.accepted is not None:
        return "call" if comparison.reply.attempts_call else "no_call"
    if comparison.is_exact:
        return comparison.case.action
    possible = _possible_actions(comparison.reply.content, comparison.history.follows_failure)
    return comparison.case.action if comparison.case.action in possible else next(iter(possible), "silent")


def turn_for_reference(
    reference: Message, prompt: Sequence[Message], tools: Sequence[Tool], action: Action | None
) -> Turn:
    """Return the turn that a logged reference implies. `action` is the row's stated action, if any."""
    if reference.calls:
        return Turn(action="call", wanted=reference.calls)
    action = action or _likely_action(reference.content, prompt)
    if action != "ask":
        return Turn(action=action, wanted=())
    told = set(content_words(non_assistant_text(prompt)))
    asked = [name for tool in tools for name in tool.required if names_argument(reference.content, name)]
    # With two arguments named, a question about one of them is incomplete.
    new = [name for name in dict.fromkeys(asked) if not set(content_words(name)) <= told] or asked
    return Turn(action="ask", wanted=(), withheld=" ".join(dict.fromkeys(new)) or None)


def _likely_action(text: str, prompt: Sequence[Message]) -> Action:
    """Return the likeliest action of a text reply: ask, confirm, refuse or answer."""
    history, speech = history_of(prompt), speech_acts(text)
    is_offer = speech.asks and speech.states and not is_open_question(text) and "confirm" not in text.lower()
    if history.follows_results and (is_offer or speech.declines):
        return "answer"
    return next(iter(_possible_actions(text, history.follows_failure)), "answer")


def _possible_actions(text: str, follows_failure: bool) -> list[Action]:
    """Return the actions that a text reply could be taking, likeliest first."""
    speech = speech_acts(text)
    signs: dict[Action, bool] = {
        "refuse": speech.declines,
        "confirm": speech.seeks_consent,
        "ask": speech.asks,
        "answer": speech.states or (speech.declines and follows_failure),
    }
    return [action for action, is_shown in signs.items() if is_shown]
