"""evaluate: the round's model on the fixed validation and test sets, beside the baselines."""

from data_cards.record import Metrics
from loops.stages.stage import Output, Shard, Stage
from reward.model.evaluation import accuracy, accuracy_by, baseline_margins, model_margins
from toolchat.errors import WorkError
from toolchat.records import Pair


def evaluate(shard: Shard) -> Output:
    from reward.model.scorer import RewardModel

    pairs = list(shard.round.setup["pair"].rows(Pair))
    margins, rejects = model_margins(RewardModel.load(shard.round.model), pairs)
    test = [margin for margin in margins if margin.pair.case.split == "test"]
    validation = [margin for margin in margins if margin.pair.case.split == "validation"]
    if not (test and validation):
        raise WorkError("The held-out replies are too long to score. Raise reward.max_length in a new run.")
    test_pairs = [margin.pair for margin in test]
    metrics = Metrics(
        reward_model=accuracy(test),
        length=accuracy(baseline_margins("length", test_pairs)),
        schema_only=accuracy(baseline_margins("schema_only", test_pairs)),
        validation=accuracy(validation),
        by_action=accuracy_by(lambda pair: pair.case.action, test),
        by_fault=accuracy_by(lambda pair: pair.faults[0], test),
        by_source=accuracy_by(lambda pair: pair.rejected.source, test),
    )
    results = [*(margin.row() for margin in margins), *rejects]
    return Output(len(pairs), results, facts={"metrics": metrics.model_dump()})


STAGE = Stage("evaluate", evaluate, lambda round: [round.model, *round.setup["pair"].shards()], keys=())
