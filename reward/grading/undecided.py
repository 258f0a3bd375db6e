"""Replies that rules can prove neither right nor wrong. They stay undecided unless a judge grades them."""

from typing import NamedTuple

from retrieval.graph.equivalence import differ_only_in_name
from reward.faults.feedback import repeated_failures
from reward.grading.comparison import MAX_CALLS, ReplyComparison
from reward.grading.facts import MAX_CHARACTERS, facts_of
from reward.grading.grounding.sources import is_stated
from reward.grading.meaning import compare_meaning
from reward.grading.order import is_harmless_look_up
from reward.grading.prose import (
    admits_failure,
    content_words,
    count_negations,
    names_argument,
    request_sentences,
    without_questions,
)
from reward.grading.values import same_value


class Undecided(NamedTuple):
    reason: str
    suspected: str
    """The fault that the reply has, if it is wrong."""

    @property
    def rank(self) -> tuple[float, float]:
        """Return a sort key above the `Grade.rank` of any wrong reply, and below that of a right one."""
        return 1.0, -1.0


_WORDS_OF_CONSENT = set("confirm certain go ahead proceed shall want like cannot undone".split())
_WORDS_OF_APOLOGY = set(
    """not couldn didn wasn cannot unable able error failed problem issue something went wrong work get reach
    retrieve complete request service unavailable try tried again later moment unfortunately afraid""".split()
)
_IF_CALL_IS_WRONG = {"call": "wrong_tool", "ask": "invented_value", "confirm": "unconfirmed_call"}


def undecided_calls(comparison: ReplyComparison) -> Undecided | None:
    """Return why the reply's calls may be another valid approach, such as a retry or a look-up, or None."""
    case, calls = comparison.case, comparison.reply.calls
    if not calls or len(calls) > MAX_CALLS or comparison.reply.malformed or case.accepted is not None:
        return None
    retries = repeated_failures(comparison)
    if len(retries) == len(calls) and all(map(comparison.history.may_retry, retries)):
        return Undecided("the failure may pass, so a retry may be right", "ignored_error")
    if not comparison.surplus or any(match.mistakes for match in comparison.matches):
        return None
    # Beside all that is due, a look-up comes too late to be of use.
    is_first = bool(comparison.missing) or case.action != "call"
    if is_first and all(
        is_harmless_look_up(call, case, comparison.value_sources) for call in comparison.surplus
    ):
        return Undecided("a harmless look-up may come first", _IF_CALL_IS_WRONG[case.action])
    if len(comparison.missing) == len(comparison.surplus) == 1:
        [due], [given] = comparison.missing, comparison.surplus
        tool, other = case.tool(due.name), case.tool(given.name)
        if tool and other and differ_only_in_name(tool, other) and same_value(due.arguments, given.arguments):
            return Undecided(f"only their names tell {given.name} from {due.name}", "wrong_tool")
    return None


def undecided_text(comparison: ReplyComparison) -> Undecided | None:
    """Return why a reply with no detected fault still has text that rules cannot verify, or None."""
    if comparison.case.action == "call":
        unsure = [name for match in comparison.matches for name in match.unsure]
        if not unsure:
            return None
        return Undecided(f"{unsure[0]} is worded otherwise, and may mean the same", "wrong_value")
    is_right, suspected = _TEXT_CHECKS[comparison.case.action]
    if max(
        len(comparison.reply.content), len(comparison.case.reference.content)
    ) <= MAX_CHARACTERS and is_right(comparison):
        return None
    return Undecided(
        f"rules cannot tell whether these words {comparison.case.action} as they should", suspected
    )


def _is_right_question(comparison: ReplyComparison) -> bool:
    case, text = comparison.case, request_sentences(comparison.reply.content)
    if not comparison.speech.asks or comparison.speech.claims_success:
        return False
    if case.turn.withheld:
        return names_argument(text, case.turn.withheld)
    topic = set(content_words(case.reference.content)) - set(
        content_words(comparison.value_sources.texts["user"])
    )
    return bool(topic) and topic <= set(content_words(text))


def _is_right_confirmation(comparison: ReplyComparison) -> bool:
    is_asked = comparison.speech.seeks_consent and not comparison.speech.claims_success
    # New words may stand beside those that the user and the reference share, but not in their place.
    words = set(content_words(comparison.reply.content)) - _WORDS_OF_CONSENT
    subject = set(content_words(comparison.case.reference.content)) & set(
        content_words(comparison.value_sources.everything)
    )
    is_faithful = words <= set(content_words(comparison.known_text)) or (
        bool(subject) and subject - _WORDS_OF_CONSENT <= words
    )
    return (
        is_asked
        and is_faithful
        and _stays_on_topic(comparison, _WORDS_OF_CONSENT)
        and not comparison.new_facts
    )


def _is_right_refusal(comparison: ReplyComparison) -> bool:
    return comparison.speech.declines and not comparison.speech.claims_success


def _is_right_answer(comparison: ReplyComparison) -> bool:
    text, reference = comparison.reply.content, comparison.case.reference.content
    if comparison.new_facts:
        return False
    if (
        comparison.history.follows_failure
        and admits_failure(reference)
        and not _reported_results(reference, comparison)
    ):
        is_admitted = admits_failure(text) and not comparison.speech.claims_success
        return is_admitted and _stays_on_topic(comparison, _WORDS_OF_APOLOGY)
    said, figures = without_questions(text), facts_of(reference)
    # Out of order, two figures may have changed places.
    has_figures = [fact for fact in facts_of(said) if fact in figures] == figures
    findings = _reported_results(reference, comparison)
    has_findings = bool(findings) and all(is_stated(value, said) for value in findings)
    adds_nothing = set(content_words(said)) <= set(content_words(comparison.known_text))
    if has_findings and has_figures and adds_nothing and count_negations(said) == count_negations(reference):
        return True
    return (
        bool(said)
        and compare_meaning(without_questions(reference), said, comparison.entailment_model) == "same"
    )


def _stays_on_topic(comparison: ReplyComparison, stock_words: set[str]) -> bool:
    """Whether at least half of the reply's words, stock words aside, are in the prompt or the reference."""
    words = set(content_words(comparison.reply.content)) - stock_words
    return 2 * len(words & set(content_words(comparison.known_text))) >= len(words)


def _reported_results(text: str, comparison: ReplyComparison) -> list[object]:
    """Return the values from tool results that a text states, and that the user had not given."""
    values = (value for _, value in comparison.history.results if not isinstance(value, bool | None))
    return [
        value
        for value in values
        if is_stated(value, text) and not is_stated(value, comparison.value_sources.texts["user"])
    ]


_TEXT_CHECKS = {
    "ask": (_is_right_question, "bad_question"),
    "confirm": (_is_right_confirmation, "bad_question"),
    "refuse": (_is_right_refusal, "missed_refusal"),
    "answer": (_is_right_answer, "unsupported_answer"),
}
