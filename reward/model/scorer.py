"""The reward model: weighed evidence plus a network's correction, and the folder that holds it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from pydantic import ValidationError
from safetensors import SafetensorError
from transformers import AutoTokenizer

from reward.features.context import Context
from reward.features.linear_scorer import LinearScorer, reply_features
from reward.features.table import Feature
from reward.model.calibration import Calibration
from reward.model.encoding import Encoded, Encoder
from reward.model.manifest import MANIFEST, RewardModelManifest
from reward.model.network import Network, is_decoder, load_backbone, save_weights
from reward.model.scores import Score, suspects
from toolchat.errors import InputError
from toolchat.models.hardware import has_bf16
from toolchat.progress import track
from toolchat.records import Message, Rule

BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}

CandidateGroup = tuple[Context, Sequence[Message]]
"""Replies to one prompt."""


@dataclass
class RewardModel:
    network: Network
    encoder: Encoder
    ranker: LinearScorer
    calibration: Calibration
    bf16: bool = False
    """Whether it was trained so. Then a GPU scores so, too."""
    policy: tuple[Rule, ...] = ()
    """The rules that it was trained under. They bind any tool of the same name."""

    @classmethod
    def from_backbone(cls, source: str | Path, max_length: int) -> Self:
        """`source` is a backbone's Hub id or folder."""
        backbone, tokenizer = load_backbone(source), AutoTokenizer.from_pretrained(source)
        limits = (tokenizer.model_max_length, getattr(backbone.config, "max_position_embeddings", max_length))
        encoder = Encoder(tokenizer, min(max_length, *limits), is_decoder=is_decoder(backbone))
        return cls(Network(backbone), encoder, LinearScorer(), Calibration())

    @classmethod
    def load(cls, folder: Path, max_length: int | None = None) -> Self:
        remedy = "Name a folder that `toolhone train` or a run wrote, or upgrade toolhone."
        try:
            manifest = RewardModelManifest.model_validate_json((folder / MANIFEST).read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(
                folder, "this is not a reward model that this version can read", remedy
            ) from error
        try:
            model = cls.from_backbone(folder, max_length or manifest.max_length)
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(folder, f"the model's files are damaged: {error!s:.200}", remedy) from error
        model.ranker, model.calibration, model.bf16 = manifest.ranker, manifest.calibration, manifest.bf16
        model.policy = manifest.policy
        return model

    def save(self, folder: Path) -> None:
        save_weights(self.network.backbone, folder)
        self.encoder.tokenizer.init_kwargs.pop("local_files_only", None)  # Or offline nodes save other files.
        self.encoder.tokenizer.save_pretrained(folder)
        manifest = RewardModelManifest(
            max_length=self.encoder.max_length,
            ranker=self.ranker,
            calibration=self.calibration,
            bf16=self.bf16,
            policy=self.policy,
        )
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1))

    def score(self, slates: Sequence[CandidateGroup]) -> list[list[Score]]:
        """Higher is better, and above 0 a reply is more likely right than wrong."""
        if self.policy:
            ruled = {context: context.under(self.policy) for context, _ in slates}
            slates = [(ruled[context], replies) for context, replies in slates]
        distinct = {(context, repr(reply)): reply for context, replies in slates for reply in replies}
        clues = {key: reply_features(key[0], reply) for key, reply in distinct.items()}
        rows = {key: self.encoder.encode(key[0], reply) for key, reply in distinct.items()}
        rewards = self.rewards([row for row in rows.values() if row])
        scores = {
            key: self._score(distinct[key], clues[key], row, rewards[row] if row else 0)
            for key, row in rows.items()
        }
        return [[scores[context, repr(reply)] for reply in replies] for context, replies in slates]

    @torch.inference_mode()
    def rewards(self, rows: Sequence[Encoded]) -> dict[Encoded, float]:
        """The network's. Equal rows are read once."""
        network: Any = self.network.eval()
        if torch.cuda.is_available():
            network.to("cuda")
        rewards: dict[Encoded, float] = {}
        with torch.autocast(
            "cuda", torch.bfloat16, enabled=self.bf16 and torch.cuda.is_available() and has_bf16()
        ):
            for batch in track(list(self._batches(list(dict.fromkeys(rows)))), "scoring"):
                rewards |= zip(batch, network(batch).tolist(), strict=True)
        return rewards

    def _batches(self, rows: Sequence[Encoded]) -> Iterator[list[Encoded]]:
        """Sequences of like length share a batch, so that little of it is padding."""
        by_length = defaultdict(list)
        for pack in self.network.packs(rows):
            length = len(rows[pack[0]].context) + sum(len(rows[at].reply) for at in pack)
            by_length[length].append([rows[at] for at in pack])
        limit = BATCH_TOKENS[self.network.backbone.device.type]
        batch: list[list[Encoded]] = []
        for length in sorted(by_length):
            for sequence in by_length[length]:
                if batch and (len(batch) + 1) * length > limit:
                    yield [row for each in batch for row in each]
                    batch = []
                batch.append(sequence)
        yield from [[row for each in batch for row in each]] if batch else []

    def _score(self, reply: Message, clues: Sequence[Feature], row: Encoded | None, reward: float) -> Score:
        evidence = self.ranker.score(clues)
        # Rounding hides the last digits, which vary with what else is in the batch.
        return Score(
            score=round(self.calibration(evidence + reward), 5),
            evidence=round(evidence, 5),
            network=round(reward, 5) if row else None,
            lost_tokens=row.lost if row else 0,
            suspects=suspects(reply, clues, self.ranker, reward),
        )
