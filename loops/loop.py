"""The loop on one machine: the setup, then each round's stages and its export."""

from data_cards.record import RunRecord
from loops import preflight
from loops.executors.local import run_locally
from loops.executors.slurm.queue import check_no_jobs
from loops.exports import record_stop
from loops.lifecycle import close_round, close_stage, open_run
from loops.run.config import Config
from loops.run.files import explaining_a_full_disk
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.stages import stages_of
from toolchat.errors import WorkError


def run_loop(config: Config, folder: RunFolder) -> RunRecord:
    """Run or resume. Whatever is done already, from the same inputs, is not done again."""
    folder.check_usable()
    preflight.check_unchanged(config, folder)
    if not folder.has_copied_sources():
        preflight.check_sources(config)
    preflight.check_models(config)

    with explaining_a_full_disk(folder.root), folder.locked():
        check_no_jobs(folder)
        preflight.check_live_tools(config, folder)
        config = open_run(config, folder)
        for number in range(SETUP, config.rounds + 1):
            round, has_changed = Round(config, folder, number), False
            for stage in stages_of(round):
                try:
                    has_run = run_locally(stage, round)
                except WorkError as error:
                    record_stop(stage, round, error)
                    raise
                if has_run:
                    close_stage(stage, round)
                    has_changed = True
            if number != SETUP and close_round(round, has_changed=has_changed):
                break
    return folder.read_summary()
