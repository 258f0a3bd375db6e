"""verify: cheap checks, duplicates, then the last round's reward model."""

from collections import Counter
from pathlib import Path

from loops.stages import steps
from loops.stages.seed import seed_files, seeds_joining, seeds_waiting
from loops.stages.stage import Output, Round, Shard, Stage
from synth.verification import wording_key
from synth.writing import Draft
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
        reward_model=str(round.previous.model) if round.previous else None,
        known_wordings=(*map(wording_key, earlier), *reserved),
    )
    results = steps.process(step, drafts, Dialogue)
    return Output(len(drafts), results, _facts([each for each in results if isinstance(each, Dialogue)]))


def _facts(accepted: list[Dialogue]) -> Json:
    origins = Counter(dialogue.provenance.origin for dialogue in accepted)
    actions = Counter(turn.action for dialogue in accepted for turn in dialogue.turns)
    return {
        "mix": {origin: origins[origin] for origin in ORIGINS},
        "actions": {action: actions[action] for action in ACTIONS},
        "writers": Counter(dialogue.provenance.writer for dialogue in accepted),
    }


def _inputs(round: Round) -> list[Path]:
    earlier = [shard for number in range(round.number) for shard in round.at(number)["verify"].shards()]
    model = [round.previous.model] if round.previous else []
    return [*round["write"].shards(), *seed_files(round), *earlier, *model]


STAGE = Stage("verify", verify, _inputs, keys=("verify",))
