"""verify: cheap checks and duplicates, then the last round's reward model, a solver and a judge."""

from collections import Counter
from pathlib import Path

from loops.evolution.diversity import diversity_of
from loops.folder import SETUP
from loops.stages import steps
from loops.stages.seed import seed_files, seeds_joining, seeds_waiting
from loops.stages.stage import Output, Round, Shard, Stage
from synth.drafts import Draft
from synth.verification.audit import false_accepts
from synth.verification.overlap import wording_key
from synth.verification.tiers import deciding_tier
from toolchat.records import ACTIONS, ORIGINS, Dialogue, Json


def verify(shard: Shard) -> Output:
    from synth.steps import VerifyDialogues

    round = shard.round
    seeds = list(seeds_joining(round))
    drafts = [*(Draft(dialogue=dialogue) for dialogue in seeds), *shard.rows("write", Draft)]
    earlier = (each for number in range(round.number) for each in round.at(number)["verify"].rows(Dialogue))
    # A borrowed wording can repeat a seed that joins later. The copy is the one to drop.
    reserved = set(map(wording_key, seeds_waiting(round))) - set(map(wording_key, seeds))
    step = VerifyDialogues(
        settings=round.config.verify,
        reward_model=str(round.previous.best_model) if round.previous else None,
        solver=round.config.teacher if round.config.verify.solver else None,
        judge=round.config.judge,
        grading=round.config.grading,
        journal=str(shard.journal("verify")),
        known_wordings=(*map(wording_key, earlier), *reserved),
    )
    results = steps.process(step, drafts, Dialogue)
    accepted = [each for each in results if isinstance(each, Dialogue)]
    carried = list(round.inherited(Dialogue, "carried"))  # These have passed before.
    facts = _facts([*carried, *accepted]) | {
        "tiers": Counter(map(deciding_tier, results)),
        "false_accepts": false_accepts(accepted, step.verifier) if round.number != SETUP else {},
    }
    return Output(len(carried) + len(drafts), [*carried, *results], facts)


def _facts(accepted: list[Dialogue]) -> Json:
    origins = Counter(dialogue.provenance.origin for dialogue in accepted)
    actions = Counter(turn.action for dialogue in accepted for turn in dialogue.turns)
    return {
        "mix": {origin: origins[origin] for origin in ORIGINS},
        "actions": {action: actions[action] for action in ACTIONS},
        "diversity": diversity_of(accepted).model_dump(),
        "writers": Counter(dialogue.provenance.writer for dialogue in accepted),
        "shapes": Counter(shape for dialogue in accepted for shape in _shapes(dialogue)),
        "perturbations": Counter(
            each.name for dialogue in accepted for each in dialogue.provenance.perturbations
        ),
    }


def _shapes(dialogue: Dialogue) -> list[str]:
    calling = [message for message in dialogue.messages if message.calls]
    signs = {
        "parallel": any(len(message.calls) > 1 for message in calling),
        "nested": any(case.later and case.later != case.reference.calls for case in dialogue.cases()),
        "multi_turn": sum(message.role == "user" for message in dialogue.messages) > 1,
        "twin": dialogue.provenance.twin_of is not None,
        "forward": dialogue.provenance.teacher is not None,
    }
    return [shape for shape, is_shown in signs.items() if is_shown]


def _inputs(round: Round) -> list[Path]:
    earlier = [shard for number in range(round.number) for shard in round.at(number)["verify"].shards()]
    model = [round.previous.best_model] if round.previous else []
    return [*round["write"].shards(), *seed_files(round), *earlier, *model, *round.inherited_files("carried")]


STAGE = Stage("verify", verify, _inputs, keys=("verify", "teacher", "judge"))
