"""A sentence embedder as the network. A reply's reward is a weighted sum of how alike some texts are."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel
from transformers.utils.hub import cached_file

from reward.features.context import Context
from reward.model.comparisons import COMPARISONS, comparisons_for
from reward.model.encoding import MAX_CHARACTERS_PER_TOKEN, TokenIds, both_ends
from toolchat.batching import batched
from toolchat.models.client import unload_chat_model
from toolchat.records import Message

MAX_TEXT_TOKENS = 128
_MAX_ENGLISH_VOCABULARY = 100_000
_SPREAD = 0.25
"""A cosine this far from a comparison's centre has three quarters of its full effect."""
_PASSES = 4
"""Texts are embedded in this many groups of like length. ZeRO-3 needs the same number on every rank."""
_ROWS_AT_ONCE = {"cpu": 32, "cuda": 512}
_KINDS = list(COMPARISONS)


class EncodedComparison(NamedTuple):
    kind: int
    """Its position in `COMPARISONS`. Unlike a name, it hashes alike in every process."""
    texts: tuple[TokenIds, ...]
    others: tuple[TokenIds, ...]
    scale: float


class Compared(NamedTuple):
    comparisons: tuple[EncodedComparison, ...]
    lost: int
    """The number of tokens that did not fit."""

    @property
    def sequences(self) -> list[TokenIds]:
        return list(dict.fromkeys(ids for each in self.comparisons for ids in (*each.texts, *each.others)))

    @property
    def length(self) -> int:
        return sum(map(len, self.sequences))


def is_embedder(source: str | Path) -> bool:
    """Whether a Hub id or a folder holds a sentence-transformers model."""
    quietly: Any = {
        "_raise_exceptions_for_missing_entries": False,
        "_raise_exceptions_for_connection_errors": False,
    }
    modules = cached_file(source, "modules.json", **quietly)
    return modules is not None and "Pooling" in Path(modules).read_text(encoding="utf-8")


def load_embedder(source: str | Path) -> Any:
    unload_chat_model()
    return AutoModel.from_pretrained(source, dtype=torch.float32)


class ComparisonEncoder:
    def __init__(self, tokenizer: Any, max_length: int) -> None:
        self.tokenizer, self.max_length = tokenizer, min(max_length, MAX_TEXT_TOKENS)
        self._tokens = lru_cache(maxsize=2**15)(self._tokenize)
        self._is_multilingual = len(tokenizer) > _MAX_ENGLISH_VOCABULARY
        sample = tokenizer("a")
        ids, parts = tuple(sample.input_ids), sample.sequence_ids()
        self._opening, self._closing = ids[: parts.index(0)], ids[len(parts) - parts[::-1].index(0) :]

    def encode(self, context: Context, reply: Message) -> Compared:
        """Return the tokens of each text that is compared. One that is too long keeps its two ends."""
        is_readable = self._is_multilingual or context.is_in_latin_script or not context.request
        found = comparisons_for(context, reply) if is_readable else []  # It would find nothing alike.
        encoded = (
            EncodedComparison(
                _KINDS.index(each.kind), self._ids(each.texts), self._ids(each.others), each.scale
            )
            for each in found
        )
        texts = {text for each in found for text in (*each.texts, *each.others)}
        return Compared(tuple(encoded), sum(self._tokens(text)[1] for text in texts))

    def _ids(self, texts: Sequence[str]) -> tuple[TokenIds, ...]:
        return tuple(self._tokens(text)[0] for text in texts if text)

    def _tokenize(self, text: str) -> tuple[TokenIds, int]:
        """Return a text's token ids, and how many were cut. A literal `[SEP]` in it is plain text."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        shortened = both_ends(text, MAX_CHARACTERS_PER_TOKEN * self.max_length)
        ids = tuple(self.tokenizer(shortened, **options).input_ids)
        kept = both_ends(ids, self.max_length - len(self._opening + self._closing))
        return self._opening + kept + self._closing, len(ids) - len(kept)


class Matcher(torch.nn.Module):
    def __init__(self, backbone: Any, weights: Mapping[str, float]) -> None:
        super().__init__()
        self.backbone, self.weights = backbone, weights

    def forward(self, rows: Sequence[Compared]) -> torch.Tensor:
        """Return one reward for each row. A text that several rows hold is embedded once."""
        sequences = sorted(
            {ids for row in rows for ids in row.sequences} | {(0,)}, key=lambda ids: (len(ids), ids)
        )
        vectors, places = self._embed(sequences), {ids: at for at, ids in enumerate(sequences)}
        nothing = vectors.sum() * 0  # A batch with no comparison must still give every weight a gradient.

        def reward_of(each: EncodedComparison) -> torch.Tensor:
            kind = _KINDS[each.kind]
            texts, others = (vectors[[places[ids] for ids in side]] for side in (each.texts, each.others))
            likeness = torch.tanh(((texts @ others.T).amax(dim=1) - COMPARISONS[kind].centre) / _SPREAD)
            pooled = likeness.max() if COMPARISONS[kind].takes_best else likeness.mean()
            pooled = pooled.relu() if COMPARISONS[kind].is_only_for else pooled
            return self.weights.get(kind, 0) * each.scale * pooled

        with torch.autocast(vectors.device.type, enabled=False):
            return torch.stack([sum(map(reward_of, row.comparisons), nothing) for row in rows])

    def batches(self, rows: Sequence[Compared]) -> Iterator[list[Compared]]:
        """Yield the rows in their order, as neighbours share most of their texts."""
        return map(list, batched(rows, _ROWS_AT_ONCE[self.backbone.device.type]))

    def _embed(self, sequences: Sequence[TokenIds]) -> torch.Tensor:
        """Return the mean of each sequence's states, at unit length. They must be sorted by length."""
        vectors = []
        for group in _groups_of_like_length(sequences):
            tensors = [torch.tensor(ids) for ids in group or sequences[:1]]
            tokens = pad_sequence(tensors, batch_first=True, padding_value=-1).to(self.backbone.device)
            mask = tokens >= 0
            padded = tokens.masked_fill(~mask, self.backbone.config.pad_token_id or 0)
            states = self.backbone(input_ids=padded, attention_mask=mask.long())[0].float()
            vectors.append((states * mask[..., None]).sum(dim=1)[: len(group)])
        return normalize(torch.cat(vectors), dim=1)


def _groups_of_like_length(sequences: Sequence[TokenIds]) -> list[list[TokenIds]]:
    """Group sequences so that each group's longest is at most half as long as the next one's limit."""
    groups: list[list[TokenIds]] = [[] for _ in range(_PASSES)]
    for ids in sequences:
        halvings = (len(sequences[-1]) // len(ids)).bit_length() - 1
        groups[max(_PASSES - 1 - halvings, 0)].append(ids)
    return groups
