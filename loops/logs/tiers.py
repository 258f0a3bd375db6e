"""The right reply to each logged case, after Touchstone: checks, a vote, the reward model, then a judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loops.logs.ballots import Poll
from loops.logs.excerpts import LogCases
from loops.logs.records import Label, Log, Tier
from loops.logs.remedies import remedy_for
from loops.review.routing import injected_pairs
from loops.run.config import Config
from reward.grading.actions import turn_for_reference
from reward.grading.policy import UNCLEAR_CONSENT
from reward.judging import judge as judging
from reward.judging.votes import ReplyCluster
from toolchat.identity import seed_from, seeded
from toolchat.models.chat import Request, whole_reply
from toolchat.models.client import complete_all
from toolchat.records import Case, Grade, Message, Verdict

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

MIN_VOTES = 3


class Labelled(NamedTuple):
    label: Label
    poll: Poll


class _Decision(NamedTuple):
    camp: ReplyCluster
    tier: Tier
    explanation: str


@dataclass(frozen=True)
class Labeller:
    config: Config
    model: "RewardModel | None" = None
    journal: Path | None = None

    def label(self, logs: Sequence[Log]) -> list[Labelled]:
        """One for each case of each log, in order. Each tier sees only what the cheaper ones left open."""
        turns = [
            (cases, turn, log.samples if turn == len(cases.targets) - 1 else ())
            for log in logs
            for cases in [LogCases(log.dialogue)]
            for turn in range(len(cases.targets))
        ]
        polls = [Poll(cases.case(turn, samples), samples) for cases, turn, samples in turns]
        decisions = list(map(_by_checks, polls))

        unsampled = [at for at, poll in enumerate(polls) if not (decisions[at] or poll.asked)]
        for at, samples in zip(unsampled, self._sample([polls[at].case for at in unsampled]), strict=True):
            cases, turn, _ = turns[at]
            polls[at] = Poll(cases.case(turn, samples), samples) if samples else polls[at]
        polls = self._with_consent_judged(polls, decisions)
        # No vote or comparison can stand in for consent, so where that is still unclear, people decide.
        left = [
            at
            for at, poll in enumerate(polls)
            if poll.camps and not decisions[at] and (poll.flaws or not poll.doubts_about(poll.logged))
        ]
        self._score([polls[at] for at in left])
        for at in left:
            decisions[at] = self._by_votes(polls[at])
        left = [at for at in left if not decisions[at]]
        for at, decision in zip(left, self._by_judge([polls[at] for at in left]), strict=True):
            decisions[at] = decision
        return list(map(Labelled, self._held_against_logs(polls, decisions), polls))

    def _sample(self, cases: Sequence[Case]) -> list[list[Message | None]]:
        teacher, count = self.config.teacher, self.config.label.samples
        if not teacher:
            return [[] for _ in cases]
        requests = [
            Request(
                messages=case.prompt,
                tools=case.tools,
                seed=seed_from(self.config.seed, case.id, number),
            )
            for case in cases
            for number in range(count)
        ]
        warm = teacher.model_copy(update={"temperature": self.config.label.temperature})
        replies = list(map(whole_reply, complete_all(warm, requests, self.journal)))
        return [replies[at : at + count] for at in range(0, len(replies), count)]

    def _with_consent_judged(
        self, polls: Sequence[Poll], decisions: Sequence[_Decision | None]
    ) -> list[Poll]:
        unclear = [
            [] if decision else poll.unclear_replies()
            for poll, decision in zip(polls, decisions, strict=True)
        ]
        asked = [
            (poll.case.tools, poll.case.prompt, reply)
            for poll, replies in zip(polls, unclear, strict=True)
            for reply in replies
        ]
        judged = iter(judging.judged_breaches(asked, self.config.judge, self.journal))
        return [
            poll.with_judged([(reply, next(judged)) for reply in replies])
            for poll, replies in zip(polls, unclear, strict=True)
        ]

    def _score(self, polls: Sequence[Poll]) -> None:
        if self.model:
            slates = [(poll.context, [camp.representative for camp in poll.camps]) for poll in polls]
            for poll, scores in zip(polls, self.model.score(slates), strict=True):
                for camp, score in zip(poll.camps, scores, strict=True):
                    camp.score = score

    def _by_votes(self, poll: Poll) -> _Decision | None:
        """Votes settle nothing that turns on consent, since the samples may misread the user too."""
        decision = self._by_agreement(poll) or self._by_scores(poll)
        if not decision or (not poll.flaws and poll.unruled_consent(poll.logged) == "unclear"):
            return None
        winner = decision.camp.representative
        return decision if not poll.doubts_about(winner) and poll.unruled_consent(winner) == "given" else None

    def _by_agreement(self, poll: Poll) -> _Decision | None:
        """Samples share their teacher's blind spots, so the reward model has a veto."""
        camp = max(poll.camps, key=lambda each: each.votes, default=ReplyCluster([]))
        needed = max(
            MIN_VOTES, poll.asked / 2, self.config.label.agreement * sum(each.votes for each in poll.camps)
        )
        if camp.votes < needed or self._is_doubted(camp):
            return None
        return _Decision(camp, "agreement", f"{camp.votes} of {poll.asked} samples agree")

    def _by_scores(self, poll: Poll) -> _Decision | None:
        """A reply needs a sample's vote too, since the model passes whatever looks like a right one."""
        if not (self.model and poll.camps):
            return None
        camp, confidence = poll.vote.ranked()[0], poll.vote.top_probability()
        if not camp.votes or confidence < self.config.label.trust or self._is_doubted(camp):
            return None
        return _Decision(
            camp, "reward_model", f"with {camp.votes} of {poll.asked} samples, it is {confidence:.0%} sure"
        )

    def _is_doubted(self, camp: ReplyCluster) -> bool:
        """A mistake that the evidence can name is worth a look, however well the rest of the reply scores."""
        if camp.score is None:
            return False
        settings = self.config.label
        least = settings.doubt if camp.representative.calls else settings.doubt_of_words
        return camp.score.probability < least or any(each.kind != "network" for each in camp.score.suspects)

    def _by_judge(self, polls: Sequence[Poll]) -> list[_Decision | None]:
        if not self.config.judge:
            return [None] * len(polls)
        finals = [_finalists(poll) for poll in polls]
        contests = [
            (
                poll.case,
                first.representative,
                second.representative if second else synthetic_negative(poll.case, first.representative),
            )
            for poll, (first, second) in zip(polls, finals, strict=True)
        ]
        decisions: list[_Decision | None] = []
        for poll, (first, second), verdict in zip(
            polls, finals, judging.compare(contests, self.config.judge, self.journal), strict=True
        ):
            # A judge that finds the foil right too has shown nothing.
            winners = {"first": first, "second": second, "both": second and first}
            winner = winners.get(verdict.right) if isinstance(verdict, Verdict) else None
            if isinstance(verdict, Verdict) and winner and not poll.doubts_about(winner.representative):
                decisions.append(_Decision(winner, "judge", verdict.explanation))
            else:
                decisions.append(None)
        return decisions

    def _held_against_logs(self, polls: Sequence[Poll], decisions: Sequence[_Decision | None]) -> list[Label]:
        """The logged reply is graded like any other, against all that the winning camp has said."""
        decided = [
            (poll, each) for poll, each in zip(polls, decisions, strict=True) if each and not poll.flaws
        ]
        attempts = [
            (with_reference(poll.case, each.camp.representative, each.camp.replies), poll.logged)
            for poll, each in decided
        ]
        grades = iter(judging.grade_all(attempts, self.config.grading, self.config.judge, self.journal))
        labels = []
        for poll, decision in zip(polls, decisions, strict=True):
            found = (
                Label(logged="wrong", faults=tuple(poll.flaws), explanation="; ".join(poll.flaws.values()))
                if poll.flaws
                else Label(
                    explanation="; ".join(
                        f"{UNCLEAR_CONSENT}: {why}" for why in poll.doubts_about(poll.logged)
                    )
                )
            )
            if decision and not poll.flaws and isinstance(grade := next(grades), Grade):
                found = Label(logged="right") if grade.correct else Label(logged="wrong", faults=grade.faults)
            labels.append(self._decided(found, decision, poll) if decision else found)
        return labels

    def _decided(self, found: Label, decision: _Decision, poll: Poll) -> Label:
        is_own = found.logged == "right"
        sampler = self.config.teacher.model if self.config.teacher else "samples"
        return found.model_copy(
            update={
                "reply": poll.logged if is_own else decision.camp.representative,
                "author": "log" if is_own else "policy" if decision.tier == "checks" else sampler,
                "tier": decision.tier,
                "explanation": "; ".join(filter(None, [found.explanation, decision.explanation])),
            }
        )


def with_reference(case: Case, reply: Message, alternatives: Sequence[Message] = ()) -> Case:
    others = {each.model_dump_json(): each for each in alternatives if each != reply}
    turn = turn_for_reference(reply, case.prompt, case.tools, None)
    return case.model_copy(update={"reference": reply, "turn": turn, "alternatives": tuple(others.values())})


def synthetic_negative(case: Case, reply: Message) -> Message:
    """Something to set beside a reply that has no rival. The case that it is made for takes it for right."""
    return injected_pairs(with_reference(case, reply), seeded(case.id, "foil"))[0].rejected.message


def _by_checks(poll: Poll) -> _Decision | None:
    remedy = remedy_for(poll)
    return _Decision(ReplyCluster([remedy]), "checks", "the policy says what is due") if remedy else None


def _finalists(poll: Poll) -> tuple[ReplyCluster, ReplyCluster | None]:
    first, *others = sorted(poll.vote.ranked(), key=lambda camp: camp is not poll.logged_cluster)
    return first, next(iter(others), None)
