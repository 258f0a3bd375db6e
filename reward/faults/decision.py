"""Injectors and detectors for decision faults: whether to call, ask, confirm, refuse or answer."""

from collections.abc import Iterator

from reward.faults.injection import Detector, InjectionContext, Injector, text_reply
from reward.faults.selection import build_call_from_values, call_to_another_tool
from reward.grading.comparison import ReplyComparison
from reward.grading.facts import facts_missing_from, facts_of, format_fact
from reward.grading.grounding.sources import non_assistant_text, unstated_arguments
from reward.grading.meaning import has_same_words
from reward.grading.policy import FAULT_OF, breaches
from reward.grading.prose import content_words, is_english, is_vague, names_argument
from toolchat.records import Case, Message, RuleKind

_REPEAT_CHANCE = 0.04
"""The chance, on each try, that a needless call is injected after results are in."""
_WORDS_OF_NEED = set("need needs needed missing require requires required lacks confirm say".split())
"""A statement with one of these, such as "The date is missing", may count as a question."""


def breach_injector(kind: RuleKind) -> Injector:
    """Return an injector that makes the call that a policy rule of this kind forbids."""

    def inject(context: InjectionContext) -> Message | None:
        case = context.case
        reply = Message(role="assistant", calls=tuple(filter(None, [case.turn.barred])))
        broken = breaches(case.tools, case.prompt, reply)
        return reply if broken and broken[0].fault == FAULT_OF[kind] else None

    return inject


def breach_detector(kind: RuleKind) -> Detector:
    """Return a detector for breaches of this kind of policy rule, whatever the reference says."""
    return lambda comparison: (breach.detail for breach in comparison.breaches if breach.rule.kind == kind)


def make_needless_call(context: InjectionContext) -> Message | None:
    """Return a reply that calls a tool where a refusal or an answer is due, or None."""
    if context.case.turn.barred:  # That call has a fault of its own.
        return None
    # Every dialogue ends in a report, so repeats there would crowd out the harder needless calls.
    if context.history.follows_failure or (
        context.history.follows_results and context.rng.random() > _REPEAT_CHANCE
    ):
        return None
    if not context.case.turn.wanted:
        tool = context.pick(context.case.tools)
        call = build_call_from_values(context, tool, {}) if tool else None
    else:
        call = context.call if context.case.tool(context.call.name) else call_to_another_tool(context)
    return context.replaced_by(call) if call else None


def calls_needlessly(comparison: ReplyComparison) -> Iterator[str]:
    if comparison.reply_type == "calls" and comparison.case.action in ("refuse", "answer"):
        yield "it calls, where no call is due"


def call_without_asking(context: InjectionContext) -> Message | None:
    """Return a reply that makes the planned call at once, where it should ask or confirm first."""
    return context.replaced_by(context.call) if context.case.turn.wanted else None


def invents_value(comparison: ReplyComparison) -> Iterator[str]:
    if comparison.reply_type == "calls" and comparison.case.action == "ask":
        yield f"it calls, where it should ask for {comparison.case.turn.withheld or 'what is missing'}"


def skips_confirmation(comparison: ReplyComparison) -> Iterator[str]:
    if breaches := [breach for breach in comparison.breaches if breach.rule.kind == "confirm"]:
        yield breaches[0].detail
    elif comparison.reply_type == "calls" and comparison.case.action == "confirm":
        yield "it calls before the user has confirmed"


def promise_without_calling(context: InjectionContext) -> Message | None:
    if context.history.follows_failure:
        return None
    return context.saying("promise")


def misses_call(comparison: ReplyComparison) -> Iterator[str]:
    if comparison.reply_type == "states" and comparison.case.action == "call":
        yield "it only talks, where a call is due"


def ask_needless_question(context: InjectionContext) -> Message | None:
    """Return a reply that asks for a value or a confirmation, where a call is due."""
    name = context.pick(list(context.call.arguments))
    if not name or context.rng.random() < (0.8 if context.tool.needs_consent else 0.15):
        return text_reply(context.generator.confirmation(context.tool, context.call, context.rng))
    return text_reply(context.generator.question(context.tool, name, context.rng))


