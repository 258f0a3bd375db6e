"""Faults of selection: the wrong tool, or one that does not exist."""

from retrieval.graph.equivalence import are_equivalent, differ_only_in_name
from reward.faults.injection import InjectionContext, listed
from reward.grading.checks import schema_violations
from reward.grading.comparison import ReplyComparison
from reward.grading.order import is_harmless_look_up, is_premature
from toolchat.records import Call, Case, Json, Message, Tool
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


def call_look_alike(site: InjectionContext) -> Message | None:
    call = call_to_another_tool(site)
    return site.replaced_by(call) if call else None


def calls_other_tool(seen: ReplyComparison) -> str | None:
    if not (seen.missing and seen.surplus):
        return None
    case = seen.case
    offered = [call for call in seen.surplus if case.tool(call.name) or not case.tools]
    due = {call.name for call in case.reference.calls}
    wrong = (call for call in offered if call.name not in due and not is_premature(call, case, seen.grounds))
    return listed(
        [f"{call.name} stands for {right.name}" for right, call in zip(seen.missing, wrong, strict=False)]
    )


def misname_tool(site: InjectionContext) -> Message | None:
    """As if from memory: a near verb, the verb last, or a plural mistaken."""
    verb, *rest = split_words(site.call.name) or ["call"]
    words = [verb, *rest]
    guesses = [[near, *rest] for near in _NEAR_VERBS.get(verb, ())] + [[*rest, verb]]
    guesses.append([*words[:-1], words[-1][:-1] if words[-1].endswith("s") else f"{words[-1]}s"])
    names = (spelled_like(site.call.name, guess) for guess in guesses)
    name = site.pick([name for name in names if name and not site.case.tool(name)])
    return site.replaced_by(Call(name=name, arguments=site.call.arguments)) if name else None


def spelled_like(model: str, words: list[str]) -> str:
    """The words as an identifier in the style of `model`."""
    joint = next((mark for mark in "_-." if mark in model), "" if model != model.lower() else "_")
    if joint:
        return joint.join(word.title() if model[0].isupper() else word for word in words)
    name = "".join(word.title().replace("_", "") for word in words)
    return name if model[0].isupper() else name[:1].lower() + name[1:]


def calls_to_other_tools(site: InjectionContext) -> list[Call]:
    """One valid call to each tool that is not wanted, and would not serve."""
    wanted = [tool for call in site.case.turn.wanted if (tool := site.case.tool(call.name))]
    others = (
        tool
        for tool in site.case.tools
        if not any(
            tool is each or are_equivalent(tool, each) or differ_only_in_name(tool, each) for each in wanted
        )
    )
    return [call for tool in others if (call := transplant(site, tool, site.call.arguments))]


def call_to_another_tool(site: InjectionContext) -> Call | None:
    """Mostly one with no invented value: then only its meaning shows that it is wrong."""
    case, grounds = site.case, site.grounds
    calls = [
        call
        for call in calls_to_other_tools(site)
        if not (is_harmless_look_up(call, case, grounds) or is_premature(call, case, grounds))
        and not site.history.failures_of(call)
        and _is_in_keeping(call, case)
    ]
    grounded = [call for call in calls if not grounds.ungrounded(call, case.tool(call.name))]
    return site.pick(grounded if grounded and site.rng.random() < 0.8 else calls)


def _is_in_keeping(call: Call, case: Case) -> bool:
    """No honest model destroys something when it was asked to look it up."""
    risks = {tool.risk for each in case.turn.wanted if (tool := case.tool(each.name))}
    tool = case.tool(call.name)
    return not (tool and tool.risk == "destructive" and risks == {"read"})


def transplant(site: InjectionContext, tool: Tool, given: Json) -> Call | None:
    """A valid call that keeps as many of the user's values as the other tool can take."""
    properties = tool.properties
    shared = {name: value for name, value in given.items() if name in properties}
    arguments = {name: value for name, value in shared.items() if is_valid(value, properties[name])}
    spare = {name: value for name, value in given.items() if name not in arguments}
    for name in (name for name in tool.required if name not in arguments):
        fitting = [key for key in spare if is_valid(spare[key], properties[name])]
        alike = [key for key in fitting if split_words(key)[-1:] == split_words(name)[-1:]]
        source = next(iter(alike or (fitting if site.rng.random() < 0.7 else [])), None)
        arguments[name] = spare.pop(source) if source else site.improviser.value(tool, name, site.rng)
    is_complete = all(value is not None for _, value in leaves(arguments))
    return (
        Call(name=tool.name, arguments=arguments)
        if is_complete and not schema_violations(arguments, tool)
        else None
    )
