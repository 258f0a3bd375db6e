"""evaluate: the round's model on the fixed validation and test sets, beside the baselines."""

from collections.abc import Iterator

from data_cards.record import Metrics, Robustness
from loops.evaluation.robustness import robustness_of
from loops.evolution.stopping import Curve, best_round
from loops.run.round import Round
from loops.run.tables import PAIRS, REWARD_MODEL, Table
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, the_setup, trains_a_reward_model
from reward.model import evaluation
from reward.preferences import preferences_of

MARGINS = Table("evaluate", evaluation.MarginRow)


class EvaluateMetrics(StageMetrics):
    metrics: Metrics
    robustness: Robustness


def evaluate(shard: Shard) -> Iterator[Batch[evaluation.MarginRow, EvaluateMetrics]]:
    """Score the held-out pairs with the round's reward model and the baselines."""
    from reward.model.scorer import RewardModel

    model, held_out = RewardModel.load(shard.round.path(REWARD_MODEL)), list(shard.round.setup[PAIRS])
    measured, margins = {}, []
    for split in ("validation", "test"):
        pairs = [pair for pair in held_out if pair.case.split == split]
        sides = evaluation.score_pairs(model, preferences := preferences_of(pairs))
        measured[split] = evaluation.evaluate(preferences, sides)
        margins += evaluation.margins_of(pairs, sides)
    scorers = measured["test"].scorers
    metrics = Metrics(
        **{name: scorer.overall for name, scorer in scorers.items()},
        validation=measured["validation"].scorers["reward_model"].overall,
        by_action=scorers["reward_model"].by_action,
        by_fault=scorers["reward_model"].by_kind,
        by_source=scorers["reward_model"].by_source,
    )
    tested = [margin for margin in margins if margin.pair.case.split == "test"]
    credits = ((margin.pair.case, 0.5 if margin.value == 0 else float(margin.value > 0)) for margin in tested)
    robustness = robustness_of(credits, shard.round.setup.dialogues())
    rows = [evaluation.MarginRow(id=margin.pair.id, margin=margin.value) for margin in margins]
    yield Batch(len(held_out), rows, EvaluateMetrics(metrics=metrics, robustness=robustness))


def reward_model_curve(last: Round) -> Curve:
    """Return the reward model's validation accuracy in each round up to `last`."""
    return {
        number: found.metrics.validation.accuracy for number, found in STAGE.metrics_by_round(last).items()
    }


def best_round_up_to(last: Round) -> Round:
    """Return the round whose reward model is best on validation, or `last` if none is measured yet."""
    return last.at(best_round(reward_model_curve(last)) or last.number)


BEST_REWARD_MODEL = Input(REWARD_MODEL, lambda round: [best_round_up_to(round)])
STAGE = Stage(
    evaluate,
    MARGINS,
    EvaluateMetrics,
    inputs=[Input(REWARD_MODEL), Input(PAIRS, the_setup)],
    keys=(),
    is_wanted=trains_a_reward_model,
)
