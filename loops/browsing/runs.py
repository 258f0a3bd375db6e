"""A run in the browser. An edit of its rows carries the dialogue and the pairs that are then trained on."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from loops.browsing.correcting import Correction, check_in_world, read_correction, read_message
from loops.browsing.rows import BrowsedRow
from loops.browsing.run_rows import rows_of_run
from loops.browsing.source import RowSource
from loops.evolution.repairs import replace_label
from loops.exports import export_edits
from loops.review.edits import RowEdit
from loops.review.verdicts import REVIEW, mark_reviewed, reviewed_pair
from loops.run.config import Config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.stored_secrets import redactor_for
from loops.stages.feedback import review_store
from loops.stages.world import world_of
from reward.grading import rules
from reward.grading.checks import fits_schemas
from reward.grading.policy import breaches_in
from synth.drafts import with_messages
from synth.world.paths import is_world
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.segments import as_context
from toolchat.identity import content_id
from toolchat.records import Dialogue, Grade, Json, Message, Pair, Provenance, Reply, Tool, Turn

_NEVER_TRAINED_ON = ("failed_uncontaminated", "failed_unique", "held_out_tool")


class RunSource(RowSource):
    def __init__(self, config: Config, folder: RunFolder) -> None:
        self._last = Round(config, folder, folder.last_round_begun())
        super().__init__(folder.root, review_store(self._last).edits)

    def files(self) -> Iterable[Path]:
        folder = self._last.folder
        return [*folder.marker_files(), folder.review_queue, folder.world / "excluded.jsonl"]

    def rows(self) -> Iterator[BrowsedRow]:
        return map(redactor_for(self._last.config, self._last.folder), rows_of_run(self._last))

    def records(self) -> dict[str, list[Json]]:
        return self._records

    @cached_property
    def _records(self) -> dict[str, list[Json]]:
        tables = world_of(self._last).tables if self.has_world else {}
        return {name: list(table.rows.values()) for name, table in tables.items() if table.rows}

    @property
    def has_world(self) -> bool:
        return is_world(self._last.folder.world)

    @property
    def report(self) -> Path | None:
        return path if (path := self._last.folder.report).exists() else None

    def export(self) -> Path:
        export_edits(self._last.config, self._last.folder)
        return self._last.folder.data

    def restored(self, row: BrowsedRow) -> RowEdit:
        if row.kind == "pairs":
            return RowEdit(
                row_id=row.id, kind=row.kind, pairs=(_pair_of(row).model_copy(update={"reviewers": 1}),)
            )
        if row.kind == "tasks":
            raise Unreadable("the world's excluded.jsonl bars it, so take it out there")
        dialogue = _dialogue_of(row)
        if not all(fits_schemas(message, row.tools) for message in row.messages if message.is_target):
            raise Unreadable("one of its calls breaks its schema, so correct that")
        if broken := [breach.detail for breach in breaches_in(row.tools, row.messages) if breach.is_certain]:
            raise Unreadable(f"it breaks the policy, so correct that: {broken[0]}")
        return RowEdit(row_id=row.id, kind=row.kind, dialogue=mark_reviewed(dialogue))

    def corrected(self, row: BrowsedRow, edit: RowEdit, position: int, typed: str) -> RowEdit:
        if row.kind == "pairs":
            return _with_rejected_side(row, read_message(row.tools, row.sides[1].messages[0], typed))
        old = edit.dialogue or _dialogue_of(row)
        correction = read_correction(_offered_at(old, position), old.messages, position, typed)
        check_in_world(world_of(self._last), old, correction)
        if row.kind == "episodes" and not edit.dialogue and correction.message.role == "user":
            raise Unreadable("an episode is not trained on until one of its assistant's turns is corrected")
        is_new_label = correction.changes_the_course or (row.kind == "episodes" and not edit.dialogue)
        dialogue = (
            self._relabelled(old, correction)
            if is_new_label
            else with_messages(old, correction.applied_to(old.messages))
        )
        if row.kind == "rejects":
            self.restored(row.model_copy(update={"messages": dialogue.messages}))
        turn = position if is_new_label else edit.turn
        return RowEdit(
            row_id=row.id,
            kind=row.kind,
            messages=dialogue.messages,
            turn=turn,
            dialogue=mark_reviewed(dialogue),
            pairs=tuple(_against_the_old_label(dialogue, turn, old, edit, is_new_label)),
        )

    def _relabelled(self, dialogue: Dialogue, correction: Correction) -> Dialogue:
        """Return a dialogue up to a corrected turn, even if that turn was only context."""
        prompt, old = dialogue.messages[: correction.position], dialogue.messages[correction.position]
        earlier = sum(message.is_target for message in prompt)
        turn = dialogue.turns[earlier] if old.is_target else Turn(action="answer", wanted=())
        label = old.model_copy(update={"weight": None})
        cut = dialogue.model_copy(
            update={"messages": (*prompt, label), "turns": (*dialogue.turns[:earlier], turn)}
        )
        new = correction.message.model_copy(update={"weight": None})
        return replace_label(cut, cut.cases()[-1], new, self._last.number, "reviewer", REVIEW, "")


def _dialogue_of(row: BrowsedRow) -> Dialogue:
    """Return a row as the dialogue that it was made from. An episode's own turns are only context."""
    if not row.messages:
        raise Unreadable("it has no conversation")
    if reason := next(
        (reason for reason in row.facets.get("fault", ()) if reason in _NEVER_TRAINED_ON), None
    ):
        raise Unreadable(f"it repeats another row or a held-out one ({reason}), and must not be trained on")
    if row.kind != "episodes":
        return Dialogue.model_validate(row.record | {"tools": row.tools, "messages": row.messages})
    made = Provenance(
        round=row.record["round"],
        origin="seeds",
        writer=row.record["author"],
        label_source="teacher",
        plan=row.parent,
    )
    messages = tuple(as_context(row.messages))
    return Dialogue(id=row.id, split="train", tools=row.tools, messages=messages, turns=(), provenance=made)


