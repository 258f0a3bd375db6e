"""Injectors and detectors for breaches of a policy, which count whatever the reference says."""

from reward.faults.injection import Detector, InjectionContext, Injector
from reward.grading.policy import FAULT_OF, breaches
from toolchat.records import Message, RuleKind


def breach_injector(kind: RuleKind) -> Injector:
    """Return an injector that makes the call that a policy rule of this kind forbids."""

    def inject(context: InjectionContext) -> Message | None:
        case = context.case
        reply = Message(role="assistant", calls=tuple(filter(None, [case.turn.barred])))
        broken = breaches(case.tools, case.prompt, reply)
        return reply if broken and broken[0].fault == FAULT_OF[kind] else None

    return inject


def breach_detector(kind: RuleKind) -> Detector:
    """Return a detector for breaches of this kind of policy rule."""
    return lambda comparison: (breach.detail for breach in comparison.breaches if breach.rule.kind == kind)
