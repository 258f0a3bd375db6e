"""One module for each stage. A stage reads the folders of earlier stages, and returns rows and rejects."""

from loops.folder import SETUP
from loops.stages import evaluate, evolve, grade, index, pair, plan, sample, seed, train, verify, write
from loops.stages.stage import Round, Stage

_MAKE_DATA = (plan.STAGE, write.STAGE, verify.STAGE, sample.STAGE, grade.STAGE, pair.STAGE)


def stages_of(round: Round) -> tuple[Stage, ...]:
    if round.number == SETUP:
        return (index.STAGE, *([seed.STAGE] if round.config.seed_dialogues else []), *_MAKE_DATA)
    return (*_MAKE_DATA, train.STAGE, evaluate.STAGE, evolve.STAGE)
