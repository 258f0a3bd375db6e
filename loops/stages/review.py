"""review: take people's verdicts as they stand, and amend what the last round composed."""

from collections.abc import Iterator

from loops.evolution.composition import Composition, FailedCase, add_reviewed_failures
from loops.review.edits import RowEdit, latest_edits
from loops.review.sync import sync_review_queue, wait_for_responses
from loops.review.verdicts import Review
from loops.stages.exclusions import excluded_dialogues, write_exclusions
from loops.stages.feedback import (
    CARRIED_DIALOGUES,
    CARRIED_PAIRS,
    CONVERSATION_REVIEWS,
    EDITS,
    FOCUS,
    LABEL_DECISIONS,
    REVIEWS,
    SAMPLING_WEIGHTS,
    corrections_up_to,
    review_store,
)
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, previous_round, trains_a_reward_model
from synth.drafts import with_provenance


class ReviewMetrics(StageMetrics):
    new_verdicts: int


def review(shard: Shard) -> Iterator[Batch[Review, ReviewMetrics]]:
    """Store the reviewers' verdicts so far, and add the new ones to the last round's feedback."""
    round, last = shard.round, shard.round.previous
    assert last
    sync_review_queue(review_store(round))
    wait_for_responses(review_store(round), last.number)
    reviews = review_store(round).reviews()
    applied = {old.hard.id: (old.right, old.correction) for old in last[REVIEWS]}
    new = [now for now in reviews if applied.get(now.hard.id) != (now.right, now.correction)]

    conversations = review_store(round).conversation_reviews()
    write_exclusions(round, conversations)

    edits = review_store(round).edits.read()
    corrections = corrections_up_to(last, reviews, edits)
    fresh = latest_edits(edits[sum(1 for _ in last[EDITS]) :]).values()
    kept = [edit for edit in fresh if not edit.is_dropped]
    edited = [with_provenance(edit.dialogue, origin="seeds") for edit in kept if edit.dialogue]

    [weights] = last[SAMPLING_WEIGHTS.from_evolve]
    carried, focus = last[CARRIED_DIALOGUES.from_evolve], last[FOCUS.from_evolve]
    cleared = {verdict.hard.dialogue.id for verdict in new if verdict.right == "both"}
    mix = add_reviewed_failures(
        Composition([*edited, *carried], weights.seeds, weights.expansions, list(focus)),
        list(filter(None, [*map(_as_failure, new), *map(_corrected_turn, kept)])),
        {*corrections.replacements, *cleared, *excluded_dialogues(last, conversations)},
        round.config.dialogues,
        round.config.evolve,
    )
    weights = weights.model_copy(update={"seeds": mix.seeds, "expansions": mix.expansions})
    pairs = [pair for verdict in new for pair in verdict.pairs()] + [
        pair for edit in kept for pair in edit.pairs
    ]
    tables = [
        SAMPLING_WEIGHTS.from_review.with_rows([weights]),
        CARRIED_DIALOGUES.from_review.with_rows(mix.carried),
        FOCUS.from_review.with_rows(mix.focus),
        CARRIED_PAIRS.from_review.with_rows(pairs),
        EDITS.with_rows(edits),
        CONVERSATION_REVIEWS.with_rows(conversations),
    ]
    earlier = list(last[CONVERSATION_REVIEWS])
    yield Batch(
        len(reviews),
        reviews,
        ReviewMetrics(new_verdicts=len(new) + len(fresh) + sum(now not in earlier for now in conversations)),
        tables,
    )


def _as_failure(review: Review) -> FailedCase | None:
    """Return a reviewed case as a failure to train on, if its label or a model's answer was wrong."""
    hard = review.hard
    was_fooled = hard.rival.source == "student" or hard.opinions.get("reward_model") == "second"
    if (
        review.dialogue
        and review.case
        and (review.overturns_label or (review.right == "first" and was_fooled))
    ):
        faults = [*review.faults, *(pair.faults[0] for pair in review.pairs())]
        return FailedCase(review.dialogue, review.case, tuple(dict.fromkeys(faults)))
    return None


def _corrected_turn(edit: RowEdit) -> FailedCase | None:
    """Return the turn that a person has given another label, as a failure to make more tasks from."""
    cases = [case for case in edit.dialogue.cases() if len(case.prompt) == edit.turn] if edit.dialogue else []
    faults = tuple(pair.faults[0] for pair in edit.pairs)
    return FailedCase(edit.dialogue, cases[0], faults) if edit.dialogue and cases else None


_AMENDED = (SAMPLING_WEIGHTS, CARRIED_DIALOGUES, FOCUS)
STAGE = Stage(
    review,
    REVIEWS,
    ReviewMetrics,
    other_tables=[*(table.from_review for table in (*_AMENDED, CARRIED_PAIRS)), CONVERSATION_REVIEWS, EDITS],
    # Not the responses. Once a round has begun, a late verdict waits for the next.
    inputs=[
        *(Input(table.from_evolve, previous_round) for table in _AMENDED),
        Input(LABEL_DECISIONS, previous_round),
        Input(REVIEWS, previous_round),
    ],
    keys=("evolve", "dialogues"),
    is_wanted=lambda round: round.previous is not None and trains_a_reward_model(round),
)
