"""Verdicts in a whole run, with no server: they come by file, as they do to a compute node."""

import json
import socket
import threading

import pytest

import toolhone
from loops.review import sync
from loops.review.cases import HardCase
from loops.review.page import as_editable_text
from loops.review.queue import ReviewQueue
from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import PAIRS, TASKS
from loops.stages.feedback import review_store
from reward.grading.checks import fits_schemas

pytestmark = pytest.mark.slow


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def queued(run):
    return [HardCase(**row) for row in rows(run / "review/cases.jsonl")]


def resume(run, *overrides):
    return toolhone.run(run / "config.yaml", run, overrides)


def test_a_round_queues_its_budget_with_an_audit_and_every_tiers_opinion(first_round):
    cases = queued(first_round)
    assert 10 < len(cases) == len({case.dialogue.id for case in cases}) <= 25
    assert sum(case.is_audit for case in cases) == 5
    assert all("rules" in case.opinions and case.margin is not None for case in cases)


def test_verdicts_from_a_file_change_the_next_round_and_late_ones_the_exports(
    reviewable, command, says, tmp_path
):
    usable = (
        case
        for case in queued(reviewable)
        if case.rival.message.calls and fits_schemas(case.rival.message, case.case.tools)
    )
    flipped, corrected, tied, dropped, late, *_ = usable
    carried = tmp_path / "carried.jsonl"
    assert command("review", "export", reviewable, "--out", carried)[0] == 0
    twice = as_editable_text(
        corrected.rival.message.model_copy(update={"calls": corrected.rival.message.calls * 2})
    )
    ReviewQueue(carried).record(
        {
            flipped.id: [says(flipped.id, "second")],
            corrected.id: [says(corrected.id, "neither", correction=twice, note="R&D <5, O'Neil, Åse")],
            tied.id: [says(tied.id, "both")],
            dropped.id: [says(dropped.id, "neither")],
        }
    )
    command("review", "export", reviewable, "--out", carried)  # It must not wipe them.
    with RunFolder(reviewable).locked():
        assert "4 cases" in command("review", "import", reviewable, carried)[1]
    assert toolhone.import_review(reviewable, carried) == 0

    summary = resume(reviewable, "rounds=2")
    assert summary.review.verdicts == {"flipped": 1, "corrected": 1, "tie": 1, "dropped": 1}
    second = Round(load_config(reviewable / "config.yaml"), RunFolder(reviewable), 2)
    reviewed = [row for row in second[PAIRS] if row.reviewers]
    assert [pair.chosen.calls for pair in reviewed] == [flipped.rival.message.calls] + [
        corrected.rival.message.calls * 2
    ] * 2
    repaired = {pair.case.dialogue_id for pair in reviewed}
    assert repaired <= second.dialogues().keys() & {row.parent for row in second[TASKS]}
    assert second.config.dialogues == len(list(second[TASKS])) + sum(
        map(summary.rounds[1].mix.get, ("seeds", "borderline"))
    )

    pairs, dialogues = (rows(reviewable / f"data/{name}.jsonl") for name in ("pairs", "dialogues"))
    gone = {hard.dialogue.id for hard in (flipped, corrected, dropped)}
    assert not gone & {*(row["dialogue_id"] for row in pairs), *(row["id"] for row in dialogues)}
    assert tied.id not in {row["id"] for row in pairs}
    assert [row["id"] for row in pairs if row["decided_by"] == "review"] == [pair.id for pair in reviewed]
    assert {repair["explanation"] for row in dialogues for repair in row["provenance"]["repairs"]} == {
        "",
        "R&D <5, O'Neil, Åse",
    }

    done = {path: path.stat().st_mtime_ns for path in reviewable.rglob("*.done")}
    review_store(second).queue.record(
        {late.id: [says(late.id, "first")], flipped.id: [says(flipped.id, None)]}
    )
    resume(reviewable)
    assert done == {path: path.stat().st_mtime_ns for path in reviewable.rglob("*.done")}
    pairs = {row["id"]: row["decided_by"] for row in rows(reviewable / "data/pairs.jsonl")}
    assert (pairs[late.id], pairs[flipped.id], reviewed[0].id in pairs) == ("review", "machine", False)


def test_waiting_ends_with_enough_answers_or_at_the_time_out(reviewable, says, monkeypatch, capsys):
    def store(minutes):
        config = load_config(reviewable / "config.yaml", [f"review={{wait: 0.1, wait_minutes: {minutes}}}"])
        return review_store(Round(config, RunFolder(reviewable), 1))

    monkeypatch.setattr(sync, "POLL_SECONDS", 0.05)
    sync.wait_for_responses(store(0.002), 1)
    assert "Going on without" in capsys.readouterr().err
    answers = {case.id: [says(case.id, "first")] for case in queued(reviewable)[:3]}
    threading.Timer(1, store(1).queue.record, [answers]).start()
    sync.wait_for_responses(store(1), 1)
    assert (len(store(1).reviews()), "Going on without" in capsys.readouterr().err) == (3, False)


def test_with_the_server_down_the_run_goes_on_and_the_cases_stay_queued(reviewable, command, monkeypatch):
    before, again = (
        rows(reviewable / "review/queue.jsonl"),
        ("run", reviewable / "config.yaml", "--out", reviewable),
    )
    monkeypatch.delenv("ARGILLA_API_URL", raising=False)
    code, _, error = command(*again, "--set", "review.auto=true")
    assert (code, error.startswith("ARGILLA_API_URL")) == (2, True)
    with socket.create_server(("127.0.0.1", 0)) as down:
        monkeypatch.setenv("ARGILLA_API_URL", f"http://127.0.0.1:{down.getsockname()[1]}")
    monkeypatch.setenv("ARGILLA_API_KEY", "key")
    code, _, error = command(*again, "--set", "review.auto=true")
    assert (code, "Going on without Argilla" in error) == (0, True)
    code, _, error = command("review", "push", reviewable)
    assert (code, "stay queued" in error, rows(reviewable / "review/queue.jsonl")) == (1, True, before)


def test_a_file_from_another_run_is_refused(reviewable, command, save):
    row = rows(reviewable / "review/queue.jsonl")[0] | {"id": "other"}
    code, _, error = command("review", "import", reviewable, save("other.jsonl", [row]))
    assert (code, "none of its cases is this run's" in error) == (2, True)
