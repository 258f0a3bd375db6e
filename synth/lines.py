"""What a speaker means to say, before it has words. The program makes lines, and a writer words them."""

from typing import Any

from pydantic import Field

from toolchat.records import Record


class Slot(Record):
    """One detail of a line. It has a `text` or a `meaning` if the line gives it, and neither if it asks."""

    name: str
    """With a dot, it describes a thing that the request is not itself about, and that has to be found."""
    label: str
    """What it is, in plain words."""
    hint: str = ""
    """What its schema says of it."""
    noun: str = ""
    """What it is a part of."""
    owner: str = ""
    """The thing that it describes, if that is not what the request is about."""
    value: Any = None
    """As a call or a result holds it."""
    text: str = ""
    """The value as this speaker says it. A wording holds these very words, and others replace them."""
    form: str = ""
    """The sort of value, such as `day` or `number`. A wording serves only values of one form."""
    meaning: str = ""
    """What the writer is to say in words of its own: "yes" for a flag, or "the same city as before"."""
    options: tuple[str, ...] = ()
    """The values that its schema lists."""
    rivals: tuple[str, ...] = ()
    """What a careless wording might say instead: other meanings if it has one, or else other labels."""
    spellings: tuple[str, ...] = Field((), exclude=True)
    """Other ways to write `text`, into which a model may turn it."""
    is_adverb: bool = Field(False, exclude=True)
    """Whether `text` takes no preposition, as "tomorrow" does."""
    may_have_aliases: bool = Field(False, exclude=True)

    @property
    def is_given(self) -> bool:
        return bool(self.text or self.meaning)

    @property
    def is_mention(self) -> bool:
        """Whether it only points at a thing, as "this order" does. It would make no sentence of its own."""
        return bool(self.meaning) and not self.rivals

    @property
    def full_label(self) -> str:
        is_implied = not self.owner or self.label.startswith(self.owner) or self.owner.startswith(self.label)
        return self.label if is_implied else f"{self.owner}'s {self.label}"

    @property
    def quoted(self) -> str:
        return self.text if self.text.startswith('"') else f'"{self.text}"'

    def as_question(self) -> "Slot":
        """Return the slot without its value."""
        return self.model_copy(update={"value": None, "text": "", "form": "", "meaning": "", "spellings": ()})


class Line(Record):
    """A sentence or two with one purpose. A message is one line or several."""

    kind: str
    """Its name in `synth.wording.kinds`."""
    slots: tuple[Slot, ...] = ()
    tool: str = ""
    """The one that it is about."""
    purpose: str = ""
    """What that tool does, from its description."""
    noun: str = ""
    """What that tool returns."""
    is_technical: bool = False
    """Whether that tool takes an id, or an argument that it does not describe."""
    rivals: dict[str, str] = {}
    """The tools that it must not seem to be about, with their purposes."""

    def with_slots(self, *slots: Slot) -> "Line":
        return self.model_copy(update={"slots": slots})

    def as_kind(self, kind: str, *slots: Slot) -> "Line":
        """Return another line about the same tool."""
        return self.model_copy(update={"kind": kind, "slots": slots})


Lines = tuple[Line, ...]
