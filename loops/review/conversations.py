"""Whole conversations on which the reward model and a task's checks disagree, and people's verdicts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from loops.evolution.played_tasks import PlayedTask
from loops.review.annotation_tasks import Answerable, Response
from reward.grading.grounding.text import contains
from reward.model.scores import RunScore
from synth.tasks.exclusions import Exclusion, RecordName, records_by_step, request_traits
from synth.world.world import World
from toolchat.formats.openai import without_reasoning
from toolchat.records import Call, LabelledEpisode, Message, Record, Tool

ConversationChoice = Literal["passed", "failed", "unfair_task", "absurd_record"]


class HardEpisode(Record):
    """It holds all that a verdict needs, so that a verdict outlives the stage that queued it."""

    format_version: Literal[1] = 1
    round: int
    episode: LabelledEpisode
    probability: float
    """The reward model's, that it passed."""
    solution: tuple[Call, ...]
    request: tuple[str, ...]
    """The traits of the request that it failed in, or else of its first."""
    records: tuple[RecordName, ...]
    """Those that the solution shows."""
    subjects: tuple[RecordName, ...]
    """Those of them that it shows alone, and that the conversation is therefore about."""

    @property
    def id(self) -> str:
        return self.episode.id


class ConversationResponse(Response):
    choice: ConversationChoice | None
    record: str = ""
    """The id of the absurd one."""


class ConversationFilters(Record):
    round: int
    tool: tuple[str, ...]


class ConversationTask(Answerable[ConversationResponse]):
    """A hard episode as a reviewer sees it, blind to what the checks and the model say."""

    tools: tuple[Tool, ...]
    conversation: tuple[Message, ...]
    solution: tuple[Call, ...]
    filters: ConversationFilters


class ConversationReview(Record):
    """The reviewers' joint verdict on one conversation."""

    hard: HardEpisode
    choice: ConversationChoice | None
    """None where they have no majority."""
    record: str = ""
    note: str = ""

    @property
    def relabelled(self) -> LabelledEpisode | None:
        """The episode with the reviewers' reward, if they gave one."""
        if self.choice not in ("passed", "failed"):
            return None
        episode, reward = self.hard.episode, float(self.choice == "passed")
        changes = {"reward": reward, "wrong_turn": None, "mistake": None}
        return episode if reward == episode.reward else episode.model_copy(update=changes)

    @property
    def exclusions(self) -> list[Exclusion]:
        """What the world bars from now on. With no record named, it is those that the task is about."""
        hard = self.hard
        if self.choice == "unfair_task":
            return [Exclusion(request=list(hard.request), note=self.note, case=hard.id)]
        named = [name for name in hard.records if contains(self.record, name.key)]
        absurd = named or hard.subjects or hard.records if self.choice == "absurd_record" else ()
        return [Exclusion(entity=entity, key=key, note=self.note, case=hard.id) for entity, key in absurd]


def disputed_episodes(
    played: Sequence[PlayedTask],
    scores: Mapping[str, RunScore],
    earlier: Iterable[HardEpisode],
    world: World,
    round: int,
    count: int,
) -> list[HardEpisode]:
    """Return the episodes on which the reward model is furthest from the checks, one to a task in a run."""

    def gap(episode: LabelledEpisode) -> float:
        return abs(scores[episode.id].probability - episode.reward)

    queued = {hard.episode.task_id for hard in earlier}
    widest = [(each, max(each.episodes, key=gap)) for each in played if each.task.id not in queued]
    disputed = sorted((pair for pair in widest if gap(pair[1]) > 0.5), key=lambda pair: -gap(pair[1]))
    return [
        _hard_episode(each, episode, scores[episode.id].probability, world, round)
        for each, episode in disputed[:count]
    ]


def conversation_task_of(hard: HardEpisode, dataset: str, reviewers: int) -> ConversationTask:
    return ConversationTask(
        id=hard.id,
        dataset=f"{dataset}-conversations",
        reviewers=reviewers,
        tools=hard.episode.tools,
        conversation=tuple(without_reasoning(hard.episode.messages)),
        solution=hard.solution,
        filters=ConversationFilters(
            round=hard.round, tool=tuple(sorted({call.name for call in hard.solution}))
        ),
    )


def conversation_review(hard: HardEpisode, task: ConversationTask) -> ConversationReview | None:
    """Return the majority verdict on a conversation, or None until enough reviewers have answered."""
    if not task.is_answered:
        return None
    [(choice, count)] = Counter(response.choice for response in task.labels).most_common(1)
    if 2 * count <= len(task.labels):
        return ConversationReview(hard=hard, choice=None)
    majority = [response for response in task.labels if response.choice == choice]
    return ConversationReview(
        hard=hard,
        choice=choice,
        record=" ".join(response.record for response in majority).strip(),
        note="; ".join(filter(None, (response.note.strip() for response in majority))),
    )


def _hard_episode(
    played: PlayedTask, episode: LabelledEpisode, probability: float, world: World, round: int
) -> HardEpisode:
    task = played.task
    by_step = records_by_step(task, world, task.solution)
    return HardEpisode(
        round=round,
        episode=episode,
        probability=probability,
        solution=tuple(step.call for step in task.solution),
        request=tuple(request_traits(task, episode.request)),
        records=tuple(dict.fromkeys(name for names in by_step for name in names)),
        subjects=tuple(dict.fromkeys(names[0] for names in by_step if len(names) == 1)),
    )
