"""What makes a reply wrong whatever was asked. Finding it takes no reference."""

from collections.abc import Sequence
from typing import NamedTuple

from reward.features.calls import schema_features
from reward.features.context import Context
from reward.features.table import FEATURES
from reward.grading import policy
from reward.grading.prose import reply_type
from toolchat.records import Message


class Flaw(NamedTuple):
    fault: str
    detail: str
    is_certain: bool = True
    """False where consent is unclear. The reply is then no right label until a judge or a person says so."""


def find_flaws(
    context: Context, reply: Message, breaches: Sequence[policy.Breach] | None = None
) -> list[Flaw]:
    """Return the ways in which a reply breaks the policy or a schema, repeats a call, or says nothing.

    The first flaw of each fault is listed, with certain ones first. Give `breaches` if a judge has read them.
    """
    if breaches is None:
        breaches = policy.breaches(context.tools, context.prompt, reply)
    flaws = [Flaw(breach.fault, breach.detail, breach.is_certain) for breach in breaches]
    for feature in schema_features(context, reply):
        if feature.amount:
            fault = "wrong_value" if feature.kind == "invalid_value" else feature.kind
            flaws.append(Flaw(fault, feature.detail or FEATURES[feature.kind].meaning))
    if reply_type(reply) == "silent":
        flaws.append(Flaw("empty_reply", "it says nothing"))
    first_by_fault: dict[str, Flaw] = {}
    for flaw in sorted(flaws, key=lambda flaw: not flaw.is_certain):
        first_by_fault.setdefault(flaw.fault, flaw)
    return list(first_by_fault.values())
