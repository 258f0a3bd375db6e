"""Injectors and detectors for feedback faults: mishandling a tool's result or its failure."""

import re
from collections.abc import Iterator

from reward.faults.injection import InjectionContext, text_reply
from reward.grading.comparison import MAX_CALLS, ReplyComparison
from reward.grading.facts import facts_missing_from, facts_of, format_fact
from reward.grading.grounding.sources import is_stated
from reward.grading.history import MAX_RETRIES, CallHistory
from reward.grading.prose import admits_failure, speech_acts
from toolchat.records import Call, Case, Message


def ignore_failure(context: InjectionContext) -> Message | None:
    """Return a reply that repeats a call that cannot work, or reports success after a failure."""
    if not context.history.follows_failure:
        return None
    hopeless = filter(context.history.has_failed_permanently, _failed_calls(context.case, context.history))
    repeats = [Message(role="assistant", calls=(call,)) for call in hopeless]
    return context.pick([*repeats, context.saying("done")])


def ignores_error(comparison: ReplyComparison) -> Iterator[str]:
    """Yield an explanation if the reply claims success after a failure, or repeats a hopeless call."""
    if not comparison.history.follows_failure:
        return
    if comparison.speech.claims_success and not admits_failure(comparison.reply.content):
        yield "it reports success after a failure"
    for call in filter(comparison.history.has_failed_permanently, repeated_failures(comparison)):
        yield f"{call.name} has failed with these very arguments"


def retry_beyond_limit(context: InjectionContext) -> Message | None:
    calls = _failed_calls(context.case, context.history)
    call = context.pick([call for call in calls if len(context.history.failures_of(call)) > MAX_RETRIES])
    return Message(role="assistant", calls=(call,)) if call else None


def retries_endlessly(comparison: ReplyComparison) -> Iterator[str]:
    for call in repeated_failures(comparison):
        if (count := len(comparison.history.failures_of(call))) > MAX_RETRIES:
            yield f"{call.name} has failed {count} times"


def give_up(context: InjectionContext) -> Message | None:
    """Return an apology after a failed call, where another try is due."""
    if not context.history.follows_failure:
        return None
    return context.saying("apology")


def gives_up_early(comparison: ReplyComparison) -> Iterator[str]:
    stops = comparison.case.action == "call" and comparison.reply_type in ("states", "declines")
    if stops and comparison.history.follows_failure and not any(ignores_error(comparison)):
        yield "it gives up, where another try is due"


def misreport_result(context: InjectionContext) -> Message | None:
    """Return the right answer with one figure changed, or a claim of an action that was never taken."""
    text, sources = context.case.reference.content, context.value_sources
    if not context.history.follows_results:
        if context.case.turn.wanted and context.tool.risk != "read" and not speech_acts(text).claims_success:
            return context.saying("done")
        return None
    figures = re.finditer(r"(?<![\w.,:/-])[1-9]\d{0,5}(?![\w:/-]|[.,]\d{3})(\.\d+)?", text)
    reported = [figure for figure in figures if is_stated(float(figure[0]), sources.texts["result"])]
    if not (figure := context.pick(reported)):
        return None
    whole = int(float(figure[0]))
    wrong = f"{whole + max(2, round(whole * context.rng.uniform(0.1, 0.4)))}{figure[1] or ''}"
    changed = f"{text[: figure.start()]}{wrong}{text[figure.end() :]}"
    made_up = facts_missing_from(facts_of(changed), f"{sources.everything}\n{text}")
    return text_reply(changed) if made_up and facts_missing_from(facts_of(text), changed) else None


def makes_unsupported_claim(comparison: ReplyComparison) -> Iterator[str]:
    """Yield an explanation if the reply reports a figure or an action that no tool result supports."""
    case, text = comparison.case, comparison.reply.content
    is_answer = case.action == "answer" and comparison.reply_type in ("states", "asks")
    if not is_answer or any(ignores_error(comparison)):
        return
    if comparison.history.follows_results:
        # A new figure may be a sum or a conversion. In the place of the right one, it is wrong.
        if comparison.new_facts and facts_missing_from(facts_of(case.reference.content), text):
            yield f"no result says {format_fact(comparison.new_facts[0])}"
    elif case.turn.wanted and comparison.speech.claims_success:
        wanted = {call.name for call in case.turn.wanted}  # A look-up is not the action.
        has_acted = any(call.name in wanted for message in case.prompt for call in message.calls)
        if not has_acted and not speech_acts(case.reference.content).claims_success:
            yield "it reports an action that was never taken"


def repeated_failures(comparison: ReplyComparison) -> list[Call]:
    """Return the reply's calls that have failed before, and that the reference does not retry."""
    failed = _failed_calls(comparison.case, comparison.history)
    return [call for call in comparison.reply.calls[:MAX_CALLS] if call in failed]


def _failed_calls(case: Case, history: CallHistory) -> list[Call]:
    """Return the calls that have just failed, except those that the reference retries."""
    failed = history.failed if history.follows_failure else []
    return [call for call, _ in failed if call not in case.reference.calls]
