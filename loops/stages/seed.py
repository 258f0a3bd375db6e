"""seed: the user's own dialogues and labelled logs as training data, and what they lend to planned ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, islice
from pathlib import Path

from loops.evolution.composition import Composition, Failure, amend
from loops.folder import SETUP
from loops.logs.folder import LabelFolder
from loops.logs.lessons import dialogue_of, mistakes_in
from loops.logs.traffic import traffic_of, weights_of
from loops.stages.index import tool_splits
from loops.stages.stage import Output, Round, Shard, Stage
from synth.drafts import with_provenance
from synth.seeds.adoption import Adopter
from synth.seeds.loans import Loans, gather_loans
from synth.steering import Steering
from synth.verification.overlap import EvaluationSets
from toolchat.formats.dialogues.sources import read_dialogues
from toolchat.identity import seeded
from toolchat.progress import track
from toolchat.records import Dialogue, Note, Record, Reject, Tool


def seed(shard: Shard) -> Iterator[Output]:
    round, config = shard.round, shard.round.config
    catalogue = list(round["index"].rows(Tool))
    adopter = Adopter(catalogue, tool_splits(round)["train"], config.agent_prompt)
    results = [
        Reject(id=entry.place, reason="unreadable", detail=entry.cause)
        if isinstance(entry, Note)
        else adopter.adopt(entry.transcript, entry.place)
        for source in config.seed_dialogues
        for entry in track(read_dialogues(source, catalogue), "reading")
    ]

    logs = LabelFolder(Path(config.logs)) if config.logs else None
    results += _from_logs(logs) if logs else []

    def shuffled(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
        """So that each round's part is a fair sample of files that are often sorted. Twins stay together."""
        return sorted(
            dialogues, key=lambda each: seeded(config.seed, each.provenance.twin_of or each.id).random()
        )

    own = shuffled(each for each in results if isinstance(each, Dialogue))
    twins = _twins(
        round, [each for each in own if seeded(config.seed, "twinned", each.id).random() < config.seeds.twins]
    )
    rejects = [each for each in results if isinstance(each, Reject)]
    held_out = EvaluationSets(config.evaluation_sources)
    # With other values in it, an evaluation request's wording would get past `verify`.
    lenders = list(filterfalse(held_out.place_of, own))
    unlabelled = filterfalse(held_out.place_of, (log.dialogue for log in logs.read())) if logs else ()
    loans = gather_loans(lenders, config.seeds.lend, unlabelled)
    tables = {"loans": [loans], **_steered_by(logs, held_out, round)}
    yield Output(len(results) + len(twins), [*shuffled([*own, *twins]), *rejects], tables=tables)


def _from_logs(logs: LabelFolder) -> Iterator[Dialogue | Reject]:
    for log in logs.read():
        yield dialogue_of(log) or Reject(id=log.place, reason="no_confirmed_turn")


def _steered_by(
    logs: LabelFolder | None, held_out: EvaluationSets, round: Round
) -> dict[str, Sequence[Record]]:
    """The deployed agent's mistakes are to the first round what the student's are to later ones."""
    config = round.config
    found = (each for log in logs.read() for each in mistakes_in(log)) if logs else ()
    mistakes = [each for each in found if not held_out.place_of(each.dialogue)]
    failures = [Failure(dialogue, pair.case, pair.faults) for dialogue, pair in mistakes]
    seeded(config.seed, "mistakes").shuffle(failures)
    mix = amend(Composition([], (), 0, []), failures, (), config.dialogues, config.evolve)
    traffic = weights_of(traffic_of(logs.read()), tool_splits(round)["train"]) if logs else {}
    return {
        "steering": [Steering(seeds=mix.seeds, expansions=mix.expansions, traffic=traffic)],
        "carried": [],  # They all join as seeds, and are verified as such.
        "focus": mix.focus,
        "pairs": [each.pair for each in mistakes],
    }


def _twins(round: Round, seeds: list[Dialogue]) -> list[Dialogue]:
    if not seeds:
        return []
    from retrieval.index import ToolIndex
    from synth.seeds.twins import twin_seeds

    index = ToolIndex.load(round.index).subset(tool_splits(round)["train"])
    return list(twin_seeds(seeds, index, round.config.plan.tools_per_dialogue, round.config.seed))


def seeds_joining(round: Round) -> Iterator[Dialogue]:
    """Seeds are training data only, so the held-out sets are the same with or without them."""
    size = round.config.seeds.per_round
    if round.number == SETUP or (size is None and round.previous):
        return
    span = (0, None) if size is None else (size * (round.number - 1), size * round.number)
    for dialogue in islice(round.setup["seed"].rows(Dialogue), *span):
        yield with_provenance(dialogue, round=round.number)


def seeds_waiting(round: Round) -> Iterator[Dialogue]:
    size = round.config.seeds.per_round
    if round.number != SETUP and size is not None:
        yield from islice(round.setup["seed"].rows(Dialogue), size * round.number, None)


def loans_for(round: Round) -> Loans:
    lent = round.setup["seed"].rows(Loans, "loans.jsonl") if round.number != SETUP else iter(())
    return next(lent, Loans())


def traffic_for(round: Round) -> dict[str, float]:
    steered = round.setup["seed"].rows(Steering, "steering.jsonl") if round.number != SETUP else iter(())
    return next(steered, Steering()).traffic


def seed_files(round: Round) -> list[Path]:
    folder = round.setup["seed"]
    return [*folder.shards(), *folder.shards("loans.jsonl")] if round.number != SETUP else []


STAGE = Stage(
    "seed",
    seed,
    lambda round: round["index"].shards(),
    keys=("seed_dialogues", "seeds", "system_prompt", "plan", "logs", "dialogues", "evolve", "verify"),
)
