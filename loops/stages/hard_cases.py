"""The evolve stage's last step: pick the round's doubtful cases for review."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from loops.evolution.label_decisions import LabelDecision
from loops.evolution.probing import ProbeResult
from loops.review import candidates
from loops.review.cases import HardCase
from loops.review.corrections import Corrections
from loops.review.opinions import with_opinions
from loops.review.routing import ReviewSelector
from loops.review.store import HARD_CASES
from loops.run.round import Round
from loops.run.streams import by_case
from loops.run.tables import DIALOGUES, DRAFTS, GRADED_REPLIES, PAIRS
from loops.stages.stage import Shard, earlier_rounds
from reward.judging.judge import FLIPPED
from reward.model.evaluation import Margin
from reward.pairs.candidates import make_pair
from synth.verification.tiers import REWARD_CHECK, apply_rules
from toolchat.identity import seeded
from toolchat.records import Dialogue, Pair, Reply

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel


def select_hard_cases(
    shard: Shard,
    probes: Sequence[ProbeResult],
    decisions: Sequence[LabelDecision],
    margins: Sequence[Margin],
    model: "RewardModel",
) -> list[HardCase]:
    """Return the cases to queue for review: the most doubtful ones, mixed with a random audit."""
    round, config, budget = shard.round, shard.round.config, shard.round.config.review.budget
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
    queued = selector.hardest(found, budget - len(audit))
    for case in audit:  # Spread out, so that a queue that is left half done still has a fair audit.
        queued.insert(rng.randint(0, len(queued)), case)
    return with_opinions(queued, model, config.judge, shard.response_cache)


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
