"""A reply compared with its reference: the input of fault detectors and dimension scores."""

from collections.abc import Sequence
from functools import cached_property

from retrieval.graph.equivalence import are_equivalent
from reward.grading.checks import Violation, violations
from reward.grading.facts import Fact, facts_missing_from, facts_of
from reward.grading.grounding.sources import ValueSources
from reward.grading.grounding.text import contains, is_quoted
from reward.grading.history import CallHistory, history_of
from reward.grading.matching import Match, best_assignment, match_answer_key, match_reference
from reward.grading.meaning import Likeness, compare_meaning, greeted_name, has_same_words, is_free_text
from reward.grading.policy import Breach, breaches
from reward.grading.prose import ReplyType, SpeechActs, reply_type, speech_acts
from toolchat.records import Call, Case, Json, Message

MAX_CALLS = 256
"""The most calls in a reference. A reply's calls beyond this count as surplus, and are not read."""


class ReplyComparison:
    def __init__(
        self,
        case: Case,
        reply: Message,
        entailment_model: str | None = None,
        judged: Sequence[Breach] | None = None,
    ) -> None:
        """Match the reply's calls to the reference's. `judged` has its breaches, if a judge has ruled."""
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
        """Whether the reply matches the reference so closely that no fault need be looked for."""
        if self.missing or self.surplus or self.reply.malformed or self.breaches:
            return False
        if self.matches:
            return not any(
                match.mistakes or match.given.name != match.expected.name for match in self.matches
            )
        return self.case.accepted is not None or has_same_words(
            self.reply.content, self.case.reference.content
        )

    @cached_property
    def reply_type(self) -> ReplyType:
        return reply_type(self.reply)

    @cached_property
    def speech(self) -> SpeechActs:
        """What the reply's text does, such as ask or decline. Text beside a call is ignored."""
        return speech_acts("" if self.reply.attempts_call else self.reply.content)

    @cached_property
    def violations(self) -> list[Violation]:
        """The schema violations of the reply's calls. With no tools listed, there are none."""
        tools = self.case.tools
        found = [violation for match in self.matches for violation in match.violations]
        for call in self.surplus[:MAX_CALLS] if tools else ():
            found += violations(call, tools)
        return found

    @cached_property
    def value_sources(self) -> ValueSources:
        return ValueSources(self.case.prompt)

    @cached_property
    def known_text(self) -> str:
        """The conversation and the reference's text: all that a right text reply can draw on."""
        return f"{self.value_sources.everything}\n{self.case.reference.content}"

    @cached_property
    def new_facts(self) -> list[Fact]:
        """The numbers, dates and ids in the reply's text that are in neither the prompt nor the reference."""
        return facts_missing_from(facts_of(self.reply.content), self.known_text)

    @cached_property
    def history(self) -> CallHistory:
        return history_of(self.case.prompt)

    def _match(self, position: int, given: Call) -> Match | None:
        """Compare a call with the reference's call at this position. None if their tools differ."""
        case, expected = self.case, self.case.reference.calls[position]
        tool, due = case.tool(given.name), case.tool(expected.name)
        if given.name != expected.name and not (tool and due and are_equivalent(tool, due)):
            return None
        if case.accepted is not None:
            return match_answer_key(case.accepted[position], expected, given, tool)
        return match_reference(expected, given, tool, self._compare_text)

    def _compare_text(self, right: str, given: str, name: str, schema: Json) -> Likeness:
        """Return whether two unequal strings mean the same. Only free text can."""
        if not is_free_text(name, schema, right):
            return "different"
        if is_dictated(right, self.value_sources):
            return "same" if has_same_words(right, given) else "different"
        if (greeted := greeted_name(given)) and not contains(
            f"{right}\n{self.value_sources.everything}", greeted
        ):
            return "unsure"
        return compare_meaning(right, given, self.entailment_model)


def is_dictated(text: str, sources: ValueSources) -> bool:
    """Whether the user gave this text in quotes, so that the assistant may not reword it."""
    return is_quoted(sources.texts["user"], text)
