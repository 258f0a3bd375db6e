"""play: the student's episodes on some of the round's tasks, labelled for the reward model."""

from collections.abc import Iterator

from loops.evaluation.labelled_episodes import play_and_label
from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import EPISODES, TASKS
from loops.stages.feedback import PREVIOUS_STUDENT, previous_student
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import simulation_of
from reward.grading.consent.model import release_consent_model
from toolchat.identity import seeded
from toolchat.records import LabelledEpisode


def play(shard: Shard) -> Iterator[Batch[LabelledEpisode, StageMetrics]]:
    round, config, student = shard.round, shard.round.config, previous_student(shard.round)
    assert student
    simulation = simulation_of(round, round[TASKS])
    tasks = sorted(
        simulation.tasks_of("train"), key=lambda task: seeded(config.seed, "play", task.id).random()
    )
    own = [tasks[at] for at in shard.span(min(config.pairs.played_tasks, len(tasks)))]
    samples = config.pairs.episodes_per_task
    for results in batches(
        play_and_label(student, simulation, own, samples, config.seed, shard.response_cache)
    ):
        yield Batch(len(results), results)
    release_consent_model()


def plays_episodes(round: Round) -> bool:
    return round.config.plays_for_the_reward_model


STAGE = Stage(
    play,
    EPISODES,
    StageMetrics,
    inputs=[Input(TASKS), PREVIOUS_STUDENT],
    keys=("student", "pairs", "environment", "seed"),
    sharded=True,
    is_wanted=plays_episodes,
    models=lambda config: [config.student, config.environment.voice],
)
