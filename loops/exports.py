"""Export a run's data and its best models, from the finished rounds and the latest verdicts."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from filelock import FileLock

from data_cards.record import RunRecord
from loops.evaluation.labelled_episodes import episode_row
from loops.evolution.label_decisions import LabelDecision
from loops.evolution.ledger import ledger_lines
from loops.reporting import write_report
from loops.review.corrections import Corrections
from loops.review.edits import EditLog, dropped_rows
from loops.run.config import Config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.stored_secrets import redactor_for
from loops.run.tables import (
    DIALOGUES,
    EPISODES,
    FEW_SHOT_INDEX,
    ON_POLICY,
    PAIRS,
    REWARD_MODEL,
    STUDENT_MODEL,
    TASKS,
    TOOLS,
    Artefact,
    Table,
)
from loops.stages import evolve, stages_of
from loops.stages.exclusions import excluded_dialogues, excluded_tasks
from loops.stages.feedback import LEDGER, corrections_up_to, review_store
from loops.stages.stage import AnyStage
from loops.student.experience.few_shot_index import FewShotIndex
from loops.summary import summarise, write_summary
from synth.task import task_row
from toolchat.errors import WorkError
from toolchat.formats.openai import dialogue_row, pair_row
from toolchat.formats.tools import catalogue_row
from toolchat.models.spending import BudgetReached
from toolchat.progress import console
from toolchat.records import Dialogue, Json, Tool


def export(last: Round, summary: RunRecord) -> None:
    """Write the data, the ledger and the best models, from the stages that have finished up to this round."""
    _record_earlier_export(last)
    _export_data(last)
    _export_models(last, summary)


def export_edits(config: Config, folder: RunFolder) -> None:
    """Bring `data/` and the report up to people's edits. A run that is under way does that itself."""
    rounds = [
        number for number in range(1, folder.last_round_begun() + 1) if folder.export_stamp(number).exists()
    ]
    if rounds and not EditLog(folder.review_edits).is_exported and not folder.is_running():
        with folder.locked():
            _record_earlier_export(Round(config, folder, rounds[-1] + 1))
            _export_data(Round(config, folder, rounds[-1]))
            write_report(config, folder)


def record_stop(stage: AnyStage, round: Round, error: WorkError) -> None:
    """Update the summary after a stage has stopped, and at the budget export what was finished."""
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
    """Repeat an export by 0.1.0, which kept no digests, so that its files do not look edited."""
    folder = last.folder
    exported = [number for number in range(1, last.number) if folder.export_stamp(number).exists()]
    if exported and not folder.outputs.has_written(folder.data / "tools.jsonl"):
        earlier = last.at(exported[-1])
        _export_data(earlier)
        _export_models(earlier, summarise(last.config.model_copy(update={"rounds": earlier.number}), folder))


def _has_later_work(stage: AnyStage, round: Round) -> bool:
    """Whether the stage was being redone, so that the last export holds more than a new one would."""
    stages = stages_of(round)
    later = stages[stages.index(stage) + 1 :]
    return round.folder.last_round_begun() > round.number or any(stage.has_finished(round) for stage in later)


