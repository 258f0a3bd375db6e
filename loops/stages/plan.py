"""plan: draw scenarios from the index, weighted by the ledger of past failures."""

from collections.abc import Iterator

from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import PLANS, TOOL_INDEX
from loops.stages.feedback import (
    CARRIED_DIALOGUES,
    PREVIOUS_FEW_SHOT_INDEX,
    SAMPLING_WEIGHTS,
    previous_few_shot_index,
    sampling_weights_for,
)
from loops.stages.index import tool_splits
from loops.stages.seed import SEED_INPUTS, seed_examples_for, traffic_for
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, the_setup
from retrieval.search.index import ToolIndex
from synth.plans import Plan
from synth.sampling_weights import SamplingWeights
from synth.tasks.planning import Planner
from toolchat.records import Split


def plan(shard: Shard) -> Iterator[Batch[Plan, StageMetrics]]:
    """Draw this shard's part of the round's plans."""
    round, config = shard.round, shard.round.config
    index, splits = ToolIndex.load(round.setup.path(TOOL_INDEX)), tool_splits(round)
    weights, examples = _planner_weights(round), seed_examples_for(round)
    settings = (
        config.plan if config.writer and config.teacher else config.plan.model_copy(update={"forward": 0})
    )
    counts = _plans_per_split(round)
    first, span = 0, shard.span(sum(counts.values()))
    for split, count in counts.items():
        perturb = (split != "train" and config.held_out.perturb) or config.perturb
        planner = Planner(index, splits, split, settings, weights, examples, perturb)
        for numbers in batches(range(max(span.start - first, 0), min(span.stop - first, count))):
            yield Batch(len(numbers), [planner.plan(config.seed, round.number, number) for number in numbers])
        first += count


def _plans_per_split(round: Round) -> dict[Split, int]:
    held_out = round.config.held_out
    if round.is_setup:
        sizes: dict[Split, int] = {
            "validation": held_out.validation_dialogues,
            "test": held_out.test_dialogues,
        }
        return {split: size for split, size in sizes.items() if split not in held_out.files}
    return {"train": round.config.dialogues - sum(1 for _ in CARRIED_DIALOGUES.rows_for(round))}


def _planner_weights(round: Round) -> SamplingWeights:
    """Return the round's sampling weights, with the logs' traffic and the cheaper tools to prefer."""
    few_shot_index = previous_few_shot_index(round)
    routes = few_shot_index.preferred_tools if few_shot_index else {}
    return sampling_weights_for(round).model_copy(update={"routes": routes, "traffic": traffic_for(round)})


STAGE = Stage(
    plan,
    PLANS,
    StageMetrics,
    inputs=[
        Input(TOOL_INDEX, the_setup),
        *SAMPLING_WEIGHTS.inputs,
        *CARRIED_DIALOGUES.inputs,
        PREVIOUS_FEW_SHOT_INDEX,
        *SEED_INPUTS,
    ],
    keys=("plan", "perturb", "teacher", "dialogues", "seed_dialogues", "held_out", "seed"),
    sharded=True,
)
