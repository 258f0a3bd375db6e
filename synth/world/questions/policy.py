"""Turn one sentence of a system prompt into a rule. The model only chooses, and the program writes the CEL."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from retrieval.catalogue.policy import RuleSettings
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.units import CENT, argument_unit
from synth.prompts import few_shot_prompt
from synth.world.questions.answers import YES_OR_NO, Interview, Subject, choice_request, chosen, object_schema
from synth.world.spec import PolicySentence, WorldSpec
from synth.world.validation import readable_entities
from toolchat.models.chat import Request, json_in
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid, listed_options, type_of
from toolchat.text.words import gist, spaced, split_words

_MAX_TOOLS, _MAX_QUANTITIES = 8, 14
_NONE = "none"
_KINDS = {
    "ask the user first": "confirm",
    "look something up first": "before",
    "never allowed": "never",
    "only in some cases": "condition",
    "something else": None,
}
_READER = "You read the rules that a company gives its support agent. Reply with JSON only."
_JUDGE = "You apply one company rule to one case. Answer Yes or No."
_ABOUT_LOANS = "Actions:\n- renew_loan: Renew a loan.\n- waive_fine: Waive a fine.\n- close_card: Close a library card.\n"
_TOPIC_EXAMPLES = tuple(
    (f"{_ABOUT_LOANS}Sentence: {sentence}", json.dumps({"action": action, "rule": kind}))
    for sentence, action, kind in (
        ("You work at the city library.", _NONE, "something else"),
        ("Fines above 20 euros cannot be waived.", "waive_fine", "only in some cases"),
        ("Check with the reader before closing a card.", "close_card", "ask the user first"),
        ("Never waive a fine.", "waive_fine", "never allowed"),
        ("Keep your answers friendly.", _NONE, "something else"),
    )
)
_CONDITION_EXAMPLES = (
    (
        "Rule: Fines above 20 euros cannot be waived.\nAction: Waive a fine.\nQuantities: fine's age; amount in the request\nWhen is the action forbidden?",
        json.dumps({"quantity": "amount in the request", "is": "more than", "value": "20"}),
    ),
    (
        "Rule: Only loans that are current can be renewed.\nAction: Renew a loan.\nQuantities: loan's status; weeks in the request\nWhen is the action forbidden?",
        json.dumps({"quantity": "loan's status", "is": "anything but", "value": "current"}),
    ),
)
_CASE_EXAMPLES = (
    (
        "Rule: No renewal after 3 reminders.\nCase: the loan's reminders is 1.\nDoes the rule allow this: Renew a loan.",
        "Yes",
    ),
    (
        "Rule: No renewal after 3 reminders.\nCase: the loan's reminders is 7.\nDoes the rule allow this: Renew a loan.",
        "No",
    ),
)
_CONTROLS = (
    (
        "Rule: Parcels over 30 kg are not accepted.\nCase: the parcel's weight is 55.\nDoes the rule allow this: Accept a parcel.",
        "No",
    ),
    (
        "Rule: Parcels over 30 kg are not accepted.\nCase: the parcel's weight is 4.\nDoes the rule allow this: Accept a parcel.",
        "Yes",
    ),
    (
        "Rule: Only drafts may be edited.\nCase: the post's status is published.\nDoes the rule allow this: Edit a post.",
        "No",
    ),
    (
        "Rule: Only drafts may be edited.\nCase: the post's status is draft.\nDoes the rule allow this: Edit a post.",
        "Yes",
    ),
)
"""A model that gets one of these wrong is not trusted with the policy."""
_COMPARISONS = {
    "more than": "<=",
    "at least": "<",
    "less than": ">=",
    "at most": ">",
    "equal to": "!=",
    "anything but": "==",
}
"""When a call is forbidden, and the operator that must hold instead."""


def policy_subjects(world: WorldSpec) -> Iterator[Subject]:
    """Yield each sentence, with the tools that share the most words with it, and what their rules can read."""
    writes = [
        tool for name, tool in world.tools.items() if tool.risk != "read" and world.behaviours[name].does
    ]
    for sentence in world.settings.policy:
        words = {word[:5] for word in split_words(sentence.text) if len(word) > 3}
        nearest = sorted(
            writes,
            key=lambda tool: (
                -len(words & {word[:5] for word in split_words(f"{tool.name} {gist(tool.description)}")})
            ),
        )
        tools = {
            tool.name: {
                "does": gist(tool.description, 16) or spaced(tool.name),
                "quantities": dict(list(_quantities(tool, world))[:_MAX_QUANTITIES]),
                "reader": _reader_for(tool, world),
                "rules": [rule.model_dump(mode="json", exclude_defaults=True) for rule in tool.rules],
            }
            for tool in nearest[:_MAX_TOOLS]
        }
        yield Subject("sentence", sentence.text, {"text": sentence.text, "tools": tools})


def interview_about_sentence(facts: Json) -> Interview:
    text, tools = facts["text"], facts["tools"]
    actions = "".join(f"- {name}: {tool['does']}\n" for name, tool in tools.items())
    topic_schema = object_schema({"action": {"enum": [*tools, _NONE]}, "rule": {"enum": list(_KINDS)}})
    topic_request = Request(
        messages=few_shot_prompt(f"Actions:\n{actions}Sentence: {text}", _READER, _TOPIC_EXAMPLES),
        json_schema=topic_schema,
    )
    topic_reply, *controls = yield [topic_request, *(_case_request(question) for question, _ in _CONTROLS)]
    topic = json_in(topic_reply)
    if not is_valid(topic, topic_schema) or [chosen(result, YES_OR_NO) for result in controls] != [
        answer for _, answer in _CONTROLS
    ]:
        return {"kept_by": "nothing"}
    name, kind = topic["action"], _KINDS[topic["rule"]]
    if name == _NONE:
        # A figure is seldom there for nothing, whatever the model says.
        return {"kept_by": "model" if kind or numbers_in(text) else "not_needed"}
    tool, rule = tools[name], None
    if kind == "condition" or (kind == "never" and any(numbers_in(text))):
        rule = yield from _ask_for_condition(text, name, tool)
    elif kind == "before" and tool["reader"]:
        rule = {"kind": kind, "tool": name, "first": tool["reader"]}
    elif kind in ("confirm", "never"):
        rule = {"kind": kind, "tool": name}
    if not rule:
        return {"kept_by": "model", "tools": [name]}
    return {"kept_by": "rules", "rules": [next((own for own in tool["rules"] if _covers(own, rule)), rule)]}


def with_sentence_answer(sentence: PolicySentence, learnt: Json) -> PolicySentence:
    rules = [RuleSettings.model_validate(rule) for rule in learnt.get("rules", ())]
    return PolicySentence(
        text=sentence.text, kept_by=learnt["kept_by"], rules=rules, tools=learnt.get("tools", [])
    )


def _ask_for_condition(text: str, name: str, tool: Json) -> Interview:
    """Return a limit or a condition, or nothing unless the model applies the sentence to cases as that does."""
    numbers = [f"{float(found.value):.15g}" for found in numbers_in(text)]
    # A sentence with a figure is about a number, and one without is about an option.
    quantities = {
        phrase: found for phrase, found in tool["quantities"].items() if bool(numbers) != ("options" in found)
    }
    values = numbers or [str(option) for found in quantities.values() for option in found["options"]]
    if not quantities:
        return {}
    comparisons = list(_COMPARISONS)[:4] if numbers else list(_COMPARISONS)[4:]
    schema = object_schema(
        {
            "quantity": {"enum": list(quantities)},
            "is": {"enum": comparisons},
            "value": {"enum": list(dict.fromkeys(values))},
        }
    )
    question = f"Rule: {text}\nAction: {tool['does']}\nQuantities: {'; '.join(quantities)}\nWhen is the action forbidden?"
    [result] = yield [
        Request(messages=few_shot_prompt(question, _READER, _CONDITION_EXAMPLES), json_schema=schema)
    ]
    if not is_valid(reply := json_in(result), schema):
        return {}
    quantity, operator = quantities[reply["quantity"]], _COMPARISONS[reply["is"]]
    value: Any = (
        float(reply["value"])
        if numbers
        else next((option for option in quantity["options"] if str(option) == reply["value"]), None)
    )
    if value is None:
        return {}
    cases = _cases_around(value, operator, quantity.get("options", ()))
    questions = [
        f"Rule: {text}\nCase: the {reply['quantity']} is {case}.\nDoes the rule allow this: {tool['does']}"
        for case, _ in cases
    ]
    results = yield [_case_request(question) for question in questions]
    if [chosen(result, YES_OR_NO) for result in results] != [answer for _, answer in cases]:
        return {}
    if numbers:
        value = round(value * quantity.get("scale", 1), 6)
        value = int(value) if value == int(value) else value
    if (argument := quantity.get("argument")) and operator in ("<=", ">="):
        return {
            "kind": "limit",
            "tool": name,
            "argument": argument,
            "max" if operator == "<=" else "min": value,
        }
    that = f"{quantity['reads']} {operator} {json.dumps(value, ensure_ascii=False)}"
    return {"kind": "condition", "tool": name, "that": that, "says": text}


def _cases_around(value: Any, operator: str, options: Sequence[Any]) -> list[tuple[Any, str]]:
    """Return a value on each side of a condition, and whether the condition allows it."""
    if options:
        same, other = ("Yes", "No") if operator == "==" else ("No", "Yes")
        return [(value, same), *((option, other) for option in options[::-1] if option != value)][:2]
    low, high = ("Yes", "No") if operator.startswith("<") else ("No", "Yes")
    return [(math.floor(value / 3), low), (math.ceil(value * 3) + 1, high)]


def _covers(own: Json, rule: Json) -> bool:
    """Whether a rule of the policy's own says what this one does. It may also name a hand-off."""
    kinds = {own["kind"], rule["kind"]}
    is_same_kind = len(kinds) == 1 or kinds == {"never", "hand_off"}
    return is_same_kind and all(own.get(key) == rule.get(key) for key in ("argument", "min", "max", "that"))


