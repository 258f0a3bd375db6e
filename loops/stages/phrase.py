"""phrase: have the writer add to the world's phrasebook the lines that this round's dialogues will need."""

from collections import Counter
from collections.abc import Iterator

from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import DRAFTS, TASKS, Table
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import world_of
from synth.verification.readers import release_readers
from synth.wording.phrasebook import Phrasebook
from synth.writers.phrasing import extend_phrasebook
from synth.writers.writing import WriterContext, lines_said
from toolchat.records import Record


class PhrasedTask(Record):
    id: str
    edition: int
    """Of the phrasebook. A task keeps it, so that its dialogue stays the same when the phrasebook grows."""


PHRASED_TASKS = Table("phrase", PhrasedTask)


class PhraseMetrics(StageMetrics):
    wordings: dict[str, int] = {}


def phrase(shard: Shard) -> Iterator[Batch[PhrasedTask, PhraseMetrics]]:
    """Extend the phrasebook, and note the edition that each task is to be worded from."""
    round, config, folder = shard.round, shard.round.config, shard.round.folder.world
    assert config.writer
    book, counts, earlier = Phrasebook.read(folder), Counter[str](), _earlier_editions(shard)
    said = lines_said(round[TASKS], WriterContext(writer=config.writer, personas=config.plan.personas))
    for wordings in extend_phrasebook(book, said, world_of(round).tools, config.writer, shard.response_cache):
        book.write(folder)
        counts.update("rejected" if wording.rejected else "kept" for wording in wordings)
    release_readers()
    edition = book.edition
    for tasks in batches(round[TASKS]):
        yield Batch(
            len(tasks), [PhrasedTask(id=task.id, edition=earlier.get(task.id, edition)) for task in tasks]
        )
    yield Batch(0, [], PhraseMetrics(wordings=counts))


def _earlier_editions(shard: Shard) -> dict[str, int]:
    """Return the editions from before the stage had to be done again, as it is when `dialogues` is raised."""
    path = shard.folder.table_file(shard.number, PHRASED_TASKS)
    rows = map(PhrasedTask.model_validate_json, path.read_bytes().splitlines()) if path.exists() else ()
    return {row.id: row.edition for row in rows}


def _is_wanted(round: Round) -> bool:
    """Whether there is a writer, and the round was not put into words by 0.1.0, which had no phrasebook."""
    is_written_without = round[DRAFTS].stage.path.exists() and not round[PHRASED_TASKS].stage.path.exists()
    return "writer" in round.config.roles and not is_written_without


STAGE = Stage(
    phrase,
    PHRASED_TASKS,
    PhraseMetrics,
    inputs=[Input(TASKS)],
    keys=("writer",),
    is_wanted=_is_wanted,
    models=lambda config: [config.writer],
)
