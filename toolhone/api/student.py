"""Train a student on its own, and compare it with other models."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError

if TYPE_CHECKING:
    from data_cards.comparison import Comparison
    from loops.config import Config
    from loops.folder import RunFolder
    from toolchat.records import Dialogue, Tool


def compare(
    source: str | Path,
    *,
    on: str | Path | None = None,
    models: Sequence[str] = (),
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
) -> "Comparison":
    """`source` is a run folder or a config. Each of `models` is a Hub id, a folder or `MODEL@URL`."""
    from loops import preflight
    from loops.config_file import load_config
    from loops.files import write_lines
    from loops.folder import RunFolder
    from loops.student.comparing import compared, sit_all, transcript_rows
    from loops.student.contestants import contestants, earlier_journals
    from toolchat.models.spending import Meter, Usage, metered
    from toolhone.api.outputs import write_rows

    run = RunFolder(Path(source)) if Path(source).is_dir() else None
    if run:
        run.read_summary()
    config = load_config(run.config if run else Path(source), overrides)
    catalogue, dialogues = _frozen_set(config, run, on)
    sitting = contestants(config, run, models)
    preflight.check_grading(config)
    for name, model in sitting.items():
        preflight.check_role(name, model.model_copy(update={"model": model.source}))

    with tempfile.TemporaryDirectory() as scratch, metered(Meter(config.budget, Usage())):
        folder = Path(out or (run.comparison if run else scratch))
        if folder.is_file():
            raise InputError(folder, "this is a file", "Name a folder.")
        if not (journal := folder / "models.journal").exists():
            write_lines(
                journal, (each.read_text(encoding="utf-8") for each in (earlier_journals(run) if run else ()))
            )
        sittings = sit_all(sitting, dialogues, catalogue, config, journal)
        comparison = compared(sitting, sittings, dialogues)
        write_rows(folder / "transcripts.jsonl", transcript_rows(sittings, dialogues))
        write_lines(folder / "comparison.json", [comparison.model_dump_json(indent=1)])
    return comparison


def _frozen_set(
    config: "Config", run: "RunFolder | None", on: str | Path | None
) -> tuple[list["Tool"], list["Dialogue"]]:
    from loops.folder import SETUP
    from toolchat.records import Dialogue, Tool
    from toolhone.api.inputs import catalogue_in, dialogues_in

    catalogue = list(run.stage(SETUP, "index").rows(Tool)) if run else catalogue_in(config)
    if run and not on:
        if tested := [each for each in run.stage(SETUP, "verify").rows(Dialogue) if each.split == "test"]:
            return catalogue, tested
        raise InputError(run.root, "it has no test set yet", "Let its setup finish, or name a file as --on.")
    if not (file := on or config.held_out.test_file):
        raise InputError(
            "--on", "there is nothing to compare on", "Name a file of dialogues, or set held_out.test_file."
        )
    return catalogue, dialogues_in(file, "test", catalogue, config)
