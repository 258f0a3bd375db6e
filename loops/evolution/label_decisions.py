"""What label checking decided."""

from loops.evolution.label_check import LabelCheckResult, LabelOutcome, Tier
from loops.evolution.probing import Learner, ProbeResult
from loops.evolution.repairs import relabelled
from reward.pairs.candidates import pair_id
from toolchat.formats.replies import render_reply
from toolchat.records import Dialogue, Record

OVERTURNING: tuple[LabelOutcome, ...] = ("label_wrong", "both_wrong")


class LabelDecision(Record):
    id: str
    """Of the pair that sets the label against the prediction."""
    case_id: str
    dialogue_id: str
    learner: Learner
    label: str
    prediction: str
    outcome: LabelOutcome
    tier: Tier
    explanation: str
    repaired: Dialogue | None = None


def rule(trial: ProbeResult, finding: LabelCheckResult, dialogue: Dialogue, round: int) -> LabelDecision:
    case, reply = trial.case, trial.reply
    return LabelDecision(
        id=pair_id(case, reply.message),
        case_id=case.id,
        dialogue_id=dialogue.id,
        learner=trial.learner,
        label=render_reply(case.reference),
        prediction=render_reply(reply.message),
        outcome=finding.outcome,
        tier=finding.tier,
        explanation=finding.explanation,
        repaired=relabelled(
            dialogue, case, reply.message, round, reply.author, finding.tier, finding.explanation
        )
        if finding.outcome == "label_wrong"
        else None,
    )
