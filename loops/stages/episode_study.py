"""The evolve stage's work on the student's episodes: their outcomes, what to train on, and what to review."""

from typing import TYPE_CHECKING, NamedTuple

from loops.evolution.on_policy import on_policy_dialogues
from loops.evolution.played_tasks import PlayedTask, dialogue_ids_by_task, played_tasks_of
from loops.review.conversations import HardEpisode, disputed_episodes
from loops.review.corrections import Corrections
from loops.review.store import HARD_EPISODES
from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import DIALOGUES, EPISODES, TAKEOVERS
from loops.stages.play import tasks_with_dialogues
from loops.stages.stage import earlier_rounds
from loops.stages.world import world_of
from reward.model.scores import RunScore
from reward.runs import runs_of
from synth.verification.overlap import EvaluationSets, NearDuplicateSet, wording_key
from toolchat.records import Dialogue

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel


class EpisodeStudy(NamedTuple):
    played: list[PlayedTask]
    on_policy: list[Dialogue]
    disputed: list[HardEpisode]


def study_episodes(round: Round, corrections: Corrections, model: "RewardModel") -> EpisodeStudy:
    """Return what follows from the round's episodes, on the tasks whose labels still stand."""
    config = round.config
    if not round[EPISODES].count_kept():
        return EpisodeStudy([], [], [])
    standing = dialogue_ids_by_task(
        each for each in round[DIALOGUES] if each.id not in corrections.replacements
    )
    played = played_tasks_of(round[EPISODES], tasks_with_dialogues(round), standing)
    scores: dict[str, RunScore] = {}
    for runs in batches(runs_of(episode for each in played for episode in each.episodes)):
        scores |= zip((run.id for run in runs), model.score_runs(runs), strict=True)
    on_policy = on_policy_dialogues(played, round[TAKEOVERS], scores, config.evolve.check, round.number)
    earlier = (hard for source in earlier_rounds(round) for hard in source[HARD_EPISODES])
    review = config.review
    room = min(int(review.conversations * review.budget), review.budget - review.audited)
    disputed = disputed_episodes(played, scores, earlier, world_of(round), round.number, room)
    return EpisodeStudy(played, _apart_from_held_out(round, on_policy), disputed)


def _apart_from_held_out(round: Round, dialogues: list[Dialogue]) -> list[Dialogue]:
    """Return the dialogues that overlap no held-out one. Their users have other words than were verified."""
    held_out = NearDuplicateSet(round.config.verify.near_duplicate, map(wording_key, round.setup[DIALOGUES]))
    outside = EvaluationSets(round.config.evaluation_sources)
    return [
        each for each in dialogues if wording_key(each) not in held_out and not outside.find_overlap(each)
    ]
