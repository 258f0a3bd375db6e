"""One module for each stage. A stage declares what it reads and writes, and yields its rows in batches."""

from loops.run.round import Round
from loops.stages import (
    describe,
    evaluate,
    evolve,
    examine,
    explore,
    grade,
    index,
    inherit,
    pair,
    phrase,
    plan,
    play,
    review,
    sample,
    seed,
    teach,
    train,
    verify,
    world,
    write,
)
from loops.stages.stage import AnyStage

EXPORT = "export"
"""The step after a round's stages. It has no rows of its own."""

_MAKE_DATA = (plan, phrase, write, verify, sample, grade, pair)
_SETUP = (index, seed, describe, world, inherit, *_MAKE_DATA, examine)
_ROUND = (review, *_MAKE_DATA, play, train, evaluate, evolve, explore, teach, examine)

STAGES: dict[str, AnyStage] = {
    module.STAGE.name: module.STAGE for module in (*(only for only in _SETUP if only not in _ROUND), *_ROUND)
}


def stages_of(round: Round) -> tuple[AnyStage, ...]:
    """Return the stages that a round runs under its config, in order."""
    modules = _SETUP if round.is_setup else _ROUND
    return tuple(module.STAGE for module in modules if module.STAGE.is_wanted(round))
