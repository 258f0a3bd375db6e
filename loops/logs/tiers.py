"""The right reply to each logged case, after Touchstone: checks, a vote, the reward model, then a judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loops.logs.candidates import TurnCandidates
from loops.logs.excerpts import LogCases
from loops.logs.hindsight import findings_in
from loops.logs.records import ConversationScore, Finding, Label, Log
from loops.logs.remedies import reply_required_by_policy
from loops.logs.survey import Finders
from loops.review.routing import injected_pairs
from loops.run.config import Config
from reward.grading.actions import turn_for_reference
from reward.grading.policy import UNCLEAR_CONSENT
from reward.grading.settings import JudgeSettings
from reward.judging.cascade import Decided, DecisionHistory, PassedOn, Tier, TierCosts, run_cascade
from reward.judging.consent import ReplyInContext, judge_breaches
from reward.judging.grading import grade_all
from reward.judging.judge import compare
from reward.judging.votes import ReplyCluster
from reward.runs import Run
from toolchat.identity import seed_from, seeded
from toolchat.models.chat import ModelSettings, Request, whole_reply
from toolchat.models.client import complete_all
from toolchat.progress import console, track
from toolchat.records import Case, Grade, Message, Ungraded, Verdict

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

MIN_VOTES = 3
_MIN_LOOK_UPS = 3
"""It takes this many to show that a teacher does not call."""


class LabelledTurn(NamedTuple):
    label: Label
    candidates: TurnCandidates


class _Winner(NamedTuple):
    cluster: ReplyCluster
    explanation: str


_WinnerOrPass = Decided[_Winner] | PassedOn


@dataclass(frozen=True)
class Labeller:
    config: Config
    model: "RewardModel | None" = None
    cache: Path | None = None
    costs: TierCosts = field(default_factory=TierCosts)
    """Each tier's share and cost, over all calls of `label`."""

    def label(self, logs: Sequence[Log], finders: Finders) -> list[LabelledTurn]:
        """Return a label for each assistant turn of each log, in order."""
        turns = [
            TurnCandidates(cases, turn, log.samples if turn == len(cases.targets) - 1 else ())
            for log in logs
            for cases in [LogCases(log.dialogue)]
            for turn in range(len(cases.targets))
        ]
        teacher, model, judge = self.config.teacher, self.model, self.config.judge
        tiers: list[Tier[TurnCandidates, _Winner] | None] = [
            Tier("checks", partial(map, _decide_by_policy)),
            Tier("sampling", partial(self._sample, teacher), lambda turn: not turn.samples)
            if teacher
            else None,
            Tier("consent", self._judge_consent) if judge else None,
            Tier("scoring", partial(_score_clusters, model), _is_decidable) if model else None,
            Tier("agreement", partial(map, self._decide_by_agreement), _is_decidable),
            Tier("reward_model", partial(map, self._decide_by_scores), _is_decidable) if model else None,
            Tier("judge", partial(self._decide_by_judge, judge), _is_decidable) if judge else None,
        ]
        histories = run_cascade(turns, tiers, self.costs)
        grades = self._grade_logged_replies(turns, histories)
        labels = map(self._make_label, turns, histories, grades)
        return [
            LabelledTurn(_in_hindsight(label, findings_in(turn.in_its_log, finders), turn.logged), turn)
            for label, turn in zip(labels, track(turns, "checking"), strict=True)
        ]

    def score(self, logs: Sequence[Log]) -> list[ConversationScore | None]:
        """Return the reward model's score of each whole log, or None if there is no model."""
        if not self.model:
            return [None] * len(logs)
        runs = [Run(log.dialogue.id, log.dialogue.tools, log.dialogue.messages) for log in logs]
        return [
            ConversationScore(
                probability=score.probability,
                weakest_turn=score.wrong_turn,
                reasons=tuple(suspect.reason for suspect in score.suspects),
            )
            for score in self.model.score_runs(runs)
        ]

    def _sample(self, teacher: ModelSettings, turns: Sequence[TurnCandidates]) -> Iterator[PassedOn]:
        """Give each turn the teacher's samples for the later tiers, and decide nothing."""
        count = self.config.label.samples
        requests = [
            Request(messages=case.prompt, tools=case.tools, seed=seed_from(self.config.seed, case.id, number))
            for case in (turn.case for turn in turns)
            for number in range(count)
        ]
        sampler = teacher.model_copy(update={"temperature": self.config.label.temperature})
        replies = list(map(whole_reply, complete_all(sampler, requests, self.cache)))
        samples = [replies[start : start + count] for start in range(0, len(replies), count)]
        is_usable = _calls_where_it_should(turns, samples)
        for turn, own in zip(turns, samples, strict=True):
            turn.set_samples(own if is_usable else ())
            yield PassedOn()

    def _judge_consent(self, turns: Sequence[TurnCandidates]) -> list[PassedOn]:
        """Have the judge read each candidate whose consent is unclear, and decide nothing."""
        unclear = [(turn, reply) for turn in turns for reply in turn.with_unclear_consent()]
        asked = [ReplyInContext(turn.case.tools, turn.case.prompt, reply) for turn, reply in unclear]
        judged = judge_breaches(asked, self.config.judge, self.cache)
        for (turn, reply), breaches in zip(unclear, judged, strict=True):
            turn.set_breaches(reply, breaches)
        return [PassedOn()] * len(turns)

    def _decide_by_agreement(self, turn: TurnCandidates) -> _WinnerOrPass:
        if not (cluster := self._agreed_cluster(turn)):
            return PassedOn()
        return _decide_if_consented(turn, cluster, f"{cluster.votes} of {len(turn.samples)} samples agree")

    def _agreed_cluster(self, turn: TurnCandidates) -> ReplyCluster | None:
        """Return the cluster that has enough of the votes, unless the reward model vetoes it."""
        leader = max(turn.vote.clusters, key=lambda cluster: cluster.votes)
        cast = sum(cluster.votes for cluster in turn.vote.clusters)
        needed = max(MIN_VOTES, len(turn.samples) / 2, self.config.label.agreement * cast)
        return leader if leader.votes >= needed and not self._is_vetoed(leader) else None

    def _decide_by_scores(self, turn: TurnCandidates) -> _WinnerOrPass:
        """Decide for the leading reply if scores and votes together make it likely enough.

        It needs a sample's vote too, since the model passes whatever looks like a right reply.
        """
        leader, probability = turn.vote.ranked()[0], turn.vote.top_probability()
        is_likely = leader.votes and probability >= self.config.label.trust and not self._is_vetoed(leader)
        if not is_likely or self._agreed_cluster(turn):  # Then consent is what kept agreement from deciding.
            return PassedOn()
        explanation = f"with {leader.votes} of {len(turn.samples)} samples, it is {probability:.0%} sure"
        return _decide_if_consented(turn, leader, explanation)

    def _is_vetoed(self, cluster: ReplyCluster) -> bool:
        """Whether the reward model scores it low or names a mistake in it. Samples share blind spots."""
        if cluster.score is None:
            return False
        is_low = cluster.score.probability < self.config.label.doubt_threshold(cluster.representative)
        return is_low or any(suspect.kind != "network" for suspect in cluster.score.suspects)

    def _decide_by_judge(
        self, judge: JudgeSettings, turns: Sequence[TurnCandidates]
    ) -> Iterator[_WinnerOrPass]:
        """Yield the judge's pick between each turn's two finalists. A lone one meets a synthetic negative."""
        finalists = list(map(_finalists, turns))
        comparisons = []
        for turn, (first, second) in zip(turns, finalists, strict=True):
            rival = second.representative if second else synthetic_negative(turn.case, first.representative)
            comparisons.append((turn.case, first.representative, rival))
        verdicts = compare(comparisons, judge, self.cache)
        for turn, (first, second), verdict in zip(turns, finalists, verdicts, strict=True):
            # A judge that finds the synthetic negative right too has shown nothing.
            winners = {"first": first, "second": second, "both": second and first}
            winner = winners.get(verdict.right) if isinstance(verdict, Verdict) else None
            if isinstance(verdict, Verdict) and winner and not turn.consent_doubts(winner.representative):
                yield Decided(_Winner(winner, verdict.explanation))
            else:
                yield PassedOn()

    def _grade_logged_replies(
        self, turns: Sequence[TurnCandidates], histories: Sequence[DecisionHistory[_Winner]]
    ) -> list[Grade | Ungraded | None]:
        """Return each logged reply's grade against the winning cluster. None if flawed, or if none won."""
        attempts = {}
        for index, (turn, history) in enumerate(zip(turns, histories, strict=True)):
            if history.tier and not turn.logged_flaws:
                winner = history.result.cluster
                attempts[index] = (
                    _with_reference(turn.case, winner.representative, winner.replies),
                    turn.logged,
                )
        grades = iter(grade_all(list(attempts.values()), self.config.grading, self.config.judge, self.cache))
        return [next(grades) if index in attempts else None for index in range(len(turns))]

    def _make_label(
        self, turn: TurnCandidates, history: DecisionHistory[_Winner], grade: Grade | Ungraded | None
    ) -> Label:
        """Return a turn's label: whether the logged reply is right, and the right reply if one was found."""
        if isinstance(grade, Grade):
            label = Label(logged="right") if grade.correct else Label(logged="wrong", faults=grade.faults)
        elif flaws := turn.logged_flaws:
            label = Label(logged="wrong", faults=tuple(flaws), explanation="; ".join(flaws.values()))
        else:
            doubts = turn.consent_doubts(turn.logged)
            label = Label(explanation="; ".join(f"{UNCLEAR_CONSENT}: {doubt}" for doubt in doubts))
        if not history.tier:
            return label
        is_logged_right, winner = label.logged == "right", history.result
        sampler = self.config.teacher.model if self.config.teacher else "samples"
        return label.model_copy(
            update={
                "reply": turn.logged if is_logged_right else winner.cluster.representative,
                "author": "log" if is_logged_right else "policy" if history.tier == "checks" else sampler,
                "tier": history.tier,
                "explanation": "; ".join(filter(None, [label.explanation, winner.explanation])),
            }
        )


