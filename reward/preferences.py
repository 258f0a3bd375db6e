"""A pair as the reward model takes it, whether from a run or from anyone's file."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from reward.features.context import Context
from reward.grading.actions import turn_for_reference
from reward.grading.prose import reply_type
from reward.grading.rows import prompt_of, read_reply, read_tools
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.fields import decode_if_json, mapping
from toolchat.formats.replies import render_reply
from toolchat.formats.rows import Row
from toolchat.identity import content_id
from toolchat.records import Json, Message, Note, Pair, Reject

_UNNAMED = "unnamed"
_ACTION_OF_REPLY_TYPE = {"calls": "call", "silent": "no_call"}


@dataclass(frozen=True)
class Preference:
    id: str
    context: Context
    """One object for all the pairs that share it, so that it is read once."""
    chosen: Message
    rejected: Message
    group: str
    """Pairs of one group are not independent, so they are resampled and held out together."""
    kind: str
    """What is wrong with the rejected reply."""
    action: str
    source: str
    gap: float = 0.0
    is_reviewed: bool = False


def preferences_of(pairs: Iterable[Pair]) -> list[Preference]:
    """Convert a run's pairs into the reward model's input. Pairs of one case share a context."""
    contexts: dict[str, Context] = {}
    return [
        Preference(
            id=pair.id,
            context=contexts.setdefault(pair.case.id, Context(pair.case.tools, pair.case.prompt)),
            chosen=pair.chosen,
            rejected=pair.rejected.message,
            group=pair.case.dialogue_id,
            kind=pair.faults[0],
            action=pair.case.action,
            source=pair.rejected.source,
            gap=pair.gap,
            is_reviewed=pair.reviewers > 0,
        )
        for pair in pairs
    ]


def read_preferences(rows: Iterable[Row | Note]) -> Iterator[Preference | Reject]:
    """Yield a preference for each row of a pairs file, or a reject if it is unreadable or a tie."""
    contexts: dict[str, Context] = {}
    for row in rows:
        if isinstance(row, Note):
            yield Reject(id=row.place, reason="unreadable", detail=row.cause)
            continue
        try:
            pair = _parse_preference(mapping(row.value, "the row"), row.place, contexts)
        except Unreadable as error:
            yield Reject(id=row.place, reason="unreadable", detail=str(error))
            continue
        if render_reply(pair.chosen).strip() == render_reply(pair.rejected).strip():
            yield Reject(id=row.place, reason="identical_sides", detail="its sides are identical")
        else:
            yield pair


def read_context(row: Json) -> Context:
    return Context(read_tools(row.get("tools")), prompt_of(row))


def _parse_preference(row: Json, place: str, contexts: dict[str, Context]) -> Preference:
    if missing := [side for side in ("chosen", "rejected") if row.get(side) is None]:
        raise Unreadable(f"the row has no `{missing[0]}`")
    context, chosen, rejected = _parse_sides(row)
    if not chosen.is_target:
        raise Unreadable("`chosen` has `weight: 0`, which marks it as a reply not to learn")
    key = content_id(context.tools, context.prompt)
    action = (
        _ACTION_OF_REPLY_TYPE.get(reply_type(chosen))
        or turn_for_reference(chosen, context.prompt, (), None).action
    )
    stated = (decode_if_json(row.get(name)) for name in ("margin", "gap"))
    gaps = (gap for gap in stated if isinstance(gap, int | float) and 0 < gap < math.inf)
    return Preference(
        id=_optional_label(row, "id") or place,
        context=contexts.setdefault(key, context),
        chosen=chosen,
        rejected=rejected,
        group=_optional_label(row, "dialogue_id") or key,
        kind=_optional_label(row, "kind") or _optional_label(row, "faults") or _UNNAMED,
        action=_optional_label(row, "action") or action,
        source=_optional_label(row, "source") or _UNNAMED,
        gap=next(gaps, 0),
        is_reviewed=row.get("decided_by") == "review",
    )


def _optional_label(row: Json, key: str) -> str:
    """Return a row's value for this key as text: the first of a list, or "" if it is unusable."""
    label = next(iter(row[key]), None) if isinstance(row.get(key), list) else row.get(key)
    return str(label) if isinstance(label, str | int) else ""


def _parse_sides(row: Json) -> tuple[Context, Message, Message]:
    """Return a row's context, chosen reply and rejected reply, from either of TRL's layouts."""
    sides = (row["chosen"], row["rejected"])
    if row.get("prompt") is not None and not any(map(_is_conversation, sides)):
        context = read_context(row)
        chosen, rejected = (read_reply({"reply": side}, tuple(context.tools)) for side in sides)
        return context, chosen, rejected
    # In TRL's implicit form, both sides repeat the prompt.
    whole = read_transcript(row, lambda _: None)
    length = whole.prompt_length or 0
    if len(whole.messages) != length + 1 or len(whole.rejected) != 1:
        raise Unreadable("each side should be one assistant message")
    if whole.messages[-1].parts or whole.rejected[0].parts:
        raise Unreadable("a side holds an image, audio or a file")
    return Context(whole.tools, whole.messages[:length]), whole.messages[-1], whole.rejected[0]


def _is_conversation(side: Any) -> bool:
    """Whether a pair's side is a list of several messages, as opposed to one reply."""
    return (
        isinstance(side, list)
        and sum(isinstance(message, dict) and "role" in message for message in side) > 1
    )
