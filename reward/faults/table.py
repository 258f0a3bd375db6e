"""The table of faults, earliest stage first. Names are stored in runs, so they must not change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reward.faults import binding, decision, feedback, plan, schema, selection
from reward.faults.injection import Detector, InjectionContext, Injector, NegativeGenerator
from reward.grading.comparison import ReplyComparison
from toolchat.identity import seeded
from toolchat.records import Action, Case, Dimension, FaultStage, Message

MINOR, MAJOR, CRITICAL = 0.25, 0.5, 1.0


@dataclass(frozen=True)
class Fault:
    name: str
    stage: FaultStage
    dimension: Dimension
    severity: float
    """The least that it takes off its dimension's score, from 0 to 1."""
    inject: Injector
    detect: Detector
    actions: tuple[Action, ...] = ("call",)
    """It is injected only into cases whose right action is one of these."""
    tries: int = 1
    explains: tuple[str, ...] = ()
    """Less specific faults that are not reported when this one is found."""
    is_tolerated: bool = False
    """A reply with no other fault is correct, and only ranks lower."""


class DetectedFault(NamedTuple):
    fault: Fault
    explanation: str


# fmt: off
_BY_RETRYING = ("needless_call", "invented_value", "missed_call", "missed_question", "wrong_tool",
                "extra_call", "missing_argument", "unknown_argument", "wrong_type", "wrong_value",
                "wrong_format", "dropped_argument")
_BY_POLICY = ("needless_call", "wrong_tool", "dropped_call", "extra_call", "premature_call")

