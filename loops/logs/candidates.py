"""The candidate replies for one logged turn: the logged one and the samples, their flaws and their vote."""

from collections.abc import Sequence
from functools import cached_property

from loops.logs.excerpts import LogCases
from loops.logs.hindsight import LoggedTurn
from reward.features.context import Context
from reward.grading.consent.decision import consent_to
from reward.grading.consent.outcomes import Status, weakest
from reward.grading.policy import Breach, breaches
from reward.judging.flaws import find_flaws
from reward.judging.votes import Vote
from reward.pairs.candidates import strip_metadata
from toolchat.records import Message


class TurnCandidates:
    """The logged reply is a candidate like any other, but has no vote. A flawed reply is no candidate."""

    def __init__(self, cases: LogCases, turn: int, samples: Sequence[Message]) -> None:
        self._cases, self._turn = cases, turn
        self.logged = strip_metadata(cases.logged(turn))
        self.set_samples(samples)

    @cached_property
    def in_its_log(self) -> LoggedTurn:
        case = self._cases.case(self._turn, [self.logged])
        position = self._cases.targets[self._turn]
        return LoggedTurn(self._cases.dialogue.messages, position, Context(case.tools, case.prompt))

    def set_samples(self, samples: Sequence[Message | None]) -> None:
        """Replace the samples, and vote again. None stands for one that was refused or cut off."""
        self.samples, self.case = samples, self._cases.case(self._turn, samples)
        self.context = Context(self.case.tools, self.case.prompt)
        self._breaches: dict[str, Sequence[Breach]] = {}
        self._count_votes()

    def set_breaches(self, reply: Message, judged: Sequence[Breach]) -> None:
        """Replace a reply's breaches with those that a judge has left, and vote again."""
        self._breaches[_calls_key(reply)] = judged
        self._count_votes()

    def breaches_of(self, reply: Message) -> Sequence[Breach]:
        """Return a reply's breaches of the policy: a judge's, if one has read it."""
        if (key := _calls_key(reply)) not in self._breaches:
            self._breaches[key] = breaches(self.case.tools, self.case.prompt, reply)
        return self._breaches[key]

    def certain_flaws(self, reply: Message) -> dict[str, str]:
        """Return each fault that makes a reply wrong whatever was asked, with its explanation."""
        flaws = find_flaws(self.context, reply, self.breaches_of(reply))
        return {flaw.fault: flaw.detail for flaw in flaws if flaw.is_certain}

    def consent_doubts(self, reply: Message) -> list[str]:
        """Return why it is unclear whether a reply has the consent that a rule asks for."""
        return [breach.detail for breach in self.breaches_of(reply) if not breach.is_certain]

    def unruled_consent(self, reply: Message) -> Status:
        """Return whether the user has agreed to those destructive calls that no rule guards."""
        tools, prompt = self.case.tools, self.case.prompt
        unruled = {
            tool.name
            for tool in tools
            if tool.risk == "destructive" and not any(rule.kind == "confirm" for rule in tool.rules)
        }
        return weakest(consent_to(call, tools, prompt) for call in reply.calls if call.name in unruled).status

    def has_clear_consent(self, reply: Message) -> bool:
        """Whether consent is in no doubt for any call of a flawless reply, with a rule or without."""
        return not self.consent_doubts(reply) and self.unruled_consent(reply) == "given"

    def with_unclear_consent(self) -> list[Message]:
        """Return the candidates whose consent is unclear, one for each list of calls."""
        replies = [] if self.logged_flaws else [self.logged]
        replies += [cluster.representative for cluster in self.vote.clusters]
        return list({_calls_key(reply): reply for reply in replies if self.consent_doubts(reply)}.values())

    def _count_votes(self) -> None:
        """Cluster the samples that have no certain flaw, and add the logged reply if it has none."""
        sound = [
            strip_metadata(sample) for sample in self.samples if sample and not self.certain_flaws(sample)
        ]
        self.vote, self.logged_flaws = Vote(self.context, sound), self.certain_flaws(self.logged)
        self.logged_cluster = None if self.logged_flaws else self.vote.nominate(self.logged)


def _calls_key(reply: Message) -> str:
    """Return a cache key that replies share if they make exactly the same calls."""
    return reply.model_dump_json(include={"calls"})
