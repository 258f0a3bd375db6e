"""Values, request templates and openings taken from seed dialogues, for planned dialogues to reuse."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from random import Random
from typing import Any

from retrieval.graph.ports import GENERIC_NAMES
from reward.grading.consent.decision import consent_to
from reward.grading.grounding.sources import non_assistant_text, unstated_arguments
from reward.grading.grounding.text import literals
from synth.phrasing import user
from synth.phrasing.details import price_of
from synth.phrasing.implied import as_price
from toolchat.identity import seeded
from toolchat.records import Call, Case, Dialogue, Json, Record, Tool
from toolchat.schemas import is_id_field, is_valid, leaves
from toolchat.text.words import VERBS, spaced, split_words

MAX_PER_KEY = 50
EXAMPLES_SHOWN = 2
MAX_REQUEST_LENGTH = 300
_OPENING = re.compile(
    rf"((?:[A-Za-z',.!]+ ){{0,8}}?"
    r"(?:[Cc](?:an|ould) you|(?:need|like|want)(?: you)? to|help me|[Pp]lease|kindly) )"
    rf"(?:{'|'.join(sorted(VERBS))}) [^.?!]+([.?!])"
)
_OPENING_WORDS = frozenset(
    """hi hello hey there good morning afternoon ok okay so now just quickly i i'd i'm we would was if
    wondering hoping need like want can could you to help me please kindly some a quick question favor
    favour""".split()
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Template(Record):
    """A seed's request with its values cut out. Every second piece is an argument's name."""

    pieces: tuple[str, ...]
    prices: tuple[str, ...] = ()
    """The arguments that take cents, where the request speaks in dollars or the like."""

    def filled(self, arguments: Json) -> str | None:
        """Return the request with these values filled in, or None if they do not fit its slots."""
        if set(self.pieces[1::2]) != arguments.keys() or not all(map(_is_text_or_number, arguments.values())):
            return None
        written = {
            name: as_price(value) if name in self.prices else value for name, value in arguments.items()
        }
        return "".join(str(written[piece]) if at % 2 else piece for at, piece in enumerate(self.pieces))


class Example(Record):
    """A few-shot example: a seed's request, beside the template writer's text for the same call."""

    brief: str
    """The template writer's text. The key is part of the distilabel steps' `loans` field."""
    request: str
    value_words: tuple[str, ...]


class SeedExamples(Record):
    share: float = 0.0
    calls: dict[str, list[Json]] = {}
    """By tool, the arguments that users stated."""
    values: dict[str, list[str]] = {}
    """By argument, for tools that no seed calls."""
    templates: dict[str, list[Template]] = {}
    openings: list[str] = []
    examples: list[Example] = []
    solved: dict[str, list[Example]] = {}
    """By tool, examples from the few-shot index of verified dialogues."""

    def sample_values(self, tool: Tool, arguments: Json, fixed: Collection[str], rng: Random) -> Json:
        """Return the arguments, sometimes with values from one seed call swapped in, except for `fixed`."""
        if rng.random() >= self.share:
            return arguments
        if tool.name in self.calls:
            offered = rng.choice(self.calls[tool.name])
        else:
            offered = {
                name: rng.choice(known) for name in arguments if (known := self.values.get(spaced(name)))
            }
        sampled = dict(arguments)
        for name in (name for name in arguments if name in offered and name not in fixed):
            # A flight from a city to itself is valid, and so is a trip that ends before it starts.
            is_risky = offered[name] in sampled.values() or _DATE.match(str(offered[name]))
            if not is_risky and is_valid(offered[name], tool.properties[name]):
                sampled[name] = offered[name]
        return sampled if is_valid(sampled, tool.parameters) else arguments

    def sample_request(self, tool: Tool, arguments: Json, rng: Random) -> str | None:
        """Sometimes return a seed's request for this tool with these values filled in, or else None."""
        requests = [
            text for template in self.templates.get(tool.name, []) if (text := template.filled(arguments))
        ]
        return rng.choice(requests) if requests and rng.random() < self.share else None

    def sample_openings(self, rng: Random) -> list[str]:
        """Sometimes return the seeds' opening phrases, or else an empty list."""
        return self.openings if rng.random() < self.share else []

    def sample_examples(self, rng: Random) -> list[Example]:
        """Return a few seed requests to show a writer model as examples."""
        return rng.sample(self.examples, min(EXAMPLES_SHOWN, len(self.examples))) if self.share else []

    def sample_solved(self, tool: str, rng: Random) -> list[Example]:
        """Return one verified example for this tool, in a list that is empty if there is none."""
        return [rng.choice(self.solved[tool])] if tool in self.solved else []


