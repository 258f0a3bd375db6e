"""A reply laid beside its reference: all that detectors, doubts and dimensions read."""

from collections.abc import Sequence
from functools import cached_property

from retrieval.graph.equivalence import are_equivalent
from reward.grading.checks import Violation, violations
from reward.grading.grounding.sources import ValueSources
from reward.grading.grounding.text import contains, is_quoted
from reward.grading.history import CallHistory, history_of
from reward.grading.matching import Match, best_assignment, match_answer_key, match_reference
from reward.grading.meaning import Likeness, greeted_in, has_same_words, is_free_text, likeness
from reward.grading.policy import Breach, breaches
from reward.grading.prose import ReplyType, SpeechActs, reply_type, speech_acts
from toolchat.records import Call, Case, Json, Message

MAX_CALLS = 256
"""A reference may hold this many. A reply's further calls are surplus, unread."""


class ReplyComparison:
    def __init__(
        self,
        case: Case,
        reply: Message,
        entailment_model: str | None = None,
        judged: Sequence[Breach] | None = None,
    ) -> None:
        """`judged` holds the reply's breaches, where a judge has had its say on them."""
        self.case, self.reply, self.entailment_model = case, reply, entailment_model
        found = breaches(case.tools, case.prompt, reply) if judged is None else judged
        self.breaches = [breach for breach in found if breach.is_certain]
        self.unclear_consent = [breach for breach in found if not breach.is_certain]
        expected, given = case.reference.calls, reply.calls
        options = [[self._match(at, call) for call in given[:MAX_CALLS]] for at in range(len(expected))]
        self.matches: list[Match] = []
        missing, surplus = dict(enumerate(expected)), dict(enumerate(given))
        for row, column in best_assignment(options):
            if match := options[row][column]:
                self.matches.append(match)
                del missing[row], surplus[column]
        self.missing = list(missing.values())
        """Reference calls that nothing in the reply corresponds to."""
        self.surplus = list(surplus.values())

    @property
    def is_exact(self) -> bool:
        """Whether the reply is beyond doubt, so that no fault need be looked for."""
        if self.missing or self.surplus or self.reply.malformed or self.breaches:
            return False
        if self.matches:
            return not any(each.mistakes or each.given.name != each.expected.name for each in self.matches)
        return self.case.accepted is not None or has_same_words(
            self.reply.content, self.case.reference.content
        )

    @cached_property
    def reply_type(self) -> ReplyType:
        return reply_type(self.reply)

    @cached_property
    def speech(self) -> SpeechActs:
        """Words beside a call do not count."""
        return speech_acts("" if self.reply.attempts_call else self.reply.content)

    @cached_property
    def violations(self) -> list[Violation]:
        """With no tools listed, there is no schema to break."""
        tools, found = self.case.tools, [each for match in self.matches for each in match.violations]
        return found + [
            each for call in self.surplus[:MAX_CALLS] if tools for each in violations(call, tools)
        ]

    @cached_property
    def grounds(self) -> ValueSources:
        return ValueSources(self.case.prompt)

    @cached_property
    def context(self) -> str:
        """All that a right reply in words could draw on."""
        return f"{self.grounds.everything}\n{self.case.reference.content}"

    @cached_property
    def history(self) -> CallHistory:
        return history_of(self.case.prompt)

    def _match(self, position: int, given: Call) -> Match | None:
        case, expected = self.case, self.case.reference.calls[position]
        if given.name != expected.name and not self._serves_as_well(given.name, expected.name):
            return None
        if case.accepted is not None:
            return match_answer_key(case.accepted[position], expected, given, case.tool(given.name))
        return match_reference(expected, given, case.tool(given.name), self._compare_text)

    def _serves_as_well(self, name: str, expected: str) -> bool:
        tool, other = self.case.tool(name), self.case.tool(expected)
        return bool(tool and other and are_equivalent(tool, other))

    def _compare_text(self, right: str, given: str, name: str, schema: Json) -> Likeness:
        if not is_free_text(name, schema, right):
            return "different"
        if is_dictated(right, self.grounds):
            return "same" if has_same_words(right, given) else "different"
        if (greeted := greeted_in(given)) and not contains(f"{right}\n{self.grounds.everything}", greeted):
            return "unsure"
        return likeness(right, given, self.entailment_model)


def is_dictated(text: str, grounds: ValueSources) -> bool:
    """Words that the user put in quotes are not the assistant's to change."""
    return is_quoted(grounds.texts["user"], text)
