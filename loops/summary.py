"""The run's record, gathered from its markers."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from filelock import FileLock

from data_cards.record import Counts, RoundRecord, RunRecord
from loops.evolution.stopping import best_round, has_plateaued
from loops.run.config import Config
from loops.run.folder import SETUP, Marker, RunFolder
from loops.run.round import Round
from loops.stages import EXPORT, examine, stages_of
from loops.stages.evaluate import reward_model_curve
from loops.stages.examine import best_student_round, student_curve
from loops.stages.feedback import review_store
from loops.stages.index import tool_splits
from loops.stages.stage import AnyStage
from toolchat.records import Json


def write_summary(config: Config, folder: RunFolder) -> RunRecord:
    """Write `summary.json` from the markers, and return its record."""
    with FileLock(folder.root / ".summary.lock"):  # A stage's last shards may end together.
        summary = summarise(config, folder)
        folder.outputs.write_lines(folder.summary, [summary.model_dump_json(indent=1)])
    return summary


def summarise(config: Config, folder: RunFolder) -> RunRecord:
    """Return the run's counts, metrics and next stage, from its markers."""
    rounds = [Round(config, folder, number) for number in range(SETUP, config.rounds + 1)]
    # Rounds that were begun under a longer patience stay.
    flat = next(filter(_has_plateaued, rounds[max(folder.last_round_begun(), 1) : -1]), None)
    rounds = rounds[: flat.number + 1] if flat else rounds
    setup, *records = (summarise_round(round, stages_of(round)) for round in rounds)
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
        best_round=best_round(reward_model_curve(rounds[-1])),
        best_student=best_student_round(rounds[-1]),
        tools=tool_splits(rounds[0]),
        setup=setup,
        rounds=[record for record in records if record.counts],
        usage=folder.usage(),
        review=review_store(rounds[0]).report(),
    )


def _has_plateaued(round: Round) -> bool:
    """Whether a round is finished, and no model has gained on validation within `stop.patience`."""
    if not stages_of(round)[-1].has_finished(round):
        return False
    student = student_curve(round) if examine.STAGE.has_finished(round) else {}
    curves = list(filter(None, [reward_model_curve(round), student]))
    return bool(curves) and has_plateaued(curves, round.number, round.config.stop)


def count_rows(markers: Sequence[Marker]) -> Counts:
    reasons = sum((Counter(marker.reasons) for marker in markers), Counter[str]())
    return Counts(
        read=sum(marker.read for marker in markers),
        kept=sum(marker.kept for marker in markers),
        rejected=reasons.total(),
        reasons=dict(reasons.most_common()),
    )


def summarise_round(round: Round, stages: Sequence[AnyStage]) -> RoundRecord:
    """Return a round's counts and metrics, from its stages up to the first that is not finished."""
    counts, seconds, skipped = {}, {}, list[str]()
    reported: Json = {}
    for stage in takewhile(lambda stage: stage.has_finished(round), stages):
        markers, metrics = stage.folder(round).markers(), stage.read_metrics(round)
        assert metrics
        counts[stage.name] = count_rows(markers)
        seconds[stage.name] = sum(marker.seconds for marker in markers)
        skipped += dict.fromkeys(skip for marker in markers for skip in marker.skipped)
        # Unlike `|`, this refuses a name that two stages report.
        reported = dict(**reported, **metrics.model_dump(exclude=metrics.NOT_IN_SUMMARY))
    return RoundRecord(round=round.number, counts=counts, seconds=seconds, skipped=skipped, **reported)
