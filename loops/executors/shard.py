"""One shard of one stage: whether it is done, and how it is run, written and marked."""

import time
from collections import Counter
from contextlib import ExitStack
from functools import reduce
from pathlib import Path

from loops.run.files import digest, file_digests, write_lines, writing_file
from loops.run.folder import Marker, RunFolder
from loops.run.round import Round
from loops.stages.stage import AnyStage, Shard
from loops.summary import count_rows
from toolchat.models.client import ModelClient
from toolchat.models.memory import release_memory
from toolchat.models.response_cache import unpaid_lines, usage_in
from toolchat.models.spending import Budget, Meter, Usage
from toolchat.progress import console
from toolchat.records import Reject


def unfinished_shards(stage: AnyStage, round: Round) -> list[Shard]:
    """Return a stage's shards that are missing, damaged or out of date in a round."""
    return [shard for shard in stage.shards(round) if not is_done(shard)]


def is_done(shard: Shard) -> bool:
    """Whether a shard has a marker, its files are intact, and its inputs have not changed since."""
    marker = shard.folder.marker(shard.number)
    if marker is None or not all(marker.is_intact(shard.folder.path / name) for name in marker.files):
        return False
    return marker.inputs == digest(shard.stage.input_files(shard.round)) and shard.stage.still_holds(shard)


def run_shard(shard: Shard) -> None:
    """Do a shard's work and write its marker, unless it is done or another process does it first."""
    round, folder = shard.round, shard.folder
    with folder.lock_shard(shard.number):
        if is_done(shard):
            return
        if edited := folder.edited_files(shard.number):
            place = f"Shard {shard.number} of {round}, {shard.stage.name}"
            round.folder.outputs.keep_aside(edited, f"{place} is not as its marker says, and is rebuilt")
        round.folder.export_stamp(round.number).unlink(missing_ok=True)
        folder.marker_file(shard.number).unlink(missing_ok=True)
        _inherit_replies(shard)
        with ModelClient(_budget_meter(shard)):
            marker = _write_batches(shard)
        folder.write_marker(shard.number, marker)
    if marker.seconds > 1:  # A quicker one has loaded no model, and would take longer to clear up after.
        release_memory()


def show_counts(stage: AnyStage, round: Round) -> None:
    """Print a finished stage's time, row counts and commonest reject reasons."""
    markers = stage.folder(round).markers()
    counts, seconds = count_rows(markers), sum(marker.seconds for marker in markers)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in list(counts.reasons.items())[:3])
    if others := sum(list(counts.reasons.values())[3:]):
        reasons += f" and {others:,} more"
    line = f"{round!s:<9}{stage.name:<9}{seconds:>5.0f} s {counts.kept:>7,} of {counts.read:<7,} {reasons}"
    console.print(line.rstrip())
    for skip in dict.fromkeys(skip for marker in markers for skip in marker.skipped):
        console.print(f"{'':<9}Skipped {skip}.")


def _inherit_replies(shard: Shard) -> None:
    """Start a shard's response cache with what the run that `start_from` names has paid for at this stage."""
    if (earlier := shard.round.config.start_from) and not shard.response_cache.exists():
        folder = RunFolder(Path(earlier)).stage(shard.round.number, shard.stage.name)
        if caches := sorted(folder.path.glob("*.journal")):
            write_lines(shard.response_cache, unpaid_lines(caches))


def _budget_meter(shard: Shard) -> Meter:
    """Return a meter that holds this shard to what is left of the run's budget."""

    def recount() -> Usage:
        """Return what the whole run has spent so far."""
        return sum(shard.round.folder.usage().values(), Usage())

    if (budget := shard.round.config.budget) == Budget():
        return Meter(budget, Usage())
    return Meter(budget, recount(), recount if shard.count > 1 else None, shard.count)


def _write_batches(shard: Shard) -> Marker:
    """Run the stage's work, write each batch to its tables, and return the marker for them."""
    started, stage, folder = time.monotonic(), shard.stage, shard.folder
    read, kept, reasons, metrics, skipped = 0, 0, Counter[str](), [], list[str]()
    paths = {table: folder.table_file(shard.number, table) for table in stage.tables}
    with ExitStack() as stack:
        files = {table: stack.enter_context(writing_file(path)) for table, path in paths.items()}
        for batch in stage.work(shard):
            accepted = [result for result in batch.results if not isinstance(result, Reject)]
            rejects = [result for result in batch.results if isinstance(result, Reject)]
            for table, rows in ((stage.table, accepted), (stage.table.rejects, rejects), *batch.tables):
                files[table].writelines(f"{row.model_dump_json()}\n" for row in rows)
            read, kept = read + batch.read, kept + len(accepted)
            reasons.update(reject.reason for reject in rejects)
            metrics += [batch.metrics] if batch.metrics else []
            skipped += batch.skipped
    assert read == kept + reasons.total(), f"{stage.name} lost track of a row"
    merged = reduce(stage.metrics.merge, metrics) if metrics else stage.metrics()
    assert type(merged) is stage.metrics, f"{stage.name} reports metrics that it has not declared"
    outputs = [*paths.values(), *map(folder.artefact_path, stage.artefacts)]
    return Marker(
        settings=stage.settings(shard.round.config),
        inputs=digest(stage.input_files(shard.round)),
        files=[path.name for path in outputs],
        digests={
            str(Path(path.name, name)): found
            for path in outputs
            for name, found in file_digests(path).items()
        },
        read=read,
        kept=kept,
        reasons=reasons,
        metrics=merged.model_dump(mode="json", include=merged.model_fields_set),
        seconds=round(time.monotonic() - started, 1),
        usage=usage_in(shard.response_cache),
        skipped=skipped,
    )
