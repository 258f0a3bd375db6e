"""The reward model: a transformer with one output, and the folder it is stored in."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

import torch
from pydantic import ValidationError
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from reward.model.encoding import Encoded, Encoder
from reward.model.view import Candidate
from toolchat.errors import InputError
from toolchat.progress import track
from toolchat.records import Record

SCORING_BATCH = 16
_MANIFEST = "toolhone.json"


class _Manifest(Record):
    format_version: Literal[1] = 1
    max_length: int


class RewardModel:
    def __init__(self, source: str | Path, max_length: int) -> None:
        """`source` is a backbone's Hub id or folder. A head that it lacks starts from torch's seed."""
        self.tokenizer: Any = AutoTokenizer.from_pretrained(source, padding_side="right")
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token
        network: Any = AutoModelForSequenceClassification.from_pretrained(
            source,
            num_labels=1,
            ignore_mismatched_sizes=True,
            pad_token_id=self.tokenizer.pad_token_id,
            dtype=torch.float32,
        )
        self.network = network.to("cuda" if torch.cuda.is_available() else "cpu")
        self.encoder = Encoder(self.tokenizer, max_length)

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            manifest = _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
        except (OSError, ValidationError) as error:
            cause = "this is not a reward model that this version can read"
            raise InputError(folder, cause, "Name a run's model folder, or upgrade toolhone.") from error
        return cls(folder, manifest.max_length)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        (folder / _MANIFEST).write_text(_Manifest(max_length=self.encoder.max_length).model_dump_json())

    def collate(self, rows: Sequence[Encoded]) -> dict[str, torch.Tensor]:
        batch = self.tokenizer.pad([row.features for row in rows], return_tensors="pt")
        return dict(batch.to(self.network.device))

    @torch.inference_mode()
    def score(self, candidates: Sequence[Candidate]) -> list[float | None]:
        """Higher is better. A reply too long to be read whole gets None."""
        self.network.eval()
        encoded = {at: row for at, each in enumerate(candidates) if (row := self.encoder.encode(each))}
        by_length = sorted(encoded, key=lambda at: len(encoded[at]))
        batches = [by_length[at : at + SCORING_BATCH] for at in range(0, len(by_length), SCORING_BATCH)]
        scores: dict[int, float] = {}
        for batch in track(batches, "scoring"):
            rewards = self.network(**self.collate([encoded[at] for at in batch])).logits[:, 0]
            # Rounding hides the last digits, which vary with what else is in the batch.
            scores |= {at: round(reward, 4) for at, reward in zip(batch, rewards.tolist(), strict=True)}
        return [scores.get(at) for at in range(len(candidates))]

    def score_groups(self, groups: Sequence[Sequence[Candidate]]) -> list[list[float | None]]:
        scores = iter(self.score([candidate for group in groups for candidate in group]))
        return [list(islice(scores, len(group))) for group in groups]
