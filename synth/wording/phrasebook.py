"""The wordings that a model has written for a world, and how they are combined into messages."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from pydantic import ValidationError

from synth.lines import Line, Slot
from synth.wording.kinds import ALIAS, GOAL, KINDS
from synth.wording.plain import plain_goal
from synth.wording.slots import phrase_slot
from synth.wording.spoken import ENGLISH
from synth.wording.templates import fill, placeholders_in
from synth.world.folder import read_rows
from synth.world.paths import PHRASEBOOK_FILE
from toolchat.errors import InputError
from toolchat.identity import content_id
from toolchat.records import Record

_MAX_WORDS_OF_A_GOAL = 6
_MAX_SLOTS_KEPT, _MAX_SLOTS_TRIED = 4, 6
_ALIAS_SHARE = 0.2
_OWN_TONE_WEIGHT = 2
_REPORTS = ("offer", "offer_next", "listing", "tell")
"""A real result may have fields that the writer has never seen. Each is then told as a bare fact."""


class Key(NamedTuple):
    """What is equal for all the lines that one wording can serve."""

    language: str
    kind: str
    about: str
    """A digest of how the catalogue describes its tool or slots, so that a new description is worded anew."""
    slots: tuple[str, ...]


class Wording(Record):
    """One row of `phrasebook.jsonl`."""

    kind: str
    about: str = ""
    slots: tuple[str, ...] = ()
    text: str
    language: str = ENGLISH
    tone: str = ""
    model: str
    edition: int = 0
    """Each addition to the phrasebook has the next number. A dialogue keeps to the edition it began with."""
    rejected: str = ""
    """Why it is not used. It is kept, so that the model is not asked for the same line for ever."""

    @property
    def key(self) -> Key:
        return Key(self.language, self.kind, self.about, self.slots)


def key_of(line: Line, language: str) -> Key:
    scope = {GOAL: "tool", ALIAS: "any"}.get(line.kind) or KINDS[line.kind].scope
    if scope == "tool":
        names_its_noun = line.kind in KINDS and "{noun}" in KINDS[line.kind].draft
        subject = _versioned(line.tool, line.purpose + line.noun * names_its_noun)
    else:
        described = [slot.hint or f"{slot.noun} {slot.full_label}" for slot in line.slots if scope == "field"]
        subject = _versioned("", "\n".join(described)) if described else ""
    return Key(language, line.kind, subject, tuple(map(_signature, as_worded(line).slots)))


def as_worded(line: Line) -> Line:
    """Return a line as its wordings see it. Those for a field serve it whichever call of a task it is for."""
    if line.kind not in KINDS or KINDS[line.kind].scope != "field":
        return line
    return line.with_slots(
        *(slot.model_copy(update={"name": slot.name.rpartition(".")[2]}) for slot in line.slots)
    )


def goal_line(line: Line) -> Line | None:
    """Return the line for the goal that the writer needs before it can word this one, if it needs one.

    A technical tool's short purpose serves as it is. Put in other words, "track an order" loses its sense.
    A headline in capitals does not, as the writer takes it for a name."""
    is_short = line.is_technical and len(line.purpose.split()) <= _MAX_WORDS_OF_A_GOAL
    is_a_goal = is_short and line.purpose[1:].islower() and plain_goal("", line.purpose)
    return line.as_kind(GOAL) if KINDS[line.kind].scope == "tool" and not is_a_goal else None


def alias_line(slot: Slot) -> Line:
    """Return the line that gives a slot's value another name. All cities are known by the same ones."""
    changes = {"meaning": str(slot.value)} | ({} if slot.options else {"name": "city", "label": "city"})
    return Line(kind=ALIAS, slots=(slot.as_question().model_copy(update=changes),))


def split_line(line: Line, language: str, is_stored: Callable[[Key], bool]) -> list[Line]:
    """Return a line as its longest form that `is_stored`, and one more for each slot that this lacks."""
    kind = KINDS.get(line.kind)
    if not (kind and kind.rest):
        return [line]
    least = [slot for at, slot in enumerate(line.slots) if at < kind.least_slots or slot.is_mention]
    others = [slot for slot in line.slots if slot not in least]
    sizes = (len(others), *range(min(len(others) - 1, _MAX_SLOTS_KEPT), 0, -1))
    forms = (
        line.with_slots(*(slot for slot in line.slots if slot in (*least, *kept)))
        for size in sizes
        for kept in combinations(others[: max(size, _MAX_SLOTS_TRIED)], size)
    )
    main = next((form for form in forms if is_stored(key_of(form, language))), line.with_slots(*least))
    return [main, *(line.as_kind(kind.rest, slot) for slot in line.slots if slot not in main.slots)]


