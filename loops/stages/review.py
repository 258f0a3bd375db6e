"""review: take people's verdicts as they stand, and amend what the last round composed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from loops.evolution.composition import Composition, FailedCase, Focus, add_reviewed_failures
from loops.review.sync import sync_review_queue, wait_for_responses
from loops.review.verdicts import Review
from loops.stages.stage import Output, Round, Shard, Stage
from synth.sampling_weights import SamplingWeights
from toolchat.records import Dialogue, Record

_COMPOSED = ("steering", "carried", "focus")


def review(shard: Shard) -> Iterator[Output]:
    round, last = shard.round, shard.round.previous
    assert last
    sync_review_queue(round.desk)
    wait_for_responses(round.desk, last.number)
    reviews, applied = round.desk.reviews(), {each.hard.id: each for each in last.reviews()}
    new = [each for each in reviews if each.hard.id not in applied or _says_more(each, applied[each.hard.id])]

    evolved = last["evolve"]
    steering = next(evolved.rows(SamplingWeights, "steering.jsonl"))
    carried, focus = evolved.rows(Dialogue, "carried.jsonl"), evolved.rows(Focus, "focus.jsonl")
    cleared = {each.hard.dialogue.id for each in new if each.right == "both"}
    mix = add_reviewed_failures(
        Composition(list(carried), steering.seeds, steering.expansions, list(focus)),
        list(filter(None, map(_failure, new))),
        {*last.corrections(reviews).replacements, *cleared},
        round.config.dialogues,
        round.config.evolve,
    )
    tables: dict[str, Sequence[Record]] = {
        "steering": [steering.model_copy(update={"seeds": mix.seeds, "expansions": mix.expansions})],
        "carried": mix.carried,
        "focus": mix.focus,
        "pairs": [pair for each in new for pair in each.pairs()],
    }
    yield Output(len(reviews), reviews, {"new_verdicts": len(new)}, tables)


def _says_more(review: Review, earlier: Review) -> bool:
    return (review.right, review.correction) != (earlier.right, earlier.correction)


def _failure(review: Review) -> FailedCase | None:
    """Whoever made a wrong label has failed. So has a model that people have ruled against."""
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


def _inputs(round: Round) -> list[Path]:
    """Not the responses. Once a round has begun, a late verdict waits for the next."""
    last = round.at(round.number - 1)
    tables = (path for name in (*_COMPOSED, "rulings") for path in last["evolve"].shards(f"{name}.jsonl"))
    return [*tables, *last["review"].shards()]


STAGE = Stage("review", review, _inputs, keys=("evolve", "dialogues"))
