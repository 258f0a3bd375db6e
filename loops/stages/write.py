"""write: put each plan into words."""

from loops.stages import steps
from loops.stages.index import tool_splits
from loops.stages.inheritance import bank_files, inherited_bank
from loops.stages.seed import loans_for, seed_files
from loops.stages.stage import Output, Shard, Stage
from synth.drafts import Draft
from synth.plans import Plan


def write(shard: Shard) -> Output:
    from synth.steps import WriteDialogues

    config, plans = shard.round.config, shard.rows("plan", Plan)
    bank = inherited_bank(shard.round) if config.writer else None
    solved = bank.for_writer({each.targets[0].name: each.targets[0] for each in plans}) if bank else {}
    step = WriteDialogues(
        system_prompt=config.system_prompt,
        writer=config.writer,
        execution=config.execution,
        teacher=config.teacher,
        index=str(shard.round.index),
        retrievable=tool_splits(shard.round)["train"],
        tools_per_turn=config.plan.tools_per_dialogue,
        loans=loans_for(shard.round).model_copy(update={"solved": solved}),
        journal=str(shard.journal("write")),
    )
    forward = sum(plan.situation is not None for plan in plans)
    facts = {"directions": {"backward": len(plans) - forward, "forward": forward}}
    return Output(len(plans), steps.process(step, plans, Draft), facts)


STAGE = Stage(
    "write",
    write,
    lambda round: [*round["plan"].shards(), *bank_files(round), *seed_files(round)],
    keys=("writer", "teacher", "execution", "system_prompt"),
    sharded=True,
)
