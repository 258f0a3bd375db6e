"""What the run is for: its data and its best models, from the finished rounds and the latest verdicts."""

import shutil
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from data_cards.ledger import Entry, ledger_lines
from data_cards.record import RunRecord
from loops.edits import Outputs
from loops.experience.bank import Bank
from loops.files import file_digests
from loops.stages.stage import Round
from toolchat.formats.openai import dialogue_row, pair_row
from toolchat.formats.tools import catalogue_row
from toolchat.records import Dialogue, Pair, Tool


def export(last: Round, summary: RunRecord) -> None:
    """Held-out rows get files of their own, so that training on `pairs.jsonl` cannot touch them."""
    folder, rounds = last.folder, [last.at(number) for number in range(1, last.number + 1)]
    folder.outputs.write_rows(folder.data / "tools.jsonl", map(catalogue_row, _tools(last)))
    if prompt := last.config.agent_prompt:
        folder.outputs.write_lines(folder.data / "system_prompt.txt", [prompt])
    corrections = last.corrections(last.desk.reviews())
    accepted = (each for round in rounds for each in round["verify"].rows(Dialogue))
    dialogues = corrections.dialogues(chain(accepted, corrections.reviewed_dialogues.values()))
    folder.outputs.write_rows(
        folder.data / "dialogues.jsonl",
        (dialogue_row(each, with_reasoning=last.config.export_reasoning) for each in dialogues),
    )
    made = (pair for round in rounds for pair in round["pair"].rows(Pair))
    pairs = corrections.pairs(chain(made, corrections.reviewed_pairs.values()))
    folder.outputs.write_rows(folder.data / "pairs.jsonl", map(pair_row, pairs))
    for split in ("validation", "test"):
        held_out = (pair for pair in last.setup["pair"].rows(Pair) if pair.case.split == split)
        folder.outputs.write_rows(folder.data / f"{split}_pairs.jsonl", map(pair_row, held_out))
        whole = (each for each in last.setup["verify"].rows(Dialogue) if each.split == split)
        folder.outputs.write_rows(folder.data / f"{split}_dialogues.jsonl", map(dialogue_row, whole))

    folder.outputs.write_lines(
        folder.ledger, ledger_lines(last["evolve"].rows(Entry, "ledger.jsonl"), last.number)
    )

    _copy(last.at(summary.best_round or last.number).model, folder.model, folder.outputs)
    if summary.best_student:
        _copy(last.at(summary.best_student).trained_student, folder.student, folder.outputs)
    if last.config.experience:
        _copy(last.bank, folder.experience, folder.outputs)


def _tools(last: Round) -> Iterable[Tool]:
    tools = last.setup["index"].rows(Tool)
    return map(Bank.load(last.bank).attach, tools) if last.config.experience else tools


def _copy(source: Path, target: Path, outputs: Outputs) -> None:
    """Copy a folder, unless the target has all its files. What the user has added there then stays."""
    if not file_digests(source).items() <= file_digests(target).items():
        with outputs.writing_folder(target) as copy:
            shutil.copytree(source, copy, dirs_exist_ok=True)
