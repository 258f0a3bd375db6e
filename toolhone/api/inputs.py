"""Read what several commands take: a file of rows, pairs or dialogues, a config, or a run."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from toolchat.errors import InputError
from toolchat.progress import console, show_notes, track

if TYPE_CHECKING:
    from loops.run.config import Config
    from loops.run.folder import RunFolder
    from reward.preferences import Preference
    from reward.reading import Example, RewardData
    from toolchat.formats.rows import Row
    from toolchat.records import Dialogue, Message, Note, Reject, Rule, Split, Tool

T = TypeVar("T", bound="Dialogue | Example")

_PAIR_SHAPE = "Each row needs `tools`, `prompt`, `chosen` and `rejected`, or else `messages` and `reward`."


def read_input_rows(source: Path, remedy: str) -> Iterator["Row | Note"]:
    """Return a file's rows lazily. A missing or empty file raises at once, before any model is loaded."""
    from toolchat.formats.dialogues.joining import join_requests
    from toolchat.formats.rows import read_rows

    rows = join_requests(read_rows(source))
    if (first := next(rows, None)) is None:
        raise InputError(source, "the file has no rows", remedy)
    return chain([first], rows)


def read_training_rows(source: Path, remedy: str) -> Iterator["Row | Note"]:
    """Return a file's rows, skipping validation and test rows if they are mixed in with others."""
    from toolchat.formats.held_out import without_held_out_rows

    return without_held_out_rows(read_input_rows(source, remedy), lambda row: row.value)


def training_source(source: str | Path, kind: Literal["dialogues", "pairs"]) -> str | Path:
    """Return the training file of a run or of its `data` folder, and any other source as it is."""
    data = Path(source, "data") if is_run(source) else Path(source)
    if not (is_run(data.resolve().parent) and data.resolve().name == "data"):
        return source
    console.print(f"Reading {(file := data / f'{kind}.jsonl')} alone: it has the run's training {kind}.")
    return file


def read_reward_data(
    source: str | Path, *, for_training: bool = False, evaluation_sources: Sequence[str] = ()
) -> tuple["RewardData", list["Reject"]]:
    """Return a file's pairs and rewarded runs, and rejects for rows that are unreadable or held out."""
    from reward.reading import RewardData

    examples, rejects = _read_examples(source, for_training, evaluation_sources)
    data = RewardData.of(examples)
    if not (data.pairs or data.run_pairs or len({run.reward for run in data.runs}) > 1):
        raise InputError(source, "all of its dialogues have the same reward", "Add better or worse ones.")
    return data, rejects


def read_pairs(
    source: str | Path, *, for_training: bool = False, evaluation_sources: Sequence[str] = ()
) -> tuple[list["Preference"], list["Reject"]]:
    """Return a file's pairs of single replies, and rejects for its other rows."""
    from reward.preferences import Preference
    from toolchat.records import Reject

    examples, rejects = _read_examples(source, for_training, evaluation_sources)
    cause = "each side should be one assistant message"
    others = (example for example in examples if not isinstance(example, Preference))
    rejects += [Reject(id=other.id, reason="unreadable", detail=cause) for other in others]
    if not (pairs := [example for example in examples if isinstance(example, Preference)]):
        raise InputError(source, f"there is no usable pair: {cause}", _PAIR_SHAPE)
    return pairs, rejects


def _read_examples(
    source: str | Path, for_training: bool, evaluation_sources: Sequence[str]
) -> tuple[list["Example"], list["Reject"]]:
    from reward.reading import messages_of, read_examples
    from toolchat.records import Reject

    if for_training:
        rows = read_training_rows(Path(training_source(source, "pairs")), _PAIR_SHAPE)
    else:
        rows = read_input_rows(Path(source), _PAIR_SHAPE)
    results = list(track(read_examples(rows), "reading"))
    rejects = [result for result in results if isinstance(result, Reject)]
    if len(rejects) == len(results):
        cause = f"there is no usable pair ({rejects[0].id}: {rejects[0].detail})"
        raise InputError(source, cause, _PAIR_SHAPE)
    examples: list[Example] = [result for result in results if not isinstance(result, Reject)]
    examples, overlaps = without_overlaps(examples, messages_of, evaluation_sources)
    return examples, [*rejects, *overlaps]


