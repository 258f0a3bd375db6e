"""verify: cheap checks and duplicates, then the last round's reward model, a solver and a judge."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from loops.evaluation.eval_file import read_eval_file
from loops.evolution.diversity import DiversityTracker
from loops.run.folder import SETUP
from loops.run.streams import batches
from loops.stages import steps
from loops.stages.seed import seed_files, seeds_joining, seeds_waiting
from loops.stages.stage import Output, Round, Shard, Stage
from synth.drafts import Draft
from synth.verification.audit import false_accepts, is_auditable
from synth.verification.overlap import wording_key
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import ACTIONS, ORIGINS, Dialogue, Json, Reject, Tool


def verify(shard: Shard) -> Iterator[Output]:
    from synth.steps import VerifyDialogues

    round = shard.round
    drafts = chain((Draft(dialogue=each) for each in seeds_joining(round)), shard.rows("write", Draft))
    earlier = (each for number in range(round.number) for each in round.at(number)["verify"].rows(Dialogue))
    # A borrowed wording can repeat a seed that joins later. The copy is the one to drop.
    reserved = set(map(wording_key, seeds_waiting(round))) - set(map(wording_key, seeds_joining(round)))
    step = VerifyDialogues(
        settings=round.config.verify.model_copy(update={"decontaminate": round.config.evaluation_sources}),
        reward_model=str(round.previous.best_model) if round.previous else None,
        solver=round.config.teacher if round.config.verify.solver else None,
        judge=round.config.judge,
        grading=round.config.grading,
        journal=str(shard.journal("verify")),
        known_wordings=(*map(wording_key, earlier), *sorted(reserved)),
    )
    census, audited = _Census(), list[Dialogue]()
    for carried in batches(round.inherited(Dialogue, "carried")):  # These have passed before.
        yield Output(len(carried), carried, census.add(carried))
    for frozen in batches(_frozen(round)):
        yield Output(len(frozen), frozen, census.add([each for each in frozen if isinstance(each, Dialogue)]))
    for read, results in steps.process(step, drafts, Dialogue):
        accepted = [each for each in results if isinstance(each, Dialogue)]
        if round.number != SETUP and len(audited) < 2 * round.config.verify.audit:  # Not all can be spoiled.
            audited += filter(is_auditable, accepted)
        yield Output(read, results, census.add(accepted))
    tiers = step.verifier.costs.decided()
    yield Output(0, [], {"tiers": tiers, "false_accepts": false_accepts(audited, step.verifier)})


def _frozen(round: Round) -> Iterator[Dialogue | Reject]:
    """The user's own held-out sets. No model filters them, and rows that are merely alike all stay."""
    privacy = ImportScrubber(round.config.privacy, round.config.agent_prompt)
    for split, source in round.config.held_out.files.items() if round.number == SETUP else ():
        yield from read_eval_file(source, split, list(round["index"].rows(Tool)), round.config, privacy)


class _Census:
    def __init__(self) -> None:
        self._gauge = DiversityTracker()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._counts["mix"].update(dict.fromkeys(ORIGINS, 0))
        self._counts["actions"].update(dict.fromkeys(ACTIONS, 0))

    def add(self, accepted: Sequence[Dialogue]) -> Json:
        """The facts of all that have been added."""
        counts = self._counts
        for dialogue in accepted:
            counts["mix"][dialogue.provenance.origin] += 1
            counts["writers"][dialogue.provenance.writer] += 1
            counts["actions"].update(turn.action for turn in dialogue.turns)
            counts["shapes"].update(_shapes(dialogue))
            counts["perturbations"].update(each.name for each in dialogue.provenance.perturbations)
        return {**counts, "diversity": self._gauge.add(accepted).model_dump()}


def _shapes(dialogue: Dialogue) -> list[str]:
    calling = [message for message in dialogue.messages if message.calls]
    signs = {
        "parallel": any(len(message.calls) > 1 for message in calling),
        "nested": any(case.later and case.later != case.reference.calls for case in dialogue.cases()),
        "multi_turn": sum(message.role == "user" for message in dialogue.messages) > 1,
        "twin": dialogue.provenance.twin_of is not None,
        "forward": dialogue.provenance.label_source == "teacher",
    }
    return [shape for shape, is_shown in signs.items() if is_shown]


def _inputs(round: Round) -> list[Path]:
    earlier = [shard for number in range(round.number) for shard in round.at(number)["verify"].shards()]
    model = [round.previous.best_model] if round.previous else []
    return [*round["write"].shards(), *seed_files(round), *earlier, *model, *round.inherited_files("carried")]


STAGE = Stage(
    "verify",
    verify,
    _inputs,
    keys=("verify", "teacher", "judge", "privacy"),
    asks=lambda config: [config.teacher, config.judge] if config.teacher and config.verify.solver else [],
)
