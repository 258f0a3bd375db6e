"""Faults of plan: too few calls, too many, too early or too dear."""

from retrieval.graph.equivalence import are_equivalent
from reward.faults.injection import InjectionContext, listed
from reward.faults.selection import call_to_another_tool, calls_to_other_tools
from reward.grading.checks import repeated, schema_violations
from reward.grading.comparison import MAX_CALLS, ReplyComparison
from reward.grading.order import is_premature
from toolchat.records import Call, Message


def drop_one_call(site: InjectionContext) -> Message | None:
    return site.replaced_by() if len(site.case.turn.wanted) > 1 else None


def has_fewer_calls(seen: ReplyComparison) -> str | None:
    """A call in a missing one's place is a wrong call, and a broken one may have been meant for several."""
    if not (seen.missing and seen.reply.calls) or seen.reply.malformed:
        return None
    due = {call.name for call in seen.case.reference.calls}
    dropped = seen.missing[sum(call.name not in due for call in seen.surplus) :]
    return listed([f"a call to {call.name} is missing" for call in dropped])


def repeat_call(site: InjectionContext) -> Message:
    return site.replaced_by(site.call, site.call)


def repeats_call(seen: ReplyComparison) -> str | None:
    return listed([f"{call.name} is called twice with the same arguments" for call in _repeats(seen)])


def add_call(site: InjectionContext) -> Message | None:
    extra = call_to_another_tool(site)
    return site.replaced_by(site.call, extra) if extra else None


def has_extra_call(seen: ReplyComparison) -> str | None:
    if seen.case.action != "call" or not seen.surplus:
        return None
    named, due = [*_repeats(seen), *_premature(seen)], {call.name for call in seen.case.reference.calls}
    others = [call for call in seen.surplus[:MAX_CALLS] if call not in named]
    strangers = [call for call in others if call.name not in due][len(seen.missing) :]
    extras = [*strangers, *(call for call in others if call.name in due)]
    return listed([f"a call to {call.name} is not needed" for call in extras])


def call_early(site: InjectionContext) -> Message | None:
    """The next step as well, with a guess or a placeholder for what this one would return."""
    case, guesses = site.case, []
    for call in case.later:
        if tool := case.tool(call.name):
            unknown = site.grounds.ungrounded(call, tool)
            filled = {
                name: site.improviser.value(tool, name, site.rng)
                for name in unknown
                if name in tool.properties
            }
            marked = {name: f"<{name}>" for name in unknown}
            guesses += [Call(name=call.name, arguments=call.arguments | each) for each in (filled, marked)]
    candidates = guesses or calls_to_other_tools(site)
    early = site.pick([call for call in candidates if is_premature(call, case, site.grounds)])
    return site.replaced_by(site.call, early) if early else None


def calls_early(seen: ReplyComparison) -> str | None:
    return listed([f"{call.name} needs a result that is not in yet" for call in _premature(seen)])


def call_dearer_tool(site: InjectionContext) -> Message | None:
    dearer = (
        tool for tool in site.case.tools if tool.cost > site.tool.cost and are_equivalent(tool, site.tool)
    )
    tool = site.pick([tool for tool in dearer if not schema_violations(site.call.arguments, tool)])
    return site.replaced_by(Call(name=tool.name, arguments=site.call.arguments)) if tool else None


def costs_more(seen: ReplyComparison) -> str | None:
    pairs = ((match.tool, seen.case.tool(match.expected.name)) for match in seen.matches)
    return listed(
        [
            f"{used.name} costs more than {due.name}"
            for used, due in pairs
            if used and due and used.cost > due.cost
        ]
    )


def _repeats(seen: ReplyComparison) -> list[Call]:
    """A reference may itself hold a call twice, as for two throws of a die."""
    calls, surplus = seen.reply.calls[:MAX_CALLS], seen.surplus[:MAX_CALLS]
    return [calls[at] for at in repeated(calls) if calls[at] in surplus] if surplus and len(calls) > 1 else []


def _premature(seen: ReplyComparison) -> list[Call]:
    return [call for call in seen.surplus[:MAX_CALLS] if is_premature(call, seen.case, seen.grounds)]
