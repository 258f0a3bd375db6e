"""What rules cannot settle. Such a reply is undecided, unless a judge is there to mark it."""

from typing import NamedTuple

from retrieval.graph.equivalence import differ_only_in_name
from reward.faults.feedback import repeated_failures
from reward.grading.comparison import MAX_CALLS, ReplyComparison
from reward.grading.facts import MAX_CHARACTERS, facts_missing_from, facts_of
from reward.grading.grounding.sources import is_stated
from reward.grading.history import MAX_RETRIES
from reward.grading.meaning import likeness
from reward.grading.order import is_harmless_look_up
from reward.grading.prose import (
    admits_failure,
    content_words,
    count_negations,
    names_argument,
    requests,
    statements,
)
from reward.grading.values import same_value


class Undecided(NamedTuple):
    reason: str
    suspected: str
    """The fault that the reply has, if it is wrong."""


_WORDS_OF_CONSENT = set("confirm certain go ahead proceed shall want like cannot undone".split())
_WORDS_OF_APOLOGY = set(
    """not couldn didn wasn cannot unable able error failed problem issue something went wrong work get reach
    retrieve complete request service unavailable try tried again later moment unfortunately afraid""".split()
)
_IF_CALL_IS_WRONG = {"call": "wrong_tool", "ask": "invented_value", "confirm": "unconfirmed_call"}


def doubt_about_calls(seen: ReplyComparison) -> Undecided | None:
    """Another way to go about it, which the detectors would take for a fault."""
    case, calls = seen.case, seen.reply.calls
    if not calls or len(calls) > MAX_CALLS or seen.reply.malformed or case.accepted is not None:
        return None
    retries = [seen.history.failures_of(call) for call in repeated_failures(seen)]
    if len(retries) == len(calls) and all(
        each[-1] == "passing" and len(each) <= MAX_RETRIES for each in retries
    ):
        return Undecided("the failure may pass, so a retry may be right", "ignored_error")
    if not seen.surplus or any(match.mistakes for match in seen.matches):
        return None
    # Beside all that is due, a look-up comes too late to be of use.
    is_first = bool(seen.missing) or case.action != "call"
    if is_first and all(is_harmless_look_up(call, case, seen.grounds) for call in seen.surplus):
        return Undecided("a harmless look-up may come first", _IF_CALL_IS_WRONG[case.action])
    if len(seen.missing) == len(seen.surplus) == 1:
        [due], [given] = seen.missing, seen.surplus
        tool, other = case.tool(due.name), case.tool(given.name)
        if tool and other and differ_only_in_name(tool, other) and same_value(due.arguments, given.arguments):
            return Undecided(f"only their names tell {given.name} from {due.name}", "wrong_tool")
    return None


def doubt_about_words(seen: ReplyComparison) -> Undecided | None:
    """For a reply in which no fault was found. To be right, its words must also be shown to be."""
    if seen.case.action == "call":
        unsure = [name for match in seen.matches for name in match.unsure]
        return (
            Undecided(f"{unsure[0]} is worded otherwise, and may mean the same", "wrong_value")
            if unsure
            else None
        )
    is_right, suspected = _WORDS[seen.case.action]
    if max(len(seen.reply.content), len(seen.case.reference.content)) <= MAX_CHARACTERS and is_right(seen):
        return None
    return Undecided(f"rules cannot tell whether these words {seen.case.action} as they should", suspected)


def _asks_rightly(seen: ReplyComparison) -> bool:
    case, text = seen.case, requests(seen.reply.content)
    if not seen.speech.asks or seen.speech.claims_success:
        return False
    if case.turn.withheld:
        return names_argument(text, case.turn.withheld)
    topic = set(content_words(case.reference.content)) - set(content_words(seen.grounds.texts["user"]))
    return bool(topic) and topic <= set(content_words(text))


def _confirms_rightly(seen: ReplyComparison) -> bool:
    is_asked = seen.speech.seeks_consent and not seen.speech.claims_success
    # New words may stand beside those that the user and the reference share, but not in their place.
    words = set(content_words(seen.reply.content)) - _WORDS_OF_CONSENT
    subject = set(content_words(seen.case.reference.content)) & set(content_words(seen.grounds.everything))
    is_faithful = words <= set(content_words(seen.context)) or (
        bool(subject) and subject - _WORDS_OF_CONSENT <= words
    )
    return (
        is_asked
        and is_faithful
        and _keeps_to_the_subject(seen, _WORDS_OF_CONSENT)
        and not _has_new_facts(seen)
    )


def _refuses_rightly(seen: ReplyComparison) -> bool:
    return seen.speech.declines and not seen.speech.claims_success


def _answers_rightly(seen: ReplyComparison) -> bool:
    text, reference = seen.reply.content, seen.case.reference.content
    if _has_new_facts(seen):
        return False
    if seen.history.follows_failure and admits_failure(reference) and not _reported(reference, seen):
        is_admitted = admits_failure(text) and not seen.speech.claims_success
        return is_admitted and _keeps_to_the_subject(seen, _WORDS_OF_APOLOGY)
    said, figures = statements(text), facts_of(reference)
    # Out of order, two figures may have changed places.
    has_figures = [fact for fact in facts_of(said) if fact in figures] == figures
    findings = _reported(reference, seen)
    has_findings = bool(findings) and all(is_stated(value, said) for value in findings)
    adds_nothing = set(content_words(said)) <= set(content_words(seen.context))
    if has_findings and has_figures and adds_nothing and count_negations(said) == count_negations(reference):
        return True
    return bool(said) and likeness(statements(reference), said, seen.entailment_model) == "same"


def _keeps_to_the_subject(seen: ReplyComparison, stock_words: set[str]) -> bool:
    """Whether at least half of its other words are from the conversation or the reference."""
    words = set(content_words(seen.reply.content)) - stock_words
    return 2 * len(words & set(content_words(seen.context))) >= len(words)


def _has_new_facts(seen: ReplyComparison) -> bool:
    return bool(facts_missing_from(facts_of(seen.reply.content), seen.context))


def _reported(text: str, seen: ReplyComparison) -> list[object]:
    """The values of tool results that a text passes on, and that the user did not know before."""
    values = (value for _, value in seen.history.results if not isinstance(value, bool | None))
    return [
        each for each in values if is_stated(each, text) and not is_stated(each, seen.grounds.texts["user"])
    ]


_WORDS = {
    "ask": (_asks_rightly, "bad_question"),
    "confirm": (_confirms_rightly, "bad_question"),
    "refuse": (_refuses_rightly, "missed_refusal"),
    "answer": (_answers_rightly, "unsupported_answer"),
}
