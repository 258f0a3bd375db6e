"""Features of a reply's calls: whether they are valid, suit the request, and cover all of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from reward.features.arguments import argument_features
from reward.features.context import Context, share_in, topic
from reward.features.table import Feature
from reward.features.values import is_given
from reward.grading.checks import repeated, violations
from reward.grading.comparison import MAX_CALLS
from reward.grading.consent.decision import consent_to
from reward.grading.facts import facts_missing_from, facts_of, format_fact
from reward.grading.grounding.dates import days_in
from reward.grading.grounding.sources import MAX_VALUES, is_stated
from reward.grading.grounding.text import contains, normalize_text
from reward.grading.policy import matching_arguments
from reward.grading.prose import count_negations, speech_acts
from reward.grading.values import is_default
from toolchat.records import Call, Message, Tool
from toolchat.schemas import is_id_field, leaves, typed_leaves

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_QUOTED = re.compile(r"""(?<!\w)['"]([^'"\n]{2,200})['"](?!\w)""")
_CLEAR_MATCH = 1.5
_STRENGTH = 3
"""The amount of a feature that says why a call does not match the request, and must outweigh that."""


def call_features(context: Context, reply: Message) -> Iterator[Feature]:
    calls = reply.calls[:MAX_CALLS]
    yield Feature("calls")
    yield Feature("further_calls", max(len(reply.calls) - 1, 0))
    yield Feature("calls_after_results", context.history.follows_results)
    yield from schema_features(context, reply)
    for at, call in enumerate(calls):
        yield from (feature._replace(call=at) for feature in _single_call_features(context, call, calls))
    if calls:
        earlier = [call for message in context.episode for call in message.calls]
        yield from _coverage_features(context, [*earlier, *calls])


def schema_features(context: Context, reply: Message) -> Iterator[Feature]:
    """Yield features for malformed calls, duplicates and schema violations. The prompt plays no part."""
    yield from (Feature("malformed", detail=broken.reason) for broken in reply.malformed)
    yield from (Feature("duplicate_call", call=at) for at in repeated(reply.calls))
    for at, call in enumerate(reply.calls[:MAX_CALLS] if context.tools else ()):
        schemas = tool.properties if (tool := context.tool(call.name)) else {}
        for violation in violations(call, context.tools):
            # Many specs give a default that their own schema refuses.
            is_excused = violation.kind == "invalid_value" and is_default(
                call.arguments.get(violation.argument), schemas.get(violation.argument)
            )
            yield Feature(violation.kind, not is_excused, at, violation.argument or None, violation.detail)


def _single_call_features(context: Context, call: Call, calls: Sequence[Call]) -> Iterator[Feature]:
    """Yield one call's features: its arguments, repeats, consent, and how well its tool fits."""
    # With no tools listed, nothing is known about the one that is called.
    tool = context.tool(call.name) or Tool(name=call.name, parameters={})
    yield from argument_features(context, call, tool, calls)
    if context.history.failures_of(call):
        yield Feature("retry" if context.history.may_retry(call) else "futile_retry")
    elif any(call in message.calls for message in context.prompt):
        yield Feature("already_done")
    if tool.risk == "destructive" and not consent_to(call, context.tools, context.prompt).is_given:
        yield Feature("unconfirmed")
    given = _given_values(context, call, tool)
    if tool.required and not given:
        yield Feature("groundless_call")
    if tool.required and not {*tool.required} - _given_arguments(context, call, tool):
        yield Feature("grounded_call", 1 / len(calls))
        yield Feature("looks_up_first", _STRENGTH * _prepares_a_write(context, call, tool) / len(calls))
    yield Feature("carries_out_offer", _STRENGTH * _was_offered(context, call) / len(calls))
    others = [other for other in calls if other is not call and other.name == call.name]
    if others and any(given <= _given_values(context, other, tool) for other in others[:10]):
        yield Feature("idle_call", 0.5)
    if context.is_in_latin_script and context.tool(call.name):
        fit = context.fit(tool)
        yield Feature("fitting_tool", fit / len(calls))
        yield Feature("unfitting_tool", max(0, 1 - 2.5 * fit) / len(calls))
        yield Feature("outranked_tool", _gap_to_best_tool(context, tool))


