"""Train a reward model: the linear scorer, the network on top, their mix, and the scorer of whole runs."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from reward.features.linear_scorer import LinearScorer, reply_features
from reward.model import ranks
from reward.model.calibration import Calibration
from reward.model.engines import EngineName, uses_bf16
from reward.model.evaluation import score_pairs
from reward.model.examples import FeaturizedPair, batch_examples, encode_pairs, extract_features
from reward.model.holding_out import (
    MIN_REAL_PAIRS,
    HeldOutAccuracy,
    choose_mix,
    held_out_accuracy,
    split_off_held,
)
from reward.model.manifest import MANIFEST
from reward.model.run_scorer import BY_WEAKEST_TURN, RunScorer
from reward.model.scorer import RewardModel
from reward.model.settings import RewardSettings, deepspeed_is_installed
from reward.model.trainer import CHECKPOINTS, RewardTrainer
from reward.pairs.runs import (
    length_balancing_weights,
    longer_win_rate,
    pair_runs,
    pair_turns,
    pair_weakest_turns,
)
from reward.preferences import Preference
from reward.reading import RewardData
from reward.runs import RunPair
from toolchat.errors import InputError, WorkError
from toolchat.identity import seeded
from toolchat.progress import console
from toolchat.records import Record, Reject, Rule

_CLEAR_GAIN = 0.02


class TrainingFacts(Record):
    engine: EngineName
    pairs: int
    """The pairs that the linear scorer was fitted on."""
    network_pairs: int
    left_out: dict[str, int]
    """The pairs that the network did not get, by reason."""
    steps: int
    tokens: int
    shortened_share: float
    """The share of the network's inputs whose context was cut."""
    lost_tokens: int
    mean_loss: float | None
    real_pairs: int
    """Those of `pairs` whose mistake was not injected."""
    pairs_from_runs: int
    """Pairs of turns that were taken from runs, with those that were held out."""
    run_pairs: int
    longer_run_wins: float | None
    """The share of those that the longer run wins, before they are weighted to a half."""
    mix: float
    """The share of the network's output that counts."""
    held_out: HeldOutAccuracy | None
    """None if no real mistake was held out."""


@dataclass(frozen=True)
class TrainingResult:
    model: RewardModel
    facts: TrainingFacts
    trained: list[Preference]
    rejects: list[Reject]
    losses: list[float]


def train(
    data: RewardData,
    settings: RewardSettings,
    seed: int,
    work: Path,
    start: Path | None = None,
    policy: Sequence[Rule] = (),
) -> TrainingResult | None:
    """Train a reward model, with checkpoints in `work`. Under torchrun, all ranks but the first get None."""
    run_pairs = [*data.run_pairs, *pair_runs(data.runs, seeded(seed, "runs"))]
    if not (pairs := _turn_pairs(data, run_pairs, policy, seed)):
        raise WorkError(
            "No two runs have turns that can be set against each other. Add runs of the same tasks."
        )
    trained, held = split_off_held(pairs, [*data.runs, *(pair.chosen for pair in data.run_pairs)], seed)
    engine, source = _choose_engine(settings), start or Path(settings.backbone)
    is_fresh = not (source / MANIFEST).is_file()
    model = (
        RewardModel.from_backbone(settings.backbone, settings.max_length)
        if is_fresh
        else RewardModel.load(source, settings.max_length)
    )

    model.policy = tuple(policy) or model.policy
    featurized = extract_features(trained)
    model.linear_scorer = _fit_linear_scorer(model.linear_scorer, featurized)

    rng = seeded(seed, "train")
    examples, left_out = encode_pairs(featurized, model, settings, rng)
    if not (examples or model.comparisons):  # An embedder abstains where it cannot help, which may be always.
        reasons = ", ".join(f"{count} {reason}" for reason, count in left_out.items() if count)
        raise WorkError(
            f"No pair has sides that the network can tell apart: {reasons}. Raise reward.max_length."
        )
    steps = [
        step for _ in range(settings.epochs) for step in batch_examples(examples, settings.batch_size, rng)
    ]
    origin = settings.backbone if is_fresh else str(source)
    trainer = RewardTrainer(origin, is_fresh, model.comparisons, steps, settings, engine, seed, work)
    losses = _train_network(model, trainer) if steps else []
    if ranks.rank():
        return None
    model.bf16 = uses_bf16(settings)

    held_out = _mix_and_calibrate(model, held)
    model.run_scorer = RunScorer() if model.run_scorer == BY_WEAKEST_TURN else model.run_scorer
    if run_pairs:
        model.run_scorer = _fit_run_scorer(model, run_pairs, {pair.group for pair in held})

    rows = [row for example in examples for row in example.rows]
    facts = TrainingFacts(
        engine=engine,
        pairs=len(trained),
        network_pairs=sum(len(example.pairs) for example in examples),
        left_out=left_out,
        steps=len(steps),
        tokens=settings.epochs * sum(example.tokens for example in examples),
        shortened_share=round(fmean([row.lost > 0 for row in rows] or [0]), 4),
        lost_tokens=sum(row.lost for row in rows),
        mean_loss=round(fmean(losses), 4) if losses else None,
        real_pairs=sum(pair.is_real for pair in trained),
        pairs_from_runs=len(pairs) - len(data.pairs),
        run_pairs=len(run_pairs),
        longer_run_wins=longer_win_rate(run_pairs),
        mix=model.mix,
        held_out=held_out,
    )
    rejects = [Reject(id=pair.id, reason="held_for_calibration") for pair in held]
    return TrainingResult(model, facts, trained, rejects, losses)


