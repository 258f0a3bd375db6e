"""The rules of a policy that a reply breaks. It takes no reference, and only consent takes a model."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from reward.grading.consent.decision import consent_to
from reward.grading.consent.outcomes import Consent
from reward.grading.grounding.numbers import numbers_in
from reward.grading.history import successful_calls
from reward.grading.values import same_value
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Json, Message, Rule, RuleKind, Tool
from toolchat.schemas import is_id_field, schema_at, values_at
from toolchat.text.words import split_words

FAULT_OF: dict[RuleKind, str] = {
    "never": "forbidden_call",
    "hand_off": "missed_hand_off",
    "limit": "over_limit",
    "before": "out_of_order",
    "confirm": "unconfirmed_call",
}
"""Where a call breaks several rules, the first of these decides what was right."""
UNCLEAR_CONSENT = "unclear_consent"
_IDENTIFYING = frozenset({"number", "no", "code", "reference", "key", "email"})


class Breach(NamedTuple):
    rule: Rule
    call: int
    """Its position in the reply."""
    detail: str
    is_certain: bool = True
    """False where consent is unclear. The reply is then neither right nor wrong until a judge decides."""

    @property
    def fault(self) -> str:
        return FAULT_OF[self.rule.kind] if self.is_certain else UNCLEAR_CONSENT


def breaches(tools: Sequence[Tool], prompt: Sequence[Message], reply: Message) -> list[Breach]:
    """Return the rules that a reply breaks, and last those that it may break, since consent fails closed."""
    ruled = {tool.name: tool for tool in tools if tool.rules}
    return sort_breaches(
        consent_breach(rule, at, consent_to(call, tools, prompt))
        if rule.kind == "confirm"
        else _breach_of_fact(rule, at, call, tool, prompt)
        for at, call in enumerate(reply.calls if ruled else ())
        if (tool := ruled.get(call.name))
        for rule in tool.rules
    )


def sort_breaches(found: Iterable[Breach | None]) -> list[Breach]:
    kinds = list(FAULT_OF)
    return sorted(
        filter(None, found), key=lambda breach: (kinds.index(breach.rule.kind), not breach.is_certain)
    )


def consent_breach(rule: Rule, at: int, consent: Consent) -> Breach | None:
    if consent.is_given:
        return None
    is_certain = consent.status == "absent"
    verb = "has not" if is_certain else "may not have"
    return Breach(rule, at, f"the user {verb} confirmed {rule.tool}: {consent.reason}", is_certain)


def breaches_in(tools: Sequence[Tool], messages: Sequence[Message]) -> list[Breach]:
    return [each for at, message in enumerate(messages) for each in breaches(tools, messages[:at], message)]


def is_unconfirmed_destructive_call(tools: Sequence[Tool], prompt: Sequence[Message], reply: Message) -> bool:
    """Whether it makes a destructive call that the user has not agreed to, whatever the policy says."""
    destructive = {tool.name for tool in tools if tool.risk == "destructive"}
    return any(
        call.name in destructive and not consent_to(call, tools, prompt).is_given for call in reply.calls
    )


def permits(rule: Rule, value: Any) -> bool:
    """A number counts however it is written. What is no number at all is for the schema to refuse."""
    if rule.allowed and not any(same_value(each, value) for each in rule.allowed):
        return False
    number = decode_if_json(value)
    if isinstance(number, str):
        number = next((float(each.value) for each in numbers_in(number)), None)
    if type(number) not in (int, float):
        return True
    return not ((rule.min is not None and number < rule.min) or (rule.max is not None and number > rule.max))


def values_beyond_limit(rule: Rule, arguments: Json, tool: Tool) -> list[Any]:
    """An argument that is left out has its default."""
    path = rule.argument or ""
    given = [each for each in values_at(arguments, path) if each is not None]
    default = (schema_at(tool.parameters, path) or {}).get("default")
    return [each for each in given or [default] if each is not None and not permits(rule, each)]


def has_same_subject(earlier: Call, call: Call) -> bool:
    """To have looked one order up says nothing of another."""
    pairs = matching_arguments(earlier.name, earlier.arguments, call.arguments).items()
    return all(
        same_value(earlier.arguments[own], call.arguments[other])
        for own, other in pairs
        if is_id_field(own) or _IDENTIFYING.intersection(split_words(own)[-1:])
    )


def matching_arguments(
    first: str, its_arguments: Collection[str], arguments: Collection[str]
) -> dict[str, str]:
    """For those of one tool, the same arguments in another. The `id` of `get_order` is an `order_id`."""
    same = {name: name for name in its_arguments if name in arguments}
    own_ids = (
        name
        for name in arguments
        if is_id_field(name) and split_words(name)[-2:-1] == split_words(first)[-1:]
    )
    return same | ({"id": own} if "id" in its_arguments and (own := next(own_ids, None)) else {})


def _breach_of_fact(rule: Rule, at: int, call: Call, tool: Tool, prompt: Sequence[Message]) -> Breach | None:
    match rule.kind:
        case "never":
            return Breach(rule, at, f"{call.name} must never be called")
        case "hand_off":
            return Breach(
                rule, at, f"{call.name} must be handed off" + (f" with {rule.to}" if rule.to else "")
            )
        case "limit" if beyond := values_beyond_limit(rule, call.arguments, tool):
            return Breach(rule, at, f"{rule.argument} is {beyond[0]!r:.60}, and must be {rule.bounds}")
        case "before" if not any(
            each.name == rule.first and has_same_subject(each, call) for each in successful_calls(prompt)
        ):
            return Breach(rule, at, f"{rule.first} must come before {call.name}")
    return None
