"""A run as one line of steps, each of which is a job, and the servers that stand beside some of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from loops.executors.serving import is_served
from loops.executors.shard import unfinished_shards
from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.stages import EXPORT, evaluate, stages_of, teach, train
from loops.stages.stage import AnyStage
from loops.summary import summarise

_LONG_WITHOUT_A_SERVER = (train.STAGE, evaluate.STAGE, teach.STAGE, None)


@dataclass(frozen=True)
class JobStep:
    round: Round
    stage: AnyStage | None
    """None for the round's export."""

    @property
    def kind(self) -> str:
        return self.stage.name if self.stage else EXPORT

    @property
    def name(self) -> str:
        return f"{self.round.number:02}-{self.kind}"

    @property
    def is_array(self) -> bool:
        """Whether it runs as a job array, with a task for each shard."""
        return bool(self.stage and self.stage.sharded)

    @property
    def shards(self) -> list[int]:
        return [shard.number for shard in self.stage.shards(self.round)] if self.stage else [0]

    @property
    def needs_the_server(self) -> bool:
        """Whether it sends requests to the model that a server job would serve."""
        config = self.round.config
        roles = self.stage.models_in_use(config) if self.stage else ()
        return any(is_served(role, config) for role in roles)

    def marked(self) -> list[int]:
        """Return the shards that are marked as done. A later round's export stands for an earlier one's."""
        folder, number = self.round.folder, self.round.number
        if self.stage:
            return self.stage.folder(self.round).finished_shards()
        return [0] if folder.export_stamp(number).exists() or folder.last_round_begun() > number else []

    def unfinished(self) -> list[int]:
        """Return the shards that are missing, damaged or out of date. Earlier steps must be done."""
        if self.stage:
            return [shard.number for shard in unfinished_shards(self.stage, self.round)]
        return [] if self.marked() else [0]


@dataclass(frozen=True)
class ServerJob:
    users: tuple[JobStep, ...]

    @property
    def name(self) -> str:
        return f"{self.users[0].name}-serve"


def steps_of(config: Config, folder: RunFolder) -> list[JobStep]:
    """Return every stage and export of a run as a job step, in order."""
    summary = summarise(config, folder)
    last = (
        summary.rounds[-1].round if summary.has_plateaued else max(config.rounds, folder.last_round_begun())
    )
    rounds = (Round(config, folder, number) for number in range(SETUP, last + 1))
    return [
        JobStep(round, stage)
        for round in rounds
        for stage in (*stages_of(round), *([] if round.is_setup else [None]))
    ]


def servers_of(steps: Sequence[JobStep]) -> dict[str, ServerJob]:
    """Return the model server for each step that needs one, by the step's name.

    No server holds its GPUs while a model is trained.
    """
    stretches = groupby(steps, lambda step: step.stage in _LONG_WITHOUT_A_SERVER)
    servers = (ServerJob(tuple(step for step in own if step.needs_the_server)) for _, own in stretches)
    return {user.name: server for server in servers for user in server.users}


def work_left(steps: Sequence[JobStep]) -> Iterator[tuple[JobStep, list[int]]]:
    """Yield the first unfinished step and all later ones, each with the shards to run.

    A later one may turn out to be done already. Its job then ends at once.
    """
    for at, step in enumerate(steps):
        if shards := step.unfinished():
            yield step, shards
            yield from ((later, later.shards) for later in steps[at + 1 :])
            return
