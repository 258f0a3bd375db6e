"""The run's record, gathered from its markers."""

from collections import Counter
from collections.abc import Sequence

from filelock import FileLock

from data_cards.record import Counts, RoundRecord, RunRecord
from loops.evolution.stopping import best_round, has_plateaued
from loops.run.config import Config
from loops.run.folder import SETUP, Marker, RunFolder
from loops.stages import EXPORT, stages_of
from loops.stages.index import tool_splits
from loops.stages.stage import Round
from toolchat.records import Json


def write_summary(config: Config, folder: RunFolder) -> RunRecord:
    with FileLock(folder.root / ".summary.lock"):  # A stage's last shards may end together.
        summary = summarise(config, folder)
        folder.outputs.write_lines(folder.summary, [summary.model_dump_json(indent=1)])
    return summary


def summarise(config: Config, folder: RunFolder) -> RunRecord:
    rounds = [Round(config, folder, number) for number in range(SETUP, config.rounds + 1)]
    # Rounds that were begun under a longer patience stay.
    flat = next(filter(_has_plateaued, rounds[max(folder.last_round_begun(), 1) : -1]), None)
    rounds = rounds[: flat.number + 1] if flat else rounds
    setup, *records = map(_round_record, rounds)
    unfinished = (
        f"{round}, {stage.name}"
        for round, record in zip(rounds, (setup, *records), strict=True)
        for stage in stages_of(round)
        if stage.name not in record.counts
    )
    is_exported = folder.export_stamp(rounds[-1].number).exists()
    return RunRecord(
        planned_rounds=config.rounds,
        next_stage=next(unfinished, None if is_exported else f"{rounds[-1]}, {EXPORT}"),
        has_plateaued=flat is not None,
        best_round=best_round(rounds[-1].curve("evaluate")),
        best_student=rounds[-1].promoted,
        tools=tool_splits(rounds[0]),
        setup=setup,
        rounds=[record for record in records if record.counts],
        usage=folder.usage(),
        review=rounds[0].desk.report(),
    )


def _has_plateaued(round: Round) -> bool:
    if not round[stages_of(round)[-1].name].markers():
        return False
    student = round.curve("examine") if round["examine"].markers() else {}
    return has_plateaued([round.curve("evaluate"), *filter(None, [student])], round.number, round.config.stop)


def count_rows(markers: Sequence[Marker]) -> Counts:
    reasons = sum((Counter(marker.reasons) for marker in markers), Counter[str]())
    return Counts(
        read=sum(marker.read for marker in markers),
        kept=sum(marker.kept for marker in markers),
        rejected=reasons.total(),
        reasons=dict(reasons.most_common()),
    )


def _round_record(round: Round) -> RoundRecord:
    counts, seconds = {}, {}
    skipped: list[str] = []
    facts: Json = {}
    for stage in stages_of(round):
        if not round.has_finished(stage):
            break
        markers = round[stage.name].markers()
        counts[stage.name] = count_rows(markers)
        seconds[stage.name] = sum(marker.seconds for marker in markers)
        skipped += dict.fromkeys(skip for marker in markers for skip in marker.skipped)
        for name, fact in (item for marker in markers for item in marker.facts.items()):
            if name not in RoundRecord.model_fields:  # It is for later stages.
                continue
            if name in facts:  # Only tallies come from more than one shard.
                fact = {key: facts[name].get(key, 0) + fact.get(key, 0) for key in facts[name] | fact}
            facts[name] = fact
    return RoundRecord(round=round.number, counts=counts, seconds=seconds, skipped=skipped, **facts)
