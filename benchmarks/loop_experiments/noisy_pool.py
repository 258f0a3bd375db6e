"""The pool is the fresh arm's episodes. Most fit their schemas, and about half of them fail."""

import json
from random import Random
from statistics import fmean

from arms import TEST_TASKS, last_round
from measuring import kept, kept_scores, shown_gain, task_scores, trained_on
from setting import Setting, dialogues_of

import toolhone
from loops.evaluation.labelled_episodes import play_and_label
from loops.evolution.on_policy import turns_of
from reward.grading.checks import fits_schemas
from synth.drafts import with_messages
from toolchat.formats.openai import dialogue_row
from toolchat.records import SOLUTION, Dialogue, LabelledEpisode

POOL, TOKENS, POOL_SEED = 120, 40_000, 2000


def filter_noisy_pool(setting: Setting) -> None:
    run, folder = last_round(setting, "evolved").folder, setting.folder / "pool"
    rows = [
        (Dialogue.model_validate(row), passes)
        for row, passes in kept(folder / "pool.json", lambda: _pool(setting))
    ]
    pool, good = [dialogue for dialogue, _ in rows], {dialogue.id for dialogue, passes in rows if passes}
    source, best = folder / "pool.jsonl", folder / "best.jsonl"
    source.write_text("".join(f"{json.dumps(dialogue_row(each))}\n" for each in pool), encoding="utf-8")
    toolhone.filter_dialogues(run.root, source, best, keep=0.5)
    top = {json.loads(line)["id"] for line in best.read_bytes().splitlines()}
    valid = [each for each in pool if all(fits_schemas(case.reference, case.tools) for case in each.cases())]
    halves = {
        "reward": [each for each in pool if each.id in top],
        "schema": Random(0).sample(valid, len(top)),
    }
    print(f"Of {len(pool)} dialogues, {len(good)} pass their tasks, and {len(valid)} fit their schemas.")
    test, scores = setting.test(TEST_TASKS), {}
    for name, half in halves.items():
        print(f"The {name} filter's half: {fmean(each.id in good for each in half):.0%} pass.", flush=True)
        student = trained_on(setting, half, folder / name, TOKENS)
        scores[name] = kept_scores(
            folder / f"{name}.json",
            lambda student=student: task_scores(student, test, folder / "tasks.journal"),
        )
    print(f"Task success, reward against schema: {shown_gain(scores['reward'], scores['schema'])}")


def _pool(setting: Setting) -> list[tuple[dict, bool]]:
    """Return episodes on tasks that the reward model has not seen, each with whether it passes."""
    simulation = setting.simulation(POOL, f"seed={POOL_SEED}")
    tasks = simulation.tasks_of("train")
    planned = {
        task.id: each for task, each in zip(tasks, dialogues_of(simulation, tasks), strict=True) if each
    }
    student, to_play = last_round(setting, "fresh").student, [task for task in tasks if task.id in planned]
    pool = []
    for episode, _ in play_and_label(student, simulation, to_play, 1, POOL_SEED):
        if isinstance(episode, LabelledEpisode) and episode.author != SOLUTION:
            is_readable = not any(message.malformed for message in episode.messages)
            played = with_messages(planned[episode.task_id], episode.messages, turns=tuple(turns_of(episode)))
            pool += [(played, bool(episode.reward))] * is_readable
    return [
        (dialogue.model_dump(mode="json"), passes) for dialogue, passes in Random(0).sample(pool, len(pool))
    ]
