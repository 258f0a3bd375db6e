"""Have the writer add to a phrasebook. Each wording is checked once, by rules and then by reading it back."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from reward.grading.grounding.units import CENT, units_in
from reward.grading.prose import count_negations
from synth.lines import Line, Slot
from synth.settings import WriterSettings
from synth.verification.meaning import Contrast, contrasts_of, first_problems
from synth.verification.wording import added_by, names_a_day
from synth.wording.kinds import ALIAS, GOAL, KINDS, versions_of
from synth.wording.phrasebook import Phrasebook, Wording, as_worded, common_wordings, goal_line, key_of
from synth.wording.plain import plain_goal
from synth.wording.spoken import ENGLISH
from synth.wording.templates import Misworded, as_template, without_placeholders, without_values
from synth.world.reading import is_a_name
from synth.writers.demand import LineUses, Order, next_orders
from synth.writers.prompts import GOAL_LEAD, brief_of, is_written_freely, wording_request, wordings_in
from toolchat.identity import seed_from
from toolchat.models.chat import ChatResult
from toolchat.models.client import complete_all
from toolchat.records import Tool
from toolchat.text.words import split_words

_MAX_PASSES = 8
"""Goals come first, then the lines, then those whose wordings were all rejected."""
_REQUESTS = ("request", "follow_up")
_ONE_FACT = ("detail", "tell")
_GIVING_VALUES = ("answer", "detail", "change", "narrow")
_STEM_LETTERS = 3
_STATEMENTS = ("confirm", "recap", "offer", "offer_next", "listing", "tell", "done")
_MAX_TOKENS, _MAX_PHRASE_WORDS, _LEAST_WORDS_OF_A_SENTENCE = 160, 7, 3


class _Attempt(NamedTuple):
    """A line as the writer is asked for it."""

    order: Order
    brief: str
    tone: str


def extend_phrasebook(
    book: Phrasebook, said: LineUses, tools: Mapping[str, Tool], writer: WriterSettings, cache: Path | None
) -> Iterator[list[Wording]]:
    """Add what the lines that are `said` need, as one new edition. Yield the new wordings of each pass."""
    edition = book.edition + 1
    if not book.wordings and (common := common_wordings(writer.model, edition)):
        book.add(common)
        yield common
    for _ in range(_MAX_PASSES):
        if not (orders := next_orders(said, book, writer.wordings)):
            return
        attempts = [_attempt(order, book, tools.get(order.line.tool), writer.tones) for order in orders]
        written = _write(attempts, book, tools, writer, cache)
        wordings = [wording.model_copy(update={"edition": edition}) for wording in written]
        book.add(wordings)
        yield wordings


def as_wording(text: str, line: Line, brief: str, tool: Tool | None, language: str) -> str:
    """Return a model's text as a template, or raise `Misworded` if it breaks a rule."""
    template = as_template(text, line.slots)
    words = without_placeholders(template)
    if line.kind in (GOAL, ALIAS):
        if not 0 < len(text.split()) <= _MAX_PHRASE_WORDS or not text[-1].isalnum():
            raise Misworded("it is not a short phrase")
        if line.kind == ALIAS and _only_repeats(text, line.slots[0]):
            raise Misworded("it is the value itself")
        return template if line.kind == ALIAS else template[0].lower() + template[1:]
    if not text or len(words) > 2 * len(brief) + 80:
        raise Misworded("it is empty, or far too long")
    if line.kind == "detail" and len(words.split()) < _LEAST_WORDS_OF_A_SENTENCE:
        raise Misworded("it is too short to say what its value is")
    if any(f"{slot.label}:".lower() in words.lower() for slot in line.slots if slot.is_given):
        raise Misworded("it recites a label")
    unlabelled = [slot for slot in line.slots if _needs_its_label(line, slot) and not _has_stem(words, slot)]
    if unlabelled and language == ENGLISH and not is_written_freely(line):
        raise Misworded(f"it does not say which is the {unlabelled[0].label}")
    # A question for several things often leaves one out. Each can still be asked for on its own.
    unasked = [slot for slot in line.slots if line.kind == "ask" and not _has_stem(words, slot)]
    if unasked and language == ENGLISH and line.slots[1:]:
        raise Misworded(f"it does not ask for the {unasked[0].label}")
    on_screen = (slot.meaning for slot in line.slots if slot.is_mention and slot.meaning.startswith("this "))
    unsaid = [mention for mention in on_screen if mention not in words.lower()]
    if unsaid and language == ENGLISH and line.kind in _REQUESTS:
        raise Misworded(f"it does not point at {unsaid[0]}")
    if line.kind in _GIVING_VALUES and all(slot.text for slot in line.slots) and count_negations(words):
        raise Misworded("it may deny its value")
    if "?" in words and line.kind in _STATEMENTS:
        raise Misworded("it asks a question")
    is_users = KINDS[line.kind].speaker == "user"
    # A part of one value, such as the 2 of "Flat 2", would stay behind when another takes its place.
    known = f"{without_values(brief, line.slots)} {line.purpose}"
    if added := added_by(words, known, tool if is_users or line.slots else None, language):
        raise Misworded(f"it adds {added}")
    if CENT in units_in(text) and "cent" not in brief:
        raise Misworded("it adds cents")
    if is_users and names_a_day(words):
        raise Misworded("it adds a day")
    return template


