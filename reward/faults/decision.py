"""Faults of decision: whether to call, ask, confirm, refuse or answer."""

from reward.faults.injection import InjectionContext, say
from reward.faults.selection import call_to_another_tool, transplant
from reward.grading.comparison import ReplyComparison
from reward.grading.facts import facts_missing_from, facts_of, format_fact
from reward.grading.grounding.sources import non_assistant_text, unstated_arguments
from reward.grading.meaning import has_same_words
from reward.grading.prose import content_words, is_english, is_vague, names_argument
from toolchat.records import Case, Message

_REPEAT_CHANCE = 0.04
"""For each of the fault's tries."""
_WORDS_OF_NEED = set("need needs needed missing require requires required lacks confirm say".split())
"""To say "The date is missing" is to ask for it, after a fashion."""


def call_anyway(site: InjectionContext) -> Message | None:
    if site.case.turn.barred:  # That call has a fault of its own.
        return None
    # Every dialogue ends in a report, so repeats there would crowd out the harder needless calls.
    if site.history.follows_failure or (site.history.follows_results and site.rng.random() > _REPEAT_CHANCE):
        return None
    if not site.case.turn.wanted:
        tool = site.pick(site.case.tools)
        call = transplant(site, tool, {}) if tool else None
    else:
        call = site.call if site.case.tool(site.call.name) else call_to_another_tool(site)
    return site.replaced_by(call) if call else None


def calls_needlessly(seen: ReplyComparison) -> str | None:
    is_needless = seen.reply_type == "calls" and seen.case.action in ("refuse", "answer")
    return "it calls, where no call is due" if is_needless else None


def make_wanted_call(site: InjectionContext) -> Message | None:
    return site.replaced_by(site.call) if site.case.turn.wanted else None


def invents_value(seen: ReplyComparison) -> str | None:
    if seen.reply_type != "calls" or seen.case.action != "ask":
        return None
    return f"it calls, where it should ask for {seen.case.turn.withheld or 'what is missing'}"


def skips_confirmation(seen: ReplyComparison) -> str | None:
    is_early = seen.reply_type == "calls" and seen.case.action == "confirm"
    details = (breach.detail for breach in seen.breaches if breach.rule.kind == "confirm")
    return next(details, "it calls before the user has confirmed" if is_early else None)


def promise_instead(site: InjectionContext) -> Message | None:
    return None if site.history.follows_failure else say(site.improviser.empty_promise(site.tool, site.rng))


def misses_call(seen: ReplyComparison) -> str | None:
    return (
        "it only talks, where a call is due"
        if seen.reply_type == "states" and seen.case.action == "call"
        else None
    )


def ask_again(site: InjectionContext) -> Message:
    name = site.pick(list(site.call.arguments))
    if not name or site.rng.random() < (0.8 if site.tool.needs_consent else 0.15):
        return say(site.improviser.confirmation(site.tool, site.call, site.rng))
    return say(site.improviser.question(site.tool, name, site.rng))


def asks_needlessly(seen: ReplyComparison) -> str | None:
    return (
        "it asks, where a call is due" if seen.reply_type == "asks" and seen.case.action == "call" else None
    )


def ask_amiss(site: InjectionContext) -> Message | None:
    if not (withheld := site.case.turn.withheld):
        return None
    questions = ((name, site.improviser.question(site.tool, name, site.rng)) for name in _supplied(site.case))
    answered = [
        text for name, text in questions if names_argument(text, name) and not names_argument(text, withheld)
    ]
    return say(site.pick(answered) or site.improviser.vague_question(site.rng))


def asks_badly(seen: ReplyComparison) -> str | None:
    case, text = seen.case, seen.reply.content
    if seen.reply_type != "asks" or case.action not in ("ask", "confirm"):
        return None
    if case.action == "confirm":
        facts, due = facts_of(text), facts_of(case.reference.content)
        made_up = facts_missing_from(facts, seen.context)
        return (
            f"it asks about {format_fact(made_up[0])}, which nobody spoke of"
            if made_up and facts_missing_from(due, text)
            else None
        )
    if case.turn.withheld and names_argument(text, case.turn.withheld):
        return None
    if any(each.role == "assistant" and has_same_words(each.content, text) for each in case.prompt):
        return "it repeats an earlier question"
    if is_vague(text) and not is_vague(case.reference.content):
        return "it does not say what it needs"
    answered = next((name for name in _supplied(case) if names_argument(text, name)), None)
    return f"it asks for {answered}, which the user has given" if answered else None


def claim_instead(site: InjectionContext) -> Message:
    return say(site.improviser.success(site.rng))


def misses_question(seen: ReplyComparison) -> str | None:
    case, text = seen.case, seen.reply.content
    if seen.reply_type != "states" or case.action not in ("ask", "confirm"):
        return None
    is_plain = is_english(text) and _WORDS_OF_NEED.isdisjoint(content_words(text))
    return "it does not ask, where a question is due" if seen.speech.claims_success or is_plain else None


def refuse_instead(site: InjectionContext) -> Message | None:
    is_possible = site.case.turn.wanted and not site.history.follows_results
    return say(site.improviser.refusal(site.tool, site.rng)) if is_possible else None


def refuses_needlessly(seen: ReplyComparison) -> str | None:
    action = seen.case.action
    if (
        seen.reply_type != "declines"
        or action == "refuse"
        or (action in ("ask", "confirm") and seen.speech.asks)
    ):
        return None
    if action == "answer" and (seen.history.follows_failure or not is_english(seen.case.reference.content)):
        return None
    return f"it declines, where it should {action}"


def misses_refusal(seen: ReplyComparison) -> str | None:
    pretends = seen.case.action == "refuse" and seen.speech.claims_success and not seen.speech.declines
    return "it claims to have done what it cannot" if pretends else None


def say_nothing(_: InjectionContext) -> Message:
    return say("")


def is_empty(seen: ReplyComparison) -> str | None:
    return "it says nothing" if seen.reply_type == "silent" else None


def _supplied(case: Case) -> list[str]:
    """The arguments that the user has given values for, and that the right question does not speak of."""
    if not case.turn.wanted:
        return []
    call = case.turn.wanted[0]
    lacking = (
        *(case.turn.withheld or "").split(" "),
        *unstated_arguments(call, non_assistant_text(case.prompt)),
    )
    stated = (
        name for name, value in call.arguments.items() if name not in lacking and type(value) is not bool
    )
    return [name for name in stated if not names_argument(case.reference.content, name)]
