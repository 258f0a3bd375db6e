"""What opens a run, and what follows a finished stage or round, wherever they run."""

from collections import Counter

from data_cards.record import RunRecord
from loops.evolution.diversity import narrowing_warning
from loops.exports import export
from loops.reporting import write_report
from loops.review.sync import sync_review_queue, wait_for_responses
from loops.run.config import Config
from loops.run.folder import RunFolder
from loops.run.imported_text import warn_of_raw_imports
from loops.run.round import Round
from loops.run.saved_config import save_config
from loops.stages import evolve, verify
from loops.stages.feedback import review_store
from loops.stages.stage import AnyStage
from loops.stages.world import world_of
from loops.summary import write_summary
from synth.drafts import PLAIN_WRITER, TEMPLATE_WRITER
from toolchat.progress import console, first_few

_TOOLS_NAMED = 8


def open_run(config: Config, folder: RunFolder) -> Config:
    """Migrate the folder, save the config and the summary, and return the config to run with.

    Asking for fewer rounds than there are must not drop any, so `rounds` may be raised.
    """
    warn_of_raw_imports(config, folder)
    config = config.model_copy(update={"rounds": max(config.rounds, folder.last_round_begun())})
    folder.store_migrated_markers(config)
    save_config(config, folder)
    write_summary(config, folder)
    return config


def close_stage(stage: AnyStage, round: Round) -> None:
    """Update the summary after a stage, and after `evolve` queue its hard cases for review."""
    write_summary(round.config, round.folder)
    if stage is evolve.STAGE:
        sync_review_queue(review_store(round))  # People can start while the student is trained.


def close_round(round: Round, *, has_changed: bool) -> bool:
    """Export a finished round and write the report, and return whether the run ends here."""
    config, folder = round.config, round.folder
    summary = write_summary(config, folder)
    is_last = round.number == (summary.rounds[-1].round if summary.has_plateaued else config.rounds)
    if is_last:
        sync_review_queue(review_store(round), is_quiet=has_changed)
        if has_changed:
            wait_for_responses(review_store(round), round.number)
    if is_last or has_changed:
        export(round, summary)
        folder.export_stamp(round.number).touch()
        _warn_if_narrowed(write_summary(config, folder), round.number)
        write_report(config, folder)
    if is_last:
        _warn_of_gaps(round, summary)
    return is_last


def _warn_of_gaps(last: Round, summary: RunRecord) -> None:
    """Name the training tools that no dialogue calls, and say so if the wording is not for training."""
    world, called = world_of(last), verify.called_tools(last)
    barred = {name for name, tool in world.tools.items() if tool.is_barred}
    if called and (missed := [name for name in summary.tools["train"] if name not in {*called, *barred}]):
        remedy = f"Raise `dialogues`, or see why with `toolhone world check {last.folder.world}`."
        console.print(f"No dialogue calls {first_few(missed, _TOOLS_NAMED)}. {remedy}")
    writers = sum((Counter(record.writers) for record in summary.rounds), Counter[str]())
    if plain := writers[PLAIN_WRITER] + writers[TEMPLATE_WRITER]:
        console.print(
            f"The plain writer worded {plain:,} of {writers.total():,} dialogues, and its wording is not for "
            "training. For data to train on, name a `writer` and leave its `share` at 1."
        )


def _warn_if_narrowed(summary: RunRecord, number: int) -> None:
    """Print a warning if this round's dialogues are much less varied than round one's."""
    first, latest = summary.rounds[0].diversity, summary.rounds[number - 1].diversity
    if first and latest and (warning := narrowing_warning(first, latest)):
        console.print(f"The data is narrowing: {warning}")
