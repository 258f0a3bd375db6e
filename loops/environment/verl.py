"""Tasks as verl's Parquet rows. verl samples one reply, so a row is one turn on which its task hangs."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from loops.environment.folder import FOLDER, read_environment, write_environment
from synth.environment.environment import Environment
from synth.environment.simulation import Simulation
from synth.episodes.rollout import Episode
from synth.settings import EnvironmentSettings
from synth.task import Task
from toolchat.errors import InputError
from toolchat.formats.prompts import with_tools_as_text
from toolchat.identity import seeded
from toolchat.progress import track
from toolchat.records import Json, Split

REWARD_FILE = "reward.py"
_SPLITS: tuple[Split, ...] = ("train", "validation", "test")
_REWARD_FUNCTION = f'''"""Name this file as verl's `custom_reward_function.path`."""

from pathlib import Path

import toolhone


def compute_score(data_source, solution_str, ground_truth, extra_info=None, **_):
    return toolhone.verl_reward(Path(__file__).with_name("{FOLDER}"), solution_str, ground_truth)
'''


def write_verl_export(simulation: Simulation, out: Path) -> dict[Split, int]:
    """Write a Parquet file for each split, the reward function and its environment. Return the row counts."""
    counts = {}
    for split in _SPLITS:
        if rows := list(_rows_of(simulation, split)):
            pq.write_table(pa.Table.from_pylist(rows), out / f"{split}.parquet")
            counts[split] = len(rows)
    write_environment(simulation, out / FOLDER)
    (out / REWARD_FILE).write_text(_REWARD_FUNCTION, encoding="utf-8")
    return counts


def turn_reward(folder: Path, reply: str, ground_truth: str) -> float:
    """Return the reward of the solution's episode, with this reply in the place of one of its turns."""
    task_id, _, turn = ground_truth.rpartition(":")
    environment = Environment(_stored(folder))
    environment.reset(task_id)
    turns: list[Any] = environment.solution_messages()
    if not (turn.isdecimal() and int(turn) < len(turns)):
        raise InputError("ground_truth", f"{ground_truth!r:.60} names no turn", "Pass the row's own.")
    for at, message in enumerate(turns):
        try:
            answer = environment.step(reply if at == int(turn) else message)
        except InputError:  # The reply is past a limit.
            return 0.0
        # Otherwise the solution's later turns could mend what this one has got wrong.
        is_call = any(row["role"] == "tool" for row in answer["messages"])
        if is_call != ("tool_calls" in message):
            return 0.0
        if answer["done"]:
            break
    return environment.reward()


def _rows_of(simulation: Simulation, split: Split) -> Iterator[Json]:
    for index, task in enumerate(track(simulation.tasks_of(split), f"{split} tasks")):
        episode = simulation.solution(task)
        turn = seeded(task.id, "verl").choice(_deciding_turns(task, episode))
        position = [at for at, message in enumerate(episode.messages) if message.role == "assistant"][turn]
        yield {
            "data_source": "toolhone",
            "prompt": with_tools_as_text(episode.messages[:position], task.tools),
            "ability": "tool_use",
            "reward_model": {"style": "rule", "ground_truth": f"{task.id}:{turn}"},
            "extra_info": {"index": index, "split": split, "task_id": task.id, "kind": task.kind},
        }


def _deciding_turns(task: Task, episode: Episode) -> list[int]:
    """Return the turns that make a wanted call, ask for consent, or refuse, or else the last one."""
    wanted = [
        step.call for need in task.needs for step in need.solution if step in (*need.goals, need.hand_off)
    ]
    turns = enumerate(zip(episode.replies, episode.turns, strict=True))
    deciding = [
        at
        for at, (reply, turn) in turns
        if turn.action in ("confirm", "refuse") or any(call in wanted for call in reply.calls)
    ]
    return deciding or [len(episode.replies) - 1]


@cache
def _stored(folder: Path) -> Simulation:
    return read_environment(folder, EnvironmentSettings())
