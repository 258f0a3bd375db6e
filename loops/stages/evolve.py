"""evolve: probe the models, check the labels that they dispute, and compose the next round."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from loops.evolution.composition import compose_next_round
from loops.evolution.disputes import check_disputed_labels
from loops.evolution.label_check import check_labels
from loops.evolution.label_decisions import LabelDecision
from loops.evolution.ledger import LedgerEntry, sampling_weights_of, update_ledger
from loops.evolution.probing import (
    Learner,
    Mastery,
    ProbeResult,
    mark_borderline,
    probe_reward_model,
    probe_student,
)
from loops.review.corrections import Corrections
from loops.run.streams import batches
from loops.stages.grade import greedy_attempts
from loops.stages.routing import hard_cases, routing_files
from loops.stages.stage import Output, Round, Shard, Stage
from reward.model.evaluation import model_margins
from toolchat.identity import seeded
from toolchat.records import Case, Pair, Record, Reject

_WORST_FIRST: tuple[Mastery, ...] = ("failed", "borderline", "mastered")


class Probed(Record):
    id: str
    """Of a case."""
    states: dict[Learner, Mastery]


def evolve(shard: Shard) -> Iterator[Output]:
    from reward.model.scorer import RewardModel

    round, config, settings = shard.round, shard.round.config, shard.round.config.evolve
    dialogues, model = round.dialogues(), RewardModel.load(round.model)
    own = (pair for pair in round["pair"].rows(Pair) if pair.case.dialogue_id in dialogues)
    pairs = sorted(own, key=lambda pair: seeded(config.seed, round.number, pair.case.id).random())
    margins = model_margins(model, pairs[: settings.probe_pairs])
    probes = [*probe_student(greedy_attempts(round, round.cases())), *probe_reward_model(margins)]

    check = partial(
        check_labels,
        settings=settings.check,
        model=model if round.best_model == round.model else RewardModel.load(round.best_model),
        judge=config.judge,
        journal=shard.journal("evolve"),
    )
    settled = {each.case.id for each in round.reviews() if each.case}
    trials, rulings = check_disputed_labels(
        probes, dialogues, check, round.number, settled, trusts_seeds=config.seeds.trusted
    )
    trials, corrections = mark_borderline(trials, settings.borderline), Corrections(rulings)

    past = round.previous["evolve"].rows(LedgerEntry, "ledger.jsonl") if round.previous else ()
    ledger = update_ledger(past, trials, dialogues, settings.focus)
    repaired = list(filter(None, corrections.replacements.values()))
    rng = seeded(config.seed, round.number, "compose")
    mix = compose_next_round(trials, dialogues, repaired, config.dialogues, settings, rng)
    steering = sampling_weights_of(ledger).model_copy(
        update={"seeds": mix.seeds, "expansions": mix.expansions}
    )

    queued = hard_cases(shard, probes, rulings, margins, model)
    has_failures = bool(repaired) or any(each.state == "failed" for each in trials)
    for results in batches(_results(round.cases(), trials, rulings, corrections)):
        yield Output(len(results), results)
    yield Output(
        0,
        [],
        facts={
            "probes": _tally((each.learner, each.state) for each in trials),
            "label_checks": _tally((each.outcome, each.tier) for each in rulings),
            "hard_cases": len(queued),
        },
        tables={
            "rulings": rulings,
            "ledger": ledger,
            "steering": [steering],
            "carried": mix.carried,
            "focus": mix.focus,
            "hard_cases": queued,
        },
        skipped=list(_skipped(round, probes, rulings, has_failures=has_failures)),
    )


def _results(
    cases: Iterable[Case],
    trials: Sequence[ProbeResult],
    rulings: Sequence[LabelDecision],
    corrections: Corrections,
) -> Iterator[Probed | Reject]:
    states: dict[str, dict[Learner, Mastery]] = defaultdict(dict)
    for trial in sorted(trials, key=lambda each: _WORST_FIRST.index(each.state)):
        states[trial.case.id].setdefault(trial.learner, trial.state)
    disputed = {each.case_id for each in rulings}
    for case in cases:
        if case.dialogue_id in corrections.replacements:
            is_repaired = corrections.replacements[case.dialogue_id]
            yield Reject(id=case.id, reason="label_repaired" if is_repaired else "label_dropped")
        elif case.id in states:
            yield Probed(id=case.id, states=states[case.id])
        else:
            yield Reject(id=case.id, reason="unsure" if case.id in disputed else "not_probed")


def _tally(entries: Iterable[tuple[str, str]]) -> dict[str, dict[str, int]]:
    tally: dict[str, dict[str, int]] = defaultdict(dict)
    for (outer, inner), count in sorted(Counter(entries).items()):
        tally[outer][inner] = count
    return tally


def _skipped(
    round: Round, probes: Sequence[ProbeResult], rulings: Sequence[LabelDecision], *, has_failures: bool
) -> Iterator[str]:
    own = [each for each in probes if each.learner == "student"]
    if not own:
        why = "it was asked nothing, or gave no whole reply" if round.config.students else "there is none"
        yield f"probing the student: {why}"
    elif all(each.confidence is None for each in own):
        yield "the student's borderline cases: its backend gives no log-probabilities"
    if not round.config.judge:
        unsure = sum(each.outcome == "unsure" for each in rulings)
        yield "the judge's label check: there is none" + (
            f", which leaves {unsure:,} unsure" if unsure else ""
        )
    if not has_failures:
        yield "seeds and expansions: no failure was confirmed"


def _inputs(round: Round) -> list[Path]:
    own = [
        path for stage in ("review", "verify", "sample", "grade", "pair") for path in round[stage].shards()
    ]
    ledger = round.previous["evolve"].shards("ledger.jsonl") if round.previous else []
    return [round.model, round.best_model, *own, *ledger, *routing_files(round)]


STAGE = Stage(
    "evolve",
    evolve,
    _inputs,
    keys=("evolve", "experience", "dialogues", "seeds", "judge", "seed"),
    asks=lambda config: [config.judge],
)
