"""write: put each task into words."""

from collections.abc import Iterator

from loops.run.streams import batches
from loops.run.tables import DRAFTS, TASKS
from loops.stages.feedback import PREVIOUS_FEW_SHOT_INDEX, previous_few_shot_index
from loops.stages.phrase import PHRASED_TASKS
from loops.stages.seed import SEED_INPUTS, seed_examples_for
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import phrasebook_of, world_of
from synth.drafts import Draft
from synth.writers.need_first import NeedFirst
from synth.writers.writing import WriterContext, write_dialogues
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


def _writer_context(shard: Shard) -> WriterContext:
    """Return the models, examples and settings that this shard's dialogues are written with."""
    round, config = shard.round, shard.round.config
    few_shot_index = previous_few_shot_index(round) if config.writer else None
    solved = few_shot_index.requests_by_tool() if few_shot_index else {}
    return WriterContext(
        config.agent_prompt,
        config.writer,
        phrasebook_of(round),
        {task.id: task.edition for task in round[PHRASED_TASKS]},
        config.execution,
        seed_examples_for(round).model_copy(update={"solved": solved}),
        config.plan.personas,
        NeedFirst(config.writer, config.teacher, world_of(round))
        if config.writer and config.teacher
        else None,
        shard.response_cache,
        ImportScrubber(config.privacy, config.agent_prompt),
    )


STAGE = Stage(
    write,
    DRAFTS,
    WriteMetrics,
    inputs=[Input(TASKS), Input(PHRASED_TASKS), PREVIOUS_FEW_SHOT_INDEX, *SEED_INPUTS],
    keys=("writer", "teacher", "execution", "system_prompt", "privacy"),
    sharded=True,
    models=lambda config: [config.writer, config.teacher, config.execution.model],
)
