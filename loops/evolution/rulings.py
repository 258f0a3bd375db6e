"""What label checking decided, and the data as those decisions leave it."""

from collections.abc import Iterable, Iterator

from loops.evolution.label_check import Finding, Outcome, Tier
from loops.evolution.probing import Learner, Trial
from reward.grading.actions import turn_of
from reward.pairs.candidates import as_shown, pair_id
from synth.drafts import with_messages, with_provenance
from toolchat.formats.replies import render_reply
from toolchat.records import Dialogue, Pair, Record, Repair

OVERTURNING: tuple[Outcome, ...] = ("label_wrong", "both_wrong")


class Ruling(Record):
    id: str
    """Of the pair that sets the label against the prediction."""
    case_id: str
    dialogue_id: str
    learner: Learner
    label: str
    prediction: str
    outcome: Outcome
    tier: Tier
    explanation: str
    repaired: Dialogue | None = None


def rule(trial: Trial, finding: Finding, dialogue: Dialogue, round: int) -> Ruling:
    return Ruling(
        id=pair_id(trial.case, trial.reply.message),
        case_id=trial.case.id,
        dialogue_id=dialogue.id,
        learner=trial.learner,
        label=render_reply(trial.case.reference),
        prediction=render_reply(trial.reply.message),
        outcome=finding.outcome,
        tier=finding.tier,
        explanation=finding.explanation,
        repaired=_repaired(dialogue, trial, finding, round) if finding.outcome == "label_wrong" else None,
    )


def _repaired(dialogue: Dialogue, trial: Trial, finding: Finding, round: int) -> Dialogue:
    """It ends with the new label, since all that followed answered the old one."""
    case, label = trial.case, as_shown(trial.reply.message)
    number = sum(message.is_target for message in case.prompt)
    turn = turn_of(label, case.prompt, case.tools, None).model_copy(update={"offered": case.turn.offered})
    repair = Repair(
        round=round,
        dialogue_id=dialogue.id,
        turn=number,
        old_label=render_reply(case.reference),
        author=trial.reply.author,
        decided_by=finding.tier,
        explanation=finding.explanation,
    )
    mended = with_messages(dialogue, [*case.prompt, label], turns=(*dialogue.turns[:number], turn))
    return with_provenance(mended, repairs=(*dialogue.provenance.repairs, repair))


class Corrections:
    def __init__(self, rulings: Iterable[Ruling]) -> None:
        self.replacements: dict[str, Dialogue | None] = {}
        self.withdrawn_pairs: set[str] = set()
        for ruling in rulings:
            if ruling.outcome in OVERTURNING:
                self.replacements[ruling.dialogue_id] = ruling.repaired
            elif ruling.outcome == "both_right":
                self.withdrawn_pairs.add(ruling.id)

    def dialogues(self, dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
        """Each once, with its latest label."""
        seen: set[str] = set()
        for dialogue in filter(None, map(self._latest, dialogues)):
            if dialogue.id not in seen:
                seen.add(dialogue.id)
                yield dialogue

    def pairs(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        seen = set(self.withdrawn_pairs)
        for pair in pairs:
            if pair.id not in seen and pair.case.dialogue_id not in self.replacements:
                seen.add(pair.id)
                yield pair

    def _latest(self, dialogue: Dialogue) -> Dialogue | None:
        """One whose label has been changed and changed back is nobody's to trust."""
        visited: set[str] = set()
        while dialogue.id in self.replacements:
            visited.add(dialogue.id)
            if not (newer := self.replacements[dialogue.id]) or newer.id in visited:
                return None
            dialogue = newer
        return dialogue
