"""Label a deployed agent's logs, or only replace the personal data in them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError, Unreadable
from toolchat.formats.opened import tracking_inputs
from toolchat.progress import console, show_notes, track
from toolhone.api.inputs import configured_tools, load_command_config
from toolhone.api.outputs import check_holds_no_input, check_output, check_outside, write_rows
from toolhone.api.reward import RowCounts, load_reward_model

if TYPE_CHECKING:
    from loops.logs.records import LabelSummary
    from loops.logs.survey import LabelEstimate
    from loops.run.config import Config
    from toolchat.privacy.scrubbing import Scrubber
    from toolchat.records import Json, Transcript


def label(
    logs: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    config: str | Path | None = None,
    model: str | Path | None = None,
    overrides: Sequence[str] = (),
    sample: int | None = None,
) -> "LabelSummary":
    """Label each turn of an agent's logs, or resume with the verdicts that reviewers have given since.

    `model` is a reward model. With `sample`, only that many rows are labelled, chosen at random.
    """
    from loops import preflight
    from loops.logs.folder import LabelFolder
    from loops.logs.labelling import label_logs
    from loops.logs.rows import surveyed_rows
    from loops.logs.tiers import Labeller

    settings, folder = load_command_config(config, overrides), LabelFolder(Path(out))
    sources = _sources(logs, sample)
    check_holds_no_input(folder.root, sources, "the logs are")
    check_holds_no_input(folder.root, [config, *settings.tools, settings.overlay, settings.policy])
    check_outside(folder.root, settings.tools)
    folder.check_usable()
    catalogue = configured_tools(settings)
    preflight.check_grading(settings)
    _check_names_model(settings)
    if settings.teacher:
        preflight.check_role("teacher", settings.teacher)
    with surveyed_rows(sources, sample, settings.seed) as rows:
        console.print(rows.survey.estimate(settings).describe())
        labeller = Labeller(settings, load_reward_model(model) if model else None, folder.response_cache)
        return label_logs(rows, catalogue, labeller, folder)


def estimate_labels(
    logs: str | Path | Sequence[str | Path],
    *,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    sample: int | None = None,
) -> "LabelEstimate":
    """Return the requests, tokens and money that `label` would take. No model is asked."""
    from loops.logs.rows import surveyed_rows

    settings = load_command_config(config, overrides)
    with surveyed_rows(_sources(logs, sample), sample, settings.seed) as rows:
        return rows.survey.estimate(settings)


def _sources(logs: str | Path | Sequence[str | Path], sample: int | None) -> list[str]:
    if sample is not None and sample < 1:
        raise InputError("--sample", f"{sample} is no number of logs", "Give 1 or more.")
    return [str(logs)] if isinstance(logs, str | Path) else list(map(str, logs))


@tracking_inputs()
def scrub(
    source: str | Path, out: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = ()
) -> RowCounts:
    """Write each dialogue in OpenAI's shape, with its personal data replaced. A pair keeps both sides."""
    from toolchat.formats.dialogues.sources import read_training_dialogues
    from toolchat.privacy.scrubbing import Scrubber
    from toolchat.records import Note

    check_output(Path(out), [source, config])
    settings = load_command_config(config, overrides)
    if not settings.privacy:
        raise InputError("privacy", "it is null, so nothing would be replaced", "Remove that setting.")
    _check_names_model(settings)
    scrubber, skipped, written = Scrubber(settings.privacy, settings.agent_prompt), list[Note](), 0

    def rows() -> Iterator[object]:
        nonlocal written
        for entry in track(read_training_dialogues(str(source)), "scrubbing"):
            if isinstance(entry, Note):
                skipped.append(entry)
                continue
            try:
                yield _scrubbed_row(entry.transcript, scrubber)
                written += 1
            except Unreadable as error:
                skipped.append(Note(kind="skipped", place=entry.place, cause=str(error)))

    write_rows(Path(out), rows())
    show_notes(skipped)
    return RowCounts(written + len(skipped), written)


def _scrubbed_row(transcript: "Transcript", scrubber: "Scrubber") -> "Json":
    from toolchat.formats.openai import message_rows, preference_sides, tool_row

    if any(message.parts for message in (*transcript.messages, *transcript.rejected)):
        raise Unreadable("media cannot be searched")
    messages = scrubber.scrub([*transcript.messages, *transcript.rejected], transcript.tools)
    if broken := [call for message in messages for call in message.malformed]:
        raise Unreadable(f"a call is malformed, and would pass for the assistant's words: {broken[0].reason}")
    tools = list(map(tool_row, transcript.tools))
    fork, end = transcript.prompt_length, len(transcript.messages)
    if fork is None:
        return {"tools": tools, "messages": message_rows(messages)}
    return {"tools": tools, **preference_sides(messages[:fork], messages[fork:end], messages[end:])}


def _check_names_model(settings: "Config") -> None:
    from toolchat.models.availability import check_model

    if settings.privacy and settings.privacy.names_model:
        check_model(settings.privacy.names_model, "privacy.names_model")