def _calls_where_it_should(
    turns: Sequence[TurnCandidates], samples: Sequence[Sequence[Message | None]]
) -> bool:
    """Whether a teacher mostly calls where the agent's look-ups were sound. If not, it says so.

    A teacher that only talks agrees with itself, and would have every right call taken for a mistake."""
    at_look_ups = [
        own for turn, own in zip(turns, samples, strict=True) if turn.in_its_log.is_a_sound_look_up
    ]
    calling = sum(2 * sum(bool(each and each.calls) for each in own) > len(own) for own in at_look_ups)
    if len(at_look_ups) < _MIN_LOOK_UPS or 2 * calling >= len(at_look_ups):
        return True
    console.print(
        f"The teacher calls at only {calling:,} of {len(at_look_ups):,} turns where the agent's look-up "
        "worked, so its votes are not used. Name a stronger one, or raise its limits on tokens."
    )
    return False


def _in_hindsight(label: Label, findings: Sequence[Finding], logged: Message) -> Label:
    """Return a label with what its log shows. That outranks a vote, which has not seen what came next."""
    label = label.model_copy(update={"findings": tuple(findings)})
    if not (certain := [finding for finding in findings if finding.is_certain]):
        return label
    faults = tuple(dict.fromkeys([*label.faults, *(finding.fault for finding in certain)]))
    if label.logged == "wrong":
        return label.model_copy(update={"faults": faults})
    found = Label(logged="wrong", faults=faults, explanation=certain[0].detail, findings=label.findings)
    if label.is_confirmed and faults == ("words_with_call",):  # Then its calls alone are the right reply.
        silent = logged.model_copy(update={"content": ""})
        return found.model_copy(update={"reply": silent, "tier": label.tier, "author": "policy"})
    return found


