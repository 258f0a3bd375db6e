"""One shard of one stage: whether it is done, and how it is worked, written and marked."""

import ctypes
import gc
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TextIO

from loops.run.files import digest, file_digests, write_lines, writing_file
from loops.run.folder import Marker
from loops.stages.stage import Output, Round, Shard, Stage
from loops.summary import count_rows
from toolchat.models.client import ModelClient
from toolchat.models.response_cache import usage_in
from toolchat.models.spending import Budget, Meter, Usage
from toolchat.progress import console
from toolchat.records import Json, Record, Reject


def unfinished(stage: Stage, round: Round) -> list[Shard]:
    return [shard for shard in stage.shards(round) if not is_done(stage, shard)]


def is_done(stage: Stage, shard: Shard) -> bool:
    folder = shard.round[stage.name]
    marker = folder.marker(shard.number)
    if marker is None or folder.damaged_files(shard.number):
        return False
    return marker.inputs == digest(stage.inputs(shard.round))


def run_shard(stage: Stage, shard: Shard) -> None:
    """Unless another process does it first."""
    round, folder = shard.round, shard.round[stage.name]
    with folder.claimed(shard.number):
        if is_done(stage, shard):
            return
        if edited := folder.edited_files(shard.number):
            why = f"Shard {shard.number} of {round}, {stage.name} is not as its marker says, and is rebuilt"
            round.folder.outputs.keep_aside(edited, why)
        round.folder.export_stamp(round.number).unlink(missing_ok=True)
        folder.file(shard.number, "done").unlink(missing_ok=True)
        with ModelClient(_meter(stage, round)):
            marker = _written(stage.work(shard), stage, shard)
        write_lines(folder.file(shard.number, "done"), [marker.model_dump_json(indent=1)])
    _release_memory()


def show_counts(stage: Stage, round: Round) -> None:
    markers = round[stage.name].markers()
    counts, seconds = count_rows(markers), sum(marker.seconds for marker in markers)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in list(counts.reasons.items())[:3])
    if others := sum(list(counts.reasons.values())[3:]):
        reasons += f" and {others:,} more"
    line = f"{round!s:<9}{stage.name:<9}{seconds:>5.0f} s {counts.kept:>7,} of {counts.read:<7,} {reasons}"
    console.print(line.rstrip())
    for skip in dict.fromkeys(skip for marker in markers for skip in marker.skipped):
        console.print(f"{'':<9}Skipped {skip}.")


def _release_memory() -> None:
    """One stage's model must be gone before the next loads its own. glibc would hold on to a gigabyte."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _meter(stage: Stage, round: Round) -> Meter:
    def recount() -> Usage:
        return sum(round.folder.usage().values(), Usage())

    if (budget := round.config.budget) == Budget():
        return Meter(budget, Usage())
    processes = round.config.shards if stage.sharded else 1
    return Meter(budget, recount(), recount if processes > 1 else None, processes)


def _written(outputs: Iterable[Output], stage: Stage, shard: Shard) -> Marker:
    started, folder = time.monotonic(), shard.round[stage.name]
    read, kept, reasons = 0, 0, Counter[str]()
    facts: Json = {}
    files: list[Path] = []
    skipped: list[str] = []
    with ExitStack() as stack:

        @cache
        def opened(kind: str) -> TextIO:
            files.append(folder.file(shard.number, kind))
            return stack.enter_context(writing_file(files[-1]))

        def append(kind: str, rows: Sequence[Record]) -> None:
            opened(kind).writelines(f"{row.model_dump_json()}\n" for row in rows)

        for output in outputs:
            rejects = [each for each in output.results if isinstance(each, Reject)]
            append("jsonl", [each for each in output.results if not isinstance(each, Reject)])
            append("rejects.jsonl", rejects)
            for name, rows in output.tables.items():
                append(f"{name}.jsonl", rows)
            read, kept = read + output.read, kept + len(output.results) - len(rejects)
            reasons.update(reject.reason for reject in rejects)
            facts |= output.facts
            files += output.artefacts
            skipped += output.skipped
        for kind in ("jsonl", "rejects.jsonl"):  # Even a shard with no rows has these.
            opened(kind)
    assert read == kept + reasons.total(), f"{stage.name} lost track of a row"
    return Marker(
        settings=stage.settings(shard.round.config),
        inputs=digest(stage.inputs(shard.round)),
        files=[path.name for path in files],
        digests={
            str(path.name / Path(name)): found for path in files for name, found in file_digests(path).items()
        },
        read=read,
        kept=kept,
        reasons=reasons,
        facts=facts,
        seconds=round(time.monotonic() - started, 1),
        usage=usage_in(shard.journal(stage.name)),
        skipped=skipped,
    )
