"""Train a reward model on pairs: fit the linear scorer, train the network on top, and calibrate."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from reward.features.linear_scorer import LinearScorer
from reward.model import ranks
from reward.model.calibration import Calibration
from reward.model.engines import EngineName, uses_bf16
from reward.model.evaluation import score_pairs
from reward.model.examples import FeaturizedPair, batch_examples, encode_pairs, extract_features
from reward.model.manifest import MANIFEST
from reward.model.scorer import RewardModel
from reward.model.settings import RewardSettings, deepspeed_is_installed
from reward.model.trainer import CHECKPOINTS, RewardTrainer
from reward.preferences import Preference
from toolchat.errors import InputError, WorkError
from toolchat.identity import seeded
from toolchat.progress import console
from toolchat.records import Record, Reject, Rule

CALIBRATION_SHARE, MAX_CALIBRATION_GROUPS = 0.05, 100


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
    mean_loss: float


@dataclass(frozen=True)
class TrainingResult:
    model: RewardModel
    facts: TrainingFacts
    trained: list[Preference]
    rejects: list[Reject]
    losses: list[float]


def train(
    pairs: Sequence[Preference],
    settings: RewardSettings,
    seed: int,
    work: Path,
    start: Path | None = None,
    policy: Sequence[Rule] = (),
) -> TrainingResult | None:
    """Train a reward model, with checkpoints in `work`. Under torchrun, all ranks but the first get None."""
    ruled = {context: context.under(policy) for context in {pair.context for pair in pairs}}
    pairs = [replace(pair, context=ruled[pair.context]) for pair in pairs]
    trained, held = _split_off_calibration(pairs, seed)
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
    if not examples:
        reasons = ", ".join(f"{count} {reason}" for reason, count in left_out.items() if count)
        raise WorkError(
            f"No pair has sides that the network can tell apart: {reasons}. Raise reward.max_length."
        )
    steps = [
        step for _ in range(settings.epochs) for step in batch_examples(examples, settings.batch_size, rng)
    ]
    trainer = RewardTrainer(
        settings.backbone if is_fresh else str(source), is_fresh, steps, settings, engine, seed, work
    )
    del model.network  # Each rank loads its own.
    if engine == "deepspeed":
        ranks.run_on_ranks(trainer, settings.ranks)
    else:
        trainer()
    if ranks.rank():
        return None
    model.network, losses = trainer.load_result()
    model.bf16 = uses_bf16(settings)

    model.calibration = Calibration()
    sides = score_pairs(model, held)
    model.calibration = Calibration.fitted([good.score for good, _ in sides], [bad.score for _, bad in sides])

    rows = [row for example in examples for row in example.rows]
    facts = TrainingFacts(
        engine=engine,
        pairs=len(trained),
        network_pairs=sum(len(example.pairs) for example in examples),
        left_out=left_out,
        steps=len(steps),
        tokens=settings.epochs * sum(row.length for row in rows),
        shortened_share=round(fmean(row.lost > 0 for row in rows), 4),
        lost_tokens=sum(row.lost for row in rows),
        mean_loss=round(fmean(losses), 4),
    )
    rejects = [Reject(id=pair.id, reason="held_for_calibration") for pair in held]
    return TrainingResult(model, facts, trained, rejects, losses)


def discard_checkpoints(work: Path) -> None:
    """Delete a training's checkpoints. Call it once the model is saved."""
    shutil.rmtree(work / CHECKPOINTS, ignore_errors=True)


def _fit_linear_scorer(start: LinearScorer, featurized: Sequence[FeaturizedPair]) -> LinearScorer:
    """Fit and rescale the linear scorer. Left underconfident, it would be repeated by the network."""
    _, chosen, rejected, weights = zip(*featurized, strict=True)
    linear_scorer = start.fitted(chosen, rejected, weights)
    return linear_scorer.scaled(
        Calibration.fitted([*map(linear_scorer.score, chosen)], [*map(linear_scorer.score, rejected)]).scale
    )


def _split_off_calibration(
    pairs: Sequence[Preference], seed: int
) -> tuple[list[Preference], list[Preference]]:
    """Return the pairs to train on, and those to calibrate on. A group stays on one side."""
    groups = sorted({pair.group for pair in pairs})
    size = min(int(CALIBRATION_SHARE * len(groups)), MAX_CALIBRATION_GROUPS)
    aside = set(seeded(seed, "calibration").sample(groups, size))
    held = [pair for pair in pairs if pair.group in aside]
    return [pair for pair in pairs if pair.group not in aside], held


def _choose_engine(settings: RewardSettings) -> EngineName:
    if settings.engine != "torch" and deepspeed_is_installed():
        return "deepspeed"
    if settings.engine == "deepspeed" or settings.ranks > 1 or settings.zero_stage or ranks.is_launched():
        cause = "these settings take DeepSpeed, which is turned off or not installed"
        raise InputError("reward.engine", cause, "Use DeepSpeed, or one rank with zero_stage 0 on torch.")
    if settings.engine == "auto":
        console.print("DeepSpeed is not installed, so the same training step runs on plain torch.")
    return "torch"
