"""Apply label decisions and reviewers' verdicts to dialogues and pairs. Verdicts take priority."""

from collections.abc import Iterable, Iterator, Sequence

from loops.evolution.label_decisions import REMOVING, LabelDecision
from loops.review.edits import RowEdit, latest_edits
from loops.review.verdicts import Review
from toolchat.records import Dialogue, Pair


class Corrections:
    def __init__(
        self,
        decisions: Iterable[LabelDecision],
        reviews: Sequence[Review] = (),
        past: Iterable[Review] = (),
        edits: Sequence[RowEdit] = (),
    ) -> None:
        """`past` holds the verdicts that earlier rounds were built on. Reviewers can change their minds."""
        self.replacements: dict[str, Dialogue | None] = {}
        self.reworded: dict[str, Dialogue] = {}
        """By its first id, each dialogue whose words were corrected, and none of its labels."""
        self.doubts: dict[str, LabelDecision] = {}
        """By dialogue, why it is set aside, until people have decided."""
        self.reviewed_dialogues = {
            review.dialogue.id: review.dialogue for review in reviews if review.dialogue
        }
        self.reviewed_pairs = {pair.id: pair for review in reviews for pair in review.pairs()}
        self.settled_cases = {review.case.id for review in reviews if review.case}
        self.withdrawn_pairs = {review.hard.id for review in reviews}

        for review in past:
            added_dialogue = review.overturns_label or "filtered_by_model" in review.hard.reasons
            if added_dialogue and review.dialogue and review.dialogue.id not in self.reviewed_dialogues:
                self.replacements[review.dialogue.id] = None
        overturned = {
            review.hard.dialogue.id: review.dialogue for review in reviews if review.overturns_label
        }
        for decision in decisions:
            if decision.outcome == "doubted" and decision.case_id not in self.settled_cases:
                self.doubts[decision.dialogue_id] = decision
            if decision.outcome == "both_right":
                self.withdrawn_pairs.add(decision.id)
            elif decision.outcome in REMOVING:
                self._overturn(
                    decision, decision.case_id in self.settled_cases or decision.dialogue_id in overturned
                )
        self.replacements |= overturned
        self.doubts = {name: doubt for name, doubt in self.doubts.items() if name not in overturned}
        self.withdrawn_pairs -= self.reviewed_pairs.keys()
        self._apply_edits(edits)

    def drop(self, dialogue_ids: Iterable[str]) -> None:
        """Leave these dialogues out, with their pairs, whatever was decided of their labels."""
        for name in dialogue_ids:
            if corrected := self.replacements.get(name):
                self.replacements[corrected.id] = None
            self.replacements[name] = None
        self.reviewed_pairs = {
            name: pair
            for name, pair in self.reviewed_pairs.items()
            if self.replacements.get(pair.case.dialogue_id, pair)
        }

    def on_policy(self, dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
        """Yield each of these once, unless the planned dialogue of its task has been replaced or dropped."""
        return self.dialogues(each for each in dialogues if each.provenance.parent not in self.replacements)

    def dialogues(self, dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
        """Yield each dialogue once, with its latest label, leaving out those that were dropped."""
        seen: set[str] = set()
        for dialogue in filter(None, map(self.latest, dialogues)):
            if dialogue.id not in seen:
                seen.add(dialogue.id)
                yield self.reviewed_dialogues.get(dialogue.id, dialogue)

    def pairs(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        """Yield each pair once, as reviewers left it, leaving out those that were withdrawn."""
        seen: set[str] = set()
        for pair in map(self._in_new_words, pairs):
            if pair.id not in seen and not self.withdraws(pair):
                seen.add(pair.id)
                yield self.reviewed_pairs.get(pair.id, pair)

    def withdraws(self, pair: Pair) -> bool:
        """Whether a decision or a verdict has made this pair unfit to train on."""
        # A verdict on a log is kept in the folder of its labels, not among the run's.
        is_outdated = (pair.reviewers and pair.rejected.source != "logged") or pair.id in self.withdrawn_pairs
        return pair.id not in self.reviewed_pairs and bool(
            is_outdated or pair.case.dialogue_id in self.replacements
        )

    def _in_new_words(self, pair: Pair) -> Pair:
        """Return a pair of a reworded dialogue with that dialogue's new words, and any other as it is."""
        dialogue = self.reworded.get(pair.case.dialogue_id)
        for case in dialogue.cases() if dialogue else ():
            if len(case.prompt) == len(pair.case.prompt):
                chosen = case.reference if pair.chosen == pair.case.reference else pair.chosen
                return pair.model_copy(update={"case": case, "chosen": chosen})
        return pair

    def _apply_edits(self, edits: Sequence[RowEdit]) -> None:
        """Apply each row's latest edit. Its earlier versions go, as a later round may have taken them in."""
        changed = {edit.dialogue.id for edit in edits if edit.dialogue and edit.dialogue.id != edit.row_id}
        self.replacements |= dict.fromkeys(changed)
        for edit in latest_edits(edits).values():
            if edit.kind == "pairs" and (edit.is_dropped or edit.pairs):
                self.withdrawn_pairs.add(edit.row_id)
                self.reviewed_pairs.pop(edit.row_id, None)
            elif edit.is_dropped or edit.dialogue:
                changed.add(edit.row_id)
                self.doubts.pop(edit.row_id, None)
                self.replacements[edit.row_id] = None if edit.is_dropped else edit.dialogue
            if edit.dialogue and not edit.is_dropped:
                self.replacements.pop(edit.dialogue.id, None)
                self.reviewed_dialogues[edit.dialogue.id] = edit.dialogue
                self.reworded |= {edit.row_id: edit.dialogue} if edit.is_rewording else {}
                self.settled_cases |= {case.id for case in edit.dialogue.cases()}
            self.reviewed_pairs |= {} if edit.is_dropped else {pair.id: pair for pair in edit.pairs}
        gone = changed & self.replacements.keys()
        pairs = ((name, self._in_new_words(pair)) for name, pair in self.reviewed_pairs.items())
        self.reviewed_pairs = {name: pair for name, pair in pairs if pair.case.dialogue_id not in gone}

    def _overturn(self, decision: LabelDecision, is_overruled: bool) -> None:
        """Replace a dialogue with its repair, or drop the repair if the decision no longer holds.

        An overruled repair may be in a later round by now, with repairs of its own.
        """
        is_invalid = is_overruled or decision.dialogue_id in self.replacements
        if not is_invalid:
            self.replacements[decision.dialogue_id] = decision.repaired
        elif decision.repaired and decision.repaired.id not in self.reviewed_dialogues:
            self.replacements.setdefault(decision.repaired.id, None)

    def latest(self, dialogue: Dialogue) -> Dialogue | None:
        """Return a dialogue's latest repair, or None if it was dropped or its label was changed back."""
        visited: set[str] = set()
        while dialogue.id in self.replacements:
            visited.add(dialogue.id)
            if not (newer := self.replacements[dialogue.id]) or newer.id in visited:
                return None
            dialogue = newer
        return dialogue
