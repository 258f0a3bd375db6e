"""What the run is for: its data and its best models, from the finished rounds and the latest verdicts."""

from collections.abc import Iterable
from itertools import chain

from filelock import FileLock

from data_cards.record import RunRecord
from loops.evolution.ledger import LedgerEntry, ledger_lines
from loops.run.stored_secrets import redactor_for
from loops.stages import stages_of
from loops.stages.stage import Round, Stage
from loops.student.experience.few_shot_index import FewShotIndex
from loops.summary import summarise, write_summary
from toolchat.errors import WorkError
from toolchat.formats.openai import dialogue_row, pair_row
from toolchat.formats.tools import catalogue_row
from toolchat.models.spending import BudgetReached
from toolchat.progress import console
from toolchat.records import Dialogue, Json, Pair, Tool


def export(last: Round, summary: RunRecord) -> None:
    """Write the data, the ledger and the best models, from the stages that have finished up to this round."""
    _record_earlier_export(last)
    _export_data(last)
    _export_models(last, summary)


def record_stop(stage: Stage, round: Round, error: WorkError) -> None:
    """Count what a stopped stage has spent. At the budget, export what was finished before it."""
    summary = write_summary(round.config, round.folder)
    if not isinstance(error, BudgetReached) or _has_later_work(stage, round):
        return
    with FileLock(round.folder.root / ".export.lock"):  # Parallel shards reach the budget together.
        _record_earlier_export(round)
        _export_data(round)
        if round.number == 1:  # Later, the models stay those that the last report and cards describe.
            _export_models(round, summary)
    if round.folder.data.is_dir():
        console.print(f"What the finished stages have made is in {round.folder.data}.")


def _record_earlier_export(last: Round) -> None:
    """Repeat an export that left no record of its files, since only that tells them from edited ones."""
    folder = last.folder
    exported = [number for number in range(1, last.number) if folder.export_stamp(number).exists()]
    if exported and not folder.outputs.has_written(folder.data / "tools.jsonl"):
        earlier = last.at(exported[-1])
        _export_data(earlier)
        _export_models(earlier, summarise(last.config.model_copy(update={"rounds": earlier.number}), folder))


def _has_later_work(stage: Stage, round: Round) -> bool:
    """Whether the stage was being redone, so that the last export holds more than a new one would."""
    stages = stages_of(round)
    later = stages[stages.index(stage) + 1 :]
    return round.folder.last_round_begun() > round.number or any(map(round.has_finished, later))


def _export_data(last: Round) -> None:
    """Held-out rows get files of their own, so that training on `pairs.jsonl` cannot touch them."""
    data, outputs = last.folder.data, last.folder.outputs
    redact = redactor_for(last.config, last.folder)

    def write(name: str, rows: Iterable[Json]) -> None:
        outputs.write_rows(data / name, map(redact, rows))

    if last.setup["index"].shards():
        write("tools.jsonl", map(catalogue_row, _tools(last)))
    if prompt := last.config.agent_prompt:
        outputs.write_lines(data / "system_prompt.txt", [prompt])
    corrections = last.corrections(last.desk.reviews())
    if verified := _finished(last, "verify"):
        accepted = (dialogue for round in verified for dialogue in round["verify"].rows(Dialogue))
        dialogues = corrections.dialogues(chain(accepted, corrections.reviewed_dialogues.values()))
        rows = (dialogue_row(dialogue, with_reasoning=last.config.export_reasoning) for dialogue in dialogues)
        write("dialogues.jsonl", rows)
    if paired := _finished(last, "pair"):
        made = (pair for round in paired for pair in round["pair"].rows(Pair))
        pairs = corrections.pairs(chain(made, corrections.reviewed_pairs.values()))
        write("pairs.jsonl", map(pair_row, pairs))
    for split in ("validation", "test"):
        if last.setup["verify"].shards():
            whole = (dialogue for dialogue in last.setup["verify"].rows(Dialogue) if dialogue.split == split)
            write(f"{split}_dialogues.jsonl", map(dialogue_row, whole))
        if last.setup["pair"].shards():
            held_out = (pair for pair in last.setup["pair"].rows(Pair) if pair.case.split == split)
            write(f"{split}_pairs.jsonl", map(pair_row, held_out))


def _export_models(last: Round, summary: RunRecord) -> None:
    folder = last.folder
    if last["evolve"].shards():
        lines = ledger_lines(last["evolve"].rows(LedgerEntry, "ledger.jsonl"), last.number)
        folder.outputs.write_lines(folder.ledger, lines)
    if last["train"].shards():
        folder.outputs.copy_folder(last.at(summary.best_round or last.number).model, folder.model)
    if summary.best_student:
        folder.outputs.copy_folder(last.at(summary.best_student).trained_student, folder.student)
    if last.config.experience and last["explore"].shards():
        folder.outputs.copy_folder(last.bank, folder.experience)


def _finished(last: Round, stage: str) -> list[Round]:
    """Return the rounds, up to `last`, in which a stage of one shard has finished."""
    return [round for round in map(last.at, range(1, last.number + 1)) if round[stage].shards()]


def _tools(last: Round) -> Iterable[Tool]:
    tools = last.setup["index"].rows(Tool)
    explored = _finished(last, "explore") if last.config.experience else []
    return map(FewShotIndex.load(explored[-1].bank).with_tool_examples, tools) if explored else tools
