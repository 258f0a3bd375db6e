"""Where a prediction and a label disagree, which is right? Rules, then the reward model, then the judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from loops.settings.evolution import LabelCheckSettings
from reward.features.context import Context
from reward.features.linear_scorer import reply_features
from reward.features.table import FATAL, FEATURES
from reward.grading.settings import JudgeSettings
from reward.judging import judge as judging
from reward.model.scores import Score
from toolchat.records import Case, Message, Verdict

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

LabelOutcome = Literal["prediction_wrong", "label_wrong", "both_wrong", "both_right", "unsure"]
Tier = Literal["rules", "reward_model", "judge"]

_BY_VERDICT: dict[str, LabelOutcome] = {
    "first": "prediction_wrong",
    "second": "label_wrong",
    "neither": "both_wrong",
    "both": "both_right",
}


@dataclass(frozen=True)
class Dispute:
    case: Case
    prediction: Message
    is_certain: bool = False
    """Whether the label is. Then the only question is whether the prediction is right as well."""
    differs: bool = True
    """Whether the rule grade has found that the two cannot be the same reply in other words."""
    is_reward_models: bool = False
    """Whether the prediction is the reward model's pick. It does not hear its own appeal."""
    is_planned: bool = False
    """Whether a program fixed the label before the words, which verification has since checked."""


class LabelCheckResult(NamedTuple):
    outcome: LabelOutcome
    tier: Tier
    explanation: str
    is_final: bool = True
    """If not, it stands only where no later tier can tell."""


def check_labels(
    disputes: Sequence[Dispute],
    settings: LabelCheckSettings,
    model: "RewardModel | None",
    judge: JudgeSettings | None = None,
    journal: Path | None = None,
) -> list[LabelCheckResult]:
    """One for each dispute. Each tier sees only what the cheaper ones left open."""
    contexts = [Context(each.case.tools, each.case.prompt) for each in disputes]
    findings = list(map(_by_rules, disputes, contexts))

    if model:
        heard = [
            at for at, each in enumerate(disputes) if not (findings[at].is_final or each.is_reward_models)
        ]
        scores = model.score(
            [(contexts[at], (disputes[at].case.reference, disputes[at].prediction)) for at in heard]
        )
        for at, (label, prediction) in zip(heard, scores, strict=True):
            findings[at] = _by_scores(disputes[at], contexts[at], label, prediction, settings)

    if judge:
        heard = [at for at, finding in enumerate(findings) if not finding.is_final]
        contests = [(disputes[at].case, disputes[at].case.reference, disputes[at].prediction) for at in heard]
        for at, verdict in zip(heard, judging.compare(contests, judge, journal), strict=True):
            if isinstance(verdict, Verdict):
                findings[at] = _by_verdict(disputes[at], contexts[at], verdict) or findings[at]
            else:
                findings[at] = findings[at]._replace(
                    explanation=f"{findings[at].explanation}; {verdict.reason}"
                )
    return findings


def _by_rules(dispute: Dispute, context: Context) -> LabelCheckResult:
    prediction_flaw = _flaw(context, dispute.prediction)
    if dispute.is_certain:
        if dispute.differs or prediction_flaw:
            return LabelCheckResult("prediction_wrong", "rules", "the label is certain")
        return LabelCheckResult("unsure", "rules", "the prediction may be right as well", is_final=False)
    if label_flaw := _flaw(context, dispute.case.reference):
        return LabelCheckResult(
            "both_wrong", "rules", f"in the label, {label_flaw}", is_final=bool(prediction_flaw)
        )
    if prediction_flaw:  # That says nothing for the label, which a later tier may still find wrong.
        return LabelCheckResult(
            "prediction_wrong", "rules", f"in the prediction, {prediction_flaw}", is_final=False
        )
    if dispute.is_reward_models and dispute.is_planned:
        return LabelCheckResult("prediction_wrong", "rules", "the label was planned", is_final=False)
    return LabelCheckResult("unsure", "rules", "both replies are well formed", is_final=False)


def _by_scores(
    dispute: Dispute, context: Context, label: Score, prediction: Score, settings: LabelCheckSettings
) -> LabelCheckResult:
    label_flaw = _flaw(context, dispute.case.reference)
    for_label = 1.0 if dispute.is_certain else 0.0 if label_flaw else label.probability
    for_prediction = 0.0 if _flaw(context, dispute.prediction) else prediction.probability
    why = f"it gives the label {for_label:.0%}, and the prediction {for_prediction:.0%}"
    if for_label < _doubt(dispute.case.reference, settings):
        if not (fault := label_flaw or _own_fault(label, prediction)):
            return LabelCheckResult("unsure", "reward_model", why, is_final=False)
        why += f"; in the label, {fault}"
        # Data is at stake, so a judge has the last word where there is one.
        outcome: LabelOutcome = "label_wrong" if for_prediction >= settings.trust else "both_wrong"
        return LabelCheckResult(outcome, "reward_model", why, is_final=False)
    is_outscored = dispute.differs and for_prediction < for_label
    if is_outscored or for_prediction < _doubt(dispute.prediction, settings):
        is_clear = for_label >= 0.5 > for_prediction
        return LabelCheckResult("prediction_wrong", "reward_model", why, is_final=is_clear)
    return LabelCheckResult("unsure", "reward_model", why, is_final=False)


def _doubt(reply: Message, settings: LabelCheckSettings) -> float:
    return settings.doubt if reply.calls else settings.doubt_of_words


def _own_fault(label: Score, prediction: Score) -> str | None:
    """A clue that both replies share says more about the prompt than about the label."""
    shared = {each.reason for each in prediction.suspects}
    clues = (each.reason for each in label.suspects if each.kind in FEATURES)
    return next((reason for reason in clues if reason not in shared), None)


def _by_verdict(dispute: Dispute, context: Context, verdict: Verdict) -> LabelCheckResult | None:
    """A verdict against what is certain, or for what is broken, counts for nothing."""
    for_label, for_prediction = (verdict.right in (side, "both") for side in ("first", "second"))
    if for_label and _flaw(context, dispute.case.reference):
        return None
    if (for_prediction and _flaw(context, dispute.prediction)) or (dispute.is_certain and not for_label):
        return None
    return LabelCheckResult(_BY_VERDICT[verdict.right], "judge", verdict.explanation)


def _flaw(context: Context, reply: Message) -> str | None:
    """What makes a reply wrong, whatever was asked."""
    kinds = (FEATURES[clue.kind] for clue in reply_features(context, reply))
    return next((kind.meaning for kind in kinds if kind.prior_weight == FATAL), None)
