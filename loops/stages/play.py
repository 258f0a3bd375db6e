"""play: the student plays the round's tasks several times, and the solution takes over where it fails."""

from collections.abc import Iterator

from loops.evaluation.labelled_episodes import play_and_label
from loops.evolution.played_tasks import dialogue_ids_by_task
from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import DIALOGUES, EPISODES, REWARD_MODEL, TAKEOVERS, TASKS
from loops.stages.feedback import PREVIOUS_STUDENT, previous_student
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import simulation_of
from reward.grading.consent.model import release_consent_model
from synth.task import Task
from toolchat.identity import seed_from, seeded
from toolchat.records import LabelledEpisode


def play(shard: Shard) -> Iterator[Batch[LabelledEpisode, StageMetrics]]:
    """Play this shard's part of the tasks. One that is carried over meets a new user in each round."""
    round, config, student = shard.round, shard.round.config, previous_student(shard.round)
    assert student
    simulation = simulation_of(round, tasks_with_dialogues(round).values())
    draws = {
        task.id: seeded(config.seed, round.number, "play", task.id).random()
        for task in simulation.tasks_of("train")
    }
    count = config.evolve.probe_tasks or sum(draw < student.share for draw in draws.values())
    drawn = sorted(draws, key=draws.__getitem__)[:count]
    if not (own := [simulation.task(drawn[at]) for at in shard.span(len(drawn))]):
        return
    seed = seed_from(config.seed, round.number) % 2**30
    played = play_and_label(student, simulation, own, config.evolve.episodes, seed, shard.response_cache)
    for batch in batches(played):
        takeovers = TAKEOVERS.with_rows([takeover for each in batch for takeover in each.takeovers])
        yield Batch(len(batch), [each.episode for each in batch], tables=[takeovers])
    release_consent_model()


def tasks_with_dialogues(round: Round) -> dict[str, Task]:
    """Return by id the tasks whose dialogues the round has accepted, or has carried over."""
    wanted = dialogue_ids_by_task(round[DIALOGUES])
    rounds = map(round.at, range(1, round.number + 1))
    return {task.id: task for source in rounds for task in source[TASKS] if task.id in wanted}


def _is_wanted(round: Round) -> bool:
    """Whether the student is probed, and the round was not trained by a version that had no such stage."""
    is_trained_without = round.files(REWARD_MODEL) and not round[EPISODES].stage.path.exists()
    return round.config.probes_with_episodes and not is_trained_without


STAGE = Stage(
    play,
    EPISODES,
    StageMetrics,
    other_tables=[TAKEOVERS],
    inputs=[Input(DIALOGUES), PREVIOUS_STUDENT],
    keys=("student", "evolve", "environment", "seed"),
    sharded=True,
    is_wanted=_is_wanted,
    models=lambda config: [config.student, config.environment.voice],
)