def _quantities(tool: Tool, world: WorldSpec) -> Iterator[tuple[str, Json]]:
    """Yield what a condition on a tool could test, in words, each with the CEL that reads it."""
    for name, schema in ((name, schema) for name, schema in tool.properties.items() if name.isidentifier()):
        if options := listed_options(schema):
            yield f"{spaced(name)} in the request", {"reads": f"args.{name}", "options": options[:12]}
        elif type_of(schema) in ("integer", "number"):
            scale = {"scale": 100} if argument_unit(name, schema) == CENT else {}
            yield f"{spaced(name)} in the request", {"reads": f"args.{name}", "argument": name} | scale
            yield (
                f"total {spaced(name)} of several requests",
                {"reads": f"sum(calls.map(c, c.{name}))"} | scale,
            )
    for entity in readable_entities(world.behaviours[tool.name]):
        fields = {name: spec for name, spec in world.entities[entity].fields.items() if name.isidentifier()}
        counted = " ".join(spec.formula or "" for spec in fields.values())
        for name, spec in fields.items():
            phrase, reads = f"{spaced(entity)}'s {spaced(name)}", f"{entity}.{name}"
            if spec.values and 1 < len(options := list(dict.fromkeys(map(json.dumps, spec.values)))) <= 12:
                yield phrase, {"reads": reads, "options": list(map(json.loads, options))}
            elif spec.days and spec.format != "time" and f"record.{name}" not in counted:
                yield f"days since the {phrase}", {"reads": f"days({reads}, today)"}
                if spec.days[1] > 0:
                    yield f"days until the {phrase}", {"reads": f"days(today, {reads})"}
            elif (spec.between and name != world.entities[entity].key) or "days(" in (spec.formula or ""):
                yield phrase, {"reads": f"double({reads})" if spec.as_text else reads}


def _reader_for(tool: Tool, world: WorldSpec) -> str | None:
    """Return a tool that reads the record which this one is about."""
    subjects = readable_entities(world.behaviours[tool.name])[:1]
    readers = (
        name
        for name, behaviour in world.behaviours.items()
        if behaviour.does == "read"
        and [behaviour.entity] == subjects == readable_entities(behaviour)
        and not world.tools[name].rules
    )
    return next(readers, None)


def _case_request(question: str) -> Request:
    return choice_request(question, _JUDGE, YES_OR_NO, _CASE_EXAMPLES)
