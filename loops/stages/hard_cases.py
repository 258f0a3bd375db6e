"""The evolve stage's last step: pick the round's doubtful cases for review."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from loops.evolution.label_decisions import LabelDecision
from loops.evolution.probing import ProbeResult
from loops.review import candidates
from loops.review.cases import HardCase
from loops.review.corrections import Corrections
from loops.review.routing import ReviewSelector
from loops.review.store import HARD_CASES
from loops.run.round import Round
from loops.run.streams import by_case
from loops.run.tables import DIALOGUES, DRAFTS, GRADED_REPLIES, PAIRS
from loops.stages.stage import Shard, earlier_rounds
from reward.features.context import Context
from reward.grading.settings import JudgeSettings
from reward.judging.cascade import Decided, PassedOn, Tier, run_cascade
from reward.judging.judge import FLIPPED, Right, compare
from reward.model.evaluation import Margin
from reward.pairs.candidates import make_pair
from synth.verification.tiers import REWARD_CHECK, apply_rules
from toolchat.identity import seeded
from toolchat.records import Dialogue, Pair, Reply, Verdict

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel


def select_hard_cases(
    shard: Shard,
    probes: Sequence[ProbeResult],
    decisions: Sequence[LabelDecision],
    margins: Sequence[Margin],
    model: "RewardModel",
    budget: int,
) -> list[HardCase]:
    """Return the cases to queue for review: the most doubtful ones, mixed with a random audit."""
    round, config = shard.round, shard.round.config
    accepted, filtered = round.dialogues(), _filtered_dialogues(round)
    earlier = (case for source in earlier_rounds(round) for case in source[HARD_CASES])
    selector = ReviewSelector(round.number, lambda name: filtered.get(name) or accepted[name], earlier)

    rng = seeded(config.seed, round.number, "audit")
    overturned = Corrections(decisions).replacements
    new = (row for row in round[DIALOGUES] if row.provenance.round == round.number)
    audit = selector.audit(
        (case for row in new if row.id not in overturned for case in row.cases()),
        round[PAIRS],
        config.review.audited,
        rng,
    )

    found = candidates.from_label_check(probes, decisions) | candidates.from_margins(margins)
    found["judge_flips"] += _pairs_with_judge_flips(round)
    found["no_reply_right"] = list(candidates.unsolved_pairs(round.cases(), round[GRADED_REPLIES]))
    found["filtered_by_model"] = list(candidates.filtered_pairs(list(filtered.values())[:budget], model))
    queued = selector.hardest(found, max(budget - len(audit), 0))
    for case in audit:  # Spread out, so that a queue that is left half done still has a fair audit.
        queued.insert(rng.randint(0, len(queued)), case)
    return _with_opinions(queued, model, config.judge, shard.response_cache)


def _filtered_dialogues(round: Round) -> dict[str, Dialogue]:
    """Return the dialogues that the reward model has rejected in `verify`, by id."""
    rejects = round[DIALOGUES.rejects]
    names = {row.id for row in rejects if row.reason == f"failed_{REWARD_CHECK}"}
    drafts = (row for row in round[DRAFTS] if row.dialogue.id in names) if names else ()
    return {row.id: row for row in map(apply_rules, drafts) if isinstance(row, Dialogue)}


def _pairs_with_judge_flips(round: Round) -> Iterator[Pair]:
    """Yield a pair for each reply on which the judge changed its mind when the order was swapped."""
    rejects = round[GRADED_REPLIES.rejects]
    flipped = (Reply.model_validate(row.row) for row in rejects if FLIPPED in row.detail)
    for case, replies in by_case(round.cases(), flipped, lambda row: row.case_id):
        yield from (make_pair(case, reply, ()) for reply in replies)


def _with_opinions(
    queued: Sequence[HardCase], model: "RewardModel", judge: JudgeSettings | None, cache: Path | None
) -> list[HardCase]:
    """Return the cases with their margins and each tier's opinion, which people's verdicts then test."""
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
