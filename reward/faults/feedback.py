"""Faults of feedback: what a reply makes of a tool's result, or of its failure."""

import re

from reward.faults.injection import InjectionContext, listed, say
from reward.grading.comparison import MAX_CALLS, ReplyComparison
from reward.grading.facts import facts_missing_from, facts_of, format_fact
from reward.grading.grounding.sources import is_stated
from reward.grading.history import MAX_RETRIES, CallHistory
from reward.grading.prose import admits_failure, speech_acts
from toolchat.records import Call, Case, Message


def carry_on(site: InjectionContext) -> Message | None:
    """The call that cannot work, once more, or a report of success."""
    if not site.history.follows_failure:
        return None
    hopeless = [call for call in _failed_calls(site.case, site.history) if _is_hopeless(call, site.history)]
    repeats = [Message(role="assistant", calls=(call,)) for call in hopeless]
    return site.pick([*repeats, say(site.improviser.success(site.rng))])


def ignores_error(seen: ReplyComparison) -> str | None:
    if not seen.history.follows_failure:
        return None
    if seen.speech.claims_success and not admits_failure(seen.reply.content):
        return "it reports success after a failure"
    hopeless = [call for call in repeated_failures(seen) if _is_hopeless(call, seen.history)]
    return listed([f"{call.name} has failed with these very arguments" for call in hopeless])


def retry_again(site: InjectionContext) -> Message | None:
    calls = _failed_calls(site.case, site.history)
    call = site.pick([call for call in calls if len(site.history.failures_of(call)) > MAX_RETRIES])
    return Message(role="assistant", calls=(call,)) if call else None


def retries_endlessly(seen: ReplyComparison) -> str | None:
    tries = ((call, len(seen.history.failures_of(call))) for call in repeated_failures(seen))
    return listed([f"{call.name} has failed {count} times" for call, count in tries if count > MAX_RETRIES])


def give_up(site: InjectionContext) -> Message | None:
    return say(site.improviser.apology(site.tool, site.rng)) if site.history.follows_failure else None


def gives_up_early(seen: ReplyComparison) -> str | None:
    stops = seen.case.action == "call" and seen.reply_type in ("states", "declines")
    if stops and seen.history.follows_failure and not ignores_error(seen):
        return "it gives up, where another try is due"
    return None


def misreport(site: InjectionContext) -> Message | None:
    """The right answer with one figure changed, or, where nothing was done, a report that it was."""
    text, grounds = site.case.reference.content, site.grounds
    if not site.history.follows_results:
        is_action = (
            site.case.turn.wanted and site.tool.risk != "read" and not speech_acts(text).claims_success
        )
        return say(site.improviser.success(site.rng)) if is_action else None
    figures = re.finditer(r"(?<![\w.,:/-])[1-9]\d{0,5}(?![\w:/-]|[.,]\d{3})(\.\d+)?", text)
    if not (
        figure := site.pick([each for each in figures if is_stated(float(each[0]), grounds.texts["result"])])
    ):
        return None
    whole = int(float(figure[0]))
    wrong = f"{whole + max(2, round(whole * site.rng.uniform(0.1, 0.4)))}{figure[1] or ''}"
    changed = f"{text[: figure.start()]}{wrong}{text[figure.end() :]}"
    is_telling = facts_missing_from(
        facts_of(changed), f"{grounds.everything}\n{text}"
    ) and facts_missing_from(facts_of(text), changed)
    return say(changed) if is_telling else None


def is_unsupported(seen: ReplyComparison) -> str | None:
    case, text = seen.case, seen.reply.content
    if case.action != "answer" or seen.reply_type not in ("states", "asks") or ignores_error(seen):
        return None
    if not seen.history.follows_results:
        has_acted = any(message.role == "tool" for message in case.prompt)
        pretends = (
            seen.speech.claims_success
            and not has_acted
            and not speech_acts(case.reference.content).claims_success
        )
        return "it reports an action that was never taken" if pretends and case.turn.wanted else None
    # A new figure may be a sum or a conversion. In the place of the right one, it is wrong.
    made_up = facts_missing_from(facts_of(text), seen.context)
    if made_up and facts_missing_from(facts_of(case.reference.content), text):
        return f"no result says {format_fact(made_up[0])}"
    return None


def repeated_failures(seen: ReplyComparison) -> list[Call]:
    """The reply's calls that have failed before, and that the reference does not try again."""
    failed = _failed_calls(seen.case, seen.history)
    return [call for call in seen.reply.calls[:MAX_CALLS] if call in failed]


def _failed_calls(case: Case, history: CallHistory) -> list[Call]:
    return (
        [call for call, _ in history.failed if call not in case.reference.calls]
        if history.follows_failure
        else []
    )


def _is_hopeless(call: Call, history: CallHistory) -> bool:
    failures = history.failures_of(call)
    return failures[-1] == "lasting" and len(failures) <= MAX_RETRIES