def synthetic_negative(case: Case, reply: Message) -> Message:
    """Return a copy of `reply` with a fault injected, to compare it with when it has no real rival."""
    return injected_pairs(_with_reference(case, reply), seeded(case.id, "foil"))[0].rejected.message


def _with_reference(case: Case, reply: Message, alternatives: Sequence[Message] = ()) -> Case:
    """Return the case with `reply` as its reference, and `alternatives` as equally right."""
    others = {other.model_dump_json(): other for other in alternatives if other != reply}
    turn = turn_for_reference(reply, case.prompt, case.tools, None)
    return case.model_copy(update={"reference": reply, "turn": turn, "alternatives": tuple(others.values())})


def _decide_by_policy(turn: TurnCandidates) -> _WinnerOrPass:
    """Decide for the reply that the policy requires, where the logged call broke a rule."""
    reply = reply_required_by_policy(turn)
    return Decided(_Winner(ReplyCluster([reply]), "the policy says what is due")) if reply else PassedOn()


def _is_decidable(turn: TurnCandidates) -> bool:
    """Whether a turn has a candidate, and its logged reply has no unclear consent for people to settle."""
    return bool(turn.vote.clusters and (turn.logged_flaws or not turn.consent_doubts(turn.logged)))


def _score_clusters(model: "RewardModel", turns: Sequence[TurnCandidates]) -> Iterator[PassedOn]:
    """Give each cluster the reward model's score of its representative, and decide nothing."""
    groups = [(turn.context, [cluster.representative for cluster in turn.vote.clusters]) for turn in turns]
    for turn, scores in zip(turns, model.score(groups), strict=True):
        for cluster, score in zip(turn.vote.clusters, scores, strict=True):
            cluster.score = score
        yield PassedOn()


def _decide_if_consented(turn: TurnCandidates, winner: ReplyCluster, explanation: str) -> _WinnerOrPass:
    """Decide for a vote's winner, unless the turn hangs on consent, which samples may misread too."""
    is_logged_unclear = not turn.logged_flaws and turn.unruled_consent(turn.logged) == "unclear"
    if is_logged_unclear or not turn.has_clear_consent(winner.representative):
        return PassedOn()
    if not (winner.representative.calls or turn.logged_flaws) and turn.in_its_log.is_a_sound_look_up:
        return PassedOn()  # To look first does no harm, whatever the samples would have said at once.
    return Decided(_Winner(winner, explanation))


def _finalists(turn: TurnCandidates) -> tuple[ReplyCluster, ReplyCluster | None]:
    """Return the two clusters for the judge: the logged reply's if it has one, and the best of the rest."""
    first, *others = sorted(turn.vote.ranked(), key=lambda cluster: cluster is not turn.logged_cluster)
    return first, next(iter(others), None)
