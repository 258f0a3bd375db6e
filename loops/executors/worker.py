"""The stage command. A laptop's workers and a cluster's jobs run it alike, on a run's saved config."""

from collections.abc import Sequence
from dataclasses import replace

from loops import preflight
from loops.executors.serving import AwaitedServer
from loops.executors.shard import is_done, run_shard, show_counts
from loops.exports import record_stop
from loops.lifecycle import close_round, close_stage
from loops.run.files import explaining_a_full_disk
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.saved_config import read_saved_config
from loops.stages import EXPORT, stages_of
from loops.stages.stage import AnyStage, Shard
from toolchat.errors import InputError, WorkError


def stage_command(python: str, round: Round, name: str) -> list[str]:
    return [
        python,
        "-P",
        "-m",
        "toolhone",
        "stage",
        str(round.folder.root.resolve()),
        str(round.number),
        name,
    ]


def run_stage(
    folder: RunFolder,
    number: int,
    name: str,
    numbers: Sequence[int],
    server: AwaitedServer | None,
    *,
    is_child: bool,
) -> None:
    """Run the unfinished ones among these shards of a stage, or among all if none is named.

    A child of a local run leaves the reporting to its parent.
    """
    folder.read_summary()
    round = Round(read_saved_config(folder), folder, number)
    stage = _find_runnable_stage(name, round)
    preflight.check_unchanged(round.config, folder)
    with explaining_a_full_disk(folder.root):
        if stage is None:
            close_round(round, has_changed=True)
            return
        for shard in _select_shards(numbers, stage, round):
            if is_done(shard):
                continue
            if stage.follower_work and _is_follower():
                stage.follower_work(shard)
                return
            try:
                _run_with_server(shard, server)
            except WorkError as error:
                if not is_child:
                    record_stop(stage, round, error)
                raise
        if stage.has_finished(round) and not is_child:
            close_stage(stage, round)
            show_counts(stage, round)


def _is_follower() -> bool:
    """Whether this process is a rank other than the first in distributed training."""
    from reward.model import ranks

    return ranks.rank() > 0


def _run_with_server(shard: Shard, server: AwaitedServer | None) -> None:
    """Run a shard, first waiting for its server if it has one, and again whenever that goes down."""
    if not server:
        run_shard(shard)
        return
    config = shard.round.config
    while True:
        connected = replace(shard.round, config=server.connect(config))
        try:
            run_shard(replace(shard, round=connected))
            return
        except WorkError:
            if server.is_up(config):  # Otherwise its job may come back.
                raise


def _find_runnable_stage(name: str, round: Round) -> AnyStage | None:
    """Return the stage of this name, or None for the export. Raise if earlier work is not done."""
    root, rounds = round.folder.root, round.config.rounds
    if not SETUP <= round.number <= rounds:
        raise InputError(
            root, f"there is no round {round.number}", f"Name 0 for the setup, or 1 to {rounds}."
        )
    stages: dict[str, AnyStage | None] = {stage.name: stage for stage in stages_of(round)}
    stages |= {} if round.is_setup else {EXPORT: None}
    if name not in stages:
        raise InputError(root, f"{round} has no stage {name}", f"Its stages are {', '.join(stages)}.")
    for earlier in map(round.at, range(round.number + 1)):
        for stage in stages_of(earlier):
            if (earlier.number, stage.name) == (round.number, name):
                break
            if not stage.has_finished(earlier):
                raise InputError(root, f"{earlier}, {stage.name} is not done", "Run that stage first.")
    return stages[name]


def _select_shards(numbers: Sequence[int], stage: AnyStage, round: Round) -> list[Shard]:
    shards = stage.shards(round)
    if unknown := set(numbers) - {shard.number for shard in shards}:
        cause = f"{stage.name} has no shard {min(unknown)}"
        raise InputError("--shard", cause, f"It has {len(shards)}, numbered from 0.")
    return [shards[number] for number in numbers] or shards
