"""A person's correction of one message, checked against the schemas, the policy and the world."""

from collections.abc import Sequence
from typing import NamedTuple

from loops.evaluation.recorded_state import state_behind, undisguised
from reward.features.context import Context
from reward.grading.facts import facts_missing_from, facts_of, format_fact
from reward.grading.grounding.sources import ValueSources
from reward.grading.history import successful_calls
from reward.grading.policy import breaches_in
from reward.grading.prose import reply_type
from reward.judging.flaws import find_flaws
from synth.world.world import World
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.replies import parse_reply, render_reply
from toolchat.records import Dialogue, Message, Tool

MAX_CHARACTERS = 20_000


class Correction(NamedTuple):
    position: int
    message: Message
    changes_the_course: bool
    """Whether it makes other calls, or is another kind of reply. Then what followed no longer does."""

    def applied_to(self, messages: Sequence[Message], *, ends_there: bool = True) -> tuple[Message, ...]:
        rest = () if ends_there and self.changes_the_course else messages[self.position + 1 :]
        return (*messages[: self.position], self.message, *rest)


def read_correction(
    tools: Sequence[Tool], messages: Sequence[Message], position: int, typed: str
) -> Correction:
    """Return what a person has typed for a message, or raise `Unreadable` with why it cannot stand there."""
    if position not in range(len(messages)) or messages[position].role not in ("user", "assistant"):
        raise Unreadable("only the user's and the assistant's messages can be corrected")
    old, new = messages[position], read_message(tools, messages[position], typed)
    if old.role == "user":
        _check_users_words(tools, messages, correction := Correction(position, new, changes_the_course=False))
        return correction
    flaws = find_flaws(Context(tools, messages[:position]), new)
    # A person settles unclear consent, and whether a call is wanted twice.
    if certain := [flaw.detail for flaw in flaws if flaw.is_certain and flaw.fault != "duplicate_call"]:
        raise Unreadable("; ".join(certain))
    known = "\n".join(map(render_reply, messages[: position + 1]))
    if invented := facts_missing_from(facts_of(new.content), known):
        raise Unreadable(f"nothing before it gives {', '.join(map(format_fact, invented))}")
    return Correction(position, new, new.calls != old.calls or reply_type(new) != reply_type(old))


def read_message(tools: Sequence[Tool], old: Message, typed: str) -> Message:
    """Return the message that a person has typed in the place of another. It must be a change."""
    text = typed.replace("\r\n", "\n").strip()
    if not text or len(text) > MAX_CHARACTERS or old.parts:
        raise Unreadable(
            "it holds an image or a file" if old.parts else f"it must have 1 to {MAX_CHARACTERS:,} characters"
        )
    new = parse_reply(text, tools) if old.role == "assistant" else Message(role="user", content=text)
    if render_reply(new) == render_reply(old).strip():
        raise Unreadable("nothing has changed")
    return (
        old.model_copy(update={"content": new.content})
        if old.calls == new.calls and not (old.malformed or new.malformed)
        else new
    )


def check_in_world(world: World, dialogue: Dialogue, correction: Correction) -> None:
    """Raise `Unreadable` if the world refuses a corrected call, in the state that it is made in."""
    state, old = state_behind(dialogue, world), dialogue.messages[correction.position]
    for call, _ in successful_calls(dialogue.messages[: correction.position]):
        if world.models((own := undisguised(call, dialogue.tools, world)).name):
            world.call(state, own)
    for call in correction.message.calls:
        if world.models((own := undisguised(call, dialogue.tools, world)).name):
            result = world.call(state, own)
            if result.has_failed and call not in old.calls:
                raise Unreadable(f"the world answers {call.name} with {as_text(result.value):.200}")


def _check_users_words(tools: Sequence[Tool], messages: Sequence[Message], correction: Correction) -> None:
    """Raise `Unreadable` if later calls rest on something that the new words no longer say."""
    corrected = correction.applied_to(messages)
    if lost := _values_given(tools, messages) - _values_given(tools, corrected):
        raise Unreadable(f"a later call has {min(lost)}, which nobody would then have said")
    before = {breach.detail for breach in breaches_in(tools, messages)}
    if broken := [
        each.detail for each in breaches_in(tools, corrected) if each.is_certain and each.detail not in before
    ]:
        raise Unreadable(f"a later call would break the policy: {broken[0]}")


def _values_given(tools: Sequence[Tool], messages: Sequence[Message]) -> set[str]:
    """Return each value of a call that the user, the system prompt or a result has given before it."""
    by_name, given = {tool.name: tool for tool in tools}, set()
    for at, message in enumerate(messages):
        heard = [earlier for earlier in messages[:at] if earlier.role != "assistant"] if message.calls else []
        for call in message.calls:
            sources = ValueSources(heard).sources(call, by_name.get(call.name))
            given |= {
                f"{name}={value!r}" for name, value, source in sources if source not in (None, "schema")
            }
    return given