def _needs_its_label(line: Line, slot: Slot) -> bool:
    """Whether nothing but its label says what a slot is. A figure or an option speaks for itself."""
    if line.kind in ("needs", "listing"):
        return True
    is_told_alone = line.kind in _ONE_FACT and not (is_a_name(slot.label) and slot.form != "quote")
    is_one_of_several = slot.label.startswith("new ") and slot.rivals and line.kind != "answer"
    return slot.form in ("text", "quote", "list") and bool(is_told_alone or is_one_of_several)


def _has_stem(words: str, slot: Slot) -> bool:
    own = split_words(slot.label.removeprefix("new "))
    return any(word[:_STEM_LETTERS] in words.lower() for word in own)


def _only_repeats(alias: str, slot: Slot) -> bool:
    """Whether an alias is its value. With a noun beside it, an option would no longer fit its sentences."""
    words, own = split_words(alias), split_words(slot.meaning)
    return words == own or bool(slot.options and {*own} <= {*words})


def _goal_for(order: Order, book: Phrasebook, tool: Tool | None) -> str:
    """Return what a line's tool does, in the writer's own words if it has given any."""
    line, key = order.line, order.key
    of_its_goal = goal_line(line) if line.kind in KINDS else None
    written = book.wordings_of(key_of(of_its_goal, key.language)) if of_its_goal else []
    goals = [wording.text for wording in written] or [plain_goal(line.tool, line.purpose)]
    goal = goals[seed_from(key, order.number) % len(goals) if order.number else 0]
    verb, _, rest = goal.partition(" ")
    # To "get an order" could be to place one.
    return f"see {rest}" if verb == "get" and line.is_technical and tool and tool.risk == "read" else goal


def _attempt(order: Order, book: Phrasebook, tool: Tool | None, tones: Sequence[str]) -> _Attempt:
    line, key, goal = as_worded(order.line), order.key, _goal_for(order, book, tool)
    # A tone has little room in a line about one value, and the writer then takes it for another value.
    kind = KINDS.get(line.kind)
    has_a_tone = kind and kind.speaker == "user" and (line.kind in _REQUESTS or not line.slots)
    tone = tones[seed_from(key, order.number) % len(tones)] if has_a_tone and order.number else ""
    return _Attempt(order._replace(line=line), brief_of(line, goal), tone)


def _write(
    attempts: Sequence[_Attempt],
    book: Phrasebook,
    tools: Mapping[str, Tool],
    writer: WriterSettings,
    cache: Path | None,
) -> list[Wording]:
    """Return every wording that the writer gives, each either usable or with the reason why not."""
    requests = [
        wording_request(
            order.key.kind,
            brief,
            tone,
            order.key.language,
            seed_from(order.key, order.number),
            is_free=is_written_freely(order.line),
        )
        for order, brief, tone in attempts
    ]
    writer = writer.model_copy(update={"max_tokens": max(writer.max_tokens, _MAX_TOKENS)})
    results: dict[int, ChatResult] = {}
    # A line's first wordings may be its only ones, so they are the likeliest. Later ones are for variety.
    for is_first, settings in ((True, writer.model_copy(update={"temperature": 0})), (False, writer)):
        positions = [at for at, attempt in enumerate(attempts) if (not attempt.order.number) == is_first]
        results |= zip(
            positions, complete_all(settings, [requests[at] for at in positions], cache), strict=True
        )
    seen = {(wording.key, *split_words(wording.text)) for wording in book.wordings}
    wordings: list[Wording] = []
    to_read: dict[int, list[Contrast]] = {}
    for at, (order, brief, tone) in enumerate(attempts):
        key = order.key
        for written in wordings_in(results[at], key.kind) or [""] * versions_of(key.kind):
            text, problem = written.removeprefix(GOAL_LEAD * (key.kind == GOAL)), ""
            try:
                template = as_wording(text, order.line, brief, tools.get(order.line.tool), key.language)
                if (fingerprint := (key, *split_words(template))) in seen:
                    raise Misworded("it is there already")
                seen.add(fingerprint)
                to_read[len(wordings)] = contrasts_of(order.line, text)
            except Misworded as error:
                template, problem = text, str(error)
            wordings.append(
                Wording(**key._asdict(), text=template, tone=tone, model=writer.model, rejected=problem)
            )
    for at, found in zip(to_read, first_problems(list(to_read.values())), strict=True):
        wordings[at] = wordings[at].model_copy(update={"rejected": found or ""})
    return wordings
