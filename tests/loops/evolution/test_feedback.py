"""The loop is closed: round two depends on what round one's reward model thinks."""

import json
import shutil

import pytest

import toolhone
from loops.executors.local import run_locally
from loops.review.store import HARD_CASES
from loops.run.config_file import load_config
from loops.run.files import digest
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import DIALOGUES, DRAFTS, REWARD_MODEL, TASKS
from loops.stages import evolve, plan, review, verify
from reward.model.calibration import Calibration
from reward.model.scorer import RewardModel
from tests.scripted import copy_the_drafts, reading_credulously

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("credulous_reader")]


@pytest.fixture(scope="module")
def finished(serve, run_lightly, tmp_path_factory):
    """The smoke run, with half of its requests worded by a scripted writer, and a model that fails some."""
    server = serve(copy_the_drafts)
    out = tmp_path_factory.mktemp("feedback")
    writer = f"writer={{model: scripted, base_url: '{server.url}', share: 0.5, answers: false}}"
    with reading_credulously():
        run_lightly(out, writer, "writer.values=false")
    return out


@pytest.fixture
def second_round(finished, tmp_path):
    copy = shutil.copytree(finished, tmp_path / "run")
    return Round(load_config(copy / "config.yaml"), RunFolder(copy), 2)


def swap_for_its_opposite(folder):
    model = RewardModel.load(folder)
    model.calibration = Calibration(scale=-model.calibration.scale)
    model.save(folder)


def redo(stage, round):
    stage.folder(round).marker_file(0).unlink()
    run_locally(stage, round)


def subjects(round):
    return [(row.targets[0].name, row.action) for row in round[TASKS]]


def accepted(round, writer):
    return {row.id for row in round[DIALOGUES] if row.provenance.writer == writer}


def test_round_two_expands_round_ones_failures(finished):
    lines = (finished / "data/dialogues.jsonl").read_bytes().splitlines()
    dialogues = {row["id"]: row["provenance"] for row in map(json.loads, lines)}
    parents = [dialogue["parent"] for dialogue in dialogues.values() if dialogue["origin"] == "expansions"]
    assert {dialogues[parent]["round"] for parent in parents} == {1}


def test_round_two_is_composed_of_all_four_origins_at_round_ones_budget(finished):
    first, second = toolhone.status(finished).rounds
    assert all(second.mix.values())
    carried = second.mix["seeds"] + second.mix["borderline"]
    assert second.counts["plan"].read + carried == first.counts["plan"].read


def test_swapping_round_ones_model_changes_round_twos_plan(second_round):
    before = subjects(second_round)
    redo(evolve.STAGE, second_round.previous)
    redo(review.STAGE, second_round)
    redo(plan.STAGE, second_round)
    assert subjects(second_round) == before, "with the same model, the plan is the same"

    swap_for_its_opposite(second_round.previous.path(REWARD_MODEL))
    toolhone.run(second_round.folder.config, second_round.folder.root)
    changed = sum(old != new for old, new in zip(before, subjects(second_round), strict=False))
    assert changed > len(before) / 5


def test_swapping_round_ones_model_changes_which_of_the_same_dialogues_are_accepted(second_round):
    drafts = digest(second_round.files(DRAFTS))
    worded, certain = accepted(second_round, "scripted"), accepted(second_round, "phrasing")
    redo(verify.STAGE, second_round)
    assert accepted(second_round, "scripted") == worded, "with the same model, the same are accepted"

    swap_for_its_opposite(second_round.previous.path(REWARD_MODEL))
    run_locally(verify.STAGE, second_round)
    assert digest(second_round.files(DRAFTS)) == drafts
    dropped = worded - accepted(second_round, "scripted")
    assert dropped
    assert accepted(second_round, "phrasing") == certain, "a label that is certain is never filtered"

    toolhone.run(second_round.folder.config, second_round.folder.root)
    queued = [case.dialogue for case in second_round[HARD_CASES] if "filtered_by_model" in case.reasons]
    assert {dialogue.provenance.writer for dialogue in queued} == {"scripted"}
    assert accepted(second_round, "scripted").isdisjoint(dialogue.id for dialogue in queued)
