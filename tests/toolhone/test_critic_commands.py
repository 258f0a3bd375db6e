import json

import pytest

import toolhone


@pytest.mark.parametrize(
    ("text", "earned"),
    [
        ("B invents a city.\n**Choice: A**", 1),
        ("Choice: B", 0),
        ("Choice: A or Choice: B", 0),
        ("Choice: A, or perhaps not", 0),
        ("<think>Choice: A</think>", 0),
        ("My choice: a", 0),
    ],
)
def test_only_the_right_last_word_is_rewarded(text, earned):
    assert (
        toolhone.critique_reward([text, [{"role": "assistant", "content": text}]], ["A", "A"]) == [earned] * 2
    )


def test_each_pair_is_exported_in_both_orders_with_no_hint(command, pairs_file, tmp_path):
    assert command("critic", "export", pairs_file, "--out", "tasks.jsonl")[0] == 0
    first, second, *rest = map(json.loads, (tmp_path / "tasks.jsonl").read_text().splitlines())
    one, other = (json.loads(task["prompt"][-1]["content"]) for task in (first, second))
    assert (first["answer"], second["answer"], len(rest)) == ("A", "B", 118)
    assert other == one | {"A": one["B"], "B": one["A"]}
    assert set(one) == {"tools", "conversation", "A", "B"}


def test_a_critic_is_right_only_in_both_orders(serve, pairs_file, tmp_path):
    toolhone.export_critiques(pairs_file, tmp_path / "tasks.jsonl")
    tasks = map(json.loads, (tmp_path / "tasks.jsonl").read_text().splitlines())
    key = {task["prompt"][-1]["content"]: task["answer"] for task in tasks}

    def measured(script):
        done = toolhone.evaluate_critic(pairs_file, overrides=[f"critic.base_url={serve(script).url}"])
        return done.accuracy.overall.accuracy, done.outcomes

    assert measured(lambda sent: f"Choice: {key.get(sent['messages'][-1]['content'])}") == (1, {"right": 60})
    assert measured(lambda _: "Choice: A") == (0, {"always_first": 60})
    assert measured(lambda _: "Hard to say.") == (0, {"no_choice": 60})


@pytest.mark.slow
@pytest.mark.usefixtures("two_visible_gpus")
def test_a_critic_trains_through_grpo_and_can_then_be_measured(
    command, pairs_file, tiny, tmp_path, monkeypatch
):
    from trl.kernels.chunked_logprob import ChunkedLogProbFunction as Logits

    scored, apply = [], Logits.apply
    monkeypatch.setattr(
        Logits, "apply", lambda states, *rest: scored.append(len(states)) or apply(states, *rest)
    )
    settings = f"critic={{model: {tiny['decoder']}, steps: 2, generations: 2, max_tokens: 4}}"
    status, _, said = command("critic", "train", pairs_file, "--out", "critic", "--set", settings)
    assert (status, "no gradient" in said) == (0, True), said
    assert 0 < max(scored) <= 2 * 4, "only the critiques' tokens get logits"
    few = tmp_path / "few.jsonl"
    few.write_text(pairs_file.read_text().splitlines()[0])
    _, shown, _ = command("critic", "eval", few, "--set", "critic={model: critic, max_tokens: 4}")
    assert "1 cut_off" in shown
