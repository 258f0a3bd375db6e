"""describe: ask the writer what the spec leaves open, once for each entity, tool and policy sentence."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from loops.run.folder import SETUP, RunFolder
from loops.run.imported_text import has_raw_seeds
from loops.run.round import Round
from loops.run.tables import DIALOGUES, SEEDS, TOOLS, Table
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from reward.grading.history import successful_calls
from synth.verification.overlap import EvaluationSets
from synth.world.building import WorldSources, draft_from
from synth.world.folder import read_answers
from synth.world.inference.drafting import RECORDS
from synth.world.observations import Observation
from synth.world.paths import is_world
from synth.world.questions.answers import Answer
from synth.world.questions.table import ask, subjects_of
from synth.world.spec import WorldSpec
from toolchat.formats.dialogues.reading import DialogueRow
from toolchat.formats.dialogues.sources import read_dialogues
from toolchat.formats.fields import decode_if_json
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Dialogue, Transcript

ANSWERS = Table("describe", Answer)
OBSERVED = (Input(TOOLS), Input(SEEDS))
"""What a world's draft is made from."""
_MAX_OBSERVED_DIALOGUES, _MAX_RECORDS = 2000, 20_000


def describe(shard: Shard) -> Iterator[Batch[Answer, StageMetrics]]:
    """Ask this shard's part of the questions that the world it starts from has no answer to."""
    round, writer = shard.round, shard.round.config.writer
    assert writer
    source = starting_world(round)
    known = read_answers(source) if source else {}
    subjects = subjects_of(world_draft(round), with_values=writer.values)
    new = [(key, subject) for key, subject in subjects.items() if key not in known]
    own = dict(new[shard.number :: shard.count])  # Subjects come by kind, and entities take far longer.
    answers = list(ask(own, writer, shard.response_cache))
    yield Batch(len(answers), answers)


def starting_world(round: Round) -> Path | None:
    """Return the world that the run's is made from: its own so far, the config's, or an earlier run's."""
    config = round.config
    earlier = config.start_from and RunFolder(Path(config.start_from)).world
    return next(filter(is_world, map(Path, filter(None, [round.folder.world, config.world, earlier]))), None)


def world_draft(round: Round) -> WorldSpec:
    config = round.config
    records = min(max(RECORDS, config.dialogues), _MAX_RECORDS)
    return draft_from(
        WorldSources(list(round[TOOLS]), config.prose, _observations(round), config.seed, records)
    )


def _observations(round: Round) -> Iterator[Observation]:
    """Yield the calls and results of the seeds, logs and recordings, scrubbed, without evaluation rows."""
    config = round.config
    held_out = EvaluationSets(
        config.evaluation_sources if config.has_seeds or config.execution.replay else ()
    )
    for conversation in islice(_real_conversations(round), _MAX_OBSERVED_DIALOGUES):
        if not held_out.find_overlap(conversation):
            yield from (
                (call, decode_if_json(result)) for call, result in successful_calls(conversation.messages)
            )


def _real_conversations(round: Round) -> Iterator[Dialogue | Transcript]:
    config = round.config
    yield from () if has_raw_seeds(config, round.folder) else round[SEEDS]
    privacy, tools = ImportScrubber(config.privacy, config.agent_prompt), list(round[TOOLS])
    for source in config.execution.replay:
        rows = (entry for entry in read_dialogues(source) if isinstance(entry, DialogueRow))
        yield from (privacy.scrub(row.transcript, source, tools) for row in rows)


def needs_a_world(round: Round) -> bool:
    """Whether a run has a world, or dialogues left to write. Only a run of 0.1.0 can have neither."""
    last = round.at(round.config.rounds)
    return round.folder.stage(SETUP, "world").path.exists() or not last[DIALOGUES].stage.path.exists()


def _has_questions(round: Round) -> bool:
    config = round.config
    is_asked = config.writer and (config.writer.values or config.prose)
    return bool(is_asked) and "writer" in config.roles and needs_a_world(round)


STAGE = Stage(
    describe,
    ANSWERS,
    StageMetrics,
    inputs=OBSERVED,
    keys=("system_prompt",),
    sharded=True,
    is_wanted=_has_questions,
    models=lambda config: [config.writer],
)
