"""Counts of what the exported rows hold, after every repair and verdict has been applied."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, Self

from data_cards.report_data import SPLITS, ReportData, public_name
from synth.drafts import PLAIN_WRITER, TEMPLATE_WRITER
from synth.seeds.adoption import LOG_WRITER, SEED_WRITER
from toolchat.records import Json, Split

LabelledBy = Literal["rules", "models", "people", "source"]
_WRITERS = {
    PLAIN_WRITER: "the plain writer",
    TEMPLATE_WRITER: "the plain writer, with a seed's request",
    SEED_WRITER: "seed dialogues",
    LOG_WRITER: "logs",
}
_SHORT_LINE = 4
REJECTED_SIDES = {
    "injected": "an injected fault",
    "student": "a model's reply",
    "logged": "a logged reply",
    "label": "an overturned label",
}


@dataclass
class DatasetStats:
    """`dialogues` and `pairs` count every split. The other counts are of the training split."""

    dialogues: Counter[Split] = field(default_factory=Counter)
    pairs: Counter[Split] = field(default_factory=Counter)
    labellers: Counter[LabelledBy] = field(default_factory=Counter)
    writers: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    replies: Counter[str] = field(default_factory=Counter)
    """The actions of the turns that follow a user's message."""
    lengths: Counter[int] = field(default_factory=Counter)
    """Dialogues, by how many turns the assistant has."""
    lines: dict[str, Counter[str]] = field(
        default_factory=lambda: {"user": Counter(), "assistant": Counter()}
    )
    """By speaker, the messages in words."""
    perturbations: Counter[str] = field(default_factory=Counter)
    results: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    """Calls to each training tool, under its catalogue name."""
    faults: Counter[str] = field(default_factory=Counter)
    rejected_sides: Counter[str] = field(default_factory=Counter)
    reviewed_pairs: int = 0

    @classmethod
    def of(cls, data: ReportData) -> Self:
        stats = cls(calls=Counter(dict.fromkeys(data.run.tools["train"], 0)))
        for split in SPLITS:
            for row in data.rows("dialogues", split):
                stats.dialogues[split] += 1
                if split == "train":
                    stats._add_dialogue(row)
            for row in data.rows("pairs", split):
                stats.pairs[split] += 1
                if split == "train":
                    stats.faults.update(row["faults"][:1])
                    stats.rejected_sides[REJECTED_SIDES[row["source"]]] += 1
                    stats.reviewed_pairs += row["decided_by"] == "review"
        return stats

    @property
    def plain_share(self) -> float:
        """Return the share of training dialogues that the plain writer worded."""
        plain = sum(self.writers[_WRITERS[writer]] for writer in (PLAIN_WRITER, TEMPLATE_WRITER))
        return plain / (self.writers.total() or 1)

    def commonest_lines(self, speaker: str, count: int) -> list[tuple[str, float]]:
        """Return a speaker's most repeated messages of over four words, with their shares of all."""
        said = self.lines[speaker]
        longer = Counter({text: times for text, times in said.items() if len(text.split()) > _SHORT_LINE})
        return [(text, times / said.total()) for text, times in longer.most_common(count)]

    @property
    def uncalled_tools(self) -> list[str]:
        return [name for name, count in self.calls.items() if not count]

    def _add_dialogue(self, row: Json) -> None:
        provenance = row["provenance"]
        self.labellers[labeller_of(provenance)] += 1
        self.writers[writer_of(provenance)] += 1
        self.origins[provenance["origin"]] += 1
        self.actions.update(row["actions"])
        self.lengths[len(row["actions"])] += 1
        messages = row["messages"]
        targets = (
            at
            for at, message in enumerate(messages)
            if message["role"] == "assistant" and message.get("weight", 1)
        )
        actions = zip(targets, row["actions"], strict=False)
        self.replies.update(action for at, action in actions if at and messages[at - 1]["role"] == "user")
        for message in (message for message in messages if message["role"] in self.lines):
            if isinstance(text := message.get("content"), str) and text:
                self.lines[message["role"]][text] += 1
        self.perturbations.update(change["name"] for change in provenance["perturbations"])
        self.results.update(map(public_name, provenance["results"]))
        names = (
            call["function"]["name"] for message in row["messages"] for call in message.get("tool_calls", ())
        )
        self.calls.update(name for name in names if name in self.calls)


def writer_of(provenance: Json) -> str:
    """Return who worded a dialogue, as the report shows it."""
    return _WRITERS.get(provenance["writer"]) or public_name(provenance["writer"])


def labeller_of(provenance: Json) -> LabelledBy:
    """Return who decided a dialogue's labels last: rules, models, people or the imported source.

    For a log, `checks` names the tiers that labelled it.
    """
    checks = set(provenance["checks"])
    if checks & {"review", "label_review"}:
        return "people"
    if provenance["writer"] == LOG_WRITER:
        return "models" if checks & {"label_agreement", "label_reward_model", "label_judge"} else "rules"
    if provenance["repairs"] or provenance["teacher"]:
        return "models"
    return "source" if provenance["writer"] == SEED_WRITER and not provenance["twin_of"] else "rules"