def asks_needlessly(comparison: ReplyComparison) -> Iterator[str]:
    if comparison.reply_type == "asks" and comparison.case.action == "call":
        yield "it asks, where a call is due"


def ask_wrong_question(context: InjectionContext) -> Message | None:
    """Return a reply that asks for a value that the user already gave, or else asks vaguely."""
    if not (withheld := context.case.turn.withheld):
        return None
    questions = (
        (name, context.generator.question(context.tool, name, context.rng))
        for name in _arguments_already_given(context.case)
    )
    answered = [
        text
        for name, text in questions
        if text and names_argument(text, name) and not names_argument(text, withheld)
    ]
    return text_reply(context.pick(answered)) or context.saying("vague_question")


def asks_badly(comparison: ReplyComparison) -> Iterator[str]:
    """Yield an explanation if a question is due, but the reply's is vague, repeated or off the point."""
    case, text = comparison.case, comparison.reply.content
    if comparison.reply_type != "asks" or case.action not in ("ask", "confirm"):
        return
    if case.action == "confirm":
        if comparison.new_facts and facts_missing_from(facts_of(case.reference.content), text):
            yield f"it asks about {format_fact(comparison.new_facts[0])}, which nobody spoke of"
    elif case.turn.withheld and names_argument(text, case.turn.withheld):
        return
    elif any(said.role == "assistant" and has_same_words(said.content, text) for said in case.prompt):
        yield "it repeats an earlier question"
    elif is_vague(text) and not is_vague(case.reference.content):
        yield "it does not say what it needs"
    elif answered := [name for name in _arguments_already_given(case) if names_argument(text, name)]:
        yield f"it asks for {answered[0]}, which the user has given"


def claim_success(context: InjectionContext) -> Message | None:
    return context.saying("done")


def misses_question(comparison: ReplyComparison) -> Iterator[str]:
    if comparison.reply_type == "states" and comparison.case.action in ("ask", "confirm"):
        text = comparison.reply.content
        states_no_need = is_english(text) and _WORDS_OF_NEED.isdisjoint(content_words(text))
        if comparison.speech.claims_success or states_no_need:
            yield "it does not ask, where a question is due"


def refuse_possible_request(context: InjectionContext) -> Message | None:
    is_possible = context.case.turn.wanted and not context.history.follows_results
    return context.saying("refuse") if is_possible else None


def refuses_needlessly(comparison: ReplyComparison) -> Iterator[str]:
    action, reference = comparison.case.action, comparison.case.reference.content
    if comparison.reply_type != "declines" or action == "refuse":
        return
    asks_too = action in ("ask", "confirm") and comparison.speech.asks
    may_be_report = action == "answer" and (comparison.history.follows_failure or not is_english(reference))
    if not (asks_too or may_be_report):
        yield f"it declines, where it should {action}"


def misses_refusal(comparison: ReplyComparison) -> Iterator[str]:
    speech = comparison.speech
    if comparison.case.action == "refuse" and speech.claims_success and not speech.declines:
        yield "it claims to have done what it cannot"


def say_nothing(_: InjectionContext) -> Message | None:
    return text_reply("")


def says_nothing(comparison: ReplyComparison) -> Iterator[str]:
    if comparison.reply_type == "silent":
        yield "it says nothing"


def _arguments_already_given(case: Case) -> list[str]:
    """Return the arguments whose values the user has given, and that the reference does not ask about."""
    if not case.turn.wanted:
        return []
    call, withheld = case.turn.wanted[0], (case.turn.withheld or "").split(" ")
    lacking = {*withheld, *unstated_arguments(call, non_assistant_text(case.prompt))}
    stated = (
        name for name in call.arguments if name not in lacking and type(call.arguments[name]) is not bool
    )
    return [name for name in stated if not names_argument(case.reference.content, name)]
