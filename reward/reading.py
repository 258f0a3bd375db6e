"""Read a file for the reward model: pairs of replies, pairs of runs, and runs that have a reward."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reward.features.context import Context
from reward.grading.actions import turn_for_reference
from reward.grading.prose import reply_type
from reward.grading.rows import prompt_of, read_reply, read_tools
from reward.preferences import Preference
from reward.runs import Run, RunPair
from toolchat.errors import Unreadable
from toolchat.formats.dialects.messages import is_message
from toolchat.formats.dialects.table import translated, unknown_format
from toolchat.formats.dialogues.reading import DatasetContext, is_whole_dialogue, read_transcript
from toolchat.formats.fields import decode_if_json, mapping
from toolchat.formats.outcomes import ratings_in, reward_in
from toolchat.formats.replies import parse_reply, render_reply
from toolchat.formats.rows import Row
from toolchat.formats.stored_replies import read_turns
from toolchat.identity import content_id
from toolchat.records import Json, Message, Note, Reject, Tool, Transcript

_UNNAMED = "unnamed"
_ACTION_OF_REPLY_TYPE = {"calls": "call", "silent": "no_call"}
_LENIENTLY = DatasetContext(takes_stray_results=True)

Example = Preference | RunPair | Run


@dataclass(frozen=True)
class RewardData:
    pairs: Sequence[Preference] = field(default_factory=list)
    run_pairs: Sequence[RunPair] = field(default_factory=list)
    runs: Sequence[Run] = field(default_factory=list)
    """Each has a reward."""

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "RewardData":
        return cls(
            [example for example in examples if isinstance(example, Preference)],
            [example for example in examples if isinstance(example, RunPair)],
            [example for example in examples if isinstance(example, Run)],
        )


def read_examples(rows: Iterable[Row | Note]) -> Iterator[Example | Reject]:
    """Yield what each row holds, or a reject if it is unreadable or a tie."""
    contexts: dict[str, Context] = {}
    for row in rows:
        if isinstance(row, Note):
            yield Reject(id=row.place, reason="unreadable", detail=row.cause)
            continue
        try:
            example = _parse_example(mapping(row.value, "the row"), row.place, contexts)
        except Unreadable as error:
            yield Reject(id=row.place, reason="unreadable", detail=str(error))
            continue
        if isinstance(example, Run) or _text_of(example.chosen) != _text_of(example.rejected):
            yield example
        else:
            yield Reject(id=row.place, reason="identical_sides", detail="its sides are identical")


def messages_of(example: Example) -> Sequence[Message]:
    """Return what an example's user says, among other messages."""
    if isinstance(example, Preference):
        return example.context.prompt
    return example.messages if isinstance(example, Run) else example.chosen.messages


def read_context(row: Json) -> Context:
    return Context(read_tools(row.get("tools")), prompt_of(row))


def read_run(row: Json, place: str = "") -> Run:
    """Return a dialogue in any known format as a run."""
    return run_of(read_transcript(row, lambda _: None, _LENIENTLY), _label(row, "id") or place)


def run_of(transcript: Transcript, run_id: str) -> Run:
    messages = [_with_written_calls(message, transcript.tools) for message in transcript.messages]
    return Run(run_id, transcript.tools, messages)


def _with_written_calls(message: Message, tools: Sequence[Tool]) -> Message:
    """Return a message with any calls that a server has left in its text, whole or broken."""
    if not message.is_target or message.attempts_call:
        return message
    return written if (written := parse_reply(message.content, tools)).attempts_call else message


