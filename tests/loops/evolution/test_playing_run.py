"""A run whose student plays its tasks. It claims success at once, and so fails them all."""

import json
import shutil

import pytest

import toolhone
from loops.review.conversations import ConversationResponse, HardEpisode
from loops.review.queue import ReviewQueue
from loops.run.folder import RunFolder
from loops.run.tables import DIALOGUES, EPISODES, TASKS
from reward.model.scores import RunScore
from synth.tasks.exclusions import read_exclusions, request_traits
from toolchat.errors import InputError

pytestmark = pytest.mark.slow


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def played(run_lightly, serve, agent, examples, tmp_path_factory):
    out = tmp_path_factory.mktemp("played") / "run"
    settings = [
        f"student={{model: bluffer, base_url: '{serve(lambda _: 'All done!').url}', share: 0}}",
        f"tools={agent.with_name('openapi.yaml')}",
        *("split=conversations", "dialogues=14", "plan={gradual: 0, follow_ups: 0}", "perturb.share=0"),
        *("evolve={probe_tasks: 14, episodes: 2}", "rounds=1"),
    ]
    with pytest.MonkeyPatch.context() as patch:  # A reward model that believes it disputes every check.
        patch.setattr(RunScore, "probability", 0.9)
        run_lightly(out, *settings)
    return out


@pytest.fixture(scope="module")
def reviewed(played, tmp_path_factory):
    """The run after a second round, and the conversations that were found unfair, absurd and passed."""
    run = shutil.copytree(played, tmp_path_factory.mktemp("reviewed") / "run")
    queued = sorted(
        (HardEpisode(**row) for row in rows(run / "review/episodes.jsonl")), key=lambda hard: not hard.records
    )
    absurd, unfair, passed, *_ = queued
    answers = {
        unfair.id: {"choice": "unfair_task"},
        absurd.id: {
            "choice": "absurd_record",
            "record": f"It is {absurd.records[0].key}.",
            "note": "Costs < 0",
        },
        passed.id: {"choice": "passed"},
    }
    toolhone.export_review(run, carried := run.with_name("queue.jsonl"))
    ReviewQueue(carried).record(
        {name: [ConversationResponse(reviewer="r", **own)] for name, own in answers.items()}
    )
    assert toolhone.import_review(run, carried) == 3
    toolhone.run(run / "config.yaml", run, ["rounds=2"])
    return run, unfair, absurd


def test_its_failures_train_the_reward_model_and_are_taken_over(played):
    [record] = toolhone.status(played).rounds
    assert record.counts["play"].kept == 3 * record.counts["verify"].kept == 3 * record.played_tasks["failed"]
    assert record.training["run_pairs"] > 0 < record.training["real_pairs"]
    on_policy = rows(played / "data/on_policy.jsonl")
    assert {row["provenance"]["parent"] for row in on_policy} == {
        row["id"] for row in rows(played / "data/dialogues.jsonl")
    }
    bluffs = [
        message for row in on_policy for message in row["messages"] if message.get("content") == "All done!"
    ]
    assert bluffs and all(message["weight"] == 0 for message in bluffs)


def test_no_edge_is_weighted_by_default(played):
    ledger = (played / "ledger.txt").read_text()
    assert "Student, by tool" in ledger and "by edge" not in ledger


def test_the_next_round_plays_failed_tasks_again_and_the_report_follows_each_group(reviewed):
    run, folder = reviewed[0], RunFolder(reviewed[0])
    first, second = toolhone.status(run).rounds
    assert second.mix["seeds"] and second.mix["expansions"]
    assert {each.task_id for each in folder.table(2, EPISODES)} & {task.id for task in folder.table(1, TASKS)}
    report, largest = (run / "report.html").read_text(), first.failure_groups[0]
    assert f"{largest.failed} of {largest.played} failed" in report and largest.example in report
    assert "then stayed" in report


def test_verdicts_on_whole_conversations_change_the_world_and_the_exports(reviewed):
    run, unfair, absurd = reviewed
    assert toolhone.review_status(run).conversations == {"unfair_task": 1, "absurd_record": 1, "passed": 1}
    barred = {row.case: row for row in read_exclusions(run / "world")}
    assert (barred[absurd.id].key, barred[absurd.id].note) == (absurd.records[0].key, "Costs < 0")
    later = list(RunFolder(run).table(2, TASKS))
    assert later and all(request_traits(task, 0) != barred[unfair.id].request for task in later)
    gone = {unfair.episode.task_id, absurd.episode.task_id}
    assert gone.isdisjoint(each.provenance.plan for each in RunFolder(run).table(2, DIALOGUES))
    assert gone.isdisjoint(row["id"] for row in rows(run / "data/tasks.jsonl"))
    for name in ("dialogues", "on_policy"):
        assert gone.isdisjoint(row["provenance"]["plan"] for row in rows(run / f"data/{name}.jsonl"))


def test_a_new_run_in_that_world_plans_nothing_that_it_excludes(reviewed, played, tmp_path):
    run, unfair, absurd = reviewed
    tasks = toolhone.load_environment(played / "config.yaml", [f"world={run / 'world'}"]).tasks
    before = {task.id for task in RunFolder(played).table(1, TASKS)}
    left_out = before - {task["id"] for task in tasks}
    assert {unfair.episode.task_id, absurd.episode.task_id} <= left_out != before


def test_an_exclusion_that_names_nothing_is_refused(tmp_path):
    (tmp_path / "excluded.jsonl").write_text('{"entity": "order", "key": 7}\n{"entity": "order"}\n')
    with pytest.raises(InputError, match="row 2"):
        read_exclusions(tmp_path)
