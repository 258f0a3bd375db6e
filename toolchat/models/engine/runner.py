"""One forward pass for many sequences, each of which keeps its keys and values in a numbered slot."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch
from transformers import DynamicCache


class Feed(NamedTuple):
    """The next tokens of the sequence in a slot."""

    slot: int
    start: int
    """The position of the first of them."""
    tokens: Sequence[int]
    logits_wanted: int = 1
    """For how many of the last tokens."""
    prefix_from: int | None = None
    """Another slot, from which the keys and values before `start` are copied first."""

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)


class Runner(Protocol):
    shares_prefixes: bool
    """Whether a sequence may start from the prefix of another."""
    slot_tokens: list[list[int]]
    """The tokens whose keys and values each slot holds. The scheduler keeps them up to date."""

    def reserve(self, slots: int, length: int) -> int:
        """Make room for sequences of `length` tokens, and return how many fit, from 1 to `slots`."""

    def forward(self, feeds: Sequence[Feed]) -> torch.Tensor:
        """Return the wanted logits, as one row for each token, in the order of the feeds."""


class SequentialRunner:
    """Runs one sequence at a time through the model's own cache. It suits any model, recurrent ones too."""

    shares_prefixes = False

    def __init__(self, model: Any) -> None:
        self._model = model
        self._cache: DynamicCache | None = None
        self.slot_tokens: list[list[int]] = [[]]

    def reserve(self, slots: int, length: int) -> int:
        return 1

    @torch.inference_mode()
    def forward(self, feeds: Sequence[Feed]) -> torch.Tensor:
        [feed] = feeds
        output = self._model(
            torch.tensor([feed.tokens], device=self._model.device),
            cache=self._cache if feed.start else None,
            use_cache=True,
            logits_to_keep=max(feed.logits_wanted, 1),
        )
        self._cache = output.cache
        logits: torch.Tensor = output.logits[0]
        return logits[len(logits) - feed.logits_wanted :]
