"""The data as label checking and review leave it. People outrank machines."""

from collections.abc import Iterable, Iterator, Sequence

from loops.evolution.label_decisions import OVERTURNING, LabelDecision
from loops.review.verdicts import Review
from toolchat.records import Dialogue, Pair


class Corrections:
    def __init__(
        self, rulings: Iterable[LabelDecision], reviews: Sequence[Review] = (), past: Iterable[Review] = ()
    ) -> None:
        """`past` holds the verdicts that earlier rounds were built on. Reviewers can change their minds."""
        self.replacements: dict[str, Dialogue | None] = {}
        self.reviewed_dialogues = {each.dialogue.id: each.dialogue for each in reviews if each.dialogue}
        self.reviewed_pairs = {pair.id: pair for each in reviews for pair in each.pairs()}
        self.settled_cases = {each.case.id for each in reviews if each.case}
        self.withdrawn_pairs = {each.hard.id for each in reviews}

        for review in past:
            is_its_own = review.overturns_label or "filtered_by_model" in review.hard.reasons
            if is_its_own and review.dialogue and review.dialogue.id not in self.reviewed_dialogues:
                self.replacements[review.dialogue.id] = None
        overturned = {each.hard.dialogue.id: each.dialogue for each in reviews if each.overturns_label}
        for ruling in rulings:
            if ruling.outcome == "both_right":
                self.withdrawn_pairs.add(ruling.id)
            elif ruling.outcome in OVERTURNING:
                self._overturn(
                    ruling, ruling.case_id in self.settled_cases or ruling.dialogue_id in overturned
                )
        self.replacements |= overturned
        self.withdrawn_pairs -= self.reviewed_pairs.keys()

    def dialogues(self, dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
        """Each once, with its latest label."""
        seen: set[str] = set()
        for dialogue in filter(None, map(self._latest, dialogues)):
            if dialogue.id not in seen:
                seen.add(dialogue.id)
                yield self.reviewed_dialogues.get(dialogue.id, dialogue)

    def pairs(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        seen: set[str] = set()
        for pair in pairs:
            if pair.id not in seen and not self.withdraws(pair):
                seen.add(pair.id)
                yield self.reviewed_pairs.get(pair.id, pair)

    def withdraws(self, pair: Pair) -> bool:
        # A verdict on a log is kept in the folder of its labels, not among the run's.
        is_outdated = (pair.reviewers and pair.rejected.source != "logged") or pair.id in self.withdrawn_pairs
        return pair.id not in self.reviewed_pairs and bool(
            is_outdated or pair.case.dialogue_id in self.replacements
        )

    def _overturn(self, ruling: LabelDecision, is_overruled: bool) -> None:
        """A repair that people have overruled may be in a later round by now, with repairs of its own."""
        is_void = is_overruled or ruling.dialogue_id in self.replacements
        if not is_void:
            self.replacements[ruling.dialogue_id] = ruling.repaired
        elif ruling.repaired and ruling.repaired.id not in self.reviewed_dialogues:
            self.replacements.setdefault(ruling.repaired.id, None)

    def _latest(self, dialogue: Dialogue) -> Dialogue | None:
        """One whose label has been changed and changed back is nobody's to trust."""
        visited: set[str] = set()
        while dialogue.id in self.replacements:
            visited.add(dialogue.id)
            if not (newer := self.replacements[dialogue.id]) or newer.id in visited:
                return None
            dialogue = newer
        return dialogue
