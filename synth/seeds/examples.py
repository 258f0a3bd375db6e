"""Values and requests taken from seed dialogues, for planned dialogues to reuse."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from random import Random
from typing import Any

from pydantic import model_validator

from retrieval.graph.ports import GENERIC_NAMES
from reward.grading.consent.decision import consent_to
from reward.grading.grounding.sources import non_assistant_text, unstated_arguments
from reward.grading.grounding.text import literals
from reward.grading.grounding.units import CENT, argument_unit
from synth.wording.spoken import as_price
from toolchat.records import Call, Case, Dialogue, Json, Record, Tool
from toolchat.schemas import is_id_field, is_valid
from toolchat.text.words import spaced

MAX_PER_KEY = 50
EXAMPLES_SHOWN = 2
MAX_REQUEST_LENGTH = 300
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


class SeedExamples(Record):
    share: float = 0.0
    calls: dict[str, list[Json]] = {}
    """By tool, the arguments that users stated."""
    values: dict[str, list[str]] = {}
    """By argument, for tools that no seed calls."""
    templates: dict[str, list[Template]] = {}
    requests: list[str] = []
    """How real users have opened their conversations."""
    solved: dict[str, list[str]] = {}
    """By tool, requests from the few-shot index of verified dialogues."""

    @model_validator(mode="before")
    @classmethod
    def _migrate_requests(cls, stored: Any) -> Any:
        """Read `requests` from the `examples` that 0.1.0 stored, and leave out its opening phrases."""
        if not isinstance(stored, dict) or "examples" not in stored:
            return stored
        kept = {key: value for key, value in stored.items() if key not in ("examples", "openings")}
        return kept | {"requests": [example["request"] for example in stored["examples"]]}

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

    def sample_requests(self, tool: str, rng: Random) -> list[str]:
        """Return a few real requests to show a writer, and a verified one for this tool if there is any."""
        real = rng.sample(self.requests, min(EXAMPLES_SHOWN, len(self.requests))) if self.share else []
        return [*real, *([rng.choice(self.solved[tool])] if tool in self.solved else [])]


def collect_seed_examples(
    dialogues: Sequence[Dialogue], share: float, unlabelled: Iterable[Dialogue] = ()
) -> SeedExamples:
    """Collect values, templates and requests from seeds. `unlabelled` dialogues give only requests."""
    calls: dict[str, list[Json]] = defaultdict(list)
    values: dict[str, list[str]] = defaultdict(list)
    templates: dict[str, list[Template]] = defaultdict(list)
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
    requests: list[str] = []
    for dialogue in chain(dialogues, unlabelled):
        first = next((message.content for message in dialogue.messages if message.role == "user"), "")
        if 0 < len(first) <= MAX_REQUEST_LENGTH:
            _append_if_new(requests, first)
    return SeedExamples(share=share, calls=calls, values=values, templates=templates, requests=requests)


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
    whole_numbers = (name for name, value in call.arguments.items() if type(value) is int)
    prices = [name for name in whole_numbers if argument_unit(name, schemas.get(name, {})) == CENT]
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
