"""How the student's episodes came out on each task that it played."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from loops.evolution.probing import Mastery
from synth.task import Task
from toolchat.records import SOLUTION, Dialogue, LabelledEpisode


@dataclass(frozen=True)
class PlayedTask:
    task: Task
    dialogue_id: str
    """Of the round's dialogue for it."""
    episodes: list[LabelledEpisode]
    """The student's. There is at least one."""

    @property
    def failures(self) -> list[LabelledEpisode]:
        return [episode for episode in self.episodes if not episode.reward]

    @property
    def state(self) -> Mastery:
        """`failed` if every episode fails, `borderline` if some do, and otherwise `mastered`."""
        count = len(self.failures)
        return "failed" if count == len(self.episodes) else "borderline" if count else "mastered"


def dialogue_ids_by_task(dialogues: Iterable[Dialogue]) -> dict[str, str]:
    """Return the ids of the dialogues that are still their tasks' solutions, by task."""
    return {
        dialogue.provenance.plan: dialogue.id
        for dialogue in dialogues
        if dialogue.provenance.plan and not dialogue.provenance.repairs
    }


def played_tasks_of(
    episodes: Iterable[LabelledEpisode], tasks: Mapping[str, Task], dialogue_ids: Mapping[str, str]
) -> list[PlayedTask]:
    """Return the played tasks that are known to be solvable, as their solution passed with the same user."""
    own, solved = defaultdict(list), set()
    for episode in episodes:
        assert episode.split == "train", "held-out tasks must never steer a round"
        if episode.author != SOLUTION:
            own[episode.task_id].append(episode)
        if episode.reward:
            solved.add(episode.task_id)
    return [
        PlayedTask(tasks[name], dialogue_ids[name], own[name])
        for name in own
        if name in solved and name in dialogue_ids
    ]
