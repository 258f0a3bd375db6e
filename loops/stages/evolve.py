"""evolve: probe the models, check the labels that they dispute, and compose the next round."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from data_cards.record import FailureGroup
from loops.evolution.composition import compose_next_round
from loops.evolution.curriculum import order_for_training
from loops.evolution.disputes import check_disputed_labels
from loops.evolution.failure_groups import group_failures
from loops.evolution.label_check import check_labels
from loops.evolution.label_decisions import LabelDecision
from loops.evolution.ledger import sampling_weights_of, update_ledger
from loops.evolution.probing import (
    Learner,
    Mastery,
    ProbeResult,
    mark_borderline,
    probe_reward_model,
    probe_student,
)
from loops.review.corrections import Corrections
from loops.review.store import HARD_CASES, HARD_EPISODES
from loops.run.round import Round
from loops.run.streams import batches
from loops.run.tables import (
    DIALOGUES,
    EPISODES,
    GRADED_REPLIES,
    ON_POLICY,
    PAIRS,
    REPLIES,
    REWARD_MODEL,
    TAKEOVERS,
    Table,
)
from loops.stages.episode_study import study_episodes
from loops.stages.evaluate import BEST_REWARD_MODEL, best_round_up_to
from loops.stages.feedback import (
    CARRIED_DIALOGUES,
    CURRICULUM,
    FOCUS,
    LABEL_DECISIONS,
    LEDGER,
    REVIEWS,
    SAMPLING_WEIGHTS,
)
from loops.stages.grade import greedy_attempts
from loops.stages.hard_cases import select_hard_cases
from loops.stages.stage import (
    Batch,
    CascadeMetrics,
    Input,
    Shard,
    Stage,
    earlier_rounds,
    previous_round,
    trains_a_reward_model,
)
from reward.judging.cascade import TierCosts
from reward.model.evaluation import model_margins
from toolchat.identity import seeded
from toolchat.records import Case, Record, Reject

_WORST_FIRST: tuple[Mastery, ...] = ("failed", "borderline", "mastered")


class ProbedCase(Record):
    id: str
    """Of a case."""
    states: dict[Learner, Mastery]


PROBED_CASES = Table("evolve", ProbedCase)


class EvolveMetrics(CascadeMetrics):
    probes: dict[str, dict[str, int]]
    played_tasks: dict[str, int] = {}
    failure_groups: list[FailureGroup] = []
    on_policy: int = 0
    label_checks: dict[str, dict[str, int]]
    hard_cases: int


def evolve(shard: Shard) -> Iterator[Batch[ProbedCase, EvolveMetrics]]:
    """Find the models' failures, check the labels that they dispute, and write the next round's feedback."""
    from reward.model.scorer import RewardModel

    round, config, settings = shard.round, shard.round.config, shard.round.config.evolve
    dialogues, model = round.dialogues(), RewardModel.load(round.path(REWARD_MODEL))
    own = (pair for pair in round[PAIRS] if pair.case.dialogue_id in dialogues)
    pairs = sorted(own, key=lambda pair: seeded(config.seed, round.number, pair.case.id).random())
    margins = model_margins(model, pairs[: settings.probe_pairs])
    probes = [*probe_student(greedy_attempts(round, round.cases())), *probe_reward_model(margins)]

    best, costs = best_round_up_to(round), TierCosts()
    best_model = model if best.number == round.number else RewardModel.load(best.path(REWARD_MODEL))
    check = partial(
        check_labels,
        settings=settings.check,
        model=best_model,
        judge=config.judge,
        cache=shard.response_cache,
        costs=costs,
    )
    settled = {review.case.id for review in round[REVIEWS] if review.case}
    checked, decisions = check_disputed_labels(
        probes, dialogues, check, round.number, settled, trusts_seeds=config.seeds.trusted
    )
    checked, corrections = mark_borderline(checked, settings.borderline), Corrections(decisions)

    episodes = study_episodes(round, corrections, best_model)
    played = episodes.played

    past = round.previous[LEDGER] if round.previous else ()
    ledger = update_ledger(past, checked, dialogues, settings.focus, played)
    ledger = [entry for entry in ledger if settings.edges or entry.kind != "edge"]
    repaired = list(filter(None, corrections.replacements.values()))
    rng = seeded(config.seed, round.number, "compose")
    mix = compose_next_round(checked, dialogues, repaired, config.dialogues, settings, rng, played)
    weights = sampling_weights_of(ledger).model_copy(
        update={"seeds": mix.seeds, "expansions": mix.expansions}
    )

    has_failures = (
        bool(repaired)
        or any(each.state == "failed" for each in checked)
        or any(each.failures for each in played)
    )
    queued = select_hard_cases(
        shard, probes, decisions, margins, model, config.review.budget - len(episodes.disputed)
    )
    order = order_for_training(
        corrections.dialogues(round[DIALOGUES]), episodes.on_policy, played, settings.replay, rng
    )
    for results in batches(_case_results(round.cases(), checked, decisions, corrections)):
        yield Batch(len(results), results)
    metrics = EvolveMetrics(
        probes=_cross_tabulate((probe.learner, probe.state) for probe in checked),
        label_checks=_cross_tabulate((decision.outcome, decision.tier) for decision in decisions),
        played_tasks=Counter(each.state for each in played),
        failure_groups=group_failures([each for each in played if each.task.round == round.number]),
        on_policy=len(episodes.on_policy),
        tier_costs=costs,
        hard_cases=len(queued) + len(episodes.disputed),
    )
    tables = [
        LABEL_DECISIONS.with_rows(decisions),
        LEDGER.with_rows(ledger),
        SAMPLING_WEIGHTS.from_evolve.with_rows([weights]),
        CARRIED_DIALOGUES.from_evolve.with_rows(mix.carried),
        FOCUS.from_evolve.with_rows(mix.focus),
        HARD_CASES.with_rows(queued),
        HARD_EPISODES.with_rows(episodes.disputed),
        ON_POLICY.with_rows(episodes.on_policy),
        CURRICULUM.with_rows(order),
    ]
    skipped = list(
        _skipped_parts(round, probes, decisions, has_played=bool(played), has_failures=has_failures)
    )
    yield Batch(0, [], metrics, tables, skipped)


def _case_results(
    cases: Iterable[Case],
    checked: Sequence[ProbeResult],
    decisions: Sequence[LabelDecision],
    corrections: Corrections,
) -> Iterator[ProbedCase | Reject]:
    """Yield for each case how well each model did on it, or why that is not known."""
    states: dict[str, dict[Learner, Mastery]] = defaultdict(dict)
    for result in sorted(checked, key=lambda probe: _WORST_FIRST.index(probe.state)):
        states[result.case.id].setdefault(result.learner, result.state)
    disputed = {decision.case_id for decision in decisions}
    for case in cases:
        if case.dialogue_id in corrections.doubts:
            yield Reject(id=case.id, reason="label_set_aside")
        elif case.dialogue_id in corrections.replacements:
            is_repaired = corrections.replacements[case.dialogue_id]
            yield Reject(id=case.id, reason="label_repaired" if is_repaired else "label_dropped")
        elif case.id in states:
            yield ProbedCase(id=case.id, states=states[case.id])
        else:
            yield Reject(id=case.id, reason="unsure" if case.id in disputed else "not_probed")


def _cross_tabulate(entries: Iterable[tuple[str, str]]) -> dict[str, dict[str, int]]:
    """Return how often each pair of keys occurs, by its first key and then its second."""
    tally: dict[str, dict[str, int]] = defaultdict(dict)
    for (outer, inner), count in sorted(Counter(entries).items()):
        tally[outer][inner] = count
    return tally


def _skipped_parts(
    round: Round,
    probes: Sequence[ProbeResult],
    decisions: Sequence[LabelDecision],
    *,
    has_played: bool,
    has_failures: bool,
) -> Iterator[str]:
    """Yield each part of evolving that could not be done, with the reason."""
    own = [probe for probe in probes if probe.learner == "student"]
    if not (own or has_played):
        why = "it was asked nothing, or gave no whole reply" if round.config.students else "there is none"
        yield f"probing the student: {why}"
    elif own and all(probe.confidence is None for probe in own):
        yield "the student's borderline cases: its backend gives no log-probabilities"
    if not round.config.judge:
        unsure = sum(decision.outcome == "unsure" for decision in decisions)
        yield "the judge's label check: there is none" + (
            f", which leaves {unsure:,} unsure" if unsure else ""
        )
    if not has_failures:
        yield "seeds and expansions: no failure was confirmed"


STAGE = Stage(
    evolve,
    PROBED_CASES,
    EvolveMetrics,
    other_tables=[
        LABEL_DECISIONS,
        LEDGER,
        *(table.from_evolve for table in (SAMPLING_WEIGHTS, CARRIED_DIALOGUES, FOCUS)),
        HARD_CASES,
        HARD_EPISODES,
        ON_POLICY,
        CURRICULUM,
    ],
    inputs=[
        Input(REWARD_MODEL),
        BEST_REWARD_MODEL,
        Input(REVIEWS),
        Input(DIALOGUES),
        Input(REPLIES),
        Input(GRADED_REPLIES),
        Input(PAIRS),
        Input(LEDGER, previous_round),
        Input(DIALOGUES.rejects),
        Input(HARD_CASES, earlier_rounds),
        Input(EPISODES),
        Input(TAKEOVERS),
    ],
    keys=("evolve", "experience", "dialogues", "seeds", "judge", "seed"),
    is_wanted=trains_a_reward_model,
    models=lambda config: [config.judge],
)
