"""Ask how one sentence of a system prompt is to be kept: by which rule, by a model, or not at all."""

import json
from collections.abc import Generator, Iterator
from itertools import islice

from retrieval.catalogue.policy import RuleSettings
from reward.grading.grounding.numbers import numbers_in
from synth.world.questions.answers import (
    YES_OR_NO,
    Interview,
    Subject,
    choice_request,
    chosen,
    json_request,
    object_schema,
)
from synth.world.questions.breaches import control_requests, passes_controls
from synth.world.questions.conditions import (
    CONTROLS,
    READER,
    are_told_apart,
    ask_for_condition,
    may_be_a_condition,
    stems_of,
)
from synth.world.questions.quantities import quantities_of
from synth.world.spec import PolicySentence, WorldSpec
from synth.world.validation import readable_entities
from toolchat.models.chat import ChatResult, Request, json_in
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid
from toolchat.text.words import gist, spaced

_MAX_TOOLS, _MAX_QUANTITIES = 8, 14
_CONFIDENCE_FOR_A_BAN = 0.9
_NONE = "none"
_KINDS = {"Consent": "confirm", "Lookup": "before", "Ban": "never", "Restriction": "condition", "Style": None}
_SORTER = """\
You sort the sentences of a support agent's instructions. Answer with one word.
Consent: the agent must get the user's yes before an action.
Lookup: the agent must read a record before an action.
Ban: the agent may never take an action, whatever the case.
Restriction: an action is allowed in some cases, and not in others.
Style: who the agent is, how it speaks, or anything else."""
_KIND_EXAMPLES = (
    ("You work at the city library.", "Style"),
    ("Fines above 20 euros cannot be waived.", "Restriction"),
    ("Check with the reader before closing a card.", "Consent"),
    ("Never waive a fine.", "Ban"),
    ("Look at the loan before you renew it.", "Lookup"),
    ("Keep your answers friendly.", "Style"),
    ("Never renew a book that is overdue.", "Restriction"),
    ("Renewals need an explicit go-ahead.", "Consent"),
    ("Only the head librarian closes cards, so you must not.", "Ban"),
    ("Only members can reserve books.", "Restriction"),
)
_LIBRARY = {"renew_loan": "Renew a loan.", "waive_fine": "Waive a fine.", "close_card": "Close a card."}
_ACTION_EXAMPLES = (
    ("You work at the city library.", _NONE),
    ("Fines above 20 euros cannot be waived.", "waive_fine"),
    ("Check with the reader before closing a card.", "close_card"),
    ("Ask before you change anything.", _NONE),
)
_COVERAGE_EXAMPLES = (
    ("Check with the reader before you close a card or waive a fine.", "waive_fine", "Yes"),
    ("A loan with an unpaid fine cannot be renewed.", "waive_fine", "No"),
    ("Fines cannot be waived on a card that is closed.", "close_card", "No"),
    ("Look at a loan before you renew or end it.", "renew_loan", "Yes"),
)


def policy_subjects(world: WorldSpec) -> Iterator[Subject]:
    """Yield each sentence, with the tools that share most words with it, and what their rules can read."""
    writes = [
        tool for name, tool in world.tools.items() if tool.risk != "read" and world.behaviours[name].does
    ]
    stems = {tool.name: stems_of(f"{tool.name} {gist(tool.description)}") for tool in writes}
    for sentence in world.settings.policy:
        own = stems_of(sentence.text)
        nearest = sorted(writes, key=lambda tool: -len(own & stems[tool.name]))[:_MAX_TOOLS]
        tools = {tool.name: _facts_about(tool, world) for tool in nearest}
        yield Subject("sentence", sentence.text, {"text": sentence.text, "tools": tools})


