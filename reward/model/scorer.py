"""The reward model: a linear score of features plus a network's correction, and how it is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from transformers import AutoTokenizer

from reward.features.context import Context
from reward.features.linear_scorer import LinearScorer, reply_features
from reward.features.table import Feature
from reward.model.calibration import Calibration
from reward.model.encoding import Encoded, Encoder
from reward.model.manifest import MANIFEST, REMEDY, RewardModelManifest, read_manifest
from reward.model.network import Network, is_decoder, load_backbone, save_weights
from reward.model.scores import Score, top_suspects
from toolchat.errors import InputError
from toolchat.models.hardware import device, has_bf16, on_gpu
from toolchat.progress import track
from toolchat.records import Message, Rule

BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}

CandidateGroup = tuple[Context, Sequence[Message]]
"""Replies to one prompt."""


@dataclass
class RewardModel:
    network: Network
    encoder: Encoder
    linear_scorer: LinearScorer
    calibration: Calibration
    bf16: bool = False
    """Whether it was trained in bf16. If so, a GPU scores in bf16 too."""
    policy: tuple[Rule, ...] = ()
    """The rules that it was trained under. They apply to any tool of the same name."""

    @classmethod
    def from_backbone(cls, source: str | Path, max_length: int) -> Self:
        backbone, tokenizer = load_backbone(source), AutoTokenizer.from_pretrained(source)
        limits = (tokenizer.model_max_length, getattr(backbone.config, "max_position_embeddings", max_length))
        encoder = Encoder(tokenizer, min(max_length, *limits), is_decoder=is_decoder(backbone))
        return cls(Network(backbone), encoder, LinearScorer(), Calibration())

    @classmethod
    def load(cls, folder: Path, max_length: int | None = None) -> Self:
        stored = read_manifest(folder)
        try:
            model = cls.from_backbone(folder, max_length or stored.max_length)
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(folder, f"the model's files are damaged: {error!s:.200}", REMEDY) from error
        return cls(
            model.network, model.encoder, stored.ranker, stored.calibration, stored.bf16, stored.policy
        )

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
        )
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1))

    def score(self, groups: Sequence[CandidateGroup]) -> list[list[Score]]:
        """Return a score for each reply of each group. Above 0, a reply is more likely right than wrong."""
        if self.policy:
            ruled = {context: context.under(self.policy) for context, _ in groups}
            groups = [(ruled[context], replies) for context, replies in groups]
        distinct = {(context, repr(reply)): reply for context, replies in groups for reply in replies}
        features = {key: reply_features(key[0], reply) for key, reply in distinct.items()}
        rows = {key: self.encoder.encode(key[0], reply) for key, reply in distinct.items()}
        rewards = self.rewards([row for row in rows.values() if row])
        scores = {
            key: self._combine_score(distinct[key], features[key], row, rewards[row] if row else 0)
            for key, row in rows.items()
        }
        return [[scores[context, repr(reply)] for reply in replies] for context, replies in groups]

    @torch.inference_mode()
    def rewards(self, rows: Sequence[Encoded]) -> dict[Encoded, float]:
        """Return the network's output for each distinct row."""
        network: Any = self.network.eval().to(device())
        rewards: dict[Encoded, float] = {}
        with torch.autocast("cuda", torch.bfloat16, enabled=self.bf16 and on_gpu() and has_bf16()):
            for batch in track(list(self._batches(list(dict.fromkeys(rows)))), "scoring"):
                rewards |= zip(batch, network(batch).tolist(), strict=True)
        return rewards

    def _batches(self, rows: Sequence[Encoded]) -> Iterator[list[Encoded]]:
        """Yield batches of rows of similar length, so that little of a batch is padding."""

        def length_of(pack: list[int]) -> int:
            return len(rows[pack[0]].context) + sum(len(rows[at].reply) for at in pack)

        limit = BATCH_TOKENS[self.network.backbone.device.type]
        batches: list[list[list[int]]] = []
        for pack in sorted(self.network.packs(rows), key=length_of):
            if not batches or (len(batches[-1]) + 1) * length_of(pack) > limit:
                batches.append([])
            batches[-1].append(pack)
        return ([rows[at] for pack in batch for at in pack] for batch in batches)

    def _combine_score(
        self, reply: Message, features: Sequence[Feature], row: Encoded | None, reward: float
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
