"""Choose each sequence's next token, on the device that holds the logits."""

from collections.abc import Sequence

import torch

MIN_P = 0.1
"""Tokens less than a tenth as likely as the best are never sampled: small models garble ids there."""


def sample(logits: torch.Tensor, temperature: float, draws: Sequence[float]) -> torch.Tensor:
    """Return a token for each row, at the point of its cumulative distribution that its draw names.

    A draw is one uniform number from the row's own seed, so no row's randomness depends on its batch.
    """
    if not temperature:
        return logits.argmax(dim=-1)
    odds = ((logits - logits.amax(dim=-1, keepdim=True)) / temperature).exp_()
    cumulative = odds.masked_fill_(odds < MIN_P, 0).cumsum_(dim=-1)
    # In (0, 1], so that the first token to reach it has a share of its own.
    shares = 1 - torch.tensor(draws, dtype=torch.float64)[:, None]
    points = shares.to(cumulative) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, points)[:, 0]
