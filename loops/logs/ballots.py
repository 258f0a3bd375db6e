"""The candidates for one logged case: what is certainly wrong with each, and which of them agree."""

from collections.abc import Iterable, Mapping, Sequence

from reward.features.calls import schema_features
from reward.features.context import Context
from reward.features.table import FEATURES
from reward.grading.consent.decision import consent_to
from reward.grading.consent.outcomes import Status, weakest
from reward.grading.policy import Breach, breaches
from reward.grading.prose import reply_type
from reward.judging.votes import Vote
from reward.pairs.candidates import strip_metadata
from toolchat.records import Case, Message


class Poll:
    def __init__(
        self,
        case: Case,
        samples: Sequence[Message | None],
        judged: Mapping[str, Sequence[Breach]] | None = None,
    ) -> None:
        """None stands for a sample that was refused or cut off."""
        self.case, self.context, self.asked = case, Context(case.tools, case.prompt), len(samples)
        self._samples, self._breaches = samples, dict(judged or {})
        self.logged = strip_metadata(case.reference)
        self.flaws = self.flaws_of(self.logged)
        self.vote = Vote(
            self.context, [strip_metadata(each) for each in samples if each and not self.flaws_of(each)]
        )
        self.logged_cluster = None if self.flaws else self.vote.nominate(self.logged)
        self.camps = self.vote.clusters

    def breaches_of(self, reply: Message) -> Sequence[Breach]:
        if (key := _calls_key(reply)) not in self._breaches:
            self._breaches[key] = breaches(self.case.tools, self.case.prompt, reply)
        return self._breaches[key]

    def flaws_of(self, reply: Message) -> dict[str, str]:
        """Return what makes a reply wrong whatever was asked: each fault, with its explanation."""
        flaws = {breach.fault: breach.detail for breach in self.breaches_of(reply) if breach.is_certain}
        for clue in schema_features(self.context, reply) if reply.attempts_call else ():
            if clue.amount:
                fault = "wrong_value" if clue.kind == "invalid_value" else clue.kind
                flaws.setdefault(fault, clue.detail or FEATURES[clue.kind].meaning)
        return flaws | ({"empty_reply": "it says nothing"} if reply_type(reply) == "silent" else {})

    def doubts_about(self, reply: Message) -> list[str]:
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

    def unclear_replies(self) -> list[Message]:
        """Return the candidates whose consent is unclear, one for each list of calls."""
        replies = [*([] if self.flaws else [self.logged]), *(camp.representative for camp in self.camps)]
        return list({_calls_key(reply): reply for reply in replies if self.doubts_about(reply)}.values())

    def with_judged(self, judged: Iterable[tuple[Message, Sequence[Breach]]]) -> "Poll":
        """Return the poll again, with the breaches that a judge has left of these replies."""
        found = {_calls_key(reply): broken for reply, broken in judged}
        return Poll(self.case, self._samples, self._breaches | found) if found else self


def _calls_key(reply: Message) -> str:
    return reply.model_dump_json(include={"calls"})