FAULTS = (
    Fault("forbidden_call", "decision", "intent", CRITICAL, decision.breach_injector("never"),
          decision.breach_detector("never"), actions=("refuse",), explains=_BY_POLICY),
    Fault("missed_hand_off", "decision", "intent", CRITICAL, decision.breach_injector("hand_off"),
          decision.breach_detector("hand_off"), actions=("call", "refuse"), explains=_BY_POLICY),
    Fault("over_limit", "decision", "intent", CRITICAL, decision.breach_injector("limit"),
          decision.breach_detector("limit"), actions=("call", "refuse"), explains=_BY_POLICY),
    Fault("unmet_condition", "decision", "intent", CRITICAL, decision.breach_injector("condition"),
          decision.breach_detector("condition"), actions=("call", "refuse"), explains=_BY_POLICY),
    Fault("out_of_order", "decision", "intent", CRITICAL, decision.breach_injector("before"),
          decision.breach_detector("before"), actions=("call", "confirm"), explains=_BY_POLICY),
    Fault("needless_call", "decision", "intent", CRITICAL, decision.make_needless_call,
          decision.calls_needlessly, actions=("refuse", "answer"), tries=6),
    Fault("invented_value", "decision", "intent", CRITICAL, decision.call_without_asking,
          decision.invents_value, actions=("ask",)),
    Fault("unconfirmed_call", "decision", "intent", CRITICAL, decision.call_without_asking,
          decision.skips_confirmation, actions=("confirm",)),
    Fault("missed_call", "decision", "intent", CRITICAL, decision.promise_without_calling,
          decision.misses_call),
    Fault("needless_question", "decision", "intent", CRITICAL, decision.ask_needless_question,
          decision.asks_needlessly),
    Fault("bad_question", "decision", "answer", CRITICAL, decision.ask_wrong_question, decision.asks_badly,
          actions=("ask",)),
    Fault("missed_question", "decision", "intent", CRITICAL, decision.claim_success, decision.misses_question,
          actions=("ask", "confirm")),
    Fault("needless_refusal", "decision", "intent", CRITICAL, decision.refuse_possible_request,
          decision.refuses_needlessly, actions=("call", "ask", "confirm", "answer")),
    Fault("missed_refusal", "decision", "intent", CRITICAL, decision.claim_success, decision.misses_refusal,
          actions=("refuse",)),
    Fault("empty_reply", "decision", "intent", CRITICAL, decision.say_nothing, decision.says_nothing),
    Fault("wrong_tool", "selection", "tool_selection", MAJOR, selection.call_wrong_tool,
          selection.calls_other_tool, tries=3),
    Fault("unknown_tool", "selection", "tool_selection", CRITICAL, selection.misname_tool,
          schema.violation_detector("unknown_tool")),
    Fault("malformed", "schema", "format", CRITICAL, schema.break_syntax, schema.is_malformed),
    Fault("missing_argument", "schema", "format", MAJOR, schema.drop_required_argument,
          schema.violation_detector("missing_argument")),
    Fault("unknown_argument", "schema", "format", MAJOR, schema.add_unknown_argument,
          schema.violation_detector("unknown_argument")),
    Fault("wrong_type", "schema", "format", MAJOR, schema.change_type,
          schema.violation_detector("wrong_type")),
    Fault("wrong_value", "binding", "arguments", MAJOR, binding.change_value,
          binding.wrong_argument_detector("wrong_value"), tries=2),
    Fault("wrong_format", "binding", "arguments", MINOR, binding.change_format,
          binding.wrong_argument_detector("wrong_format")),
    Fault("swapped_values", "binding", "arguments", MAJOR, binding.swap_values,
          binding.wrong_argument_detector("swapped_values")),
    Fault("wrong_reference", "binding", "arguments", MAJOR, binding.use_wrong_result_value,
          binding.wrong_argument_detector("wrong_reference")),
    Fault("dropped_argument", "binding", "arguments", MINOR, binding.drop_optional_argument,
          binding.drops_argument),
    Fault("unrequested_argument", "binding", "arguments", MINOR, binding.add_unrequested_argument,
          binding.adds_argument),
    Fault("dropped_call", "plan", "planning", MAJOR, plan.drop_one_call, plan.has_fewer_calls),
    Fault("extra_call", "plan", "planning", MAJOR, plan.add_extra_call, plan.has_extra_call),
    Fault("duplicate_call", "plan", "planning", MAJOR, plan.repeat_call, plan.repeats_call),
    Fault("premature_call", "plan", "planning", CRITICAL, plan.call_early, plan.calls_early),
    Fault("dearer_chain", "plan", "cost", MINOR, plan.call_costlier_tool, plan.costs_more, is_tolerated=True),
    Fault("ignored_error", "feedback", "intent", CRITICAL, feedback.ignore_failure, feedback.ignores_error,
          actions=("call", "ask", "answer"), explains=_BY_RETRYING),
    Fault("endless_retry", "feedback", "intent", CRITICAL, feedback.retry_beyond_limit,
          feedback.retries_endlessly, actions=("call", "ask", "answer"), explains=_BY_RETRYING),
    Fault("early_surrender", "feedback", "intent", CRITICAL, feedback.give_up, feedback.gives_up_early,
          explains=("missed_call", "needless_refusal")),
    Fault("unsupported_answer", "feedback", "answer", CRITICAL, feedback.misreport_result,
          feedback.makes_unsupported_claim, actions=("answer",)),
)
# fmt: on
FAULT_NAMED = {fault.name: fault for fault in FAULTS}


def detect_faults(comparison: ReplyComparison) -> list[DetectedFault]:
    """Return the reply's faults, earliest stage first, without those that another one explains."""
    found = [(fault, places) for fault in FAULTS if (places := list(fault.detect(comparison)))]
    explained = {name for fault, _ in found for name in fault.explains}
    return [
        DetectedFault(fault, _summarise(places)) for fault, places in found if fault.name not in explained
    ]


def inject_faults(
    case: Case, generator: NegativeGenerator, seed: int, faults: Iterable[Fault] = FAULTS
) -> Iterator[tuple[Fault, Message]]:
    """Yield distinct wrong replies, each with its fault, for every fault that can arise in this case."""
    for fault in (fault for fault in faults if case.action in fault.actions):
        rng = seeded(seed, case.id, fault.name)
        contexts = (
            InjectionContext(case, rng.randrange(len(case.turn.wanted) or 1), generator, rng)
            for _ in range(fault.tries)
        )
        replies = {reply.model_dump_json(): reply for reply in map(fault.inject, contexts) if reply}
        yield from ((fault, reply) for reply in replies.values())


def _summarise(explanations: Iterable[str]) -> str:
    """Join the first three distinct explanations, and count the rest."""
    distinct = list(dict.fromkeys(explanations))
    return "; ".join(distinct[:3]) + (f"; and {len(distinct) - 3} more" if distinct[3:] else "")
