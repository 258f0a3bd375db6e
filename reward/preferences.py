"""A pair as the reward model takes it, whether from a run or from anyone's file."""

from collections.abc import Iterable
from dataclasses import dataclass

from reward.features.context import Context
from toolchat.records import Message, Pair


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
    rejected_context: Context | None = None
    """Where the two replies are turns of different runs."""

    @property
    def is_real(self) -> bool:
        """Whether a model made its mistake. A file that does not say is taken to hold real ones."""
        return self.source != "injected"

    @property
    def contexts(self) -> tuple[Context, Context]:
        """The chosen reply's, and the rejected reply's."""
        return self.context, self.rejected_context or self.context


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
