"""A whole run's score, from its turns' scores and from what came of them."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from pydantic import field_validator

from reward.features.fitting import fit_weights, refuse_unknown_names
from reward.features.runs import RUN_FEATURES, run_features
from reward.grading.history import failure_kind
from reward.model.scores import MAX_SUSPECTS, MIN_COST, RunScore, Score, Suspect, TurnScore
from reward.runs import Run
from toolchat.records import Record

_PRIOR_BIAS = 1.5
"""A run in which nothing looks wrong has mostly passed."""
_FAILURE_COST = 2.0
"""A turn's own score cannot see its result. This is taken off it when the wrong turn is named."""


class RunScorer(Record):
    weights: dict[str, float] = {name: spec.prior_weight for name, spec in RUN_FEATURES.items()}
    bias: float = _PRIOR_BIAS
    reads_network: bool = True
    """Whether the turns' scores count with the network. A run's results often say more than it can guess."""

    @field_validator("weights")
    @classmethod
    def _refuse_unknown_features(cls, weights: dict[str, float]) -> dict[str, float]:
        return refuse_unknown_names(weights, RUN_FEATURES)

    def score(self, run: Run, turns: Sequence[Score], by_evidence: Sequence[float]) -> RunScore:
        """Return a run's score, given its turns' scores with the network and without."""
        features = self.features(run, turns, by_evidence)
        score = evidence = self._sum(features)
        if self.reads_network:
            evidence = self._sum(run_features(run, by_evidence, by_evidence, self.weights))
        wrong = _wrong_turn(run, turns) if turns and score < 0 else None
        of_the_turn = () if wrong is None else turns[wrong].suspects
        return RunScore(
            score=round(score, 5),
            evidence=round(evidence, 5),
            network=round(score - evidence, 5),
            lost_tokens=sum(turn.lost_tokens for turn in turns),
            suspects=(*of_the_turn, *self._suspects(features))[:MAX_SUSPECTS],
            wrong_turn=None if wrong is None else run.turns[wrong].position,
            turns=tuple(
                TurnScore(turn=turn.position, score=scored.score)
                for turn, scored in zip(run.turns, turns, strict=True)
            ),
        )

    def features(self, run: Run, turns: Sequence[Score], by_evidence: Sequence[float]) -> dict[str, float]:
        scores = [turn.score for turn in turns] if self.reads_network else by_evidence
        return run_features(run, scores, by_evidence, self.weights)

    def loss(self, chosen: Sequence[Mapping[str, float]], rejected: Sequence[Mapping[str, float]]) -> float:
        """Return the mean Bradley-Terry loss on these pairs of runs."""
        margins = np.array([*map(self._sum, chosen)]) - np.array([*map(self._sum, rejected)])
        return float(np.logaddexp(0, -margins).mean())

    def fitted(
        self,
        chosen: Sequence[Mapping[str, float]],
        rejected: Sequence[Mapping[str, float]],
        pair_weights: Sequence[float],
    ) -> Self:
        """Return a scorer fitted to these pairs of runs, and regularised towards this one."""
        good, bad = (
            np.array([[run.get(name, 0) for name in RUN_FEATURES] for run in side])
            for side in (chosen, rejected)
        )
        weights, bias = fit_weights(good, bad, pair_weights, self.weights, self.bias, RUN_FEATURES)
        return self.model_copy(update={"weights": weights, "bias": bias})

    def _sum(self, features: Mapping[str, float]) -> float:
        return self.bias + sum(self.weights.get(name, 0) * amount for name, amount in features.items())

    def _suspects(self, features: Mapping[str, float]) -> list[Suspect]:
        costs = {name: round(-self.weights.get(name, 0) * amount, 2) for name, amount in features.items()}
        return [
            Suspect(
                call=None, tool=None, argument=None, kind=name, reason=RUN_FEATURES[name].meaning, cost=cost
            )
            for name, cost in sorted(costs.items(), key=lambda entry: -entry[1])
            if cost >= MIN_COST
        ]


BY_WEAKEST_TURN = RunScorer(weights={"weakest_turn": 1}, bias=0)
"""What a model of format 1 makes of a run."""


def _wrong_turn(run: Run, turns: Sequence[Score]) -> int:
    """Return the first turn that is nearly the weakest, as later mistakes tend to follow from it."""
    scores = [
        scored.score - _FAILURE_COST * _fails(run, turn.position)
        for turn, scored in zip(run.turns, turns, strict=True)
    ]
    weakest = min(scores)
    return next(at for at, score in enumerate(scores) if score <= max(weakest, weakest / 2))


def _fails(run: Run, position: int) -> bool:
    results = run.messages[position + 1 : position + 1 + len(run.messages[position].calls)]
    return any(result.role == "tool" and failure_kind(result.content) == "permanent" for result in results)
