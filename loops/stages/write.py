"""write: put each plan into words."""

from collections.abc import Iterator

from loops.stages import steps
from loops.stages.carryover import bank_files, inherited_bank
from loops.stages.index import tool_splits
from loops.stages.seed import loans_for, seed_files
from loops.stages.stage import Output, Shard, Stage
from synth.drafts import Draft
from synth.plans import Plan
from toolchat.records import Tool


def write(shard: Shard) -> Iterator[Output]:
    from synth.steps import WriteDialogues

    config = shard.round.config
    directions = {"backward": 0, "forward": 0}
    targets: dict[str, Tool] = {}
    for plan in shard.rows("plan", Plan):
        directions["forward" if plan.situation else "backward"] += 1
        targets[plan.targets[0].name] = plan.targets[0]
    bank = inherited_bank(shard.round) if config.writer else None
    solved = bank.writer_examples(targets) if bank else {}
    step = WriteDialogues(
        system_prompt=config.agent_prompt,
        writer=config.writer,
        execution=config.execution,
        privacy=config.privacy,
        teacher=config.teacher,
        index=str(shard.round.index),
        retrievable=tool_splits(shard.round)["train"],
        tools_per_turn=config.plan.tools_per_dialogue,
        loans=loans_for(shard.round).model_copy(update={"solved": solved}),
        journal=str(shard.journal("write")),
    )
    for read, results in steps.process(step, shard.rows("plan", Plan), Draft):
        yield Output(read, results, {"directions": directions})


STAGE = Stage(
    "write",
    write,
    lambda round: [*round["plan"].shards(), *bank_files(round), *seed_files(round)],
    keys=("writer", "teacher", "execution", "system_prompt", "privacy"),
    sharded=True,
    asks=lambda config: [config.writer, config.teacher, config.execution.model],
)
