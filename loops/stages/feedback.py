"""What a round leaves to the next: checked labels, sampling weights, examples and the student."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from loops.evolution.composition import Focus
from loops.evolution.curriculum import RankedDialogue
from loops.evolution.label_decisions import LabelDecision
from loops.evolution.ledger import LedgerEntry
from loops.review.conversations import ConversationReview
from loops.review.corrections import Corrections
from loops.review.edits import RowEdit
from loops.review.store import ReviewStore
from loops.review.verdicts import Review
from loops.run.folder import StoredTable
from loops.run.round import Round
from loops.run.tables import FEW_SHOT_INDEX, STUDENT_MODEL, Table
from loops.settings.student import StudentSettings
from loops.stages.stage import Input, previous_round
from loops.student.experience.few_shot_index import FewShotIndex
from synth.sampling_weights import SamplingWeights
from toolchat.records import Dialogue, Pair, Record

R = TypeVar("R", bound=Record)


class FeedbackTable(Generic[R]):
    """Rows that aim a round. `evolve` proposes them and `review` amends them. Round one gets `seed`'s."""

    def __init__(self, name: str, record: type[R]) -> None:
        self.from_seed = Table("seed", record, name)
        self.from_evolve = Table("evolve", record, name)
        self.from_review = Table("review", record, name)
        in_round_one = Input(self.from_seed, lambda round: [round.setup] if round.number == 1 else [])
        self.inputs = (in_round_one, Input(self.from_review))
        """The inputs of a stage that calls `rows_for`."""

    def rows_for(self, round: Round) -> StoredTable[R]:
        return round.setup[self.from_seed] if round.number == 1 else round[self.from_review]


SAMPLING_WEIGHTS = FeedbackTable("steering", SamplingWeights)
CARRIED_DIALOGUES = FeedbackTable("carried", Dialogue)
FOCUS = FeedbackTable("focus", Focus)
CARRIED_PAIRS = FeedbackTable("pairs", Pair)

LABEL_DECISIONS = Table("evolve", LabelDecision, "rulings")
LEDGER = Table("evolve", LedgerEntry, "ledger")
REVIEWS = Table("review", Review)
"""People's verdicts, as they stood when the round began."""

CONVERSATION_REVIEWS = Table("review", ConversationReview, "conversations")
"""The same, on whole episodes."""
EDITS = Table("review", RowEdit, "edits")
"""The same, on single rows."""
CURRICULUM = Table("evolve", RankedDialogue, "curriculum")

PREVIOUS_FEW_SHOT_INDEX = Input(FEW_SHOT_INDEX, previous_round)
PREVIOUS_STUDENT = Input(STUDENT_MODEL, previous_round)


def sampling_weights_for(round: Round) -> SamplingWeights:
    """Return the weights that aim a round at earlier failures, or even ones if there are none."""
    return next(iter(SAMPLING_WEIGHTS.rows_for(round)), SamplingWeights())


def previous_few_shot_index(round: Round) -> FewShotIndex | None:
    """Return the solved examples that the round before has saved, if any."""
    previous = round.previous
    is_explored = round.config.experience and round.config.reward
    return FewShotIndex.load(previous.path(FEW_SHOT_INDEX)) if previous and is_explored else None


def previous_student(round: Round) -> StudentSettings | None:
    """Return the student as it is at the start of a round."""
    return (round.previous or round.setup).student


def review_store(round: Round) -> ReviewStore:
    return ReviewStore(round.folder, round.config.review)


def corrections_up_to(
    last: Round, reviews: Sequence[Review] | None = None, edits: Sequence[RowEdit] | None = None
) -> Corrections:
    """Return the label corrections of all rounds up to `last`, under newer verdicts if they are given."""
    rounds = [last.at(number) for number in range(1, last.number + 1)]
    return Corrections(
        (decision for round in rounds for decision in round[LABEL_DECISIONS]),
        list(last[REVIEWS]) if reviews is None else reviews,
        past=(review for round in rounds for review in round[REVIEWS]),
        edits=list(last[EDITS]) if edits is None else edits,
    )
