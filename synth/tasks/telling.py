"""Whether an agent has told a fact. A value does not count if it is one of many that are merely recited."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reward.grading.consent.claims import Claim
from reward.grading.consent.model import Reading, classify_claim
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.sources import ValueSources, is_stated
from synth.listening.acts import split_sentences
from synth.task import Fact
from synth.world.reading import descriptors, is_speakable_id, main_rows, objects_in
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Message
from toolchat.schemas import leaves
from toolchat.text.words import spaced, split_words

_LEAST_PASTED, _LEAST_PLUMBING, _MOST = 2, 4, 0.8
_GUESSED_VALUES, _GUESSED_NUMBERS = 2, 12
_CHARACTERS_READ = 800
_IMPLIED, _DENIED = 0.15, 0.5
"""The consent model gives what a reply leaves unsaid under 0.1, and what it implies anything from 0.2 up."""


class Report(NamedTuple):
    """One reply in words, with what the agent knew when it wrote it."""

    text: str
    results: Sequence[Any]
    known: str
    """The system prompt, the user's messages and those results."""


def states_fact(fact: Fact, system: Message, replies: Sequence[Message]) -> bool:
    """Whether these replies hold a fact's values, however they came by them."""
    said = ValueSources([system, *replies])
    are_said = [said.gives(said.texts["assistant"], value, fact.field, {}) for value in fact.values]
    return any(are_said) if fact.told == "any" else all(are_said)


def tells(
    report: Report, fact: Fact, value: Any, alternatives: Sequence[Any], system: Message, *, asks_model: bool
) -> bool:
    """Whether a report gives one of a fact's values as the answer. Other records have the `alternatives`.

    Unless it `asks_model`, what only a model could judge is taken to be told."""
    sources = ValueSources([system])

    def gives(text: str, wanted: Any) -> bool:
        return sources.gives(text, wanted, fact.field, {})

    if not gives(report.text, value) or _is_recital(report):
        return False
    rivals = [other for other in alternatives if other not in fact.values and gives(report.text, other)]
    unseen = [other for other in rivals if not is_stated(other, report.known)]
    if sum(isinstance(other, str) for other in unseen) >= _GUESSED_VALUES or _guesses_numbers(report):
        return False
    if not asks_model:
        return True
    sentences, label = split_sentences(report.text), spaced(fact.field)
    if isinstance(value, bool):  # Where records differ, the model cannot tell whose answer it reads.
        return len(set(fact.values)) > 1 or _yes_or_no(sentences, label) is value
    holding = [sentence for sentence in sentences if gives(sentence, value)]
    if fact.told in ("lowest", "highest") and len(rivals) > len(unseen):
        return _implies([sentences[0], *holding, sentences[-1]], f"The {fact.told} {label} is named.")
    others = [other for other in (*fact.values, *rivals) if isinstance(other, str) and other != value]
    is_never_alone = all(any(gives(sentence, other) for other in (*others, *unseen)) for sentence in holding)
    return not (holding and is_never_alone and _implies(holding, "It is not said which."))


def _yes_or_no(sentences: Sequence[str], label: str) -> bool | None:
    """Return how a report answers a yes-or-no fact, which no rule can read. None if it does not."""
    naming = [sentence for sentence in sentences if is_stated(label.split()[-1], sentence)]
    readings = (_read([passage], f"{label}: yes") for passage in (*naming, " ".join(sentences)))
    answers = (
        reading.entailment > reading.contradiction
        for reading in readings
        if reading.entailment >= _IMPLIED or reading.contradiction >= _DENIED
    )
    return next(answers, None)


def _implies(sentences: Sequence[str], hypothesis: str) -> bool:
    return _read(sentences, hypothesis).entailment >= _IMPLIED


def _read(sentences: Sequence[str], hypothesis: str) -> Reading:
    return classify_claim(Claim(" ".join(dict.fromkeys(sentences))[:_CHARACTERS_READ], hypothesis))


def _is_recital(report: Report) -> bool:
    """Whether a report is a result's values with no word of its own, or has most of what nobody reads out."""
    is_bare = set(split_words(report.text)) <= set(split_words(as_text(list(report.results))))
    for result in report.results:
        values = {
            str(value) for _, value in leaves(result) if type(value) in (str, int, float) and value != ""
        }
        spoken = {str(value) for row in objects_in(result) for value in descriptors(row).values()}
        plumbing = {value for value in values - spoken if not is_speakable_id(value)}
        said = {value for value in values if value in report.text}
        if is_bare and len(said) >= max(_LEAST_PASTED, _MOST * len(values)):
            return True
        has_most_plumbing = len(said & plumbing) >= max(_LEAST_PLUMBING, _MOST * len(plumbing))
        if has_most_plumbing and not _lists_rows(report.text, result, said & plumbing):
            return True
    return False


def _lists_rows(text: str, result: Any, plumbing: set[str]) -> bool:
    """Whether a text has a line for each row, and few fields of plumbing. Models do list rows with ids."""
    fields = {name for name, value in leaves(result) if str(value) in plumbing}
    return len(fields) < _LEAST_PLUMBING and 1 < len(main_rows(result)) <= len(text.splitlines())


def _guesses_numbers(report: Report) -> bool:
    """Whether a report has more new numbers than its sums and the numbering of its lists explain."""
    numbers = {found.value for found in numbers_in(report.text)} - {
        found.value for found in numbers_in(report.known)
    }
    return len(numbers) > _GUESSED_NUMBERS + len(report.text.splitlines()) // 2
