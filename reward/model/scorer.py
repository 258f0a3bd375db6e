"""The reward model: a linear score of features plus a network's correction, and how it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from transformers import AutoTokenizer

from reward.features.context import Context
from reward.features.linear_scorer import LinearScorer
from reward.features.table import Feature
from reward.model.calibration import Calibration
from reward.model.comparisons import COMPARISONS
from reward.model.encoding import Encoded, Encoder
from reward.model.manifest import MANIFEST, REMEDY, RewardModelManifest, read_manifest
from reward.model.matcher import Compared, ComparisonEncoder, Matcher, is_embedder, load_embedder
from reward.model.network import Network, is_decoder, load_backbone, save_weights
from reward.model.run_scorer import RunScorer
from reward.model.scores import RunScore, Score, top_suspects
from reward.runs import Run
from toolchat.batching import batched
from toolchat.errors import InputError
from toolchat.models.hardware import device, has_bf16, on_gpu
from toolchat.progress import track
from toolchat.records import Message, Rule

_TURNS_AT_ONCE = 1024

Row = Encoded | Compared
"""What a network reads of one reply."""
CandidateGroup = tuple[Context, Sequence[Message]]
"""Replies to one prompt."""


@dataclass
class RewardModel:
    network: Network | Matcher
    encoder: Encoder | ComparisonEncoder
    linear_scorer: LinearScorer = field(default_factory=LinearScorer)
    calibration: Calibration = field(default_factory=Calibration)
    mix: float = 1.0
    """The share of the network's output that counts."""
    run_scorer: RunScorer = field(default_factory=RunScorer)
    bf16: bool = False
    """Whether it was trained in bf16. If so, a GPU scores in bf16 too."""
    policy: tuple[Rule, ...] = ()
    """The rules that it was trained under. They apply to any tool of the same name."""

    @classmethod
    def from_backbone(cls, source: str | Path, max_length: int) -> Self:
        priors = {name: spec.prior_weight for name, spec in COMPARISONS.items()}
        return cls(*_load_parts(source, max_length, priors if is_embedder(source) else None))

    @classmethod
    def load(cls, folder: Path, max_length: int | None = None) -> Self:
        stored = read_manifest(folder)
        try:
            parts = _load_parts(folder, max_length or stored.max_length, stored.comparisons)
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(folder, f"the model's files are damaged: {error!s:.200}", REMEDY) from error
        return cls(
            *parts, stored.ranker, stored.calibration, stored.mix, stored.runs, stored.bf16, stored.policy
        )

    @property
    def comparisons(self) -> dict[str, float] | None:
        """The weight of each comparison, if the network is an embedder."""
        return dict(self.network.weights) if isinstance(self.network, Matcher) else None

    def save(self, folder: Path) -> None:
        save_weights(self.network.backbone, folder)
        self.encoder.tokenizer.init_kwargs.pop("local_files_only", None)  # Or offline nodes save other files.
        self.encoder.tokenizer.save_pretrained(folder)
        manifest = RewardModelManifest(
            max_length=self.encoder.max_length,
            ranker=self.linear_scorer,
            calibration=self.calibration,
            bf16=self.bf16,
            policy=self.policy,
            mix=self.mix,
            comparisons=self.comparisons,
            runs=self.run_scorer,
        )
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1))

    def score(self, groups: Sequence[CandidateGroup]) -> list[list[Score]]:
        """Return a score for each reply of each group. Above 0, a reply is more likely right than wrong."""
        if self.policy:
            ruled = {context: context.under(self.policy) for context, _ in groups}
            groups = [(ruled[context], replies) for context, replies in groups]
        distinct = {(context, repr(reply)): reply for context, replies in groups for reply in replies}
        features = {key: self.linear_scorer.features(key[0], reply) for key, reply in distinct.items()}
        rows = {key: self.encoder.encode(key[0], reply) for key, reply in distinct.items()}
        rewards = self.rewards([row for row in rows.values() if row]) if self.mix else {}
        scores = {
            key: self._combine_score(
                distinct[key], features[key], row, self.mix * rewards.get(row, 0) if row else 0
            )
            for key, row in rows.items()
        }
        return [[scores[context, repr(reply)] for reply in replies] for context, replies in groups]

    def score_runs(self, runs: Sequence[Run]) -> list[RunScore]:
        """Return a score for each run. Above 0, the user's need was probably met within the policy."""
        return [
            self.run_scorer.score(run, turns, self.by_evidence(turns))
            for run, turns in zip(runs, self.score_turns(runs), strict=True)
        ]

    def by_evidence(self, scores: Sequence[Score]) -> list[float]:
        """Return what these scores would be without the network."""
        return [self.calibration(score.evidence) for score in scores]

    def score_turns(self, runs: Sequence[Run]) -> list[list[Score]]:
        """Return the score of each turn of each run."""
        groups = ((turn.context, [turn.reply]) for run in runs for turn in run.turns)
        scores = (score for chunk in batched(groups, _TURNS_AT_ONCE) for [score] in self.score(chunk))
        return [list(islice(scores, len(run.turns))) for run in runs]

    @torch.inference_mode()
    def rewards(self, rows: Sequence[Row]) -> dict[Row, float]:
        """Return the network's output for each distinct row."""
        network: Any = self.network.eval().to(device())
        rewards: dict[Row, float] = {}
        with torch.autocast("cuda", torch.bfloat16, enabled=self.bf16 and on_gpu() and has_bf16()):
            for batch in track(list(network.batches(list(dict.fromkeys(rows)))), "scoring"):
                rewards |= zip(batch, network(batch).tolist(), strict=True)
        return rewards

    def _combine_score(
        self, reply: Message, features: Sequence[Feature], row: Row | None, reward: float
    ) -> Score:
        """Return a reply's calibrated score, from its features and the network's reward."""
        evidence = self.linear_scorer.score(features)
        # Rounding hides the last digits, which vary with what else is in the batch.
        return Score(
            score=round(self.calibration(evidence + reward), 5),
            evidence=round(evidence, 5),
            network=round(reward, 5) if row else None,
            lost_tokens=row.lost if row else 0,
            suspects=top_suspects(reply, features, self.linear_scorer, reward),
        )


def load_network(source: str | Path, comparisons: Mapping[str, float] | None) -> Network | Matcher:
    """Load an embedder with these weights for its comparisons or, with none, a model with a scalar head."""
    return Matcher(load_embedder(source), comparisons) if comparisons else Network(load_backbone(source))


def _load_parts(
    source: str | Path, max_length: int, comparisons: Mapping[str, float] | None
) -> tuple[Network | Matcher, Encoder | ComparisonEncoder]:
    network, tokenizer = load_network(source, comparisons), AutoTokenizer.from_pretrained(source)
    positions = getattr(network.backbone.config, "max_position_embeddings", max_length)
    limit = min(max_length, tokenizer.model_max_length, positions)
    if comparisons:
        return network, ComparisonEncoder(tokenizer, limit)
    return network, Encoder(tokenizer, limit, is_decoder=is_decoder(network.backbone))
