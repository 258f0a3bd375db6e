"""Three rounds of evolved data against three of fresh data. The fresh arm has no aim, and plays nothing."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

from measuring import kept, kept_scores, shown, shown_gain, task_scores, turn_scores
from setting import CONFIG, Setting

import toolhone
from loops.evaluation.eval_file import read_eval_file
from loops.evaluation.measures import Score
from loops.evaluation.metrics import evaluate_model, is_right
from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.round import Round
from reward.grading import rules
from toolchat.models.chat import ModelSettings
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Case, Dialogue, Grade
from toolchat.statistics import mean_interval

ARMS = {"evolved": [], "fresh": ["reward=null"]}
OWN_SETTINGS = {("campus", "fresh"): ["dialogues=220"]}
"""There a third of the dialogues fail verification, and 120 leave the fresh arm short of its tokens."""
TEST_TASKS, PEOPLES_DIALOGUES = 100, 25
DECISIONS = ("ask", "refuse", "confirm")


def compare_arms(settings: Sequence[Setting], arms: Sequence[str], data: Path) -> None:
    found: dict[str, dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))
    gains = []
    for setting in settings:
        by_arm = {arm: _measure(setting, arm, data) for arm in arms}
        for arm, measures in by_arm.items():
            for name, scores in measures.items():
                # A task counts once, and so does one of people's dialogues, which every seed is tested on.
                own = "" if name == "people's turns" else setting.name
                found[name][arm] += [
                    Score(own + group, setting.name + part, value) for group, part, value in scores
                ]
        if by_arm.keys() == ARMS.keys():
            evolved, fresh = (by_arm[arm]["tasks"] for arm in ARMS)
            gains.append(fmean(score.value for score in evolved) - fmean(score.value for score in fresh))
            print(f"{setting.folder.name}, evolved against fresh: {shown_gain(evolved, fresh)}")
    for name, by_arm in found.items() if gains else ():
        print(f"{name}, evolved against fresh: {shown_gain(by_arm['evolved'], by_arm['fresh'])}")
    if gains[1:]:
        low, high = mean_interval(gains)
        print(
            f"Over the seeds alone, Student's interval of the gain is {100 * low:+.1f} to {100 * high:+.1f}."
        )


def last_round(setting: Setting, arm: str) -> Round:
    """Run an arm, or resume it."""
    folder = RunFolder(setting.folder / arm)

    def run() -> dict:
        started = time.monotonic()
        overrides = setting.settings(*ARMS[arm], *OWN_SETTINGS.get((setting.name, arm), []))
        rounds = toolhone.run(CONFIG, folder.root, overrides).rounds
        return {
            "tokens": [each.teaching["tokens"] for each in rounds],
            "minutes": (time.monotonic() - started) / 60,
        }

    facts = kept(setting.folder / f"{arm}.run.json", run)
    print(f"{setting.folder.name}, {arm}: {facts['tokens']} tokens, in {facts['minutes']:.0f} minutes")
    assert min(facts["tokens"]) >= setting.config.student.train.token_budget, "the arms' tokens are not equal"
    return Round(load_config(folder.config), folder, len(facts["tokens"]))


def _measure(setting: Setting, arm: str, data: Path) -> dict[str, list[Score]]:
    """Measure the last round's student. No test chooses among the rounds. Kept scores need no run."""
    student, folder = cache(lambda: last_round(setting, arm).student), setting.folder
    test = setting.test(TEST_TASKS)
    decisions = [case for dialogue in test.dialogues for case in dialogue.cases() if case.action in DECISIONS]
    measures = {
        "tasks": lambda: task_scores(student(), test, folder / f"{arm}.journal"),
        "decisions": lambda: turn_scores(setting, student(), decisions),
        "due actions": lambda: _due_actions(setting, student(), decisions),
        "people's turns": lambda: _on_peoples_dialogues(setting, student(), data),
    }
    found = {
        name: kept_scores(folder / f"{arm}.{name.split()[-1]}.json", measures[name]) for name in measures
    }
    found |= {
        action: [each for each in found["due actions"] if each.part.startswith(action)]
        for action in DECISIONS
    }
    figures = "; ".join(f"{name} {shown(scores)}" for name, scores in found.items() if scores)
    print(f"{folder.name}, {arm}: {figures}", flush=True)
    return found


def _due_actions(setting: Setting, student: ModelSettings, cases: Sequence[Case]) -> list[Score]:
    """Pass a reply that takes the due action with no fault, even if only a judge could grade its words."""
    scores = []
    for case, reply, _ in evaluate_model(
        student, cases, rules.BY_RULE_ALONE, cache=setting.folder / "turns.journal"
    ):
        grade = rules.grade(case, reply.message, rules.BY_RULE_ALONE) if reply else None
        is_due = grade.correct if isinstance(grade, Grade) else bool(grade and grade.action == case.action)
        scores.append(Score(case.dialogue_id, f"{case.action} {case.id}", is_due))
    return scores


def _on_peoples_dialogues(setting: Setting, student: ModelSettings, data: Path) -> list[Score]:
    """Score each reply to a user: an exact call where one is due, and otherwise any reply in words."""
    rows = read_eval_file(str(data / "sgd/test.jsonl"), "test", [], setting.config, ImportScrubber())
    dialogues = [row for row in rows if isinstance(row, Dialogue)]
    chosen = dialogues[:: len(dialogues) // PEOPLES_DIALOGUES]
    cases = [case for dialogue in chosen for case in dialogue.cases() if case.prompt[-1].role == "user"]
    attempts = evaluate_model(student, cases, setting.config.grading, cache=setting.folder / "turns.journal")
    positions = {dialogue.id: str(at) for at, dialogue in enumerate(chosen)}
    return [
        Score(
            positions[each.case.dialogue_id],
            str(number),
            is_right(each)
            if each.case.action == "call"
            else bool(each.reply and not each.reply.message.attempts_call),
        )
        for number, each in enumerate(attempts)
    ]
