"""One shard of one stage: whether it is done, and how it is worked, written and marked."""

import time
from collections import Counter

from loops.files import digest, write_lines
from loops.folder import Marker
from loops.stages.stage import Shard, Stage
from toolchat.models.journal import usage_in
from toolchat.models.spending import Budget, Meter, Usage, metered
from toolchat.records import Reject


def is_done(stage: Stage, shard: Shard) -> bool:
    folder = shard.round[stage.name]
    marker = folder.marker(shard.number)
    if marker is None or not all((folder.path / name).exists() for name in marker.files):
        return False
    return marker.inputs == digest(stage.inputs(shard.round))


def run_shard(stage: Stage, shard: Shard) -> None:
    started, folder = time.monotonic(), shard.round[stage.name]
    folder.path.mkdir(parents=True, exist_ok=True)
    folder.file(shard.number, "done").unlink(missing_ok=True)

    budget = shard.round.config.budget
    spent = sum(shard.round.folder.usage().values(), Usage()) if budget != Budget() else Usage()
    with metered(Meter(budget, spent)):
        output = stage.work(shard)
    rejects = [result for result in output.results if isinstance(result, Reject)]
    kept = [result for result in output.results if not isinstance(result, Reject)]
    assert output.read == len(kept) + len(rejects), f"{stage.name} lost track of a row"

    tables = {f"{name}.jsonl": rows for name, rows in output.tables.items()}
    tables |= {"jsonl": kept, "rejects.jsonl": rejects}
    files = {folder.file(shard.number, kind): rows for kind, rows in tables.items()}
    for path, rows in files.items():
        write_lines(path, (row.model_dump_json() for row in rows))
    marker = Marker(
        settings=stage.settings(shard.round.config),
        inputs=digest(stage.inputs(shard.round)),
        files=[path.name for path in (*files, *output.artefacts)],
        read=output.read,
        kept=len(kept),
        reasons=Counter(reject.reason for reject in rejects),
        facts=output.facts,
        seconds=round(time.monotonic() - started, 1),
        usage=usage_in(shard.journal(stage.name)),
        skipped=list(output.skipped),
    )
    write_lines(folder.file(shard.number, "done"), [marker.model_dump_json(indent=1)])
