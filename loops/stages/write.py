"""write: put each plan into words."""

from loops.stages import steps
from loops.stages.seed import loans_for, seed_files
from loops.stages.stage import Output, Shard, Stage
from synth.writing import Draft
from toolchat.records import Plan


def write(shard: Shard) -> Output:
    from synth.steps import WriteDialogues

    config, plans = shard.round.config, shard.rows("plan", Plan)
    step = WriteDialogues(
        system_prompt=config.system_prompt,
        writer=config.writer,
        loans=loans_for(shard.round),
        journal=str(shard.journal("write")),
    )
    return Output(len(plans), steps.process(step, plans, Draft))


STAGE = Stage(
    "write",
    write,
    lambda round: [*round["plan"].shards(), *seed_files(round)],
    keys=("writer", "system_prompt"),
    sharded=True,
)