def _offered_at(dialogue: Dialogue, position: int) -> tuple[Tool, ...]:
    return next((case.tools for case in dialogue.cases() if len(case.prompt) == position), dialogue.tools)


def _pair_of(row: BrowsedRow) -> Pair:
    return Pair.model_validate(
        row.record | {"case": row.record["case"] | {"tools": row.tools, "prompt": row.messages}}
    )


def _with_rejected_side(row: BrowsedRow, message: Message) -> RowEdit:
    case = _pair_of(row).case
    if isinstance(grade := rules.grade(case, message, rules.BY_RULE_ALONE), Grade) and grade.correct:
        raise Unreadable("that is as right as the chosen reply, so drop the pair")
    reply = Reply(
        id=content_id(case.id, message), case_id=case.id, message=message, source="label", author="reviewer"
    )
    return RowEdit(
        row_id=row.id, kind=row.kind, messages=(message,), pairs=(reviewed_pair(case, reply, (), 1),)
    )


def _against_the_old_label(
    dialogue: Dialogue, turn: int | None, old: Dialogue, earlier: RowEdit, is_new_label: bool
) -> Iterator[Pair]:
    """Yield the pair of a corrected turn and the reply that it has replaced, unless the rules pass both."""
    if turn is None or not (is_new_label or earlier.pairs):
        return
    case = next(case for case in dialogue.cases() if len(case.prompt) == turn)
    message = (
        old.messages[turn].model_copy(update={"weight": None})
        if is_new_label
        else earlier.pairs[0].rejected.message
    )
    if not (isinstance(grade := rules.grade(case, message, rules.BY_RULE_ALONE), Grade) and grade.correct):
        author = old.provenance.writer
        reply = Reply(
            id=content_id(case.id, message), case_id=case.id, message=message, source="label", author=author
        )
        yield reviewed_pair(case, reply, (), 1)
