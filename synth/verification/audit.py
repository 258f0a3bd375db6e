"""How often verification accepts a dialogue whose label has been made wrong on purpose."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

from reward.faults.table import FAULT_NAMED, inject_faults
from synth.drafts import Draft, with_messages, with_provenance
from synth.phrasing.assistant import AssistantLines
from synth.verification.tiers import Verifier, apply_rules
from toolchat.records import Dialogue, Json

_FAULTS = (
    "wrong_value",
    "wrong_tool",
    "missing_argument",
    "unrequested_argument",
    "dropped_argument",
    "swapped_values",
)


def is_auditable(dialogue: Dialogue) -> bool:
    return dialogue.turns[0].action == "call" and dialogue.provenance.origin != "seeds"


def false_accepts(dialogues: Sequence[Dialogue], verifier: Verifier) -> Json:
    """For each fault, how many were `tried` and `accepted`. Every tier is asked, as for a model's wording."""
    spoiled: list[tuple[str, Dialogue]] = []
    starts = cycle(range(len(_FAULTS)))
    for dialogue in filter(is_auditable, dialogues):
        if len(spoiled) >= verifier.settings.audit:
            break
        start, case = next(starts), dialogue.cases()[0]
        faults = [FAULT_NAMED[name] for name in _FAULTS[start:] + _FAULTS[:start]]
        for fault, reply in inject_faults(case, AssistantLines(), 0, faults):
            turn = case.turn.model_copy(update={"wanted": reply.calls})
            wrong = with_messages(dialogue, [*case.prompt, reply], turns=(turn,))
            spoiled.append((fault.name, with_provenance(wrong, checks=(), teacher=None)))
            break
    passed = [
        (fault, each) for fault, each in spoiled if isinstance(apply_rules(Draft(dialogue=each)), Dialogue)
    ]
    results = verifier.ask_models([each for _, each in passed])
    accepted = Counter(
        fault for (fault, _), result in zip(passed, results, strict=True) if isinstance(result, Dialogue)
    )
    return {
        fault: {"tried": tried, "accepted": accepted[fault]}
        for fault, tried in Counter(fault for fault, _ in spoiled).items()
    }
