"""One module for each stage. A stage reads the folders of earlier stages, and returns rows and rejects."""

from loops.run.folder import SETUP
from loops.stages import (
    evaluate,
    evolve,
    examine,
    explore,
    grade,
    index,
    pair,
    plan,
    review,
    sample,
    seed,
    teach,
    train,
    verify,
    write,
)
from loops.stages.stage import Round, Stage

EXPORT = "export"
"""The step after a round's stages. It has no rows of its own."""

_MAKE_DATA = (plan, write, verify, sample, grade, pair)
_SETUP = (index, seed, *_MAKE_DATA, examine)
_ROUND = (review, *_MAKE_DATA, train, evaluate, evolve, explore, teach, examine)
STAGE_NAMES = tuple(dict.fromkeys(module.STAGE.name for module in (index, seed, *_ROUND)))


def stages_of(round: Round) -> tuple[Stage, ...]:
    config, is_setup = round.config, round.number == SETUP
    is_taught = bool(config.student and config.student.train)
    is_wanted = {
        seed: config.has_seeds,
        review: round.previous is not None,
        explore: config.experience is not None,
        teach: is_taught,
        examine: is_taught or (is_setup and config.student is not None),
    }
    return tuple(module.STAGE for module in (_SETUP if is_setup else _ROUND) if is_wanted.get(module, True))
