"""plan: draw scenarios from the index, weighted by the ledger of past failures."""

from collections.abc import Iterator
from pathlib import Path

from loops.run.folder import SETUP
from loops.stages import steps
from loops.stages.carryover import bank_files, inherited_bank
from loops.stages.index import tool_splits
from loops.stages.seed import loans_for, seed_files, traffic_for
from loops.stages.stage import Output, Round, Shard, Stage
from synth.plans import Plan
from synth.sampling_weights import SamplingWeights
from toolchat.records import Dialogue, Split


def plan(shard: Shard) -> Iterator[Output]:
    from synth.steps import PlanDialogues

    round, config = shard.round, shard.round.config
    first = 0
    budgets = _budgets(round)
    span = shard.span(sum(budgets.values()))
    for split, budget in budgets.items():
        step = PlanDialogues(
            index=str(round.index),
            splits=tool_splits(round),
            split=split,
            settings=config.plan
            if config.writer and config.teacher
            else config.plan.model_copy(update={"forward": 0}),
            perturb=(split != "train" and config.held_out.perturb) or config.perturb,
            steering=_steering(round),
            loans=loans_for(round),
            seed=config.seed,
            round=round.number,
            start=max(span.start - first, 0),
            stop=min(span.stop - first, budget),
        )
        yield from (Output(0, results) for results in steps.generate(step, Plan))
        first += budget
    yield Output(len(span), [])


def _budgets(round: Round) -> dict[Split, int]:
    held_out = round.config.held_out
    if round.number == SETUP:
        sizes: dict[Split, int] = {
            "validation": held_out.validation_dialogues,
            "test": held_out.test_dialogues,
        }
        return {split: size for split, size in sizes.items() if split not in held_out.files}
    return {"train": round.config.dialogues - sum(1 for _ in round.inherited(Dialogue, "carried"))}


def _steering(round: Round) -> SamplingWeights:
    steering, bank = (
        next(round.inherited(SamplingWeights, "steering"), SamplingWeights()),
        inherited_bank(round),
    )
    return steering.model_copy(
        update={"routes": bank.preferred_tools if bank else {}, "traffic": traffic_for(round)}
    )


def _inputs(round: Round) -> list[Path]:
    return [
        round.index,
        *round.inherited_files("steering", "carried"),
        *bank_files(round),
        *seed_files(round),
    ]


STAGE = Stage(
    "plan",
    plan,
    _inputs,
    keys=("plan", "perturb", "teacher", "dialogues", "seed_dialogues", "held_out", "seed"),
    sharded=True,
)
