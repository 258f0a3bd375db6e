"""The loop."""

from data_cards.record import RunRecord
from loops import preflight
from loops.config import Config
from loops.evolution.diversity import narrowing
from loops.executors.local import run_locally
from loops.exports import export
from loops.files import write_lines
from loops.folder import SETUP, RunFolder
from loops.review.exchange import await_answers, exchange
from loops.stages import evolve, stages_of
from loops.stages.stage import Round
from loops.summary import write_summary
from toolchat.errors import WorkError
from toolchat.formats.documents import dump_yaml
from toolchat.progress import console


def run_loop(config: Config, folder: RunFolder) -> RunRecord:
    """Run or resume. Whatever is done already, from the same inputs, is not done again."""
    folder.check_usable()
    preflight.check_unchanged(config, folder)
    if not folder.stage(SETUP, "plan").markers():  # By then, the run holds its own copy of every source.
        preflight.check_sources(config)
    preflight.check_models(config)
    # Asking for fewer rounds than there are must not drop any from the exports.
    config = config.model_copy(update={"rounds": max(config.rounds, folder.last_round_begun())})

    with folder.locked():
        write_lines(folder.config, [dump_yaml(config.model_dump())])
        summary = write_summary(config, folder)
        for number in range(SETUP, config.rounds + 1):
            round, changed = Round(config, folder, number), False
            for stage in stages_of(round):
                try:
                    has_run = run_locally(stage, round)
                except WorkError:
                    write_summary(config, folder)  # What the stage has spent still counts.
                    raise
                if has_run:
                    summary, changed = write_summary(config, folder), True
                if has_run and stage is evolve.STAGE:
                    exchange(round.desk)  # People can start while the student is trained.
            is_last = number == config.rounds or (
                summary.has_plateaued and number == summary.rounds[-1].round
            )
            if is_last:
                exchange(round.desk, is_quiet=changed)
                if changed:
                    await_answers(round.desk, number)
                summary = write_summary(config, folder)
            if is_last or (changed and number != SETUP):
                export(round, summary)
                _warn_if_narrowed(summary, number)
            if is_last:
                break
    return summary


def _warn_if_narrowed(summary: RunRecord, number: int) -> None:
    first, latest = summary.rounds[0].diversity, summary.rounds[number - 1].diversity
    if first and latest and (warning := narrowing(first, latest)):
        console.print(f"The data is narrowing: {warning}")
