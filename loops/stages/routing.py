"""The evolve stage's last step: gather the round's doubts, and pick the cases for review."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from loops.evolution.label_decisions import LabelDecision
from loops.evolution.probing import ProbeResult
from loops.review import candidates
from loops.review.cases import HardCase
from loops.review.corrections import Corrections
from loops.review.opinions import with_opinions
from loops.review.routing import ReviewSelector
from loops.run.folder import StageFolder
from loops.run.streams import by_case
from loops.stages.stage import Round, Shard
from reward.judging.judge import FLIPPED
from reward.model.evaluation import Margin
from reward.pairs.candidates import make_pair
from synth.drafts import Draft
from synth.verification.tiers import REWARD_CHECK, apply_rules
from toolchat.identity import seeded
from toolchat.records import Dialogue, GradedReply, Pair, Reject, Reply

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel


def hard_cases(
    shard: Shard,
    trials: Sequence[ProbeResult],
    rulings: Sequence[LabelDecision],
    margins: Sequence[Margin],
    model: "RewardModel",
) -> list[HardCase]:
    round, config, budget = shard.round, shard.round.config, shard.round.config.review.budget
    accepted, filtered = round.dialogues(), _filtered(round)
    earlier = (each for stage in _earlier(round) for each in stage.rows(HardCase, "hard_cases.jsonl"))
    router = ReviewSelector(round.number, lambda name: filtered.get(name) or accepted[name], earlier)

    rng = seeded(config.seed, round.number, "audit")
    overturned = Corrections(rulings).replacements
    new = (each for each in round["verify"].rows(Dialogue) if each.provenance.round == round.number)
    audit = router.audit(
        (case for each in new if each.id not in overturned for case in each.cases()),
        round["pair"].rows(Pair),
        config.review.audited,
        rng,
    )

    found = candidates.from_label_check(trials, rulings) | candidates.from_margins(margins)
    found["judge_flips"] += _ungraded_on_a_flip(round)
    found["no_reply_right"] = list(candidates.unsolved_pairs(round.cases(), round["grade"].rows(GradedReply)))
    found["filtered_by_model"] = list(candidates.filtered_pairs(list(filtered.values())[:budget], model))
    queued = router.hardest(found, budget - len(audit))
    for each in audit:  # Spread out, so that a queue that is left half done still has a fair audit.
        queued.insert(rng.randint(0, len(queued)), each)
    return with_opinions(queued, model, config.judge, shard.journal("evolve"))


def routing_files(round: Round) -> list[Path]:
    earlier = (path for stage in _earlier(round) for path in stage.shards("hard_cases.jsonl"))
    return [*round["verify"].shards("rejects.jsonl"), *earlier]


def _earlier(round: Round) -> list[StageFolder]:
    return [round.at(number)["evolve"] for number in range(1, round.number)]


def _filtered(round: Round) -> dict[str, Dialogue]:
    rejects = round["verify"].rows(Reject, "rejects.jsonl")
    names = {each.id for each in rejects if each.reason == f"failed_{REWARD_CHECK}"}
    drafts = (each for each in round["write"].rows(Draft) if each.dialogue.id in names) if names else ()
    return {each.id: each for each in map(apply_rules, drafts) if isinstance(each, Dialogue)}


def _ungraded_on_a_flip(round: Round) -> Iterator[Pair]:
    rejects = round["grade"].rows(Reject, "rejects.jsonl")
    flipped = (Reply.model_validate(each.row) for each in rejects if FLIPPED in each.detail)
    for case, replies in by_case(round.cases(), flipped, lambda each: each.case_id):
        yield from (make_pair(case, reply, ()) for reply in replies)
