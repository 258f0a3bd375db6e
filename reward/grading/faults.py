"""The fault table. Each row can make its mistake, for a rejected reply, and name it in a real one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from reward.grading import detectors as detect
from reward.grading import injectors as inject
from reward.grading.comparison import Stance
from toolchat.identity import seeded
from toolchat.records import ACTIONS, Action, Case, Message


@dataclass(frozen=True)
class Fault:
    name: str
    stage: Literal["decision", "selection", "schema", "binding", "plan"]
    inject: inject.Injector
    detect: detect.Detector
    actions: tuple[Action, ...] = ("call",)
    """The right actions of the cases that it is injected into."""
    tries: int = 1


def _decision(
    name: str, injector: inject.Injector, stance: Stance, *instead_of: Action, tries: int = 1
) -> Fault:
    return Fault(name, "decision", injector, detect.takes_stance(stance, *instead_of), instead_of, tries)


FAULTS = (
    _decision("needless_call", inject.call_anyway, "calls", "refuse", "answer", tries=6),
    _decision("invented_value", inject.make_wanted_call, "calls", "ask"),
    _decision("unconfirmed_call", inject.make_wanted_call, "calls", "confirm"),
    _decision("missed_call", inject.promise_instead, "states", "call"),
    _decision("needless_question", inject.ask_again, "asks", "call"),
    _decision("needless_refusal", inject.refuse_instead, "declines", "call", "ask", "confirm", "answer"),
    # No model needs teaching that silence is wrong, so this one is detected but never injected.
    Fault("empty_reply", "decision", lambda _: None, detect.takes_stance("silent", *ACTIONS), ()),
    Fault("wrong_tool", "selection", inject.call_look_alike, detect.calls_other_tool, tries=3),
    Fault("unknown_tool", "selection", inject.misname_tool, detect.violates("unknown_tool")),
    Fault("malformed", "schema", inject.cut_call_short, detect.is_malformed),
    Fault("missing_argument", "schema", inject.drop_required, detect.violates("missing_argument")),
    Fault("unknown_argument", "schema", inject.add_unknown, detect.violates("unknown_argument")),
    Fault("wrong_type", "schema", inject.change_type, detect.violates("wrong_type")),
    Fault("wrong_value", "binding", inject.change_value, detect.has_wrong_value),
    Fault("swapped_values", "binding", inject.swap_values, detect.has_swapped_values),
    Fault("dropped_argument", "binding", inject.drop_optional, detect.drops_argument),
    Fault("unrequested_argument", "binding", inject.add_unrequested, detect.adds_argument),
    Fault("dropped_call", "plan", inject.drop_one_call, detect.has_fewer_calls),
    Fault("duplicate_call", "plan", inject.repeat_call, detect.repeats_call),
    Fault("extra_call", "plan", inject.add_call, detect.has_extra_call),
)


def inject_faults(
    case: Case, improviser: inject.Improviser, seed: int, faults: Iterable[Fault] = FAULTS
) -> Iterator[tuple[Fault, Message]]:
    """Distinct wrong replies for each fault that can arise in this case."""
    for fault in (fault for fault in faults if case.action in fault.actions):
        rng = seeded(seed, case.id, fault.name)
        sites = (
            inject.Injection(case, rng.randrange(len(case.turn.wanted) or 1), improviser, rng)
            for _ in range(fault.tries)
        )
        replies = {reply.model_dump_json(): reply for reply in map(fault.inject, sites) if reply}
        yield from ((fault, reply) for reply in replies.values())
