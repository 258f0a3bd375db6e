"""verify: cheap checks and duplicates, then the last round's reward model, a solver and a judge."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from data_cards.record import Diversity
from loops.evaluation.eval_file import read_eval_file
from loops.evolution.diversity import DiversityTracker
from loops.run.folder import SETUP
from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import DIALOGUES, DRAFTS, REWARD_MODEL, TOOLS
from loops.stages.evaluate import best_round_up_to
from loops.stages.feedback import CARRIED_DIALOGUES
from loops.stages.seed import SEED_INPUTS, seeds_joining, seeds_waiting
from loops.stages.stage import Batch, CascadeMetrics, Input, Shard, Stage, earlier_rounds
from loops.stages.world import world_of
from synth.drafts import Draft
from synth.tasks.expansion import catalogue_name
from synth.verification.audit import false_accepts, is_auditable
from synth.verification.overlap import NearDuplicateSet, wording_key
from synth.verification.prose import ProsePolicy
from synth.verification.readers import release_readers
from synth.verification.tiers import Verifier
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import ACTIONS, ORIGINS, Action, Dialogue, Origin, Reject


class VerifyMetrics(CascadeMetrics):
    mix: dict[Origin, int] = {}
    actions: dict[Action, int] = {}
    writers: dict[str, int] = {}
    shapes: dict[str, int] = {}
    perturbations: dict[str, int] = {}
    tiers: dict[str, int] = {}
    false_accepts: dict[str, dict[str, int]] = {}
    diversity: Diversity | None = None
    calls: dict[str, int] = {}
    """By the catalogue's name of each tool."""

    NOT_IN_SUMMARY = {"tier_costs", "calls"}


def verify(shard: Shard) -> Iterator[Batch[Dialogue, VerifyMetrics]]:
    """Keep the drafts and seeds that pass every check, after the dialogues that need none."""
    round, verifier, seen = shard.round, _make_verifier(shard), _known_wordings(shard.round)
    diversity, audited = DiversityTracker(), list[Draft]()

    def counted(results: Sequence[Dialogue | Reject]) -> Batch[Dialogue, VerifyMetrics]:
        """Return results as a batch, with the counts of the accepted ones."""
        accepted = [result for result in results if isinstance(result, Dialogue)]
        diversity.add(accepted)
        return Batch(len(results), results, _count_dialogues(accepted))

    yield from map(counted, batches(CARRIED_DIALOGUES.rows_for(round)))  # These have passed before.
    yield from map(counted, batches(_read_held_out_files(round)))
    for drafts in batches(chain((Draft(dialogue=seed) for seed in seeds_joining(round)), shard.rows(DRAFTS))):
        results = verifier.verify(drafts, seen)
        if not round.is_setup and len(audited) < 2 * round.config.verify.audit:  # Not all can be spoiled.
            kept = (
                draft for draft, result in zip(drafts, results, strict=True) if isinstance(result, Dialogue)
            )
            audited += (draft for draft in kept if is_auditable(draft.dialogue))
        yield counted(results)
    metrics = VerifyMetrics(
        tiers=verifier.costs.decided(),
        tier_costs=verifier.costs,
        false_accepts=false_accepts(audited, verifier),
        diversity=diversity.add([]),
    )
    release_readers()
    yield Batch(0, [], metrics)


def called_tools(last: Round) -> set[str]:
    """Return the tools that the training dialogues call, in the rounds up to this one."""
    by_round = STAGE.metrics_by_round(last)
    return {name for number, metrics in by_round.items() if number != SETUP for name in metrics.calls}


def _make_verifier(shard: Shard) -> Verifier:
    config, model = shard.round.config, None
    for round in _best_earlier_round(shard.round):
        from reward.model.scorer import RewardModel

        model = RewardModel.load(round.path(REWARD_MODEL))
    settings = config.verify.model_copy(update={"decontaminate": config.evaluation_sources})
    solver = config.teacher if config.verify.solver else None
    prose = ProsePolicy(world_of(shard.round).spec.settings.policy, config.roles.get("writer"))
    return Verifier(
        settings,
        model,
        solver,
        config.judge,
        config.grading,
        shard.response_cache,
        prose=prose,
    )


def _best_earlier_round(round: Round) -> list[Round]:
    """Return the earlier round with the best reward model in a list, which is empty up to round one."""
    return [best_round_up_to(round.previous)] if round.previous and round.config.reward else []


def _known_wordings(round: Round) -> NearDuplicateSet:
    """Return the wordings that a new dialogue may not repeat: earlier rounds', and later seeds'."""
    earlier = (dialogue for source in earlier_rounds(round) for dialogue in source[DIALOGUES])
    # A borrowed wording can repeat a seed that joins later. The copy is the one to drop.
    reserved = set(map(wording_key, seeds_waiting(round))) - set(map(wording_key, seeds_joining(round)))
    return NearDuplicateSet(
        round.config.verify.near_duplicate, (*map(wording_key, earlier), *sorted(reserved))
    )


def _read_held_out_files(round: Round) -> Iterator[Dialogue | Reject]:
    """Yield the user's own validation and test rows, in the setup. No model or likeness filters them."""
    privacy = ImportScrubber(round.config.privacy, round.config.agent_prompt)
    for split, source in round.config.held_out.files.items() if round.is_setup else ():
        yield from read_eval_file(source, split, list(round[TOOLS]), round.config, privacy)


def _count_dialogues(dialogues: Sequence[Dialogue]) -> VerifyMetrics:
    provenances = [dialogue.provenance for dialogue in dialogues]
    actions = Counter(turn.action for dialogue in dialogues for turn in dialogue.turns)
    return VerifyMetrics(
        mix=dict.fromkeys(ORIGINS, 0) | Counter(provenance.origin for provenance in provenances),
        actions=dict.fromkeys(ACTIONS, 0) | actions,
        writers=Counter(provenance.writer for provenance in provenances),
        shapes=Counter(shape for dialogue in dialogues for shape in _shapes_of(dialogue)),
        calls=Counter(
            catalogue_name(dialogue, call.name)
            for dialogue in dialogues
            for message in dialogue.messages
            for call in message.calls
        ),
        perturbations=Counter(kind.name for provenance in provenances for kind in provenance.perturbations),
    )


def _shapes_of(dialogue: Dialogue) -> list[str]:
    """Return the names of the structures that a dialogue has, such as parallel calls."""
    calling = [message for message in dialogue.messages if message.calls]
    signs = {
        "parallel": any(len(message.calls) > 1 for message in calling),
        "nested": any(case.later and case.later != case.reference.calls for case in dialogue.cases()),
        "multi_turn": sum(message.role == "user" for message in dialogue.messages) > 1,
        "twin": dialogue.provenance.twin_of is not None,
        "forward": dialogue.provenance.label_source == "teacher",
    }
    return [shape for shape, is_shown in signs.items() if is_shown]


STAGE = Stage(
    verify,
    DIALOGUES,
    VerifyMetrics,
    inputs=[
        Input(DRAFTS),
        *SEED_INPUTS,
        Input(DIALOGUES, earlier_rounds),
        Input(REWARD_MODEL, _best_earlier_round),
        *CARRIED_DIALOGUES.inputs,
    ],
    keys=("verify", "teacher", "judge", "privacy"),
    models=lambda config: [
        *([config.teacher, config.judge] if config.teacher and config.verify.solver else []),
        *([config.writer] if config.prose else []),
    ],
)