def without_overlaps(
    items: list[T], messages_of: Callable[[T], Sequence["Message"]], evaluation_sources: Sequence[str]
) -> tuple[list[T], list["Reject"]]:
    """Return the items that overlap no evaluation row, and rejects for the others.

    If every item overlaps, the user means to train on that file: all are kept, with a warning.
    """
    if not evaluation_sources:
        return items, []
    from synth.verification.overlap import EvaluationSets
    from toolchat.formats.held_out import warn_of_held_out_rows
    from toolchat.records import Reject, Transcript

    held_out = EvaluationSets(evaluation_sources)
    places = [
        held_out.find_overlap(Transcript(tools=(), messages=tuple(messages_of(item)))) for item in items
    ]
    if all(places):
        warn_of_held_out_rows()
        return items, []
    placed = list(zip(items, places, strict=True))
    return [item for item, place in placed if not place], [
        Reject(id=item.id, reason="failed_uncontaminated", detail=f"it overlaps {place}")
        for item, place in placed
        if place
    ]


def load_command_config(config: str | Path | None, overrides: Sequence[str]) -> "Config":
    """Load the config of a command other than `run`. The file is optional, and so is `tools`."""
    from loops.run.config_file import load_config

    return load_config(None if config is None else Path(config), overrides, needs_tools=False)


def configured_files(config: "Config") -> list[str | None]:
    """Return the input files that a config names: catalogues, overlay, policy and evaluation sets."""
    return [*config.tools, config.overlay, config.policy, *config.evaluation_sources]


def is_run(path: str | Path) -> bool:
    return Path(path, "summary.json").is_file()


def open_run(run: str | Path, overrides: Sequence[str] = ()) -> tuple["Config", "RunFolder"]:
    """Return an existing run's config, with the overrides applied, and its folder."""
    from loops.run.config_file import load_config
    from loops.run.folder import RunFolder

    folder = RunFolder(Path(run))
    folder.read_summary()  # It refuses a folder that holds no run.
    return load_config(folder.config, overrides), folder


def run_contents(run: str | Path) -> list[Path]:
    names = ("summary.json", "setup", "rounds", "data", "model", "student", "experience")
    return [Path(run, name) for name in names]


def configured_tools(config: "Config") -> list["Tool"]:
    """Return the config's tools with its overlay and policy applied, or none if it names no catalogue."""
    from loops.run.config_file import NO_TOOLS
    from loops.stages.index import read_configured_catalogue

    if config.tools != [NO_TOOLS]:
        return read_configured_catalogue(config).tools
    if config.loaded_policy.rules:
        raise InputError("policy", "its rules name tools, and there is no catalogue", "Set tools.")
    return []


def policy_rules(config: "Config") -> list["Rule"]:
    """Return the rules of the config's policy, checked against its catalogue."""
    return [rule for tool in configured_tools(config) for rule in tool.rules] if config.policy else []


def read_labelled_dialogues(
    source: str | Path, split: "Split", catalogue: Sequence["Tool"], config: "Config"
) -> list["Dialogue"]:
    """Return a file's dialogues whose replies can serve as references, and print why others cannot."""
    from loops.evaluation.eval_file import read_eval_file
    from toolchat.records import Dialogue, Reject

    results = list(track(read_eval_file(str(source), split, catalogue, config), "reading"))
    rejects = [result for result in results if isinstance(result, Reject)]
    if len(rejects) == len(results):
        remedy = "Each row should be a dialogue whose replies are right."
        raise InputError(
            source, f"there is no usable dialogue ({rejects[0].id}: {rejects[0].detail})", remedy
        )
    print_rejects(rejects)
    return [result for result in results if isinstance(result, Dialogue)]


def print_rejects(rejects: Sequence["Reject"]) -> None:
    from toolchat.records import Note

    show_notes(Note(kind="skipped", place=reject.id, cause=reject.detail) for reject in rejects)