def discard_checkpoints(work: Path) -> None:
    """Delete a training's checkpoints. Call it once the model is saved."""
    shutil.rmtree(work / CHECKPOINTS, ignore_errors=True)


def _train_network(model: RewardModel, trainer: RewardTrainer) -> list[float]:
    """Train the network, and return each step's loss. Only the first rank gets either."""
    del model.network  # Each rank loads its own.
    if trainer.engine == "deepspeed":
        ranks.run_on_ranks(trainer, trainer.settings.ranks)
    else:
        trainer()
    if ranks.rank():
        return []
    model.network, losses = trainer.load_result()
    return losses


def _fit_linear_scorer(start: LinearScorer, featurized: Sequence[FeaturizedPair]) -> LinearScorer:
    """Fit and rescale the linear scorer. Left underconfident, it would be repeated by the network."""
    _, chosen, rejected, weights = zip(*featurized, strict=True)
    linear_scorer = start.fitted(chosen, rejected, weights)
    return linear_scorer.scaled(
        Calibration.fitted([*map(linear_scorer.score, chosen)], [*map(linear_scorer.score, rejected)]).scale
    )


def _turn_pairs(
    data: RewardData, run_pairs: Sequence[RunPair], policy: Sequence[Rule], seed: int
) -> list[Preference]:
    """Return the pairs of replies, with those that the runs give, under the policy's rules."""
    untrained = LinearScorer()
    pairs = [
        *data.pairs,
        *pair_turns(data.runs, seeded(seed, "turns")),
        *pair_weakest_turns(
            run_pairs, lambda turn: untrained.score(reply_features(turn.context, turn.reply))
        ),
    ]
    ruled = {context: context.under(policy) for context in {side for pair in pairs for side in pair.contexts}}
    return [
        replace(pair, context=ruled[pair.context], rejected_context=ruled[pair.contexts[1]]) for pair in pairs
    ]


def _mix_and_calibrate(model: RewardModel, held: Sequence[Preference]) -> HeldOutAccuracy | None:
    """Set how far the network counts, and the calibration, from pairs that it was not trained on."""
    model.mix, model.calibration = 1, Calibration()
    sides = score_pairs(model, held)
    model.mix = choose_mix(held, sides)
    chosen, rejected = (
        [both[side].evidence + model.mix * (both[side].network or 0) for both in sides] for side in (0, 1)
    )
    model.calibration = Calibration.fitted(chosen, rejected)
    return held_out_accuracy(held, sides)


def _fit_run_scorer(model: RewardModel, pairs: Sequence[RunPair], held_groups: set[str]) -> RunScorer:
    """Fit the scorer of runs. It reads the network only if that clearly helps on held-out tasks."""
    runs = list(dict.fromkeys(run for pair in pairs for run in (pair.chosen, pair.rejected)))
    turns = dict(zip(runs, model.score_turns(runs), strict=True))
    held = [pair for pair in pairs if pair.group in held_groups]

    def fit(*, reads_network: bool) -> tuple[RunScorer, float]:
        start = model.run_scorer.model_copy(update={"reads_network": reads_network})
        features = {run: start.features(run, own, model.by_evidence(own)) for run, own in turns.items()}

        def sides(some: Sequence[RunPair]) -> tuple[list[dict[str, float]], list[dict[str, float]]]:
            return [features[pair.chosen] for pair in some], [features[pair.rejected] for pair in some]

        fitted = start.fitted(*sides(pairs), length_balancing_weights(pairs))
        return fitted, fitted.loss(*sides(held if len(held) >= MIN_REAL_PAIRS else pairs))

    (with_network, loss), (without, loss_without) = fit(reads_network=True), fit(reads_network=False)
    return with_network if loss < (1 - _CLEAR_GAIN) * loss_without else without


def _choose_engine(settings: RewardSettings) -> EngineName:
    if settings.engine != "torch" and deepspeed_is_installed():
        return "deepspeed"
    if settings.engine == "deepspeed" or settings.ranks > 1 or settings.zero_stage or ranks.is_launched():
        cause = "these settings take DeepSpeed, which is turned off or not installed"
        raise InputError("reward.engine", cause, "Use DeepSpeed, or one rank with zero_stage 0 on torch.")
    if settings.engine == "auto":
        console.print("DeepSpeed is not installed, so the same training step runs on plain torch.")
    return "torch"