def _parse_example(row: Json, place: str, contexts: dict[str, Context]) -> Example:
    if is_whole_dialogue(row := translated(row)):
        return _parse_rewarded_run(row, place)
    if row.keys().isdisjoint(("prompt", "chosen", "rejected")):
        raise unknown_format(row)
    if missing := [side for side in ("chosen", "rejected") if row.get(side) is None]:
        raise Unreadable(f"the row has no `{missing[0]}`")
    sides = (row["chosen"], row["rejected"])
    if row.get("prompt") is not None and not any(map(_is_conversation, sides)):
        context = read_context(row)
        chosen, rejected = (read_reply({"reply": side}, tuple(context.tools)) for side in sides)
        return _preference(row, place, contexts, context, chosen, rejected)
    # In TRL's implicit form, both sides repeat the prompt.
    whole = read_transcript(row, lambda _: None, _LENIENTLY)
    prompt, better = whole.messages[: whole.prompt_length or 0], whole.messages[whole.prompt_length or 0 :]
    if any(message.parts for message in (*better, *whole.rejected) if message.role == "assistant"):
        raise Unreadable("a side holds an image, audio or a file")
    if [message.role for message in (*better, *whole.rejected)] == ["assistant"] * 2 and len(better) == 1:
        return _preference(row, place, contexts, Context(whole.tools, prompt), *better, *whole.rejected)
    pair_id = _label(row, "id") or place
    worse = whole.model_copy(update={"messages": (*prompt, *whole.rejected)})
    group = _label(row, "dialogue_id") or _task_of(row, whole.tools, whole.messages)
    pair = RunPair(pair_id, run_of(whole, pair_id), run_of(worse, pair_id), group, *_kind_and_source(row))
    if not pair.chosen.turns:
        raise Unreadable("`chosen` has no assistant turn")
    return pair


def _parse_rewarded_run(row: Json, place: str) -> Run:
    if not (ratings := ratings_in(row)):
        raise Unreadable("the row is a dialogue with no `reward`, and has no `chosen`")
    if (reward := reward_in({"reward": ratings["reward"]} if "reward" in ratings else ratings)) is None:
        raise Unreadable(f"its `{next(iter(ratings)):.40}` is not a number")
    wrong_turn = decode_if_json(row.get("wrong_turn"))
    run = read_run(row, place)
    if wrong_turn is not None and wrong_turn not in [turn.position for turn in run.turns]:
        raise Unreadable("its `wrong_turn` is not the position, from 0, of an assistant's message")
    return replace(
        run,
        reward=reward,
        task=_task_of(row, run.tools, run.messages),
        author=_label(row, "author") or _label(row, "model"),
        wrong_turn=None if wrong_turn is None else int(wrong_turn),
    )


def _preference(
    row: Json, place: str, contexts: dict[str, Context], context: Context, chosen: Message, rejected: Message
) -> Preference:
    if not chosen.is_target:
        raise Unreadable("`chosen` has `weight: 0`, which marks it as a reply not to learn")
    key = content_id(context.tools, context.prompt)
    action = (
        _ACTION_OF_REPLY_TYPE.get(reply_type(chosen))
        or turn_for_reference(chosen, context.prompt, (), None).action
    )
    stated = (decode_if_json(row.get(name)) for name in ("margin", "gap"))
    gaps = (gap for gap in stated if isinstance(gap, int | float) and 0 < gap < math.inf)
    kind, source = _kind_and_source(row)
    return Preference(
        id=_label(row, "id") or place,
        context=contexts.setdefault(key, context),
        chosen=chosen,
        rejected=rejected,
        group=_label(row, "dialogue_id") or key,
        kind=kind,
        action=_label(row, "action") or action,
        source=source,
        gap=next(gaps, 0),
        is_reviewed=row.get("decided_by") == "review",
    )


def _kind_and_source(row: Json) -> tuple[str, str]:
    return _label(row, "kind") or _label(row, "faults") or _UNNAMED, _label(row, "source") or _UNNAMED


def _label(row: Json, key: str) -> str:
    """Return a row's value for this key as text: the first of a list, or "" if it is unusable."""
    label = next(iter(row[key]), None) if isinstance(row.get(key), list) else row.get(key)
    return str(label) if isinstance(label, str | int) else ""


def _task_of(row: Json, tools: Sequence[Tool], messages: Sequence[Message]) -> str:
    """Return an id that the runs of one task share. Another world may use the same `task_id`."""
    request = next((message.content for message in messages if message.role == "user"), "")
    return content_id(sorted(tool.name for tool in tools), _label(row, "task_id") or request)


def _text_of(side: Message | Run) -> list[str]:
    return [render_reply(message).strip() for message in (side.messages if isinstance(side, Run) else [side])]


def _is_conversation(side: Any) -> bool:
    """Whether a pair's side is a list of several messages, as opposed to one reply."""
    if not (isinstance(side, list) and side[1:] and all(map(is_message, side))):
        return False
    return len(read_turns(side, calls_in_text=False)) > 1
