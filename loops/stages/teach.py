"""teach: train the student further on this round's data, with its corrected labels, or on its tasks."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from loops.run.round import Round
from loops.run.tables import (
    DIALOGUES,
    EPISODES,
    ON_POLICY,
    PAIRS,
    REWARD_MODEL,
    STUDENT_MODEL,
    TAKEOVERS,
    TASKS,
    Table,
)
from loops.stages.evaluate import BEST_REWARD_MODEL, best_round_up_to
from loops.stages.feedback import (
    CURRICULUM,
    LABEL_DECISIONS,
    PREVIOUS_STUDENT,
    REVIEWS,
    corrections_up_to,
    previous_student,
)
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import simulation_of
from loops.student import rewards
from loops.student.training_data import TrainingData, TrainingExample
from reward.pairs.candidates import make_pair
from reward.pairs.runs import FIRST_MISTAKE
from toolchat.identity import seed_from
from toolchat.records import Json, Pair, Reply

if TYPE_CHECKING:
    from loops.student.training import StudentTrainingResult

TRAINING_EXAMPLES = Table("teach", TrainingExample)


class TeachMetrics(StageMetrics):
    teaching: Json


def teach(shard: Shard) -> Iterator[Batch[TrainingExample, TeachMetrics]]:
    """Train the student on the round's corrected data, and save it."""
    trained = _train_on_rank(shard)
    assert trained, "only the first rank gets here"
    metrics, results = trained
    yield Batch(len(results), results, TeachMetrics(teaching=metrics.model_dump()))


def _train_on_rank(shard: Shard) -> "StudentTrainingResult | None":
    """Run this rank's part of the student's training. Only the first rank gets a result."""
    from loops.student import training

    round, config = shard.round, shard.round.config
    student, corrections = previous_student(round), corrections_up_to(round)
    assert student and student.train
    data = TrainingData(
        [*corrections.dialogues(round[DIALOGUES]), *corrections.on_policy(round[ON_POLICY])],
        [*corrections.pairs(round[PAIRS]), *_takeover_pairs(round)],
        ranks={row.id: rank for rank, row in enumerate(round[CURRICULUM])},
    )
    if student.train.episodes:
        data = TrainingData(simulation=simulation_of(round, round[TASKS]))
    weight = student.train.reward_model_weight
    reward_model = best_round_up_to(round).path(REWARD_MODEL) if weight and config.reward else None
    return training.train_student(
        student,
        data,
        partial(rewards.load_rewarder, config.grading, reward_model, weight),
        seed_from(config.seed, round.number, "teach"),
        round.path(STUDENT_MODEL),
    )


def _takeover_pairs(round: Round) -> Iterator[Pair]:
    """Yield each wrong turn of the student's, against the solution's turn in the same state."""
    kept = {dialogue.id for dialogue in round[ON_POLICY]}
    episodes = {episode.id: episode for episode in round[EPISODES] if not episode.reward}
    for takeover in round[TAKEOVERS]:
        cases = (case for case in takeover.dialogue.cases() if len(case.prompt) == takeover.turn)
        if takeover.dialogue.id in kept and not takeover.is_recovery and (case := next(cases, None)):
            kept.remove(takeover.dialogue.id)
            episode = episodes[takeover.episode_id]
            wrong = episode.messages[takeover.turn]
            reply = Reply(
                id=episode.id, case_id=case.id, message=wrong, source="student", author=episode.author
            )
            yield make_pair(case, reply, (FIRST_MISTAKE,))


STAGE = Stage(
    teach,
    TRAINING_EXAMPLES,
    TeachMetrics,
    artefacts=[STUDENT_MODEL],
    inputs=[
        Input(DIALOGUES),
        Input(PAIRS),
        Input(LABEL_DECISIONS),
        Input(REVIEWS),
        BEST_REWARD_MODEL,
        PREVIOUS_STUDENT,
        Input(TASKS, lambda round: [round] if round.config.trains_on_episodes else []),
        Input(ON_POLICY),
        Input(CURRICULUM),
    ],
    keys=("student", "grading", "environment", "seed"),
    is_wanted=lambda round: round.config.trains_student,
    follower_work=_train_on_rank,
)
