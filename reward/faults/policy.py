"""Faults against a policy's rules. They are found in any reply, whatever its reference says."""

from reward.faults.injection import Detector, InjectionContext, Injector, listed
from reward.grading.policy import FAULT_OF, breaches
from toolchat.records import Message, RuleKind


def break_rule(kind: RuleKind) -> Injector:
    def inject(site: InjectionContext) -> Message | None:
        case = site.case
        reply = Message(role="assistant", calls=tuple(filter(None, [case.turn.barred])))
        broken = breaches(case.tools, case.prompt, reply)
        return reply if broken and broken[0].fault == FAULT_OF[kind] else None

    return inject


def breaks(kind: RuleKind) -> Detector:
    return lambda seen: listed([each.detail for each in seen.breaches if each.rule.kind == kind])