def _given_values(context: Context, call: Call, tool: Tool) -> set[str]:
    """Return the call's values that the conversation supports, each as `name=value`."""
    scalars = islice(typed_leaves(call.arguments, "", tool.parameters), MAX_VALUES)
    told = topic(context.request)
    return {
        f"{name}={value}"
        for name, value, schema in scalars
        if is_given(context, value, name, schema) or told & topic(name if type(value) is bool else str(value))
    }


def _given_arguments(context: Context, call: Call, tool: Tool) -> set[str]:
    """Return the names of the arguments whose every value the conversation gives."""

    def is_whole(argument: str) -> bool:
        scalars = typed_leaves(call.arguments[argument], argument, tool.properties.get(argument, {}))
        return all(
            isinstance(value, bool) or is_given(context, value, name, schema)
            for name, value, schema in islice(scalars, MAX_VALUES)
        )

    return set(filter(is_whole, call.arguments))


def _prepares_a_write(context: Context, call: Call, tool: Tool) -> bool:
    """Whether a call is the first to read the record that the user wants changed."""
    if tool.risk != "read" or any(message.calls for message in context.episode):
        return False
    writes = (other for other in context.tools if other.risk != "read")
    return any(
        context.fit(write) > context.fit(tool)
        and any(map(is_id_field, matching_arguments(tool.name, call.arguments, write.required).values()))
        for write in writes
    )


def _was_offered(context: Context, call: Call) -> bool:
    """Whether the user has just answered a question that has most of a new call's values, without a no."""
    if [message.role for message in context.prompt[-2:]] != ["assistant", "user"]:
        return False
    offer, answer = (message.content for message in context.prompt[-2:])
    values = [value for _, value in islice(leaves(call.arguments), MAX_VALUES) if not isinstance(value, bool)]
    is_named = 2 * sum(is_stated(value, offer) for value in values) > len(values)
    is_new = not any(call in message.calls for message in context.prompt)
    return is_named and is_new and speech_acts(offer).asks and not count_negations(answer)


def _gap_to_best_tool(context: Context, tool: Tool) -> float:
    """Return, from 0 to 1, how far this tool trails the best one on the part of the request it suits most."""
    shares = [
        context.match(tool, need) / best
        for need in (*context.needs, topic(context.request))
        if (best := max(context.match(offered, need) for offered in context.tools)) >= 0.5
    ]
    return 1 - max(shares, default=1)


def _coverage_features(context: Context, calls: Sequence[Call]) -> Iterator[Feature]:
    """Yield features for the parts of the request that no call uses or serves."""
    request, called = context.request, {call.name for call in calls}
    values = [value for call in calls for _, value in islice(leaves(call.arguments), MAX_VALUES)]
    written = "\n".join(map(str, values))
    documented = frozenset(term for name in called for term in context.vocabulary.get(name, ()))
    numbers = [value for value in values if type(value) in (int, float)]
    for fact in dict.fromkeys(map(format_fact, facts_missing_from(facts_of(request), written))):
        # A value may be converted on its way, as 5% is to 0.05.
        if fact not in written and not any(is_stated(round(number * 100, 6), fact) for number in numbers):
            yield Feature("unused_literal", detail=fact)
    for phrase in dict.fromkeys(_QUOTED.findall(normalize_text(request))):
        if not (contains(written, phrase) or topic(phrase) <= topic(written) | topic(" ".join(called))):
            yield Feature("unused_literal", detail=phrase)
    for name in dict.fromkeys(_NAME.findall(request)):
        if (
            topic(name)
            and not topic(name) & topic(written)
            and not (days_in(f"{name} 1") or topic(name) <= documented)
        ):
            yield Feature("unused_name", detail=name)
    if not (context.is_in_latin_script and context.tools):
        return
    yield Feature("unexplained", 1 - share_in(topic(request), documented | topic(written)))
    for need in context.needs:
        best = max(context.tools, key=lambda tool: (context.match(tool, need), tool.name in called))
        if best.name not in called:
            served = max(
                (context.match(offered, need) for offered in context.tools if offered.name in called),
                default=0,
            )
            yield Feature(
                "unmet_need", min(1, (context.match(best, need) - served) / _CLEAR_MATCH), detail=best.name
            )
