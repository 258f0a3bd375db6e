"""How a stage is declared: what it reads, what it writes, and the metrics that it reports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from loops.run.config import Config
from loops.run.fingerprint import data_settings
from loops.run.folder import StageFolder
from loops.run.round import Round
from loops.run.tables import Artefact, Table, TableRows
from reward.judging.cascade import TierCost
from toolchat.models.chat import ModelSettings
from toolchat.progress import track
from toolchat.records import Json, Record, Reject


class StageMetrics(Record):
    """What a stage measures. Each field goes into its round in `summary.json`."""

    NOT_IN_SUMMARY: ClassVar[set[str]] = set()
    """The fields that only code reads, through `Stage.read_metrics`."""

    def merge(self, other: Self) -> Self:
        """Return the metrics of two batches or shards together.

        Counts add up, also in mappings. Any other value cannot be merged, so only one of the two may set it.
        """
        return self.model_validate(_add_counts(self.set_fields(), other.set_fields()))

    def set_fields(self) -> Json:
        return {name: value for name, value in self if name in self.model_fields_set}


class CascadeMetrics(StageMetrics):
    """The metrics of a stage that checks its rows in tiers."""

    tier_costs: dict[str, TierCost] = {}

    NOT_IN_SUMMARY = {"tier_costs"}


def _add_counts(first: Any, second: Any) -> Any:
    """Return the sum of two integers or tier costs, or of two mappings of them, key by key."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | second | {key: _add_counts(first[key], second[key]) for key in first.keys() & second}
    if not {type(first), type(second)} <= {int, TierCost}:
        raise TypeError(f"only counts can be merged, not {first!r} and {second!r}")
    return first + second


R = TypeVar("R", bound=Record)
M = TypeVar("M", bound=StageMetrics)


def the_setup(round: Round) -> list[Round]:
    return [round.setup]


def previous_round(round: Round) -> list[Round]:
    return [round.previous] if round.previous else []


def earlier_rounds(round: Round) -> list[Round]:
    """Return every round before this one, from the setup on."""
    return [round.at(number) for number in range(round.number)]


def trains_a_reward_model(round: Round) -> bool:
    return round.config.reward is not None


@dataclass(frozen=True)
class Input:
    """A table or an artefact that a stage reads, and the rounds that it reads it from."""

    output: Table[Any] | Artefact
    rounds: Callable[[Round], Sequence[Round]] = lambda round: [round]


@dataclass(frozen=True)
class Batch(Generic[R, M]):
    """A part of a shard's output."""

    read: int
    results: Sequence[R | Reject]
    """For each row read, what it became or why it was dropped. The counts must agree over the shard."""
    metrics: M | None = None
    """Of this batch alone."""
    tables: Sequence[TableRows] = ()
    """Rows for the stage's other tables."""
    skipped: Sequence[str] = ()
    """Each finishes the sentence "Skipped ..."."""


@dataclass(frozen=True)
class Shard:
    stage: "AnyStage"
    round: Round
    number: int
    count: int

    @property
    def folder(self) -> StageFolder:
        return self.stage.folder(self.round)

    @property
    def response_cache(self) -> Path:
        return self.folder.cache_file(self.number)

    def span(self, total: int) -> range:
        """Return this shard's positions among `total` rows. Spans are consecutive, so rows keep one order."""
        return range(total * self.number // self.count, total * (self.number + 1) // self.count)

    def rows(self, table: Table[R]) -> Iterator[R]:
        """Yield this shard's part of an earlier stage's main table."""
        stored = self.round[table]
        span = self.span(stored.count_kept())
        return track(stored.rows_in(span), f"rows from {table.stage}", len(span))


@dataclass(frozen=True)
class Stage(Generic[R, M]):
    work: Callable[[Shard], Iterator[Batch[R, M]]]
    table: Table[R]
    """For the rows that it keeps. Its rejects get a table too."""
    metrics: type[M]
    _: KW_ONLY
    inputs: Sequence[Input]
    """If one changes, the stage is done again. What they were made from need not be listed. Markers hold
    one digest of their files in this order, so changing that for a finished round takes a migration."""
    keys: Sequence[str]
    """The config keys that shape its output. Once a shard is done, they cannot change."""
    other_tables: Sequence[Table[Any]] = ()
    artefacts: Sequence[Artefact] = ()
    sharded: bool = False
    is_wanted: Callable[[Round], bool] = lambda _: True
    still_holds: Callable[[Shard], bool] = lambda _: True
    """Whether a finished shard stands, for a reason that its inputs do not show. If not, it is done again."""
    models: Callable[[Config], Sequence[ModelSettings | None]] = lambda _: ()
    """The language models that it may send requests to."""
    follower_work: Callable[[Shard], object] | None = None
    """If it can run on several ranks, what every rank but the first does."""

    @property
    def name(self) -> str:
        return self.table.stage

    @property
    def tables(self) -> tuple[Table[Any], ...]:
        return (self.table, self.table.rejects, *self.other_tables)

    def folder(self, round: Round) -> StageFolder:
        return round.folder.stage(round.number, self.name)

    def shards(self, round: Round) -> list[Shard]:
        """Return its shards in a round: `config.shards` of them if it is sharded, and otherwise one."""
        count = round.config.shards if self.sharded else 1
        return [Shard(self, round, number, count) for number in range(count)]

    def has_finished(self, round: Round) -> bool:
        return len(self.folder(round).finished_shards()) >= len(self.shards(round))

    def input_files(self, round: Round) -> list[Path]:
        """Return the files and folders that its declared inputs stand for in a round."""
        return [
            path
            for input in self.inputs
            for source in input.rounds(round)
            for path in source.files(input.output)
        ]

    def read_metrics(self, round: Round) -> M | None:
        """Return the merged metrics of its finished shards in a round, or None if there are none."""
        parts = [self.metrics.model_validate(marker.metrics) for marker in self.folder(round).markers()]
        return reduce(self.metrics.merge, parts) if parts else None

    def metrics_by_round(self, last: Round) -> dict[int, M]:
        """Return its metrics in each round up to `last` that has any, by the round's number."""
        found = {round.number: self.read_metrics(round) for round in (*earlier_rounds(last), last)}
        return {number: metrics for number, metrics in found.items() if metrics}

    def models_in_use(self, config: Config) -> list[ModelSettings]:
        """Return the language models that it sends requests to under this config."""
        wanted = self.models(config)
        return [role for role in config.roles.values() if role in wanted]

    def settings(self, config: Config) -> Json:
        """Return the settings that shape its output, as a marker stores them."""
        keys = (*self.keys, "shards") if self.sharded else self.keys
        return {key: value for key, value in data_settings(config).items() if key.split(".")[0] in keys}


AnyStage = Stage[Any, Any]