def interview_about_sentence(facts: Json) -> Interview:
    text, tools = facts["text"], facts["tools"]
    schema = object_schema({"action": {"enum": [*tools, _NONE]}})
    question = _action_question({name: tool["does"] for name, tool in tools.items()}, text)
    examples = [
        (_action_question(_LIBRARY, said), json.dumps({"action": name})) for said, name in _ACTION_EXAMPLES
    ]
    action_reply, kind_reply, *controls = yield [
        json_request(question, READER, schema, examples),
        choice_request(text, _SORTER, list(_KINDS), _KIND_EXAMPLES),
        *(request for cases in CONTROLS for request in cases.requests),
    ]
    action, word = json_in(action_reply), chosen(kind_reply, list(_KINDS))
    if not (word and is_valid(action, schema) and are_told_apart(controls)):
        return {"kept_by": "nothing"}
    kind, name = _KINDS[word], action["action"]
    if not (kind or numbers_in(text)):  # A figure is seldom there for nothing, whatever the model says.
        return {"kept_by": "not_needed"}
    # Asked for one action, a small model names one even for a sentence that is about them all.
    if name == _NONE or stems_of(text).isdisjoint(stems_of(f"{name} {tools[name]['does']}")):
        return (yield from _left_to_the_model([]))
    names = [name, *(yield from _further_actions(text, name, tools))]
    is_sure = bool(chosen(kind_reply, list(_KINDS), _CONFIDENCE_FOR_A_BAN))
    rules = []
    for name in names:
        if not (rule := (yield from _rule_for(text, kind, name, tools[name], is_sure=is_sure))):
            return (yield from _left_to_the_model(names))
        rules.append(next((own for own in tools[name]["rules"] if _covers(own, rule)), rule))
    return {"kept_by": "rules", "rules": rules}


def _further_actions(
    text: str, first: str, tools: Json
) -> Generator[list[Request], list[ChatResult], list[str]]:
    """Return the other tools that a sentence restricts, among those that its remaining words could name."""
    remaining = stems_of(text) - stems_of(first)
    candidates = [name for name in tools if remaining & stems_of(name)]
    if not candidates:
        return []
    examples = [(_coverage_question(said, _LIBRARY[name]), word) for said, name, word in _COVERAGE_EXAMPLES]
    replies = yield [
        choice_request(_coverage_question(text, tools[name]["does"]), READER, YES_OR_NO, examples)
        for name in candidates
    ]
    return [
        name for name, reply in zip(candidates, replies, strict=True) if chosen(reply, YES_OR_NO) == "Yes"
    ]


def _rule_for(text: str, kind: str | None, name: str, tool: Json, *, is_sure: bool) -> Interview:
    """Return the rule that keeps a sentence for one tool, or nothing if none keeps all of it."""
    if kind == "confirm" and not numbers_in(text):
        return {"kind": kind, "tool": name}
    if kind == "before" and tool["reader"] and not numbers_in(text):
        return {"kind": kind, "tool": name, "first": tool["reader"]}
    if kind not in ("confirm", "before") and may_be_a_condition(text, tool):
        return (yield from ask_for_condition(text, name, tool))
    return {"kind": kind, "tool": name} if kind == "never" and is_sure else {}


def with_sentence_answer(sentence: PolicySentence, learnt: Json) -> PolicySentence:
    rules = [RuleSettings.model_validate(rule) for rule in learnt.get("rules", ())]
    return PolicySentence(
        text=sentence.text, kept_by=learnt["kept_by"], rules=rules, tools=learnt.get("tools", [])
    )


def _left_to_the_model(tools: list[str]) -> Interview:
    can_check = passes_controls((yield control_requests()))
    return {"kept_by": "model", "tools": tools} if can_check else {"kept_by": "nothing"}


def _facts_about(tool: Tool, world: WorldSpec) -> Json:
    return {
        "does": gist(tool.description, 16) or spaced(tool.name),
        "quantities": dict(islice(quantities_of(tool, world), _MAX_QUANTITIES)),
        "reader": _reader_for(tool, world),
        "rules": [rule.model_dump(mode="json", exclude_defaults=True) for rule in tool.rules],
    }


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


def _covers(own: Json, rule: Json) -> bool:
    """Whether a rule of the policy's own says what this one does. It may also name a hand-off."""
    kinds = {own["kind"], rule["kind"]}
    is_same_kind = len(kinds) == 1 or kinds == {"never", "hand_off"}
    return is_same_kind and all(own.get(key) == rule.get(key) for key in ("argument", "min", "max", "that"))


def _action_question(actions: dict[str, str], sentence: str) -> str:
    listing = "".join(f"- {name}: {does}\n" for name, does in actions.items())
    return f"Actions:\n{listing}Sentence: {sentence}\nWhich one action does the sentence put a rule on?"


def _coverage_question(sentence: str, action: str) -> str:
    return f"Rule: {sentence}\nAction: {action}\nDoes the rule say when or how this very action may be taken?"
