"""The stage in which the student plays episodes for the reward model."""


def test_a_run_trains_its_reward_model_on_its_students_episodes(run_lightly, serve, tmp_path):
    student = f"student={{model: bluffer, base_url: '{serve(lambda _: 'All done!').url}', share: 0}}"
    summary = run_lightly(
        tmp_path / "run", "rounds=1", student, "pairs.played_tasks=4", "pairs.episodes_per_task=2"
    )
    [record] = summary.rounds
    assert (
        record.counts["play"].kept == 12 and record.training["run_pairs"] > 0 < record.training["real_pairs"]
    )
