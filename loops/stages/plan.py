"""plan: draw scenarios from the index, weighted by the ledger of past failures."""

from pathlib import Path

from loops.folder import SETUP
from loops.stages import steps
from loops.stages.index import tool_splits
from loops.stages.seed import loans_for, seed_files
from loops.stages.stage import Output, Round, Shard, Stage
from synth.planning import Steering
from synth.plans import Plan
from toolchat.records import Record, Split


def plan(shard: Shard) -> Output:
    from synth.steps import PlanDialogues

    round, config = shard.round, shard.round.config
    results: list[Record] = []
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
            perturb=config.perturb,
            steering=_steering(round),
            loans=loans_for(round),
            seed=config.seed,
            round=round.number,
            start=max(span.start - first, 0),
            stop=min(span.stop - first, budget),
        )
        results += steps.generate(step, Plan)
        first += budget
    return Output(len(span), results)


def _budgets(round: Round) -> dict[Split, int]:
    held_out = round.config.held_out
    if round.number == SETUP:
        return {"validation": held_out.validation_dialogues, "test": held_out.test_dialogues}
    return {"train": round.config.dialogues}


def _steering(round: Round) -> Steering:
    return next(round.previous["evolve"].rows(Steering, "steering.jsonl")) if round.previous else Steering()


def _inputs(round: Round) -> list[Path]:
    steering = round.previous["evolve"].shards("steering.jsonl") if round.previous else []
    return [round.index, *steering, *seed_files(round)]


STAGE = Stage(
    "plan",
    plan,
    _inputs,
    keys=("plan", "perturb", "teacher", "dialogues", "seed_dialogues", "held_out", "seed"),
    sharded=True,
)
