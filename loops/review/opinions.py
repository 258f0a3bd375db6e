"""What each machine tier makes of the queued cases, so that people's verdicts can test it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from loops.evolution.label_check import Tier
from loops.review.cases import HardCase
from reward.features.context import Context
from reward.grading.settings import JudgeSettings
from reward.judging import judge as judging
from toolchat.records import Verdict

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel


def with_opinions(
    queued: Sequence[HardCase], model: "RewardModel", judge: JudgeSettings | None, journal: Path | None
) -> list[HardCase]:
    contests = [(each.case, each.case.reference, each.rival.message) for each in queued]
    scores = model.score([(Context(case.tools, case.prompt), sides) for case, *sides in contests])
    verdicts = judging.compare(contests, judge, journal) if judge else [None] * len(queued)
    heard = []
    for each, (label, rival), verdict in zip(queued, scores, verdicts, strict=True):
        margin = round(label.score - rival.score, 4)
        opinions: dict[Tier, judging.Right] = {"rules": "first"} if each.faults else {}
        if margin:
            opinions["reward_model"] = "first" if margin > 0 else "second"
        if isinstance(verdict, Verdict):
            opinions["judge"] = verdict.right
        heard.append(each.model_copy(update={"margin": margin, "opinions": opinions}))
    return heard
