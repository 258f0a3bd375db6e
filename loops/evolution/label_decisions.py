"""What label checking decided."""

from loops.evolution.label_check import LabelCheckResult, LabelCheckTier, LabelOutcome
from loops.evolution.probing import Learner, ProbeResult
from loops.evolution.repairs import replace_label
from reward.pairs.candidates import pair_id
from toolchat.formats.replies import render_reply
from toolchat.records import Dialogue, Record

OVERTURNING: tuple[LabelOutcome, ...] = ("label_wrong", "both_wrong")
REMOVING: tuple[LabelOutcome, ...] = (*OVERTURNING, "doubted")
"""After these, the dialogue is not trained on as it was. A doubted one waits for review."""


class LabelDecision(Record):
    id: str
    """Of the pair that sets the label against the prediction."""
    case_id: str
    dialogue_id: str
    learner: Learner
    label: str
    prediction: str
    outcome: LabelOutcome
    tier: LabelCheckTier
    explanation: str
    repaired: Dialogue | None = None


def record_decision(
    probe: ProbeResult, result: LabelCheckResult, dialogue: Dialogue, round: int
) -> LabelDecision:
    """Return the stored form of one label check, with the repaired dialogue if the prediction won."""
    case, reply, repaired = probe.case, probe.reply, None
    if result.outcome == "label_wrong":
        repaired = replace_label(
            dialogue, case, reply.message, round, reply.author, result.tier, result.explanation
        )
    return LabelDecision(
        id=pair_id(case, reply.message),
        case_id=case.id,
        dialogue_id=dialogue.id,
        learner=probe.learner,
        label=render_reply(case.reference),
        prediction=render_reply(reply.message),
        repaired=repaired,
        **result._asdict(),
    )
