"""What the run is for: its data, its best model and its review queue, gathered from the finished rounds."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from data_cards.record import RunRecord
from loops.files import digest, write_lines, writing_folder
from loops.review.queue import HardCase
from loops.stages.stage import Round
from toolchat.formats.openai import dialogue_row, pair_row
from toolchat.formats.tools import catalogue_row
from toolchat.records import Dialogue, Json, Pair, Tool


def export(last: Round, summary: RunRecord) -> None:
    """Held-out rows get files of their own, so that training on `pairs.jsonl` cannot touch them."""
    folder, rounds = last.folder, [last.at(number) for number in range(1, last.number + 1)]
    _write_rows(folder.data / "tools.jsonl", map(catalogue_row, last.setup["index"].rows(Tool)))
    dialogues = (dialogue for round in rounds for dialogue in round["verify"].rows(Dialogue))
    _write_rows(
        folder.data / "dialogues.jsonl",
        (dialogue_row(each, with_reasoning=last.config.export_reasoning) for each in dialogues),
    )
    _write_rows(
        folder.data / "pairs.jsonl", (pair_row(pair) for round in rounds for pair in round["pair"].rows(Pair))
    )
    for split in ("validation", "test"):
        held_out = (pair for pair in last.setup["pair"].rows(Pair) if pair.case.split == split)
        _write_rows(folder.data / f"{split}_pairs.jsonl", map(pair_row, held_out))

    hard_cases = (case for round in rounds for case in round["evolve"].rows(HardCase, "hard_cases.jsonl"))
    write_lines(folder.review_queue, (case.model_dump_json() for case in hard_cases))

    best = last.at(summary.best_round or last.number).model
    if not folder.model.is_dir() or digest([folder.model]) != digest([best]):
        with writing_folder(folder.model) as copy:
            shutil.copytree(best, copy, dirs_exist_ok=True)


def _write_rows(path: Path, rows: Iterable[Json]) -> None:
    write_lines(path, (json.dumps(row, ensure_ascii=False) for row in rows))
