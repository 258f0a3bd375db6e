"""Read a user's own dialogues as a held-out set or as training data. Each reply in them is a reference."""

from collections.abc import Iterator, Sequence
from typing import Any

from loops.run.config import Config
from retrieval.catalogue.policy import with_rules
from synth.drafts import Draft
from synth.seeds.adoption import TranscriptImporter
from synth.seeds.offered_tools import OfferedToolPicker
from synth.verification.tiers import apply_rules
from toolchat.formats.dialogues.sources import read_dialogues, read_training_dialogues
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import ACTIONS, Dialogue, Note, Reject, Split, Tool


def read_eval_file(
    source: str,
    split: Split,
    catalogue: Sequence[Tool],
    config: Config,
    privacy: ImportScrubber | None = None,
) -> Iterator[Dialogue | Reject]:
    """Yield each dialogue of a file, or a reject if it is unreadable, repeated or fails the rule checks."""
    importer = TranscriptImporter(catalogue, [tool.name for tool in catalogue], config.agent_prompt)
    verbatim = TranscriptImporter([], [], config.agent_prompt)
    rules = [rule for tool in catalogue for rule in tool.rules]
    tool_picker, seen = OfferedToolPicker(catalogue, config.plan, config.embedder), set[str]()
    for entry in (read_training_dialogues if split == "train" else read_dialogues)(source):
        if isinstance(entry, Note):
            yield Reject(id=entry.place, reason="unreadable", detail=entry.cause)
            continue
        transcript = entry.transcript
        if catalogue and not transcript.tools:
            transcript = transcript.model_copy(
                update={"tools": tuple(tool_picker.for_conversation(transcript.messages))}
            )
        if privacy:
            transcript = privacy.scrub(transcript, source, catalogue)
        turn_count = sum(message.is_target for message in transcript.messages)
        stated = _per_turn_values(entry.row, "actions", turn_count)
        result = (verbatim if _has_perturbed_tools(entry.row) else importer).to_dialogue(
            transcript, entry.place, [action if action in ACTIONS else None for action in stated]
        )
        if isinstance(result, Dialogue):
            result = result.model_copy(update={"tools": with_rules(result.tools, rules)})
            result = apply_rules(
                Draft(dialogue=_with_offered_tools(result, entry.row).model_copy(update={"split": split}))
            )
        if isinstance(result, Reject):
            yield Reject(id=entry.place, reason=result.reason, detail=result.detail)
        elif result.id in seen:
            yield Reject(id=entry.place, reason="duplicate", detail="an earlier row is the same")
        else:
            seen.add(result.id)
            yield result


def _has_perturbed_tools(row: Any) -> bool:
    """Whether a run changed this row's tools on purpose, so that the catalogue's must not replace them."""
    match row:
        case {"provenance": {"perturbations": list(applied)}}:
            return any(isinstance(change, dict) and change.get("site") == "interface" for change in applied)
    return False


def _with_offered_tools(dialogue: Dialogue, row: Any) -> Dialogue:
    """Return the dialogue with each turn's tools as the row lists them. A run's exports have such lists."""
    names = {tool.name for tool in dialogue.tools}
    turns = (
        turn.model_copy(update={"offered": tuple(offered)})
        if isinstance(offered, list) and {call.name for call in turn.wanted} <= set(map(str, offered)) < names
        else turn
        for turn, offered in zip(
            dialogue.turns, _per_turn_values(row, "offered", len(dialogue.turns)), strict=True
        )
    )
    return dialogue.model_copy(update={"turns": tuple(turns)})


def _per_turn_values(row: Any, key: str, count: int) -> list[Any]:
    """Return the row's list under `key` if it has one value for each turn, and otherwise all None."""
    listed = row.get(key) if isinstance(row, dict) else None
    return listed if isinstance(listed, list) and len(listed) == count else [None] * count
