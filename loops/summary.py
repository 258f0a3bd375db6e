"""The run's record, gathered from its markers."""

from collections import Counter
from collections.abc import Sequence

from data_cards.record import Counts, RoundRecord, RunRecord
from loops.config import Config
from loops.files import write_lines
from loops.folder import SETUP, Marker, RunFolder
from loops.stages import stages_of
from loops.stages.index import tool_splits
from loops.stages.stage import Round
from toolchat.records import Json


def write_summary(config: Config, folder: RunFolder) -> RunRecord:
    rounds = [Round(config, folder, number) for number in range(SETUP, config.rounds + 1)]
    setup, *records = map(_round_record, rounds)
    unfinished = (
        f"{round}, {stage.name}"
        for round, record in zip(rounds, (setup, *records), strict=True)
        for stage in stages_of(round)
        if stage.name not in record.counts
    )
    # A later model replaces an earlier one if it is no worse on validation.
    evaluated = [(record.metrics.validation.accuracy, record.round) for record in records if record.metrics]
    summary = RunRecord(
        planned_rounds=config.rounds,
        next_stage=next(unfinished, None),
        best_round=max(evaluated)[1] if evaluated else None,
        tools=tool_splits(rounds[0]),
        setup=setup,
        rounds=[record for record in records if record.counts],
        usage=folder.usage(),
    )
    write_lines(folder.summary, [summary.model_dump_json(indent=1)])
    return summary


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
    facts: Json = {}
    for stage in stages_of(round):
        markers = round[stage.name].markers()
        if len(markers) < len(stage.shards(round)):
            break
        counts[stage.name] = count_rows(markers)
        seconds[stage.name] = sum(marker.seconds for marker in markers)
        for name, fact in (item for marker in markers for item in marker.facts.items()):
            # Only tallies come from more than one shard.
            facts[name] = Counter(facts[name]) + Counter(fact) if name in facts else fact
    facts.pop("tools", None)
    return RoundRecord(round=round.number, counts=counts, seconds=seconds, **facts)
