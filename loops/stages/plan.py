"""plan: make tasks by walking the world, weighted by the ledger of past failures."""

from collections import Counter
from collections.abc import Iterator, Sequence

from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import DRAFTS, TASKS, TOOL_INDEX
from loops.stages.feedback import (
    CARRIED_DIALOGUES,
    PREVIOUS_FEW_SHOT_INDEX,
    SAMPLING_WEIGHTS,
    previous_few_shot_index,
    sampling_weights_for,
)
from loops.stages.index import tool_splits
from loops.stages.inherit import INHERITED_TASKS
from loops.stages.seed import SEED_INPUTS, seed_examples_for, traffic_for
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, the_setup
from loops.stages.verify import called_tools
from loops.stages.world import world_of
from retrieval.search.index import ToolIndex
from synth.sampling_weights import SamplingWeights
from synth.task import Task
from synth.tasks.exclusions import Exclusion, read_exclusions, why_excluded
from synth.tasks.planning import Planner
from synth.world.world import World
from toolchat.progress import track
from toolchat.records import Reject, Split


class PlanMetrics(StageMetrics):
    task_kinds: dict[str, int] = {}


def plan(shard: Shard) -> Iterator[Batch[Task, PlanMetrics]]:
    """Make this shard's part of the round's tasks."""
    round, config = shard.round, shard.round.config
    index, splits = ToolIndex.load(round.setup.path(TOOL_INDEX)), tool_splits(round)
    world, inherited = world_of(round), {(task.split, task.number): task for task in round[INHERITED_TASKS]}
    weights, examples = _planner_weights(round), seed_examples_for(round)
    settings = (
        config.plan if config.writer and config.teacher else config.plan.model_copy(update={"forward": 0})
    )
    counts, exclusions = _plans_per_split(round), read_exclusions(round.folder.world)
    first, span = 0, shard.span(sum(counts.values()))
    for split, count in counts.items():
        perturb = (split != "train" and config.held_out.perturb) or config.perturb
        planner = Planner(
            index,
            splits,
            split,
            settings,
            weights,
            examples,
            perturb,
            world,
            answered_elsewhere(round, world),
            called_tools(round.previous) if round.previous else (),
        )
        for numbers in batches(
            track(range(max(span.start - first, 0), min(span.stop - first, count)), "tasks")
        ):
            tasks = [
                inherited.get((split, number)) or planner.plan(config.seed, round.number, number)
                for number in numbers
            ]
            tasks = [_unless_excluded(task, world, exclusions) for task in tasks]
            kinds = Counter(task.kind for task in tasks if isinstance(task, Task))
            yield Batch(len(numbers), tasks, PlanMetrics(task_kinds=kinds))
        first += count


def answered_elsewhere(round: Round, world: World) -> set[str]:
    """Return the tools that a language model or the real tool can answer for, if the world cannot."""
    execution = round.config.execution
    return {
        name
        for name, tool in world.tools.items()
        if execution.model or (execution.live and execution.permits(tool))
    }


def _unless_excluded(task: Task | Reject, world: World, exclusions: Sequence[Exclusion]) -> Task | Reject:
    reason = isinstance(task, Task) and why_excluded(task, world, exclusions)
    return Reject(id=task.id, reason="excluded", detail=reason) if reason else task


def _can_be_written(shard: Shard) -> bool:
    """Whether a shard has tasks, or has plans of 0.1.0 that were all put into words. Others are made anew."""
    first = next(shard.round[TASKS].rows_of_shard(shard.number, 0, 1), None)
    if not first or first.checks:
        return True
    written = shard.round[DRAFTS].stage
    markers = written.markers()
    are_intact = (marker.is_intact(written.path / name) for marker in markers for name in marker.files)
    return len(markers) >= shard.count and all(are_intact)


def _plans_per_split(round: Round) -> dict[Split, int]:
    held_out = round.config.held_out
    if round.is_setup:
        sizes: dict[Split, int] = {
            "validation": held_out.validation_dialogues,
            "test": held_out.test_dialogues,
        }
        return {split: size for split, size in sizes.items() if split not in held_out.files}
    # If `dialogues` has been raised, this round makes up for those that were finished with fewer.
    rounds = [round.at(number) for number in range(1, round.number + 1)]
    planned = sum(marker.read for earlier in rounds[:-1] for marker in STAGE.folder(earlier).markers())
    carried = sum(1 for each in rounds for _ in CARRIED_DIALOGUES.rows_for(each))
    return {"train": max(round.config.dialogues * round.number - planned - carried, 0)}


def _still_holds(shard: Shard) -> bool:
    """Whether a shard's tasks can be used. The last round that was begun grows when `dialogues` is raised."""
    round, marker = shard.round, shard.folder.marker(shard.number)
    is_last = not round.is_setup and round.number == round.folder.last_round_begun()
    has_grown = is_last and marker is not None and marker.settings["dialogues"] < round.config.dialogues
    return not has_grown and _can_be_written(shard)


def _planner_weights(round: Round) -> SamplingWeights:
    """Return the round's sampling weights, with the logs' traffic and the cheaper tools to prefer."""
    few_shot_index = previous_few_shot_index(round)
    routes = few_shot_index.preferred_tools if few_shot_index else {}
    return sampling_weights_for(round).model_copy(update={"routes": routes, "traffic": traffic_for(round)})


STAGE = Stage(
    plan,
    TASKS,
    PlanMetrics,
    inputs=[
        Input(TOOL_INDEX, the_setup),
        *SAMPLING_WEIGHTS.inputs,
        *CARRIED_DIALOGUES.inputs,
        PREVIOUS_FEW_SHOT_INDEX,
        *SEED_INPUTS,
        Input(INHERITED_TASKS),
    ],
    keys=("plan", "perturb", "teacher", "dialogues", "seed_dialogues", "held_out", "seed"),
    sharded=True,
    still_holds=_still_holds,
)
