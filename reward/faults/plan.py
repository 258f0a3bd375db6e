"""Injectors and detectors for plan faults: calls that are too few, too many, too early or too costly."""

from collections.abc import Iterator

from retrieval.graph.equivalence import are_equivalent
from reward.faults.injection import InjectionContext
from reward.faults.selection import call_to_another_tool, calls_to_other_tools
from reward.grading.checks import repeated, schema_violations
from reward.grading.comparison import MAX_CALLS, ReplyComparison
from reward.grading.order import is_premature
from toolchat.records import Call, Message


def drop_one_call(context: InjectionContext) -> Message | None:
    return context.replaced_by() if len(context.case.turn.wanted) > 1 else None


def has_fewer_calls(comparison: ReplyComparison) -> Iterator[str]:
    """Yield an explanation for each call that the reply drops. One that it replaces is a wrong tool."""
    # A malformed call may have been meant for several.
    if comparison.missing and comparison.reply.calls and not comparison.reply.malformed:
        due = {call.name for call in comparison.case.reference.calls}
        replaced = sum(call.name not in due for call in comparison.surplus)
        yield from (f"a call to {call.name} is missing" for call in comparison.missing[replaced:])


def repeat_call(context: InjectionContext) -> Message:
    return context.replaced_by(context.call, context.call)


def repeats_call(comparison: ReplyComparison) -> Iterator[str]:
    return (f"{call.name} is called twice with the same arguments" for call in _duplicate_calls(comparison))


def add_extra_call(context: InjectionContext) -> Message | None:
    extra = call_to_another_tool(context)
    return context.replaced_by(context.call, extra) if extra else None


def has_extra_call(comparison: ReplyComparison) -> Iterator[str]:
    if comparison.case.action != "call" or not comparison.surplus:
        return
    due = {call.name for call in comparison.case.reference.calls}
    explained = [*_duplicate_calls(comparison), *_premature_calls(comparison)]
    others = [call for call in comparison.surplus[:MAX_CALLS] if call not in explained]
    to_other_tools = [call for call in others if call.name not in due][len(comparison.missing) :]
    for call in (*to_other_tools, *(call for call in others if call.name in due)):
        yield f"a call to {call.name} is not needed"


def call_early(context: InjectionContext) -> Message | None:
    """Add a later step's call, with a guess or a placeholder for a result that is not in yet."""
    case, guesses = context.case, []
    for call in case.later:
        if tool := case.tool(call.name):
            unknown = context.value_sources.ungrounded(call, tool)
            filled = {
                name: context.generator.value(tool, name, context.rng)
                for name in unknown
                if name in tool.properties
            }
            marked = {name: f"<{name}>" for name in unknown}
            guesses += [Call(name=call.name, arguments=call.arguments | guess) for guess in (filled, marked)]
    candidates = guesses or calls_to_other_tools(context)
    early = context.pick([call for call in candidates if is_premature(call, case, context.value_sources)])
    return context.replaced_by(context.call, early) if early else None


def calls_early(comparison: ReplyComparison) -> Iterator[str]:
    return (f"{call.name} needs a result that is not in yet" for call in _premature_calls(comparison))


def call_costlier_tool(context: InjectionContext) -> Message | None:
    wanted, arguments = context.tool, context.call.arguments
    costlier = (
        tool for tool in context.case.tools if tool.cost > wanted.cost and are_equivalent(tool, wanted)
    )
    tool = context.pick([tool for tool in costlier if not schema_violations(arguments, tool)])
    return context.replaced_by(Call(name=tool.name, arguments=arguments)) if tool else None


def costs_more(comparison: ReplyComparison) -> Iterator[str]:
    for match in comparison.matches:
        used, due = match.tool, comparison.case.tool(match.expected.name)
        if used and due and used.cost > due.cost:
            yield f"{used.name} costs more than {due.name}"


def _duplicate_calls(comparison: ReplyComparison) -> list[Call]:
    """Return the reply's repeated calls, except repeats that the reference has too."""
    calls, surplus = comparison.reply.calls[:MAX_CALLS], comparison.surplus[:MAX_CALLS]
    return [calls[at] for at in repeated(calls) if calls[at] in surplus] if surplus and len(calls) > 1 else []


def _premature_calls(comparison: ReplyComparison) -> list[Call]:
    case, surplus = comparison.case, comparison.surplus[:MAX_CALLS]
    return [call for call in surplus if is_premature(call, case, comparison.value_sources)]