def _export_data(last: Round) -> None:
    """Write `data/`: the tools, the corrected training rows, and the held-out rows in files of their own."""
    data, outputs = last.folder.data, last.folder.outputs
    redact = redactor_for(last.config, last.folder)

    def write(name: str, rows: Iterable[Json]) -> None:
        outputs.write_rows(data / name, map(redact, rows))

    if last.setup.files(TOOLS):
        write("tools.jsonl", map(catalogue_row, _tools_with_examples(last)))
    log = review_store(last).edits
    edits, size = log.read_from(0)
    planned = [round for round in (last.setup, *_rounds_with(TASKS, last)) if round.files(TASKS)]
    conversations = review_store(last).conversation_reviews()
    if last.files(TASKS):
        excluded = excluded_tasks(last, conversations)
        tasks = (
            task for round in planned for task in round[TASKS] if task.checks and task.id not in excluded
        )
        write("tasks.jsonl", map(task_row, tasks))
    if prompt := last.config.agent_prompt:
        outputs.write_lines(data / "system_prompt.txt", [prompt])
    corrections = corrections_up_to(last, review_store(last).reviews(), edits)
    corrections.drop(excluded_dialogues(last, conversations))
    if verified := _rounds_with(DIALOGUES, last):
        accepted = (dialogue for round in verified for dialogue in round[DIALOGUES])
        dialogues = corrections.dialogues(chain(accepted, _reviewed_apart_from_on_policy(last, corrections)))
        rows = (dialogue_row(dialogue, with_reasoning=last.config.export_reasoning) for dialogue in dialogues)
        write("dialogues.jsonl", rows)
        if corrections.doubts or (data / "set_aside.jsonl").exists():
            write("set_aside.jsonl", _set_aside_rows(verified, corrections.doubts))
    if played := [round for round in _rounds_with(EPISODES, last) if round.files(ON_POLICY)]:
        on_policy = corrections.on_policy(dialogue for round in played for dialogue in round[ON_POLICY])
        write("on_policy.jsonl", map(dialogue_row, on_policy))
        dropped, failures = (
            dropped_rows(edits, "episodes"),
            chain.from_iterable(map(_typical_failures, played)),
        )
        write("failures.jsonl", (row for row in failures if row["id"] not in dropped))
    if paired := _rounds_with(PAIRS, last):
        made = (pair for round in paired for pair in round[PAIRS])
        pairs = corrections.pairs(chain(made, corrections.reviewed_pairs.values()))
        write("pairs.jsonl", map(pair_row, pairs))
    for split in ("validation", "test"):
        if last.setup.files(DIALOGUES):
            whole = (dialogue for dialogue in last.setup[DIALOGUES] if dialogue.split == split)
            write(f"{split}_dialogues.jsonl", map(dialogue_row, whole))
        if last.setup.files(PAIRS):
            held_out = (pair for pair in last.setup[PAIRS] if pair.case.split == split)
            write(f"{split}_pairs.jsonl", map(pair_row, held_out))
    log.mark_exported(size)


def _reviewed_apart_from_on_policy(last: Round, corrections: Corrections) -> list[Dialogue]:
    """Return the dialogues that people have passed, but for those that `on_policy.jsonl` will have."""
    reviewed = corrections.reviewed_dialogues
    played = (
        (each for round in _rounds_with(ON_POLICY, last) for each in round[ON_POLICY]) if reviewed else ()
    )
    elsewhere = {dialogue.id for dialogue in corrections.on_policy(played)}
    return [dialogue for name, dialogue in reviewed.items() if name not in elsewhere]


def _set_aside_rows(rounds: Iterable[Round], doubts: Mapping[str, LabelDecision]) -> Iterator[Json]:
    doubted = {each.id: each for round in rounds for each in round[DIALOGUES] if each.id in doubts}
    for name, dialogue in doubted.items():
        yield dialogue_row(dialogue) | {"metadata": doubts[name].model_dump(include={"label", "explanation"})}


def _typical_failures(round: Round) -> Iterator[Json]:
    """Yield the episode that stands for each of a round's groups of failures."""
    metrics = evolve.STAGE.read_metrics(round)
    wanted = {group.example for group in metrics.failure_groups} if metrics else set()
    return (episode_row(episode) for episode in round[EPISODES] if episode.id in wanted)


def _export_models(last: Round, summary: RunRecord) -> None:
    """Write the ledger, and copy the best models and the few-shot index to the top of the run folder."""
    folder = last.folder
    if last.files(LEDGER):
        lines = ledger_lines(last[LEDGER], last.number)
        folder.outputs.write_lines(folder.ledger, lines)
    if last.files(REWARD_MODEL):
        folder.outputs.copy_folder(
            last.at(summary.best_round or last.number).path(REWARD_MODEL), folder.model
        )
    if summary.best_student:
        folder.outputs.copy_folder(last.at(summary.best_student).path(STUDENT_MODEL), folder.student)
    if last.files(FEW_SHOT_INDEX):
        folder.outputs.copy_folder(last.path(FEW_SHOT_INDEX), folder.experience)


def _rounds_with(output: Table[Any] | Artefact, last: Round) -> list[Round]:
    return [round for round in map(last.at, range(1, last.number + 1)) if round.files(output)]


def _tools_with_examples(last: Round) -> Iterable[Tool]:
    """Return the run's tools, with the latest solved examples attached."""
    tools = last.setup[TOOLS]
    explored = _rounds_with(FEW_SHOT_INDEX, last)
    return (
        map(FewShotIndex.load(explored[-1].path(FEW_SHOT_INDEX)).with_tool_examples, tools)
        if explored
        else tools
    )
