"""The candidates for one logged case: what is certainly wrong with each, and which of them agree."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scipy.special import softmax

from reward.features.calls import form_clues
from reward.features.context import Context
from reward.features.table import KINDS
from reward.grading.comparison import is_dictated
from reward.grading.consent.decision import consent_to
from reward.grading.consent.outcomes import Status, weakest
from reward.grading.meaning import is_composed
from reward.grading.policy import Breach, breaches
from reward.grading.prose import content_words, stance
from reward.model.scores import Score
from reward.pairs.candidates import as_shown
from reward.serving.best_of_n import VOTE_WEIGHT, ballot_of
from toolchat.records import Call, Case, Message

_SENTENCE_WORDS = 6


@dataclass
class Camp:
    """Replies that make the same calls, or none."""

    replies: list[Message] = field(default_factory=list)
    votes: int = 0
    """The logged reply has none."""
    has_logged: bool = False
    score: Score | None = None

    @cached_property
    def spokesman(self) -> Message:
        """In words, one of those that do what most do: ask, decline or state."""
        stances = Counter(map(stance, self.replies))
        return max(
            self.replies,
            key=lambda each: (bool(content_words(each.content)) or bool(each.calls), stances[stance(each)]),
        )

    @property
    def worth(self) -> float:
        return (self.score.score if self.score else 0) + VOTE_WEIGHT * math.log(self.votes or 1)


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
        self.logged = as_shown(case.reference)
        self.flaws = self.flaws_of(self.logged)
        camps: dict[object, Camp] = defaultdict(Camp)
        for sample in (as_shown(each) for each in samples if each and not self.flaws_of(each)):
            camp = camps[self._ballot(sample)]
            camp.replies.append(sample)
            camp.votes += 1
        if not self.flaws:
            own = camps[self._ballot(self.logged)]
            own.has_logged, own.replies = True, own.replies or [self.logged]
        self.camps = list(camps.values())

    def breaches_of(self, reply: Message) -> Sequence[Breach]:
        if (key := _calls_key(reply)) not in self._breaches:
            self._breaches[key] = breaches(self.case.tools, self.case.prompt, reply)
        return self._breaches[key]

    def flaws_of(self, reply: Message) -> dict[str, str]:
        """Return what makes a reply wrong whatever was asked: each fault, with its explanation."""
        flaws = {breach.fault: breach.detail for breach in self.breaches_of(reply) if breach.is_certain}
        for clue in form_clues(self.context, reply) if reply.attempts_call else ():
            if clue.amount:
                fault = "wrong_value" if clue.kind == "invalid_value" else clue.kind
                flaws.setdefault(fault, clue.detail or KINDS[clue.kind].meaning)
        return flaws | ({"empty_reply": "it says nothing"} if stance(reply) == "silent" else {})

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
        replies = [*([] if self.flaws else [self.logged]), *(camp.spokesman for camp in self.camps)]
        return list({_calls_key(reply): reply for reply in replies if self.doubts_about(reply)}.values())

    def with_judged(self, judged: Iterable[tuple[Message, Sequence[Breach]]]) -> "Poll":
        """Return the poll again, with the breaches that a judge has left of these replies."""
        found = {_calls_key(reply): broken for reply, broken in judged}
        return Poll(self.case, self._samples, self._breaches | found) if found else self

    def ranked(self) -> list[Camp]:
        return sorted(self.camps, key=lambda camp: (-camp.worth, -camp.votes))

    def confidence(self) -> float:
        """In the first. That none of them is right is one more camp, which scores 0."""
        return float(softmax([*(camp.worth for camp in self.ranked()), 0])[0])

    def _ballot(self, reply: Message) -> tuple[str, ...]:
        """No two samples word a summary alike, so a sentence of the assistant's own plays no part."""

        def is_own_sentence(call: Call, name: str) -> bool:
            value, tool = call.arguments[name], self.context.tool(call.name)
            is_sentence = isinstance(value, str) and len(value.split()) >= _SENTENCE_WORDS
            schema = tool.properties.get(name, {}) if tool else {}
            return (
                is_sentence
                and is_composed(name, schema, value)
                and not is_dictated(value, self.context.grounds)
            )

        calls = (
            Call(
                name=call.name,
                arguments={
                    name: "" if is_own_sentence(call, name) else value
                    for name, value in call.arguments.items()
                },
            )
            for call in reply.calls
        )
        return ballot_of(self.context, Message(role="assistant", calls=tuple(calls)))


def _calls_key(reply: Message) -> str:
    return reply.model_dump_json(include={"calls"})
