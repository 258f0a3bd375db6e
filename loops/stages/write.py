"""write: put each task into words."""

from collections.abc import Iterator

from loops.run.streams import batches
from loops.run.tables import DRAFTS, TASKS, TOOL_INDEX
from loops.stages.feedback import PREVIOUS_FEW_SHOT_INDEX, previous_few_shot_index
from loops.stages.index import tool_splits
from loops.stages.seed import SEED_INPUTS, seed_examples_for
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import world_of
from retrieval.search.index import ToolIndex
from synth.drafts import Draft
from synth.episodes.forward import Forward
from synth.writers.writing import Studio, write_dialogues
from toolchat.privacy.imports import ImportScrubber


class WriteMetrics(StageMetrics):
    directions: dict[str, int] = {}


def write(shard: Shard) -> Iterator[Batch[Draft, WriteMetrics]]:
    """Turn this shard's tasks into draft dialogues."""
    context = _writer_context(shard)
    for plans in batches(shard.rows(TASKS)):
        forward = sum(bool(plan.situation) for plan in plans)
        metrics = WriteMetrics(directions={"backward": len(plans) - forward, "forward": forward})
        yield Batch(len(plans), write_dialogues(plans, context), metrics)


def _writer_context(shard: Shard) -> Studio:
    """Return the models, examples and settings that this shard's dialogues are written with."""
    round, config = shard.round, shard.round.config
    forward, solved = None, {}
    if config.writer and config.teacher:
        index = ToolIndex.load(round.setup.path(TOOL_INDEX)).subset(tool_splits(round)["train"])
        forward = Forward(
            config.writer, config.teacher, index, config.plan.tools_per_dialogue, world_of(round)
        )
    if config.writer and (few_shot_index := previous_few_shot_index(round)):
        targets = {plan.targets[0].name: plan.targets[0] for plan in shard.rows(TASKS)}
        solved = few_shot_index.writer_examples(targets)
    examples = seed_examples_for(round).model_copy(update={"solved": solved})
    privacy = ImportScrubber(config.privacy, config.agent_prompt)
    return Studio(
        config.agent_prompt, config.writer, config.execution, examples, forward, shard.response_cache, privacy
    )


STAGE = Stage(
    write,
    DRAFTS,
    WriteMetrics,
    inputs=[Input(TASKS), PREVIOUS_FEW_SHOT_INDEX, *SEED_INPUTS],
    keys=("writer", "teacher", "execution", "system_prompt", "privacy"),
    sharded=True,
    models=lambda config: [config.writer, config.teacher, config.execution.model],
)
