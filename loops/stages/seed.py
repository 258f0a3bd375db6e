"""seed: import the user's dialogues and labelled logs, as training data and as examples for planned ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path

from loops.evolution.composition import Composition, FailedCase, add_reviewed_failures
from loops.logs.folder import LabelFolder
from loops.logs.traffic import usage_by_tool, weights_from_traffic
from loops.logs.training_data import mistakes_in, seeds_from_mistakes, training_dialogue, with_own_tool
from loops.run.imported_text import has_raw_seeds
from loops.run.round import Round
from loops.run.tables import SEEDS, TOOL_INDEX, TOOLS, Table, TableRows
from loops.stages.feedback import CARRIED_DIALOGUES, CARRIED_PAIRS, FOCUS, SAMPLING_WEIGHTS
from loops.stages.index import tool_splits
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from retrieval.search.index import ToolIndex
from synth.drafts import with_messages, with_provenance
from synth.sampling_weights import SamplingWeights
from synth.seeds.adoption import SEED_WRITER, TranscriptImporter
from synth.seeds.examples import SeedExamples, collect_seed_examples
from synth.tasks.seed_twins import make_seed_twins
from synth.verification.overlap import EvaluationSets
from toolchat.formats.dialogues.sources import read_training_dialogues
from toolchat.identity import seeded
from toolchat.privacy.imports import ImportScrubber
from toolchat.progress import track
from toolchat.records import Dialogue, Message, Note, Reject, Transcript

SEED_EXAMPLES = Table("seed", SeedExamples, "loans")
SEED_INPUTS = [
    Input(table, lambda round: [] if round.is_setup else [round.setup]) for table in (SEEDS, SEED_EXAMPLES)
]


def seed(shard: Shard) -> Iterator[Batch[Dialogue, StageMetrics]]:
    """Import, scrub and shuffle the seed dialogues and logs, and aim round one at the logs' mistakes."""
    round, config = shard.round, shard.round.config
    privacy = ImportScrubber(config.privacy, config.agent_prompt)
    held_out = EvaluationSets(config.evaluation_sources)
    results = list(_import_seed_files(round, privacy, held_out))

    logs = LabelFolder(Path(config.logs)) if config.logs else None
    # Logs hold substitutes where an evaluation file holds real people, so both are compared with neither.
    private_sets = [source for source in config.evaluation_sources if logs and privacy.is_private(source)]
    masked = EvaluationSets(private_sets, cache(privacy.mask))

    def overlap_of_log(dialogue: Dialogue) -> str | None:
        """Return the place of the evaluation row that a logged dialogue overlaps, if any."""
        return held_out.find_overlap(dialogue) or masked.find_overlap(dialogue)

    results += _import_logs(logs, masked, held_out) if logs else []

    def shuffled(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
        """Return them in a seeded random order, with twins together. Files are often sorted."""
        return sorted(
            dialogues, key=lambda row: seeded(config.seed, row.provenance.twin_of or row.id).random()
        )

    seeds = shuffled(result for result in results if isinstance(result, Dialogue))
    twins = _make_twins(
        round, [row for row in seeds if seeded(config.seed, "twinned", row.id).random() < config.seeds.twins]
    )
    rejects = [result for result in results if isinstance(result, Reject)]
    # With other values in it, an evaluation request's wording would get past `verify`.
    reusable = list(filterfalse(held_out.find_overlap, seeds))
    unlabelled = filterfalse(overlap_of_log, (log.dialogue for log in logs.read())) if logs else ()
    examples = collect_seed_examples(reusable, config.seeds.lend, unlabelled)
    tables = [SEED_EXAMPLES.with_rows([examples]), *_feedback_from_logs(logs, overlap_of_log, round)]
    yield Batch(len(results) + len(twins), [*shuffled([*seeds, *twins]), *rejects], tables=tables)


def _import_seed_files(
    round: Round, privacy: ImportScrubber, held_out: EvaluationSets
) -> Iterator[Dialogue | Reject]:
    """Yield each row of `seed_dialogues` as a scrubbed dialogue, or as a reject."""
    catalogue = list(round[TOOLS])
    importer = TranscriptImporter(catalogue, tool_splits(round)["train"], round.config.agent_prompt)
    for source in round.config.seed_dialogues:
        for entry in track(read_training_dialogues(source, catalogue), "reading"):
            if isinstance(entry, Note):
                yield Reject(id=entry.place, reason="unreadable", detail=entry.cause)
                continue
            scrubbed = privacy.scrub(entry.transcript, source, catalogue)
            hidden = _reject_hidden_overlap(
                entry.place, held_out.find_overlap(entry.transcript), scrubbed, held_out
            )
            yield hidden or importer.to_dialogue(scrubbed, entry.place)


def _import_logs(
    logs: LabelFolder, masked: EvaluationSets, held_out: EvaluationSets
) -> Iterator[Dialogue | Reject]:
    """Yield each labelled log as a dialogue of its confirmed turns, or as a reject."""
    for log in logs.read():
        if dialogue := training_dialogue(log):
            yield (
                _reject_hidden_overlap(log.place, masked.find_overlap(dialogue), dialogue, held_out)
                or dialogue
            )
        else:
            yield Reject(id=log.place, reason="no_confirmed_turn")


def _reject_hidden_overlap(
    place: str, overlapped: str | None, scrubbed: Dialogue | Transcript, held_out: EvaluationSets
) -> Reject | None:
    """Reject a row that overlaps an evaluation row, if its substitutes would hide that from `verify`."""
    if not overlapped or held_out.find_overlap(scrubbed):
        return None
    return Reject(id=place, reason="failed_uncontaminated", detail=f"it overlaps {overlapped}")


def _feedback_from_logs(
    logs: LabelFolder | None, overlap_of: Callable[[Dialogue], str | None], round: Round
) -> list[TableRows]:
    """Return the tables that aim round one at the deployed agent's logged mistakes."""
    config = round.config
    found = (mistake for log in logs.read() for mistake in mistakes_in(log)) if logs else ()
    mistakes = [mistake for mistake in found if not overlap_of(mistake.dialogue)]
    failures = [FailedCase(dialogue, pair.case, pair.faults) for dialogue, pair in mistakes]
    seeded(config.seed, "mistakes").shuffle(failures)
    usable = (log for log in logs.read() if not overlap_of(log.dialogue)) if logs else ()
    uncorrected = [seed for log in usable for seed in seeds_from_mistakes(log)]
    seeded(config.seed, "uncorrected").shuffle(uncorrected)
    start = Composition([], tuple(uncorrected), 0, [])
    mix = add_reviewed_failures(start, failures, (), config.dialogues, config.evolve)
    corrected = {failure.dialogue.id for failure in failures}
    seeds = tuple(with_own_tool(seed) if seed.dialogue_id in corrected else seed for seed in mix.seeds)
    traffic = weights_from_traffic(usage_by_tool(logs.read()), tool_splits(round)["train"]) if logs else {}
    weights = SamplingWeights(seeds=seeds, expansions=mix.expansions, traffic=traffic)
    return [  # No dialogue is carried. They all join as seeds, and are verified as such.
        SAMPLING_WEIGHTS.from_seed.with_rows([weights]),
        FOCUS.from_seed.with_rows(mix.focus),
        CARRIED_PAIRS.from_seed.with_rows([mistake.pair for mistake in mistakes]),
    ]


def _make_twins(round: Round, seeds: list[Dialogue]) -> list[Dialogue]:
    """Return variants of the seeds among look-alike training tools."""
    if not seeds:
        return []
    index = ToolIndex.load(round.setup.path(TOOL_INDEX)).subset(tool_splits(round)["train"])
    return list(make_seed_twins(seeds, index, round.config.plan.tools_per_dialogue, round.config.seed))


def seeds_joining(round: Round) -> Iterator[Dialogue]:
    """Yield the seed dialogues that join this round. None joins the held-out sets."""
    size = round.config.seeds.per_round
    if round.is_setup or (size is None and round.previous):
        return
    span = (0, None) if size is None else (size * (round.number - 1), size * round.number)
    joining: Iterable[Dialogue] = islice(round.setup[SEEDS], *span)
    if has_raw_seeds(round.config, round.folder):
        privacy = ImportScrubber(round.config.privacy, round.config.agent_prompt)
        joining = (_scrub_stored_seed(dialogue, privacy) for dialogue in joining)
    for dialogue in joining:
        yield with_provenance(dialogue, round=round.number)


def _scrub_stored_seed(dialogue: Dialogue, privacy: ImportScrubber) -> Dialogue:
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
    if not round.is_setup and size is not None:
        yield from islice(round.setup[SEEDS], size * round.number, None)


def seed_examples_for(round: Round) -> SeedExamples:
    """Return the seeds' values and wordings that this round's planned dialogues may reuse."""
    if round.is_setup or has_raw_seeds(round.config, round.folder):  # Raw seeds may name somebody.
        return SeedExamples()
    return next(iter(round.setup[SEED_EXAMPLES]), SeedExamples())


def traffic_for(round: Round) -> dict[str, float]:
    """Return each tool's sampling weight from how often the logs call it."""
    stored = () if round.is_setup else round.setup[SAMPLING_WEIGHTS.from_seed]
    return next(iter(stored), SamplingWeights()).traffic


STAGE = Stage(
    seed,
    SEEDS,
    StageMetrics,
    other_tables=[
        SEED_EXAMPLES,
        *(table.from_seed for table in (SAMPLING_WEIGHTS, CARRIED_DIALOGUES, FOCUS, CARRIED_PAIRS)),
    ],
    inputs=[Input(TOOLS)],
    keys=(
        "seed_dialogues",
        "logs",
        "privacy",
        "seeds",
        "system_prompt",
        "plan",
        "dialogues",
        "evolve",
        "verify",
    ),
    is_wanted=lambda round: round.config.has_seeds,
)
