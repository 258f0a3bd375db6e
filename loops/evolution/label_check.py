"""Where a prediction and a label disagree, which is right? Rules, then the reward model, then the judge.

Only the judge overturns a label, and never one that was executed. The others can at most doubt it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

from loops.settings.evolution import LabelCheckSettings
from reward.features.context import Context
from reward.features.table import FEATURES
from reward.grading.settings import JudgeSettings
from reward.judging.cascade import Decided, PassedOn, Tier, TierCosts, run_cascade
from reward.judging.flaws import find_flaws
from reward.judging.judge import Right, compare
from reward.model.scores import Score
from toolchat.records import Case, Message, Ungraded

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

LabelOutcome = Literal["prediction_wrong", "label_wrong", "both_wrong", "both_right", "doubted", "unsure"]
LabelCheckTier = Literal["rules", "reward_model", "judge"]
_ExplainedOutcome = tuple[LabelOutcome, str]

_BY_VERDICT: dict[Right, LabelOutcome] = {
    "first": "prediction_wrong",
    "second": "label_wrong",
    "neither": "both_wrong",
    "both": "both_right",
}


@dataclass(frozen=True)
class Dispute:
    """A case whose label a model's prediction disagrees with."""

    case: Case
    prediction: Message
    is_certain: bool = False
    """Whether the label is. Then the only question is whether the prediction is right as well."""
    differs: bool = True
    """Whether the rule grade has found that the two cannot be the same reply in other words."""
    is_reward_models: bool = False
    """Whether the prediction is the reward model's pick. That model is then not asked who is right."""
    is_executed: bool = False
    """Whether the label was run in the world, and passed its task's checks."""

    @cached_property
    def context(self) -> Context:
        return Context(self.case.tools, self.case.prompt)

    @cached_property
    def label_flaw(self) -> str | None:
        """Return why the label cannot be right, if it cannot. Unclear consent counts, to fail closed."""
        return next((flaw.detail for flaw in find_flaws(self.context, self.case.reference)), None)

    @cached_property
    def prediction_flaw(self) -> str | None:
        """Return why the prediction cannot become the label, if it cannot. Unclear consent counts."""
        return next((flaw.detail for flaw in find_flaws(self.context, self.prediction)), None)


class LabelCheckResult(NamedTuple):
    outcome: LabelOutcome
    tier: LabelCheckTier
    explanation: str


def check_labels(
    disputes: Sequence[Dispute],
    settings: LabelCheckSettings,
    model: "RewardModel | None",
    judge: JudgeSettings | None = None,
    cache: Path | None = None,
    costs: TierCosts | None = None,
) -> list[LabelCheckResult]:
    """Return, for each dispute, whether the label or the prediction is right, and which tier says so."""
    tiers: list[Tier[Dispute, _ExplainedOutcome] | None] = [
        Tier("rules", partial(map, _decide_by_rules)),
        Tier(
            "reward_model",
            partial(_decide_by_model, model, settings),
            lambda dispute: not dispute.is_reward_models,
        )
        if model
        else None,
        Tier("judge", partial(_decide_by_judge, judge, cache)) if judge else None,
    ]
    results = []
    for history in run_cascade(disputes, tiers, costs):
        outcome, explanation = history.result
        tier = cast(LabelCheckTier, history.tier)
        results.append(LabelCheckResult(outcome, tier, "; ".join([explanation, *history.reasons])))
    return results


def _decide_by_rules(dispute: Dispute) -> Decided[_ExplainedOutcome]:
    """Decide a dispute from the label's certainty and either reply's flaws, mostly provisionally."""
    if dispute.is_certain:
        if dispute.differs or dispute.prediction_flaw:
            return Decided(("prediction_wrong", "the label is certain"))
        return Decided(("unsure", "the prediction may be right as well"), is_final=False)
    if dispute.label_flaw:
        return Decided(("doubted", f"in the label, {dispute.label_flaw}"), is_final=False)
    if dispute.prediction_flaw:  # That says nothing for the label, which a later tier may still find wrong.
        return Decided(("prediction_wrong", f"in the prediction, {dispute.prediction_flaw}"), is_final=False)
    if dispute.is_reward_models and dispute.is_executed:
        return Decided(("prediction_wrong", "the label was executed"), is_final=False)
    return Decided(("unsure", "both replies are well formed"), is_final=False)


def _decide_by_model(
    model: "RewardModel", settings: LabelCheckSettings, disputes: Sequence[Dispute]
) -> Iterator[Decided[_ExplainedOutcome]]:
    groups = [(dispute.context, (dispute.case.reference, dispute.prediction)) for dispute in disputes]
    for dispute, (label, prediction) in zip(disputes, model.score(groups), strict=True):
        yield _decide_by_scores(dispute, label, prediction, settings)


def _decide_by_scores(
    dispute: Dispute, label: Score, prediction: Score, settings: LabelCheckSettings
) -> Decided[_ExplainedOutcome]:
    """Decide a dispute from its two scores. Only a clear win for the label is final."""
    for_label = 1.0 if dispute.is_certain else 0.0 if dispute.label_flaw else label.probability
    for_prediction = 0.0 if dispute.prediction_flaw else prediction.probability
    why = f"it gives the label {for_label:.0%}, and the prediction {for_prediction:.0%}"
    if for_label < settings.doubt_threshold(dispute.case.reference):
        fault = dispute.label_flaw or _fault_of_label_alone(label, prediction)
        is_outdone = for_prediction >= settings.trust
        if dispute.label_flaw or (fault and is_outdone if dispute.is_executed else fault or is_outdone):
            return Decided(("doubted", f"{why}; in the label, {fault}" if fault else why), is_final=False)
        return Decided(
            ("prediction_wrong" if dispute.is_executed and dispute.differs else "unsure", why), is_final=False
        )
    is_outscored = dispute.differs and for_prediction < for_label
    if is_outscored or for_prediction < settings.doubt_threshold(dispute.prediction):
        return Decided(("prediction_wrong", why), is_final=for_label >= 0.5 > for_prediction)
    return Decided(("unsure", why), is_final=False)


def _fault_of_label_alone(label: Score, prediction: Score) -> str | None:
    """Return a fault suspected in the label and not in the prediction. A shared one is about the prompt."""
    shared = {suspect.reason for suspect in prediction.suspects}
    reasons = (suspect.reason for suspect in label.suspects if suspect.kind in FEATURES)
    return next((reason for reason in reasons if reason not in shared), None)


def _decide_by_judge(
    judge: JudgeSettings, cache: Path | None, disputes: Sequence[Dispute]
) -> Iterator[Decided[_ExplainedOutcome] | PassedOn]:
    """Yield the judge's decision on each dispute, unless it backs a flaw or rejects a certain label."""
    comparisons = [(dispute.case, dispute.case.reference, dispute.prediction) for dispute in disputes]
    for dispute, verdict in zip(disputes, compare(comparisons, judge, cache), strict=True):
        if isinstance(verdict, Ungraded):
            yield PassedOn(verdict.reason)
            continue
        for_label, for_prediction = (verdict.right in (side, "both") for side in ("first", "second"))
        is_for_a_flaw = (for_label and dispute.label_flaw) or (for_prediction and dispute.prediction_flaw)
        if is_for_a_flaw or (dispute.is_certain and not for_label):
            yield PassedOn()
        elif dispute.is_executed and not for_label:
            yield Decided(("doubted", verdict.explanation))
        else:
            yield Decided((_BY_VERDICT[verdict.right], verdict.explanation))
