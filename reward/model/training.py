"""Bradley-Terry training. A case's chosen reply is encoded once, however many pairs it is in."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

import torch
from torch.nn.functional import logsigmoid

from reward.model.encoding import Encoded, Encoder
from reward.model.engines import ENGINES, Engine, EngineName
from reward.model.scorer import RewardModel
from reward.model.settings import RewardSettings, deepspeed_is_installed
from reward.model.view import Candidate
from toolchat.errors import WorkError
from toolchat.identity import seeded
from toolchat.progress import console, track
from toolchat.records import Pair, Reject

CENTRING = 0.01
"""The weight of a penalty on each pair's summed rewards, which keeps scores around zero."""
WARM_UP_SHARE = 0.1

_Group = list[Encoded]
"""One case: its chosen reply, then its rejected ones."""


@dataclass(frozen=True)
class Training:
    model: RewardModel
    engine: EngineName
    trained: list[Pair]
    rejects: list[Reject]
    losses: list[float]
    tokens: int
    shortened_share: float


def bradley_terry_loss(chosen: torch.Tensor, rejected: torch.Tensor) -> torch.Tensor:
    return (CENTRING * (chosen + rejected) ** 2 - logsigmoid(chosen - rejected)).mean()


def train(start: str | Path, pairs: Sequence[Pair], settings: RewardSettings, seed: int) -> Training:
    torch.manual_seed(seed)
    model = RewardModel(start, settings.max_length)
    rng = seeded(seed, "train")
    groups, trained, rejects = _encode_within_budget(pairs, model.encoder, settings.token_budget, rng)
    if not groups:
        why = (
            f"all {len(pairs)} were dropped, the first as {rejects[0].reason}" if pairs else "there are none"
        )
        raise WorkError(f"No pairs to train on: {why}. See the rejects of the stages before.")
    batches = [batch for _ in range(settings.epochs) for batch in _batches(groups, settings.batch_size, rng)]

    model.network.eval()  # No dropout: it would give the two sides of a pair different noise.
    optimizer = torch.optim.AdamW(model.network.parameters(), lr=settings.learning_rate, fused=True)
    engine_name, losses = _choose_engine(settings), []
    with ENGINES[engine_name](model.network, optimizer) as engine:
        for number, batch in enumerate(track(batches, f"training on {engine_name}")):
            optimizer.param_groups[0]["lr"] = settings.learning_rate * _rate_factor(number, len(batches))
            losses.append(_step(engine, model, batch))
    rows = [row for group in groups for row in group]
    tokens, shortened = settings.epochs * sum(map(len, rows)), fmean(row.shortened for row in rows)
    return Training(model, engine_name, trained, rejects, losses, tokens, shortened)


def _step(engine: Engine, model: RewardModel, batch: list[_Group]) -> float:
    rewards = engine(**model.collate([row for group in batch for row in group])).logits[:, 0].float()
    by_case = rewards.split([len(group) for group in batch])
    chosen = torch.cat([case[0].expand(len(case) - 1) for case in by_case])
    loss = bradley_terry_loss(chosen, torch.cat([case[1:] for case in by_case]))
    if not loss.isfinite():
        raise WorkError("The training loss is not finite. Lower reward.learning_rate.")
    engine.backward(loss)
    engine.step()
    return float(loss.detach())


def _choose_engine(settings: RewardSettings) -> EngineName:
    if settings.engine != "auto":
        return settings.engine
    if deepspeed_is_installed():
        return "deepspeed"
    console.print("DeepSpeed is not installed, so the same training step runs on plain torch.")
    return "torch"


def _rate_factor(step: int, steps: int) -> float:
    warm_up = math.ceil(WARM_UP_SHARE * steps)
    return min((step + 1) / warm_up, (steps - step) / (steps - warm_up + 1))


def _encode_within_budget(
    pairs: Sequence[Pair], encoder: Encoder, budget: int | None, rng: Random
) -> tuple[list[_Group], list[Pair], list[Reject]]:
    by_case = defaultdict(list)
    for pair in pairs:
        by_case[pair.case.id].append(pair)
    groups, trained, rejects = [], [], []
    tokens = 0
    for case_pairs in rng.sample(list(by_case.values()), len(by_case)):
        if budget is not None and tokens >= budget:
            rejects += [Reject(id=pair.id, reason="over_token_budget") for pair in case_pairs]
            continue
        case = case_pairs[0].case
        chosen = encoder.encode(Candidate(case.tools, case.prompt, case_pairs[0].chosen))
        group = [chosen] if chosen else []
        for pair in case_pairs:
            rejected = encoder.encode(Candidate(case.tools, case.prompt, pair.rejected.message))
            if not (chosen and rejected):
                rejects.append(Reject(id=pair.id, reason="reply_too_long"))
            elif rejected.features == chosen.features:
                rejects.append(Reject(id=pair.id, reason="identical_sides"))
            else:
                group.append(rejected)
                trained.append(pair)
        if len(group) > 1:
            groups.append(group)
            tokens += sum(map(len, group))
    return groups, trained, rejects


def _batches(groups: list[_Group], size: int, rng: Random) -> Iterator[list[_Group]]:
    """Cases of similar length share a batch, so that little of it is padding."""
    batches: list[list[_Group]] = [[]]
    for group in sorted(groups, key=lambda group: max(map(len, group)) * rng.uniform(0.9, 1.1)):
        if sum(len(each) - 1 for each in batches[-1]) >= size:
            batches.append([])
        batches[-1].append(group)
    yield from rng.sample(batches, len(batches))
