"""What each machine tier makes of the queued cases, so that people's verdicts can test it."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from loops.review.cases import HardCase
from reward.features.context import Context
from reward.grading.settings import JudgeSettings
from reward.judging.cascade import Decided, PassedOn, Tier, run_cascade
from reward.judging.judge import Right, compare
from toolchat.records import Verdict

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel


def with_opinions(
    queued: Sequence[HardCase], model: "RewardModel", judge: JudgeSettings | None, cache: Path | None
) -> list[HardCase]:
    """Return the cases with the reward model's margin, and each tier's opinion on which reply is right."""
    groups = [
        (Context(hard.case.tools, hard.case.prompt), (hard.case.reference, hard.rival.message))
        for hard in queued
    ]
    scored = [
        hard.model_copy(update={"margin": round(label.score - rival.score, 4)})
        for hard, (label, rival) in zip(queued, model.score(groups), strict=True)
    ]
    # No opinion is final, so that every tier sees every case.
    tiers: list[Tier[HardCase, Right] | None] = [
        Tier(
            "rules",
            lambda cases: [Decided("first", is_final=False) for _ in cases],
            lambda hard: bool(hard.faults),
        ),
        Tier("reward_model", partial(map, _opinion_from_margin)),
        Tier("judge", partial(_opinions_of_judge, judge, cache)) if judge else None,
    ]
    return [
        hard.model_copy(update={"opinions": history.by_tier})
        for hard, history in zip(scored, run_cascade(scored, tiers), strict=True)
    ]


def _opinion_from_margin(hard: HardCase) -> Decided[Right] | PassedOn:
    """Return which reply the reward model scores higher. A tie is no opinion."""
    if not hard.margin:
        return PassedOn()
    return Decided("first" if hard.margin > 0 else "second", is_final=False)


def _opinions_of_judge(
    judge: JudgeSettings, cache: Path | None, cases: Sequence[HardCase]
) -> Iterator[Decided[Right] | PassedOn]:
    comparisons = [(hard.case, hard.case.reference, hard.rival.message) for hard in cases]
    for verdict in compare(comparisons, judge, cache):
        yield Decided(verdict.right, is_final=False) if isinstance(verdict, Verdict) else PassedOn()
