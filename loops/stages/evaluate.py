"""evaluate: the round's model on the fixed validation and test sets, beside the baselines."""

from collections.abc import Iterator

from data_cards.record import Metrics
from loops.evaluation.robustness import robustness_of
from loops.stages.stage import Output, Shard, Stage
from reward.model import evaluation
from reward.preferences import preferences_of
from toolchat.records import Pair


def evaluate(shard: Shard) -> Iterator[Output]:
    from reward.model.scorer import RewardModel

    model, held_out = RewardModel.load(shard.round.model), list(shard.round.setup["pair"].rows(Pair))
    measured, margins = {}, []
    for split in ("validation", "test"):
        pairs = [pair for pair in held_out if pair.case.split == split]
        sides = evaluation.score_pairs(model, preferences := preferences_of(pairs))
        measured[split] = evaluation.evaluate(preferences, sides)
        margins += evaluation.margins_of(pairs, sides)
    scorers = measured["test"].scorers
    metrics = Metrics(
        **{name: each.overall for name, each in scorers.items()},
        validation=measured["validation"].scorers["reward_model"].overall,
        by_action=scorers["reward_model"].by_action,
        by_fault=scorers["reward_model"].by_kind,
        by_source=scorers["reward_model"].by_source,
    )
    tested = [each for each in margins if each.pair.case.split == "test"]
    credits = ((each.pair.case, 0.5 if each.value == 0 else float(each.value > 0)) for each in tested)
    facts = {
        "metrics": metrics.model_dump(),
        "validation": metrics.validation.accuracy,
        "robustness": robustness_of(credits, shard.round.setup.dialogues()).model_dump(),
    }
    yield Output(len(held_out), [margin.row() for margin in margins], facts)


STAGE = Stage("evaluate", evaluate, lambda round: [round.model, *round.setup["pair"].shards()], keys=())