class Phrasebook:
    def __init__(self, wordings: Iterable[Wording] = ()) -> None:
        self.wordings: list[Wording] = []
        self.tries = Counter[Key]()
        """How many wordings of each key have been written, with the rejected ones."""
        self._usable: dict[Key, list[Wording]] = defaultdict(list)
        self.add(wordings)

    @classmethod
    def read(cls, world: Path) -> Self:
        """Return the phrasebook in a world's folder. It is empty if there is none."""
        path = world / PHRASEBOOK_FILE
        return cls(_checked(row, f"{path}, row {number}") for number, row in enumerate(read_rows(path), 1))

    def write(self, world: Path) -> None:
        """Replace a world's phrasebook with this one, with the wordings of each line together."""
        rows = sorted(self.wordings, key=lambda row: (bool(row.rejected), row.about, row.key))
        unfinished = world / f".{PHRASEBOOK_FILE}.tmp"
        unfinished.write_text(
            "".join(f"{row.model_dump_json(exclude_defaults=True)}\n" for row in rows), encoding="utf-8"
        )
        unfinished.replace(world / PHRASEBOOK_FILE)

    def add(self, wordings: Iterable[Wording]) -> None:
        for wording in wordings:
            key = wording.key
            self.wordings.append(wording)
            self.tries[key] += 1
            if wording.rejected:
                continue
            self._usable[key] = sorted([*self._usable[key], wording], key=lambda row: row.edition)

    @property
    def edition(self) -> int:
        return max((wording.edition for wording in self.wordings), default=0)

    def as_of(self, edition: int) -> "Phrasebook":
        return Phrasebook(wording for wording in self.wordings if wording.edition <= edition)

    def wordings_of(self, key: Key) -> list[Wording]:
        return self._usable.get(key, [])


@dataclass
class Voice:
    """Words the messages of one dialogue from a phrasebook."""

    book: Phrasebook
    rng: Random
    language: str = ENGLISH
    tone: str = ""
    is_fixed: Callable[[Line], bool] = lambda _: False
    """Whether a line always gets its first wording."""
    used: list[Wording] = field(default_factory=list)

    def say(self, lines: Iterable[Line]) -> str | None:
        """Return the text of a message, or None if one of its lines has no wording."""
        parts = [
            self._say_one(as_worded(part))
            for line in lines
            for part in split_line(line, self.language, lambda key: bool(self.book.wordings_of(key)))
        ]
        if not all(parts):
            return None
        *first, last = filter(None, parts)
        return " ".join([*(f"{text}." if text[-1].isalnum() else text for text in first), last])

    def _say_one(self, line: Line) -> str | None:
        if not (wording := self._choose(line)):
            return self.say(map(_as_fact, line.slots)) if line.kind in _REPORTS else None
        slots = [self._aliased(slot) if KINDS[line.kind].speaker == "user" else slot for slot in line.slots]
        return fill(wording.text, slots)

    def _aliased(self, slot: Slot) -> Slot:
        alias = slot.may_have_aliases and self.rng.random() < _ALIAS_SHARE and self._choose(alias_line(slot))
        return slot.model_copy(update={"text": alias.text}) if alias else slot

    def _choose(self, line: Line) -> Wording | None:
        """Return a wording that this dialogue has not used, if there is one. Its own tone is likelier."""
        if not (wordings := self.book.wordings_of(key_of(line, self.language))):
            return None
        fresh = [wording for wording in wordings if wording not in self.used] or wordings
        weights = [_OWN_TONE_WEIGHT if wording.tone == self.tone else 1 for wording in fresh]
        [drawn] = self.rng.choices(fresh, weights)
        self.used.append(wordings[0] if line.kind != ALIAS and self.is_fixed(line) else drawn)
        return self.used[-1]


def common_wordings(model: str, edition: int) -> list[Wording]:
    """Return what a model has already written for the lines that suit any catalogue, such as a goodbye."""
    rows = (files(__package__) / "common.jsonl").read_bytes().splitlines()
    wordings = map(Wording.model_validate_json, rows)
    return [wording.model_copy(update={"edition": edition}) for wording in wordings if wording.model == model]


def _as_fact(slot: Slot) -> Line:
    return Line(
        kind="fact",
        slots=(phrase_slot("_label", slot.label), phrase_slot("_value", slot.text or slot.meaning)),
    )


ANY_FACT = _as_fact(Slot(name="shelf_mark", label="zeta mark", text="K-204"))


def _signature(slot: Slot) -> str:
    if slot.meaning:
        return f"{slot.name} = {slot.meaning}"
    return f"{slot.name}: {slot.form}" if slot.text else f"{slot.name}?"


@lru_cache(maxsize=2**12)
def _versioned(tool: str, purpose: str) -> str:
    return f"{tool}@{content_id(purpose)[:6]}"


def _checked(row: dict[str, object], place: str) -> Wording:
    """Return a row as a wording, or raise an `InputError` if an edit has broken it."""
    try:
        wording = Wording.model_validate(row)
    except ValidationError as error:
        [first, *_] = error.errors()
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
        raise InputError(place, cause, "Copy a row beside it, and change only `text`.") from error
    if wording.kind not in (*KINDS, GOAL, ALIAS):
        raise InputError(place, f"there is no kind {wording.kind!r:.40}", "Correct or delete the row.")
    literal = (signature for signature in wording.slots if " = " not in signature and ": " in signature)
    wanted = {signature.rpartition(": ")[0] for signature in literal}
    found = set(placeholders_in(wording.text))
    if not wording.rejected and (found != wanted or not wording.text.strip()):
        names = ", ".join(f"{{{name}}}" for name in sorted(wanted)) or "words, and no placeholder"
        raise InputError(place, f"its text should have {names}", "Correct or delete the row.")
    return wording
