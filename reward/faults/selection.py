"""Injectors and detectors for selection faults: the wrong tool, or one that does not exist."""

from collections.abc import Iterator

from retrieval.graph.equivalence import are_equivalent, differ_only_in_name
from reward.faults.injection import InjectionContext
from reward.grading.checks import schema_violations
from reward.grading.comparison import ReplyComparison
from reward.grading.order import is_harmless_look_up, is_premature
from toolchat.records import Call, Json, Message, Tool
from toolchat.schemas import is_valid, leaves
from toolchat.text.words import split_words

_NEAR_VERBS = {
    "get": ("fetch", "retrieve", "find"),
    "list": ("get", "get_all", "fetch"),
    "search": ("find", "query"),
    "create": ("add", "new", "make"),
    "update": ("edit", "modify", "set"),
    "delete": ("remove", "cancel"),
    "cancel": ("delete", "void"),
    "send": ("post", "create"),
}


def call_wrong_tool(context: InjectionContext) -> Message | None:
    call = call_to_another_tool(context)
    return context.replaced_by(call) if call else None


def calls_other_tool(comparison: ReplyComparison) -> Iterator[str]:
    """Yield an explanation for each call to a wrong tool in the place of a right one."""
    if not (comparison.missing and comparison.surplus):
        return
    case, sources = comparison.case, comparison.value_sources
    offered = [call for call in comparison.surplus if case.tool(call.name) or not case.tools]
    due = {call.name for call in case.reference.calls}
    wrong = (call for call in offered if call.name not in due and not is_premature(call, case, sources))
    for right, call in zip(comparison.missing, wrong, strict=False):
        yield f"{call.name} stands for {right.name}"


def misname_tool(context: InjectionContext) -> Message | None:
    """Return a call to a near miss of the tool's name: a synonym, the verb last, or a wrong plural."""
    verb, *rest = split_words(context.call.name) or ["call"]
    words = [verb, *rest]
    guesses = [[near, *rest] for near in _NEAR_VERBS.get(verb, ())] + [[*rest, verb]]
    guesses.append([*words[:-1], words[-1][:-1] if words[-1].endswith("s") else f"{words[-1]}s"])
    names = (identifier_in_style_of(context.call.name, guess) for guess in guesses)
    name = context.pick([name for name in names if name and not context.case.tool(name)])
    return context.replaced_by(Call(name=name, arguments=context.call.arguments)) if name else None


def identifier_in_style_of(example: str, words: list[str]) -> str:
    """Join words into an identifier in the example's style, such as snake_case or camelCase."""
    joint = next((mark for mark in "_-." if mark in example), "" if example != example.lower() else "_")
    if joint:
        return joint.join(word.title() if example[0].isupper() else word for word in words)
    name = "".join(word.title().replace("_", "") for word in words)
    return name if example[0].isupper() else name[:1].lower() + name[1:]


def calls_to_other_tools(context: InjectionContext) -> list[Call]:
    """Return one valid call to each offered tool that is neither wanted nor equivalent to a wanted one."""
    wanted = [tool for call in context.case.turn.wanted if (tool := context.case.tool(call.name))]
    others = (
        tool
        for tool in context.case.tools
        if not any(
            tool is wanted_tool or are_equivalent(tool, wanted_tool) or differ_only_in_name(tool, wanted_tool)
            for wanted_tool in wanted
        )
    )
    return [
        call for tool in others if (call := build_call_from_values(context, tool, context.call.arguments))
    ]


def call_to_another_tool(context: InjectionContext) -> Call | None:
    """Return a valid call to a wrong tool, or None. Mostly it has no invented value to give it away."""
    case, sources = context.case, context.value_sources
    # No model destroys something when it is asked only to read.
    only_reads = {tool.risk for call in case.turn.wanted if (tool := case.tool(call.name))} == {"read"}
    calls = [
        call
        for call in calls_to_other_tools(context)
        if not (is_harmless_look_up(call, case, sources) or is_premature(call, case, sources))
        and not context.history.failures_of(call)
        and not (only_reads and (tool := case.tool(call.name)) and tool.risk == "destructive")
    ]
    grounded = [call for call in calls if not sources.ungrounded(call, case.tool(call.name))]
    return context.pick(grounded if grounded and context.rng.random() < 0.8 else calls)


def build_call_from_values(context: InjectionContext, tool: Tool, given: Json) -> Call | None:
    """Return a valid call to this tool that reuses as many of the given values as it can, or None."""
    properties = tool.properties
    shared = {name: value for name, value in given.items() if name in properties}
    arguments = {name: value for name, value in shared.items() if is_valid(value, properties[name])}
    spare = {name: value for name, value in given.items() if name not in arguments}
    for name in (name for name in tool.required if name not in arguments):
        fitting = [key for key in spare if is_valid(spare[key], properties[name])]
        alike = [key for key in fitting if split_words(key)[-1:] == split_words(name)[-1:]]
        source = next(iter(alike or (fitting if context.rng.random() < 0.7 else [])), None)
        arguments[name] = spare.pop(source) if source else context.generator.value(tool, name, context.rng)
    is_complete = all(value is not None for _, value in leaves(arguments))
    is_usable = is_complete and not schema_violations(arguments, tool)
    return Call(name=tool.name, arguments=arguments) if is_usable else None
