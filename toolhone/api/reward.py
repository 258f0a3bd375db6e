"""Train a reward model, measure it, and put it to work."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError
from toolchat.formats.opened import tracking_inputs
from toolchat.progress import console
from toolhone.api.inputs import (
    configured_files,
    is_run,
    load_command_config,
    policy_rules,
    print_rejects,
    read_input_rows,
    read_reward_data,
    training_source,
)
from toolhone.api.listening import listen_on, serve_app
from toolhone.api.outputs import (
    check_model_folder,
    check_output,
    rejects_path,
    write_json_lines,
    write_rejects,
    write_rows,
)
from toolhone.api.tools import import_tools

if TYPE_CHECKING:
    from retrieval.catalogue.sources import CatalogueSource
    from reward.model.evaluation import Evaluation
    from reward.model.scorer import RewardModel
    from reward.model.training import TrainingFacts
    from reward.serving.scorer import Scorer

_ROW_SHAPE = "Each row needs `tools`, `prompt` and `reply`, or else `messages`."


@dataclass(frozen=True)
class RowCounts:
    read: int
    kept: int
    rejects: Path | None = None


@tracking_inputs()
def train(
    pairs: str | Path, out: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = ()
) -> "TrainingFacts | None":
    """Train a reward model, or resume. Under torchrun, only the first rank saves it and returns metrics."""
    from reward.model.manifest import MANIFEST

    settings = load_command_config(config, overrides)
    if not settings.reward:
        raise InputError(
            "reward", "it is null, so there is nothing to train", "Leave it out, or give its settings."
        )
    work = check_model_folder(
        Path(out), MANIFEST, [pairs, config, settings.reward.backbone, *configured_files(settings)]
    )
    usable, rejects = read_reward_data(
        pairs, for_training=True, evaluation_sources=settings.evaluation_sources
    )

    from loops.run.edits import OutputWriter
    from reward.model import ranks, training
    from toolchat.models.availability import check_model

    check_model(settings.reward.backbone, "reward.backbone")
    if ranks.rank() == 0:
        print_rejects(rejects)
    result = training.train(usable, settings.reward, settings.seed, work, policy=policy_rules(settings))
    if not result:
        return None
    with OutputWriter(work).writing_folder(Path(out).resolve()) as folder:
        result.model.save(folder)
    training.discard_checkpoints(work)
    write_rejects(work / "rejects.jsonl", rejects + result.rejects)
    write_rows(work / "facts.jsonl", [result.facts.model_dump()])
    return result.facts


def evaluate(model: str | Path, pairs: str | Path) -> "Evaluation":
    """Measure a reward model's accuracy on pairs or rewarded dialogues, beside the baselines'."""
    usable, rejects = read_reward_data(pairs)

    from reward.model import evaluation

    reward_model = load_reward_model(model)
    print_rejects(rejects)
    return evaluation.evaluate_model(reward_model, usable)


def load_scorer(model: str | Path) -> "Scorer":
    """Load a reward model, from its folder or Hub id, to score replies in Python."""
    from reward.serving.scorer import Scorer

    return Scorer(load_reward_model(model))


def score(model: str | Path, source: str | Path, out: str | Path) -> RowCounts:
    """Write a row for each reply or dialogue of `source`, in order: its score, or else an `error`."""
    from pydantic_core import to_json

    check_output(Path(out), [source, *_model_files(model)])
    rows = read_input_rows(Path(source), _ROW_SHAPE)

    from reward.serving.rows import score_rows

    reward_model, errors = load_reward_model(model), []

    def lines() -> Iterator[str]:
        for row in score_rows(reward_model, rows):
            errors.append(row.get("error"))
            yield to_json(row, inf_nan_mode="null").decode()
        if all(errors):
            raise InputError(source, f"no row can be scored ({errors[0]})", _ROW_SHAPE)

    write_json_lines(Path(out), lines())
    return RowCounts(len(errors), errors.count(None))


@tracking_inputs()
def filter_dialogues(
    model: str | Path,
    source: str | Path,
    out: str | Path,
    *,
    keep: float | None = None,
    min_score: float | None = None,
    tools: "Sequence[CatalogueSource]" = (),
) -> RowCounts:
    """Copy the best-scoring dialogues to `out`, unchanged and in order.

    It keeps the share `keep`, those that score `min_score` or more, or by default half.
    """
    from pydantic_core import to_json

    from toolchat.formats.dialogues.sources import read_training_dialogues
    from toolchat.records import Reject

    if keep is not None and not 0 < keep <= 1:
        raise InputError("--keep", f"{keep} is not a share", "Give a number above 0, and at most 1.")
    source, rejects_file = training_source(source, "dialogues"), rejects_path(Path(out))
    for path in filter(None, [Path(out), rejects_file]):
        check_output(path, [source, *_model_files(model)], trees=tools)
    entries = read_training_dialogues(str(source), import_tools(tools).tools if tools else [])

    from reward.serving.filtering import best_positions, score_dialogues, stratum_of

    rejects, candidates, scores, strata = [], [], [], []
    with tempfile.TemporaryFile() as spool:
        for result in score_dialogues(load_reward_model(model), entries):
            if isinstance(result, Reject):
                rejects.append(result)
                continue
            entry, run = result
            spool.write(to_json(entry.row) + b"\n")
            where = "" if run.wrong_turn is None else f", and goes wrong at message {run.wrong_turn}"
            why = "; ".join([f"it scores {run.score:.2f}{where}", *(each.reason for each in run.suspects)])
            candidates.append(Reject(id=entry.place, reason="low_score", detail=why))
            scores.append(run.score)
            strata.append(stratum_of(entry.transcript))
        share = keep or (0.5 if min_score is None else 1)
        best = best_positions(scores, strata, share, -math.inf if min_score is None else min_score)
        spool.seek(0)
        write_json_lines(Path(out), (line[:-1].decode() for index, line in enumerate(spool) if index in best))
    rejects += [reject for index, reject in enumerate(candidates) if index not in best]
    if rejects_file:
        write_rejects(rejects_file, rejects)
    return RowCounts(len(best) + len(rejects), len(best), rejects_file)


def serve(model: str | Path, host: str = "127.0.0.1", port: int = 8400) -> None:
    """Score replies over HTTP until stopped. Beyond loopback, callers must send TOOLHONE_TOKEN."""
    with listen_on(host, port, "use the model") as address:
        from reward.serving.server import build_app

        app = build_app(load_reward_model(model), address.token)
        console.print(f"Scoring at {address.url}/score")
        serve_app(app, address)


def load_reward_model(model: str | Path) -> "RewardModel":
    from reward.model.scorer import RewardModel

    return RewardModel.load(reward_model_folder(model))


def reward_model_folder(model: str | Path) -> Path:
    """Return the local folder of a reward model, given its folder, its run or its Hub id (`ID[@TAG]`)."""
    from reward.model.manifest import MANIFEST
    from toolchat.models.availability import model_folder

    folder = model_folder(str(model), MANIFEST)
    return folder / "model" if is_run(folder) else folder


def _model_files(model: str | Path) -> list[Path]:
    folder = Path(model, "model") if is_run(model) else Path(model)
    return [file for file in folder.glob("*") if file.is_file() and file.suffix != ".jsonl"]