def example_of(tool: Tool, stated: Json, request: str, rng: Random) -> Example:
    """Return a few-shot example that pairs a real request with the template text for its call."""
    words = {word for _, value in leaves(stated) for word in split_words(str(value)) if len(word) > 3}
    return Example(brief=user.request(tool, stated, rng), request=request, value_words=tuple(sorted(words)))


def collect_seed_examples(
    dialogues: Sequence[Dialogue], share: float, unlabelled: Iterable[Dialogue] = ()
) -> SeedExamples:
    """Collect values, templates and openings from seeds. `unlabelled` dialogues give only openings."""
    calls: dict[str, list[Json]] = defaultdict(list)
    values: dict[str, list[str]] = defaultdict(list)
    templates: dict[str, list[Template]] = defaultdict(list)
    examples: list[Example] = []
    for case, call in _requested_calls(dialogues):
        unsaid = unstated_arguments(
            call, non_assistant_text(message for message in case.prompt if message.role == "user")
        )
        stated = {name: value for name, value in call.arguments.items() if name not in unsaid}
        _append_if_new(calls[call.name], stated)
        for name in (name for name, value in stated.items() if _suits_other_tools(name, value)):
            _append_if_new(values[spaced(name)], stated[name])
        tool, request = case.tool(call.name), _whole_request(case, call)
        if tool and request and (template := _make_template(request, call, tool)):
            _append_if_new(templates[call.name], template)
            _append_if_new(examples, example_of(tool, stated, request, seeded(case.id)))
    return SeedExamples(
        share=share,
        calls=calls,
        values=values,
        templates=templates,
        openings=_common_openings(chain(dialogues, unlabelled)),
        examples=examples,
    )


def _requested_calls(dialogues: Sequence[Dialogue]) -> Iterator[tuple[Case, Call]]:
    """Yield each call that the user asked for with its case, even if a policy rule barred it."""
    cases = (case for dialogue in dialogues for case in dialogue.cases())
    # Where a rule has barred a call, that is still the one that the user's words are about.
    return (
        (case, call)
        for case in cases
        for call in ([case.turn.barred] if case.turn.barred else case.reference.calls)
    )


def _append_if_new(kept: list[Any], item: Any) -> None:
    """Append an item unless the list has it already or is full."""
    if len(kept) < MAX_PER_KEY and item not in kept:
        kept.append(item)


def _is_text_or_number(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _suits_other_tools(name: str, value: Any) -> bool:
    """Whether a value would suit another tool's argument of that name. A film's `title` is no ticket's."""
    return isinstance(value, str) and spaced(name) not in GENERIC_NAMES and not is_id_field(name)


def _whole_request(case: Case, call: Call) -> str | None:
    """Return the user's message if it alone led to this one call and gives no consent, or else None."""
    said = [message for message in case.prompt if message.role != "system"]
    is_whole = [message.role for message in said] == ["user"] and len(case.reference.calls) <= 1
    if not is_whole or len(said[0].content) > MAX_REQUEST_LENGTH:
        return None
    needs_consent = any(tool.name == call.name and tool.needs_consent for tool in case.tools)
    may_consent = needs_consent and consent_to(call, case.tools, said).status != "absent"
    return None if may_consent else said[0].content


def _make_template(request: str, call: Call, tool: Tool) -> Template | None:
    """Cut a call's values out of a request. Return None unless each appears once and no literal is left."""
    spans = []
    schemas = tool.properties
    prices = [name for name, value in call.arguments.items() if price_of(name, value, schemas.get(name, {}))]
    for name, value in call.arguments.items():
        spellings = [as_price(value), f"{value / 100:g}"] if name in prices else [str(value)]
        found = list(
            re.finditer(rf"(?<![\w.])(?:{'|'.join(map(re.escape, spellings))})(?!\w|[.,]\d)", request)
        )
        if len(found) != 1 or value == "" or not _is_text_or_number(value):
            return None
        spans.append((*found[0].span(), name))
    pieces, position = [], 0
    for start, end, name in sorted(spans):
        if start < position:
            return None
        pieces += [request[position:start], name]
        position = end
    pieces.append(request[position:])
    if any(literals(piece.replace('"', "")) for piece in pieces[::2]):
        return None
    return Template(pieces=tuple(pieces), prices=tuple(prices))


def _common_openings(dialogues: Iterable[Dialogue]) -> list[str]:
    """Return the users' commonest task-free opening phrases, such as "Hi, could you please {}?"."""
    firsts = (
        next((message.content for message in dialogue.messages if message.role == "user"), "")
        for dialogue in dialogues
    )
    counts = Counter(
        f"{found[1]}{{}}{found[2]}"
        for found in map(_OPENING.match, firsts)
        if found and _OPENING_WORDS.issuperset(re.findall(r"[a-z']+", found[1].lower()))
    )
    return [opening for opening, _ in counts.most_common(MAX_PER_KEY)]
