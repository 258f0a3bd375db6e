"""How often verification accepts a dialogue whose label has been made wrong on purpose."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress, cycle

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
    """Whether it is synthetic and opens with a call, so that a fault can be injected into its label."""
    return dialogue.turns[0].action == "call" and dialogue.provenance.origin != "seeds"


def false_accepts(dialogues: Sequence[Dialogue], verifier: Verifier) -> Json:
    """Inject a fault into some labels, and return for each fault how many were `tried` and `accepted`."""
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
            # With this source, every tier is asked.
            spoiled.append((fault.name, with_provenance(wrong, checks=(), label_source="model_worded_plan")))
            break
    passed = [
        (fault, wrong) for fault, wrong in spoiled if isinstance(apply_rules(Draft(dialogue=wrong)), Dialogue)
    ]
    are_kept = verifier.pass_model_tiers([wrong for _, wrong in passed])
    accepted = Counter(fault for fault, _ in compress(passed, are_kept))
    return {
        fault: {"tried": tried, "accepted": accepted[fault]}
        for fault, tried in Counter(fault for fault, _ in spoiled).items()
    }
