"""inherit: take from the run that `start_from` names the held-out tasks and the verdicts that still hold."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from loops.review.cases import HardCase
from loops.review.store import ReviewStore
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import TASKS, TOOLS, Table
from loops.stages.feedback import review_store
from loops.stages.index import tool_splits
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import world_of
from reward.grading.policy import breaches_in
from synth.task import Task
from synth.tasks.checks import why_outdated
from toolchat.progress import console
from toolchat.records import Reject, Tool

INHERITED_TASKS = Table("inherit", Task)


def inherit(shard: Shard) -> Iterator[Batch[Task, StageMetrics]]:
    """Keep each of the earlier run's validation and test tasks that plays out the same in this world."""
    round, world = shard.round, world_of(shard.round)
    earlier, splits = RunFolder(Path(round.config.start_from or "")), tool_splits(round)
    results: list[Task | Reject] = []
    for task in earlier.table(SETUP, TASKS):
        is_held_out = all(tool.name in splits[task.split] for tool in task.targets[:1])
        reason = why_outdated(task, world) if is_held_out else "its tool is no longer in its split"
        results.append(Reject(id=task.id, reason="outdated", detail=reason) if reason else task)
    _inherit_verdicts(ReviewStore(earlier, round.config.review), round, world.tools)
    yield Batch(len(results), results)


def _inherit_verdicts(earlier: ReviewStore, round: Round, tools: Mapping[str, Tool]) -> None:
    """Copy the answered cases whose tools and system prompt are still this run's."""
    trained, prompt = tool_splits(round)["train"], round.config.agent_prompt

    def still_holds(hard: HardCase) -> bool:
        dialogue = hard.dialogue
        offered = [
            tools[name].as_offered()
            for tool in dialogue.tools
            if (name := tool.disguises or tool.name) in tools
        ]
        called = {call.name for message in dialogue.messages for call in message.calls}
        is_unchanged = all(
            tool in offered for tool in dialogue.tools if tool.name in called and not tool.disguises
        )
        is_trained = all(tool.name in trained for tool in offered)
        has_same_prompt = prompt in dialogue.messages[0].content
        return is_unchanged and is_trained and has_same_prompt and not breaches_in(offered, dialogue.messages)

    reviews = earlier.reviews()
    kept = [review.hard for review in reviews if still_holds(review.hard)]
    review_store(round).adopt(kept, earlier)
    if reviews:
        console.print(f"{len(kept):,} of the earlier run's {len(reviews):,} verdicts still hold.")


STAGE = Stage(
    inherit,
    INHERITED_TASKS,
    StageMetrics,
    inputs=[Input(TOOLS)],
    keys=("start_from",),
    is_wanted=lambda round: round.config.start_from is not None,
)
