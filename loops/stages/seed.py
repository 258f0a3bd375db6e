"""seed: the user's own dialogues and labelled logs as training data, and what they lend to planned ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path

from loops.evolution.composition import Composition, FailedCase, add_reviewed_failures
from loops.logs.folder import LabelFolder
from loops.logs.traffic import usage_by_tool, weights_from_traffic
from loops.logs.training_data import mistakes_in, training_dialogue
from loops.run.folder import SETUP
from loops.run.imported_text import has_raw_seeds
from loops.stages.index import tool_splits
from loops.stages.stage import Output, Round, Shard, Stage
from synth.drafts import with_messages, with_provenance
from synth.sampling_weights import SamplingWeights
from synth.seeds.adoption import SEED_WRITER, TranscriptImporter
from synth.seeds.examples import SeedExamples, collect_seed_examples
from synth.verification.overlap import EvaluationSets
from toolchat.formats.dialogues.sources import read_training_dialogues
from toolchat.identity import seeded
from toolchat.privacy.imports import ImportScrubber
from toolchat.progress import track
from toolchat.records import Dialogue, Message, Note, Record, Reject, Tool, Transcript


def seed(shard: Shard) -> Iterator[Output]:
    round, config = shard.round, shard.round.config
    privacy = ImportScrubber(config.privacy, config.agent_prompt)
    held_out = EvaluationSets(config.evaluation_sources)
    results = list(_from_files(round, privacy, held_out))

    logs = LabelFolder(Path(config.logs)) if config.logs else None
    # Logs hold substitutes where an evaluation file holds real people, so both are compared with neither.
    private_sets = [source for source in config.evaluation_sources if logs and privacy.is_private(source)]
    masked = EvaluationSets(private_sets, cache(privacy.mask))

    def overlap_of_log(dialogue: Dialogue) -> str | None:
        return held_out.find_overlap(dialogue) or masked.find_overlap(dialogue)

    results += _from_logs(logs, masked, held_out) if logs else []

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
    # With other values in it, an evaluation request's wording would get past `verify`.
    lenders = list(filterfalse(held_out.find_overlap, own))
    unlabelled = filterfalse(overlap_of_log, (log.dialogue for log in logs.read())) if logs else ()
    loans = collect_seed_examples(lenders, config.seeds.lend, unlabelled)
    tables = {"loans": [loans], **_steered_by(logs, overlap_of_log, round)}
    yield Output(len(results) + len(twins), [*shuffled([*own, *twins]), *rejects], tables=tables)


def _from_files(
    round: Round, privacy: ImportScrubber, held_out: EvaluationSets
) -> Iterator[Dialogue | Reject]:
    catalogue = list(round["index"].rows(Tool))
    adopter = TranscriptImporter(catalogue, tool_splits(round)["train"], round.config.agent_prompt)
    for source in round.config.seed_dialogues:
        for entry in track(read_training_dialogues(source, catalogue), "reading"):
            if isinstance(entry, Note):
                yield Reject(id=entry.place, reason="unreadable", detail=entry.cause)
                continue
            scrubbed = privacy.scrub(entry.transcript, source, catalogue)
            hidden = _hidden_overlap(entry.place, held_out.find_overlap(entry.transcript), scrubbed, held_out)
            yield hidden or adopter.to_dialogue(scrubbed, entry.place)


def _from_logs(
    logs: LabelFolder, masked: EvaluationSets, held_out: EvaluationSets
) -> Iterator[Dialogue | Reject]:
    for log in logs.read():
        if dialogue := training_dialogue(log):
            yield _hidden_overlap(log.place, masked.find_overlap(dialogue), dialogue, held_out) or dialogue
        else:
            yield Reject(id=log.place, reason="no_confirmed_turn")


def _hidden_overlap(
    place: str, overlapped: str | None, scrubbed: Dialogue | Transcript, held_out: EvaluationSets
) -> Reject | None:
    """Reject a row that overlaps an evaluation row, if its substitutes would hide that from `verify`."""
    if not overlapped or held_out.find_overlap(scrubbed):
        return None
    return Reject(id=place, reason="failed_uncontaminated", detail=f"it overlaps {overlapped}")


def _steered_by(
    logs: LabelFolder | None, overlap_of: Callable[[Dialogue], str | None], round: Round
) -> dict[str, Sequence[Record]]:
    """The deployed agent's mistakes are to the first round what the student's are to later ones."""
    config = round.config
    found = (each for log in logs.read() for each in mistakes_in(log)) if logs else ()
    mistakes = [each for each in found if not overlap_of(each.dialogue)]
    failures = [FailedCase(dialogue, pair.case, pair.faults) for dialogue, pair in mistakes]
    seeded(config.seed, "mistakes").shuffle(failures)
    mix = add_reviewed_failures(Composition([], (), 0, []), failures, (), config.dialogues, config.evolve)
    traffic = weights_from_traffic(usage_by_tool(logs.read()), tool_splits(round)["train"]) if logs else {}
    return {
        "steering": [SamplingWeights(seeds=mix.seeds, expansions=mix.expansions, traffic=traffic)],
        "carried": [],  # They all join as seeds, and are verified as such.
        "focus": mix.focus,
        "pairs": [each.pair for each in mistakes],
    }


def _twins(round: Round, seeds: list[Dialogue]) -> list[Dialogue]:
    if not seeds:
        return []
    from retrieval.search.index import ToolIndex
    from synth.tasks.seed_twins import make_seed_twins

    index = ToolIndex.load(round.index).subset(tool_splits(round)["train"])
    return list(make_seed_twins(seeds, index, round.config.plan.tools_per_dialogue, round.config.seed))


def seeds_joining(round: Round) -> Iterator[Dialogue]:
    """Seeds are training data only, so the held-out sets are the same with or without them."""
    size = round.config.seeds.per_round
    if round.number == SETUP or (size is None and round.previous):
        return
    span = (0, None) if size is None else (size * (round.number - 1), size * round.number)
    joining: Iterable[Dialogue] = islice(round.setup["seed"].rows(Dialogue), *span)
    if has_raw_seeds(round.config, round.folder):
        privacy = ImportScrubber(round.config.privacy, round.config.agent_prompt)
        joining = (_scrubbed(dialogue, privacy) for dialogue in joining)
    for dialogue in joining:
        yield with_provenance(dialogue, round=round.number)


def _scrubbed(dialogue: Dialogue, privacy: ImportScrubber) -> Dialogue:
    """Return a seed that an earlier version stored as it came, with its personal data replaced."""
    wanted = [Message(role="assistant", calls=turn.wanted) for turn in dialogue.turns]
    whole = Transcript(tools=dialogue.tools, messages=dialogue.messages, rejected=tuple(wanted))
    scrubbed = privacy.scrub(whole, SEED_WRITER) if dialogue.provenance.writer == SEED_WRITER else whole
    turns = tuple(
        turn.model_copy(update={"wanted": message.calls})
        for turn, message in zip(dialogue.turns, scrubbed.rejected, strict=True)
    )
    return with_messages(dialogue, scrubbed.messages, turns=turns)


def seeds_waiting(round: Round) -> Iterator[Dialogue]:
    size = round.config.seeds.per_round
    if round.number != SETUP and size is not None:
        yield from islice(round.setup["seed"].rows(Dialogue), size * round.number, None)


def loans_for(round: Round) -> SeedExamples:
    lent = round.setup["seed"].rows(SeedExamples, "loans.jsonl") if round.number != SETUP else iter(())
    loans = next(lent, SeedExamples())
    if has_raw_seeds(round.config, round.folder):  # Only the openings are sure to name nobody.
        return SeedExamples(share=loans.share, openings=loans.openings)
    return loans


def traffic_for(round: Round) -> dict[str, float]:
    steered = (
        round.setup["seed"].rows(SamplingWeights, "steering.jsonl") if round.number != SETUP else iter(())
    )
    return next(steered, SamplingWeights()).traffic


def seed_files(round: Round) -> list[Path]:
    folder = round.setup["seed"]
    return [*folder.shards(), *folder.shards("loans.jsonl")] if round.number != SETUP else []


_SOURCE_KEYS = ("seed_dialogues", "logs", "privacy")
STAGE = Stage(
    "seed",
    seed,
    lambda round: round["index"].shards(),
    keys=(*_SOURCE_KEYS, "seeds", "system_prompt", "plan", "dialogues", "evolve", "verify"),
)
