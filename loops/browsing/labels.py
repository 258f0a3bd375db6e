"""A folder of labels in the browser. A corrected turn of a log becomes that turn's label."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from loops.browsing.correcting import read_correction
from loops.browsing.rows import BrowsedRow, called_tools, score_band, with_unique_ids
from loops.browsing.run_rows import pair_row, reject_row
from loops.browsing.source import RowSource
from loops.logs.folder import LabelFolder
from loops.logs.labelling import export_labels
from loops.logs.records import Log
from loops.logs.training_data import mistakes_in
from loops.logs.verdicts import findings_of, verdict_on
from loops.review.edits import RowEdit
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.replies import render_reply
from toolchat.records import Reject


class LabelSource(RowSource):
    def __init__(self, folder: LabelFolder) -> None:
        super().__init__(folder.root, folder.edits)
        self._folder = folder

    def files(self) -> Iterable[Path]:
        return [self._folder.logs, self._folder.rejects]

    def rows(self) -> Iterator[BrowsedRow]:
        yield from map(_log_row, self._folder.read_unedited())
        for log in self._folder.read_unedited():
            yield from (
                pair_row(each.pair).model_copy(update={"parent": log.dialogue.id})
                for each in mistakes_in(log)
            )
        with self._folder.rejects.open("rb") as lines:
            yield from with_unique_ids(reject_row(Reject.model_validate_json(line), "", {}) for line in lines)

    def corrected(self, row: BrowsedRow, edit: RowEdit, position: int, typed: str) -> RowEdit:
        if row.kind != "dialogues":
            raise Unreadable("correct that turn in its log")
        # Each turn answered what was logged before it, whatever has since been found wrong there.
        messages = edit.messages or row.messages
        heard = [
            old if old.role == "assistant" and at != position else new
            for at, (old, new) in enumerate(zip(row.messages, messages, strict=True))
        ]
        correction = read_correction(row.tools, heard, position, typed)
        if correction.message.role == "assistant" and not row.messages[position].is_target:
            raise Unreadable("that turn is only context, and has no label")
        return RowEdit(
            row_id=row.id, kind=row.kind, messages=correction.applied_to(messages, ends_there=False)
        )

    def export(self) -> Path:
        with self._folder.as_run.locked():
            export_labels(self._folder)
        return self._folder.root


def _log_row(log: Log) -> BrowsedRow:
    dialogue, findings = log.dialogue, list(findings_of(log))
    remarks = {
        at: f"{'Wrong' if each.is_certain else 'Doubted'}, {each.fault}: {each.detail}"
        for at, each in findings
    }
    positions = (at for at, message in enumerate(dialogue.messages) if message.is_target)
    for at, label in zip(positions, log.labels, strict=True):
        if label.reply and label.is_mistake:
            remarks[at] += f"\nThe right reply: {render_reply(label.reply)}"
    facts = {"verdict": verdict_on(log), "place": log.place} | log.ratings | log.metadata
    return BrowsedRow(
        id=dialogue.id,
        kind="dialogues",
        alias=log.own_id or "",
        facets={
            "tool": called_tools(dialogue.messages),
            "action": list(dict.fromkeys(turn.action for turn in dialogue.turns)),
            "fault": [each.fault for _, each in findings],
            "verdict": [verdict_on(log)],
            "score": score_band(log.score.probability if log.score else None),
        },
        tools=dialogue.tools,
        messages=dialogue.messages,
        remarks=remarks,
        facts={name: as_text(value) for name, value in facts.items()},
    )
