"""evolve: find the model's failures on training data, steer the next plan by them, and queue hard cases."""

from pathlib import Path

from loops.evolution.ledger import Entry, record_outcomes, steer
from loops.review.queue import select_hard_cases
from loops.stages.stage import Output, Round, Shard, Stage
from loops.stages.train import Trained
from reward.model.evaluation import model_margins
from toolchat.identity import seeded
from toolchat.records import Pair, Reject


def evolve(shard: Shard) -> Output:
    from reward.model.scorer import RewardModel

    round, settings = shard.round, shard.round.config.evolve
    pairs = _in_probing_order(round, shard.rows("pair", Pair))
    probed = pairs[: settings.probe_pairs]
    margins = model_margins(RewardModel.load(round.model), probed)
    rejects = [Reject(id=pair.id, reason="over_probe_budget") for pair in pairs[len(probed) :]]

    earlier = round.previous["evolve"].rows(Entry, "ledger.jsonl") if round.previous else []
    ledger = record_outcomes(earlier, margins)
    filtered = round["verify"].rows(Reject, "rejects.jsonl")
    hard_cases = select_hard_cases(round.number, margins, filtered, settings.review_budget)
    return Output(
        len(pairs),
        [*(margin.row() for margin in margins), *rejects],
        facts={"hard_cases": len(hard_cases)},
        tables={"ledger": ledger, "steering": [steer(ledger, margins, settings)], "hard_cases": hard_cases},
    )


def _in_probing_order(round: Round, pairs: list[Pair]) -> list[Pair]:
    """Case by case, and those that training did not reach first: the model has not been told their answer."""
    trained = {each.id for each in round["train"].rows(Trained)}
    return sorted(
        pairs, key=lambda pair: (pair.id in trained, seeded(round.config.seed, pair.case.id).random())
    )


def _inputs(round: Round) -> list[Path]:
    ledger = round.previous["evolve"].shards("ledger.jsonl") if round.previous else []
    return [round.model, *round["pair"].shards(), *round["verify"].shards("rejects.jsonl"), *ledger]


STAGE = Stage("evolve", evolve, _inputs, keys=("evolve", "seed"))
